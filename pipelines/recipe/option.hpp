#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kiln/formats/os/path.hpp"

// An option is declared once, as a constant of its recipe. Its flag, help, manifest key and range
// check all come from that declaration.
namespace kiln {

enum class OptionKind { toggle, integer, number, text, input_path, output_path, record };

struct OptionSpec;
using OptionList = std::vector<const OptionSpec*>;

/// What front ends know of an option.
struct OptionSpec {
  OptionKind kind = OptionKind::text;
  std::string name;        ///< The long flag without its dashes, and the manifest key.
  std::string value_name;  ///< As help shows it: "FILE", "repeat|clamp".
  std::string help;
  std::string fallback;              ///< The default, as it would be typed. Empty if there is none.
  std::string range;                 ///< For numbers: "0 to 1".
  std::vector<std::string> choices;  ///< Valid values, or the valid extensions of an output.
  OptionList fields;                 ///< Of a record.
  bool repeatable = false;
  char letter = 0;  ///< A short flag, if any.
  /// Throws a usage error for a value that the option does not take.
  std::function<void(std::string_view)> check;
  /// An output that tells of a whole company of inputs, and so needs no {stem}.
  bool is_common = false;
};

template <class T>
struct Option : OptionSpec {
  /// `parser` throws a usage error for a wrong value, which makes it the check as well.
  Option(OptionSpec spec, std::function<T(std::string_view)> parser)
      : OptionSpec(std::move(spec)), parse(std::move(parser)) {
    check = parse;
  }

  Option with_letter(char short_flag) && {
    letter = short_flag;
    return std::move(*this);
  }

  Option for_all_inputs() && {
    is_common = true;
    return std::move(*this);
  }

  std::function<T(std::string_view)> parse;
};

template <class Number>
struct Range {
  Number min;
  Number max;
};

/// These throw a usage error that gives the valid range, or the nearest choice.
double parse_number(std::string_view text, Range<double> range);
int parse_integer(std::string_view text, Range<int> range);
size_t parse_choice(std::string_view text, std::span<const std::string> choices);

/// `--name` and `--no-name`.
Option<bool> toggle_option(std::string name, bool fallback, std::string help);
Option<int> integer_option(std::string name, std::optional<int> fallback, Range<int> range,
                           std::string help);
Option<float> number_option(std::string name, std::optional<double> fallback, Range<double> range,
                            std::string help);
/// A file to read. It may hold {dir} and {stem}.
Option<Path> input_option(std::string name, std::string help);
/// A file to write, with one of `extensions` unless that is empty. It may hold {dir} and {stem}.
Option<Path> output_option(std::string name, std::span<const std::string_view> extensions,
                           std::string help);

enum class Default { first, none };

OptionSpec choice_spec(std::string name, std::vector<std::string> choices, Default fallback,
                       std::string help);

template <class T>
Option<T> choice_option(std::string name, const std::vector<std::pair<std::string, T>>& choices,
                        std::string help, Default fallback = Default::first) {
  std::vector<std::string> names;
  names.reserve(choices.size());
  for (const auto& choice : choices) names.push_back(choice.first);
  return {choice_spec(std::move(name), names, fallback, std::move(help)),
          [=](std::string_view text) { return choices[parse_choice(text, names)].second; }};
}

/// One spelling for all that mean the same: "0.3" for "0.30", and "bc1" for "BC1".
std::string canonical_text(const OptionSpec& option, const std::string& text);

/// Throws a usage error with the nearest name if there is none.
const OptionSpec& find_option(const OptionList& options, std::string_view name);

/// The options that one job was given, each checked as it came in.
class OptionValues {
 public:
  /// Adds to a repeatable option and replaces any other. Throws a usage error for a wrong value.
  void set(const OptionSpec& option, std::string text);
  void unset(const OptionSpec& option) { given_.erase(option.name); }
  /// Replaces the values without a check, once their placeholders are filled.
  void resolve(const OptionSpec& option, std::vector<std::string> texts);

  bool has(const OptionSpec& option) const { return given_.contains(option.name); }
  std::span<const std::string> texts(const OptionSpec& option) const;
  /// The last value given, or else the default.
  const std::string& text(const OptionSpec& option) const;

  /// The value given, or else the default, which the option must have.
  template <class T>
  T get(const Option<T>& option) const {
    return option.parse(text(option));
  }

  /// Empty unless the option was given.
  template <class T>
  std::optional<T> find(const Option<T>& option) const {
    return has(option) ? std::optional(get(option)) : std::nullopt;
  }

  template <class T>
  std::vector<T> all(const Option<T>& option) const {
    std::vector<T> values;
    for (const std::string& each : texts(option)) values.push_back(option.parse(each));
    return values;
  }

 private:
  std::map<std::string, std::vector<std::string>, std::less<>> given_;
};

}  // namespace kiln
