#include "kiln/core/json.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "kiln/core/error.hpp"
#include "kiln/core/text.hpp"

namespace kiln {
namespace {

[[noreturn]] void refuse_kind(const Json& value, std::string_view expected) {
  std::string found = value.is_array() ? "an array" : "an object";
  if (!value.is_array() && !value.is_object()) found = value.dump();
  fail(ErrorKind::invalid, "expected {}, but found {}", expected, found);
}

}  // namespace

Json::Json() = default;
Json::Json(bool value) : value_(value) {}
Json::Json(int64_t value) : value_(value) {}
Json::Json(double value) : value_(value) {}
Json::Json(const char* text) : value_(std::string(text)) {}
Json::Json(std::string_view text) : value_(std::string(text)) {}
Json::Json(std::string text) : value_(std::move(text)) {}
Json::Json(Array items) : value_(std::move(items)) {}
Json::Json(Object members) : value_(std::move(members)) {}
Json::Json(const Json& other) = default;
Json::Json(Json&& other) noexcept = default;
Json& Json::operator=(const Json& other) = default;
Json& Json::operator=(Json&& other) noexcept = default;
Json::~Json() = default;

Json::Json(float value) {
  const std::string digits = fmt::format("{}", value);
  double shortest = value;
  std::from_chars(digits.data(), digits.data() + digits.size(), shortest);
  value_ = shortest;
}

template <class T>
const T& Json::as(std::string_view expected) const {
  if (const T* value = std::get_if<T>(&value_)) return *value;
  refuse_kind(*this, expected);
}

bool Json::boolean() const { return as<bool>("true or false"); }
const std::string& Json::string() const { return as<std::string>("a string"); }
const Json::Array& Json::array() const { return as<Array>("an array"); }
const Json::Object& Json::object() const { return as<Object>("an object"); }

int64_t Json::integer() const {
  // Some writers give every number a point.
  const double* real = std::get_if<double>(&value_);
  const bool is_whole = real != nullptr && std::abs(*real) < 0x1p53 && *real == std::trunc(*real);
  return is_whole ? static_cast<int64_t>(*real) : as<int64_t>("a whole number");
}

double Json::number() const {
  return is_integer() ? static_cast<double>(integer()) : as<double>("a number");
}

Json::Array Json::items() const { return is_array() ? array() : Array{*this}; }

void Json::allow_only(const std::vector<std::string>& keys) const {
  for (const auto& [key, value] : object()) {
    if (std::ranges::count(keys, key) > 0) continue;
    fail(ErrorKind::invalid, "{}", describe_unknown("key", key, keys));
  }
}

const Json* Json::find(std::string_view key) const {
  for (const auto& [name, member] : object()) {
    if (name.size() == key.size() && (key.empty() || name[0] == key[0]) && name == key)
      return &member;
  }
  return nullptr;
}

const Json& Json::at(std::string_view key) const {
  const Json* member = find(key);
  if (member == nullptr) fail(ErrorKind::invalid, "the key '{}' is missing", key);
  return *member;
}

const Json& Json::at(size_t index) const {
  if (index >= array().size()) {
    fail(ErrorKind::invalid, "an array of {} has no item {}", array().size(), index);
  }
  return array()[index];
}

Json& Json::operator[](std::string_view key) {
  if (is_null()) value_ = Object();
  auto& members = std::get<Object>(value_);
  const auto member = std::ranges::find(members, key, &Object::value_type::first);
  return member != members.end() ? member->second : members.emplace_back(key, Json()).second;
}

void Json::push_back(Json item) {
  if (is_null()) value_ = Array();
  std::get<Array>(value_).push_back(std::move(item));
}

/// For the variant's own `==`, GCC 12 emits an empty unwind record. Linked by lld, that hides the
/// next function's, whose exceptions then abort.
bool Json::operator==(const Json& other) const {
  if (is_number()) return other.is_number() && number() == other.number();
  if (is_string()) return other.is_string() && string() == other.string();
  if (is_array()) return other.is_array() && array() == other.array();
  if (is_object()) return other.is_object() && object() == other.object();
  return is_bool() ? other.is_bool() && boolean() == other.boolean() : other.is_null();
}

}  // namespace kiln
