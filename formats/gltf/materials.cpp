#include "kiln/formats/gltf/materials.hpp"

#include "kiln/formats/gltf/members.hpp"

namespace kiln::gltf {
namespace {

using scene::Material;
using scene::TextureUse;

Json describe(const scene::Sampler& sampler) {
  const scene::Sampler plain;
  Json json = Json::Object();
  put_unless(json, "magFilter", static_cast<int>(sampler.magnify), 0);
  put_unless(json, "minFilter", static_cast<int>(sampler.minify), 0);
  put_unless(json, "wrapS", static_cast<int>(sampler.wrap[0]), static_cast<int>(plain.wrap[0]));
  put_unless(json, "wrapT", static_cast<int>(sampler.wrap[1]), static_cast<int>(plain.wrap[1]));
  return json;
}

int add_texture(GlbBuilder& glb, const scene::Scene& model, const TextureUse& use) {
  Json texture;
  const std::string_view extension = extension_for(model.pictures[use.picture]);
  const uint32_t plain = extension.empty() ? use.picture : use.fallback;
  if (plain != scene::none) texture["source"] = plain;
  texture["sampler"] = glb.add_once("samplers", describe(use.sampler));
  if (!extension.empty()) texture["extensions"][extension]["source"] = use.picture;
  if (plain == scene::none) glb.require_extension(extension);
  return glb.add_once("textures", std::move(texture));
}

/// Fills in what glTF calls a textureInfo.
void describe(const TextureUse& use, int texture, Json& info) {
  info["index"] = texture;
  put_unless(info, "texCoord", use.uv_set, 0);
  put_passthrough(info, use.passthrough);
  if (const scene::UvTransform plain; use.transform != plain) {
    Json& moved = info["extensions"]["KHR_texture_transform"];
    put_unless(moved, "offset", use.transform.offset, plain.offset);
    put_unless(moved, "rotation", use.transform.rotation, plain.rotation);
    put_unless(moved, "scale", use.transform.scale, plain.scale);
  }
}

Json describe_values(const Material& material) {
  const Material plain;
  Json json = Json::Object();
  put_unless(json, "name", material.name, plain.name);
  Json pbr;
  put_unless(pbr, "baseColorFactor", material.base_color, plain.base_color);
  put_unless(pbr, "metallicFactor", material.metallic, plain.metallic);
  put_unless(pbr, "roughnessFactor", material.roughness, plain.roughness);
  put_passthrough(pbr, material.pbr_passthrough);
  put_unless(json, "pbrMetallicRoughness", pbr, Json());
  put_unless(json, "emissiveFactor", material.emission, plain.emission);
  put_unless(json, "alphaMode", name_in(alpha_modes, material.alpha_mode), alpha_modes[0]);
  if (material.alpha_mode == scene::AlphaMode::mask) {
    put_unless(json, "alphaCutoff", material.alpha_cutoff, plain.alpha_cutoff);
  }
  put_unless(json, "doubleSided", material.double_sided, false);
  put_passthrough(json, material.passthrough);
  if (material.unlit) json["extensions"]["KHR_materials_unlit"] = Json::Object();
  return json;
}

Json& info_for(const TextureUse& use, Json& material) {
  if (use.slot == scene::Slot::extension) {
    Json* info = &material["extensions"];
    for (const std::string& key : use.place) info = &(*info)[key];
    return *info;
  }
  const SlotName& name = slot_names.at(static_cast<size_t>(use.slot));
  Json& info = (name.is_pbr ? material["pbrMetallicRoughness"] : material)[name.key];
  if (!name.strength.empty()) put_unless(info, name.strength, use.strength, 1.0F);
  return info;
}

}  // namespace

std::string_view extension_for(const scene::Picture& picture) {
  const auto* found =
      std::ranges::find(image_extensions, picture.mime_type, &ImageExtension::mime_type);
  return found != image_extensions.end() ? found->name : "";
}

std::string embedded_image_name(const Json& root, size_t index) {
  const Json& image = root.at("images").at(index);
  const Json* view = image.find("bufferView");
  if (view == nullptr ||
      root.at("bufferViews").at(size_t{index_below(*view)}).at("buffer") != Json(0) ||
      root.at("buffers").at(0).find("uri") != nullptr) {
    return "";
  }
  const std::string type = text_or(image, "mimeType", "image/png");
  const std::string ending = type.substr(type.find_last_of("/-") + 1);
  return fmt::format("images/{}.{}", index, ending == "jpeg" ? "jpg" : ending);
}

void add_materials(GlbBuilder& glb, const scene::Scene& model) {
  for (const scene::Picture& picture : model.pictures) {
    glb.add_image(picture.bytes, picture.mime_type, picture.name);
  }
  for (const Material& material : model.materials) {
    Json json = describe_values(material);
    for (const TextureUse& use : material.textures) {
      describe(use, add_texture(glb, model, use), info_for(use, json));
    }
    glb.add("materials", std::move(json));
  }
}

}  // namespace kiln::gltf
