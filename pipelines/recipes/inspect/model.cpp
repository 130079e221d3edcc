#include <utility>

#include "kiln/formats/gltf/crowd_file.hpp"
#include "kiln/formats/gltf/members.hpp"
#include "kiln/formats/gltf/mrm_file.hpp"
#include "kiln/formats/models/mdl/studio_model.hpp"
#include "kiln/pipelines/recipes/common/clip_files.hpp"
#include "kiln/pipelines/recipes/common/image_files.hpp"
#include "kiln/pipelines/recipes/common/model_files.hpp"
#include "kiln/pipelines/recipes/common/scene_view.hpp"
#include "kiln/pipelines/recipes/inspect/inspectors.hpp"
#include "kiln/scene/assemble.hpp"

namespace kiln {
namespace {

void inspect_crowd(Bake& bake, const mesh::Crowd& crowd) {
  bake.stats = Json::Object{{"kind", "crowd"},
                            {"triangles", crowd.triangles.size()},
                            {"vertices", crowd.colors.size()},
                            {"fps", crowd.fps},
                            {"frames", crowd.frame_count()},
                            {"clips", gltf::describe_clips(crowd)}};
  if (bake.options.has(preview_option)) write_preview(bake, draw_crowd(crowd));
}

/// For each mesh, the names of the nodes that show it.
std::vector<Json::Array> stored_node_names(const gltf::GlbReader& glb) {
  std::vector<Json::Array> names(glb.count("meshes"));
  for (const Json& node : gltf::items_of(glb.root(), "nodes")) {
    const Json* shown = node.find("mesh");
    if (shown != nullptr && static_cast<size_t>(shown->integer()) < names.size())
      names[shown->integer()].emplace_back(gltf::text_or(node, "name"));
  }
  return names;
}

/// The meshes that have KILN_mrm. Null if there are none.
Json describe_multi_meshes(const gltf::GlbReader& glb) {
  Json parts;
  std::vector<Json::Array> nodes;
  for (int64_t index = 0; std::cmp_less(index, glb.count("meshes")); ++index) {
    const Json& source = glb.item("meshes", index);
    const std::vector<mesh::Level> levels = read_levels(glb, source);
    if (levels.empty()) continue;
    if (nodes.empty()) nodes = stored_node_names(glb);
    const Json& extension = source.at("extensions").at(gltf::mrm_extension);
    Json part = Json::Object{{"name", gltf::text_or(source, "name")},
                             {"nodes", nodes[index]},
                             {"slots", extension.at("slots")}};
    for (const mesh::Level& level : levels) {
      part["levels"].push_back(Json::Object{{"triangles", level.triangle_count()},
                                            {"points", level.points},
                                            {"geomorphs", level.geomorphs.size()},
                                            {"error", level.error}});
    }
    part["junctions"] = Json::array_of(gltf::items_of(extension, "junctions"));
    parts.push_back(std::move(part));
  }
  return parts;
}

Json describe(const scene::Mesh& part, const Json::Array& nodes) {
  Json targets = Json::Array();
  for (const scene::Target& target : part.targets) targets.push_back(target.name);
  return Json::Object{{"name", part.name},
                      {"nodes", nodes},
                      {"triangles", part.triangle_count()},
                      {"points", part.points.size()},
                      {"bones_per_vertex", part.points.format().influences},
                      {"border_edges", border_edges(part).size()},
                      {"targets", targets}};
}

void describe_model(const scene::Scene& model, Json& stats) {
  std::set<uint32_t> bones;
  for (const scene::Mesh& part : model.meshes) {
    for (const scene::Joint& joint : part.joints) bones.insert(joint.node);
  }
  // Without a skin to name them, the bones of a file of clips are what those move.
  for (const scene::Clip& clip : model.clips) {
    for (const scene::Channel& channel : clip.channels) {
      if (model.meshes.empty()) bones.insert(channel.node);
    }
  }
  stats["triangles"] = model.triangle_count();
  stats["bones"] = bones.size();
  stats["materials"] = model.materials.size();
  stats["textures"] = model.pictures.size();
  stats["images"] = Json::Array();
  for (const scene::Picture& picture : model.pictures) {
    stats["images"].push_back(Json::Object{
        {"name", picture.name}, {"source", picture.source.empty() ? Json() : picture.source}});
  }
  stats["clips"] = describe_clips(model);
}

Image draw_levels(Bake& bake, const gltf::GlbReader& glb, size_t levels) {
  std::vector<mesh::Exhibit> exhibits;
  // A level may have lost a material, so each has its own list. Joining makes one of them.
  scene::Scene shown;
  for (size_t level = 0; level < levels; ++level) {
    const scene::Scene model = read_model(select_level(glb, level), bake.input(), bake.files).model;
    mesh::Exhibit& exhibit =
        exhibits.emplace_back(exhibit_of(model, fmt::format("level {}", level)));
    join(shown,
         {.meshes = exhibit.meshes, .materials = model.materials, .pictures = model.pictures});
    exhibit.meshes = std::exchange(shown.meshes, {});
  }
  return draw_exhibits(exhibits, read_paints(bake, shown), 5);
}

}  // namespace

bool is_model(const Path& path, ByteView bytes) {
  const std::string extension = extension_of(path);
  return gltf::is_glb(bytes) || studio::is_source_model(bytes) ||
         std::ranges::count(model_extensions(), extension) > 0 ||
         std::ranges::count(clip_extensions(), extension) > 0;
}

void inspect_model(Bake& bake, ByteView bytes) {
  const auto glb = gltf::is_glb(bytes) ? std::optional(gltf::GlbReader(bytes)) : std::nullopt;
  if (const auto crowd = glb ? read_crowd(*glb) : std::nullopt) return inspect_crowd(bake, *crowd);
  Json parts = glb ? describe_multi_meshes(*glb) : Json();
  const bool is_baked = !parts.is_null();
  const ImportedModel imported = read_model(bytes, bake.input(), bake.files);
  const scene::Scene& model = imported.model;
  bake.warn(bake.input(), imported.warnings);
  bake.stats["kind"] = is_baked ? "mrm" : "model";
  describe_model(model, bake.stats);
  if (!is_baked) {
    parts = Json::Array();
    const std::vector<Json::Array> nodes = node_names_by_mesh(model);
    for (size_t i = 0; i < nodes.size(); ++i) parts.push_back(describe(model.meshes[i], nodes[i]));
    bake.stats["repairs"] = describe_repairs(imported.repairs);
  }
  bake.stats["parts"] = parts;
  if (!bake.options.has(preview_option)) return;
  if (is_map_scene(model)) return write_preview(bake, draw_from_within(model));
  write_preview(bake, is_baked ? draw_levels(bake, *glb, parts.at(0).at("levels").array().size())
                               : draw_exhibits(std::array{exhibit_of(model, "at rest")},
                                               read_paints(bake, model), 1));
}

}  // namespace kiln
