#include "kiln/pipelines/recipes/thumbnails.hpp"

#include <fcntl.h>

#include <algorithm>
#include <random>

#include "kiln/formats/images/thumbnail.hpp"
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
  Job job{.recipe = &find_recipe(all_recipes(), "inspect"), .inputs = bake.job.inputs};
  job.options.set(preview_option, fs::temp_directory_path() / "preview.png");
  OutputSet scratch;
  Bake inspection{job, job.options, bake.files, scratch};
  job.recipe->bake(inspection);
  if (scratch.staged().empty()) fail(ErrorKind::unsupported, "there is nothing to draw");
  return decode_texture(FileReader().read(scratch.staged().front().temporary)).texture.base();
}

void bake_thumbnail(Bake& bake) {
  const Image picture = is_image(bake.input())
                            ? std::move(read_texture_file(bake, bake.input()).texture.base())
                            : draw(bake);
  bake.outputs.write(bake.job.output,
                     encode_thumbnail(fit_for_display(picture, bake.options.get(side))));
}

const Recipe thumbnail_recipe{
    .name = "thumbnail", .options = {&side}, .bake = bake_thumbnail, .ignores_names = true};

std::optional<Path> file_to_show(const Job& job, const JobResult& result) {
  if (!result.is_done()) return std::nullopt;
  if (job.options.has(preview_option)) return job.options.get(preview_option);
  if (job.recipe->output == Recipe::Output::none) return job.inputs.front();
  const auto is_written = [&](const Path& path) {
    return std::ranges::count(result.outputs, path, &JobResult::Output::path) > 0;
  };
  if (is_written(job.output) && (is_image(job.output) || job.extension == "glb")) return job.output;
  const auto image = std::ranges::find_if(result.outputs, is_image, &JobResult::Output::path);
  return image == result.outputs.end() ? std::nullopt : std::optional(image->path);
}

}  // namespace

std::vector<Bytes> make_thumbnails(const Plan& plan, const RunResult& run, RunSettings settings) {
  const bool is_kept = plan.is_whole_project && settings.mode == RunSettings::Mode::build;
  Plan thumbnails{.is_whole_project = true};
  thumbnails.folder =
      is_kept ? own_folder(plan.folder) / (short_hash(plan.name) + ".thumbnails")
              : fs::temp_directory_path() / fmt::format("kiln-{:08x}", std::random_device()());
  std::vector<size_t> shown;
  for (size_t i = 0; i < plan.jobs.size(); ++i) {
    const std::optional<Path> file = file_to_show(plan.jobs[i], run.jobs[i]);
    if (!file) continue;
    const std::string name = short_hash(plan.jobs[i].name + '\n' + name_in(plan.folder, *file));
    Job job{.recipe = &thumbnail_recipe,
            .inputs = {*file},
            .output = thumbnails.folder / (name + ".webp")};
    // A page of many jobs should still be small enough to attach to a build.
    if (plan.jobs.size() > 500) job.options.set(side, plan.jobs.size() > 2000 ? "64" : "128");
    thumbnails.jobs.push_back(std::move(job));
    shown.push_back(i);
  }
  Schedule schedule{.needs = std::vector<std::vector<size_t>>(shown.size()), .stages = {{}}};
  for (size_t i = 0; i < shown.size(); ++i) schedule.stages.front().push_back(i);
  settings = {.cache = is_kept ? settings.cache : Path(), .budget = settings.budget};
  const RunResult made = run_plan(thumbnails, schedule, settings, {});

  std::vector<Bytes> files(plan.jobs.size());
  for (size_t i = 0; i < shown.size(); ++i) {
    if (!made.jobs[i].is_done()) continue;
    files[shown[i]] = Descriptor(thumbnails.jobs[i].output, O_RDONLY).read_rest();
  }
  if (std::error_code ignored; !is_kept) fs::remove_all(thumbnails.folder, ignored);
  return files;
}

}  // namespace kiln
