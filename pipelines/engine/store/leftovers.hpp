#pragma once

#include <functional>
#include <set>
#include <string>
#include <unordered_set>

#include "kiln/pipelines/engine/real_paths.hpp"
#include "kiln/pipelines/engine/store/ledger.hpp"

namespace kiln {

/// Removes outputs that no job writes any more. It takes only files inside the output folder that
/// are just as Kiln wrote them, that the plan neither reads nor writes, and that no other project
/// has recorded.
class Leftovers {
 public:
  Leftovers(const Plan& plan, const Ledger& ledger, bool may_remove)
      : plan_(plan), ledger_(ledger), may_remove_(may_remove) {}

  /// Of a job that no longer exists: those in the way of a planned output, and all.
  void remove_obstacles(const Record& old);
  void remove_all(const Record& old);

  /// What the job wrote last time, and not now. Outside a whole project that counts only within the
  /// job's own folder, since leaving out a flag is no wish to lose its file.
  void remove_replaced(const Job& job, const Record& old, const Record& now);

  /// Keeps the files that a job turned out to use.
  void spare(const JobResult& result);

  /// What it has removed, or would have.
  const std::set<Path>& removed() const { return removed_; }
  const std::set<std::string>& warnings() const { return warnings_; }

 private:
  void remove_if(const Record& old, const std::function<bool(const std::string&)>& is_picked);
  void survey();
  bool is_in_the_way(const std::string& name);

  const Plan& plan_;
  const Ledger& ledger_;
  bool may_remove_;
  bool has_surveyed_ = false;
  RealPaths real_;
  std::unordered_set<std::string> spared_;
  std::unordered_set<std::string> planned_files_;  ///< In lower case, like the next.
  std::unordered_set<std::string> planned_folders_;
  std::set<Path> removed_;
  std::set<std::string> warnings_;
};

}  // namespace kiln
