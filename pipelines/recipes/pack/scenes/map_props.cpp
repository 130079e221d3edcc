#include "kiln/pipelines/recipes/pack/scenes/map_props.hpp"

#include "kiln/core/srgb.hpp"

namespace kiln::pack {

MapProps::MapProps(Bake& bake, const SceneOrder& order, std::span<const Path> files,
                   const MeshMaker& maker, const bsp::Scenery& scenery, const lightmap::Mesh& world)
    : bake_(bake), order_(order), files_(files), maker_(maker), scenery_(scenery) {
  for (const ModelOrder& each : order.models) orders_[{each.name, each.skin, each.body}] = &each;
  if (maker.mode != SceneLight::none && !order.models.empty()) lighter_.emplace(scenery, world);
}

const studio::Model* MapProps::read(const ModelOrder& order) {
  const auto [entry, is_new] = models_.try_emplace(&order);
  const auto bytes = [&](int part) { return bake_.files.read(files_[order.files[part]]); };
  try {
    if (is_new) entry->second = studio::read_model(bytes(0), bytes(1), bytes(2), order.body);
  } catch (const Error& error) {
    broken_.push_back({order.name, error.what()});
  }
  const std::optional<studio::Model>& found = entry->second;
  if (is_new && found) {
    for (const std::string& text : found->warnings)
      warnings_.push_back(fmt::format("{}: {}", order.name, text));
  }
  return found ? &*found : nullptr;
}

std::vector<Piece> MapProps::pieces_of(size_t prop, const ModelOrder& order,
                                       const studio::Model& shape) {
  bsp::PropLight light;
  if (lighter_) {
    const int file = order_.prop_lights.at(prop);
    light = lighter_->light(scenery_.props[prop], shape,
                            file != no_file ? bake_.files.read(files_[file]) : Bytes(), warnings_);
  }
  std::vector<Piece> pieces;
  for (size_t index = 0; index < shape.parts.size(); ++index) {
    const studio::Part& part = shape.parts[index];
    const MaterialOrder* material = maker_.materials.find(order.materials.at(part.slot));
    if (!maker_.materials.is_drawn(material)) continue;
    Piece& piece = pieces.emplace_back(
        Piece{{.triangles = part.triangles}, material, {.opacity = scenery_.props[prop].tint.a}});
    for (size_t i = 0; i < part.vertices.size(); ++i) {
      const studio::Vertex& vertex = part.vertices[i];
      piece.surface.vertices.push_back(
          {.position = vertex.position,
           .normal = vertex.normal,
           .texture = vertex.uv,
           .light = light.empty() ? glm::vec3(1) : MapLight::of_linear(light[index][i])});
    }
  }
  return pieces;
}

uint32_t MapProps::mesh_of(size_t prop, scene::Scene& model) {
  const bsp::Prop& placed = scenery_.props[prop];
  const auto order = orders_.find({placed.model, placed.skin, placed.body});
  const studio::Model* shape = order != orders_.end() ? read(*order->second) : nullptr;
  if (shape == nullptr) return scene::none;
  // Light is in a mesh's colours, so lit props share one only if they turn out equal.
  const auto key = std::pair(order->second, std::bit_cast<std::array<float, 4>>(placed.tint));
  constexpr size_t most_triangles = 4000000;
  if (const auto known = shared_.find(key); known != shared_.end()) {
    if (!lighter_) return known->second;
    if (triangles_ > most_triangles) {
      warnings_.emplace_back(
          "past 4,000,000 triangles, its props have the light of others of their kind");
      return known->second;
    }
  }
  glm::vec3 tint = placed.tint;
  for (int c = 0; c < 3; ++c) tint[c] = static_cast<float>(srgb_to_linear(tint[c]));
  scene::Mesh mesh = maker_.make(pieces_of(prop, *order->second, *shape), {}, glm::mat3(1), tint);
  triangles_ += mesh.triangle_count();
  if (mesh.primitives.empty()) return scene::none;
  mesh.name = placed.model;
  model.meshes.push_back(std::move(mesh));
  return shared_[key] = model.meshes.size() - 1;
}

}  // namespace kiln::pack
