#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "kiln/formats/files/file_source.hpp"

namespace kiln::fuzz {

using Seeds = std::vector<Bytes>;

struct Target {
  std::string_view name;
  /// May throw an `Error` of any kind but `internal`, or a `UsageError`. All else is a finding.
  std::function<void(ByteView)> parse;
  /// Files that it must accept.
  std::function<Seeds()> seeds;
  /// Whether its numbers are written out, so that they are best changed as words.
  bool is_text = false;
};

using Targets = std::vector<Target>;

Targets archive_targets();
Targets fbx_targets();
Targets image_targets();
Targets map_targets();
Targets model_targets();
Targets obj_targets();
Targets source_targets();
Targets text_targets();

/// One input that stands for two files.
struct FilePair {
  explicit FilePair(ByteView input);
  static Bytes join(ByteView first, ByteView second);

  // Copies, so that AddressSanitizer sees where each ends.
  Bytes first;
  Bytes second;  ///< Empty if the input is a single file.
};

/// Serves `first` under `path` and `second`, if there is one, under any other name.
class PairSource final : public FileSource {
 public:
  PairSource(const FilePair& pair, Path path) : pair_(pair), path_(std::move(path)) {}

  std::optional<Bytes> read(const Path& path) const override {
    if (!exists(path)) return std::nullopt;
    return path == path_ ? pair_.first : pair_.second;
  }
  bool exists(const Path& path) const override { return path == path_ || !pair_.second.empty(); }
  bool is_folder(const Path& /*path*/) const override { return false; }
  std::vector<Entry> list(const Path& /*folder*/) const override { return {}; }

 private:
  const FilePair& pair_;
  Path path_;
};

inline Bytes copy_of(std::string_view text) { return {text.begin(), text.end()}; }

}  // namespace kiln::fuzz
