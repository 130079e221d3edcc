#include "kiln/pipelines/recipes/pack/rules.hpp"

#include <algorithm>

#include "kiln/core/error.hpp"
#include "kiln/core/glob.hpp"
#include "kiln/core/text.hpp"
#include "kiln/formats/materials/material.hpp"
#include "kiln/pipelines/recipe/option.hpp"

namespace kiln::pack {
namespace {

constexpr std::string_view surface_prefix = "surface:";
constexpr double more = 2;
constexpr double less = 0.25;

/// The last match wins, so metal under dirt is dull.
std::vector<Rule> make_default_rules() {
  std::vector<Rule> rules;
  for (const Rule::By by : {Rule::By::word, Rule::By::surface}) {
    for (const char* word :
         {"metal", "mtl", "steel", "iron", "chrome", "copper", "brass", "bronze", "pewter"}) {
      rules.push_back({by, word, more});
    }
    for (const char* word : {"dirt", "sand", "grass", "mud", "moss", "soil", "gravel"}) {
      rules.push_back({by, word, less});
    }
  }
  return rules;
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

bool matches(const Rule& rule, const Subject& subject, std::span<const std::string> words) {
  if (rule.by == Rule::By::surface) return rule.pattern == subject.surface;
  if (rule.by == Rule::By::word) {
    return std::ranges::any_of(words, [&](std::string_view word) {
      return word == rule.pattern ||
             (word.ends_with('s') && word.substr(0, word.size() - 1) == rule.pattern);
    });
  }
  return std::ranges::any_of(subject.names, [&](const std::string& name) {
    return glob_matches_end(rule.pattern, name) ||
           glob_matches_end(rule.pattern, materials::without_image_extension(name));
  });
}

}  // namespace

std::string Rule::text() const {
  return fmt::format("{}{}={}", by == By::surface ? surface_prefix : "", pattern, strength);
}

Rule parse_rule(std::string_view text) {
  const size_t equals = text.rfind('=');
  std::string pattern = fold_case(materials::tidy_name(trimmed(text.substr(0, equals))));
  if (equals == std::string_view::npos || pattern.empty() || pattern == surface_prefix) {
    refuse("expected WORD=STRENGTH, GLOB=STRENGTH or surface:TYPE=STRENGTH, but found '{}'", text);
  }
  const double strength = parse_number(trimmed(text.substr(equals + 1)), {0, 100});
  if (pattern.starts_with(surface_prefix)) {
    return {Rule::By::surface, pattern.substr(surface_prefix.size()), strength};
  }
  const bool is_word = words_of(pattern) == std::vector{pattern};
  return {is_word ? Rule::By::word : Rule::By::glob, std::move(pattern), strength};
}

std::vector<Rule> parse_rules(std::string_view text) {
  std::vector<Rule> rules;
  int number = 0;
  for (const std::string_view whole_line : split(text, '\n')) {
    const std::string_view line = trimmed(whole_line);
    ++number;
    if (line.empty() || line.starts_with('#')) continue;
    rules.push_back(concerning(fmt::format("line {}", number), [&] { return parse_rule(line); }));
    rules.back().is_from_file = true;
  }
  return rules;
}

std::vector<std::string> words_of(std::string_view name) {
  const auto is_capital = [](char letter) { return letter >= 'A' && letter <= 'Z'; };
  const auto is_small = [](char letter) {
    return (letter >= 'a' && letter <= 'z') || static_cast<unsigned char>(letter) > 127;
  };
  std::vector<std::string> words;
  for (size_t at = 0; at < name.size();) {
    const size_t start = at;
    while (at < name.size() && is_capital(name[at])) ++at;
    while (at < name.size() && is_small(name[at])) ++at;
    if (at == start) {
      ++at;
    } else {
      words.push_back(fold_case(name.substr(start, at - start)));
    }
  }
  return words;
}

std::optional<Rule> match_rules(std::span<const Rule> rules, const Subject& subject) {
  std::vector<std::string> words;
  for (const std::string& name : subject.names) {
    std::ranges::move(words_of(materials::without_image_extension(name)),
                      std::back_inserter(words));
  }
  const auto last = std::find_if(rules.rbegin(), rules.rend(),
                                 [&](const Rule& rule) { return matches(rule, subject, words); });
  return last == rules.rend() ? std::nullopt : std::optional(*last);
}

std::optional<Rule> match_default_rules(const Subject& subject) {
  static const std::vector<Rule> rules = make_default_rules();
  Subject without_folders = subject;
  for (std::string& name : without_folders.names) name.erase(0, name.rfind('/') + 1);
  const std::optional<Rule> rule = match_rules(rules, without_folders);
  return rule ? rule : match_rules(rules, subject);
}

}  // namespace kiln::pack
