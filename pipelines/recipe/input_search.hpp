#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kiln/formats/files/file_reader.hpp"

namespace kiln {

/// Finds the files that folders and globs stand for. Hidden files and folders are passed over.
class InputSearch {
 public:
  /// No search descends into `output_folder`, so a second run does not bake what the first wrote.
  InputSearch(FileReader& files, const Path& output_folder);

  /// The files below `folder`, relative to it and sorted, that match `pattern`. If that ends in
  /// `*`, and so names no extension, they must also have one of `extensions`.
  std::vector<std::string> find(const Path& folder, std::string_view pattern,
                                std::span<const std::string_view> extensions);

 private:
  void walk(const Path& root, const std::string& below, size_t depth,
            std::vector<std::string>& names);

  FileReader& files_;
  Path output_folder_;
};

/// Whether a file found by `pattern` counts as an input, as `InputSearch::find` decides it.
bool is_wanted(std::string_view name, std::string_view pattern,
               std::span<const std::string_view> extensions);

}  // namespace kiln
