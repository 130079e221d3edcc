#include "kiln/formats/materials/tokens.hpp"

#include <algorithm>

namespace kiln::materials {
namespace {

bool is_space(char letter) { return static_cast<unsigned char>(letter) <= ' '; }

bool is_among(char letter, std::string_view set) {
  return set.find(letter) != std::string_view::npos;
}

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool starts_daemon_word(char letter) {
  return ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'z') || is_among(letter, "_/\\$*");
}

bool continues_daemon_word(char letter) {
  return starts_daemon_word(letter) || is_digit(letter) || is_among(letter, "-:.@");
}

/// The length of the space or comment that `text` starts with.
size_t gap_length(std::string_view text) {
  if (text.starts_with("//")) return std::min(text.find_first_of("\r\n"), text.size());
  if (text.starts_with("/*")) return std::min(text.find("*/", 2), text.size() - 2) + 2;
  return is_space(text[0]) ? 1 : 0;
}

/// Whether `letter` belongs to the word that starts with `first`.
bool continues_word(char first, char letter, Dialect dialect) {
  constexpr std::string_view lone = "{}()[]:,;";
  if (is_space(letter)) return false;
  if (dialect == Dialect::darkplaces) return !is_among(first, lone) && !is_among(letter, lone);
  if (dialect != Dialect::daemon) return true;
  if (starts_daemon_word(first)) return continues_daemon_word(letter);
  return (is_digit(first) || is_among(first, "-.")) && (is_digit(letter) || letter == '.');
}

size_t word_length(std::string_view text, Dialect dialect, Comments comments) {
  const auto starts_comment = [&](std::string_view rest) {
    // A script of no known engine may mean one of Quake's liquids, as in "textures/*lava".
    return comments == Comments::anywhere &&
           (rest.starts_with("//") || (rest.starts_with("/*") && dialect != Dialect::any));
  };
  size_t length = 1;
  while (length < text.size() && continues_word(text[0], text[length], dialect) &&
         !starts_comment(text.substr(length))) {
    ++length;
  }
  return length;
}

/// Where the string that `text` starts with ends: at its closing quote, if it has one.
size_t string_end(std::string_view text, Dialect dialect) {
  size_t at = 1;
  for (; at < text.size() && text[at] != text[0]; ++at) {
    if (dialect == Dialect::any && is_among(text[at], "\r\n")) break;
    if ((dialect == Dialect::daemon && text.substr(at).starts_with("\\\"")) ||
        (dialect == Dialect::darkplaces && text[at] == '\\')) {
      ++at;
    }
  }
  return std::min(at, text.size());
}

}  // namespace

std::vector<Token> split_tokens(std::string_view text, Dialect dialect, Comments comments) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  const bool skips_mark = text.starts_with(byte_order_mark) && dialect != Dialect::daemon;
  const char line_end = text.find('\n') == std::string_view::npos ? '\r' : '\n';
  std::vector<Token> tokens;
  int line = 1;
  for (size_t at = skips_mark ? byte_order_mark.size() : 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    size_t length = gap_length(rest);
    const bool is_string = rest[0] == '"' || (rest[0] == '\'' && dialect == Dialect::darkplaces);
    if (is_string) {
      const size_t close = string_end(rest, dialect);
      length = close + (rest.substr(close).starts_with(rest[0]) ? 1 : 0);
      tokens.push_back({rest.substr(1, close - 1), at, at + length, line, true});
    } else if (length == 0) {
      length = word_length(rest, dialect, comments);
      tokens.push_back({rest.substr(0, length), at, at + length, line});
    }
    line += static_cast<int>(std::ranges::count(rest.substr(0, length), line_end));
    at += length;
  }
  return tokens;
}

bool is_daemon_word(std::string_view name) {
  return !name.empty() && starts_daemon_word(name[0]) &&
         std::ranges::all_of(name, continues_daemon_word);
}

}  // namespace kiln::materials
