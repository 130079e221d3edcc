#pragma once

#include <string_view>
#include <vector>

namespace kiln::materials {

/// Whose rules a script is split into words by.
enum class Dialect {
  any,     ///< Quake 3's, but a string ends with its line. It is for scripts of unknown engines.
  quake3,  ///< Only space ends a word, so a name may hold a brace.
  darkplaces,  ///< Brackets and `:,;` are words of their own.
  daemon,      ///< So is any character that `is_daemon_word` does not allow, and a number.
};

/// A word of a script, as a view into it.
struct Token {
  std::string_view text;  ///< Without its quotes.
  size_t begin = 0;       ///< With them, in bytes.
  size_t end = 0;
  int line = 1;
  bool is_quoted = false;

  /// Engines take a brace in quotes for a brace too.
  bool is(char brace) const { return text == std::string_view(&brace, 1); }
};

/// Whether a comment may start within a word. ioquake3 and Daemon check a script's braces as if
/// not, and then strip such comments before they read it.
enum class Comments { between_words, anywhere };

/// Words and quoted strings, without `//` and `/* */` comments.
std::vector<Token> split_tokens(std::string_view text, Dialect dialect, Comments comments);

/// Whether Daemon reads this name as one word without quotes.
bool is_daemon_word(std::string_view name);

}  // namespace kiln::materials
