#include "kiln/mesh/crowd/colors.hpp"

#include <cmath>

namespace kiln::mesh {
namespace {

constexpr float hole_weight = 1e-3F;

/// A weighted mean of values from 0 to 1.
struct Mix {
  dvec3 sum{0};
  double weight = 0;

  void add(vec3 value, double share) {
    sum += dvec3(value) * share;
    weight += share;
  }
  vec3 mean() const { return clamp(sum / weight, 0.0, 1.0); }
};

dvec3 exact_normal(const Corners& at) { return area_normal<dvec3>({at[0], at[1], at[2]}); }

/// Cuts a triangle into `steps` squared that are alike, and visits each.
void for_each_tile(const Corners& at, int steps, const auto& visit) {
  const auto node = [&](int i, int j) {
    return point_at(at, vec3(i, j, steps - i - j) / static_cast<float>(steps));
  };
  for (int i = 0; i < steps; ++i) {
    for (int j = 0; i + j < steps; ++j) {
      visit(Corners{node(i + 1, j), node(i, j + 1), node(i, j)});
      if (i + j + 1 < steps) visit(Corners{node(i, j + 1), node(i + 1, j), node(i + 1, j + 1)});
    }
  }
}

/// A small part of a face.
struct ColorPatch {
  vec3 shares;
  vec3 color;
  double weight;
  float spread;  ///< The contrast among its samples.
};

/// From about `steps` squared samples.
std::vector<ColorPatch> patches_of(const Corners& at, const ColorProbe& probe, int steps) {
  constexpr vec3 middle(1.0F / 3);
  const dvec3 normal = exact_normal(at);
  const vec3 lift = normal * (0.35 / std::sqrt(std::max(length(normal), 1e-100)));
  const int patch_steps = std::min(steps, 4);
  std::vector<ColorPatch> patches;
  for_each_tile(
      {vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1)}, patch_steps, [&](const Corners& patch) {
        Mix mix;
        Box range;
        for_each_tile(patch, steps / patch_steps, [&](const Corners& tile) {
          const vec4 color = probe.seen_at(point_at(at, point_at(tile, middle)), lift);
          mix.add(color, color.a);
          range.add(color);
        });
        patches.push_back(
            {point_at(patch, middle), mix.mean(), mix.weight, contrast(range.low, range.high)});
      });
  return patches;
}

FaceColors colors_of(std::span<const ColorPatch> patches) {
  std::vector<double> discords(patches.size());
  double total = 0;
  for (size_t i = 0; i < patches.size(); ++i) {
    total += patches[i].weight;
    for (const ColorPatch& other : patches)
      discords[i] += other.weight * contrast(patches[i].color, other.color);
  }
  const auto least = std::ranges::min_element(discords);
  const vec3 typical = patches[least - discords.begin()].color;
  const auto is_odd = [&](const ColorPatch& patch) {
    return contrast(patch.color, typical) > border_contrast;
  };
  // Odd patches that lie to one side are beyond a border. Those that lie all over are a pattern.
  std::array<Mix, 2> places;
  for (const ColorPatch& patch : patches)
    places[is_odd(patch) ? 1 : 0].add(patch.shares, patch.weight);
  const float apart = places[1].weight > 0 ? distance(places[0].mean(), places[1].mean()) : 0;
  const float odd_weight = 1 - glm::smoothstep(0.2F, 0.35F, apart);
  // A patch that the border cuts may have nearly the typical mean, but would tint its corner.
  float least_spread = 1;
  for (const ColorPatch& patch : patches) {
    if (!is_odd(patch)) least_spread = std::min(least_spread, patch.spread);
  }
  std::array<Mix, 3> corners;
  for (const ColorPatch& patch : patches) {
    const bool is_cut = patch.spread > least_spread + border_contrast;
    const double weight = patch.weight * (is_odd(patch) || is_cut ? odd_weight : 1);
    for (int i = 0; i < 3; ++i)
      corners[i].add(patch.color, weight * patch.shares[i] * patch.shares[i]);
  }
  const auto deviation = static_cast<float>(*least / total);
  return {.corners = {corners[0].mean(), corners[1].mean(), corners[2].mean()},
          .mottle = std::min(2 * deviation * odd_weight, border_contrast),
          .error = deviation * (1 - 0.7F * odd_weight)};
}

/// Corners at one point share a vertex if their contrast is at most `blend`, or more where
/// both are mottled: the faces of a striped shirt differ only by chance.
Coloring share_vertices(const Mesh& mesh, std::span<const FaceColors> faces, float blend) {
  Coloring coloring{mesh.primitives[0].triangles};
  std::vector<Mix> mixes;
  std::vector<float> mottles;
  std::vector<std::vector<uint32_t>> vertices(mesh.points.size());
  for (size_t face = 0; face < faces.size(); ++face) {
    Triangle& triangle = coloring.triangles[face];
    const double area = std::max(length(exact_normal(mesh.points.corners(triangle))), 1e-100);
    for (int i = 0; i < 3; ++i) {
      const auto gap = [&](uint32_t vertex) {
        return contrast(mixes[vertex].mean(), faces[face].corners[i]) -
               std::min(mottles[vertex], faces[face].mottle);
      };
      std::vector<uint32_t>& own = vertices[triangle[i]];
      uint32_t vertex = own.empty() ? none : std::ranges::min(own, {}, gap);
      if (vertex == none || gap(vertex) > blend) {
        vertex = own.emplace_back(mixes.size());
        mixes.emplace_back();
        mottles.push_back(faces[face].mottle);
      }
      mixes[vertex].add(faces[face].corners[i], area);
      triangle[i] = vertex;
    }
  }
  // The vertices of a point are equal in every frame. Side by side, they compress.
  std::vector<uint32_t> places(mixes.size());
  for (uint32_t point = 0; point < vertices.size(); ++point) {
    for (const uint32_t vertex : vertices[point]) {
      places[vertex] = coloring.points.size();
      coloring.points.push_back(point);
      coloring.colors.push_back(mixes[vertex].mean());
    }
  }
  for (Triangle& triangle : coloring.triangles) {
    for (uint32_t& vertex : triangle) vertex = places[vertex];
  }
  return coloring;
}

}  // namespace

