#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "kiln/formats/files/file_source.hpp"

namespace kiln {

/// Finds the files that folders and globs stand for. Hidden files and folders are passed over.
class InputSearch {
 public:
  /// No search descends into `output_folder`, so a second run does not bake what the first wrote.
  InputSearch(const FileSource& source, const Path& output_folder);

  /// The files below `folder`, relative to it and sorted, that match `pattern`. If that ends in
  /// `*`, and so names no extension, they must also have one of `extensions`.
  std::vector<Path> find(const Path& folder, std::string_view pattern,
                         std::span<const std::string_view> extensions);

  /// Every folder that was listed. A new file in one of them may change the result.
  const std::vector<Path>& searched() const { return searched_; }

 private:
  void walk(const Path& root, const Path& below, size_t depth, std::vector<Path>& files);

  const FileSource& source_;
  Path output_folder_;
  std::vector<Path> searched_;
};

/// Whether a file found by `pattern` counts as an input, as `InputSearch::find` decides it.
bool is_wanted(const Path& file, std::string_view pattern,
               std::span<const std::string_view> extensions);

}  // namespace kiln
