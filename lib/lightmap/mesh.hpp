#pragma once

#include <glm/mat3x3.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include <array>
#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

// A map's drawn geometry, in the map's own units and axes (Z up).
namespace kiln::lightmap {

struct Vertex {
  glm::vec3 position{};
  glm::vec3 normal{};  ///< If zero, it is taken from the triangles.
  glm::vec2 texture{};
  /// On the surface's page, in 0..1. Until it has a page: in luxels, from the centre of the first.
  glm::vec2 lightmap{};
  /// Display values in 0..1, for surfaces that are lit by vertex. Quake 3 has them on all.
  glm::vec3 light{};
  float alpha = 1;  ///< For materials that blend by it, as terrain does.
};

/// Exact at both ends and between equal points, so that seams and collapsed edges stay closed.
Vertex mix(const Vertex& a, const Vertex& b, float t);

/// Counter-clockwise, seen from the front.
using Triangle = std::array<uint32_t, 3>;

/// What one face of the map draws.
struct Surface {
  std::vector<Vertex> vertices;
  std::vector<Triangle> triangles;
  int face = 0;
  int material = 0;
  std::optional<int> page;
  bool is_lit_by_vertex = false;
  uint32_t entity = 0;  ///< In the map's entities, of which the first is the world.
};

/// A convex polygon whose corners run clockwise. Corners along a straight edge mend T-junctions
/// with the neighbours, so each is used, and by no triangle without area.
Surface polygon_surface(std::vector<Vertex> corners);

/// Source's displacement: a square grid over a quad, each point moved by its offset. Rows advance
/// from the first corner to the second, and columns from the first to the last.
Surface displaced_surface(std::span<const Vertex, 4> corners, std::span<const glm::vec3> offsets);

/// Quake 3's patch: rows of control points, odd in both counts, of which each 3 x 3 is a quadratic
/// Bezier piece. A piece becomes `steps` x `steps` quads.
Surface patch_surface(std::span<const Vertex> controls, int columns, int steps);

/// What an entity or a face's flags say about drawing, on top of what the material says.
struct Rendering {
  float opacity = 1;
  bool adds = false;
  bool tests_alpha = false;
  bool is_unlit = false;  ///< The engine ignores the lightmap, if there is one.
  auto operator<=>(const Rendering&) const = default;
};

struct Material {
  std::string name;
  /// The texture's size where the map does not give it and texture coordinates depend on it.
  std::optional<glm::ivec2> assumed_size;
  Rendering rendering;
};

struct Mesh {
  std::vector<Material> materials;
  std::vector<Surface> surfaces;
  std::vector<Surface> sky;    ///< The faces through which the sky is seen.
  size_t mended_vertices = 0;  ///< Those that held NaN or infinity.

  size_t triangle_count() const;
};

/// Collects surfaces, and lets none through that a renderer would trip over.
class MeshBuilder {
 public:
  /// The index of the material with that name and rendering, which is added if it is new.
  int material(Material material);

  /// Turns the surface, and moves it by `origin`. Drops triangles without area or without a finite
  /// position, and the vertices that this leaves unused; other coordinates that are not finite
  /// become 0.
  void add(Surface surface, glm::vec3 origin, const glm::mat3& rotation = glm::mat3(1),
           bool is_sky = false);

  Mesh finish() && { return std::move(mesh_); }

 private:
  Mesh mesh_;
  std::map<std::pair<std::string, Rendering>, int> material_indices_;
};

}  // namespace kiln::lightmap
