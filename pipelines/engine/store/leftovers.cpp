#include "kiln/pipelines/engine/store/leftovers.hpp"

#include <unistd.h>

#include <algorithm>

#include "kiln/core/text.hpp"
#include "kiln/pipelines/engine/plan/request.hpp"

namespace kiln {
namespace {

namespace fs = std::filesystem;

bool stays_inside(const Path& relative) {
  return relative.is_relative() &&
         std::find(relative.begin(), relative.end(), "..") == relative.end();
}

void remove_empty_folders(const Path& root, Path below) {
  while (!below.empty() && rmdir((root / below).c_str()) == 0) below = below.parent_path();
}

}  // namespace

void Leftovers::survey() {
  if (std::exchange(has_surveyed_, true)) return;
  for (const std::string& name : ledger_.written_by_others())
    spared_.insert(real_.of(plan_.folder / name));
  for (const Job& job : plan_.jobs) {
    for (const Path& path : planned_reads(job)) spared_.insert(real_.of(path));
    for (const Path& path : planned_writes(job)) {
      const Path folded = fold_case(*spared_.insert(real_.of(path)).first);
      const bool is_folder = job.recipe->output == Recipe::Output::folder && path == job.output;
      if (!is_folder) planned_files_.insert(folded);
      Path folder = is_folder ? folded : folded.parent_path();
      while (planned_folders_.insert(folder).second) folder = folder.parent_path();
    }
  }
}

bool Leftovers::is_in_the_way(const std::string& name) {
  Path path = fold_case(real_.of(plan_.folder / name));
  if (planned_folders_.contains(path)) return true;
  while (path.has_relative_path() && !planned_files_.contains(path)) path = path.parent_path();
  return path.has_relative_path();
}

void Leftovers::spare(const JobResult& result) {
  for (const Path& path : result.reads) spared_.insert(real_.of(path));
  for (const JobResult::Output& output : result.outputs) spared_.insert(real_.of(output.path));
}

void Leftovers::remove_if(const Record& old,
                          const std::function<bool(const std::string&)>& is_picked) {
  survey();
  for (size_t i = 0; i < std::min(old.written.size(), old.memo.outputs.size()); ++i) {
    const std::string& name = old.written[i];
    if (!stays_inside(name) || !is_picked(name)) continue;
    const Path path = tidy_path(plan_.folder / name);
    std::error_code error;
    // A link in an output's place is the user's.
    if (!fs::is_regular_file(fs::symlink_status(path, error)) || spared_.contains(real_.of(path)))
      continue;
    if (Memo::File written = old.memo.outputs[i]; !compare_output(path, written).empty()) {
      warnings_.insert(fmt::format(
          "{}: no job writes it any more, but it has been edited, so it stays", path.string()));
    } else if (may_remove_ && !fs::remove(path, error)) {
      warnings_.insert(fmt::format("{}: cannot be removed: {}", path.string(), error.message()));
    } else {
      removed_.insert(path);
      if (may_remove_) remove_empty_folders(plan_.folder, Path(name).parent_path());
    }
  }
}

void Leftovers::remove_obstacles(const Record& old) {
  remove_if(old, [&](const std::string& name) { return is_in_the_way(name); });
}

void Leftovers::remove_all(const Record& old) {
  remove_if(old, [](const std::string&) { return true; });
}

void Leftovers::remove_replaced(const Job& job, const Record& old, const Record& now) {
  if (old.written == now.written) return;
  if (!plan_.is_whole_project && job.recipe->output != Recipe::Output::folder) return;
  const std::unordered_set<std::string_view> kept(now.written.begin(), now.written.end());
  const std::string within = plan_.is_whole_project ? "" : name_in(plan_.folder, job.output) + '/';
  remove_if(old, [&](const std::string& name) {
    return name.starts_with(within) && !kept.contains(name);
  });
}

}  // namespace kiln
