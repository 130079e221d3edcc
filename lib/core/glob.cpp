#include "kiln/core/glob.hpp"

#include <optional>
#include <string>
#include <vector>

#include "kiln/core/text.hpp"

namespace kiln {
namespace {

using Tokens = std::vector<std::string_view>;

/// Matches sequences in which `star` stands for any run. Only the latest star is ever retried, so
/// the time is at worst the product of the lengths.
template <class Equal>
bool matches(const Tokens& pattern, const Tokens& subject, std::string_view star, Equal equal) {
  std::optional<size_t> after_star;
  size_t star_end = 0;
  size_t p = 0;
  for (size_t s = 0; s < subject.size();) {
    if (p < pattern.size() && pattern[p] == star) {
      after_star = ++p;
      star_end = s;
    } else if (p < pattern.size() && equal(pattern[p], subject[s])) {
      ++p;
      ++s;
    } else if (after_star) {
      p = *after_star;
      s = ++star_end;
    } else {
      return false;
    }
  }
  while (p < pattern.size() && pattern[p] == star) ++p;
  return p == pattern.size();
}

Tokens characters(std::string_view text) {
  Tokens tokens;
  while (!text.empty()) {
    size_t length = 1;
    while (length < text.size() && (text[length] & 0xC0) == 0x80) ++length;
    tokens.push_back(text.substr(0, length));
    text.remove_prefix(length);
  }
  return tokens;
}

bool part_matches(std::string_view pattern, std::string_view part) {
  if (!has_wildcard(pattern)) return pattern == part;
  return matches(characters(pattern), characters(part), "*",
                 [](std::string_view p, std::string_view c) { return p == "?" || p == c; });
}

}  // namespace

bool glob_matches(std::string_view pattern, std::string_view path) {
  const std::string folded_pattern = fold_case(pattern);
  const std::string folded_path = fold_case(path);
  return matches(split(folded_pattern, '/'), split(folded_path, '/'), "**", part_matches);
}

bool glob_matches_end(std::string_view pattern, std::string_view path) {
  return glob_matches(std::string("**/").append(pattern), path);
}

}  // namespace kiln
