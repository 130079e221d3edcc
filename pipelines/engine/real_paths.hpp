#pragma once

#include <string>
#include <unordered_map>

#include "kiln/formats/os/path.hpp"
#include "kiln/formats/os/path_text.hpp"

namespace kiln {

/// One spelling for each of many files. Links among their folders are resolved, each folder once.
class RealPaths {
 public:
  std::string of(const Path& path) {
    const auto [folder, is_new] = folders_.try_emplace(std::string(folder_part(path.native())));
    if (is_new) folder->second = real_path(path.parent_path()) / "";
    return folder->second + std::string(name_part(path.native()));
  }

 private:
  std::unordered_map<std::string, std::string> folders_;
};

}  // namespace kiln
