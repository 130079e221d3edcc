#pragma once

#include "kiln/formats/models/fbx/document.hpp"
#include "kiln/formats/models/import.hpp"

namespace kiln::fbx {

/// The polygons of a Geometry, as triangles over points that have no targets or skin yet.
struct Surface {
  scene::Points points;
  /// For each point, the file's vertex. Skins and blend shapes go by those.
  std::vector<uint32_t> vertices;
  size_t vertex_count = 0;
  /// `material` counts among those of the model that shows it.
  std::vector<scene::Primitive> primitives;
  std::vector<std::string_view> uv_set_names;
  bool has_normals = false;
};

Surface read_surface(const Document& document, const Record& geometry, importing::Import& import);

/// Throws unless a deformer's indices are all of the surface's vertices.
void check_vertices(std::span<const int32_t> indices, const Surface& surface);

}  // namespace kiln::fbx
