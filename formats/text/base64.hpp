#pragma once

#include <string_view>

#include "kiln/core/bytes.hpp"

namespace kiln {

/// It passes over padding, line breaks and any other character that is no digit of Base64.
Bytes decode_base64(std::string_view text);

}  // namespace kiln
