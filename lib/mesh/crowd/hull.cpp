#include "kiln/mesh/crowd/hull.hpp"

#include <bit>
#include <cmath>

namespace kiln::mesh {
namespace {

/// A closed manifold. Lengths are in cells.
struct Skin {
  struct Vertex {
    vec3 position;
    uint32_t anchor;
    float mass = 1;  ///< How many were merged into it.
  };
  std::vector<Vertex> vertices;
  std::vector<Triangle> triangles;
};

/// Marching tetrahedra, with each vertex in the middle of its edge.
class March {
 public:
  explicit March(const Solid& solid) : solid_(solid), firsts_(solid.cells.size()) {
    for (size_t cell = 0; cell < firsts_.size(); ++cell) {
      if (solid.has(cell)) add_vertices(cell);
    }
    const std::array axes{solid.steps[0], solid.steps[1], solid.steps[3]};
    const int across = solid.steps[6];
    for (size_t cell = 0; cell + across < firsts_.size(); ++cell) {
      const auto differs = [&](int step) { return solid.has(cell + step) != solid.has(cell); };
      if (std::ranges::none_of(std::span(solid.steps).first(7), differs)) continue;
      for (int first = 0; first < 3; ++first) {
        const size_t second = cell + axes[first];
        cut({cell, second, second + axes[(first + 1) % 3], cell + across});
        cut({cell, second + axes[(first + 2) % 3], second, cell + across});
      }
    }
  }

  Skin take() && { return std::move(skin_); }

 private:
  struct First {
    uint32_t vertex = 0;
    uint32_t empty_neighbors = 0;
  };

  void add_vertices(size_t cell) {
    firsts_[cell] = {static_cast<uint32_t>(skin_.vertices.size()), ~solid_.neighbors(cell)};
    for (const int step : solid_.steps) {
      if (solid_.has(cell + step)) continue;
      skin_.vertices.push_back(
          {(solid_.center(cell) + solid_.center(cell + step)) / 2.0F, solid_.cells[cell]});
    }
  }

  uint32_t vertex_between(size_t in, size_t out) const {
    const auto way =
        std::ranges::find(solid_.steps, static_cast<int>(out - in)) - solid_.steps.begin();
    return firsts_[in].vertex + std::popcount(firsts_[in].empty_neighbors & ((1U << way) - 1));
  }

  /// The corners are in right-handed order.
  void cut(std::array<size_t, 4> corners) {
    // The filled ones move to the front, and each swap turns the tetrahedron inside out.
    bool is_mirrored = false;
    int filled = 0;
    for (int i = 0; i < 4; ++i) {
      if (!solid_.has(corners[i])) continue;
      is_mirrored ^= i != filled;
      std::swap(corners[i], corners[filled++]);
    }
    const auto on = [&](int in, int out) { return vertex_between(corners[in], corners[out]); };
    const auto add = [&](uint32_t a, uint32_t b, uint32_t c) {
      skin_.triangles.push_back(is_mirrored ? Triangle{a, c, b} : Triangle{a, b, c});
    };
    if (filled == 1) add(on(0, 1), on(0, 2), on(0, 3));
    if (filled == 3) add(on(0, 3), on(1, 3), on(2, 3));
    if (filled == 2) {
      add(on(0, 2), on(0, 3), on(1, 3));
      add(on(0, 2), on(1, 3), on(1, 2));
    }
  }

