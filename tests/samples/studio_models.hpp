#pragma once

#include <glm/vec3.hpp>

#include <optional>

#include "kiln/core/bytes.hpp"

// A made-up model of the Source engine.
namespace kiln::samples {

struct StudioVariant {
  int version = 48;
  uint32_t checksum = 0xC0FFEE;
  bool has_long_groups = false;  ///< As some of version 49 have.
  bool has_fix_ups = false;
  /// If not, it has two bones, and its first frame turns the root a quarter turn about Z and lifts
  /// the other, which holds the top, by 2.
  bool is_static = true;
};

struct StudioFiles {
  Bytes mdl;
  Bytes vvd;
  Bytes vtx;
};

/// From the origin up, and centred in X and Y.
inline const glm::vec3 crate_size(16, 8, 32);

/// A box in three strip groups: two of two walls each, in slot 0, and one of the top and the
/// bottom, in slot 1. Its materials are "side" and "lid", and in skin 1 "rust" and "lid", in the
/// folders "models/old" and "models/crate". A second body is the top and the bottom alone.
StudioFiles studio_crate(const StudioVariant& variant = {});

struct LightVariant {
  uint32_t checksum = StudioVariant().checksum;
  int colors_per_vertex = 1;
  std::optional<uint8_t> gray;  ///< In place of all colours.
};

/// A VHV file for that crate. Vertex i of group g has the red byte 100 + 10 g + i, green 64 and
/// blue 255.
Bytes crate_light(const LightVariant& variant = {});

}  // namespace kiln::samples
