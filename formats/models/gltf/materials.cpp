#include <map>

#include "kiln/formats/bytes/byte_reader.hpp"
#include "kiln/formats/gltf/materials.hpp"
#include "kiln/formats/models/gltf/source.hpp"

namespace kiln::importing {
namespace {

using gltf::float_or;
using gltf::integer_or;
using gltf::text_or;
using gltf::vector_or;
using scene::Material;
using scene::none;
using scene::Slot;
using scene::TextureUse;

template <class Enum>
Enum one_of(const Json& object, std::string_view key, std::initializer_list<Enum> values) {
  const int64_t given = integer_or(object, key, 0);
  const auto* found = std::ranges::find(values, given, [](Enum each) { return int64_t(each); });
  return *(found != values.end() ? found : values.begin());
}

scene::Sampler read_sampler(const Json& json) {
  using enum scene::Filter;
  using enum scene::Wrap;
  return {{one_of(json, "wrapS", {repeat, clamp, mirror}),
           one_of(json, "wrapT", {repeat, clamp, mirror})},
          one_of(json, "magFilter", {any, nearest, linear}),
          one_of(json, "minFilter",
                 {any, nearest, linear, nearest_mip_nearest, linear_mip_nearest, nearest_mip_linear,
                  linear_mip_linear})};
}

void read_mapping(const Json& info, TextureUse& use) {
  int64_t set = integer_or(info, "texCoord", 0);
  if (const Json* moved = gltf::find_path(info, {"extensions", "KHR_texture_transform"})) {
    use.transform = {vector_or(*moved, "offset", scene::vec2(0)), float_or(*moved, "rotation", 0),
                     vector_or(*moved, "scale", scene::vec2(1))};
    set = integer_or(*moved, "texCoord", set);
  }
  use.uv_set = static_cast<int>(gltf::index_below(set, scene::most_attribute_sets));
}

class MaterialReader {
 public:
  explicit MaterialReader(GltfSource& source) : source_(source), import_(source.import) {}

  Material read(const Json& json) {
    Material material{.name = name_of(json), .passthrough = source_.passthrough_of(json)};
    name_ = material.name;
    const auto take = [&]<class Value>(const Json* object, std::string_view key, Value& value) {
      const Json* given = object != nullptr && object->is_object() ? object->find(key) : nullptr;
      if (given != nullptr) attempt(key, [&] { convert(*object, key, value); });
    };
    const Json* pbr = json.find("pbrMetallicRoughness");
    if (pbr != nullptr && pbr->is_object()) material.pbr_passthrough = source_.passthrough_of(*pbr);
    take(pbr, "baseColorFactor", material.base_color);
    take(pbr, "metallicFactor", material.metallic);
    take(pbr, "roughnessFactor", material.roughness);
    take(&json, "emissiveFactor", material.emission);
    take(&json, "alphaMode", material.alpha_mode);
    take(&json, "alphaCutoff", material.alpha_cutoff);
    take(&json, "doubleSided", material.double_sided);
    material.unlit = gltf::find_path(json, {"extensions", "KHR_materials_unlit"}) != nullptr;
    for (const gltf::SlotName& name : gltf::slot_names) {
      const Json* holder = name.is_pbr ? pbr : &json;
      const Json* info = holder != nullptr ? gltf::find_path(*holder, {name.key}) : nullptr;
      if (info == nullptr || !is_texture_info(*info)) continue;
      std::optional<TextureUse> use = read_texture(*info);
      if (!use) continue;
      use->slot = name.slot;
      if (!name.strength.empty()) take(info, name.strength, use->strength);
      material.textures.push_back(std::move(*use));
    }
    Json& extensions = material.passthrough.extensions;
    if (!extensions.is_null()) extensions = lift_textures(extensions, {}, material);
    if (extensions == Json(Json::Object())) extensions = {};
    return material;
  }

 private:
  /// Viewers draw a material whatever is wrong with one of its values.
  void attempt(std::string_view what, const std::function<void()>& step) {
    try {
      step();
    } catch (const Error& error) {
      import_.warn(fmt::format("material '{}' has a wrong {}, which is left out: {}", name_, what,
                               error.what()));
    }
  }

  template <class Value>
  static void convert(const Json& object, std::string_view key, Value& value) {
    if constexpr (std::is_same_v<Value, bool>) {
      value = object.at(key).boolean();
    } else if constexpr (std::is_same_v<Value, float>) {
      value = float_or(object, key, value);
    } else if constexpr (std::is_enum_v<Value>) {
      value = gltf::named<Value>(gltf::alpha_modes, object.at(key));
    } else {
      value = vector_or(object, key, value);
    }
  }

