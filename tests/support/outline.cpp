#include "kiln/tests/support/outline.hpp"

#include <cmath>
#include <numbers>
#include <set>

#include "kiln/scene/pose.hpp"
#include "kiln/tests/support/surface_error.hpp"

namespace kiln::test {
namespace {

using Pixels = std::set<std::pair<int, int>>;

constexpr float picture_height = 128;
constexpr float reach = 0.04F * picture_height;

Pixels covered(const std::vector<Corners>& triangles, float angle, float scale) {
  Pixels pixels;
  for (Corners at : triangles) {
    scene::Box box;
    for (scene::vec3& corner : at) {
      corner =
          scene::vec3(corner.x * std::cos(angle) + corner.z * std::sin(angle), corner.y, 0) * scale;
      box.add(corner);
    }
    const glm::ivec3 low = ceil(box.low);
    const glm::ivec3 high = floor(box.high);
    for (int y = low.y; y <= high.y; ++y) {
      for (int x = low.x; x <= high.x; ++x) {
        const scene::vec3 pixel(x, y, 0);
        std::array<float, 3> sides{};
        for (int i = 0; i < 3; ++i) sides[i] = cross(at[i] - pixel, at[(i + 1) % 3] - pixel).z;
        const auto [least, most] = std::ranges::minmax(sides);
        if ((least < 0) != (most > 0)) pixels.emplace(x, y);
      }
    }
  }
  return pixels;
}

bool is_within_reach(const Pixels& pixels, int x, int y) {
  constexpr int whole = static_cast<int>(reach);
  for (int i = -whole; i <= whole; ++i) {
    for (int j = -whole; j <= whole; ++j) {
      if (std::hypot(i, j) <= reach && pixels.contains({x + i, y + j})) return true;
    }
  }
  return false;
}

}  // namespace

Outline measure_outline(const scene::Scene& source, const mesh::Crowd& crowd) {
  std::vector<std::array<std::vector<Corners>, 2>> pairs;
  float height = 0;
  for (const size_t eighths : {1, 3, 5, 7}) {
    const size_t frame = eighths * crowd.frame_count() / 8;
    size_t clip = crowd.clips.size() - 1;
    while (crowd.clips[clip].first > frame) --clip;
    const size_t own = frame - crowd.clips[clip].first;
    const double time = std::min(static_cast<double>(own) / crowd.fps, crowd.clips[clip].duration);
    const scene::Pose pose =
        source.clips.empty() ? rest_pose(source) : pose_at(source, source.clips[clip], time);
    pairs.push_back({triangles_of(posed_meshes(source, pose)),
                     triangles_of({crowd.frame_mesh(crowd.clips[clip], own)})});
    scene::Box box;
    for (const Corners& at : pairs.back()[0]) {
      for (const scene::vec3 corner : at) box.add(corner);
    }
    height = std::max(height, box.high.y - box.low.y);
  }
  Outline mean;
  for (const auto& [original, stand_in] : pairs) {
    for (const float turns : {0.0F, 0.125F, 0.25F, 0.375F}) {
      const float angle = 2 * std::numbers::pi_v<float> * turns;
      const Pixels wanted = covered(original, angle, picture_height / height);
      const Pixels found = covered(stand_in, angle, picture_height / height);
      double missed = 0;
      double lost = 0;
      for (const auto& [x, y] : wanted) {
        if (found.contains({x, y})) continue;
        ++missed;
        lost += is_within_reach(found, x, y) ? 0 : 1;
      }
      const auto area = static_cast<double>(wanted.size());
      mean.iou += (area - missed) / (static_cast<double>(found.size()) + missed) / 16;
      mean.lost += lost / area / 16;
    }
  }
  return mean;
}

}  // namespace kiln::test
