#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>

#include "kiln/core/bytes.hpp"

struct XXH3_state_s;

namespace kiln {

/// XXH3, 128 bits.
using ContentHash = std::array<uint64_t, 2>;

ContentHash hash_content(ByteView bytes);

/// 32 hexadecimal digits.
std::string hex_of(const ContentHash& hash);

/// `hash_content` of bytes that come in pieces.
class Hasher {
 public:
  Hasher();

  void add(ByteView bytes);
  ContentHash hash() const;

 private:
  std::unique_ptr<XXH3_state_s, void (*)(XXH3_state_s*)> state_;
};

}  // namespace kiln
