#include "kiln/pipelines/recipes/pack/plan_pack.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "kiln/core/text.hpp"
#include "kiln/pipelines/recipes/pack/conversion.hpp"
#include "kiln/pipelines/recipes/pack/findings.hpp"

namespace kiln::pack {
namespace {

std::string archive_name(const Settings& settings) {
  if (!settings.target->is_add_on()) return "";
  std::string name = settings.name;
  if (name.empty()) name = stem_of(settings.inputs[0]).append(settings.target->name_ending);
  // Daemon takes what follows an underscore for the version.
  if (settings.target->archive_ending.starts_with('_')) std::ranges::replace(name, '_', '-');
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

void warn_of_missing_textures(const Survey& survey, Notes& notes) {
  bool lacks_any = false;
  for (const SurveyedMap& map : survey.maps()) {
    if (map.missing.empty()) continue;
    lacks_any = true;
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
std::string project_name(const Settings& settings, const std::string& archive) {
  const Path folder = real_path(settings.output_folder);
  std::set<std::string> packs;
  for (const Path& path : settings.inputs) packs.insert(real_path(path).lexically_relative(folder));
  return fmt::format("pack for {}: {}", settings.target->name,
                     archive.empty() ? fmt::format("{}", fmt::join(packs, "\n")) : archive);
}

/// The first of NAME.bak, NAME.bak2 and so on that is free, or holds these bytes already.
Path backup_of(const Path& path, const Bytes& bytes) {
  for (int number = 1;; ++number) {
    Path backup = fmt::format("{}.bak{}", path.string(), number > 1 ? std::to_string(number) : "");
    if (disk().read(backup).value_or(bytes) == bytes) return backup;
  }
}

/// A manifest is there to be edited, so one that differs is kept.
void emit_manifest(const std::vector<Step>& steps, const Path& path, Plan& plan) {
  const std::string text = manifest_of(steps, path);
  OutputSet outputs;
  outputs.write(path, bytes_of(text));
  if (const std::optional<Bytes> old = disk().read(path); old && text_of(*old) != text) {
    const Path backup = backup_of(path, *old);
    outputs.write(backup, *old);
    plan.warnings.push_back(fmt::format("{}: it held another manifest, which is now '{}'",
                                        path.string(), backup.string()));
  }
  outputs.commit();
  plan.outcome = fmt::format("wrote {} to '{}'", counted(steps.size(), "job"), path.string());
}

}  // namespace

Plan plan_pack(const Settings& settings, const std::optional<Path>& manifest) {
  const std::string archive = archive_name(settings);
  if (!archive.empty()) refuse_to_replace_a_pack(settings, archive);
  Notes notes;
  const Survey survey(settings, settings.output_folder / archive, notes);
  if (notes.unreadable.empty() && std::ranges::all_of(survey.packs(), &Pack::is_base)) {
    refuse("{}", fmt::join(notes.warnings, "; "));
  }
  warn_of_missing_textures(survey, notes);
  if (settings.used_only && survey.maps().empty()) {
    notes.warnings.emplace_back("--used-only keeps to what maps draw, and the inputs hold no map");
  }
  Conversion conversion{settings, survey, notes};
  if (archive.empty()) {
    plan_modern(conversion);
  } else {
    plan_add_on(conversion, archive);
  }
  add_failing_steps(conversion);
  conversion.warn_of_idle_rules();

  // Several maps may draw one faulty material.
  std::set<std::string> said;
  std::erase_if(notes.warnings, [&](const std::string& text) { return !said.insert(text).second; });
  Plan plan{.sources = std::move(notes.sources), .warnings = std::move(notes.warnings)};
  plan.findings.emplace_back("pack", findings_of(conversion));
  if (manifest) {
    emit_manifest(conversion.steps, *manifest, plan);
    return plan;
  }
  if (archive.empty()) refuse_writing_into_packs(conversion);
  plan.jobs = jobs_of(conversion.steps, settings.output_folder);
  plan.folder = settings.output_folder;
  plan.name = project_name(settings, archive);
  plan.is_whole_project = true;
  return plan;
}

}  // namespace kiln::pack
