#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "kiln/core/error.hpp"
#include "kiln/core/json.hpp"
#include "kiln/core/text.hpp"
#include "kiln/scene/passthrough.hpp"

// Most members of a glTF object may be left out.
namespace kiln::gltf {

/// Empty if the array is not there.
inline std::span<const Json> items_of(const Json& object, std::string_view key) {
  const Json* member = object.find(key);
  return member != nullptr ? std::span(member->array()) : std::span<const Json>();
}

/// Follows keys from object to object. Null if one is missing.
inline const Json* find_path(const Json& object, std::initializer_list<std::string_view> keys) {
  const Json* at = &object;
  for (const std::string_view key : keys)
    at = at != nullptr && at->is_object() ? at->find(key) : nullptr;
  return at;
}

inline double number_or(const Json& object, std::string_view key, double fallback) {
  const Json* member = object.find(key);
  return member != nullptr ? member->number() : fallback;
}

inline float float_or(const Json& object, std::string_view key, float fallback) {
  const auto value = static_cast<float>(number_or(object, key, fallback));
  if (!std::isfinite(value)) fail(ErrorKind::invalid, "'{}' is too large", key);
  return value;
}

inline int64_t integer_or(const Json& object, std::string_view key, int64_t fallback) {
  const Json* member = object.find(key);
  return member != nullptr ? member->integer() : fallback;
}

inline std::string text_or(const Json& object, std::string_view key,
                           const std::string& fallback = {}) {
  const Json* member = object.find(key);
  return member != nullptr ? member->string() : fallback;
}

/// A count or an index, which must be below `limit`.
inline uint32_t index_below(const Json& value, uint64_t limit = UINT32_MAX) {
  const int64_t index = value.integer();
  if (index < 0 || static_cast<uint64_t>(index) >= limit) {
    fail(ErrorKind::invalid, "expected a number from 0 to below {}, but found {}", limit, index);
  }
  return static_cast<uint32_t>(index);
}

/// `Vector` is one of GLM's.
template <class Vector>
Vector vector_or(const Json& object, std::string_view key, Vector value) {
  const Json* member = object.find(key);
  for (int i = 0; member != nullptr && i < Vector::length(); ++i) {
    value[i] = static_cast<float>(member->at(static_cast<size_t>(i)).number());
    if (!std::isfinite(value[i])) fail(ErrorKind::invalid, "'{}' is too large", key);
  }
  return value;
}

template <class Vector>
Json json_of(const Vector& vector) {
  return Json::array_of(std::span(&vector[0], Vector::length()));
}

/// Leaves out what is glTF's default. `Value` may be one of GLM's vectors.
template <class Value>
void put_unless(Json& object, std::string_view key, const Value& value, const Value& usual) {
  if (value == usual) return;
  if constexpr (std::is_constructible_v<Json, Value>) {
    object[key] = value;
  } else {
    object[key] = json_of(value);
  }
}

/// Before any extension of Kiln's own making is added.
inline void put_passthrough(Json& object, const scene::Passthrough& passthrough) {
  put_unless(object, "extensions", passthrough.extensions, Json());
  put_unless(object, "extras", passthrough.extras, Json());
}

// The words for the scene's enumerations, each in its order.
inline constexpr std::array<std::string_view, 4> properties{"translation", "rotation", "scale",
                                                            "weights"};
inline constexpr std::array<std::string_view, 3> interpolations{"LINEAR", "STEP", "CUBICSPLINE"};
inline constexpr std::array<std::string_view, 3> light_kinds{"point", "spot", "directional"};

template <class Enum>
std::string_view name_in(std::span<const std::string_view> names, Enum value) {
  return names[static_cast<size_t>(value)];
}

template <class Enum>
Enum named(std::span<const std::string_view> names, const Json& name) {
  const auto found = std::ranges::find(names, name.string());
  if (found == names.end()) fail(ErrorKind::invalid, "glTF has no '{}'", name.string());
  return static_cast<Enum>(found - names.begin());
}

inline Json without(const Json& object, std::initializer_list<std::string_view> keys) {
  Json::Object members = object.object();
  std::erase_if(members,
                [&](const auto& member) { return std::ranges::count(keys, member.first) > 0; });
  return members;
}

}  // namespace kiln::gltf
