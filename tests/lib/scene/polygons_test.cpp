#include "kiln/scene/polygons.hpp"

#include <glm/gtc/matrix_transform.hpp>
#include <map>
#include <numbers>
#include <random>

#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

using scene::dvec3, scene::mat4, scene::Triangle, scene::vec2, scene::vec3, scene::vec4;

using Outline = std::vector<vec3>;

Outline flat(std::initializer_list<vec2> points) {
  Outline outline;
  for (const vec2 point : points) outline.emplace_back(point, 0);
  return outline;
}

std::vector<Triangle> triangles_of(const Outline& outline) {
  std::vector<Triangle> triangles;
  scene::triangulate(outline, triangles);
  return triangles;
}

double area_of(const Outline& outline, const Triangle& t) {
  return scene::area_normal<dvec3>({outline[t[0]], outline[t[1]], outline[t[2]]}).z / 2;
}

/// Whether there are n - 2 triangles, whose edges cancel but for the outline.
bool spans(const std::vector<Triangle>& triangles, size_t corners) {
  std::map<std::pair<size_t, size_t>, int> edges;
  const auto add = [&](size_t from, size_t to) {
    edges[{std::min(from, to), std::max(from, to)}] += from < to ? 1 : -1;
  };
  for (size_t i = 0; i < corners; ++i) add((i + 1) % corners, i);
  for (const Triangle& t : triangles) {
    for (size_t i = 0; i < 3; ++i) add(t[i], t[(i + 1) % 3]);
  }
  return triangles.size() == corners - 2 &&
         std::ranges::all_of(edges, [](const auto& edge) { return edge.second == 0; });
}

/// Triangles that span an outline cover it exactly once if none is turned over.
double least_area(const Outline& outline, const mat4& placement = mat4(1)) {
  Outline placed;
  for (const vec3 corner : outline) placed.emplace_back(placement * vec4(corner, 1));
  const std::vector<Triangle> triangles = triangles_of(placed);
  REQUIRE(spans(triangles, outline.size()));
  double least = std::numeric_limits<double>::infinity();
  for (const Triangle& triangle : triangles) least = std::min(least, area_of(outline, triangle));
  return least;
}

/// From every first corner, in planes that face every way.
double least_area_anyhow(Outline outline) {
  double least = least_area(outline);
  for (size_t start = 0; start < outline.size(); ++start) {
    std::ranges::rotate(outline, outline.begin() + 1);
    for (int step = 0; step < 12; ++step) {
      const mat4 turned = glm::rotate(mat4(1), 0.55F * static_cast<float>(step), vec3(1, 2, 0.3F));
      least = std::min(least, least_area(outline, glm::translate(turned, vec3(step, 7, -3))));
    }
  }
  return least;
}

/// The wall around a random maze, with a corner at every step.
Outline maze(int cells, unsigned seed) {
  std::mt19937 random(seed);
  const int side = 2 * cells + 1;
  std::vector<bool> open(static_cast<size_t>(side) * side);
  const auto at = [&](glm::ivec2 tile) { return open[tile.y * side + tile.x]; };
  constexpr std::array<glm::ivec2, 4> ways{{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}};
  at({1, 1}) = true;
  for (std::vector<glm::ivec2> path{{1, 1}}; !path.empty();) {
    const glm::ivec2 here = path.back();
    path.pop_back();
    for (size_t i = 0, first = random(); i < 4; ++i) {
      const glm::ivec2 way = ways[(first + i) % 4];
      const glm::ivec2 next = here + 2 * way;
      if (std::min(next.x, next.y) < 0 || std::max(next.x, next.y) >= side || at(next)) continue;
      at(next) = at(here + way) = true;
      path.insert(path.end(), {here, next});
      break;
    }
  }
  // The tile ahead and to the left of a grid point, for each way.
  constexpr std::array<glm::ivec2, 4> left{{{0, 0}, {-1, 0}, {-1, -1}, {0, -1}}};
  Outline outline;
  glm::ivec2 point(1, 1);
  size_t way = 0;
  do {
    outline.emplace_back(point, 0);
    point += ways[way];
    if (!at(point + left[way])) {
      way = (way + 1) % 4;
    } else if (at(point + left[(way + 3) % 4])) {
      way = (way + 3) % 4;
    }
  } while (point != glm::ivec2(1, 1));
  return outline;
}