  const Solid& solid_;
  std::vector<First> firsts_;
  Skin skin_;
};

/// The neighbours of each vertex, as they were before a pass of merges.
class Rings {
 public:
  explicit Rings(const Skin& skin)
      : starts_(skin.vertices.size() + 2),
        rings_(3 * skin.triangles.size()),
        seen_by_(skin.vertices.size(), none) {
    for (const Triangle& triangle : skin.triangles) {
      for (const uint32_t vertex : triangle) ++starts_[vertex + 2];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (const Triangle& triangle : skin.triangles) {
      for (int i = 0; i < 3; ++i) rings_[starts_[triangle[i] + 1]++] = triangle[(i + 1) % 3];
    }
  }

  std::span<const uint32_t> of(uint32_t vertex) const {
    return std::span(rings_).subspan(starts_[vertex], starts_[vertex + 1] - starts_[vertex]);
  }

  /// The link condition. A tetrahedron meets it too, but has no vertex beyond those four.
  bool may_merge(uint32_t a, uint32_t b, Forest& heirs) {
    for (const uint32_t next : of(a)) seen_by_[heirs.root(next)] = a;
    int common = 0;
    bool has_more = false;
    for (const uint32_t next : of(b)) {
      const uint32_t heir = heirs.root(next);
      has_more |= heir != a && seen_by_[heir] != a && seen_by_[heir] != b;
      if (seen_by_[heir] != a) continue;
      seen_by_[heir] = b;
      ++common;
    }
    return common == 2 && has_more;
  }

 private:
  std::vector<uint32_t> starts_;
  std::vector<uint32_t> rings_;
  std::vector<uint32_t> seen_by_;  ///< A vertex of which each was last found to be a neighbour.
};

/// Merges pairs of neighbours that are less than `shortest` apart, where the surface stays a
/// manifold. It is far quicker than the simplifier, and enough for the first nine tenths.
void merge_pairs(Skin& skin, float shortest, std::span<const vec3> anchors) {
  std::vector<Skin::Vertex>& vertices = skin.vertices;
  Rings rings(skin);
  Forest heirs(vertices.size());
  std::vector<bool> is_merged(vertices.size());
  for (uint32_t a = 0; a < vertices.size(); ++a) {
    if (is_merged[a]) continue;
    uint32_t b = none;
    float least = shortest * shortest;
    for (const uint32_t other : rings.of(a)) {
      const float gap = length2(vertices[other].position - vertices[a].position);
      if (is_merged[other] || gap >= least) continue;
      if (!rings.may_merge(a, other, heirs)) continue;
      b = other;
      least = gap;
    }
    if (b == none) continue;
    Skin::Vertex& kept = vertices[a];
    const Skin::Vertex& gone = vertices[b];
    kept.mass += gone.mass;
    kept.position = mix(kept.position, gone.position, gone.mass / kept.mass);
    if (length2(anchors[gone.anchor] - kept.position) <
        length2(anchors[kept.anchor] - kept.position))
      kept.anchor = gone.anchor;
    heirs.attach(b, a);
    is_merged[a] = is_merged[b] = true;
  }
  for (Triangle& triangle : skin.triangles) {
    for (uint32_t& vertex : triangle) vertex = heirs.root(vertex);
  }
  std::erase_if(skin.triangles, [](const Triangle& triangle) {
    return triangle[0] == triangle[1] || triangle[1] == triangle[2] || triangle[2] == triangle[0];
  });
}

}  // namespace

Mesh hull_of(const Solid& solid, const Mesh& source, size_t triangles) {
  const std::vector<Triangle>& faces = source.primitives[0].triangles;
  std::vector<vec3> anchors(solid.anchors.size());
  std::ranges::transform(solid.anchors, anchors.begin(), [&](const Anchor& anchor) {
    return (point_at(source.points.corners(faces[anchor.triangle]), anchor.shares) - solid.origin) /
           solid.spacing;
  });
  Skin skin = March(solid).take();
  for (Skin::Vertex& vertex : skin.vertices) {
    // Not all the way to the source, so that a sheet keeps two sides. A lid over a hole stays.
    const vec3 to_source = anchors[vertex.anchor] - vertex.position;
    if (length2(to_source) < 4) vertex.position += 0.6F * to_source;
  }
  constexpr int most_passes = 16;
  float shortest = 1;
  for (int pass = 0; pass < most_passes && skin.triangles.size() > triangles; ++pass) {
    merge_pairs(skin, shortest, anchors);
    shortest *= 1.2F;
  }
  Mesh hull{.points = Points(source.points.format()), .joints = source.joints};
  std::vector<uint32_t> points(skin.vertices.size(), none);
  std::vector<float> row(source.points.format().size());
  for (Triangle& triangle : skin.triangles) {
    for (uint32_t& vertex : triangle) {
      if (points[vertex] == none) {
        const Anchor& anchor = solid.anchors[skin.vertices[vertex].anchor];
        blend_vertex(source.points, faces[anchor.triangle], anchor.shares, row);
        store(row, 0, solid.origin + skin.vertices[vertex].position * solid.spacing);
        points[vertex] = hull.points.append(row);
      }
      vertex = points[vertex];
    }
  }
  hull.primitives = {{none, std::move(skin.triangles)}};
  return hull;
}

}  // namespace kiln::mesh
