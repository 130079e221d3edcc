#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string_view>
#include <utility>

#include "kiln/core/bytes.hpp"

namespace kiln {

/// Where an encoder writes, front to back, so that a large file is never held whole.
class ByteSink {
 public:
  ByteSink() = default;
  ByteSink(const ByteSink&) = delete;
  ByteSink& operator=(const ByteSink&) = delete;
  virtual ~ByteSink() = default;

  void write(ByteView bytes) {
    append(bytes);
    size_ += bytes.size();
  }

  void text(std::string_view text) { write(bytes_of(text)); }

  template <class Number>
  void number(Number value, std::endian order = std::endian::little) {
    auto raw = std::bit_cast<std::array<uint8_t, sizeof(Number)>>(value);
    if (order != std::endian::native) std::ranges::reverse(raw);
    write(raw);
  }

  void u8(uint8_t value) { number(value); }
  void u16(uint16_t value) { number(value); }
  void u32(uint32_t value) { number(value); }
  void u64(uint64_t value) { number(value); }
  void fill(size_t count, uint8_t value = 0) { write(Bytes(count, value)); }
  void align(uint64_t multiple, uint8_t value = 0) {
    fill(round_up(size_, multiple) - size_, value);
  }

  uint64_t size() const { return size_; }

 private:
  virtual void append(ByteView bytes) = 0;

  uint64_t size_ = 0;
};

class MemorySink final : public ByteSink {
 public:
  const Bytes& bytes() const { return bytes_; }
  Bytes take() && { return std::move(bytes_); }

 private:
  void append(ByteView bytes) override;

  Bytes bytes_;
};

}  // namespace kiln
