#pragma once

#include <string>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "kiln/pipelines/engine/result.hpp"
#include "kiln/pipelines/engine/store/job_names.hpp"

namespace kiln {

/// What one bake read, wrote and said, under the names of `JobNames`.
struct Memo {
  struct File {
    std::string name;
    ContentHash hash{};
    uint64_t size = 0;       ///< Of outputs.
    Stamp stamp = no_stamp;  ///< In records; the cache holds none.

    static auto fields(auto& self) { return std::tie(self.name, self.hash, self.size, self.stamp); }
  };

  std::vector<File> reads;
  std::vector<std::string> misses;
  std::vector<File> outputs;
  Warnings warnings;
  std::string stats_text;

  static auto fields(auto& self) {
    return std::tie(self.reads, self.misses, self.outputs, self.warnings, self.stats_text);
  }
};

/// Of a bake that has staged its outputs.
Memo make_memo(const Bake& bake, const JobNames& names);

/// The result as that bake would have given it here.
JobResult replay(const Memo& memo, const JobNames& names, Status status);

/// Looks at files as they are now, at each only once.
class Probe {
 public:
  explicit Probe(FileReader& files) : files_(files) {}

  /// Null if the file cannot be read.
  const ReadRecord::File* find(const Path& path);

  /// Says how the file differs from what is `known`, whose stamp spares reading it. If it does not
  /// differ, this is empty, and that stamp is brought up to date.
  std::string compare(const Path& path, Memo::File& known);

  /// Whether the look-up would fail again, or find only `found` in another letter case.
  bool is_still_missing(const Path& path, std::span<const Path> found);

 private:
  /// As `FileSource::find_any_case`, which would list a folder anew for every look-up.
  bool has_any_case(const Path& path);

  FileReader& files_;
  std::unordered_map<std::string, std::optional<ReadRecord::File>> found_;
  std::unordered_map<std::string, std::unordered_set<std::string>> folded_listings_;
};

/// `Probe::compare`, for a file whose bytes no bake will want.
std::string compare_output(const Path& path, Memo::File& written);

}  // namespace kiln
