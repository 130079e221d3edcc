#include "kiln/formats/bsp/map_glb.hpp"

#include <array>
#include <cmath>
#include <compare>
#include <map>

#include "kiln/core/error.hpp"
#include "kiln/core/srgb.hpp"
#include "kiln/formats/gltf/glb.hpp"
#include "kiln/formats/textures/write_texture.hpp"

namespace kiln::bsp {
namespace {

using lightmap::Surface;
using lightmap::Vertex;
using Surfaces = std::vector<const Surface*>;

/// What the surfaces of one primitive have in common.
struct Group {
  int material = 0;
  std::optional<int> page;
  bool is_lit_by_vertex = false;
  auto operator<=>(const Group&) const = default;
};

/// A quarter turn about X, which keeps the winding.
glm::vec3 y_up(glm::vec3 z_up) { return {z_up.x, z_up.z, -z_up.y}; }

/// glTF's vertex colours are linear.
glm::vec3 vertex_color(glm::vec3 display, int overbright) {
  std::array<uint8_t, 3> bytes{};
  for (int c = 0; c < 3; ++c) bytes[c] = std::lrint(display[c] * 255);
  lightmap::apply_overbright(bytes, overbright);
  const auto linear = [&](int c) { return srgb_to_linear(bytes[c] / 255.0); };
  return {linear(0), linear(1), linear(2)};
}

class MapWriter {
 public:
  MapWriter(std::span<const lightmap::Page> pages, const lightmap::Look& look)
      : pages_(pages), look_(look) {}

  void write(const lightmap::Mesh& mesh, ByteSink& sink) && {
    std::map<Group, Surfaces> groups;
    for (const Surface& surface : mesh.surfaces) {
      groups[{surface.material, surface.page, surface.is_lit_by_vertex}].push_back(&surface);
    }
    Json::Array primitives;
    for (const auto& [group, surfaces] : groups) {
      primitives.emplace_back(Json::Object{
          {"attributes", add_attributes(group, surfaces)},
          {"indices", add_indices(surfaces)},
          {"material", add_material(group, mesh.materials[group.material])},
          {"extras", Json::Object{{"page", group.page ? Json(*group.page) : Json()}}}});
    }
    Json node = Json::Object{{"name", "map"}};
    if (!primitives.empty()) {
      node["mesh"] =
          glb_.add("meshes", Json::Object{{"name", "map"}, {"primitives", std::move(primitives)}});
    }
    Json scene;
    scene["nodes"].push_back(glb_.add("nodes", std::move(node)));
    const int scene_index = glb_.add("scenes", std::move(scene));
    glb_.root()["scene"] = scene_index;
    glb_.write(sink);
  }

 private:
  template <class Get>
  int add_attribute(const Surfaces& surfaces, Get get, bool bounds = false) {
    using Value = decltype(get(Vertex()));
    std::vector<Value> values;
    for (const Surface* surface : surfaces) {
      for (const Vertex& vertex : surface->vertices) values.push_back(get(vertex));
    }
    const gltf::Shape shape = Value::length() == 2 ? gltf::Shape::vec2 : gltf::Shape::vec3;
    return glb_.add_accessor(bytes_of(values),
                             {.shape = shape, .target = gltf::Target::vertices, .bounds = bounds});
  }

  Json add_attributes(const Group& group, const Surfaces& surfaces) {
    Json added;
    added["POSITION"] =
        add_attribute(surfaces, [](const Vertex& v) { return y_up(v.position); }, true);
    added["NORMAL"] = add_attribute(surfaces, [](const Vertex& v) { return y_up(v.normal); });
    added["TEXCOORD_0"] = add_attribute(surfaces, [](const Vertex& v) { return v.texture; });
    if (group.page) {
      added["TEXCOORD_1"] = add_attribute(surfaces, [](const Vertex& v) { return v.lightmap; });
    } else if (group.is_lit_by_vertex) {
      added["COLOR_0"] = add_attribute(
          surfaces, [&](const Vertex& v) { return vertex_color(v.light, look_.overbright); });
    }
    return added;
  }

  int add_indices(const Surfaces& surfaces) {
    std::vector<uint32_t> indices;
    uint32_t vertex_count = 0;
    for (const Surface* surface : surfaces) {
      for (const lightmap::Triangle& triangle : surface->triangles) {
        for (const uint32_t index : triangle) indices.push_back(vertex_count + index);
      }
      vertex_count += surface->vertices.size();
    }
    const auto add = [&](ByteView bytes, gltf::Component component) {
      return glb_.add_accessor(bytes, {.component = component, .target = gltf::Target::indices});
    };
    if (vertex_count > UINT16_MAX) return add(bytes_of(indices), gltf::Component::u32);
    return add(bytes_of(std::vector<uint16_t>(indices.begin(), indices.end())),
               gltf::Component::u16);
  }

  /// Embeds the page when it is first used.
  int texture_of(int page) {
    if (textures_.contains(page)) return textures_[page];
    if (textures_.empty()) {
      constexpr int linear = 9729;  // Without mips, which would mix faces.
      glb_.add("samplers", Json::Object{{"magFilter", linear},
                                        {"minFilter", linear},
                                        {"wrapS", gltf::clamp_to_edge},
                                        {"wrapT", gltf::clamp_to_edge}});
    }
    MemorySink png;
    write_texture(Texture(for_viewing(pages_[page].layers.front(), look_)), {Container::png}, png);
    const int source = glb_.add_image(png.bytes(), "image/png", fmt::format("page{}", page));
    return textures_[page] = glb_.add("textures", Json::Object{{"sampler", 0}, {"source", source}});
  }

  /// Surfaces without baked light are gray, and left to the viewer's own lamps.
  int add_material(const Group& group, const lightmap::Material& source) {
    Json material = Json::Object{{"name", source.name}};
    Json pbr = Json::Object{{"metallicFactor", 0}};
    if (group.page) {
      pbr["baseColorTexture"] = Json::Object{{"index", texture_of(*group.page)}, {"texCoord", 1}};
    }
    if (group.page || group.is_lit_by_vertex) {
      glb_.use_extension("KHR_materials_unlit");
      material["extensions"]["KHR_materials_unlit"] = Json::Object();
    } else {
      pbr["baseColorFactor"] = Json::Array{0.5, 0.5, 0.5, 1};
    }
    material["pbrMetallicRoughness"] = std::move(pbr);
    if (const auto& size = source.assumed_size) {
      material["extras"]["assumed_size"] = Json::Array{size->x, size->y};
    }
    return glb_.add("materials", std::move(material));
  }

  std::span<const lightmap::Page> pages_;
  lightmap::Look look_;
  gltf::GlbBuilder glb_;
  std::map<int, int> textures_;
};

}  // namespace

void write_map_glb(const lightmap::Mesh& mesh, std::span<const lightmap::Page> pages,
                   const lightmap::Look& look, ByteSink& sink) {
  MapWriter(pages, look).write(mesh, sink);
}

}  // namespace kiln::bsp
