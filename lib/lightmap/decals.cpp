#include "kiln/lightmap/decals.hpp"

#include <glm/mat2x2.hpp>
#include <glm/matrix.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "kiln/core/error.hpp"
#include "kiln/lightmap/surface_tree.hpp"

namespace kiln::lightmap {
namespace {

using glm::vec2;
using glm::vec3;

constexpr size_t most_clipped = 1 << 23;

// In map units.
constexpr float first_lift = 0.125F;
constexpr float lift_per_order = 0.0625F;
constexpr float decal_reach = 5;
constexpr float least_area = 1e-3F;

scene::Corners corners_of(const Surface& surface, uint32_t triangle) {
  const auto [a, b, c] = surface.triangles[triangle];
  return {surface.vertices[a].position, surface.vertices[b].position, surface.vertices[c].position};
}

/// An overlay's quad, as seen along its normal.
class Stencil {
 public:
  explicit Stencil(const Overlay& overlay) : overlay_(overlay) {
    const auto& corners = overlay.corners;
    across_ = scene::unit_or(cross(overlay.normal, corners[2] - corners[0]), vec3(0));
    along_ = cross(overlay.normal, across_);
    for (size_t i = 0; i < 4; ++i) corners_[i] = flat(corners[i]);
    turn_ = determinant(glm::mat2(corners_[2] - corners_[0], corners_[3] - corners_[1]));
  }

  bool has_area() const { return std::isfinite(turn_) && std::abs(turn_) > least_area; }

  /// Sutherland and Hodgman, "Reentrant Polygon Clipping", 1974.
  std::vector<Vertex> clip(std::vector<Vertex> polygon) const {
    for (size_t edge = 0; edge < 4; ++edge) {
      std::vector<Vertex> kept;
      for (size_t i = 0; i < polygon.size(); ++i) {
        const Vertex& from = polygon[i];
        const Vertex& to = polygon[(i + 1) % polygon.size()];
        const float a = depth(edge, from.position);
        const float b = depth(edge, to.position);
        if (a >= 0) kept.push_back(from);
        // Always from the inside, so that two triangles cut their common edge at the same point.
        if (a > 0 && b < 0) kept.push_back(mix(from, to, a / (a - b)));
        if (a < 0 && b > 0) kept.push_back(mix(to, from, b / (b - a)));
      }
      polygon = std::move(kept);
    }
    return polygon;
  }

  /// Inverts the bilinear map by Newton's method, which for a parallelogram takes one step.
  vec2 texture_at(vec3 position) const {
    const auto blend = [](const std::array<vec2, 4>& values, vec2 at) {
      return glm::mix(glm::mix(values[0], values[1], at.x), glm::mix(values[3], values[2], at.x),
                      at.y);
    };
    vec2 at(0.5F);
    for (int step = 0; step < 6; ++step) {
      const glm::mat2 slopes(blend(corners_, {1, at.y}) - blend(corners_, {0, at.y}),
                             blend(corners_, {at.x, 1}) - blend(corners_, {at.x, 0}));
      const vec2 next = at + inverse(slopes) * (flat(position) - blend(corners_, at));
      if (!std::isfinite(next.x + next.y)) break;
      at = clamp(next, 0.0F, 1.0F);
    }
    return blend(overlay_.texture, at);
  }

 private:
  vec2 flat(vec3 point) const {
    const vec3 offset = point - overlay_.corners[0];
    return {dot(offset, across_), dot(offset, along_)};
  }

  /// Positive on the inner side of that edge.
  float depth(size_t edge, vec3 point) const {
    const vec2 start = corners_[edge];
    const float side =
        determinant(glm::mat2(corners_[(edge + 1) % 4] - start, flat(point) - start));
    return turn_ > 0 ? side : -side;
  }

  const Overlay& overlay_;
  vec3 across_{};
  vec3 along_{};
  std::array<vec2, 4> corners_{};
  float turn_ = 0;  ///< Twice the signed area.
};

/// Holds the new surfaces back, so that no picture lands on another.
class Painter {
 public:
  explicit Painter(Mesh& mesh) : mesh_(mesh) {
    for (int i = 0; i < std::ssize(mesh.materials); ++i) {
      if (mesh.materials[i].rendering == Rendering()) materials_.emplace(mesh.materials[i].name, i);
    }
  }

  void charge(size_t triangles) {
    clipped_ += triangles;
    if (clipped_ > most_clipped) {
      fail(ErrorKind::limit, "its overlays or decals lie on over 2^23 triangles");
    }
  }

  void paint(const Overlay& overlay, const Surface& below, std::span<const uint32_t> triangles) {
    const Stencil stencil(overlay);
    if (!stencil.has_area()) return;
    const float lift = first_lift + lift_per_order * static_cast<float>(overlay.order);
    Surface surface{.face = below.face,
                    .page = below.page,
                    .is_lit_by_vertex = below.is_lit_by_vertex,
                    .entity = below.entity};
    for (const uint32_t triangle : triangles) {
      const auto [a, b, c] = below.triangles[triangle];
      std::vector<Vertex> polygon =
          stencil.clip({below.vertices[a], below.vertices[b], below.vertices[c]});
      if (!add_fan(polygon, overlay.normal, surface)) continue;
      for (Vertex& vertex : polygon) {
        vertex.texture = stencil.texture_at(vertex.position);
        vertex.normal = scene::unit_or(vertex.normal, overlay.normal);
        vertex.position += vertex.normal * lift;
        vertex.alpha = 1;
        surface.vertices.push_back(vertex);
      }
    }
    if (surface.triangles.empty()) return;
    const auto [material, is_new] =
        materials_.try_emplace(overlay.material, mesh_.materials.size());
    if (is_new) mesh_.materials.push_back({overlay.material});
    surface.material = material->second;
    added_.push_back(std::move(surface));
  }

