#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "kiln/formats/bsp/game_start.hpp"
#include "kiln/formats/bsp/lumps.hpp"
#include "kiln/formats/bsp/read_map.hpp"
#include "kiln/lightmap/mesh.hpp"

// The geometry that families store alike.
namespace kiln::bsp {

/// For texture coordinates, where a map does not say how large a texture is.
inline const glm::ivec2 unknown_texture_size(64, 64);

/// A texture's width and height. Empty unless both are positive.
std::optional<glm::ivec2> size_at(const ByteReader& record, size_t offset);

lightmap::Material material_of(std::string name, std::optional<glm::ivec2> size,
                               lightmap::Rendering rendering = {});

/// A family's own lumps, and those that Source has kept in the places where Quake had them.
template <size_t Count>
constexpr auto with_quakes_lumps(const std::array<LumpName, Count>& own) {
  constexpr auto kept = std::to_array<LumpName>({
      {0, "entities"},
      {3, "vertices"},
      {6, "texinfo"},
      {7, "faces"},
      {8, "lighting"},
      {12, "edges"},
      {13, "surface edges"},
      {14, "models"},
  });
  std::array<LumpName, kept.size() + Count> names{};
  std::ranges::copy(own, std::ranges::copy(kept, names.begin()).out);
  return names;
}

/// Fills in `map.entities`, as they are at the start of a game, and the styles that are off then.
void read_entities(Lumps& lumps, Game game, LitMap& map);

/// The file names of the WADs that the world lists.
std::vector<std::string> listed_wads(const Entity& world);

/// The corners of faces in Quake, Quake 2 and Source, which go through two lists of edges.
class Outlines {
 public:
  /// `wide` edges have 32-bit vertex indices.
  Outlines(Lumps& lumps, bool wide);

  /// Clockwise, seen from the front.
  std::vector<glm::vec3> corners(int64_t first_edge, int64_t count) const;

 private:
  Table vertices_;
  Table edges_;
  Table surface_edges_;
  bool wide_;
};

/// The vertices and triangles of a polygon, and of a grid of quads.
double polygon_elements(int64_t corners);
inline double grid_elements(double columns, double rows) {
  return (columns + 1) * (rows + 1) + 2 * columns * rows;
}

/// Faces can share their edges and vertices, so the size of a file does not bound its mesh. This
/// throws, before any of it is built, if what the faces declare is too much.
void check_mesh_size(size_t face_count, const std::function<double(int face)>& elements_of);

/// From a point to texels or luxels: for each of two axes, a vector and an offset.
struct Projection {
  std::array<glm::dvec3, 2> axes{};
  glm::dvec2 offsets{};

  Projection() = default;
  Projection(const ByteReader& record, size_t offset);

  /// Summed in double and then rounded to float, as Quake's compilers did. Any other precision
  /// gives some faces another size, which shears their light into stripes.
  glm::vec2 operator()(glm::dvec3 point) const;
};

/// Which entity each face belongs to, by the models that they name as "*n".
class Placements {
 public:
  /// Refers to `map.entities`, and may add a warning.
  Placements(Lumps& lumps, Game game, const Table& faces, LitMap& map);

  const Entity& entity_of(int face) const { return entities_[owners_[face]]; }
  bool is_shown(int face) const { return !entity_of(face).is_hidden; }
  /// Empty unless it is shown.
  std::optional<lightmap::Rendering> rendering_of(int face) const {
    return is_shown(face) ? std::optional(entity_of(face).rendering) : std::nullopt;
  }

  /// Adds the surface of that face where its entity stands.
  void place(int face, lightmap::Surface surface, bool is_sky, lightmap::MeshBuilder& mesh) const;

 private:
  std::span<const Entity> entities_;
  std::vector<uint32_t> owners_;
};

/// A face's light styles: the numbers before the first that has all bits set.
template <class Number>
std::vector<int> styles_at(const ByteReader& record, size_t offset, size_t most) {
  std::vector<int> styles;
  for (size_t slot = 0; slot < most; ++slot) {
    const auto style = record.at<Number>(offset + slot * sizeof(Number));
    if (style == static_cast<Number>(-1)) break;
    styles.push_back(style);
  }
  return styles;
}

}  // namespace kiln::bsp
