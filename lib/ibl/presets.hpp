#pragma once

#include <span>
#include <string_view>

#include "kiln/ibl/brdf.hpp"
#include "kiln/ibl/sphere.hpp"
#include "kiln/runtime/shading.hpp"

namespace kiln {

/// What an engine expects of its environment and its BRDF table.
struct EnginePreset {
  std::string_view name;
  Projection projection = Projection::cube;
  shading::MipCurve curve = shading::MipCurve::linear;
  int last_size = 8;     ///< The chain ends at this size,
  int fixed_levels = 0;  ///< unless the engine counts on a number of levels.

  // Each of these leads from a projection's own axes to the engine's world.
  glm::dmat3 equirect_frame{1};  ///< Of sources and results alike.
  glm::dmat3 source_cube_frame{1};
  glm::dmat3 cube_frame{1};

  std::string_view container = "ktx2";
  bool embeds_harmonics = false;
  TableStyle table;

  const glm::dmat3& source_frame(Projection source) const {
    return source == Projection::cube ? source_cube_frame : equirect_frame;
  }
  SphereGrid grid(Projection result, int size) const {
    return SphereGrid::of(result, size, result == Projection::cube ? cube_frame : equirect_frame);
  }
  /// The chain ends at `least_size`, if that is more than `last_size`.
  int levels(int size, int least_size = 1) const;
};

/// The default first.
std::span<const EnginePreset> engine_presets();

}  // namespace kiln
