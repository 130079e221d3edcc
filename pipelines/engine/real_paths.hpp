#pragma once

#include <string>
#include <unordered_map>
#include <unordered_set>

#include "kiln/formats/files/file_source.hpp"

namespace kiln {

/// One spelling for each of many files, at the cost of few questions to the disk.
class RealPaths {
 public:
  explicit RealPaths(const FileSource& source) : source_(source) {}

  /// With the links among its folders resolved.
  std::string of(const Path& path);
  /// The same, and if the file itself is a link, where that leads.
  std::string through_link(const Path& path);

 private:
  struct Folder {
    std::string real;  ///< With a closing slash.
    int questions = 0;
    std::unordered_set<std::string> links;  ///< Once there have been many questions.
  };

  Folder& folder_of(const Path& path);

  const FileSource& source_;
  std::unordered_map<std::string, Folder> folders_;
};

}  // namespace kiln
