#include "kiln/scene/scale_nodes.hpp"

#include <utility>

#include "kiln/scene/node_names.hpp"

namespace kiln::scene {
namespace {

bool is_unscaled(const Node& node) { return distance(node.transform.scale, vec3(1)) < 1e-4F; }

struct Splits {
  std::vector<bool> is_split;
  std::vector<bool> takes_scale;  ///< It is to hang on its parent's scale node.
};

Splits find_splits(const Scene& model, const Scene& other, Warnings& warnings) {
  const std::vector<uint32_t> matches = match_nodes(other, model);
  Splits splits{std::vector<bool>(model.nodes.size()), std::vector<bool>(model.nodes.size())};
  std::vector<bool> is_adopted(other.nodes.size());
  for (size_t i = 0; i < other.nodes.size(); ++i) {
    const Node& node = other.nodes[i];
    if (node.parent == none) continue;
    if (matches[i] != none) {
      splits.takes_scale[matches[i]] = is_adopted[node.parent];
      continue;
    }
    const uint32_t bone = matches[node.parent];
    if (bone == none || node.name != other.nodes[node.parent].name + std::string(scale_node_ending))
      continue;
    if (is_unscaled(node) && is_unscaled(model.nodes[bone])) {
      is_adopted[i] = splits.is_split[bone] = true;
    } else {
      warnings.push_back(
          fmt::format("bone '{}' is scaled at rest, and unevenly in one file only; the other does "
                      "not follow that",
                      model.nodes[bone].name));
    }
  }
  return splits;
}

void split(Scene& model, const Splits& splits) {
  std::vector<uint32_t> places;
  const auto scaled = [&](uint32_t node) { return places[node] + (splits.is_split[node] ? 1 : 0); };
  for (Node& node : std::exchange(model.nodes, {})) {
    const size_t index = places.size();
    places.push_back(model.nodes.size());
    if (node.parent != none) {
      node.parent = splits.takes_scale[index] ? scaled(node.parent) : places[node.parent];
    }
    Node& bone = model.nodes.emplace_back(std::move(node));
    if (!splits.is_split[index]) continue;
    model.nodes.push_back({bone.name + std::string(scale_node_ending),
                           places[index],
                           {},
                           std::exchange(bone.mesh, none),
                           std::exchange(bone.instances, {})});
  }
  for (Mesh& mesh : model.meshes) {
    for (Joint& joint : mesh.joints) joint.node = scaled(joint.node);
  }
  for (Clip& clip : model.clips) {
    for (Channel& channel : clip.channels) {
      channel.node =
          channel.property == Property::weights ? scaled(channel.node) : places[channel.node];
    }
  }
}

}  // namespace

Warnings share_scale_nodes(Scene& a, Scene& b) {
  Warnings warnings;
  split(a, find_splits(a, b, warnings));
  split(b, find_splits(b, a, warnings));
  return warnings;
}

}  // namespace kiln::scene
