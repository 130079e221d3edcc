#include "kiln/core/text.hpp"

#include <algorithm>
#include <cstdint>

#include "kiln/core/error.hpp"

namespace kiln {
namespace {

/// For the code points of two UTF-8 bytes, whose lower case has two as well.
unsigned lower_case(unsigned letter) {
  const auto within = [&](unsigned first, unsigned last) {
    return letter >= first && letter <= last;
  };
  if ((within(0xC0, 0xDE) && letter != 0xD7) || within(0x391, 0x3AB) || within(0x410, 0x42F)) {
    return letter + 0x20;
  }
  if (within(0x400, 0x40F)) return letter + 0x50;
  // Latin Extended-A alternates upper and lower case, in runs that start even or odd.
  if (within(0x100, 0x12F) || within(0x132, 0x137) || within(0x14A, 0x177)) return letter | 1;
  if (within(0x139, 0x148) || within(0x179, 0x17E)) return letter + (letter & 1);
  return letter;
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
  for (size_t i = 0; i < folded.size(); ++i) {
    const auto lead = static_cast<uint8_t>(folded[i]);
    const auto next = static_cast<uint8_t>(folded[i + 1]);  // A string ends in a readable NUL.
    if (lead >= 'A' && lead <= 'Z') {
      folded[i] = static_cast<char>(lead + 'a' - 'A');
    } else if ((lead & 0xE0) == 0xC0 && (next & 0xC0) == 0x80) {
      const unsigned letter = lower_case((lead & 0x1FU) << 6 | (next & 0x3FU));
      folded[i] = static_cast<char>(0xC0 | letter >> 6);
      folded[++i] = static_cast<char>(0x80 | (letter & 0x3F));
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
