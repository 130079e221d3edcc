#include "kiln/mesh/junctions/snap.hpp"

#include <cmath>

#include "kiln/mesh/cracks.hpp"
#include "kiln/scene/assemble.hpp"
#include "kiln/scene/node_names.hpp"

namespace kiln::mesh {
namespace {

/// Many files bind a mesh only to the bones that move it. One that only the other side has is then
/// taken from there.
size_t joint_named(const Scene& model, Mesh& mesh, const std::string& bone) {
  const auto find_in = [&](const Mesh& owner) {
    return std::ranges::find(owner.joints, bone,
                             [&](const Joint& joint) { return model.nodes[joint.node].name; });
  };
  if (const auto own = find_in(mesh); own != mesh.joints.end()) return own - mesh.joints.begin();
  for (const Mesh& other : model.meshes) {
    const auto joint = find_in(other);
    if (joint == other.joints.end()) continue;
    mesh.joints.push_back(*joint);
    return mesh.joints.size() - 1;
  }
  fail(ErrorKind::invalid,
       "part {} is not bound to the bone '{}', which its junction follows; give both sides the "
       "same weights there",
       quoted_parts(model)[&mesh - model.meshes.data()], bone);
}

void store_weights(const Scene& model, Mesh& mesh, const NamedVertex& vertex, PointRow row) {
  const PointFormat& format = mesh.points.format();
  std::ranges::fill(row.subspan(format.joint(0), 2 * format.influences), 0.0F);
  int influence = 0;
  for (const auto& [bone, weight] : vertex.weights) {
    row[format.joint(influence)] = static_cast<float>(joint_named(model, mesh, bone));
    row[format.weight(influence++)] = weight;
  }
}

void store_offsets(const Scene& model, const Mesh& mesh, const NamedVertex& vertex, PointRow row) {
  std::ranges::fill(row.subspan(PointFormat::offset(0), 3 * mesh.targets.size()), 0.0F);
  for (const auto& [name, offset] : vertex.offsets) {
    const auto target = std::ranges::find(mesh.targets, name, &Target::name);
    if (target == mesh.targets.end()) {
      fail(ErrorKind::invalid, "part {} lacks the morph target '{}', which moves its junction",
           quoted_parts(model)[&mesh - model.meshes.data()], name);
    }
    store(row, PointFormat::offset(static_cast<int>(target - mesh.targets.begin())), offset);
  }
}

void note_changes(const NamedVertex& own, const NamedVertex& wanted, float tolerance,
                  std::set<std::string>& changes) {
  constexpr float noticeable = 0.02F;
  std::map<std::string_view, float> gaps(own.weights.begin(), own.weights.end());
  for (const auto& [bone, weight] : wanted.weights) gaps[bone] -= weight;
  if (std::ranges::any_of(gaps,
                          [](const auto& gap) { return std::abs(gap.second) > noticeable; })) {
    changes.insert("skin weights");
  }
  std::map<std::string, vec3> offsets = own.offsets;
  for (const auto& [target, offset] : wanted.offsets)
    offsets.try_emplace(target, 0).first->second -= offset;
  for (const auto& [target, gap] : offsets) {
    if (length(gap) > tolerance) changes.insert(fmt::format("morph target '{}'", target));
  }
}

}  // namespace

std::vector<Seal> snap(Scene& model, uint32_t mesh, const Border& border, std::span<const Fit> fits,
                       Warnings& warnings) {
  if (fits.empty()) return {};
  Mesh& part = model.meshes[mesh];
  const std::vector<uint32_t> firsts = welded_vertices(part.points, border.welds);
  if (border.placement != mat4(1)) {
    transform(part, border.placement);
    rehang_mesh(model, border.node, border.anchor);
  }
  std::vector<Seal> seals;
  std::vector<const NamedVertex*> wanted(part.points.size());
  std::set<std::string> changes;
  PointFormat format = part.points.format();
  for (const Fit& fit : fits) {
    Seal& seal = seals.emplace_back(Seal{fit.junction});
    for (size_t i = 0; i < fit.vertices.size(); ++i) {
      const NamedVertex& vertex = fit.junction->vertices[i];
      wanted[seal.points.emplace_back(border.points[fit.vertices[i]])] = &vertex;
      format.influences = std::max(format.influences, static_cast<int>(vertex.weights.size()));
      note_changes(border.vertices[fit.vertices[i]], vertex, border.tolerance, changes);
    }
  }
  part.points = reformatted(part.points, format);
  for (size_t point = 0; point < firsts.size(); ++point) {
    const NamedVertex* vertex = wanted[firsts[point]];
    if (vertex == nullptr) continue;
    const PointRow row = part.points[point];
    store(row, 0, vertex->position);
    if (vertex->normal != vec3(0)) store(row, format.normal(), vertex->normal);
    store_weights(model, part, *vertex, row);
    store_offsets(model, part, *vertex, row);
  }
  for (const std::string& what : changes) {
    warnings.push_back(fmt::format(
        "part {} differs from its junction in {}, and takes the junction's values there",
        border.part, what));
  }
  return seals;
}

}  // namespace kiln::mesh
