#pragma once

#include <string>
#include <unordered_set>

#include "kiln/pipelines/engine/cache/ledger.hpp"

namespace kiln {

/// Removes outputs that no job writes any more. It takes only files inside the output folder that
/// are just as Kiln wrote them, and that the plan neither reads nor writes.
class Leftovers {
 public:
  Leftovers(const Plan& plan, bool may_remove) : plan_(plan), may_remove_(may_remove) {}

  /// Of a job that no longer exists.
  void remove_all(const Record& old) { remove(old, {}, ""); }

  /// What the job wrote last time, and not now. Outside a whole project that counts only within the
  /// job's own folder, since leaving out a flag is no wish to lose its file.
  void remove_replaced(const Job& job, const Record& old, const Record& now);

  /// What it has removed, or would have.
  const std::vector<Path>& removed() const { return removed_; }
  const Warnings& warnings() const { return warnings_; }

 private:
  void remove(const Record& old, const std::unordered_set<std::string>& kept,
              std::string_view within);
  bool is_in_use(const Path& path);

  const Plan& plan_;
  bool may_remove_;
  std::optional<std::unordered_set<std::string>> in_use_;
  std::vector<Path> removed_;
  Warnings warnings_;
};

}  // namespace kiln
