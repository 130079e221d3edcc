#include "kiln/pipelines/recipe/option.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>

#include "kiln/core/error.hpp"
#include "kiln/core/text.hpp"

namespace kiln {
namespace {

template <class Number>
std::string in_words(Range<Number> range) {
  return fmt::format("{} to {}", range.min, range.max);
}

template <class Number>
Number parse_in_range(std::string_view text, Range<Number> range, std::string_view what) {
  const char* end = text.data() + text.size();
  Number value{};
  const auto [stop, error] =
      std::from_chars(text.data() + (text.starts_with('+') ? 1 : 0), end, value);
  const bool in_range = value >= range.min && value <= range.max;  // NaN is not.
  if (error != std::errc() || stop != end || !in_range) {
    refuse("expected {} from {}, but found '{}'", what, in_words(range), text);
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
          in_words(range)};
}

Path parse_path(std::string_view text) {
  if (text.empty() || text.find('\0') != std::string_view::npos) refuse("expected a file's name");
  return text;
}

}  // namespace

double parse_number(std::string_view text, Range<double> range) {
  return parse_in_range(text, range, "a number");
}

int parse_integer(std::string_view text, Range<int> range) {
  return parse_in_range(text, range, "a whole number");
}

size_t parse_choice(std::string_view text, std::span<const std::string> choices) {
  const auto found = std::ranges::find(choices, fold_case(text));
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
          [=](std::string_view text) { return static_cast<float>(parse_number(text, range)); }};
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

OptionSpec choice_spec(std::string name, std::vector<std::string> choices, Default fallback,
                       std::string help) {
  std::string joined;
  for (const std::string& choice : choices) joined.append(joined.empty() ? "" : "|").append(choice);
  return {.name = std::move(name),
          .value_name = joined,
          .help = std::move(help),
          .fallback = fallback == Default::first ? choices.front() : "",
          .choices = std::move(choices)};
}

std::string canonical_text(const OptionSpec& option, const std::string& text) {
  if (option.kind == OptionKind::integer || option.kind == OptionKind::number) {
    constexpr double most = std::numeric_limits<double>::max();
    return fmt::format("{}", parse_number(text, {-most, most}));
  }
  const bool is_choice = option.kind == OptionKind::text && !option.choices.empty();
  return is_choice || option.kind == OptionKind::toggle ? fold_case(text) : text;
}

const OptionSpec& find_option(const OptionList& options, std::string_view name) {
  std::vector<std::string> names;
  for (const OptionSpec* option : options) {
    if (option->name == name) return *option;
    names.push_back(option->name);
  }
  refuse_unknown("option", name, names);
}

void OptionValues::set(const OptionSpec& option, std::string text) {
  option.check(text);
  std::vector<std::string>& values = given_[option.name];
  if (!option.repeatable) values.clear();
  values.push_back(std::move(text));
}

void OptionValues::resolve(const OptionSpec& option, std::vector<std::string> texts) {
  given_[option.name] = std::move(texts);
}

std::span<const std::string> OptionValues::texts(const OptionSpec& option) const {
  const auto found = given_.find(option.name);
  return found == given_.end() ? std::span<const std::string>() : found->second;
}

const std::string& OptionValues::text(const OptionSpec& option) const {
  if (has(option)) return texts(option).back();
  if (option.fallback.empty()) fail(ErrorKind::internal, "--{} has no default", option.name);
  return option.fallback;
}

}  // namespace kiln
