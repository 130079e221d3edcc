#include "kiln/mesh/reduction.hpp"

#include <cmath>

#include "kiln/core/parallel.hpp"
#include "kiln/mesh/cracks.hpp"
#include "kiln/mesh/multi_mesh.hpp"

namespace kiln::mesh {
namespace {

double longest_axis(const mat4& matrix) {
  return std::max({length(dvec3(matrix[0])), length(dvec3(matrix[1])), length(dvec3(matrix[2]))});
}

std::vector<Edge> welds_of(const Part& part) {
  std::vector<uint32_t> sealed;
  for (const Seal& seal : part.seals)
    sealed.insert(sealed.end(), seal.points.begin(), seal.points.end());
  return hairline_cracks(*part.mesh, sealed);
}

/// Pins each junction's vertices, and returns which those are.
std::vector<std::vector<uint32_t>> pin(Surface& surface, std::span<const Seal> seals) {
  std::vector<std::vector<uint32_t>> pinned;
  Forest touching(surface.vertices().size());
  for (const Seal& seal : seals) {
    std::vector<uint32_t>& vertices = pinned.emplace_back();
    for (const uint32_t point : seal.points) {
      vertices.push_back(surface.level_vertex_of(point));
      touching.attach(vertices.back(), vertices.front());
    }
  }
  for (const std::vector<uint32_t>& vertices : pinned) {
    for (const uint32_t vertex : vertices) surface.pin(vertex, touching.root(vertex));
  }
  return pinned;
}

std::vector<const Paint*> paints_of(const Mesh& mesh, const Paints& paints) {
  std::vector<const Paint*> own;
  own.reserve(mesh.primitives.size());
  for (const Primitive& primitive : mesh.primitives) own.push_back(&paint_of(primitive, paints));
  return own;
}

}  // namespace

std::vector<Part> parts_of(const Scene& model, std::span<const std::vector<Seal>> seals) {
  constexpr size_t poses_from_clips = 4;
  const std::vector<std::vector<mat4>> poses = telling_poses(model, poses_from_clips, true);
  const std::vector<mat4> at_rest = global_matrices(model, rest_pose(model));
  std::vector<Part> parts(model.meshes.size(), {.size = 0, .copies = 0});
  for (size_t i = 0; i < model.nodes.size(); ++i) {
    const Node& node = model.nodes[i];
    if (node.mesh == none) continue;
    Part& part = parts[node.mesh];
    for (const mat4& placement : node.placements()) {
      part.size = std::max(part.size, longest_axis(at_rest[i] * placement));
      ++part.copies;
    }
  }
  parallel_for(parts.size(), [&](size_t i) {
    const Mesh& mesh = model.meshes[i];
    Part& part = parts[i];
    if (!mesh.joints.empty()) {
      const auto joint = static_cast<size_t>(mesh.points[0][mesh.points.format().joint(0)]);
      part.size = longest_axis(skin_matrices(mesh, at_rest)[joint]);
    }
    // What is not shown at rest may be shown later, and at any size.
    part = {&mesh, seals[i], poses_for_reduction(model, mesh, poses),
            std::isnormal(part.size) ? part.size : 1, std::max<size_t>(1, part.copies)};
  });
  return parts;
}

struct Reduction::Work {
  const Part& part;
  Surface surface;
  std::vector<std::vector<uint32_t>> pinned;
  Simplifier simplifier;

  // Most of the poses are guesses, and far bolder than what is usually seen.
  Work(const Part& source, const Paints& paints, bool geomorphs)
      : part(source),
        surface(*part.mesh, welds_of(part), paints_of(*part.mesh, paints)),
        pinned(pin(surface, part.seals)),
        simplifier(surface, {.poses = part.poses, .pose_weight = 0.2, .geomorphs = geomorphs}) {}

  void follow_junctions(size_t level) {
    for (size_t i = 0; i < pinned.size(); ++i) {
      const Junction& junction = *part.seals[i].junction;
      const std::vector<uint32_t>& counts = junction.counts;
      for (size_t step = counts[0] - counts[level - 1]; step < counts[0] - counts[level]; ++step) {
        const uint32_t removed = surface.heir_of_vertex(pinned[i][junction.collapses[step].from]);
        const uint32_t kept = surface.heir_of_vertex(pinned[i][junction.collapses[step].to]);
        if (removed != kept) simplifier.force(removed, kept);
      }
    }
  }
};

Reduction::Reduction(std::span<const Part> parts, const Paints& paints, bool geomorphs)
    : works_(parts.size()) {
  parallel_for(parts.size(),
               [&](size_t i) { works_[i] = std::make_unique<Work>(parts[i], paints, geomorphs); });
  for (const Part& part : parts) source_triangles_ += part.copies * part.mesh->triangle_count();
}

Reduction::~Reduction() = default;

Surface& Reduction::surface(size_t part) { return works_[part]->surface; }

size_t Reduction::advance(double ratio) {
  ++level_;
  std::vector<Simplifier::Partner> partners;
  partners.reserve(works_.size());
  for (const std::unique_ptr<Work>& work : works_) {
    work->follow_junctions(level_);
    partners.push_back(
        {&work->simplifier, work->part.size / work->surface.scale(), work->part.copies});
  }
  const double exact = ratio * static_cast<double>(source_triangles_);
  const size_t target = std::max<size_t>(1, std::llround(exact));
  const auto least = static_cast<size_t>(std::max(1.0, std::ceil(exact - slack_of(exact))));
  Simplifier::reduce_together(partners, target, least, Strictness::loose);
  return target;
}

}  // namespace kiln::mesh
