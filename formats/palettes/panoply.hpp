#pragma once

#include <string_view>

#include "kiln/formats/files/file_reader.hpp"
#include "kiln/recolor/palette.hpp"

namespace kiln {

/// The palette in a configuration of Ryzom's panoply_maker. A `RootConfigFilename` in `folder`
/// supplies the variables that the text itself does not set.
Palette parse_panoply(std::string_view text, FileReader& files, const Path& folder);

}  // namespace kiln
