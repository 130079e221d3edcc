#pragma once

#include "kiln/core/json.hpp"

namespace kiln {

enum class JsonComments { refused, skipped };

/// What `Json::parse` and `parse_edited_json` share. Call one of those.
Json parse_json(std::string_view text, JsonComments comments);

}  // namespace kiln
