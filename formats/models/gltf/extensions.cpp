#include "kiln/formats/models/gltf/source.hpp"

// Which extensions pass through. One that holds an index cannot, since Kiln numbers everything
// anew.
namespace kiln::importing {
namespace {

constexpr auto understood = std::to_array<std::string_view>(
    {"EXT_mesh_gpu_instancing", "EXT_meshopt_compression", "EXT_texture_avif", "EXT_texture_webp",
     "KHR_draco_mesh_compression", "KHR_lights_punctual", "KHR_materials_unlit",
     "KHR_materials_variants", "KHR_meshopt_compression", "KHR_texture_basisu",
     "KHR_texture_transform", "KILN_crowd", "KILN_mrm", "MSFT_texture_dds"});

/// An extension's schema is unknown, so an index is told by its key: `node`, `specularImages`.
bool names_an_index(std::string_view key) {
  constexpr auto endings = std::to_array<std::string_view>(
      {"accessor", "animation", "attribute", "bone",      "buffer",  "bufferview",
       "camera",   "children",  "id",        "image",     "index",   "indice",
       "input",    "joint",     "material",  "mesh",      "meshe",   "node",
       "output",   "primitive", "root",      "sampler",   "scene",   "skeleton",
       "skin",     "source",    "target",    "technique", "texture", "value"});
  std::string word = fold_case(key);
  if (word.ends_with('s')) word.pop_back();
  if (word == "value") return key != "value";
  return std::ranges::any_of(endings, [&](std::string_view each) {
    if (!word.ends_with(each)) return false;
    // "grid" and "acid" are no ids.
    return each != "id" || word == each || word.ends_with("_id") || key.find("Id") != key.npos ||
           key.find("ID") != key.npos;
  });
}

/// With `in_material`, the textures that Kiln renumbers do not count.
bool holds_index(std::string_view key, const Json& value, bool in_material) {
  if (value.is_integer()) return names_an_index(key);
  if (value.is_string()) return key == "pointer";
  if (value.is_array()) {
    return std::ranges::any_of(value.array(),
                               [&](const Json& item) { return holds_index(key, item, false); });
  }
  if (!value.is_object() || key == "extras" || (in_material && is_texture_info(value)))
    return false;
  return key == "attributes" || std::ranges::any_of(value.object(), [&](const auto& member) {
           return holds_index(member.first, member.second, in_material);
         });
}

class Survey {
 public:
  explicit Survey(Import& import) : import_(import) {}

  std::set<std::string, std::less<>> of(const Json& root) && {
    for (const auto& [key, value] : root.object()) {
      if (key == "extensions") {
        judge(value, "");
      } else if (key != "extras") {
        visit(value, key);
      }
    }
    return std::move(withheld_);
  }

 private:
  /// These are written anew, with nothing but what glTF itself says of them.
  static bool is_rebuilt(std::string_view kind) {
    return is_one_of(kind, "accessors", "buffers", "bufferViews", "channels", "images", "samplers",
                     "skins", "textures", "perspective", "orthographic");
  }

  /// `kind` is the key of the array or part that the value lies in.
  void visit(const Json& value, std::string_view kind) {
    if (value.is_array()) {
      for (const Json& item : value.array()) visit(item, kind);
    }
    if (!value.is_object()) return;
    for (const auto& [key, member] : value.object()) {
      if (key == "extensions") {
        judge(member, kind);
      } else if (key != "extras") {
        const bool is_own_kind = member.is_array() || is_one_of(key, "pbrMetallicRoughness",
                                                                "perspective", "orthographic");
        visit(member, is_own_kind ? key : kind);
      } else if (is_rebuilt(kind) && member != Json(Json::Object())) {
        import_.warn(fmt::format("the extras of its {} are left out", kind));
      }
    }
  }

  void judge(const Json& extensions, std::string_view kind) {
    if (!extensions.is_object()) return;
    for (const auto& [name, value] : extensions.object()) {
      if (withheld_.contains(name)) continue;
      if (!is_rebuilt(kind) && !holds_index("", value, kind == "materials")) continue;
      withheld_.insert(name);
      import_.warn(fmt::format("what its extension {} adds is left out", name));
    }
  }

  Import& import_;
  std::set<std::string, std::less<>> withheld_{understood.begin(), understood.end()};
};

}  // namespace

bool is_texture_info(const Json& value) {
  const Json* index = value.is_object() ? value.find("index") : nullptr;
  return index != nullptr && index->is_integer();
}

std::set<std::string, std::less<>> survey_extensions(const Json& root, Import& import) {
  return Survey(import).of(root);
}

scene::Passthrough GltfSource::passthrough_of(const Json& object) const {
  scene::Passthrough kept;
  if (const Json* extras = object.find("extras")) kept.extras = *extras;
  const Json* extensions = object.find("extensions");
  if (extensions == nullptr || !extensions->is_object()) return kept;
  for (const auto& [name, value] : extensions->object()) {
    if (!withheld_extensions.contains(name)) kept.extensions[name] = value;
  }
  return kept;
}

}  // namespace kiln::importing
