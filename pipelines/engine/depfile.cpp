#include "kiln/pipelines/engine/depfile.hpp"

#include <set>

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
  size_t backslashes = 0;
  for (const char letter : name) {
    const bool special = letter == ' ' || letter == '#' || letter == ':' ||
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
    for (const ReadRecord::File& file : result.reads.files) found.insert(file.path);
    for (const Path& miss : result.reads.misses) found.insert(miss.parent_path());
    for (const Path& output : result.outputs) {
      const Path real = real_path(output);
      written.insert({real, real.parent_path()});
    }
  }
  // What this call writes, and the folders whose dates that changes, would never be up to date.
  std::set<Path> kept;
  for (const Path& path : found) {
    if (disk().exists(path) && !written.contains(real_path(path))) kept.insert(tidy_path(path));
  }
  return kept;
}

}  // namespace

std::string make_depfile(const Plan& plan, std::span<const JobResult> results,
                         const Path& depfile) {
  std::string text;
  for (size_t i = 0; i < results.size(); ++i) {
    const Job& job = plan.jobs[i];
    const bool one_file = job.recipe->output == Recipe::Output::file;
    for (const Path& output : one_file ? main_outputs(job) : results[i].outputs) {
      text.append(text.empty() ? "" : " \\\n  ").append(escaped(output, Place::target));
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
