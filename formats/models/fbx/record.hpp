#pragma once

#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include "kiln/core/bytes.hpp"

// The syntax of FBX. Binary and text files hold the same tree of records, which points into the
// file's bytes and must not outlive them.
namespace kiln::fbx {

/// A list of numbers as it lies in the file. It is unpacked only if it is wanted.
struct Array {
  enum class Encoding : uint8_t { raw, zlib, text };

  ByteView bytes;
  uint32_t count = 0;
  Encoding encoding = Encoding::raw;
  char type = 0;  ///< In a binary file: b, c, i, l, f or d.
  bool is_big_endian = false;
};

/// The bytes that one number of an `Array::type` takes, or 0 if there is no such type.
size_t size_of_type(char type);

using Value = std::variant<int64_t, double, std::string_view, Array>;

struct Record {
  std::string_view name;
  std::vector<Value> values;
  std::vector<Record> children;

  /// The first child of that name, or else an empty record.
  const Record& operator[](std::string_view child) const;
  bool exists() const { return !name.empty(); }

  /// Each is empty if the value is missing or of another kind.
  std::optional<int64_t> integer(size_t index = 0) const;
  std::optional<double> number(size_t index = 0) const;
  std::string_view text(size_t index = 0) const;
  const Array* array() const;

  /// Its array, as `int32_t`, `int64_t`, `float` or `double`. Empty if it has no values.
  template <class Number>
  std::vector<Number> numbers() const;
};

struct Tree {
  int version = 0;  ///< 7400 for FBX 7.4.
  bool is_text = false;
  Record root;
};

bool is_binary(ByteView bytes);
Tree parse_binary(ByteView bytes);

bool is_text(std::string_view text);
Tree parse_text(std::string_view text);

// For the two parsers.

/// Refuses all but FBX 7.
void check_version(int64_t version);
/// Refuses records that lie so deep.
void check_depth(int depth);

/// Takes a number off the front of `text`, in any spelling that a C library has for one.
std::optional<double> take_number(std::string_view& text);
/// The same for a whole number. It takes nothing if the number goes on with a fraction.
std::optional<int64_t> take_integer(std::string_view& text);
/// Takes white space and comments.
void skip_blanks(std::string_view& text);

}  // namespace kiln::fbx
