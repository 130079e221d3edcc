#include "kiln/formats/volumes/godot.hpp"

#include <fmt/format.h>

namespace kiln {

std::string godot_import_settings(AtlasGrid grid, bool mips) {
  return fmt::format(R"([remap]

importer="3d_texture"
type="CompressedTexture3D"

[params]

compress/mode=0
mipmaps/generate={}
slices/horizontal={}
slices/vertical={}
)",
                     mips, grid.columns, grid.rows);
}

std::string godot_fog_shader(const fog::Placement& placement) {
  return fmt::format(R"(shader_type fog;

uniform float density : hint_range(0.0, 8.0, 0.001) = 1.0;
uniform vec3 albedo : source_color = vec3(1.0);

// Multiplies the density: black gives no fog, and white leaves it.
uniform sampler3D density_map : hint_default_white, filter_linear, repeat_enable;
uniform float density_map_strength : hint_range(0.0, 1.0) = {:.4f};
// Moves the pattern, in world units. Animate it for wind.
uniform vec3 density_map_offset = vec3({:.4f}, {:.4f}, {:.4f});
// The world size of one tile: larger covers more.
uniform float density_map_scale = {:.4f};

void fog() {{
	vec3 uvw = (WORLD_POSITION - density_map_offset) / density_map_scale;
	float factor = mix(1.0, textureLod(density_map, uvw, 0.0).r, density_map_strength);
	// The shader runs for the volume's whole bounding box, and SDF is negative inside its shape.
	DENSITY = density * factor * step(SDF, 0.0);
	ALBEDO = albedo;
}}
)",
                     placement.strength, placement.offset[0], placement.offset[1],
                     placement.offset[2], placement.scale);
}

}  // namespace kiln
