#pragma once

#include <algorithm>
#include <span>

#include "kiln/core/error.hpp"
#include "kiln/core/json.hpp"
#include "kiln/core/text.hpp"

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

/// Follows keys with slashes between them, and adds those that are missing.
inline Json& member_at(Json& object, std::string_view path) {
  Json* at = &object;
  for (const std::string_view key : split(path, '/')) at = &(*at)[key];
  return *at;
}

inline double number_or(const Json& object, std::string_view key, double fallback) {
  const Json* member = object.find(key);
  return member != nullptr ? member->number() : fallback;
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
  }
  return value;
}

template <class Vector>
Json json_of(const Vector& vector) {
  return Json::array_of(std::span(&vector[0], Vector::length()));
}

inline Json without(const Json& object, std::initializer_list<std::string_view> keys) {
  Json::Object members = object.object();
  std::erase_if(members,
                [&](const auto& member) { return std::ranges::count(keys, member.first) > 0; });
  return members;
}

}  // namespace kiln::gltf
