#pragma once

#include <string_view>

namespace kiln {

/// Matches a path with `/` between its parts, whatever the letter case. Within a part `*` is any
/// text and `?` one character; a part `**` is any number of parts. All else stands for itself,
/// brackets included, since texture names are full of them.
bool glob_matches(std::string_view pattern, std::string_view path);

/// As `glob_matches`, but the pattern may leave out leading folders: `*dirt*` and `sky/*` match at
/// any depth.
bool glob_matches_end(std::string_view pattern, std::string_view path);

inline bool has_wildcard(std::string_view pattern) {
  return pattern.find_first_of("*?") != std::string_view::npos;
}

}  // namespace kiln
