#include "kiln/formats/models/fbx/record.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "kiln/core/error.hpp"
#include "kiln/formats/bytes/byte_reader.hpp"
#include "kiln/formats/bytes/compression.hpp"

namespace kiln::fbx {
namespace {

template <class Number, class Stored>
Number convert(Stored value) {
  if constexpr (std::is_integral_v<Number> && std::is_floating_point_v<Stored>) {
    if (!(std::abs(value) < 0x1p63)) fail(ErrorKind::invalid, "{} is no whole number", value);
    return static_cast<Number>(static_cast<int64_t>(value));
  } else {
    return static_cast<Number>(value);
  }
}

template <class Number, class Stored>
std::vector<Number> read_as(ByteReader reader) {
  std::vector<Number> numbers(reader.size() / sizeof(Stored));
  for (Number& number : numbers) number = convert<Number>(reader.read<Stored>());
  return numbers;
}

template <class Number>
std::vector<Number> read_binary(const Array& array) {
  Bytes unpacked;
  ByteView bytes = array.bytes;
  if (array.encoding == Array::Encoding::zlib) {
    unpacked = unpack_zlib(bytes, array.count * size_of_type(array.type));
    bytes = unpacked;
  }
  const ByteReader reader(bytes, "an array",
                          array.is_big_endian ? std::endian::big : std::endian::little);
  switch (array.type) {
    case 'i': return read_as<Number, int32_t>(reader);
    case 'l': return read_as<Number, int64_t>(reader);
    case 'f': return read_as<Number, float>(reader);
    case 'd': return read_as<Number, double>(reader);
    default: return read_as<Number, uint8_t>(reader);
  }
}

template <class Number>
Number take_item(std::string_view& text) {
  // A time has more digits than a double holds.
  if constexpr (std::is_integral_v<Number>) {
    if (const std::optional<int64_t> whole = take_integer(text)) return convert<Number>(*whole);
  }
  if (const std::optional<double> number = take_number(text)) return convert<Number>(*number);
  fail(ErrorKind::invalid, "'{}' is no number",
       text.substr(0, std::min<size_t>(text.find_first_of(",\r\n"), 20)));
}

template <class Number>
std::vector<Number> read_text(const Array& array) {
  std::vector<Number> numbers;
  numbers.reserve(array.count);
  std::string_view text = text_of(array.bytes);
  for (skip_blanks(text); !text.empty(); skip_blanks(text)) {
    if (text.front() == ',') {
      text.remove_prefix(1);
    } else {
      numbers.push_back(take_item<Number>(text));
    }
  }
  if (numbers.size() != array.count) {
    fail(ErrorKind::invalid, "it declares {} numbers, but has {}", array.count, numbers.size());
  }
  return numbers;
}

template <class Kind>
const Kind* value_at(const Record& record, size_t index) {
  return index < record.values.size() ? std::get_if<Kind>(&record.values[index]) : nullptr;
}

}  // namespace

size_t size_of_type(char type) {
  switch (type) {
    case 'b':
    case 'c': return 1;
    case 'i':
    case 'f': return 4;
    case 'l':
    case 'd': return 8;
    default: return 0;
  }
}

const Record& Record::operator[](std::string_view child) const {
  static const Record missing;
  const auto found = std::ranges::find(children, child, &Record::name);
  return found != children.end() ? *found : missing;
}

std::optional<int64_t> Record::integer(size_t index) const {
  if (const auto* whole = value_at<int64_t>(*this, index)) return *whole;
  const auto* real = value_at<double>(*this, index);
  if (real != nullptr && std::abs(*real) < 0x1p63) return static_cast<int64_t>(*real);
  return std::nullopt;
}

std::optional<double> Record::number(size_t index) const {
  if (const auto* real = value_at<double>(*this, index)) return *real;
  if (const auto* whole = value_at<int64_t>(*this, index)) return static_cast<double>(*whole);
  return std::nullopt;
}

std::string_view Record::text(size_t index) const {
  const auto* found = value_at<std::string_view>(*this, index);
  return found != nullptr ? *found : std::string_view();
}

const Array* Record::array() const { return value_at<Array>(*this, 0); }

template <class Number>
std::vector<Number> Record::numbers() const {
  return concerning(name, [&] {
    if (const Array* stored = array()) {
      if (stored->encoding == Array::Encoding::text) return read_text<Number>(*stored);
      return stored->count > 0 ? read_binary<Number>(*stored) : std::vector<Number>();
    }
    // Some exporters list the numbers as the record's own values, as FBX 6 did.
    std::vector<Number> listed;
    for (size_t i = 0; i < values.size(); ++i) {
      const std::optional<double> item = number(i);
      if (!item) fail(ErrorKind::invalid, "it is no list of numbers");
      listed.push_back(convert<Number>(*item));
    }
    return listed;
  });
}

template std::vector<int32_t> Record::numbers() const;
template std::vector<int64_t> Record::numbers() const;
template std::vector<float> Record::numbers() const;
template std::vector<double> Record::numbers() const;

void check_version(int64_t version) {
  if (version / 1000 == 7) return;
  fail(ErrorKind::unsupported,
       "it is FBX {}.{} (version {}), and only FBX 7 is read; export it as FBX 2011 to 2020",
       version / 1000, version % 1000 / 100, version);
}

void check_depth(int depth) {
  constexpr int deepest = 64;
  if (depth > deepest) fail(ErrorKind::limit, "its records are nested more than {} deep", deepest);
}

}  // namespace kiln::fbx
