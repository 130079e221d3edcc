#include "kiln/pipelines/recipes/thumbnails.hpp"

#include <algorithm>

#include "kiln/formats/archives/archive_source.hpp"
#include "kiln/formats/images/thumbnail.hpp"
#include "kiln/formats/os/scratch_folder.hpp"
#include "kiln/pipelines/recipes/common/image_files.hpp"
#include "kiln/pipelines/recipes/recipes.hpp"

namespace kiln {
namespace {

namespace fs = std::filesystem;

const auto side = integer_option("side", 320, {1, 1024}, "The longer side, in pixels.");

bool is_image(const Path& path) {
  return std::ranges::count(image_extensions(), extension_of(path)) > 0;
}

/// As `kiln inspect --preview` draws it.
Image draw(Bake& bake) {
  Job job{.tool = "inspect", .inputs = bake.job.inputs};
  job.options.set(preview_option, (fs::temp_directory_path() / "preview.png").native());
  OutputSet scratch;
  Bake inspection{job, job.options, bake.files, scratch};
  find_recipe(all_recipes(), job.tool).bake(inspection);
  if (scratch.staged().empty()) fail(ErrorKind::unsupported, "there is nothing to draw");
  return decode_texture(Descriptor(scratch.staged().front().temporary).read_rest()).texture.base();
}

void bake_thumbnail(Bake& bake) {
  const Image picture = is_image(bake.input())
                            ? std::move(read_texture_file(bake, bake.input()).texture.base())
                            : draw(bake);
  bake.outputs.write(bake.job.output,
                     encode_thumbnail(fit_for_display(picture, bake.options.get(side))));
}

std::optional<Path> file_to_show(const EndedJob& ended) {
  const Job& job = ended.job;
  const JobResult& result = ended.result;
  if (!result.is_done()) return std::nullopt;
  if (job.options.has(preview_option)) return job.options.get(preview_option);
  if (ended.recipe->output == Recipe::Output::none) return job.inputs.front();
  const auto is_written = [&](const Path& path) {
    return std::ranges::count(result.outputs, path, &JobResult::Output::path) > 0;
  };
  if (is_written(job.output) && (is_image(job.output) || job.extension == "glb")) return job.output;
  const auto image = std::ranges::find_if(result.outputs, is_image, &JobResult::Output::path);
  return image == result.outputs.end() ? std::nullopt : std::optional(image->path);
}

}  // namespace

Recipe thumbnail_recipe() {
  return {.name = "thumbnail", .options = {&side}, .bake = bake_thumbnail, .ignores_names = true};
}

std::vector<Bytes> make_thumbnails(const BuildResult& built, const Project& project,
                                   const BuildSettings& settings, Runner& runner) {
  const bool is_kept = project.is_whole && settings.mode == Mode::bake;
  const ScratchFolder scratch;
  Plan plan{.project = {.folder = is_kept ? own_prefix(project) += ".thumbnails" : scratch.path(),
                        .is_whole = true}};
  const size_t count = built.jobs.size();
  std::unordered_map<std::string, std::vector<size_t>> shown;
  for (size_t i = 0; i < count; ++i) {
    const std::optional<Path> file = file_to_show(built.jobs[i]);
    if (!file) continue;
    const std::string name =
        short_hash(built.jobs[i].job.name + '\n' + name_in(project.folder, *file));
    Job job{
        .tool = "thumbnail", .inputs = {*file}, .output = plan.project.folder / (name + ".webp")};
    // A page of many jobs should still be small enough to attach to a build.
    if (count > 500) job.options.set(side, count > 2000 ? 64 : 128);
    std::vector<size_t>& users = shown[job.output];
    if (users.empty()) plan.jobs.push_back(std::move(job));
    users.push_back(i);
  }
  const BuildResult made = engine::Builder(all_recipes(), disk(), runner)
                               .build(plan, {.cache = is_kept ? settings.cache : Path()});
  std::vector<Bytes> files(count);
  for (const JobResult& result : made.unlisted) {
    for (const JobResult::Output& output : result.outputs) {
      for (const size_t user : shown[output.path])
        files[user] = Descriptor(output.path).read_rest();
    }
  }
  return files;
}

}  // namespace kiln
