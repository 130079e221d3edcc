#include "kiln/formats/text/edited_json.hpp"

#include <algorithm>

#include "kiln/core/error.hpp"
#include "kiln/core/json_parser.hpp"
#include "kiln/formats/text/text_file.hpp"

namespace kiln {
namespace {

/// The last character of the string or comment that starts at `at`, or else `at`.
size_t token_end(std::string_view text, size_t at) {
  if (text[at] == '"') {
    for (++at; at < text.size() && text[at] != '"';) at += text[at] == '\\' ? 2 : 1;
  } else if (text[at] == '/') {
    const std::string_view rest = text.substr(at);
    if (rest.starts_with("//")) return std::min(text.find('\n', at), text.size());
    if (rest.starts_with("/*")) return std::min(text.find("*/", at + 2), text.size()) + 1;
  }
  return at;
}

/// Turns each comma before a closing bracket into a space, so errors keep their line and column.
void blank_trailing_commas(std::string& text) {
  char* comma = nullptr;
  for (size_t at = 0; at < text.size(); at = token_end(text, at) + 1) {
    const char letter = text[at];
    if (comma != nullptr && (letter == ']' || letter == '}')) *comma = ' ';
    if (letter == ' ' || letter == '\t' || letter == '\n' || letter == '/') continue;
    comma = letter == ',' ? &text[at] : nullptr;
  }
}

/// Doubles each backslash that starts no escape, as in a Windows path pasted into a string.
std::string escape_stray_backslashes(std::string_view text) {
  std::string escaped;
  for (size_t at = 0; at < text.size(); ++at) {
    const size_t run = std::min(text.find('\\', at), text.size() - 1) - at;
    escaped += text.substr(at, run + 1);
    at += run;
    if (at + 1 == text.size()) break;
    const std::string_view digits = text.substr(at + 2, 4);
    const bool unicode =
        text[at + 1] == 'u' &&
        digits.find_first_not_of("0123456789abcdefABCDEF") == std::string_view::npos;
    const bool simple = std::string_view("\"\\/bfnrt").find(text[at + 1]) != std::string_view::npos;
    escaped += unicode || simple ? text[++at] : '\\';
  }
  return escaped;
}

}  // namespace

Json parse_edited_json(ByteView bytes) {
  try {
    return parse_json(text_of(bytes), JsonComments::skipped);  // Most files need no mending.
  } catch (const Error&) {
    std::string text = escape_stray_backslashes(decode_text(bytes));
    blank_trailing_commas(text);
    return parse_json(text, JsonComments::skipped);
  }
}

}  // namespace kiln
