#include "kiln/mesh/lod_scenes.hpp"

#include <fmt/format.h>

#include "kiln/scene/assemble.hpp"

namespace kiln::mesh {
namespace {

/// MSFT_lod swaps whole nodes, so a mesh's node must hold nothing else, and have no motion.
void isolate_meshes(Scene& model) {
  std::vector<bool> is_busy(model.nodes.size());
  for (const scene::Node& node : model.nodes) {
    if (node.parent != scene::none) is_busy[node.parent] = true;
    if (node.camera || node.light) is_busy[&node - model.nodes.data()] = true;
  }
  for (const scene::Clip& clip : model.clips) {
    for (const scene::Channel& channel : clip.channels) {
      if (channel.property != scene::Property::weights) is_busy[channel.node] = true;
    }
  }
  for (uint32_t node = 0; node < is_busy.size(); ++node) {
    if (is_busy[node] && model.nodes[node].mesh != scene::none) rehang_mesh(model, node, node);
  }
}

/// The share of the screen down to which each level is drawn. Triangles keep about their size on
/// the screen, from a model that fills half of it; the last level is never culled.
/// All parts change together, or their junctions would open.
Json screen_coverages(std::span<const MultiMesh> parts) {
  const auto target = [&](size_t level) {
    size_t sum = 0;
    for (const MultiMesh& part : parts) sum += part.levels[level].target;
    return static_cast<float>(sum);
  };
  Json coverages;
  for (size_t level = 1; level < parts.front().levels.size(); ++level) {
    coverages.push_back(0.5F * target(level) / target(0));
  }
  coverages.push_back(0);
  return coverages;
}

uint32_t add_lod_node(Scene& model, uint32_t node, size_t level, uint32_t shown) {
  const auto index = static_cast<uint32_t>(model.nodes.size());
  const scene::Node& source = model.nodes[node];
  model.nodes.push_back({.name = fmt::format("{} LOD{}", source.name, level),
                         .transform = source.transform,
                         .mesh = shown,
                         .instances = source.instances,
                         .is_detached = true,
                         .passthrough = {.extensions = source.passthrough.extensions}});
  for (scene::Clip& clip : model.clips) {
    const auto morphs = std::ranges::find(clip.channels, node, &scene::Channel::node);
    if (morphs == clip.channels.end()) continue;
    scene::Channel copy = *morphs;
    copy.node = index;
    clip.channels.push_back(std::move(copy));
  }
  return index;
}

/// Each node that shows a mesh hands it to a new child, `NAME_LOD0`.
void make_first_siblings(Scene& model) {
  for (uint32_t node = 0, count = model.nodes.size(); node < count; ++node) {
    if (model.nodes[node].mesh == none) continue;
    const uint32_t child = rehang_mesh(model, node, node);
    model.nodes[child].name = model.nodes[node].name + "_LOD0";
  }
}

Mesh mesh_at_level(const Mesh& source, const MultiMesh& part, size_t level) {
  Mesh mesh = level_mesh(source, part, level);
  mesh.grid = source.grid;
  return mesh;
}

}  // namespace

Scene model_at_level(const Scene& model, std::span<const MultiMesh> parts, size_t level) {
  Scene result = model;
  for (size_t i = 0; i < parts.size(); ++i)
    result.meshes[i] = mesh_at_level(model.meshes[i], parts[i], level);
  return result;
}

Scene model_with_lods(const Scene& model, std::span<const MultiMesh> parts, LodNodes nodes) {
  const bool are_siblings = nodes == LodNodes::siblings;
  Scene lods = model_at_level(model, parts, 0);
  (are_siblings ? make_first_siblings : isolate_meshes)(lods);
  const Json coverages = screen_coverages(parts);
  const size_t levels = parts.front().levels.size();
  const auto first_lod = static_cast<uint32_t>(lods.meshes.size());
  for (uint32_t part = 0; part < parts.size(); ++part) {
    for (size_t level = 1; level < levels; ++level) {
      lods.meshes.push_back(mesh_at_level(model.meshes[part], parts[part], level));
      lods.meshes.back().name += fmt::format("{}LOD{}", are_siblings ? '_' : ' ', level);
    }
  }
  for (uint32_t node = 0, count = lods.nodes.size(); node < count; ++node) {
    const uint32_t part = lods.nodes[node].mesh;
    if (part == none) continue;
    Json ids;
    for (size_t level = 1; level < levels; ++level) {
      const uint32_t added =
          add_lod_node(lods, node, level, first_lod + part * (levels - 1) + level - 1);
      ids.push_back(added);
      if (!are_siblings) continue;
      scene::Node& sibling = lods.nodes[added];
      sibling.parent = lods.nodes[node].parent;
      sibling.name = fmt::format("{}_LOD{}", lods.nodes[sibling.parent].name, level);
      sibling.is_detached = false;
    }
    if (are_siblings || ids.is_null()) continue;
    auto& [extras, extensions] = lods.nodes[node].passthrough;
    extensions["MSFT_lod"] = Json::Object{{"ids", ids}};
    if (extras.is_null() || extras.is_object()) extras["MSFT_screencoverage"] = coverages;
  }
  return lods;
}

}  // namespace kiln::mesh
