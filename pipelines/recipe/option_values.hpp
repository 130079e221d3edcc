#pragma once

#include <tuple>

#include "kiln/pipelines/recipe/option.hpp"

namespace kiln {

/// The options that one job was given, or the fields of one record, by their names.
class OptionValues {
 public:
  OptionValues() = default;
  /// From an object, in which a repeatable option has a list.
  explicit OptionValues(const OptionValue& record) : given_(record.object()) {}

  /// These add to a repeatable option and replace any other. Parsing throws a usage error for a
  /// wrong value.
  void set(const OptionSpec& option, OptionValue value);
  void parse(const OptionSpec& option, std::string_view text);
  void unset(const OptionSpec& option);

  bool has(const OptionSpec& option) const { return !values(option).empty(); }
  /// Those that were given.
  std::span<const OptionValue> values(const OptionSpec& option) const;
  /// The last value given, or else the default, which the option must have.
  const OptionValue& value(const OptionSpec& option) const;
  /// That of a text, a path or a choice.
  const std::string& text(const OptionSpec& option) const { return value(option).string(); }

  template <class T>
  T get(const Option<T>& option) const {
    return option.read(value(option));
  }

  /// Empty unless the option was given.
  template <class T>
  std::optional<T> find(const Option<T>& option) const {
    return has(option) ? std::optional<T>(get(option)) : std::nullopt;
  }

  template <class T>
  std::vector<T> all(const Option<T>& option) const {
    std::vector<T> typed;
    for (const OptionValue& each : values(option)) typed.push_back(option.read(each));
    return typed;
  }

  /// In the order given.
  const Json::Object& given() const { return given_; }

  /// Calls `visit` for every path among the values, those within records too.
  void for_each_path(const OptionList& options,
                     const std::function<void(const OptionSpec&, const std::string&)>& visit) const;
  /// The same, with each replaced by what `change` returns.
  OptionValues with_paths(
      const OptionList& options,
      const std::function<std::string(const OptionSpec&, const std::string&)>& change) const;

  /// For values that did not come as text: throws a usage error unless `options` take them all.
  void check(const OptionList& options) const;

  static auto fields(auto& self) { return std::tie(self.given_); }

 private:
  Json::Object given_;
};

}  // namespace kiln
