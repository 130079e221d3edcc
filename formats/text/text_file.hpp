#pragma once

#include <string>

#include "kiln/core/bytes.hpp"

namespace kiln {

/// A text file as UTF-8 with LF line ends and no BOM. Reads UTF-8 and UTF-16, and takes what is
/// neither for Windows-1252.
std::string decode_text(ByteView bytes);

/// Whether `decode_text` takes it for UTF-16. In its other encodings, ASCII can be parsed in place.
bool is_utf16(ByteView bytes);

}  // namespace kiln
