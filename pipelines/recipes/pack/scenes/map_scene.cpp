#include "kiln/pipelines/recipes/pack/scenes/map_scene.hpp"

#include <fmt/ranges.h>

#include <set>

#include "kiln/core/text.hpp"
#include "kiln/lightmap/decals.hpp"
#include "kiln/pipelines/recipes/pack/scenes/map_nodes.hpp"
#include "kiln/pipelines/recipes/pack/scenes/map_props.hpp"
#include "kiln/pipelines/recipes/pack/scenes/sky_box.hpp"
#include "kiln/ship/extents.hpp"

namespace kiln::pack {
namespace {

using glm::vec3;
using lightmap::Surface;
using scene::none;

constexpr size_t most_cuts = 500000;  // Each adds a triangle.
constexpr float most_units = 1e9F;

/// The map's surfaces, by where they go.
struct Sorted {
  std::map<uint32_t, std::vector<Piece>> by_entity;
  std::vector<Piece> miniature;  ///< The world's faces in the 3D sky.
  std::vector<Surface> sky;
};

class MapScene {
 public:
  MapScene(Bake& bake, const SceneOrder& order, std::span<const Look> looks,
           const SceneSettings& settings)
      : bake_(bake),
        order_(order),
        looks_(looks),
        settings_(settings),
        materials_(model_, order, looks, settings.light),
        space_{settings.unit} {}

  scene::Scene make(std::span<const Path> files) && {
    read_map(files);
    lightmap::Mesh& world = *map_.mesh;
    add_overlays_and_decals(world);
    MapLight light(map_, settings_.overbright);
    if (settings_.light == SceneLight::lightmap)
      light.make_lightmaps(world, materials_, settings_.pictures);
    size_t spare_triangles = most_cuts;
    const MeshMaker maker{materials_, light, settings_.light, spare_triangles};
    MapProps props(bake_, order_, files, maker, scenery_, world);
    Sorted sorted = sort(world, light);
    if (order_.sky != no_file || scenery_.sky_camera) sky_ = add({.name = "sky"});
    add_entities(sorted, maker);
    add_props(props);
    if (!sorted.miniature.empty()) {
      add({"3D sky", sky_, miniature_space().for_mesh({})},
          maker.make(std::move(sorted.miniature)));
    }
    if (spare_triangles == 0) {
      bake_.warn(
          bake_.input(),
          fmt::format(
              "its light is coarse, since cutting stops at {} more triangles; see --light lightmap",
              most_cuts));
    }
    add_sky(sorted.sky);
    add_lamps_and_probes();
    warn_of_losses(props.broken());
    return std::move(model_);
  }

 private:
  void read_map(std::span<const Path> files) {
    const Bytes bytes = bake_.files.read(bake_.input());
    bsp::MapFile file{bytes, bake_.input(), bake_.files};
    for (const int stray : order_.strays) file.strays.push_back(files[stray]);
    for (size_t i = 0; i < order_.page_files.size(); ++i) {
      file.material_pages[order_.page_materials[i]] = files[order_.page_files[i]];
    }
    map_ = bsp::read_map(file, {.sum_styles = true});
    if (!map_.mesh)
      fail(ErrorKind::unsupported, "Kiln reads only the light of {} maps, and no mesh",
           map_.format);
    bake_.warn(bake_.input(), map_.warnings);
    if (map_.lighting.is_empty() && settings_.light != SceneLight::none) {
      bake_.warn(bake_.input(), "the map has no lightmaps");
    }
    if (map_.format == "source") scenery_ = bsp::read_scenery(bytes, map_.lighting.set);
    bake_.warn(bake_.input(), scenery_.warnings);
    bake_.stats["format"] = map_.format;
    bake_.stats["entities"] = map_.entities.size();
    bake_.stats["map_triangles"] = map_.mesh->triangle_count();
  }

