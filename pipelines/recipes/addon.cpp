#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "kiln/formats/archives/zip_writer.hpp"
#include "kiln/formats/read_texture.hpp"
#include "kiln/pipelines/recipes/common/text_option.hpp"
#include "kiln/pipelines/recipes/recipes.hpp"

namespace kiln {
namespace {

const Option<std::string> root{
    {.name = "root",
     .value_name = "NAME",
     .help =
         "Name the entries from the folder of this name, above the inputs. By default it is the "
         "nearest folder that holds them all."},
    [](std::string_view text) {
      return Path(text).lexically_normal().append("").parent_path().filename().string();
    }};

const auto comment = text_option("comment", "The archive's comment, which engines ignore.");

std::span<const std::string_view> game_extensions() {
  static const std::vector<std::string_view> extensions = [] {
    std::vector<std::string_view> all{"shader", "mtr", "skin", "bsp", "lit"};
    all.insert(all.end(), image_extensions().begin(), image_extensions().end());
    return all;
  }();
  return extensions;
}

constexpr auto archive_endings = std::to_array<std::string_view>({"pk3", "dpk", "zip"});

void refuse_to_replace_a_source(const Job& job) {
  for (const Path& holder : files_holding(job.inputs.front())) {
    if (real_path(holder) != real_path(job.output)) continue;
    refuse("the output '{}' would replace an input; write it elsewhere or under another name",
           job.output.string());
  }
}

void join_jobs(std::vector<Job>& jobs) {
  std::ranges::for_each(jobs, refuse_to_replace_a_source);
  for (size_t i = 1; i < jobs.size(); ++i) {
    std::ranges::move(jobs[i].inputs, std::back_inserter(jobs[0].inputs));
    std::ranges::move(jobs[i].awaited, std::back_inserter(jobs[0].awaited));
  }
  jobs.resize(std::min<size_t>(jobs.size(), 1));
}

Path common_folder(std::span<const Path> files) {
  Path common = files.front().parent_path();
  for (const Path& file : files) {
    while (std::ranges::mismatch(common, file).in1 != common.end()) {
      common = common.has_relative_path() ? common.parent_path() : Path();
    }
  }
  return common;
}

Path root_folder(const Job& job) {
  Path folder = common_folder(job.inputs);
  const std::optional<std::string> name = job.options.find(root);
  for (; name && folder.filename() != *name; folder = folder.parent_path()) {
    if (!folder.has_relative_path()) {
      fail(ErrorKind::invalid, "no folder named '{}' holds all the inputs; change --root", *name);
    }
  }
  return folder;
}

void bake_addon(Bake& bake) {
  const Path folder = root_folder(bake.job);
  std::map<std::string, Path> by_name;
  for (const Path& input : bake.job.inputs) {
    const Path name = folder.empty() ? input : input.lexically_relative(folder);
    if (name.is_absolute() || std::ranges::count(name, "..") > 0) {
      fail(ErrorKind::invalid, "{}: it lies outside the other inputs' folder", input.string());
    }
    by_name[name.generic_string()] = input;
  }
  const std::set<Path> awaited(bake.job.awaited.begin(), bake.job.awaited.end());
  size_t entries = 0;
  bake.outputs.write(bake.job.output, [&](ByteSink& sink) {
    ZipWriter zip(sink);
    for (const auto& [name, path] : by_name) {
      const std::optional<Bytes> bytes =
          awaited.contains(path) ? bake.files.read_if_present(path) : bake.files.read(path);
      if (!bytes) {
        bake.warn(bake.job.output, fmt::format("it lacks '{}', which was not baked", name));
        continue;
      }
      zip.add(name, *bytes);
      ++entries;
    }
    zip.finish(bake.options.find(comment).value_or(""));
  });
  bake.stats["entries"] = entries;
}

}  // namespace

Recipe addon_recipe() {
  return {.name = "addon",
          .summary = "Put images and scripts into an archive that old engines load",
          .examples = {"mymod -o mymod.pk3 --root mymod", "textures scripts -o shiny_1.dpk"},
          .input_extensions = game_extensions(),
          .output_extensions = archive_endings,
          .options = {&root, &comment},
          .plan = join_jobs,
          .bake = bake_addon,
          .runs_after_failures = true};
}

}  // namespace kiln
