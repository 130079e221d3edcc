#include "kiln/mesh/stand_in.hpp"

#include <cmath>
#include <glm/matrix.hpp>
#include <optional>

#include "kiln/mesh/multi_mesh.hpp"
#include "kiln/mesh/simplify/simplifier.hpp"
#include "kiln/mesh/triangle_tree.hpp"

namespace kiln::mesh {
namespace {

/// A node's mesh, moved to about where it is at rest, and skinned even if it was rigid.
struct Piece {
  uint32_t node;
  Mesh mesh;
};

Piece make_piece(const Scene& model, uint32_t node, const mat4& instance,
                 std::span<const mat4> rest) {
  Mesh mesh = model.meshes[model.nodes[node].mesh];
  if (mesh.joints.empty()) {
    PointFormat format = mesh.points.format();
    format.influences = 1;
    mesh.points = reformatted(mesh.points, format);
    for (size_t i = 0; i < mesh.points.size(); ++i) mesh.points[i][format.weight(0)] = 1;
    mesh.joints = {{node, instance}};
  }
  const mat4 placement = rest[mesh.joints[0].node] * mesh.joints[0].inverse_bind;
  if (std::isnormal(determinant(placement))) transform(mesh, placement);
  return {node, std::move(mesh)};
}

bool is_ever_applied(const Scene& model, const Piece& piece, size_t target) {
  for (const Clip& clip : model.clips) {
    for (const Channel& channel : clip.channels) {
      if (channel.node != piece.node || channel.property != Property::weights) continue;
      for (const std::vector<float>* numbers : {&channel.values, &channel.slopes}) {
        for (size_t at = target; at < numbers->size(); at += channel.width()) {
          if ((*numbers)[at] != 0) return true;
        }
      }
    }
  }
  return piece.mesh.targets[target].weight != 0;
}

void append_piece(const Piece& piece, StandIn& whole) {
  Mesh& mesh = whole.mesh;
  const PointFormat& from = piece.mesh.points.format();
  const PointFormat& to = mesh.points.format();
  std::vector<uint32_t> joints;
  for (const Joint& joint : piece.mesh.joints) {
    joints.push_back(
        static_cast<uint32_t>(std::ranges::find(mesh.joints, joint) - mesh.joints.begin()));
    if (joints.back() == mesh.joints.size()) mesh.joints.push_back(joint);
  }
  const auto first = static_cast<uint32_t>(mesh.points.size());
  std::vector<float> row(to.size());
  store(row, to.normal(), vec3(0, 1, 0));
  SkinBlend skin;
  for (size_t point = 0; point < piece.mesh.points.size(); ++point) {
    const PointView source = piece.mesh.points[point];
    store(row, 0, load(source, 0));
    for (int target = 0; target < to.targets; ++target) {
      const auto [node, own] = whole.target_sources[target];
      if (node != piece.node) continue;
      store(row, PointFormat::offset(target),
            load(source, PointFormat::offset(static_cast<int>(own))));
    }
    for (int i = 0; i < from.influences; ++i) {
      skin.add(joints[static_cast<size_t>(source[from.joint(i)])], source[from.weight(i)]);
    }
    skin.flush(row, to);
    mesh.points.append(row);
  }
  for (const auto [a, b, c] : piece.mesh.triangles()) {
    mesh.primitives[0].triangles.push_back({first + a, first + b, first + c});
  }
}

StandIn join_pieces(const Scene& model, std::span<const Piece> pieces) {
  StandIn whole;
  // A vertex of so few stands for much of the body, and may need more bones than any did before.
  PointFormat format{.influences = 8};
  for (const Piece& piece : pieces) {
    format.influences = std::max(format.influences, piece.mesh.points.format().influences);
    for (size_t target = 0; target < piece.mesh.targets.size(); ++target) {
      if (is_ever_applied(model, piece, target))
        whole.target_sources.emplace_back(piece.node, target);
    }
  }
  format.targets = static_cast<int>(whole.target_sources.size());
  whole.mesh = {.points = Points(format), .primitives = {{}}};
  for (const Piece& piece : pieces) append_piece(piece, whole);
  return whole;
}

/// Welds the border vertices that stay together whenever they are looked at.
void close_borders(const Scene& model, StandIn& whole) {
  constexpr size_t moments = 32;
  Points& points = whole.mesh.points;
  const float size = points.bounds().diagonal();
  std::vector<uint32_t> border;
  std::vector<vec3> positions;
  for (const Edge edge : border_edges(whole.mesh)) {
    positions.push_back(points.position(border.emplace_back(edge.from)));
  }
  std::vector<Edge> pairs;
  for_each_near_pair(positions, 1e-5F * size,
                     [&](uint32_t i, uint32_t j) { pairs.push_back({border[i], border[j]}); });
  for (const Clip& clip : model.clips) {
    const size_t count = std::max<size_t>(2, moments / model.clips.size());
    for (size_t i = 1; i <= count && !pairs.empty(); ++i) {
      const double time = clip.duration() * static_cast<double>(i) / static_cast<double>(count);
      const std::vector<vec3> posed = whole.positions_in(model, pose_at(model, clip, time));
      std::erase_if(pairs, [&](Edge pair) {
        return distance(posed[pair.from], posed[pair.to]) > 1e-4F * size;
      });
    }
  }
  Forest welded(points.size());
  for (const Edge pair : pairs) welded.attach(pair.from, pair.to);
  for (Triangle& triangle : whole.mesh.primitives[0].triangles) {
    for (uint32_t& point : triangle) point = welded.root(point);
  }
}

void reduce(const Scene& model, Mesh& mesh, size_t triangles) {
  constexpr size_t pose_count = 8;
  const std::vector<SkinMatrices> poses =
      poses_for_reduction(model, mesh, telling_poses(model, pose_count, false));
  Surface surface(mesh);
  Simplifier simplifier(surface, {poses});
  simplifier.reduce(triangles, triangles - triangles / 10, Strictness::reckless);
  simplifier.reduce(triangles, 1, Strictness::reckless);
  mesh.primitives[0].triangles.clear();
  for (const Face& face : surface.faces()) {
    if (!face.alive) continue;
    for (const uint32_t point : face.points) surface.read_point(point, mesh.points[point]);
    mesh.primitives[0].triangles.push_back(face.points);
  }
}

/// The colour of the source, wherever that is nearest.
class ColorProbe {
 public:
  ColorProbe(std::span<const Piece> pieces, const Paints& paints) {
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
    tree_.emplace(all, triangles);
  }