  /// A copy of part of the material's extensions, whose textures go to the material's own list.
  Json lift_textures(const Json& object, std::vector<std::string> place, Material& material) {
    Json copy = Json::Object();
    place.emplace_back();
    for (const auto& [key, value] : object.object()) {
      place.back() = key;
      if (!value.is_object() || key == "extras") {
        copy[key] = value;
      } else if (!is_texture_info(value)) {
        copy[key] = lift_textures(value, place, material);
      } else if (std::optional<TextureUse> use = read_texture(value)) {
        use->slot = Slot::extension;
        use->place = place;
        material.textures.push_back(std::move(*use));
        copy[key] = gltf::without(value, {"index", "texCoord", "extensions", "extras"});
      }
    }
    return copy;
  }

  std::optional<TextureUse> read_texture(const Json& info) {
    if (import_.textures == Textures::skipped) return std::nullopt;
    const Json& texture = source_.glb.item("textures", info.at("index").integer());
    TextureUse use{.picture = none, .passthrough = source_.passthrough_of(info)};
    choose_pictures(texture, use);
    if (use.picture == none) return std::nullopt;
    if (const Json* sampler = texture.find("sampler")) {
      attempt("sampler", [&] {
        use.sampler = read_sampler(source_.glb.item("samplers", sampler->integer()));
      });
    }
    attempt("mapping", [&] { read_mapping(info, use); });
    return use;
  }

  void choose_pictures(const Json& texture, TextureUse& use) {
    const auto in_extension = [&](std::string_view name) {
      return gltf::find_path(texture, {"extensions", name, "source"});
    };
    for (const auto& [extension, mime_type] : gltf::image_extensions) {
      const Json* image = in_extension(extension);
      if (image != nullptr && use.picture != none) {
        import_.warn(fmt::format("where a texture has a choice, its {} is left out", extension));
      } else if (image != nullptr) {
        use.picture = picture_of(image->integer(), mime_type);
      }
    }
    const Json* plain = texture.find("source");
    if (plain == nullptr && use.picture == none) plain = in_extension("MSFT_texture_dds");
    if (plain == nullptr && use.picture == none && texture.find("extensions") == nullptr) {
      import_.warn("a texture that names no image is left out");
    }
    if (plain == nullptr) return;
    const uint32_t picture = picture_of(plain->integer(), "");
    if (use.picture == none) {
      use.picture = picture;
    } else if (picture != none && gltf::extension_for(import_.model.pictures[picture]).empty()) {
      use.fallback = picture;
    }
  }

  /// `none` if it is left out. `mime_type` is that of the extension that names the image, if any.
  uint32_t picture_of(int64_t index, std::string_view mime_type) {
    const auto [entry, is_new] = pictures_.try_emplace(index, none);
    if (!is_new) return entry->second;
    const Json& image = source_.glb.item("images", index);
    const std::string uri = text_or(image, "uri");
    std::optional<SideFile> file = uri.empty() ? embedded(index, image) : read_uri(uri, import_);
    if (!file) {
      import_.warn_of_missing(decode_percents(uri));
      return none;
    }
    const std::string name =
        name_of(image, uri.starts_with("data:") ? "" : uri.substr(uri.find_last_of("/\\") + 1));
    Bytes& bytes = file->bytes;
    if (has_magic(bytes, "WEBP", 8)) mime_type = "image/webp";
    if (mime_type.empty() || bytes.empty() || !plain_mime_type(bytes).empty()) {
      return entry->second = import_.add_picture(name, std::move(bytes), file->path).value_or(none);
    }
    return entry->second = import_.model.add_picture(
               {name, std::string(mime_type), std::move(bytes), file->path});
  }

  SideFile embedded(int64_t index, const Json& image) const {
    const gltf::GlbReader& glb = source_.glb;
    const int64_t view = image.at("bufferView").integer();
    const ByteView bytes = glb.view(view);
    const std::string name = gltf::embedded_image_name(glb.root(), index);
    return {{bytes.begin(), bytes.end()},
            name.empty() ? "" : (import_.path.filename() / name).string()};
  }

  GltfSource& source_;
  Import& import_;
  std::string name_;                      ///< Of the material at hand.
  std::map<int64_t, uint32_t> pictures_;  ///< By the file's image.
};

}  // namespace

void read_materials(GltfSource& source) {
  scene::Scene& model = source.import.model;
  MaterialReader reader(source);
  std::map<uint32_t, uint32_t> places;
  for_each_material_index(model, [&](uint32_t& index) {
    const auto [entry, is_new] = places.try_emplace(index, places.size());
    if (is_new) model.materials.push_back(reader.read(source.glb.item("materials", index)));
    index = entry->second;
  });
}

}  // namespace kiln::importing
