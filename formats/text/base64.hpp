#pragma once

#include <string>
#include <string_view>

#include "kiln/core/bytes.hpp"

namespace kiln {

std::string encode_base64(ByteView bytes);

/// It passes over padding, line breaks and any other character that is no digit of Base64.
Bytes decode_base64(std::string_view text);

}  // namespace kiln
