#include "kiln/mesh/multi_mesh.hpp"

#include <cmath>
#include <glm/matrix.hpp>

#include "kiln/core/parallel.hpp"
#include "kiln/mesh/cracks.hpp"
#include "kiln/mesh/point_order.hpp"
#include "kiln/mesh/simplify/simplifier.hpp"
#include "kiln/mesh/triangle_tree.hpp"

namespace kiln::mesh {
namespace {

/// How far a level may be from the count that it aims at.
double slack_of(double target) { return std::max(2.0, 0.02 * target); }

/// Follows a reduction, and turns what changed between two levels into points and geomorphs.
/// Its indices are those of points, and leave no room for slots.
class Recorder {
 public:
  Recorder(const Mesh& source, Surface& surface)
      : surface_(surface), multi_{source.points}, stored_(source.points.size()) {
    std::iota(stored_.begin(), stored_.end(), 0);
    Level& level = multi_.levels.emplace_back(Level{.target = source.triangle_count()});
    for (const Primitive& primitive : source.primitives)
      level.triangles.push_back(primitive.triangles);
  }

  /// Ends the level at hand with the surface as it is now, which begins the next.
  void add_level(size_t target) {
    std::vector<uint32_t> ends(stored_.size(), none);
    std::vector<float> row(surface_.format().size());
    const auto store_heir = [&](uint32_t point) {
      const uint32_t heir = surface_.heir_of_point(point);
      if (ends[heir] != none) return ends[heir];
      if (!has_changed(heir)) return ends[heir] = stored_[heir];
      surface_.read_point(heir, row);
      return ends[heir] = multi_.points.append(row);
    };
    Level next{.target = target};
    next.triangles.resize(multi_.levels.back().triangles.size());
    for (const Face& face : surface_.faces()) {
      if (!face.alive) continue;
      next.triangles[face.primitive].push_back(
          {store_heir(face.points[0]), store_heir(face.points[1]), store_heir(face.points[2])});
    }
    // Points whose faces all die get an end below, but are not drawn in the next level.
    std::vector<uint32_t> next_stored = ends;
    for (uint32_t point = 0; point < stored_.size(); ++point) {
      if (stored_[point] == none || !has_changed(point)) continue;
      multi_.levels.back().geomorphs.push_back({stored_[point], store_heir(point)});
    }
    multi_.levels.back().points = static_cast<uint32_t>(multi_.points.size());
    next.points = multi_.levels.back().points;
    multi_.levels.push_back(std::move(next));
    stored_ = std::move(next_stored);
    surface_.begin_level();
  }

  MultiMesh take() && {
    multi_.levels.back().points = static_cast<uint32_t>(multi_.points.size());
    return std::move(multi_);
  }

 private:
  bool has_changed(uint32_t point) const {
    return surface_.vertex(surface_.level_vertex_of(point)).changed;
  }

  Surface& surface_;
  MultiMesh multi_;
  /// Where each point of the surface is in the array; `none` if the level at hand does not draw it.
  std::vector<uint32_t> stored_;
};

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

MultiMesh reduce(const Mesh& source, std::span<const double> ratios,
                 std::span<const SkinMatrices> poses, std::span<const Seal> seals) {
  std::vector<uint32_t> sealed;
  for (const Seal& seal : seals)
    sealed.insert(sealed.end(), seal.points.begin(), seal.points.end());
  Surface surface(source, hairline_cracks(source, sealed));
  Recorder recorder(source, surface);
  const std::vector<std::vector<uint32_t>> pinned = pin(surface, seals);
  // Most of the poses are guesses, and far bolder than what is usually seen.
  Simplifier simplifier(surface, {.poses = poses, .pose_weight = 0.2, .geomorphs = true});
  for (size_t level = 1; level < ratios.size(); ++level) {
    for (size_t i = 0; i < seals.size(); ++i) {
      const Junction& junction = *seals[i].junction;
      const std::vector<uint32_t>& counts = junction.counts;
      for (size_t step = counts[0] - counts[level - 1]; step < counts[0] - counts[level]; ++step) {
        const uint32_t removed = surface.heir_of_vertex(pinned[i][junction.collapses[step].from]);
        const uint32_t kept = surface.heir_of_vertex(pinned[i][junction.collapses[step].to]);
        if (removed != kept) simplifier.force(removed, kept);
      }
    }
    const double exact = ratios[level] * static_cast<double>(source.triangle_count());
    const size_t target = std::max<size_t>(1, std::llround(exact));
    const auto least = static_cast<size_t>(std::max(1.0, std::ceil(exact - slack_of(exact))));
    simplifier.reduce(target, least, Strictness::loose);
    recorder.add_level(target);
  }
  return std::move(recorder).take();
}

void measure_errors(MultiMesh& multi) {
  const auto triangles_of = [&](size_t level) {
    std::vector<Triangle> all;
    for (const auto& list : multi.levels[level].triangles)
      all.insert(all.end(), list.begin(), list.end());
    return all;
  };
  const TriangleTree source(multi.points, triangles_of(0));
  parallel_for(multi.levels.size() - 1, [&](size_t i) {
    const std::vector<Triangle> triangles = triangles_of(i + 1);
    if (triangles.empty()) return;
    multi.levels[i + 1].error = largest_distance(source, TriangleTree(multi.points, triangles));
  });
}

}  // namespace

size_t Level::triangle_count() const {
  size_t count = 0;
  for (const std::vector<Triangle>& list : triangles) count += list.size();
  return count;
}

bool Level::is_on_target() const {
  const auto aim = static_cast<double>(target);
  return std::abs(static_cast<double>(triangle_count()) - aim) <= slack_of(aim);
}

MultiMesh build_multi_mesh(const Mesh& source, std::span<const double> ratios,
                           std::span<const SkinMatrices> poses, std::span<const Seal> seals) {
  MultiMesh multi = reduce(source, ratios, poses, seals);
  measure_errors(multi);
  lay_out(multi);
  for (const Seal& seal : seals) multi.junctions.push_back(seal.junction);
  return multi;
}

Mesh level_mesh(const Mesh& source, const MultiMesh& multi, size_t level) {
  const Level& wanted = multi.levels[level];
  Mesh mesh{source.name, multi.points, {}, source.targets, source.joints, source.passthrough};
  for (size_t i = 0; i < source.primitives.size(); ++i) {
    const Primitive& whole = source.primitives[i];
    mesh.primitives.push_back(
        {whole.material, wanted.triangles[i], whole.variants, whole.attributes, whole.passthrough});
    for (Triangle& triangle : mesh.primitives.back().triangles) {
      for (uint32_t& point : triangle) {
        if (point < multi.slots) point = wanted.geomorphs[point].start;
      }
    }
  }
  compact(mesh);
  return mesh;
}

std::vector<SkinMatrices> poses_for_reduction(const Scene& model, const Mesh& mesh,
                                              std::span<const std::vector<mat4>> globals) {
  std::vector<SkinMatrices> poses;
  if (mesh.joints.empty()) return poses;
  const auto joint = static_cast<size_t>(mesh.points[0][mesh.points.format().joint(0)]);
  const mat4 at_rest = skin_matrices(mesh, global_matrices(model, rest_pose(model)))[joint];
  const double growth = std::cbrt(std::abs(determinant(glm::dmat4(at_rest))));
  for (const std::vector<mat4>& pose : globals) {
    for (mat4& matrix : poses.emplace_back(skin_matrices(mesh, pose))) {
      if (growth > 0) matrix /= static_cast<float>(growth);
    }
  }
  return poses;
}

}  // namespace kiln::mesh
