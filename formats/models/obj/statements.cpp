#include "kiln/formats/models/obj/statements.hpp"

#include <charconv>
#include <cmath>
#include <functional>

#include "kiln/core/text.hpp"
#include "kiln/formats/text/encodings.hpp"
#include "kiln/formats/text/text_file.hpp"

namespace kiln::obj {
namespace {

// Control characters count as blanks, for the zeros and the Ctrl-Z that pad some files.
constexpr auto is_blank = [](char letter) { return static_cast<uint8_t>(letter) <= ' '; };
constexpr auto is_ascii = [](char letter) { return static_cast<uint8_t>(letter) < 0x80; };
constexpr auto is_digit = [](char letter) { return letter >= '0' && letter <= '9'; };

/// Takes the leading letters that satisfy `wanted` off `text`.
template <class Predicate>
std::string_view take_while(std::string_view& text, Predicate wanted) {
  const std::string_view taken(text.begin(), std::ranges::find_if_not(text, wanted));
  text.remove_prefix(taken.size());
  return taken;
}

std::string_view trimmed(std::string_view text) {
  take_while(text, is_blank);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// A letter of Shift JIS or GBK may have a backslash for its second byte.
bool continues(std::string_view line) {
  return line.ends_with('\\') && (line.size() < 2 || is_ascii(line[line.size() - 2]));
}

std::optional<double> to_plain_number(std::string_view word) {
  double value = 0;
  const auto [stop, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error != std::errc() || stop != word.data() + word.size()) return std::nullopt;
  return value;
}

}  // namespace

std::optional<double> to_number(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  if (const std::optional<double> value = to_plain_number(word)) return value;
  if (word.starts_with("1.#") || word.starts_with("-1.#")) {
    return std::numeric_limits<double>::quiet_NaN();  // As old Microsoft libraries print one.
  }
  std::string plain(word);
  if (plain.ends_with('f')) plain.pop_back();
  for (char& letter : plain) {
    if (letter == ',') letter = '.';
    if (letter == 'd' || letter == 'D') letter = 'e';
  }
  return to_plain_number(plain);
}

std::optional<int64_t> to_index(std::string_view word) {
  int64_t index = 0;
  const auto [stop, error] = std::from_chars(word.data(), word.data() + word.size(), index);
  if (error == std::errc() && stop == word.data() + word.size()) return index;
  // "1,0" is more likely two indices than one.
  const std::optional<double> number = to_plain_number(word.substr(word.starts_with('+') ? 1 : 0));
  if (!number || *number != std::trunc(*number) || std::abs(*number) > 1e18) return std::nullopt;
  return static_cast<int64_t>(*number);
}

std::string_view Words::next() {
  take_while(rest_, is_blank);
  const std::string_view start = rest_;
  const auto is_plain = [](char letter) { return !is_blank(letter) && letter != '#'; };
  const std::string_view word = take_while(rest_, is_plain);
  if (word.ends_with("1.") && (rest_.starts_with("#IN") || rest_.substr(0, 5).ends_with("NAN"))) {
    take_while(rest_, std::not_fn(is_blank));
  }
  return start.substr(0, start.size() - rest_.size());
}

std::optional<double> Words::number() {
  Words after = *this;
  const std::string_view word = after.next();
  const std::optional<double> value = word.empty() ? std::nullopt : to_number(word);
  if (value) *this = after;
  return value;
}

std::string Words::name() const {
  std::string_view text = trimmed(rest_);
  // 3ds Max has names like "Material #25", and others name a material "#ff8000".
  bool is_quoted = false;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"') is_quoted = !is_quoted;
    if (text[at] != '#' || is_quoted) continue;
    const char after = at + 1 < text.size() ? text[at + 1] : ' ';
    const bool is_comment = at == 0 ? is_blank(after) : is_blank(text[at - 1]) && !is_digit(after);
    if (is_comment) text = trimmed(text.substr(0, at));
  }
  for (const char quote : {'"', '\''}) {
    if (text.starts_with(quote) && text.size() > 1 && text.find(quote, 1) == text.size() - 1) {
      text = text.substr(1, text.size() - 2);
    }
  }
  return decode_name(text);
}

std::vector<std::string> Words::file_names(std::string_view extension) const {
  const std::string list = name();
  std::vector<std::string> names;
  for (std::string_view rest = list; !(rest = trimmed(rest)).empty();) {
    const std::string_view start = rest;
    const std::string_view first = rest.substr(0, 1);
    const std::string_view ending = is_one_of(first, "\"", "'") ? first : extension;
    while (!rest.empty() && !fold_case(take_while(rest, std::not_fn(is_blank))).ends_with(ending)) {
      take_while(rest, is_blank);
    }
    names.push_back(Words(start.substr(0, start.size() - rest.size())).name());
  }
  return names;
}

Statements::Statements(ByteView bytes)
    : decoded_(is_utf16(bytes) ? decode_text(bytes) : ""),
      rest_(is_utf16(bytes) ? decoded_ : text_of(bytes)) {}

std::string_view Statements::take_line() {
  const std::string_view line =
      take_while(rest_, [](char letter) { return letter != '\n' && letter != '\r'; });
  ++lines_taken_;
  is_unfinished_ = rest_.empty();
  if (!is_unfinished_) rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : 1);
  return trimmed(line);
}

bool Statements::next() {
  do {
    if (rest_.empty()) return false;
    statement_ = take_line();
    // No keyword begins with a byte order mark, or with one of Unicode's spaces.
    take_while(statement_, [](char letter) { return is_blank(letter) || !is_ascii(letter); });
  } while (statement_.empty());
  line_ = lines_taken_;
  // In a comment or at the end of a name, a last backslash is more likely a folder's.
  const auto goes_on = [](std::string_view line) {
    if (!continues(line) || line.find('#') != std::string_view::npos) return false;
    const bool is_name =
        is_one_of(line.substr(0, line.find_first_of(" \t")), "o", "g", "usemtl", "newmtl");
    return !is_name || is_blank(line[line.size() - 2]);
  };
  if (goes_on(statement_)) {
    joined_.clear();
    for (; goes_on(statement_); statement_ = take_line()) {
      joined_.append(statement_).back() = ' ';
    }
    statement_ = joined_.append(statement_);
  }
  arguments_ = statement_;
  keyword_ = take_while(arguments_, std::not_fn(is_blank));
  for (char& letter : keyword_) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return true;
}

std::string Statements::quoted() const {
  constexpr size_t longest = 60;
  size_t size = std::min(statement_.size(), longest);
  while (size < statement_.size() && size > 0 && !is_ascii(statement_[size])) --size;
  std::string text = decode_name(statement_.substr(0, size));
  std::ranges::replace(text, '\t', ' ');
  return fmt::format("line {}, '{}{}'", line_, printable(text),
                     size < statement_.size() ? "..." : "");
}

void Statements::reject(std::string_view reason) const {
  fail(ErrorKind::invalid, "{}: {}", quoted(), reason);
}

void Statements::skip() {
  if (skipped_++ == 0) first_skipped_ = quoted();
}

void Statements::warn_of_skipped(importing::Import& import, std::string_view name) const {
  if (skipped_ == 0) return;
  import.warn(fmt::format("skipped {}{} that cannot be understood: {}{}", counted(skipped_, "line"),
                          name.empty() ? "" : fmt::format(" of '{}'", name),
                          skipped_ > 1 ? "the first is " : "", first_skipped_));
}

}  // namespace kiln::obj
