#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "kiln/core/bytes.hpp"

namespace kiln {

/// Empty if the bytes are not valid in `encoding`, which is named as for iconv.
std::optional<std::string> to_utf8(ByteView bytes, const char* encoding);

/// A name from inside a binary file, as UTF-8. It never fails. One that is not UTF-8 is taken for
/// Windows-1252, or for code page 437 if it is `from_dos` or has a byte that only that one has.
std::string decode_name(std::string_view stored, bool from_dos = false);

}  // namespace kiln
