#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "kiln/formats/archives/archive_paths.hpp"
#include "kiln/formats/archives/zip_writer.hpp"
#include "kiln/formats/textures/read_texture.hpp"
#include "kiln/pipelines/recipes/recipes.hpp"

namespace kiln::addon_tool {
namespace {

bool leads_outside(const Path& name) {
  return name.is_absolute() || std::ranges::count(name, "..") > 0;
}

const Option<std::string> root{
    {.name = "root",
     .value_name = "NAME",
     .help =
         "Name the entries from the folder of this name, above the inputs; '.' names them as they "
         "are given. By default it is the nearest folder that holds them all.",
     .is_path_like = true},
    [](std::string_view text) {
      return Path(text).lexically_normal().append("").parent_path().filename().string();
    }};

const Option<Path> prefix{{.name = "prefix",
                           .value_name = "FOLDER",
                           .help = "Put every entry below this folder.",
                           .is_path_like = true},
                          [](std::string_view text) {
                            std::string slashed(text);
                            std::ranges::replace(slashed, '\\', '/');
                            Path folder = Path(slashed).lexically_normal();
                            if (leads_outside(folder))
                              refuse("expected a folder in the archive, but found '{}'", text);
                            return folder;
                          }};

const auto comment =
    text_option({.name = "comment", .help = "The archive's comment, which engines ignore."});

std::span<const std::string_view> game_extensions() {
  static const std::vector<std::string_view> extensions = [] {
    std::vector<std::string_view> all{"shader", "mtr", "skin", "bsp", "lit"};
    all.insert(all.end(), image_extensions().begin(), image_extensions().end());
    return all;
  }();
  return extensions;
}

constexpr auto archive_endings = std::to_array<std::string_view>({"pk3", "dpk", "zip"});

Path common_folder(std::span<const Path> files) {
  Path common = files.front().parent_path();
  for (const Path& file : files) {
    while (std::ranges::mismatch(common, file).in1 != common.end()) {
      common = common.has_relative_path() ? common.parent_path() : Path();
    }
  }
  return common;
}

/// What the job's first input is called, as far as the folder above it.
std::optional<Path> name_as_given(const Path& folder, const Job& job) {
  Path given = job.name;
  for (Path at = job.inputs.front(); at != folder; at = at.parent_path()) {
    if (!given.has_relative_path()) return std::nullopt;
    given = given.parent_path();
  }
  return given;
}

/// The folders between the root of that name and the one that all inputs share.
std::optional<Path> way_from_root(const Job& job, const std::string& name) {
  const Path common = common_folder(job.inputs);
  if (name == ".") {
    // Sources and other jobs' outputs are named from different folders.
    const bool is_mixed = !job.needs.empty() && job.needs.size() < job.inputs.size();
    return is_mixed ? std::nullopt : name_as_given(common, job);
  }
  Path folder = common;
  for (; folder.filename() != name; folder = folder.parent_path()) {
    if (!folder.has_relative_path()) return std::nullopt;
  }
  return common.lexically_relative(folder);
}

/// Turns the root into a prefix, since a cache key knows no folder above the inputs' own. A root
/// that is not there stays, and fails the bake.
void resolve_root(Job& job) {
  const std::optional<std::string> name = job.options.find(root);
  const std::optional<Path> way = name ? way_from_root(job, *name) : std::nullopt;
  if (!way || leads_outside(*way)) return;
  const Path whole = job.options.find(prefix).value_or(Path()) / *way;
  job.options.unset(root);
  job.options.unset(prefix);
  if (!whole.empty()) job.options.set(prefix, whole.string());
}

void complete(Job& job) {
  for (Need& need : job.needs) need.is_optional = true;
  resolve_root(job);
}

bool is_someones_pack(const Job& /*job*/, const Path& output) {
  return !ZipWriter::wrote(archives::Region::of_file(output, status_of(output).size));
}

void bake_addon(Bake& bake) {
  const std::optional<std::string> root_name = bake.options.find(root);
  if (root_name == ".") {
    fail(ErrorKind::invalid,
         "with --root '.' all inputs must be named below the current folder, or all below {{out}}");
  }
  if (root_name) {
    fail(ErrorKind::invalid,
         "no folder named '{}' holds all the inputs; change --root, to '.' for the current one",
         *root_name);
  }
  const Path folder = common_folder(bake.job.inputs);
  const Path above = bake.options.find(prefix).value_or(Path());
  std::map<std::string, Path> by_name;
  for (const Path& input : bake.job.inputs) {
    const Path name = folder.empty() ? input : input.lexically_relative(folder);
    if (leads_outside(name)) {
      fail(ErrorKind::invalid, "{}: it lies outside the other inputs' folder", input.string());
    }
    by_name[(above / name).lexically_normal().generic_string()] = input;
  }
  std::set<Path> awaited;
  for (const Need& need : bake.job.needs) awaited.insert(need.path);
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

Recipe recipe() {
  return {.name = "addon",
          .summary = "Put images and scripts into an archive that old engines load",
          .examples = {"mymod -o mymod.pk3 --root mymod", "textures -o shiny_1.dpk --root ."},
          .inputs = Recipe::Inputs::all,
          .input_extensions = game_extensions(),
          .output_extensions = archive_endings,
          .options = {&root, &prefix, &comment},
          .complete = complete,
          .bake = bake_addon,
          .draws_preview = false,
          .needs_backup = is_someones_pack};
}

}  // namespace kiln::addon_tool
