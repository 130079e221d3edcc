#include "kiln/formats/materials/tokens.hpp"

#include <algorithm>

namespace kiln::materials {
namespace {

bool is_space(char letter) { return static_cast<unsigned char>(letter) <= ' '; }

/// The length of the space or comment that `text` starts with.
size_t gap_length(std::string_view text) {
  if (text.starts_with("//")) return std::min(text.find_first_of("\r\n"), text.size());
  if (text.starts_with("/*")) return std::min(text.find("*/", 2), text.size() - 2) + 2;
  return is_space(text[0]) ? 1 : 0;
}

size_t word_length(std::string_view text) {
  size_t length = 1;
  while (length < text.size() && !is_space(text[length]) &&
         !text.substr(length).starts_with("//")) {
    ++length;
  }
  return length;
}

}  // namespace

std::vector<Token> split_tokens(std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  const char line_end = text.find('\n') == std::string_view::npos ? '\r' : '\n';
  std::vector<Token> tokens;
  int line = 1;
  for (size_t at = text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
       at < text.size();) {
    const std::string_view rest = text.substr(at);
    size_t length = gap_length(rest);
    if (length > 0) {
      line += static_cast<int>(std::ranges::count(rest.substr(0, length), line_end));
    } else if (rest[0] == '"') {
      const size_t close = std::min(rest.find_first_of("\"\r\n", 1), rest.size());
      length = close + (rest.substr(close).starts_with('"') ? 1 : 0);
      tokens.push_back({rest.substr(1, close - 1), at, at + length, line, true});
    } else {
      length = word_length(rest);
      tokens.push_back({rest.substr(0, length), at, at + length, line});
    }
    at += length;
  }
  return tokens;
}

}  // namespace kiln::materials
