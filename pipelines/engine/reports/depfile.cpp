#include "kiln/pipelines/engine/reports/depfile.hpp"

#include <glob.h>

#include <algorithm>
#include <set>

namespace kiln {
namespace {

enum class Place { target, prerequisite };

/// Make expands wildcards, unless they match nothing. Ninja does not, and cannot read them escaped.
bool matches_another_file(const std::string& name) {
  if (name.find_first_of("[*?") == std::string::npos) return false;
  glob_t found{};
  const bool is_other = glob(name.c_str(), GLOB_NOSORT, nullptr, &found) == 0 &&
                        (found.gl_pathc > 1 || name != *found.gl_pathv);
  globfree(&found);
  return is_other;
}

std::string escaped(const Path& path, Place place) {
  const std::string name = path.string();
  // No escape keeps these from ending a rule, starting a recipe or assigning a variable in both
  // tools.
  if (name.find_first_of("\n\r\t;|") != std::string::npos || name.ends_with('\\')) {
    fail(ErrorKind::unsupported, "a depfile cannot hold the name '{}'; rename the file", name);
  }
  std::string text = name.starts_with('~') ? "./" : "";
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
  return text;
}

std::set<Path> find_prerequisites(const Plan& plan, std::span<const JobResult> results,
                                  const Path& depfile) {
  std::set<Path> found(plan.sources.begin(), plan.sources.end());
  std::set<Path> written{real_path(depfile).parent_path()};
  for (const Job& job : plan.jobs) found.insert(job.searched.begin(), job.searched.end());
  for (const JobResult& result : results) {
    found.insert(result.reads.begin(), result.reads.end());
    for (const Path& miss : result.misses) {
      if (miss.is_relative() || disk().exists(miss.parent_path())) found.insert(miss.parent_path());
    }
    for (const JobResult::Output& output : result.outputs) {
      const Path real = real_path(output.path);
      written.insert({real, real.parent_path()});
    }
  }
  // What this call writes, and the folders whose dates that changes, would never be up to date.
  std::set<Path> kept;
  for (const Path& path : found) {
    std::vector<Path> on_disk = files_holding(path);
    if (on_disk.empty()) on_disk = {path};
    for (Path file : on_disk) {
      // A folder that is yet to be made will show in the one above.
      while (file.has_relative_path() && !disk().exists(file)) file = file.parent_path();
      if (!written.contains(real_path(file))) kept.insert(tidy_path(file));
    }
  }
  return kept;
}

}  // namespace

std::string make_depfile(const Plan& plan, std::span<const JobResult> results,
                         const Path& depfile) {
  std::string text;
  const auto add_target = [&](const Path& output) {
    text.append(text.empty() ? "" : " \\\n  ").append(escaped(output, Place::target));
  };
  for (size_t i = 0; i < results.size(); ++i) {
    const Job& job = plan.jobs[i];
    const bool one_file = job.recipe->output == Recipe::Output::file;
    if (one_file) {
      std::ranges::for_each(main_outputs(job), add_target);
    } else {
      std::ranges::for_each(results[i].outputs, add_target, &JobResult::Output::path);
    }
  }
  if (text.empty()) text = escaped(depfile, Place::target);
  text += ":";
  const std::set<Path> prerequisites = find_prerequisites(plan, results, depfile);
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
