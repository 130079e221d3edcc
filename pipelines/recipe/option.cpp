#include "kiln/pipelines/recipe/option.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "kiln/core/error.hpp"
#include "kiln/core/text.hpp"

namespace kiln {
namespace {

template <class Number>
Number parse_in_range(std::string_view text, Range<Number> range, std::string_view what) {
  const char* end = text.data() + text.size();
  Number value{};
  const auto [stop, error] =
      std::from_chars(text.data() + (text.starts_with('+') ? 1 : 0), end, value);
  const bool in_range = value >= range.min && value <= range.max;  // NaN is not.
  if (error != std::errc() || stop != end || !in_range) {
    refuse("expected {} from {} to {}, but found '{}'", what, range.min, range.max, text);
  }
  return value;
}

template <class Number>
OptionSpec numeric_spec(OptionKind kind, std::string name, std::optional<Number> fallback,
                        Range<Number> range, std::string help) {
  return {kind,
          std::move(name),
          kind == OptionKind::integer ? "N" : "X",
          std::move(help),
          fallback ? fmt::format("{}", *fallback) : "",
          Range<double>{static_cast<double>(range.min), static_cast<double>(range.max)}};
}

Path parse_path(std::string_view text) {
  if (text.empty() || text.find('\0') != std::string_view::npos) refuse("expected a file's name");
  return text;
}

}  // namespace

OptionValue parse_value(const OptionSpec& option, std::string_view text) {
  OptionValue value;
  if (option.separator == 0) {
    value = option.parse(text);
  } else {
    for (const std::string_view item : split(text, option.separator)) {
      value.push_back(option.parse(item));
    }
  }
  option.check(value);
  return value;
}

std::string in_words(Range<double> range) { return fmt::format("{} to {}", range.min, range.max); }

double parse_number(std::string_view text, Range<double> range) {
  return parse_in_range(text, range, "a number");
}

int parse_integer(std::string_view text, Range<int> range) {
  return parse_in_range(text, range, "a whole number");
}

size_t parse_choice(std::string_view text, std::span<const std::string> choices) {
  auto found = std::ranges::find(choices, text);
  if (found == choices.end()) found = std::ranges::find(choices, fold_case(text));
  if (found == choices.end()) {
    refuse("unknown value '{}'{} It takes {}", text, suggestion(text, choices),
           list_in_words(choices));
  }
  return found - choices.begin();
}

Option<bool> toggle_option(std::string name, bool fallback, std::string help) {
  return {{OptionKind::toggle, std::move(name), "", std::move(help), fallback ? "true" : "false"},
          [](std::string_view text) {
            return parse_choice(text, std::array<std::string, 2>{"false", "true"}) == 1;
          }};
}

Option<int> integer_option(std::string name, std::optional<int> fallback, Range<int> range,
                           std::string help) {
  return {numeric_spec(OptionKind::integer, std::move(name), fallback, range, std::move(help)),
          [=](std::string_view text) { return parse_integer(text, range); }};
}

Option<float> number_option(std::string name, std::optional<double> fallback, Range<double> range,
                            std::string help) {
  return {numeric_spec(OptionKind::number, std::move(name), fallback, range, std::move(help)),
          [=](std::string_view text) { return parse_number(text, range); }, from_value<float>};
}

Option<std::string> text_option(OptionSpec spec) {
  if (spec.value_name.empty()) spec.value_name = "TEXT";
  return {std::move(spec), [](std::string_view text) { return std::string(text); }};
}

Option<Path> input_option(std::string name, std::string help) {
  return {{OptionKind::input_path, std::move(name), "FILE", std::move(help)}, parse_path};
}

Option<Path> output_option(std::string name, std::span<const std::string_view> extensions,
                           std::string help) {
  const std::vector<std::string> valid(extensions.begin(), extensions.end());
  return {{.kind = OptionKind::output_path,
           .name = std::move(name),
           .value_name = valid.size() == 1 ? "FILE." + valid[0] : "FILE",
           .help = std::move(help),
           .choices = valid},
          [=](std::string_view text) {
            Path path = parse_path(text);
            if (!valid.empty() && std::ranges::count(valid, extension_of(path)) == 0) {
              refuse("'{}' needs the extension {}", text, list_in_words(valid));
            }
            return path;
          }};
}

Option<std::string> name_option(std::string name, std::vector<std::string> choices,
                                Default fallback, std::string help) {
  const auto parse = [choices](std::string_view text) {
    return choices[parse_choice(text, choices)];
  };
  return {{.name = std::move(name),
           .value_name = fmt::format("{}", fmt::join(choices, "|")),
           .help = std::move(help),
           .fallback = fallback == Default::first ? choices.front() : "",
           .choices = std::move(choices)},
          parse};
}

const OptionSpec& find_option(const OptionList& options, std::string_view name) {
  const auto found = std::ranges::find(options, name, &OptionSpec::name);
  if (found != options.end()) return **found;
  std::vector<std::string> names;
  for (const OptionSpec* option : options) names.push_back(option->name);
  refuse_unknown("option", name, names);
}

}  // namespace kiln
