#include "kiln/formats/text/base64.hpp"

#include <array>

namespace kiln {

Bytes decode_base64(std::string_view text) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::array<int, 256> values{};
  values.fill(-1);
  for (size_t i = 0; i < digits.size(); ++i)
    values[static_cast<uint8_t>(digits[i])] = static_cast<int>(i);
  Bytes bytes;
  uint32_t bits = 0;
  int count = 0;
  for (const char letter : text) {
    const int value = values[static_cast<uint8_t>(letter)];
    if (value < 0) continue;
    bits = bits << 6 | value;
    count += 6;
    if (count >= 8) bytes.push_back(static_cast<uint8_t>(bits >> (count -= 8)));
  }
  return bytes;
}

}  // namespace kiln
