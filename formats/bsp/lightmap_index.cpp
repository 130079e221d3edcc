#include "kiln/formats/bsp/lightmap_index.hpp"

#include "kiln/core/json.hpp"
#include "kiln/scene/axes.hpp"

namespace kiln::bsp {
namespace {

Json page_entry(const lightmap::Page& page, std::span<const LayerFile> files) {
  Json entry = Json::Object{{"width", page.width()}, {"height", page.height()}};
  for (size_t i = 0; i < files.size(); ++i) {
    entry["layers"][page.layers[i].name] =
        Json::Object{{"file", files[i].name}, {"encoding", name_of(files[i].encoding)}};
  }
  return entry;
}

Json face_entry(const lightmap::LitFace& face, const lightmap::Place& place) {
  Json entry = Json::Object{{"index", face.index},
                            {"page", place.page},
                            {"x", place.x},
                            {"y", place.y},
                            {"width", face.width},
                            {"height", face.height},
                            {"styles", Json::array_of(face.styles)}};
  if (face.is_bumped) entry["bumped"] = true;
  return entry;
}

Json in_mesh_axes(glm::vec3 z_up) {
  const glm::vec3 turned = scene::y_up(z_up) + 0.0F;  // Without negative zeros.
  return Json::Array{turned.x, turned.y, turned.z};
}

std::vector<Json> spawn_entries(std::span<const Entity> entities) {
  std::vector<Json> entries;
  for (const Entity& entity : entities) {
    if (!entity.eye_height) continue;
    entries.emplace_back(
        Json::Object{{"eye", in_mesh_axes(entity.origin + glm::vec3(0, 0, *entity.eye_height))},
                     {"ahead", in_mesh_axes(entity.rotation[0])}});
  }
  return entries;
}

}  // namespace

void write_lightmap_index(const LitMap& map, const lightmap::Atlas& atlas,
                          std::span<const std::vector<LayerFile>> files, std::string_view mesh_file,
                          std::optional<float> gain, ByteSink& sink) {
  // Each page and each face has a line, and only one is in memory at a time.
  const auto write_list = [&](std::string_view key, size_t count, const auto& entry) {
    sink.text(fmt::format(",\n \"{}\": [", key));
    for (size_t i = 0; i < count; ++i) sink.text((i == 0 ? "\n  " : ",\n  ") + entry(i).dump());
    sink.text("]");
  };
  const std::optional<lightmap::Set>& set = map.lighting.set;
  sink.text(fmt::format(R"({{"version": 1, "format": "{}", "variant": "{}", "set": {})", map.format,
                        map.variant, (set ? Json(name_of(*set)) : Json()).dump()));
  sink.text(", \"mesh\": " + (map.mesh ? Json(mesh_file) : Json()).dump());
  sink.text(", \"gain\": " + (gain ? Json(*gain) : Json()).dump());
  const std::vector<Json> spawns = spawn_entries(map.entities);
  write_list("spawns", spawns.size(), [&](size_t i) { return spawns[i]; });
  write_list("pages", files.size(), [&](size_t i) { return page_entry(atlas.pages[i], files[i]); });
  write_list("faces", atlas.places.size(),
             [&](size_t i) { return face_entry(map.lighting.faces[i], atlas.places[i]); });
  sink.text("}\n");
}

}  // namespace kiln::bsp
