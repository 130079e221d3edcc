#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <limits>

#include "kiln/core/error.hpp"
#include "kiln/formats/models/fbx/record.hpp"

namespace kiln::fbx {
namespace {

constexpr size_t npos = std::string_view::npos;

bool is_word_letter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
         (letter >= '0' && letter <= '9') || letter == '_' || letter == '-' || letter == '|';
}

std::string_view first_word(std::string_view text) {
  return {text.begin(), std::ranges::find_if_not(text, is_word_letter)};
}

/// From the header's record, or else from the first line, as in "; FBX 7.4.0 project file".
std::optional<int64_t> stated_version(std::string_view text) {
  constexpr std::string_view key = "FBXVersion:";
  text = text.substr(0, 4096);
  if (const size_t at = text.find(key); at != npos) {
    text.remove_prefix(at + key.size());
    skip_blanks(text);
    return take_integer(text);
  }
  if (!text.starts_with("; FBX ") || text.size() < 9 || text[7] != '.') return std::nullopt;
  return (text[6] - '0') * 1000 + (text[8] - '0') * 100;
}

/// A record is `Name: value, value { children }`. An array is `Name: *count { a: 1,2,3 }`.
class TextParser {
 public:
  explicit TextParser(std::string_view text) : whole_(text), rest_(text) {}

  Record parse() {
    Record root;
    while (has_more()) root.children.push_back(read_record(1));
    return root;
  }

 private:
  [[noreturn]] void expected(std::string_view what) const {
    if (rest_.empty()) fail(ErrorKind::invalid, "the FBX file is truncated: it lacks {}", what);
    fail(ErrorKind::invalid, "line {}: expected {}",
         std::count(whole_.begin(), whole_.end() - rest_.size(), '\n') + 1, what);
  }

  bool has_more() {
    skip_blanks(rest_);
    return !rest_.empty();
  }

  bool accept(char sign) {
    if (!has_more() || rest_.front() != sign) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::string_view take(size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  bool is_at_name() const {
    const size_t size = first_word(rest_).size();
    return size > 0 && rest_.substr(size).starts_with(':');
  }

  Record read_record(int depth) {
    check_depth(depth);
    if (!is_at_name()) expected("a name and a colon");
    Record record{.name = take(first_word(rest_).size())};
    take(1);
    // Commas may lead and trail, so only what follows tells where the values end.
    while (has_more() && rest_.front() != '{' && rest_.front() != '}' && !is_at_name()) {
      if (!accept(',')) record.values.push_back(read_value());
    }
    if (!accept('{')) return record;
    while (!accept('}')) {
      if (rest_.empty()) expected("a closing brace");
      record.children.push_back(read_record(depth + 1));
    }
    return record;
  }

  Value read_value() {
    if (accept('*')) return read_array();
    if (accept('"')) {
      const std::string_view text = take(rest_.find('"'));
      if (take(1).empty()) expected("a closing quote");
      return text;
    }
    if (const std::optional<int64_t> whole = take_integer(rest_)) return *whole;
    if (const std::optional<double> number = take_number(rest_)) return *number;
    if (first_word(rest_).empty()) expected("a value");
    return take(first_word(rest_).size());
  }

  Array read_array() {
    const std::optional<int64_t> count = take_integer(rest_);
    if (!count || !accept('{')) expected("an array's length and a brace");
    if (has_more() && is_at_name()) take(first_word(rest_).size() + 1);
    const std::string_view start = rest_;
    // The brace may stand in a comment.
    for (;;) {
      const std::string_view passed = take(rest_.find('}'));
      const size_t line = passed.rfind('\n');
      if (passed.find(';', line == npos ? 0 : line) == npos) break;
      take(rest_.find('\n'));
    }
    const std::string_view numbers = start.substr(0, start.size() - rest_.size());
    if (*count < 0 || *count > std::min<int64_t>(std::ssize(numbers), UINT32_MAX)) {
      expected(fmt::format("{} numbers", *count));
    }
    if (!accept('}')) expected("a closing brace");
    return {bytes_of(numbers), static_cast<uint32_t>(*count), Array::Encoding::text};
  }

  std::string_view whole_;
  std::string_view rest_;
};

}  // namespace

void skip_blanks(std::string_view& text) {
  while (!text.empty()) {
    if (text.front() == ';') {
      text.remove_prefix(std::min(text.find('\n'), text.size()));
    } else if (static_cast<uint8_t>(text.front()) <= ' ') {
      text.remove_prefix(1);
    } else {
      break;
    }
  }
}

std::optional<int64_t> take_integer(std::string_view& text) {
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc()) return std::nullopt;
  if (end != text.end() && (*end == '.' || *end == 'e' || *end == 'E')) return std::nullopt;
  text = {end, text.end()};
  return number;
}

std::optional<double> take_number(std::string_view& text) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  double number = 0;
  const auto [end, error] =
      std::from_chars(text.begin() + (text.starts_with('+') ? 1 : 0), text.end(), number);
  if (error == std::errc::invalid_argument) return std::nullopt;
  const std::string_view digits(text.begin(), end);
  std::string_view rest(end, text.end());
  if (error == std::errc::result_out_of_range && digits.find('-', 1) == npos) number = infinity;
  if (rest.starts_with('#')) {
    // Microsoft's library wrote 1.#INF, -1.#IND and 1.#QNAN.
    number *= rest.starts_with("#INF") ? infinity : std::numeric_limits<double>::quiet_NaN();
    rest.remove_prefix(1 + first_word(rest.substr(1)).size());
  }
  if (!rest.empty() && is_word_letter(rest.front())) return std::nullopt;
  text = rest;
  return number;
}

bool is_text(std::string_view text) {
  if (text.starts_with("; FBX ")) return true;
  skip_blanks(text);
  return text.starts_with("FBXHeaderExtension:");
}

Tree parse_text(std::string_view text) {
  const std::optional<int64_t> version = stated_version(text);
  if (!version) {
    fail(ErrorKind::invalid, "it cannot be read as a model: it has no header of an FBX file");
  }
  check_version(*version);
  return {static_cast<int>(*version), true, TextParser(text).parse()};
}

}  // namespace kiln::fbx
