#include "kiln/core/text.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "kiln/core/error.hpp"

namespace kiln {
namespace {

/// Returns the letter's size in bytes, and 1 for a byte that starts none.
size_t lower_first_letter(std::span<uint8_t> text) {
  utf8proc_int32_t letter = 0;
  const auto size = utf8proc_iterate(text.data(), std::ssize(text), &letter);
  if (size < 0) return 1;
  std::array<uint8_t, 4> lower{};
  if (utf8proc_encode_char(utf8proc_tolower(letter), lower.data()) == size) {
    std::copy_n(lower.begin(), size, text.begin());
  }
  return size;
}

/// Insertions, deletions, replacements and swaps of neighbours (optimal string alignment).
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::vector<size_t>> cost(a.size() + 1, std::vector<size_t>(b.size() + 1));
  for (size_t i = 0; i <= a.size(); ++i) {
    for (size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1,
                             cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost.back().back();
}

}  // namespace

std::string fold_case(std::string_view text) {
  std::string folded(text);
  const std::span bytes(reinterpret_cast<uint8_t*>(folded.data()), folded.size());
  for (size_t at = 0; at < bytes.size();) {
    if (bytes[at] >= 0x80) {
      at += lower_first_letter(bytes.subspan(at));
    } else {
      if (bytes[at] >= 'A' && bytes[at] <= 'Z') bytes[at] += 'a' - 'A';
      ++at;
    }
  }
  return folded;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t at = text.find(separator); at != std::string_view::npos; at = text.find(separator)) {
    parts.push_back(text.substr(0, at));
    text.remove_prefix(at + 1);
  }
  parts.push_back(text);
  return parts;
}

std::string list_in_words(std::span<const std::string> items, std::string_view last) {
  std::string text;
  for (size_t i = 0; i < items.size(); ++i) {
    if (i > 0) text += i + 1 == items.size() ? fmt::format(" {} ", last) : ", ";
    text += items[i];
  }
  return text;
}

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string nearest_name(std::string_view typed, std::span<const std::string> valid) {
  const std::string wanted = fold_case(typed.substr(0, 64));
  const auto half_strokes = [&](const std::string& name) {
    const std::string folded = fold_case(name);
    const size_t distance = 2 * edit_distance(wanted, folded);
    // A name cut short is nearer than its count of missing letters says.
    return folded.starts_with(wanted) ? std::min<size_t>(distance, 3) : distance;
  };
  const auto nearest = std::ranges::min_element(valid, {}, half_strokes);
  const bool is_alike =
      nearest != valid.end() && half_strokes(*nearest) <= std::max<size_t>(wanted.size(), 3);
  return is_alike ? *nearest : std::string();
}

std::string suggestion(std::string_view typed, std::span<const std::string> valid) {
  const std::string nearest = nearest_name(typed, valid);
  return nearest.empty() ? "." : fmt::format("; did you mean '{}'?", nearest);
}

std::string describe_unknown(std::string_view what, std::string_view typed,
                             std::span<const std::string> valid) {
  constexpr size_t most_listed = 20;
  const std::string text = fmt::format("unknown {} '{}'", what, typed);
  if (!nearest_name(typed, valid).empty()) return text + suggestion(typed, valid);
  if (valid.size() > most_listed) return text + "; --help lists them";
  return fmt::format("{}; expected {}", text, list_in_words(valid));
}

void refuse_unknown(std::string_view what, std::string_view typed,
                    std::span<const std::string> valid) {
  refuse("{}", describe_unknown(what, typed, valid));
}

std::string printable(std::string_view text) {
  std::string shown;
  for (const char letter : text) {
    const auto byte = static_cast<uint8_t>(letter);
    shown += byte < 0x20 || byte == 0x7F ? fmt::format("\\x{:02x}", byte) : std::string(1, letter);
  }
  return shown;
}

}  // namespace kiln
