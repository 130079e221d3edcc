#pragma once

#include <string_view>
#include <vector>

namespace kiln::materials {

/// A word of a script, as a view into it.
struct Token {
  std::string_view text;  ///< Without its quotes.
  size_t begin = 0;       ///< With them, in bytes.
  size_t end = 0;
  int line = 1;
  bool is_quoted = false;

  bool is(char brace) const { return !is_quoted && text == std::string_view(&brace, 1); }
};

/// Words and quoted strings, without `//` and `/* */` comments. A string ends with its line.
/// Quake 3 wants space around a brace, and so lets names hold one.
std::vector<Token> split_tokens(std::string_view text);

}  // namespace kiln::materials