  /// Its alpha says how much it should count: hardly at all in a hole of the texture.
  vec4 seen_from(vec3 point) const {
    const TriangleTree::Hit hit = tree_->nearest(point);
    const Source& source = sources_[hit.triangle];
    const vec4 color = color_at(*source.points, *source.triangle, hit.foot.shares, *source.paint);
    return {vec3(color), color.a < source.paint->alpha_cutoff ? 1e-3F : 1};
  }

 private:
  struct Source {
    const Points* points;
    const Triangle* triangle;
    const Paint* paint;
  };
  std::vector<Source> sources_;
  std::optional<TriangleTree> tree_;
};

/// Each vertex takes the mean over its faces, by nearness. The source is looked for from a little
/// outside, so that armour wins over the body beneath.
std::vector<vec3> sample_colors(const Mesh& mesh, const ColorProbe& probe) {
  constexpr double sample_count = 20000;
  const std::vector<Triangle>& triangles = mesh.primitives[0].triangles;
  const int steps = static_cast<int>(
      std::ceil(std::sqrt(2 * sample_count / static_cast<double>(triangles.size()))));
  std::vector<glm::dvec4> sums(mesh.points.size(), glm::dvec4(0));
  for (const Triangle& triangle : triangles) {
    const Corners at = mesh.points.corners(triangle);
    const dvec3 normal = area_normal<dvec3>({at[0], at[1], at[2]});
    const double area = std::max(length(normal), 1e-100);
    const vec3 lift = normal * (0.1 / std::sqrt(area));
    for (int i = 0; i < steps; ++i) {
      for (int j = 0; i + j < steps; ++j) {
        const vec3 shares = (vec3(i, j, steps - 1 - i - j) + 1.0F / 3) / static_cast<float>(steps);
        const glm::dvec4 color = probe.seen_from(point_at(at, shares) + lift);
        for (int k = 0; k < 3; ++k) {
          sums[triangle[k]] +=
              glm::dvec4(dvec3(color), 1) * (color.a * area * shares[k] * shares[k]);
        }
      }
    }
  }
  std::vector<vec3> colors;
  colors.reserve(sums.size());
  for (const glm::dvec4& sum : sums) colors.emplace_back(clamp(dvec3(sum) / sum.a, 0.0, 1.0));
  return colors;
}

}  // namespace

std::vector<vec3> StandIn::positions_in(const Scene& model, const Pose& pose) const {
  const SkinMatrices skin = skin_matrices(mesh, global_matrices(model, pose));
  std::vector<float> weights;
  weights.reserve(target_sources.size());
  for (const auto& [node, target] : target_sources) weights.push_back(pose.weights[node][target]);
  std::vector<vec3> positions(mesh.points.size());
  for (size_t i = 0; i < positions.size(); ++i) {
    positions[i] = posed_position(mesh.points[i], mesh.points.format(), weights, skin);
  }
  return positions;
}

StandIn make_stand_in(const Scene& model, const Paints& paints, size_t triangles) {
  const std::vector<mat4> rest = global_matrices(model, rest_pose(model));
  std::vector<Piece> pieces;
  for (uint32_t node = 0; node < model.nodes.size(); ++node) {
    if (model.nodes[node].mesh == none) continue;
    for (const mat4& instance : model.nodes[node].placements()) {
      pieces.push_back(make_piece(model, node, instance, rest));
    }
  }
  StandIn whole = join_pieces(model, pieces);
  Repairs ignored;
  mend(whole.mesh, ignored);
  if (whole.mesh.triangle_count() > triangles) {
    close_borders(model, whole);
    mend(whole.mesh, ignored);
  }
  if (whole.mesh.triangle_count() > triangles) reduce(model, whole.mesh, triangles);
  if (whole.mesh.triangle_count() == 0)
    fail(ErrorKind::invalid, "no triangle has any area at rest");
  compact(whole.mesh);
  whole.colors = sample_colors(whole.mesh, ColorProbe(pieces, paints));
  return whole;
}

}  // namespace kiln::mesh
