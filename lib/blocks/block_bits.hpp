#pragma once

#include <cstdint>
#include <cstring>

namespace kiln {

/// The 128 bits of a block, written or read in turn from bit 0 of byte 0.
class BlockBits {
 public:
  BlockBits() = default;
  explicit BlockBits(const uint8_t* block) { std::memcpy(&bits_, block, sizeof bits_); }

  /// `value` fits in `count` bits.
  void put(uint64_t value, int count) {
    bits_ |= Wide{value} << (written_ & 127);
    written_ += count;
  }
  void store(uint8_t* block) const { std::memcpy(block, &bits_, sizeof bits_); }

  /// Up to 31 bits. Past the end they are 0.
  int take(int count) {
    const auto value = static_cast<int>(static_cast<uint32_t>(bits_) & ((1U << count) - 1));
    bits_ >>= count;
    return value;
  }

 private:
  using Wide = __uint128_t;

  Wide bits_ = 0;
  int written_ = 0;
};

}  // namespace kiln
