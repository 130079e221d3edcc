#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

#include "kiln/core/bytes.hpp"

namespace kiln {

/// Bounds-checked reading, for every parser. Reading past the end throws an `invalid` error.
class ByteReader {
 public:
  /// `what` names the data in errors ("the TGA file"), and must outlive the reader.
  ByteReader(ByteView bytes, std::string_view what, std::endian order = std::endian::little)
      : bytes_(bytes), what_(what), order_(order) {}

  size_t size() const { return bytes_.size(); }
  size_t position() const { return position_; }
  size_t remaining() const { return size() - position_; }
  void set_order(std::endian order) { order_ = order; }

  /// Any range of the data; the position stays.
  ByteView view(uint64_t offset, uint64_t count) const {
    if (offset > size() || count > size() - offset) fail_truncated(offset, count);
    return bytes_.subspan(offset, count);
  }

  /// Throws unless `count` more bytes follow. Call it before allocating what a header declares.
  void require(uint64_t count) const { view(position_, count); }

  void seek(uint64_t offset) {
    view(offset, 0);
    position_ = offset;
  }

  void skip(uint64_t count) { take(count); }

  ByteView take(uint64_t count) {
    const ByteView taken = view(position_, count);
    position_ += count;
    return taken;
  }

  /// A field of `count` bytes, up to its first NUL.
  std::string_view text(uint64_t count) {
    const std::string_view field = text_of(take(count));
    return field.substr(0, field.find('\0'));
  }

  /// A number at any offset; the position stays.
  template <class Number>
  Number at(uint64_t offset) const {
    std::array<uint8_t, sizeof(Number)> raw{};
    std::ranges::copy(view(offset, raw.size()), raw.begin());
    if (order_ != std::endian::native) std::ranges::reverse(raw);
    return std::bit_cast<Number>(raw);
  }

  template <class Number>
  Number read() {
    const auto number = at<Number>(position_);
    position_ += sizeof(Number);
    return number;
  }

  uint8_t u8() { return read<uint8_t>(); }
  uint16_t u16() { return read<uint16_t>(); }
  uint32_t u32() { return read<uint32_t>(); }
  uint64_t u64() { return read<uint64_t>(); }
  int16_t i16() { return read<int16_t>(); }
  int32_t i32() { return read<int32_t>(); }
  float f32() { return read<float>(); }

 private:
  [[noreturn]] void fail_truncated(uint64_t offset, uint64_t count) const;

  ByteView bytes_;
  std::string_view what_;
  std::endian order_;
  size_t position_ = 0;
};

/// Whether `magic` stands at `offset`.
inline bool has_magic(ByteView bytes, std::string_view magic, size_t offset = 0) {
  return offset <= bytes.size() && text_of(bytes.subspan(offset)).starts_with(magic);
}

}  // namespace kiln
