#pragma once

#include <optional>
#include <string_view>
#include <utility>

#include "kiln/formats/files/file_reader.hpp"
#include "kiln/recolor/palette.hpp"

namespace kiln {

/// Kiln's JSON, or the configuration of Ryzom's panoply_maker, told apart by content. Errors name
/// the file and the place in it.
Palette read_palette(FileReader& files, const Path& path);

/// Whether the text has the key that one of the two kinds cannot lack.
bool looks_like_palette(ByteView bytes);

// A zone is described in the same words in a palette and on a command line.

/// "#rrggbb" or "#rgb", with or without the '#', which shells are fond of eating.
std::optional<Rgb> parse_hex_color(std::string_view text);

std::vector<std::pair<std::string, MaskChannel>> mask_channel_names();

/// Why these settings do not go together. Empty if they do.
std::string_view contradiction_in(const ZoneColor& color);

}  // namespace kiln
