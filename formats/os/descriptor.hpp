#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <utility>

#include "kiln/core/bytes.hpp"
#include "kiln/formats/os/path.hpp"

namespace kiln {

/// An open file, pipe or socket of the operating system. Failures leave their cause in `errno`.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  /// With the flags of open(2). Programs that this one starts do not inherit it.
  Descriptor(const Path& path, int flags);
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  explicit operator bool() const { return number_ >= 0; }
  int number() const { return number_; }

  /// Of a file.
  uint64_t size() const;
  /// False if the data ends before `bytes` is full.
  bool read(std::span<uint8_t> bytes) const;
  /// Reads `count` bytes in pieces, which it hands to `take`. False if the data ends before.
  bool pass_on(uint64_t count, const std::function<void(ByteView)>& take) const;
  /// All that is left, up to an error if there is one.
  Bytes read_rest() const;
  bool write(ByteView bytes) const;

 private:
  int number_ = -1;
};

}  // namespace kiln
