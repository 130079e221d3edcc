#pragma once

#include <string_view>

// For loops over every file of a plan, where taking a `Path` apart would cost more than all else.
namespace kiln {

/// Up to the last slash, with it.
inline std::string_view folder_part(std::string_view path) {
  return path.substr(0, path.rfind('/') + 1);
}

inline std::string_view name_part(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

}  // namespace kiln
