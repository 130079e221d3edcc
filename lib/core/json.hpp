#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace kiln {

/// A JSON value whose objects keep their order. nlohmann/json parses and prints it in
/// json_text.cpp, which keeps the seconds that its header takes to compile out of every other file.
///
///     Json page = Json::Object{{"width", 512}, {"styles", Json::array_of(styles)}};
///     page["height"] = 256;
class Json {
 public:
  using Array = std::vector<Json>;
  using Object = std::vector<std::pair<std::string, Json>>;

  // NOLINTBEGIN(google-explicit-constructor): values are written as literals.
  Json();
  Json(bool value);
  template <std::integral Integer>
  Json(Integer value) : Json(static_cast<int64_t>(value)) {}
  Json(int64_t value);
  /// Prints with the fewest digits that give the same float back.
  Json(float value);
  Json(double value);
  Json(const char* text);
  Json(std::string_view text);
  Json(std::string text);
  Json(Array items);
  Json(Object members);
  // NOLINTEND(google-explicit-constructor)

  Json(const Json& other);
  Json(Json&& other) noexcept;
  Json& operator=(const Json& other);
  Json& operator=(Json&& other) noexcept;
  ~Json();

  template <class Range>
  static Json array_of(const Range& range) {
    Array items;
    for (const auto& item : range) items.emplace_back(item);
    return items;
  }

  /// Reads the JSON of RFC 8259 and no more; edited_json.hpp is for files that people edit. Throws
  /// an `invalid` error with the line, also for a key that an object has twice.
  static Json parse(std::string_view text);

  /// On one line unless `indent` is given. Bytes that are not UTF-8 become U+FFFD.
  std::string dump(int indent = -1) const;

  bool is_null() const { return std::holds_alternative<std::monostate>(value_); }
  bool is_bool() const { return std::holds_alternative<bool>(value_); }
  bool is_integer() const { return std::holds_alternative<int64_t>(value_); }
  bool is_number() const { return is_integer() || std::holds_alternative<double>(value_); }
  bool is_string() const { return std::holds_alternative<std::string>(value_); }
  bool is_array() const { return std::holds_alternative<Array>(value_); }
  bool is_object() const { return std::holds_alternative<Object>(value_); }

  /// Each throws an `invalid` error that says what was expected and what was found.
  bool boolean() const;
  int64_t integer() const;
  double number() const;
  const std::string& string() const;
  const Array& array() const;
  const Object& object() const;
  const Json& at(std::string_view key) const;
  const Json& at(size_t index) const;

  /// The items of an array, or else this value alone.
  Array items() const;
  /// Throws an `invalid` error for any other key of this object, with the nearest of `keys`.
  void allow_only(const std::vector<std::string>& keys) const;

  /// A member of this object, or null.
  const Json* find(std::string_view key) const;

  /// These turn null into an object and an array. A missing key is added.
  Json& operator[](std::string_view key);
  void push_back(Json item);

  bool operator==(const Json& other) const;

 private:
  template <class T>
  const T& as(std::string_view expected) const;

  std::variant<std::monostate, bool, int64_t, double, std::string, Array, Object> value_;
};

}  // namespace kiln
