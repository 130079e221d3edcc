#pragma once

#include <tuple>
#include <type_traits>

#include "kiln/core/json.hpp"
#include "kiln/formats/os/path.hpp"

namespace kiln {

/// An option's value once it is parsed: a bool, an integer, a number, a text or path, a list, or a
/// record. It is held as a `Json`, which has just these, and is never JSON's text.
using OptionValue = Json;

/// For numbers, enumerations, texts, paths, vectors and arrays of them, and structs that list their
/// members as `wire` has them do.
template <class T>
OptionValue to_value(const T& typed) {
  if constexpr (std::is_enum_v<T>) {
    return static_cast<int64_t>(typed);
  } else if constexpr (std::is_same_v<T, Path>) {
    return typed.native();
  } else if constexpr (std::is_convertible_v<T, Json>) {
    return typed;
  } else if constexpr (requires { T::fields(typed); }) {
    return std::apply([](const auto&... each) { return Json::Array{to_value(each)...}; },
                      T::fields(typed));
  } else {
    Json::Array items;
    for (const auto& item : typed) items.push_back(to_value(item));
    return items;
  }
}

template <class T>
T from_value(const OptionValue& value) {
  if constexpr (std::is_same_v<T, Json>) {
    return value;
  } else if constexpr (std::is_same_v<T, bool>) {
    return value.boolean();
  } else if constexpr (std::is_enum_v<T> || std::is_integral_v<T>) {
    return static_cast<T>(value.integer());
  } else if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(value.number());
  } else if constexpr (std::is_convertible_v<std::string, T>) {
    return value.string();
  } else {
    T typed{};
    size_t next = 0;
    const auto take = [&]<class Item>(Item& item) { item = from_value<Item>(value.at(next++)); };
    if constexpr (requires { typed.resize(0); }) typed.resize(value.array().size());
    if constexpr (requires { T::fields(typed); }) {
      std::apply([&](auto&... each) { (take(each), ...); }, T::fields(typed));
    } else {
      for (auto& item : typed) take(item);
    }
    return typed;
  }
}

}  // namespace kiln
