#include "kiln/mesh/crowd/figure.hpp"

#include <cmath>
#include <glm/matrix.hpp>
#include <optional>

#include "kiln/scene/mend.hpp"

namespace kiln::mesh {
namespace {

/// The nodes' global matrices in the pose to which the largest skin was bound. The nodes may rest
/// in another, and a helmet would then lie beside its head.
std::vector<mat4> bind_stance(const Scene& model) {
  std::vector<mat4> stance = global_matrices(model, rest_pose(model));
  const Mesh* body = nullptr;
  for (const Node& node : model.nodes) {
    if (node.mesh == none || model.meshes[node.mesh].joints.empty()) continue;
    const Mesh& mesh = model.meshes[node.mesh];
    if (body == nullptr || mesh.triangle_count() > body->triangle_count()) body = &mesh;
  }
  if (body == nullptr) return stance;
  const SkinMatrices at_rest = skin_matrices(*body, stance);
  // From where a joint rests to where it was bound. What hangs from it goes along.
  std::vector<std::optional<mat4>> shifts(stance.size());
  for (size_t joint = 0; joint < at_rest.size(); ++joint) {
    const mat4 shift = at_rest[0] * inverse(at_rest[joint]);
    if (std::isnormal(determinant(shift))) shifts[body->joints[joint].node] = shift;
  }
  for (uint32_t node = 0; node < stance.size(); ++node) {
    uint32_t bound = node;
    while (bound != none && !shifts[bound]) bound = model.nodes[bound].parent;
    if (bound != none) stance[node] = shifts[bound].value_or(mat4(1)) * stance[node];
  }
  return stance;
}

Piece make_piece(const Scene& model, uint32_t node, const mat4& instance,
                 std::span<const mat4> stance) {
  Mesh mesh = model.meshes[model.nodes[node].mesh];
  if (mesh.joints.empty()) {
    PointFormat format = mesh.points.format();
    format.influences = 1;
    mesh.points = reformatted(mesh.points, format);
    for (size_t i = 0; i < mesh.points.size(); ++i) mesh.points[i][format.weight(0)] = 1;
    mesh.joints = {{node, instance}};
  }
  const mat4 placement = stance[mesh.joints[0].node] * mesh.joints[0].inverse_bind;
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

void append_piece(const Piece& piece, Figure& whole) {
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

}  // namespace

std::vector<Piece> pieces_of(const Scene& model) {
  const std::vector<mat4> stance = bind_stance(model);
  std::vector<Piece> pieces;
  for (uint32_t node = 0; node < model.nodes.size(); ++node) {
    if (model.nodes[node].mesh == none) continue;
    for (const mat4& instance : model.nodes[node].placements()) {
      pieces.push_back(make_piece(model, node, instance, stance));
    }
  }
  return pieces;
}

std::vector<vec3> Moment::positions_of(const Points& points) const {
  std::vector<vec3> positions(points.size());
  for (size_t i = 0; i < positions.size(); ++i) {
    positions[i] = posed_position(points[i], points.format(), weights, skin);
  }
  return positions;
}

Moment Figure::moment(const Scene& model, const Pose& pose) const {
  Moment moment{skin_matrices(mesh, global_matrices(model, pose))};
  moment.weights.reserve(target_sources.size());
  for (const auto& [node, own] : target_sources) moment.weights.push_back(pose.weights[node][own]);
  return moment;
}

Figure join_pieces(const Scene& model, std::span<const Piece> pieces) {
  Figure whole;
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
  Repairs ignored;
  mend(whole.mesh, ignored);
  return whole;
}

void close_borders(const Scene& model, Figure& whole) {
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
      const std::vector<vec3> posed =
          whole.moment(model, pose_at(model, clip, time)).positions_of(points);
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
  Repairs ignored;
  mend(whole.mesh, ignored);
}

void blend_vertex(const Points& points, const Triangle& triangle, vec3 shares, PointRow row) {
  const PointFormat& format = points.format();
  std::ranges::fill(row, 0.0F);
  SkinBlend skin;
  for (int corner = 0; corner < 3; ++corner) {
    const PointView from = points[triangle[corner]];
    for (size_t at = 0; at < format.joint(0); ++at) row[at] += from[at] * shares[corner];
    skin.add(from, format, shares[corner]);
  }
  skin.flush(row, format);
  store(row, format.normal(), vec3(0, 1, 0));
}

}  // namespace kiln::mesh
