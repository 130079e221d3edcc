#pragma once

#include <string>

#include "kiln/core/bytes.hpp"

namespace kiln {

/// A text file as UTF-8 with LF line ends and no BOM. Reads UTF-8 and UTF-16, and takes what is
/// neither for Windows-1252.
std::string decode_text(ByteView bytes);

}  // namespace kiln
