#pragma once

#include "kiln/pipelines/engine/job_result.hpp"
#include "kiln/pipelines/engine/store/bake_trace.hpp"
#include "kiln/pipelines/engine/store/job_key.hpp"

namespace kiln {

/// A file or folder on disk, and the stamp that it had.
struct Witness {
  std::string path;
  Stamp stamp = no_stamp;

  static auto fields(auto& self) { return std::tie(self.path, self.stamp); }
};

/// A copy of a file that lay in an output's place.
struct ReplacedFile {
  Path path;
  Path copy;
  ContentHash hash{};
  bool is_new_copy = true;     ///< False if an earlier build had kept the same bytes.
  bool is_precaution = false;  ///< It is wanted only if another job turns out to read the path.

  static auto fields(auto& self) {
    return std::tie(self.path, self.copy, self.hash, self.is_new_copy, self.is_precaution);
  }
};

/// All that a runner has to say of a job. The build log keeps the last one that was a success.
struct JobOutcome {
  JobResult result;

  // The quick test: for a job of this hash, the result holds while all witnesses keep their stamps.
  ContentHash job_hash{};
  std::vector<Witness> witnesses;
  std::vector<ContentHash> cache_files;  ///< Those that should hold the result, in any cache.
  // The thorough test, by contents, which holds in any checkout.
  JobKey key;
  ContentHash cache_key{};
  BakeTrace trace;

  // From the output folder, so that they mean something when the job is gone.
  std::vector<std::string> written;  ///< The outputs of `trace`.
  std::string source;                ///< What they were made of. Empty if of nothing.
  bool is_inherited = false;         ///< From the log of a manifest that no longer exists.

  // Of an expansion. Its findings are the result's stats.
  std::vector<Job> jobs;
  std::string summary;

  // Of this run alone.
  std::vector<ReplacedFile> replaced;
  std::string cache_trouble;  ///< Why the result could not be stored.
  bool is_refusal = false;    ///< The error is one of usage.

  /// What the quick test needs.
  static auto first_fields(auto& self) {
    return std::tie(self.result, self.job_hash, self.witnesses, self.cache_files);
  }
  static auto fields(auto& self) {
    return std::tuple_cat(
        first_fields(self),
        std::tie(self.key, self.cache_key, self.trace, self.written, self.source, self.is_inherited,
                 self.jobs, self.summary, self.replaced, self.cache_trouble, self.is_refusal));
  }
};

}  // namespace kiln
