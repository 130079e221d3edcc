#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include <algorithm>
#include <cmath>

#include "kiln/tests/samples/compass.hpp"
#include "kiln/tests/samples/maps.hpp"

namespace kiln::samples {
namespace {

constexpr float tile_side = 256;

struct Block {
  glm::vec3 low;
  glm::vec3 high;

  bool shades(glm::vec3 point, glm::vec3 to_light) const {
    const glm::vec3 a = (low - point) / to_light;
    const glm::vec3 b = (high - point) / to_light;
    const glm::vec3 entry = min(a, b);
    const glm::vec3 exit = max(a, b);
    return std::max({entry.x, entry.y, entry.z, 0.0F}) < std::min({exit.x, exit.y, exit.z});
  }
};

/// Each tile has one, whose shadow stays on it.
Block block_on(glm::ivec2 tile) {
  uint32_t state = static_cast<uint32_t>(tile.x) * 7919 + static_cast<uint32_t>(tile.y) * 104729;
  const auto next = [&] {
    state = state * 1664525 + 1013904223;
    return static_cast<float>(24 + (state >> 16) % 96);
  };
  const glm::vec3 low(glm::vec2(tile) * tile_side + 32.0F, 0);
  return {low, low + glm::vec3{next(), next(), next()}};
}

glm::vec3 daylight(glm::vec3 point, glm::vec3 normal) {
  const glm::vec3 to_sun = normalize(glm::vec3(-0.6F, -0.4F, 0.8F));
  const Block block = block_on(floor(glm::vec2(point) / tile_side));
  const float sun = block.shades(point + normal, to_sun) ? 0 : std::max(dot(normal, to_sun), 0.0F);
  return glm::vec3(3.2F, 2.6F, 1.8F) * sun + glm::vec3(0.15F, 0.22F, 0.4F) * (1 + normal.z / 2);
}

}  // namespace

MapScene test_room() {
  return {.faces = {{{-32, 16, 0}, east, north, {128, 96}, "floor", {0}, true, 12},
                    {{-27, 117, 3}, east, up, {121, 70}, "wall", {0, 5}, false, 0, 3},
                    {{-37, 21, 5}, north, up, {90, 41}, "wall", {0, 32, 7}, true},
                    {{-32, 16, 90}, north, east, {96, 128}, "sky1", {}},
                    {{99, 10, 2}, up, north, {50, 30}, "dark", {}},
                    {.corner = {-20, -3, 0},
                     .u = up,
                     .v = east,
                     .size = {45, 37},
                     .material = "door",
                     .model = 1},
                    {.corner = {0, 0, 7},
                     .u = east,
                     .v = north,
                     .size = {9, 9},
                     .material = "zone",
                     .model = 2}},
          .door_origin = {40, 8, 20},
          .light = [](glm::vec3 point, glm::vec3 /*normal*/) {
            return (point + glm::vec3(64, 32, 16)) / glm::vec3(200, 190, 140);
          }};
}

MapScene courtyard(int blocks) {
  MapScene scene{.light = daylight};
  const auto columns = static_cast<int>(std::ceil(std::sqrt(blocks)));
  for (int i = 0; i < blocks; ++i) {
    const glm::ivec2 tile(i % columns, i / columns);
    const auto [low, high] = block_on(tile);
    const glm::vec3 size = high - low;
    const glm::vec3 tile_corner(glm::vec2(tile) * tile_side, 0);
    scene.faces.insert(scene.faces.end(),
                       {{tile_corner, east, north, glm::vec2(tile_side), "paving"},
                        {low + up * size.z, east, north, {size.x, size.y}, "roof", {0}, true},
                        {low, east, up, {size.x, size.z}},
                        {low, up, north, {size.z, size.y}},
                        {low + north * size.y, up, east, {size.z, size.x}},
                        {low + east * size.x, north, up, {size.y, size.z}}});
  }
  return scene;
}

}  // namespace kiln::samples
