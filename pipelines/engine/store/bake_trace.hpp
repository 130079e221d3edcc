#pragma once

#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "kiln/pipelines/engine/job_result.hpp"
#include "kiln/pipelines/engine/store/portable_paths.hpp"

namespace kiln {

/// What one bake read, wrote and said, under the names of `PortablePaths`.
struct BakeTrace {
  struct File {
    std::string name;
    ContentHash hash{};
    uint64_t size = 0;       ///< Of outputs.
    Stamp stamp = no_stamp;  ///< In the build log; the cache holds none.

    static auto fields(auto& self) { return std::tie(self.name, self.hash, self.size, self.stamp); }
  };

  std::vector<File> reads;
  std::vector<std::string> misses;
  std::vector<File> outputs;
  Warnings warnings;
  std::string stats_text;
  /// False if the bake depends on something that has no hash, such as an archive's directory.
  bool is_complete = true;

  static auto fields(auto& self) {
    return std::tie(self.reads, self.misses, self.outputs, self.warnings, self.stats_text,
                    self.is_complete);
  }

  /// For another machine, where they would prove nothing.
  void forget_stamps();
};

/// Of a bake that has staged its outputs.
BakeTrace trace_of(const Bake& bake, const PortablePaths& paths);

/// The result as that bake would have given it here.
JobResult replay(const BakeTrace& trace, const PortablePaths& paths, Status status);

/// Looks at files as they are now, at each only once, and without counting as a job's read.
class Probe {
 public:
  explicit Probe(FileReader& files) : files_(files) {}

  const FileSource& source() const { return files_.source(); }

  /// Null if the file cannot be read.
  const ReadRecord::File* find(const Path& path);

  /// Says how the file differs from what is `known`, whose stamp spares reading it. If it does not
  /// differ, this is empty, and that stamp is brought up to date.
  std::string compare(const Path& path, BakeTrace::File& known);

  /// Whether the look-up would fail again, or find only `found` in another letter case.
  bool is_still_missing(const Path& path, std::span<const Path> found) const;

 private:
  FileReader& files_;
  std::unordered_map<std::string, std::optional<ReadRecord::File>> found_;
};

/// `Probe::compare`, for a file whose bytes no bake will want.
std::string compare_output(const FileSource& source, const Path& path, BakeTrace::File& written);

}  // namespace kiln
