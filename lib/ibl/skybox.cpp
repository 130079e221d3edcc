#include "kiln/ibl/skybox.hpp"

#include <glm/common.hpp>

#include <algorithm>
#include <array>
#include <utility>

namespace kiln {
namespace {

constexpr int top = 2, bottom = 3, front = 4, back = 5;
/// A change must leave no more than this share of the mismatch.
constexpr double clearly = 0.7;

/// What a face shows at a texel, once it is turned.
Texel turned(Texel at, int turns, int side) {
  for (; turns > 0; --turns) at = {at.face, at.y, side - 1 - at.x};
  return at;
}

/// Relative, so that a sun on a seam does not decide alone.
double difference(glm::vec3 a, glm::vec3 b) {
  const glm::vec3 share = glm::abs(a - b) / (a + b + 0.01F);
  return share.r + share.g + share.b;
}

/// Across a face's left and right edges, and for the top and bottom across all four.
double mismatch(const Environment& cube, int face, int turns) {
  const int side = cube.grid.width;
  double sum = 0;
  const auto add = [&](int x, int y, int dx, int dy) {
    sum += difference(cube[turned({face, x, y}, turns, side)],
                      cube[cube.grid.wrapped({face, x + dx, y + dy})]);
  };
  for (int i = 0; i < side; ++i) {
    add(0, i, -1, 0);
    add(side - 1, i, 1, 0);
    if (face != top && face != bottom) continue;
    add(i, 0, 0, -1);
    add(i, side - 1, 0, 1);
  }
  return sum;
}

bool fit_front_and_back(Environment& cube, bool usual) {
  const auto around = [&] { return mismatch(cube, front, 0) + mismatch(cube, back, 0); };
  const double plain = around();
  std::swap(cube.faces[front], cube.faces[back]);
  if (usual ? clearly * around() <= plain : around() < clearly * plain) return true;
  std::swap(cube.faces[front], cube.faces[back]);
  return false;
}

int fit_turns(Environment& cube, int face, int usual) {
  std::array<double, 4> by_turns{};
  for (int turns = 0; turns < 4; ++turns) by_turns[turns] = mismatch(cube, face, turns);
  auto best = static_cast<int>(std::ranges::min_element(by_turns) - by_turns.begin());
  if (by_turns[best] >= clearly * by_turns[usual]) best = usual;
  if (best == 0) return 0;
  const int side = cube.grid.width;
  Image image(side, side, radiance_layout);
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) {
      *image.texel<glm::vec3>(x, y) = cube[turned({face, x, y}, best, side)];
    }
  }
  cube.faces[face] = std::move(image);
  return best;
}

}  // namespace

SkyboxFit fit_skybox(Environment& cube, const SkyboxFit& usual) {
  return {fit_front_and_back(cube, usual.swaps_front_and_back),
          fit_turns(cube, top, usual.top_turns), fit_turns(cube, bottom, usual.bottom_turns)};
}

}  // namespace kiln
