#include "kiln/pipelines/recipe/option_values.hpp"

#include <algorithm>

#include "kiln/core/error.hpp"

namespace kiln {
namespace {

constexpr auto name_of_member = &Json::Object::value_type::first;

}  // namespace

void OptionValues::set(const OptionSpec& option, OptionValue value) {
  auto member = std::ranges::find(given_, option.name, name_of_member);
  if (member == given_.end()) member = given_.emplace(member, option.name, Json());
  if (option.repeatable) return member->second.push_back(std::move(value));
  member->second = std::move(value);
}

void OptionValues::parse(const OptionSpec& option, std::string_view text) {
  set(option, parse_value(option, text));
}

void OptionValues::unset(const OptionSpec& option) {
  std::erase_if(given_, [&](const auto& member) { return member.first == option.name; });
}

std::span<const OptionValue> OptionValues::values(const OptionSpec& option) const {
  const auto member = std::ranges::find(given_, option.name, name_of_member);
  if (member == given_.end()) return {};
  return option.repeatable ? std::span(member->second.array())
                           : std::span<const OptionValue>(&member->second, 1);
}

const OptionValue& OptionValues::value(const OptionSpec& option) const {
  if (const std::span<const OptionValue> found = values(option); !found.empty())
    return found.back();
  if (option.default_value.is_null()) fail(ErrorKind::internal, "--{} has no default", option.name);
  return option.default_value;
}

void OptionValues::for_each_path(
    const OptionList& options,
    const std::function<void(const OptionSpec&, const std::string&)>& visit) const {
  for (const OptionSpec* option : options) {
    const bool holds_paths = std::ranges::any_of(option->fields, &OptionSpec::names_a_file);
    if (!holds_paths && !option->names_a_file()) continue;
    for (const OptionValue& each : values(*option)) {
      if (holds_paths) {
        OptionValues(each).for_each_path(option->fields, visit);
      } else {
        visit(*option, each.string());
      }
    }
  }
}

OptionValues OptionValues::with_paths(
    const OptionList& options,
    const std::function<std::string(const OptionSpec&, const std::string&)>& change) const {
  OptionValues changed;
  for (const OptionSpec* option : options) {
    for (const OptionValue& each : values(*option)) {
      if (option->kind == OptionKind::record) {
        changed.set(*option, OptionValues(each).with_paths(option->fields, change).given_);
      } else {
        changed.set(*option, option->names_a_file() ? change(*option, each.string()) : each);
      }
    }
  }
  return changed;
}

void OptionValues::check(const OptionList& options) const {
  for (const auto& member : given_) {
    const OptionSpec& option = find_option(options, member.first);
    for (const OptionValue& each : values(option)) {
      concerning(option.name, [&] {
        if (option.kind == OptionKind::record) OptionValues(each).check(option.fields);
        if (option.range && each.is_number()) parse_number(each.dump(), *option.range);
        option.check(each);
      });
    }
  }
}

}  // namespace kiln
