#include "kiln/tests/support/surface_error.hpp"

#include <cmath>
#include <random>

#include "kiln/mesh/triangle_tree.hpp"

namespace kiln::test {
namespace {

using scene::vec3;

mesh::TriangleTree tree_of(const std::vector<Corners>& triangles) {
  scene::Points points({}, 3 * triangles.size());
  std::vector<scene::Triangle> indices(triangles.size());
  for (uint32_t i = 0; i < points.size(); ++i)
    scene::store(points[indices[i / 3][i % 3] = i], 0, triangles[i / 3][i % 3]);
  return {points, indices};
}

}  // namespace

SurfaceError surface_error(const std::vector<Corners>& source, const std::vector<Corners>& other,
                           int samples) {
  SurfaceError error;
  std::minstd_rand random;
  const auto share = [&] { return static_cast<float>(random() % 65536) / 65536; };
  for (const auto& [from, to] : {std::pair(&source, &other), std::pair(&other, &source)}) {
    const mesh::TriangleTree tree = tree_of(*to);
    const auto probe = [&](vec3 point, double near_enough) {
      const double distance =
          std::sqrt(tree.nearest(point, static_cast<float>(near_enough)).foot.distance2);
      error.max = std::max(error.max, distance);
      return distance;
    };
    double total = 0;
    for (const Corners& at : *from) total += length(scene::area_normal(at));
    double due = 0.5;
    for (const Corners& at : *from) {
      for (due += samples * length(scene::area_normal(at)) / total; due >= 1;) {
        const float root = std::sqrt(share());
        const float along = share();
        error.rms += std::pow(
            probe(scene::point_at(at, {1 - root, root * along, root * (1 - along)}), 0), 2);
        --due;
      }
    }
    for (const Corners& at : *from) {
      for (const vec3 corner : at) probe(corner, error.max);
    }
  }
  scene::Box box;
  for (const Corners& at : source) {
    for (const vec3 corner : at) box.add(corner);
  }
  return {std::sqrt(error.rms / (2 * samples)) / box.diagonal(), error.max / box.diagonal(),
          box.diagonal()};
}

double largest_gap(const std::vector<Corners>& source, const std::vector<Corners>& other,
                   int steps) {
  float gap = 0;
  for (const auto& [from, to] : {std::pair(&source, &other), std::pair(&other, &source)}) {
    const mesh::TriangleTree tree = tree_of(*to);
    mesh::TriangleTree::Hit hit;
    for (const Corners& at : *from) {
      for (int a = 0; a <= steps; ++a) {
        for (int b = 0; a + b <= steps; ++b) {
          const vec3 shares = vec3(a, b, steps - a - b) / static_cast<float>(steps);
          hit = tree.nearest(scene::point_at(at, shares), gap, hit.triangle);
          gap = std::max(gap, std::sqrt(hit.foot.distance2));
        }
      }
    }
  }
  return gap;
}

std::vector<Corners> triangles_of(const std::vector<scene::Mesh>& meshes) {
  std::vector<Corners> all;
  for (const scene::Mesh& each : meshes) {
    for (const scene::Triangle& triangle : each.triangles())
      all.push_back(each.points.corners(triangle));
  }
  return all;
}

}  // namespace kiln::test
