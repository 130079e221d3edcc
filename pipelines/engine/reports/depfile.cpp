#include "kiln/pipelines/engine/reports/depfile.hpp"

#include <algorithm>
#include <set>

#include "kiln/core/text.hpp"

namespace kiln {
namespace {

enum class Place { target, prerequisite };

std::string escaped(const Path& path, Place place) {
  const std::string name = path.string();
  // No escape keeps these from ending a rule, starting a recipe or assigning a variable in both
  // tools.
  if (name.find_first_of("\n\r\t;|") != std::string::npos || name.ends_with('\\')) {
    fail(ErrorKind::unsupported, "a depfile cannot hold the name '{}'; rename the file", name);
  }
  std::string text = name.starts_with('~') ? "./" : "";
  // Make expands wildcards, unless they match nothing. Ninja does not, and cannot read them
  // escaped.
  const std::string_view wildcards = matches_another_file(name) ? "[*?" : "";
  size_t backslashes = 0;
  for (const char letter : name) {
    const bool special = letter == ' ' || letter == '#' || letter == ':' ||
                         wildcards.find(letter) != std::string_view::npos ||
                         (letter == '%' && place == Place::target);
    if (special) text.append(backslashes + 1, '\\');
    if (letter == '=') {
      text += "$(strip =)";
    } else {
      text.append(letter == '$' ? 2 : 1, letter);
    }
    backslashes = letter == '\\' ? backslashes + 1 : 0;
  }
  // Before a colon, Make would take this for a group of targets.
  return name.ends_with('&') ? text + ' ' : text;
}

/// Make takes "name(member)" for a member of an archive, and has no escape for it.
bool looks_like_a_member(const std::string& name) {
  return name.ends_with(')') && name.find('(') != std::string::npos;
}

std::set<Path> find_prerequisites(const BuildResult& built, const Path& depfile,
                                  const FileSource& source) {
  std::vector<const JobResult*> results;
  results.reserve(built.jobs.size() + built.unlisted.size());
  for (const EndedJob& ended : built.jobs) results.push_back(&ended.result);
  for (const JobResult& result : built.unlisted) results.push_back(&result);
  std::set<Path> found;
  std::set<Path> written{source.real(depfile).parent_path()};
  for (const JobResult* each : results) {
    const JobResult& result = *each;
    found.insert(result.reads.begin(), result.reads.end());
    found.insert(result.listings.begin(), result.listings.end());
    for (const Path& miss : result.misses) {
      if (miss.is_relative() || source.exists(miss.parent_path())) found.insert(miss.parent_path());
    }
    for (const JobResult::Output& output : result.outputs) {
      const Path real = source.real(output.path);
      written.insert({real, real.parent_path()});
    }
  }
  // What this call writes, and the folders whose dates that changes, would never be up to date.
  std::set<Path> kept;
  for (const Path& path : found) {
    // The outputs of helpers may be gone by now, with their temporary folder.
    if (written.contains(source.real(path))) continue;
    std::vector<Path> on_disk = source.holders(path);
    if (on_disk.empty()) on_disk = {path};
    for (Path file : on_disk) {
      // A folder that is yet to be made will show in the one above.
      while (file.has_relative_path() && !source.exists(file)) file = file.parent_path();
      if (written.contains(source.real(file))) continue;
      file = tidy_path(file);
      kept.insert(looks_like_a_member(file) && source.is_folder(file) ? file / "." : file);
    }
  }
  return kept;
}

void warn_of_misread_names(const std::set<Path>& names, const Path& depfile, Warnings& warnings) {
  const auto warn = [&](std::string_view tool, const auto& is_misread) {
    const auto first = std::ranges::find_if(names, is_misread);
    if (first == names.end()) return;
    warnings.push_back(fmt::format(
        "{}: {} cannot read {} in it, such as '{}', and will bake every time; rename, or run Kiln "
        "without a depfile",
        depfile.string(), tool, counted(std::ranges::count_if(names, is_misread), "name"),
        first->string()));
  };
  const auto holds_any = [](const Path& name, std::string_view letters) {
    return name.native().find_first_of(letters) != std::string::npos;
  };
  warn("Make", [](const Path& name) { return looks_like_a_member(name); });
  warn("Ninja",
       [&](const Path& name) { return holds_any(name, "=*<>^`") || matches_another_file(name); });
  warn("Ninja before 1.13", [&](const Path& name) { return holds_any(name, "'\"&?"); });
}

}  // namespace

std::string make_depfile(const BuildResult& built, const Path& depfile, const FileSource& source,
                         Warnings& warnings) {
  std::string text;
  std::set<Path> names;
  const auto add_target = [&](const Path& output) {
    text.append(text.empty() ? "" : " \\\n  ").append(escaped(output, Place::target));
    names.insert(output);
  };
  for (const auto& [job, recipe, result, platform] : built.jobs) {
    if (recipe->output == Recipe::Output::file) {
      std::ranges::for_each(job.main_outputs(), add_target);
    } else {
      std::ranges::for_each(result.outputs, add_target, &JobResult::Output::path);
    }
  }
  if (text.empty()) text = escaped(depfile, Place::target);
  text += ":";
  const std::set<Path> prerequisites = find_prerequisites(built, depfile, source);
  names.insert(prerequisites.begin(), prerequisites.end());
  warn_of_misread_names(names, depfile, warnings);
  for (const Path& path : prerequisites)
    text.append(" \\\n  ").append(escaped(path, Place::prerequisite));
  text += "\n";
  // An empty rule for each, so that Make carries on when a source has been deleted.
  for (const Path& path : prerequisites) {
    // Ninja would take a second spelling of the name for an output that it does not know.
    const std::string name = escaped(path, Place::target);
    if (name == escaped(path, Place::prerequisite)) text.append(name).append(":\n");
  }
  return text;
}

}  // namespace kiln
