#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

// How strong a guessed specular map is, by what its texture is called and made of.
namespace kiln::pack {

struct Rule {
  enum class By { word, glob, surface };

  By by = By::word;
  std::string pattern;  ///< In lower case.
  double strength = 1;
  bool is_from_file = false;  ///< Such rules serve many packs, and need not match in each.

  /// As it is typed.
  std::string text() const;

  static auto fields(auto& self) { return std::tie(self.by, self.pattern, self.strength); }
};

/// WORD=STRENGTH, GLOB=STRENGTH or surface:TYPE=STRENGTH. Throws a usage error for anything else.
Rule parse_rule(std::string_view text);

/// One rule to a line. `#` starts a comment line.
std::vector<Rule> parse_rules(std::string_view text);

/// In lower case. Digits, punctuation and a capital after a small letter all end a word.
std::vector<std::string> words_of(std::string_view name);

/// What rules look at.
struct Subject {
  std::vector<std::string> names;  ///< The image's, and those of the materials that use it.
  std::string surface;
};

/// The last of the rules that matches.
std::optional<Rule> match_rules(std::span<const Rule> rules, const Subject& subject);

/// Kiln's own: the surface type comes before a word in a name, and that before one in a folder's.
std::optional<Rule> match_default_rules(const Subject& subject);

}  // namespace kiln::pack
