#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kiln/pipelines/recipe/option_value.hpp"

// An option is declared once, as a constant of its recipe. Its flag, help, manifest key, schema and
// range check all come from that declaration.
namespace kiln {

enum class OptionKind { toggle, integer, number, text, input_path, output_path, record };

struct OptionSpec;
using OptionList = std::vector<const OptionSpec*>;

template <class Number>
struct Range {
  Number min;
  Number max;
};

/// What command lines and manifests know of an option.
struct OptionSpec {
  OptionKind kind = OptionKind::text;
  std::string name;        ///< The long flag without its dashes, and the manifest key.
  std::string value_name;  ///< As help shows it: "FILE", "repeat|clamp".
  std::string help;
  std::string fallback;  ///< The default, as it would be typed. Empty if there is none.
  std::optional<Range<double>> range;
  std::vector<std::string> choices;  ///< Valid values, or the valid extensions of an output.
  OptionList fields;                 ///< Of a record.
  bool repeatable = false;
  char letter = 0;  ///< A short flag, if any.
  /// If the value is a list, what stands between its items. A manifest may give an array instead.
  char separator = 0;
  /// A text that is a glob or a game's path. In a manifest, its backslashes are slashes.
  bool is_path_like = false;
  /// An output that tells of all inputs together, and so needs no {stem}.
  bool is_common = false;

  /// Of the whole text, or of one item of a list. Both throw a usage error for what is wrong.
  std::function<OptionValue(std::string_view)> parse;
  std::function<void(const OptionValue&)> check;
  OptionValue default_value;  ///< Null if there is none.

  bool names_a_file() const {
    return kind == OptionKind::input_path || kind == OptionKind::output_path;
  }
};

/// The value that `text` spells. Throws a usage error if the option does not take it.
OptionValue parse_value(const OptionSpec& option, std::string_view text);

template <class T>
struct Option : OptionSpec {
  /// `reader` gives a value the type that recipes see. It may refuse a combination of its parts.
  Option(OptionSpec spec, std::function<OptionValue(std::string_view)> parser,
         std::function<T(const OptionValue&)> reader)
      : OptionSpec(std::move(spec)), read(std::move(reader)) {
    parse = std::move(parser);
    check = read;
    if (!fallback.empty()) default_value = parse_value(*this, fallback);
  }

  /// For a type that `to_value` knows.
  Option(OptionSpec spec, std::function<T(std::string_view)> parser)
      : Option(
            std::move(spec),
            [parser = std::move(parser)](std::string_view text) { return to_value(parser(text)); },
            from_value<T>) {}

  Option with_letter(char short_flag) && {
    letter = short_flag;
    return std::move(*this);
  }

  Option repeated(std::string name_of_value) && {
    repeatable = true;
    value_name = std::move(name_of_value);
    return std::move(*this);
  }

  Option for_all_inputs() && {
    is_common = true;
    return std::move(*this);
  }

  std::function<T(const OptionValue&)> read;
};

/// These throw a usage error that gives the valid range, or the nearest choice.
double parse_number(std::string_view text, Range<double> range);
int parse_integer(std::string_view text, Range<int> range);
size_t parse_choice(std::string_view text, std::span<const std::string> choices);

/// "0 to 1".
std::string in_words(Range<double> range);

/// `--name` and `--no-name`.
Option<bool> toggle_option(std::string name, bool fallback, std::string help);
Option<int> integer_option(std::string name, std::optional<int> fallback, Range<int> range,
                           std::string help);
/// Its value keeps a double's digits.
Option<float> number_option(std::string name, std::optional<double> fallback, Range<double> range,
                            std::string help);
/// Any text, and by default none.
Option<std::string> text_option(OptionSpec spec);
/// A file to read. It may hold {dir} and {stem}.
Option<Path> input_option(std::string name, std::string help);
/// A file to write, with one of `extensions` unless that is empty. It may hold {dir} and {stem}.
Option<Path> output_option(std::string name, std::span<const std::string_view> extensions,
                           std::string help);

enum class Default { first, none };

/// Its value is the name of the choice.
Option<std::string> name_option(std::string name, std::vector<std::string> choices,
                                Default fallback, std::string help);

template <class T>
Option<T> choice_option(std::string name, const std::vector<std::pair<std::string, T>>& choices,
                        std::string help, Default fallback = Default::first) {
  std::vector<std::string> names;
  names.reserve(choices.size());
  for (const auto& choice : choices) names.push_back(choice.first);
  const Option<std::string> named = name_option(std::move(name), names, fallback, std::move(help));
  return {named, named.parse, [=](const OptionValue& value) {
            return choices[parse_choice(value.string(), names)].second;
          }};
}

/// Throws a usage error with the nearest name if there is none.
const OptionSpec& find_option(const OptionList& options, std::string_view name);

}  // namespace kiln
