#include "kiln/formats/models/fbx/textures.hpp"

#include <glm/trigonometric.hpp>

#include "kiln/core/text.hpp"
#include "kiln/formats/models/phong.hpp"
#include "kiln/formats/text/base64.hpp"

namespace kiln::fbx {
namespace {

using scene::vec2;

/// Of a Texture or a Video.
std::string_view path_of(const Object& object) {
  for (const std::string_view key : {"RelativeFilename", "FileName", "Filename"}) {
    if (const std::string_view path = object.record[key].text(); !path.empty()) return path;
  }
  return {};
}

bool has_content(const Object& video) { return !video.record["Content"].text().empty(); }

scene::UvTransform uv_transform(const Object& texture) {
  const auto pair = [&](std::string_view property, std::string_view older, double fallback) {
    const Record& record = texture.record[older];
    const dvec3 given(record.number(0).value_or(fallback), record.number(1).value_or(fallback), 0);
    return vec2(texture.properties.vector(property).value_or(given));
  };
  const double degrees = texture.properties.vector("Rotation").value_or(dvec3(0)).z;
  // With V pointing up, UvTransform turns the other way than FBX does.
  scene::UvTransform moved{.rotation = static_cast<float>(0 - glm::radians(degrees))};
  const vec2 scale = pair("Scaling", "ModelUVScaling", 1);
  const vec2 scaling_pivot = pair("TextureScalingPivot", {}, 0);
  const vec2 rotation_pivot = pair("TextureRotationPivot", {}, 0);
  const vec2 origin = scaling_pivot - scale * scaling_pivot - rotation_pivot;
  moved.offset = moved.matrix() * scene::vec3(origin, 0) + rotation_pivot +
                 pair("Translation", "ModelUVTranslation", 0);
  moved.scale = scale;
  if (!std::isfinite(length(moved.offset) + length(scale))) {
    fail(ErrorKind::invalid, "a texture has a transform that is NaN or infinite");
  }
  return moved.with_v_flipped();
}

}  // namespace

Textures::Textures(const Document& document, importing::Import& import)
    : document_(document), import_(import) {
  for (const Object& object : document.objects()) {
    if (object.type == "Video" && has_content(object)) embedded_.emplace(path_of(object), &object);
  }
}

const Object* Textures::find_image(const Object& map) const {
  constexpr size_t most_visits = 64;  // A graph may have loops.
  std::vector<const Object*> met{&map};
  for (size_t i = 0; i < std::min(met.size(), most_visits); ++i) {
    const Object& node = *met[i];
    document_.spend(node.record.children.size());
    if (!path_of(node).empty() || !document_.links(node, "Video").empty()) return &node;
    for (const std::string_view type : {"Texture", "LayeredTexture"}) {
      for (const Link& input : document_.links(node, type)) met.push_back(input.object);
    }
  }
  return nullptr;
}

std::string Textures::name_of(const Object& texture) const {
  std::string_view path = path_of(texture);
  for (const Link& video : document_.links(texture, "Video")) {
    if (path.empty()) path = path_of(*video.object);
  }
  return path.empty() ? document_.name_of(texture) : document_.decode(path);
}

Bytes Textures::content_of(const Object& video) const {
  const Record& content = video.record["Content"];
  Bytes bytes;
  for (size_t i = 0; i < content.values.size(); ++i) {
    const std::string_view piece = content.text(i);
    document_.spend(1 + piece.size());
    const Bytes plain =
        document_.is_text() ? decode_base64(piece) : Bytes(piece.begin(), piece.end());
    bytes.insert(bytes.end(), plain.begin(), plain.end());
  }
  return bytes;
}

std::optional<uint32_t> Textures::load_picture(const Object& image) {
  const Object* holder = nullptr;
  const auto try_path = [&](const Object& object) {
    const auto found = embedded_.find(path_of(object));
    if (found != embedded_.end() && !found->first.empty()) holder = found->second;
  };
  try_path(image);
  for (const Link& video : document_.links(image, "Video")) {
    try_path(*video.object);
    if (has_content(*video.object)) holder = video.object;
  }
  const std::string name = name_of(image);
  const auto [entry, is_new] = pictures_.try_emplace({name, holder});
  if (!is_new) return entry->second;
  if (holder == nullptr) return entry->second = import_.load_picture(name);
  return entry->second =
             import_.add_picture(name.substr(name.find_last_of("/\\") + 1), content_of(*holder));
}

std::optional<scene::TextureUse> Textures::use(const Object& image, scene::Slot slot) {
  const std::optional<uint32_t> picture = load_picture(image);
  if (!picture) return std::nullopt;
  const Properties& properties = image.properties;
  if (properties.flag("UVSwap") || properties.flag("CurrentMappingType")) {
    import_.warn(fmt::format(
        "its texture '{}' follows the plain UVs, and is not swapped or projected", name_of(image)));
  }
  const auto wrap = [&](std::string_view mode) {
    return properties.flag(mode) ? scene::Wrap::clamp : scene::Wrap::repeat;
  };
  return scene::TextureUse{.slot = slot,
                           .picture = *picture,
                           .sampler = {.wrap = {wrap("WrapModeU"), wrap("WrapModeV")}},
                           .transform = uv_transform(image),
                           .channel = importing::usual_channel(slot)};
}

}  // namespace kiln::fbx
