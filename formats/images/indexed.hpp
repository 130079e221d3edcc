#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "kiln/core/image.hpp"

// The textures of Quake, GoldSrc and Quake 2, whose texels are indices into a table of colours.
namespace kiln {

using ColorTable = std::array<std::array<uint8_t, 3>, 256>;

/// From a file of 256 RGB triples, such as palette.lmp, or from an 8-bit PCX.
ColorTable decode_color_table(ByteView bytes);

/// The largest mip of a WAL file, or of a texture from a WAD or a map.
struct IndexedImage {
  enum class Game { quake, goldsrc, quake2 };

  Game game = Game::quake;
  std::string name;
  int width = 0;
  int height = 0;
  ByteView indices;                  ///< They lie in the file's bytes.
  std::optional<ColorTable> colors;  ///< Only GoldSrc's carry their own.

  /// Index 255, in Quake 2 and where the name starts with '{'.
  bool is_hole(uint8_t index) const;
  /// Quake draws its last 32 colours without lighting.
  bool glows(uint8_t index) const;
  size_t hole_count() const;
  size_t glow_count() const;
};

inline bool is_indexed(std::string_view container) {
  return container == "mip" || container == "wal";
}

/// "mip" or "wal" if the header is laid out as compilers write those, and otherwise empty.
std::string_view indexed_container(ByteView bytes);

/// `container` is "wal", or else "mip".
IndexedImage parse_indexed(ByteView bytes, std::string_view container);

/// RGB, or RGBA if it has holes. These take the colour around them, so that the key colour does not
/// seep out under filtering.
Image paint(const IndexedImage& image, const ColorTable& colors);

/// RGB: the glowing texels, on black.
Image paint_glow(const IndexedImage& image, const ColorTable& colors);

}  // namespace kiln