  void add_overlays_and_decals(lightmap::Mesh& world) {
    // A gray patch would only hide the wall.
    std::erase_if(scenery_.overlays, [&](const lightmap::Overlay& overlay) {
      const MaterialOrder* material = materials_.find(overlay.material);
      return material == nullptr || materials_.look_of(*material).size[0] == 0;
    });
    add_overlays(world, scenery_.overlays);
    std::vector<lightmap::Decal> decals;
    for (lightmap::Decal& decal : find_decals(map_.entities)) {
      const MaterialOrder* material = materials_.find(decal.material);
      // Without its picture it has no size.
      if (material == nullptr || material->looks.empty()) continue;
      const auto [width, height] = materials_.look_of(*material).size;
      decal.size = glm::vec2(width, height) * material->decal_scale;
      if (width > 0) decals.push_back(std::move(decal));
    }
    add_decals(world, decals);
  }

  Sorted sort(const lightmap::Mesh& world, const MapLight& light) {
    Sorted sorted;
    for (const Surface& surface : world.surfaces) sort_in(surface, false, light, sorted);
    for (const Surface& surface : world.sky) sort_in(surface, true, light, sorted);
    return sorted;
  }

  void sort_in(Surface surface, bool has_sky_flag, const MapLight& light, Sorted& sorted) {
    const lightmap::Material& source = map_.mesh->materials[surface.material];
    const MaterialOrder* order = materials_.find(source.name, source.rendering.adds);
    const bool is_miniature = surface.entity == 0 && scenery_.is_face_in_3d_sky(surface.face);
    // Only in Quake 3 does the material overrule the flag.
    if ((has_sky_flag && (order == nullptr || map_.format != "quake3")) ||
        (order != nullptr && order->use == MaterialOrder::Use::sky)) {
      if (!is_miniature) sorted.sky.push_back(std::move(surface));
      return;
    }
    if (order == nullptr || !materials_.is_drawn(order)) return;
    if (order->takes_vertex_light) surface.page.reset();
    const bool has_light = surface.is_lit_by_vertex || order->takes_vertex_light;
    for (lightmap::Vertex& vertex : surface.vertices) {
      vertex.light = has_light ? light.of_vertex(vertex.light) : vec3(1);
    }
    (is_miniature ? sorted.miniature : sorted.by_entity[surface.entity])
        .push_back({std::move(surface), order, source.rendering});
  }

  MapSpace miniature_space() const {
    const auto camera = scenery_.sky_camera.value_or(bsp::SkyCamera());
    return {settings_.unit, camera.origin, camera.scale};
  }

  uint32_t add(scene::Node node, scene::Mesh mesh = {}) {
    if (!mesh.primitives.empty()) {
      if (mesh.name.empty()) mesh.name = node.name;
      node.mesh = model_.meshes.size();
      model_.meshes.push_back(std::move(mesh));
    }
    model_.nodes.push_back(std::move(node));
    return model_.nodes.size() - 1;
  }

  /// For a node with a mesh, which stands in the 3D sky if `within` does.
  void place(scene::Node& node, vec3 within, vec3 origin, const glm::mat3& rotation,
             vec3 scale = vec3(1)) {
    const bool is_miniature = scenery_.in_3d_sky(within);
    if (is_miniature) node.parent = sky_;
    node.transform = (is_miniature ? miniature_space() : space_).for_mesh(origin, rotation, scale);
  }

  void add_entities(Sorted& sorted, const MeshMaker& maker) {
    for (uint32_t index = 0; index < map_.entities.size(); ++index) {
      const bsp::Entity& entity = map_.entities[index];
      scene::Node node = entity_node(entity, space_);
      scene::Mesh mesh;
      if (const auto pieces = sorted.by_entity.find(index); pieces != sorted.by_entity.end()) {
        scene::Box box;
        for (const Piece& piece : pieces->second) {
          for (const lightmap::Vertex& vertex : piece.surface.vertices) box.add(vertex.position);
        }
        node.transform = space_.for_mesh(entity.origin, entity.rotation);
        if (index > 0) place(node, box.center(), entity.origin, entity.rotation);
        mesh = maker.make(std::move(pieces->second), entity.origin, entity.rotation);
      }
      const bool has_mesh = !mesh.primitives.empty();
      entity_nodes_.push_back(add(std::move(node), std::move(mesh)));
      if (entity.eye_height && !has_mesh)
        add(camera_node(entity_nodes_.back(), *entity.eye_height, space_));
    }
  }

