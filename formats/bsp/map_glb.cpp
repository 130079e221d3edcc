#include "kiln/formats/bsp/map_glb.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <compare>
#include <map>

#include "kiln/core/error.hpp"
#include "kiln/core/srgb.hpp"
#include "kiln/formats/gltf/scene_writer.hpp"
#include "kiln/formats/textures/write_texture.hpp"
#include "kiln/lightmap/styles.hpp"
#include "kiln/scene/axes.hpp"

namespace kiln::bsp {
namespace {

using lightmap::Surface;
using Surfaces = std::vector<const Surface*>;

constexpr int lightmap_uv_set = 1;

/// What the surfaces of one primitive have in common.
struct Group {
  int material = 0;
  std::optional<int> page;
  bool is_lit_by_vertex = false;
  auto operator<=>(const Group&) const = default;
};

/// glTF's vertex colours are linear.
glm::vec3 vertex_color(glm::vec3 display, int overbright) {
  std::array<uint8_t, 3> bytes{};
  for (int c = 0; c < 3; ++c) bytes[c] = std::lrint(display[c] * 255);
  lightmap::apply_overbright(bytes, overbright);
  const auto linear = [&](int c) { return srgb_to_linear(bytes[c] / 255.0); };
  return {linear(0), linear(1), linear(2)};
}

bool has_alpha(const Surface* surface) {
  return std::ranges::any_of(surface->vertices, [](const auto& each) { return each.alpha != 1; });
}

class MapScene {
 public:
  MapScene(std::span<const lightmap::Page> pages, const lightmap::Look& look)
      : pages_(pages), look_(look) {}

  scene::Scene of(const lightmap::Mesh& mesh) && {
    std::map<Group, Surfaces> groups;
    size_t point_count = 0;
    std::map<std::string_view, int> first_of_name;  // Renderings make no difference here.
    for (const Surface& surface : mesh.surfaces) {
      const std::string& name = mesh.materials[surface.material].name;
      const int material = first_of_name.try_emplace(name, surface.material).first->second;
      groups[{material, surface.page, surface.is_lit_by_vertex}].push_back(&surface);
      point_count += surface.vertices.size();
    }
    scene_.nodes.push_back({.name = "map", .mesh = groups.empty() ? scene::none : 0});
    if (groups.empty()) return std::move(scene_);
    scene_.meshes.push_back({"map", scene::Points({.uv_sets = 2, .color_sets = 1}, point_count)});
    for (const auto& [group, surfaces] : groups) {
      add_primitive(group, surfaces);
      add_material(group, mesh.materials[group.material]);
    }
    return std::move(scene_);
  }

 private:
  void add_primitive(const Group& group, const Surfaces& surfaces) {
    scene::Mesh& mesh = scene_.meshes.front();
    const scene::PointFormat& format = mesh.points.format();
    const bool has_colors = !group.page && group.is_lit_by_vertex;
    const bool has_alphas = std::ranges::any_of(surfaces, has_alpha);
    scene::Primitive& primitive = mesh.primitives.emplace_back(scene::Primitive{
        .material = static_cast<uint32_t>(scene_.materials.size()),
        .attributes = {group.page ? 2 : 1, has_colors || has_alphas ? 1 : 0, has_alphas},
        .passthrough = {Json::Object{{"page", group.page ? Json(*group.page) : Json()}}}});
    for (const Surface* surface : surfaces) {
      for (const auto& [a, b, c] : surface->triangles) {
        primitive.triangles.push_back({next_point_ + a, next_point_ + b, next_point_ + c});
      }
      for (const lightmap::Vertex& vertex : surface->vertices) {
        const scene::PointRow row = mesh.points[next_point_++];
        scene::store(row, 0, scene::y_up(vertex.position));
        scene::store(row, format.normal(), scene::y_up(vertex.normal));
        scene::store(row, format.uv(0), vertex.texture);
        scene::store(row, format.uv(lightmap_uv_set), vertex.lightmap);
        const glm::vec3 color =
            has_colors ? vertex_color(vertex.light, look_.overbright) : glm::vec3(1);
        scene::store(row, format.color(0), glm::vec4(color, vertex.alpha));
      }
    }
  }

  /// Embeds the page when it is first used.
  uint32_t picture_of(int page) {
    const auto [entry, is_new] = pictures_.try_emplace(page, scene_.pictures.size());
    if (!is_new) return entry->second;
    MemorySink png;
    write_texture(Texture(for_viewing(light_at_start(pages_[page]), look_)), {Container::png}, png);
    scene_.pictures.push_back({fmt::format("page{}", page), "image/png", std::move(png).take()});
    return entry->second;
  }

  /// Surfaces without baked light are gray, and left to the viewer's own lamps.
  void add_material(const Group& group, const lightmap::Material& source) {
    // Without mips, which would mix faces.
    constexpr scene::Sampler sampler{
        {scene::Wrap::clamp, scene::Wrap::clamp}, scene::Filter::linear, scene::Filter::linear};
    scene::Material material{
        .name = source.name, .metallic = 0, .unlit = group.page || group.is_lit_by_vertex};
    if (group.page) {
      material.textures.push_back(
          {.picture = picture_of(*group.page), .sampler = sampler, .uv_set = lightmap_uv_set});
    }
    if (!material.unlit) material.base_color = {0.5F, 0.5F, 0.5F, 1};
    if (const auto& size = source.assumed_size) {
      material.passthrough.extras["assumed_size"] = Json::Array{size->x, size->y};
    }
    scene_.materials.push_back(std::move(material));
  }

  std::span<const lightmap::Page> pages_;
  lightmap::Look look_;
  scene::Scene scene_;
  uint32_t next_point_ = 0;
  std::map<int, uint32_t> pictures_;  ///< By page.
};

}  // namespace

void write_map_glb(const lightmap::Mesh& mesh, std::span<const lightmap::Page> pages,
                   const lightmap::Look& look, ByteSink& sink) {
  gltf::write_scene(MapScene(pages, look).of(mesh), sink);
}

}  // namespace kiln::bsp
