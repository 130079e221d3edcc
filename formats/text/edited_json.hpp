#pragma once

#include "kiln/core/bytes.hpp"
#include "kiln/core/json.hpp"

namespace kiln {

/// Reads a JSON file as people save it: in an encoding of `decode_text`, with comments, trailing
/// commas and stray backslashes. Errors are those of `Json::parse`.
Json parse_edited_json(ByteView bytes);

}  // namespace kiln
