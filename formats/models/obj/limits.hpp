#pragma once

#include "kiln/core/error.hpp"

// What costs far more memory or time than the bytes that ask for it. See docs/limits.md.
namespace kiln::obj {

inline constexpr size_t most_corners = size_t{1} << 20;  ///< Of one face.
inline constexpr size_t most_groups = size_t{1} << 18;
inline constexpr size_t most_materials = size_t{1} << 16;
inline constexpr size_t most_maps = 64;  ///< Of one material.
inline constexpr size_t most_libraries = 1024;

inline void check_limit(size_t count, size_t most, std::string_view what) {
  if (count > most) fail(ErrorKind::limit, "it has more than {} {}", most, what);
}

}  // namespace kiln::obj