  void finish() && { std::ranges::move(added_, std::back_inserter(mesh_.surfaces)); }

 private:
  /// For vertices that are yet to be appended. False if none of it has area, seen along `normal`.
  static bool add_fan(std::span<const Vertex> polygon, vec3 normal, Surface& surface) {
    const auto first = static_cast<uint32_t>(surface.vertices.size());
    const size_t before = surface.triangles.size();
    for (uint32_t i = 2; i < polygon.size(); ++i) {
      const scene::Corners corners{polygon[0].position, polygon[i - 1].position,
                                   polygon[i].position};
      if (!(std::abs(dot(scene::area_normal(corners), normal)) > least_area)) continue;
      surface.triangles.push_back({first, first + i - 1, first + i});
    }
    return surface.triangles.size() > before;
  }

  Mesh& mesh_;
  std::map<std::string, int> materials_;
  std::vector<Surface> added_;
  size_t clipped_ = 0;
};

/// The ways in which a picture's x and y grow, in the plane of that triangle.
std::array<vec3, 2> decal_axes(const Decal& decal, const Surface& surface, uint32_t triangle,
                               vec3 normal) {
  const bool is_floor = std::abs(normal.z) > std::sqrt(0.5F);
  const vec3 down = is_floor ? cross(vec3(1, 0, 0), normal) : vec3(0, 0, -1);
  const vec3 right = normalize(cross(normal, down));
  const std::array upright{right, cross(right, normal)};
  if (!decal.follows_texture) return upright;
  const auto [a, b, c] = surface.triangles[triangle];
  const scene::Corners corners = corners_of(surface, triangle);
  const vec2 to_b = surface.vertices[b].texture - surface.vertices[a].texture;
  const vec2 to_c = surface.vertices[c].texture - surface.vertices[a].texture;
  const auto gradient = [&](int axis) {
    const vec3 level =
        (corners[1] - corners[0]) * to_c[axis] - (corners[2] - corners[0]) * to_b[axis];
    return scene::unit_or(cross(normal, level), upright.at(axis));
  };
  return {gradient(0), gradient(1)};
}

/// The decal in the plane of the nearest of these triangles. Empty if that is out of its reach.
std::optional<Overlay> lay_on(const Decal& decal, const Surface& surface,
                              std::span<const uint32_t> triangles) {
  const uint32_t nearest = std::ranges::min(triangles, {}, [&](uint32_t triangle) {
    return scene::foot_on(corners_of(surface, triangle), decal.origin).distance2;
  });
  const scene::Corners corners = corners_of(surface, nearest);
  const vec3 normal = normalize(scene::area_normal(corners));
  if (!(std::abs(dot(normal, decal.origin - corners[0])) <= decal_reach)) return std::nullopt;
  const auto [right, down] = decal_axes(decal, surface, nearest, normal);
  Overlay overlay{.material = decal.material,
                  .texture = {{{0, 0}, {0, 1}, {1, 1}, {1, 0}}},
                  .normal = normal,
                  .order = 4};  // Above Source's four orders of overlays.
  for (size_t i = 0; i < 4; ++i) {
    const vec2 offset = (overlay.texture[i] - 0.5F) * decal.size;
    overlay.corners[i] = decal.origin + right * offset.x + down * offset.y;
  }
  return overlay;
}

}  // namespace

void add_overlays(Mesh& mesh, std::span<const Overlay> overlays) {
  if (overlays.empty()) return;
  std::map<int, const Surface*> by_face;
  for (const Surface& surface : mesh.surfaces) by_face.emplace(surface.face, &surface);
  Painter painter(mesh);
  for (const Overlay& overlay : overlays) {
    for (const int face : overlay.faces) {
      const auto below = by_face.find(face);
      if (below == by_face.end()) continue;
      std::vector<uint32_t> all(below->second->triangles.size());
      std::iota(all.begin(), all.end(), 0);
      painter.charge(all.size());
      painter.paint(overlay, *below->second, all);
    }
  }
  std::move(painter).finish();
}

void add_decals(Mesh& mesh, std::span<const Decal> decals) {
  if (decals.empty()) return;
  // A face's own surface comes before the overlays on it.
  std::set<int> seen;
  std::vector<const Surface*> faces;
  for (const Surface& surface : mesh.surfaces) {
    if (seen.insert(surface.face).second) faces.push_back(&surface);
  }
  const SurfaceTree tree(faces);
  Painter painter(mesh);
  for (const Decal& decal : decals) {
    const float reach = length(decal.size) / 2 + decal_reach;
    std::map<uint32_t, std::vector<uint32_t>> near;
    for (const auto [surface, triangle] :
         tree.in_box({decal.origin - reach, decal.origin + reach})) {
      painter.charge(1);
      near[surface].push_back(triangle);
    }
    for (const auto& [surface, triangles] : near) {
      if (const std::optional<Overlay> overlay = lay_on(decal, *faces[surface], triangles)) {
        painter.paint(*overlay, *faces[surface], triangles);
      }
    }
  }
  std::move(painter).finish();
}

}  // namespace kiln::lightmap
