#pragma once

#include <functional>
#include <string_view>

#include "kiln/core/bytes.hpp"

// Made-up textures of Quake, GoldSrc, Quake 2 and Source.
namespace kiln::samples {

/// A palette.lmp, in which index i is (i, 255 - i, `blue`).
Bytes color_table(uint8_t blue);
/// A colormap.pcx with these colours.
Bytes color_map(ByteView table);

/// Sides are multiples of 8. With a `table` it is GoldSrc's, and otherwise Quake's.
Bytes mip_texture(std::string_view name, int width, ByteView indices, ByteView table = {});
Bytes wal_texture(std::string_view name, int width, ByteView indices);

struct VtfVariant {
  enum class Packing { none, deflate, zstd };

  int minor_version = 2;
  int format = 0;  ///< RGBA8888.
  int width = 1;
  int height = 1;
  int depth = 1;
  int levels = 1;
  int frames = 1;
  int faces = 1;  ///< 6 or 7 for a cube.
  uint32_t flags = 0;
  Packing packing = Packing::none;  ///< From 7.6.
  bool is_xbox = false;             ///< Its data is packed with LZMA.
};

/// `face` gives the stored bytes of one face, with all its slices.
Bytes vtf_texture(const VtfVariant& variant,
                  const std::function<Bytes(int level, int frame, int face)>& face);

}  // namespace kiln::samples
