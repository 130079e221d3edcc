#include "kiln/scene/scene.hpp"

namespace kiln::scene {

std::vector<mat4> Node::placements() const {
  std::vector<mat4> matrices(std::max<size_t>(instances.size(), 1), mat4(1));
  std::ranges::transform(instances, matrices.begin(), &Transform::matrix);
  return matrices;
}

size_t Scene::triangle_count() const {
  size_t count = 0;
  for (const Node& node : nodes) {
    if (node.mesh == none) continue;
    count += meshes[node.mesh].triangle_count() * std::max<size_t>(node.instances.size(), 1);
  }
  return count;
}

std::vector<std::vector<uint32_t>> Scene::nodes_by_mesh() const {
  std::vector<std::vector<uint32_t>> found(meshes.size());
  for (uint32_t node = 0; node < nodes.size(); ++node) {
    if (nodes[node].mesh != none) found[nodes[node].mesh].push_back(node);
  }
  return found;
}

uint32_t Scene::add_picture(Picture picture) {
  const auto same = std::ranges::find(pictures, picture.bytes, &Picture::bytes);
  const auto index = static_cast<uint32_t>(same - pictures.begin());
  if (index == pictures.size()) pictures.push_back(std::move(picture));
  return index;
}

}  // namespace kiln::scene
