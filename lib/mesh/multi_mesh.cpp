#include "kiln/mesh/multi_mesh.hpp"

#include <cmath>
#include <glm/matrix.hpp>

#include "kiln/core/parallel.hpp"
#include "kiln/mesh/point_order.hpp"
#include "kiln/mesh/reduction.hpp"
#include "kiln/mesh/triangle_tree.hpp"

namespace kiln::mesh {
namespace {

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

std::vector<MultiMesh> reduce(std::span<const Part> parts, std::span<const double> ratios,
                              Budget budget, const Paints& paints) {
  Reduction reduction(parts, paints, true);
  std::vector<Recorder> recorders;
  recorders.reserve(parts.size());
  for (size_t i = 0; i < parts.size(); ++i)
    recorders.emplace_back(*parts[i].mesh, reduction.surface(i));
  for (const double ratio : ratios.subspan(1)) {
    const size_t target = reduction.advance(ratio);
    for (size_t i = 0; i < parts.size(); ++i)
      recorders[i].add_level(budget == Budget::shared ? reduction.surface(i).live_faces() : target);
  }
  std::vector<MultiMesh> multis;
  multis.reserve(parts.size());
  for (Recorder& recorder : recorders) multis.push_back(std::move(recorder).take());
  return multis;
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

void finish(MultiMesh& multi, const Part& part) {
  measure_errors(multi);
  lay_out(multi);
  for (const Seal& seal : part.seals) multi.junctions.push_back(seal.junction);
}

MultiMesh build_alone(Part part, std::span<const double> ratios, const Paints& paints) {
  part.copies = 1;
  MultiMesh multi = std::move(reduce({&part, 1}, ratios, Budget::per_part, paints).front());
  finish(multi, part);
  return multi;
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
  return build_alone({&source, seals, {poses.begin(), poses.end()}}, ratios, {});
}

std::vector<MultiMesh> build_multi_meshes(const Scene& model, std::span<const double> ratios,
                                          std::span<const std::vector<Seal>> seals, Budget budget,
                                          const Paints& paints) {
  const std::vector<Part> parts = parts_of(model, seals);
  if (budget == Budget::shared) {
    std::vector<MultiMesh> multis = reduce(parts, ratios, budget, paints);
    parallel_for(parts.size(), [&](size_t i) { finish(multis[i], parts[i]); });
    return multis;
  }
  std::vector<MultiMesh> multis(parts.size());
  parallel_for(parts.size(), [&](size_t i) { multis[i] = build_alone(parts[i], ratios, paints); });
  return multis;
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
