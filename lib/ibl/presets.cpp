#include "kiln/ibl/presets.hpp"

#include <array>

namespace kiln {
namespace {

constexpr glm::dmat3 negate_x{{-1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
constexpr glm::dmat3 negate_z{{1, 0, 0}, {0, 1, 0}, {0, 0, -1}};
/// For an equirect whose u is 0.5 + atan2(-x, z) / 2 pi.
constexpr glm::dmat3 centre_on_z{{0, 0, 1}, {0, 1, 0}, {-1, 0, 0}};

constexpr std::array<EnginePreset, 5> presets{{
    {.name = "gltf"},
    {.name = "filament",
     .curve = shading::MipCurve::filament,
     .last_size = 16,
     .equirect_frame = centre_on_z,
     .source_cube_frame = negate_x,
     .container = "ktx",
     .embeds_harmonics = true,
     .table = {.layout = TableLayout::multiscatter}},
    {.name = "three",
     .curve = shading::MipCurve::filament,
     .source_cube_frame = negate_x,
     .cube_frame = negate_x,
     .table = {.transposed = true}},
    {.name = "bevy", .source_cube_frame = negate_z, .cube_frame = negate_z},
    {.name = "untold",
     .projection = Projection::equirect,
     .fixed_levels = 6,
     .equirect_frame = centre_on_z,
     .table = {.masking = Masking::schlick}},
}};

}  // namespace

int EnginePreset::levels(int size, int least_size) const {
  if (fixed_levels > 0) return fixed_levels;
  // However small the base, a chain needs a rough end.
  const int down_to_last = std::max(full_mip_count(size / std::max(last_size, least_size), 1), 2);
  return std::min(down_to_last, full_mip_count(size, size));
}

std::span<const EnginePreset> engine_presets() { return presets; }

}  // namespace kiln