ColorProbe::ColorProbe(std::span<const Piece> pieces, const Paints& paints) {
  Points all;
  std::vector<Triangle> triangles;
  for (const Piece& piece : pieces) {
    const uint32_t first = all.append(reformatted(piece.mesh.points, {}).values());
    for (const Primitive& primitive : piece.mesh.primitives) {
      for (const Triangle& own : primitive.triangles) {
        triangles.push_back({first + own[0], first + own[1], first + own[2]});
        sources_.push_back({&piece.mesh.points, &own, &paint_of(primitive, paints)});
      }
    }
  }
  tree_.emplace(all, std::move(triangles));
}

vec4 ColorProbe::color_of(const TriangleTree::Hit& hit) const {
  const Source& source = sources_[hit.triangle];
  const vec4 color = color_at(*source.points, *source.triangle, hit.foot.shares, *source.paint);
  return {clamp(vec3(color), 0.0F, 1.0F), color.a < source.paint->alpha_cutoff ? hole_weight : 1};
}

vec4 ColorProbe::seen_at(vec3 point, vec3 lift) const {
  const auto is_opaque = [&](const TriangleTree::Hit& hit) { return color_of(hit).a == 1; };
  const std::optional<TriangleTree::Hit> hit =
      tree_->first_front(point + lift, point - lift, is_opaque);
  return color_of(hit ? *hit : tree_->nearest(point));
}

// The square root is near enough to sRGB's curve.
float contrast(vec3 a, vec3 b) { return std::sqrt(length2(sqrt(a) - sqrt(b)) / 3); }

std::vector<FaceColors> face_colors(const Mesh& mesh, const ColorProbe& probe, size_t samples) {
  const std::vector<Triangle>& triangles = mesh.primitives[0].triangles;
  const auto steps = static_cast<int>(
      std::ceil(std::sqrt(static_cast<double>(samples) / static_cast<double>(triangles.size()))));
  std::vector<FaceColors> colors(triangles.size());
  double area = 1e-100;
  for (const Triangle& triangle : triangles)
    area += length(exact_normal(mesh.points.corners(triangle)));
  std::ranges::transform(triangles, colors.begin(), [&](const Triangle& triangle) {
    const Corners at = mesh.points.corners(triangle);
    FaceColors face = colors_of(patches_of(at, probe, steps));
    face.share = static_cast<float>(length(exact_normal(at)) / area);
    return face;
  });
  return colors;
}

Coloring color_mesh(const Mesh& mesh, std::span<const FaceColors> faces) {
  // Every vertex is stored in every frame. A fine mesh blurs little, and splits only its starkest.
  constexpr size_t most_splits = 1000;
  Coloring coloring;
  for (const float blend : {border_contrast, 0.25F, 0.5F, 2.0F}) {
    coloring = share_vertices(mesh, faces, blend);
    if (coloring.points.size() <= mesh.points.size() + most_splits) break;
  }
  return coloring;
}

}  // namespace kiln::mesh