  void add_props(MapProps& props) {
    size_t drawn = 0;
    for (size_t i = 0; i < scenery_.props.size(); ++i) {
      const bsp::Prop& prop = scenery_.props[i];
      const uint32_t mesh = props.mesh_of(i, model_);
      const uint32_t index =
          prop.entity ? entity_nodes_.at(*prop.entity) : add({Path(prop.model).stem()});
      scene::Node& node = model_.nodes[index];
      node.passthrough.extras["model"] = prop.model;
      node.mesh = mesh;
      place(node, prop.origin, prop.origin, prop.rotation, prop.scale);
      drawn += mesh != none ? 1 : 0;
    }
    const std::set<std::string> distinct(props.warnings().begin(), props.warnings().end());
    bake_.warn(bake_.input(), Warnings(distinct.begin(), distinct.end()));
    bake_.stats["props"] = drawn;
  }

  void add_sky(std::span<const Surface> faces) {
    if (!faces.empty()) add({"sky faces", none, space_.for_mesh({})}, sky_faces(model_, faces));
    const scene::Box box = ship::measure_extents(model_).box;
    if (!(box.diagonal() < most_units * settings_.unit))
      fail(ErrorKind::limit, "its faces and props span over 10^9 units");
    // A sky of Quake 3 may well be black.
    lacks_sky_ = !faces.empty() && order_.sky == no_file && map_.format != "quake3";
    if (order_.sky == no_file || looks_[order_.sky].sky_faces.empty()) return;
    // So far away that it hardly shifts as a player walks, and so near that a viewer's depth holds
    // it.
    constexpr float distance = 4;
    const bool is_empty = box.diagonal() == 0;
    const scene::Transform round{.translation = is_empty ? vec3(0) : box.center(),
                                 .scale = vec3(is_empty ? 100 : distance * box.diagonal())};
    scene::Mesh mesh = sky_box(model_, materials_, looks_[order_.sky]);
    transform(mesh.points, round.matrix());
    model_.nodes[sky_].mesh = model_.meshes.size();
    model_.meshes.push_back(std::move(mesh));
  }

  void add_lamps_and_probes() {
    if (settings_.light == SceneLight::none) {
      for (const lightmap::Lamp& lamp : scenery_.lamps.empty() ? map_.lamps : scenery_.lamps) {
        add(lamp_node(lamp, space_));
      }
    }
    const auto add_probe = [&](std::string name, vec3 origin, const std::string& path) {
      add({.name = std::move(name),
           .transform = space_.at(origin),
           .passthrough = {Json::Object{{"probe", path}}}});
    };
    if (!order_.sky_probe.empty()) add_probe("sky probe", {}, order_.sky_probe);
    for (const ProbeOrder& probe : order_.probes)
      add_probe("probe", std::bit_cast<vec3>(probe.origin), probe.path);
  }

  void warn_of_losses(std::span<const BrokenFile> models) {
    std::map<std::string, std::set<std::string>> by_cause{
        {"", {order_.missing.begin(), order_.missing.end()}}};
    if (lacks_sky_ && order_.missing.empty()) by_cause[""].insert("its sky");
    for (const auto& [name, cause] : models) by_cause[cause].insert(name);
    for (const Look& look : looks_) {
      for (const auto& [name, cause] : look.broken) by_cause[cause].insert(name);
    }
    std::vector<std::string> lists;
    size_t count = 0;
    for (const auto& [cause, names] : by_cause) {
      count += names.size();
      if (!names.empty())
        lists.push_back(fmt::format("{}", fmt::join(names, ", ")) +
                        (cause.empty() ? "" : " (" + cause + ")"));
    }
    if (count == 0) return;
    bake_.warn(bake_.input(), fmt::format("{}: {}", counted(count, "missing or broken file"),
                                          fmt::join(lists, "; ")));
  }

  Bake& bake_;
  const SceneOrder& order_;
  std::span<const Look> looks_;
  const SceneSettings& settings_;
  scene::Scene model_;
  MapMaterials materials_;
  MapSpace space_;
  bsp::LitMap map_;
  bsp::Scenery scenery_;
  uint32_t sky_ = none;
  bool lacks_sky_ = false;
  std::vector<uint32_t> entity_nodes_;
};

}  // namespace

scene::Scene make_map_scene(Bake& bake, const SceneOrder& order, std::span<const Path> files,
                            std::span<const Look> looks, const SceneSettings& settings) {
  return MapScene(bake, order, looks, settings).make(files);
}

}  // namespace kiln::pack
