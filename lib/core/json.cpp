#include "kiln/core/json.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

#include "kiln/core/error.hpp"
#include "kiln/core/json_parser.hpp"
#include "kiln/core/text.hpp"

namespace kiln {
namespace {

using Native = nlohmann::ordered_json;

constexpr int max_depth = 64;

Native to_native(const Json& json) {
  if (json.is_bool()) return json.boolean();
  if (json.is_integer()) return json.integer();
  if (json.is_number()) return json.number();
  if (json.is_string()) return json.string();
  Native native;
  if (json.is_array()) {
    native = Native::array();
    for (const Json& item : json.array()) native.push_back(to_native(item));
  } else if (json.is_object()) {
    native = Native::object();
    for (const auto& [key, value] : json.object()) native[key] = to_native(value);
  }
  return native;
}

Json from_native(const Native& native) {
  if (native.is_boolean()) return native.get<bool>();
  if (native.is_number_unsigned() && native.get<uint64_t>() > INT64_MAX)
    return native.get<double>();
  if (native.is_number_integer()) return native.get<int64_t>();
  if (native.is_number()) return native.get<double>();
  if (native.is_string()) return native.get<std::string>();
  if (native.is_array()) {
    Json::Array items;
    for (const Native& item : native) items.push_back(from_native(item));
    return items;
  }
  if (!native.is_object()) return {};
  Json::Object members;
  for (const auto& [key, value] : native.items()) members.emplace_back(key, from_native(value));
  return members;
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

Json Json::parse(std::string_view text) { return parse_json(text, JsonComments::refused); }

Json parse_json(std::string_view text, JsonComments comments) {
  std::vector<std::set<std::string>> open_objects;
  const auto check = [&](int depth, Native::parse_event_t event, const Native& parsed) {
    if (depth > max_depth) fail(ErrorKind::limit, "the JSON nests more than {} deep", max_depth);
    if (event == Native::parse_event_t::object_start) open_objects.emplace_back();
    if (event == Native::parse_event_t::object_end) open_objects.pop_back();
    if (event == Native::parse_event_t::key &&
        !open_objects.back().insert(parsed.get<std::string>()).second) {
      fail(ErrorKind::invalid, "the key '{}' stands twice in one object",
           parsed.get<std::string>());
    }
    return true;
  };
  try {
    return from_native(Native::parse(text, check, true, comments == JsonComments::skipped));
  } catch (const Native::exception& error) {
    const std::string_view message = error.what();
    fail(ErrorKind::invalid, "{}", message.substr(message.find("] ") + 2));  // Without its code.
  }
}

std::string Json::dump(int indent) const {
  return to_native(*this).dump(indent, ' ', false, Native::error_handler_t::replace);
}

template <class T>
const T& Json::as(std::string_view expected) const {
  if (const T* value = std::get_if<T>(&value_)) return *value;
  std::string found = is_array() ? "an array" : "an object";
  if (!is_array() && !is_object()) found = dump();
  fail(ErrorKind::invalid, "expected {}, but found {}", expected, found);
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
  const auto member = std::ranges::find(object(), key, &Object::value_type::first);
  return member == object().end() ? nullptr : &member->second;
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

bool Json::operator==(const Json& other) const {
  return is_number() && other.is_number() ? number() == other.number() : value_ == other.value_;
}

}  // namespace kiln