Outline star(size_t corners, float depth) {
  std::mt19937 random(1);
  Outline outline;
  for (size_t i = 0; i < corners; ++i) {
    const double angle =
        2 * std::numbers::pi * static_cast<double>(i) / static_cast<double>(corners);
    const double radius = 1 - depth * static_cast<double>(random() % 1000) / 1000;
    outline.emplace_back(radius * std::cos(angle), radius * std::sin(angle), 0);
  }
  return outline;
}

TEST_CASE("triangles and convex quads are split from their first corner") {
  CHECK(triangles_of(flat({{0, 0}, {1, 0}})).empty());
  std::vector<Triangle> triangles = triangles_of(flat({{0, 0}, {1, 0}, {0, 1}}));
  scene::triangulate(Outline{{0, 0, 0}, {9, 0, 1}, {10, 1, 0}, {1, 1, 1}}, triangles);
  CHECK(triangles == std::vector<Triangle>{{0, 1, 2}, {0, 1, 2}, {0, 2, 3}});
}

TEST_CASE("concave polygons are covered once, and straight corners make no slivers") {
  const Outline outline = GENERATE(
      flat({{0, 0}, {2, 1}, {4, 0}, {2, 4}}), flat({{0, 0}, {1, 0}, {2, 0}, {1, 1}}),
      flat({{0, 0}, {2, 0}, {2, 1}, {1, 1}, {1, 2}, {0, 2}}),
      flat({{0, 0}, {1, 0}, {2, 0}, {3, 0}, {3, 1}, {3, 2}, {3, 3}, {2, 2}, {1, 1}}),
      // A bridge to a hole, two bridges from one corner, and a hole that touches the outline.
      flat({{0, 0}, {3, 0}, {3, 3}, {0, 3}, {0, 0}, {1, 1}, {1, 2}, {2, 2}, {2, 1}, {1, 1}}),
      flat({{0, 0},
            {6, 0},
            {6, 6},
            {0, 6},
            {0, 0},
            {1, 3},
            {1, 5},
            {2, 5},
            {1, 3},
            {0, 0},
            {3, 1},
            {5, 2},
            {5, 1},
            {3, 1}}),
      flat({{0, 0}, {4, 0}, {4, 4}, {0, 4}, {0, 0}, {1, 3}, {3, 1}}), maze(4, 1));
  CHECK(least_area_anyhow(outline) >= 0.5);
}

TEST_CASE("repeated corners, spikes and pinches turn no triangle over") {
  const Outline outline =
      GENERATE(flat({{0, 0}, {1, 0}, {1, 0}, {0, 1}}),
               flat({{0, 0}, {2, 0}, {2, 1}, {1, 1}, {1, 1}, {1, 1}, {1, 2}, {0, 2}, {0, 0}}),
               flat({{0, 0}, {2, 0}, {2, 1}, {5, 1}, {2, 1}, {2, 2}, {0, 2}}),
               flat({{0, 0}, {4, 0}, {4, 2}, {1, 2}, {4, 2}, {4, 4}, {0, 4}}),
               flat({{0, 0}, {1, 0}, {1, 1}, {2, 1}, {2, 2}, {1, 2}, {1, 1}, {0, 1}}),
               flat({{0, 0}, {9, 0}, {9, 1}, {0, 0}, {9, 2}, {9, 3}}));
  CHECK(least_area_anyhow(outline) >= 0);
}

TEST_CASE("a polygon need not be flat") {
  Outline outline = star(40, 0.6F);
  for (vec3& corner : outline) corner.z = 0.3F * (corner.x * corner.x - corner.y * corner.y);
  CHECK(least_area_anyhow(outline) > -1e-3);
}

TEST_CASE("polygons of tens of thousands of corners are covered once") {
  CHECK(least_area(maze(100, 2)) >= 0.5);
  CHECK(least_area(maze(70, 3), glm::rotate(mat4(1), 1.0F, vec3(1, 2, 3))) >= 0.5);
  CHECK(least_area(star(30'000, 0)) >= 0);
  CHECK(least_area(star(30'000, 0.9F)) >= 0);
}

TEST_CASE("an outline that is no polygon still gets its triangles") {
  std::mt19937 random(4);
  for (const size_t corners : {5, 6, 7, 20, 300, 30'000}) {
    for (const unsigned grid : {1, 3, 10'000}) {
      Outline junk(corners);
      for (vec3& corner : junk) corner = {random() % grid, random() % grid, random() % grid};
      CHECK(spans(triangles_of(junk), corners));
      junk[2].y = std::numeric_limits<float>::quiet_NaN();
      CHECK(spans(triangles_of(junk), corners));
    }
  }
}

}  // namespace
}  // namespace kiln::test
