// Prints the microseconds in which the runtime header poses a character of 5,000 triangles, at its
// last level and at its first.
#include <fmt/format.h>

#include <ctime>

#include "kiln/mesh/junctions/find.hpp"
#include "kiln/mesh/multi_mesh.hpp"
#include "kiln/tests/samples/meshes.hpp"

namespace {

using namespace kiln;
using namespace kiln::runtime;

/// A part as an engine holds it, in mid stride and with every target half on.
class Player {
 public:
  Player(const mesh::MultiMesh& part, scene::SkinMatrices matrices)
      : part_(part), matrices_(std::move(matrices)) {
    const scene::PointFormat& format = part.points.format();
    positions_ = rest_positions_ = column(0, 3);
    normals_ = rest_normals_ = column(format.normal(), 3);
    uvs_ = column(format.uv(0), 2);
    for (int target = 0; target < format.targets; ++target) {
      morphs_.push_back(
          {offsets_.emplace_back(column(scene::PointFormat::offset(target), 3)).data(), 0.5F});
    }
    for (size_t point = 0; point < part.points.size(); ++point) {
      for (int i = 0; i < format.influences; ++i) {
        joints_.push_back(static_cast<uint16_t>(part.points[point][format.joint(i)]));
        weights_.push_back(part.points[point][format.weight(i)]);
      }
    }
  }

  void pose(Detail detail) {
    const std::vector<Range>& ranges = part_.levels[detail.level].ranges;
    const std::vector<Geomorph>& pairs = part_.levels[detail.level].geomorphs;
    morph_points(positions_.data(), rest_positions_.data(), morphs_.data(), morphs_.size(),
                 ranges.data(), ranges.size());
    morph_points(normals_.data(), rest_normals_.data(), nullptr, 0, ranges.data(), ranges.size());
    const Skin skin{joints_.data(), weights_.data(), joints_.size() / part_.points.size(),
                    &matrices_[0][0][0]};
    skin_points(positions_.data(), normals_.data(), skin, ranges.data(), ranges.size());
    fill_slots(positions_.data(), 3, 3, pairs.data(), pairs.size(), detail.blend);
    fill_slots(normals_.data(), 3, 3, pairs.data(), pairs.size(), detail.blend);
    fill_slots(uvs_.data(), 2, 2, pairs.data(), pairs.size(), detail.blend);
    renormalize(normals_.data(), 3, pairs.size());
  }

 private:
  std::vector<float> column(size_t at, size_t width) const {
    std::vector<float> values;
    for (size_t point = 0; point < part_.points.size(); ++point)
      std::copy_n(&part_.points[point][at], width, std::back_inserter(values));
    return values;
  }

  const mesh::MultiMesh& part_;
  scene::SkinMatrices matrices_;
  std::vector<float> rest_positions_, rest_normals_, positions_, normals_, uvs_, weights_;
  std::vector<uint16_t> joints_;
  std::vector<std::vector<float>> offsets_;
  std::vector<Morph> morphs_;
};

double microseconds(std::span<Player> players, Detail detail) {
  constexpr int frames = 5000;
  const std::clock_t start = std::clock();
  for (int frame = 0; frame < frames; ++frame) {
    for (Player& player : players) player.pose(detail);
  }
  return 1e6 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / frames;
}

}  // namespace

int main() {
  const std::array ratios{1.0, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1};
  scene::Scene model = samples::character(5000);
  const std::vector<mesh::Border> borders = mesh::survey_borders(model, 0);
  const std::vector<mesh::Junction> junctions = find_junctions(borders, {}, ratios, false);
  std::vector<std::vector<mesh::Seal>> seals(borders.size());
  Warnings warnings;
  for (uint32_t i = 0; i < borders.size(); ++i)
    seals[i] = snap(model, i, borders[i], fit_junctions(borders[i], junctions), warnings);
  const std::vector<mesh::MultiMesh> parts =
      build_multi_meshes(model, ratios, seals, mesh::Budget::per_part, {});

  const auto globals = global_matrices(model, pose_at(model, model.clips.front(), 0.3));
  std::vector<Player> players;
  players.reserve(parts.size());
  for (size_t i = 0; i < parts.size(); ++i)
    players.emplace_back(parts[i], skin_matrices(model.meshes[i], globals));
  fmt::print("{:.1f} {:.1f}\n", microseconds(players, {ratios.size() - 1, 0}),
             microseconds(players, {0, 0.5F}));
}
