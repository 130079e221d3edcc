#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "kiln/core/text.hpp"
#include "kiln/formats/archives/archive_paths.hpp"
#include "kiln/pipelines/recipe/expansion.hpp"
#include "kiln/pipelines/recipes/pack/conversion.hpp"
#include "kiln/pipelines/recipes/pack/findings.hpp"
#include "kiln/pipelines/recipes/pack/helpers.hpp"
#include "kiln/pipelines/recipes/pack/options.hpp"
#include "kiln/pipelines/recipes/pack/scenes/plan_scenes.hpp"
#include "kiln/pipelines/recipes/pack/scenes/scene_job.hpp"
#include "kiln/pipelines/recipes/recipes.hpp"

namespace kiln::pack_tool {
namespace {

using namespace pack;

std::string archive_name(const Settings& settings) {
  if (!settings.target->is_add_on()) return "";
  std::string name = settings.name;
  if (name.empty()) name = stem_of(settings.inputs[0]).append(settings.target->name_ending);
  // Daemon takes what follows an underscore for the version.
  if (settings.target->archive_ending.starts_with('_')) std::ranges::replace(name, '_', '-');
  if (const auto loads = settings.target->loads_name; loads != nullptr && !loads(name)) {
    std::ranges::replace_if(name, [&](char letter) { return !loads({&letter, 1}); }, '-');
  }
  return name + std::string(settings.target->archive_ending);
}

void refuse_writing_into_packs(const Conversion& conversion) {
  std::set<Path> folders;
  for (const Pack& pack : conversion.survey.packs()) folders.insert(real_path(pack.path));
  for (const Pack& pack : conversion.survey.packs()) {
    const Path tree = conversion.settings.output_folder / pack.tree;
    if (folders.contains(real_path(tree))) {
      refuse("the outputs would go into the pack '{}' itself; name another folder with -o",
             tidy_path(tree).string());
    }
  }
}

/// A scene's job names them itself, together with those that turn out broken.
void warn_of_missing_textures(const Survey& survey, const Target& target, Notes& notes) {
  bool lacks_any = false;
  for (const SurveyedMap& map : survey.maps()) {
    if (map.missing.empty()) continue;
    lacks_any = true;
    if (target.makes_scenes) continue;
    notes.warn(map.file->path, fmt::format("{}: {}", counted(map.missing.size(), "missing texture"),
                                           fmt::join(map.missing, ", ")));
  }
  if (lacks_any && std::ranges::none_of(survey.packs(), &Pack::is_base)) {
    notes.warnings.emplace_back(
        "if the missing textures are the game's own, add its data with --base");
  }
}

/// So that a file which planning could not read fails as a job does, unless one reads it anyway.
void add_failing_steps(Conversion& conversion) {
  std::set<Path> read;
  for (const Step& step : conversion.steps) read.insert(step.input);
  for (const Path& path : conversion.notes.unreadable) {
    if (read.insert(path).second) conversion.steps.push_back({"inspect", path});
  }
}

/// A run removes what earlier runs of the same name wrote and it does not, so other packs make
/// another name.
std::string project_name(const Job& job) {
  if (job.options.has(emit_manifest_option)) return "";
  const Settings settings = settings_of(job);
  const std::string archive = archive_name(settings);
  const Path folder = real_path(settings.output_folder);
  std::set<std::string> packs;
  for (const Path& path : settings.inputs) packs.insert(real_path(path).lexically_relative(folder));
  return fmt::format("pack for {}: {}", settings.target->name,
                     archive.empty() ? fmt::format("{}", fmt::join(packs, "\n")) : archive);
}

std::span<const std::string_view> pack_extensions() {
  static const std::vector<std::string_view> extensions = [] {
    std::vector<std::string_view> all(archive_extensions().begin(), archive_extensions().end());
    all.emplace_back("bsp");
    return all;
  }();
  return extensions;
}

/// It reads maps and scripts, and decodes no image.
void expand(Expansion& expansion) {
  if (expansion.put_off(expansion.job.batch)) return;
  const Job& job = expansion.job.batch.front();
  Settings settings = read_settings(job, expansion.files);
  if (expansion.output_folder != job.output) settings.project_folder = expansion.output_folder;
  const std::string archive = archive_name(settings);
  Notes notes{expansion.files};
  const Survey survey(settings, settings.output_folder / archive, notes);
  if (notes.unreadable.empty() && std::ranges::all_of(survey.packs(), &Pack::is_base)) {
    refuse("{}", fmt::join(notes.warnings, "; "));
  }
  warn_of_missing_textures(survey, *settings.target, notes);
  if (settings.used_only && survey.maps().empty()) {
    notes.warnings.emplace_back("--used-only keeps to what maps draw, and the inputs hold no map");
  }
  Conversion conversion{settings, survey, notes};
  if (settings.target->makes_scenes) {
    plan_scenes(expansion, conversion);
  } else if (archive.empty()) {
    plan_modern(conversion);
  } else {
    plan_add_on(conversion, archive);
  }
  add_failing_steps(conversion);
  conversion.warn_of_idle_rules();

  // Several maps may draw one faulty material.
  std::set<std::string> said;
  std::erase_if(notes.warnings, [&](const std::string& text) { return !said.insert(text).second; });
  expansion.warnings = std::move(notes.warnings);
  expansion.findings["pack"] = findings_of(conversion);
  if (const std::optional<Path> manifest = job.options.find(emit_manifest_option)) {
    expansion.add(manifest_job(
        *manifest, manifest_of(conversion.steps, *manifest, expansion.files, expansion.warnings)));
    expansion.summary = fmt::format("wrote {} to '{}'", counted(conversion.steps.size(), "job"),
                                    manifest->string());
    return;
  }
  if (archive.empty()) {
    refuse_writing_into_packs(conversion);
  } else {
    expansion.add(guard_job(tidy_path(settings.output_folder / archive), *settings.target));
  }
  for (Job& added : jobs_of(conversion.steps, settings.output_folder))
    expansion.add(std::move(added));
}

}  // namespace

Recipe recipe() {
  return {
      .name = "pack",
      .summary = "Convert legacy map packs to scenes or for a modern renderer, or make an add-on",
      .examples = {"downloads --base baseq3 -o converted",
                   "mymap.pk3 --base baseoa --target gltf --profile web -o scenes",
                   "mymap.pk3 --base baseoa --target ioq3 --used-only -o baseoa",
                   "pak0.pak --rule 'tech*=2' --emit-manifest kiln.json"},
      .inputs = Recipe::Inputs::packs,
      .input_extensions = pack_extensions(),
      .output = Recipe::Output::tree,
      .options = all_options(),
      .internal_options = internal_scene_options(),
      .check = pack::check,
      .expand = expand,
      .bake = bake_scene,
      .overrides = overriding_options(),
      .project_name = project_name,
      .helpers = helper_recipes()};
}

}  // namespace kiln::pack_tool
