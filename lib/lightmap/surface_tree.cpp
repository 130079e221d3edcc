#include "kiln/lightmap/surface_tree.hpp"

namespace kiln::lightmap {

SurfaceTree::SurfaceTree(std::span<const Surface* const> surfaces) {
  size_t vertex_count = 0;
  for (const Surface* surface : surfaces) vertex_count += surface->vertices.size();
  scene::Points points({}, vertex_count);
  std::vector<Triangle> triangles;
  uint32_t next = 0;
  for (uint32_t index = 0; index < surfaces.size(); ++index) {
    const Surface& surface = *surfaces[index];
    for (uint32_t triangle = 0; triangle < surface.triangles.size(); ++triangle) {
      const auto [a, b, c] = surface.triangles[triangle];
      triangles.push_back({next + a, next + b, next + c});
      places_.push_back({index, triangle});
    }
    for (const Vertex& vertex : surface.vertices) scene::store(points[next++], 0, vertex.position);
  }
  if (!triangles.empty()) tree_.emplace(points, std::move(triangles));
}

std::vector<SurfaceTree::Place> SurfaceTree::in_box(const scene::Box& box) const {
  std::vector<Place> found;
  if (tree_)
    tree_->for_each_in(box, [&](uint32_t triangle) { found.push_back(places_[triangle]); });
  std::ranges::sort(found);
  return found;
}

std::optional<SurfaceTree::Place> SurfaceTree::first_front(glm::vec3 from, glm::vec3 to) const {
  if (!tree_) return std::nullopt;
  const auto hit = tree_->first_front(from, to, [](const auto&) { return true; });
  return hit ? std::optional(places_[hit->triangle]) : std::nullopt;
}

}  // namespace kiln::lightmap
