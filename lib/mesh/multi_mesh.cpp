#include "kiln/mesh/multi_mesh.hpp"

#include <cmath>
#include <glm/matrix.hpp>
#include <optional>

#include "kiln/core/parallel.hpp"
#include "kiln/mesh/distance.hpp"
#include "kiln/mesh/point_order.hpp"
#include "kiln/mesh/reduction.hpp"

namespace kiln::mesh {
namespace {

/// Follows a reduction, and turns what changed between two levels into points and geomorphs.
/// Its indices are those of points, and leave no room for slots.
class Recorder {
 public:
  explicit Recorder(const Mesh& source) : multi_{source.points}, stored_(source.points.size()) {
    std::iota(stored_.begin(), stored_.end(), 0);
    heirs_ = stored_;
    Level& level = multi_.levels.emplace_back(
        Level{.points = static_cast<uint32_t>(stored_.size()), .target = source.triangle_count()});
    for (const Primitive& primitive : source.primitives)
      level.triangles.push_back(primitive.triangles);
  }

  /// Ends the level at hand with the surface as it is now, which begins the next.
  void add_level(Surface& surface, size_t target) {
    const auto has_changed = [&](uint32_t point) {
      return surface.has_changed(surface.level_vertex_of(point));
    };
    std::vector<uint32_t> ends(stored_.size(), none);
    std::vector<float> row(surface.format().size());
    const auto store_heir = [&](uint32_t point) {
      const uint32_t heir = surface.heir_of_point(point);
      if (ends[heir] != none) return ends[heir];
      if (!has_changed(heir)) return ends[heir] = stored_[heir];
      surface.read_point(heir, row);
      return ends[heir] = multi_.points.append(row);
    };
    Level next{.target = target};
    next.triangles.resize(multi_.levels.back().triangles.size());
    for (const uint32_t index : surface.level_faces()) {
      const Face& face = surface.face(index);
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
    for (uint32_t point = 0; point < heirs_.size(); ++point)
      heirs_[point] = stored_[surface.heir_of_point(point)];
    surface.begin_level();
  }

  /// Orders the newest level and measures its error. That needs no surface, which may go on
  /// meanwhile.
  void finish_level() {
    Level& level = multi_.levels.back();
    order_for_vertex_cache(level);
    std::vector<Triangle> triangles;
    triangles.reserve(level.triangle_count());
    for (const auto& list : level.triangles)
      triangles.insert(triangles.end(), list.begin(), list.end());
    if (triangles.empty()) return;
    if (source_) {
      level.error = largest_distance(*source_, {multi_.points, std::move(triangles)}, heirs_);
    } else {
      source_.emplace(multi_.points, std::move(triangles));
    }
  }

  MultiMesh take() && { return std::move(multi_); }

 private:
  MultiMesh multi_;
  /// Where each point of the surface is in the array; `none` if the level at hand does not draw it.
  std::vector<uint32_t> stored_;
  std::vector<uint32_t> heirs_;  ///< The same for what each has become.
  std::optional<Sheet> source_;
};

std::vector<MultiMesh> reduce(std::span<const Part> parts, std::span<const double> ratios,
                              Budget budget, const Paints& paints) {
  std::vector<Recorder> recorders;
  recorders.reserve(parts.size());
  for (const Part& part : parts) recorders.emplace_back(*part.mesh);
  const auto finish_level_beside = [&](const std::function<void()>& other_work) {
    parallel_for(1 + parts.size(),
                 [&](size_t i) { i == 0 ? other_work() : recorders[i - 1].finish_level(); });
  };
  std::optional<Reduction> reduction;
  for (const double ratio : ratios.subspan(1)) {
    size_t target = 0;
    finish_level_beside([&] {
      if (!reduction) reduction.emplace(parts, paints, true);
      target = reduction->advance(ratio);
    });
    parallel_for(parts.size(), [&](size_t i) {
      Surface& surface = reduction->surface(i);
      recorders[i].add_level(surface, budget == Budget::shared ? surface.live_faces() : target);
    });
  }
  finish_level_beside([&] { reduction.reset(); });
  std::vector<MultiMesh> multis(parts.size());
  parallel_for(parts.size(), [&](size_t i) {
    multis[i] = std::move(recorders[i]).take();
    lay_out(multis[i]);
    for (const Seal& seal : parts[i].seals) multis[i].junctions.push_back(seal.junction);
  });
  return multis;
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

std::vector<MultiMesh> build_multi_meshes(const Scene& model, std::span<const double> ratios,
                                          std::span<const std::vector<Seal>> seals, Budget budget,
                                          const Paints& paints) {
  const std::vector<Part> parts = parts_of(model, seals);
  if (budget == Budget::shared) return reduce(parts, ratios, budget, paints);
  std::vector<MultiMesh> multis(parts.size());
  parallel_for(parts.size(), [&](size_t i) {
    Part alone = parts[i];
    alone.copies = 1;
    multis[i] = std::move(reduce({&alone, 1}, ratios, budget, paints).front());
  });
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
