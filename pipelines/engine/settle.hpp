#pragma once

#include <optional>

#include "kiln/pipelines/engine/store/ledger.hpp"

// Brings one job's outputs up to date, in the cheapest way that is sure.
namespace kiln {

struct Policy {
  /// How far to go for outputs that are not up to date. Where that is not far enough, the job is
  /// `skipped`.
  enum class Reach {
    look,
    check,  ///< Also bakes aside, to compare outputs of which nothing is known.
    restore,
    bake,
  };

  Reach reach = Reach::bake;
  bool force = false;
  Path folder;   ///< Of the outputs, if records are kept.
  Path staging;  ///< See `OutputSet`.
  Path cache;    ///< Empty if there is none.

  static auto fields(auto& self) {
    return std::tie(self.reach, self.force, self.folder, self.staging, self.cache);
  }
};

struct Settlement {
  JobResult result;
  std::optional<Record> record;  ///< Still without its id.
  std::string cache_trouble;     ///< Why the result could not be stored.

  static auto fields(auto& self) { return std::tie(self.result, self.record, self.cache_trouble); }
};

/// The last result, if the stamps alone show that it still holds. It reads no file.
std::optional<JobResult> settle_by_stamps(const Job& job, const Record& last, const Policy& policy,
                                          Probe& probe);

/// By the files' contents, the cache or a bake. Whatever is thrown becomes the result's error.
/// Empty if it `can_wait`, and another process is baking the same just now.
std::optional<Settlement> settle(const Job& job, const std::optional<Record>& last,
                                 const Policy& policy, bool can_wait);

/// Bakes in this process, with no records and no cache.
JobResult settle_here(const Job& job);

/// The file that stands for the job in messages: its first input, or else its output.
const Path& subject_of(const Job& job);

}  // namespace kiln
