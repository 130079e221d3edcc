#include <charconv>
#include <cmath>
#include <map>
#include <utility>

#include "kiln/formats/gltf/members.hpp"
#include "kiln/formats/models/import.hpp"

namespace kiln::importing {
namespace {

using gltf::GlbReader;
using gltf::items_of;
using gltf::text_or;
using scene::Channel;
using scene::none;
using scene::Property;

/// `none` for what Assimp added itself.
uint32_t index_in(std::string_view name) {
  uint32_t index = none;
  std::from_chars(name.data(), name.data() + name.size(), index);
  return index;
}

void restore_mesh(const GlbReader& glb, const Json& node, const std::string& name,
                  scene::Mesh& part) {
  const Json& source = glb.item("meshes", node.at("mesh").integer());
  part.name = text_or(source, "name", name);
  const std::span<const Json> weights =
      items_of(node.find("weights") != nullptr ? node : source, "weights");
  for (size_t i = 0; i < std::min(weights.size(), part.targets.size()); ++i) {
    part.targets[i].weight = static_cast<float>(weights[i].number());
  }
}

/// Returns where each of the file's nodes is in the model.
std::vector<uint32_t> restore_nodes(const GlbReader& glb, Import& import) {
  std::vector<uint32_t> places(glb.count("nodes"), none);
  for (uint32_t i = 0; i < import.model.nodes.size(); ++i) {
    scene::Node& node = import.model.nodes[i];
    const uint32_t index = index_in(node.name);
    if (index >= places.size()) continue;
    places[index] = i;
    const Json& source = glb.item("nodes", index);
    node.name = text_or(source, "name");
    if (node.name.empty()) node.name = fmt::format("node {}", index);
    if (source.find("matrix") == nullptr) {
      const scene::Transform plain;
      const scene::vec4 rotation = gltf::vector_or(source, "rotation", plain.rotation);
      const float size = length(rotation);
      node.transform = {gltf::vector_or(source, "translation", plain.translation),
                        std::abs(size - 1) < 1e-6F ? rotation
                        : size > 0                 ? rotation / size
                                                   : plain.rotation,
                        gltf::vector_or(source, "scale", plain.scale)};
    }
    if (node.mesh != none) restore_mesh(glb, source, node.name, import.model.meshes[node.mesh]);
    if (source.find("extras") != nullptr) import.warn("the extras of its nodes are left out");
  }
  return places;
}

std::optional<scene::TextureUse> load_texture(const GlbReader& glb, int64_t index, Import& import) {
  if (import.textures == Textures::skipped) return std::nullopt;
  const Json& texture = glb.item("textures", index);
  const Json* source = texture.find("source");
  for (const char* extension : {"EXT_texture_webp", "MSFT_texture_dds", "KHR_texture_basisu"}) {
    if (source == nullptr) source = gltf::find_path(texture, {"extensions", extension, "source"});
  }
  if (source == nullptr) return std::nullopt;
  const Json& image = glb.item("images", source->integer());
  const std::string uri = text_or(image, "uri");
  const ByteView stored = uri.empty() ? glb.view(image.at("bufferView").integer()) : ByteView();
  std::optional<Bytes> bytes =
      uri.empty() ? Bytes(stored.begin(), stored.end()) : read_uri(uri, import);
  if (!bytes) {
    import.warn(fmt::format("its texture '{}' is missing", uri));
    return std::nullopt;
  }
  const std::string file_name =
      uri.starts_with("data:") ? "" : uri.substr(uri.find_last_of("/\\") + 1);
  const std::optional<uint32_t> picture =
      import.add_picture(text_or(image, "name", file_name), std::move(*bytes));
  if (!picture) return std::nullopt;
  const Json* sampler = texture.find("sampler");
  return scene::TextureUse{
      "", *picture,
      sampler != nullptr
          ? gltf::without(glb.item("samplers", sampler->integer()), {"extensions"}).dump()
          : "{}"};
}

/// A copy of part of a material, in which each texture is noted in `uses` instead of numbered.
Json detach_textures(const GlbReader& glb, const Json& object, const std::string& path,
                     std::vector<scene::TextureUse>& uses, Import& import) {
  Json copy = Json::Object();
  for (const auto& [key, value] : object.object()) {
    if (!value.is_object() || key == "extras") {
      copy[key] = value;
    } else if (!key.ends_with("Texture") || value.find("index") == nullptr) {
      copy[key] = detach_textures(glb, value, path + key + "/", uses, import);
    } else if (auto use = load_texture(glb, value.at("index").integer(), import)) {
      use->slot = path + key;
      uses.push_back(std::move(*use));
      copy[key] = gltf::without(value, {"index"});
    }
  }
  return copy;
}

void restore_materials(const GlbReader& glb, Import& import) {
  const std::vector<scene::Material> stand_ins = std::exchange(import.model.materials, {});
  std::vector<uint32_t> places;
  for (const scene::Material& stand_in : stand_ins) {
    const uint32_t index = index_in(text_or(Json::parse(stand_in.json), "name"));
    places.push_back(index == none ? none : static_cast<uint32_t>(import.model.materials.size()));
    if (index == none) continue;
    scene::Material material;
    material.json =
        detach_textures(glb, glb.item("materials", index), "", material.textures, import).dump();
    import.model.materials.push_back(std::move(material));
  }
  for (scene::Mesh& part : import.model.meshes) {
    for (scene::Primitive& primitive : part.primitives)
      primitive.material = places[primitive.material];
  }
}

/// Each of the spline's keys is an incoming tangent, a value and an outgoing tangent.
Channel sample_spline(const Channel& spline, size_t width) {
  constexpr float rate = 60;
  constexpr float most_steps = 256;
  Channel sampled{spline.node, spline.property};
  for (size_t key = 0; key < spline.times.size(); ++key) {
    const size_t next = std::min(key + 1, spline.times.size() - 1);
    const float span = spline.times[next] - spline.times[key];
    const int steps = span > 0 ? static_cast<int>(std::min(std::ceil(span * rate), most_steps)) : 1;
    for (int step = 0; step < steps; ++step) {
      const float t = static_cast<float>(step) / static_cast<float>(steps);
      const float eased = t * t * (3 - 2 * t);
      sampled.times.push_back(spline.times[key] + t * span);
      for (size_t i = 0; i < width; ++i) {
        const auto at = [&](size_t row) { return spline.values[row * width + i]; };
        const float bulge = span * t * (1 - t) * ((1 - t) * at(3 * key + 2) - t * at(3 * next));
        sampled.values.push_back(std::lerp(at(3 * key + 1), at(3 * next + 1), eased) + bulge);
      }
    }
  }
  return sampled;
}

std::optional<Channel> read_channel(const GlbReader& glb, const Json& target, const Json& sampler,
                                    const std::vector<uint32_t>& nodes, Import& import) {
  const std::map<std::string_view, Property> properties{{"translation", Property::translation},
                                                        {"rotation", Property::rotation},
                                                        {"scale", Property::scale},
                                                        {"weights", Property::weights}};
  const auto property = properties.find(target.at("path").string());
  if (property == properties.end() || target.find("node") == nullptr) return std::nullopt;
  const uint32_t node = nodes[gltf::index_below(target.at("node"), nodes.size())];
  if (node == none) return std::nullopt;
  size_t width = property->second == Property::rotation ? 4 : 3;
  if (property->second == Property::weights) {
    const uint32_t shown = import.model.nodes[node].mesh;
    width = shown != none ? import.model.meshes[shown].targets.size() : 0;
  }
  if (width == 0) return std::nullopt;
  const std::string kind = text_or(sampler, "interpolation");
  Channel channel{node, property->second, kind == "STEP", glb.floats(sampler.at("input").integer()),
                  glb.floats(sampler.at("output").integer())};
  const bool is_cubic = kind == "CUBICSPLINE";
  if (channel.values.size() != channel.times.size() * width * (is_cubic ? 3 : 1)) {
    fail(ErrorKind::invalid, "an animation's keys have not one value for each time");
  }
  if (!is_cubic) return channel;
  import.warn("its cubic-spline keys become linear ones, 60 to a second");
  return sample_spline(channel, width);
}

void read_clips(const GlbReader& glb, const std::vector<uint32_t>& nodes, Import& import) {
  for (const Json& source : items_of(glb.root(), "animations")) {
    scene::Clip clip{text_or(source, "name")};
    const std::span<const Json> samplers = items_of(source, "samplers");
    for (const Json& each : items_of(source, "channels")) {
      const Json& sampler = samplers[gltf::index_below(each.at("sampler"), samplers.size())];
      if (auto channel = read_channel(glb, each.at("target"), sampler, nodes, import)) {
        clip.channels.push_back(std::move(*channel));
      }
    }
    import.model.clips.push_back(std::move(clip));
  }
}

void warn_of_losses(const GlbReader& glb, Import& import) {
  constexpr std::array kept{"KHR_materials_",        "KHR_texture_", "EXT_texture_",
                            "KHR_mesh_quantization", "KHR_draco_",   "KILN_"};
  for (const Json& extension : items_of(glb.root(), "extensionsUsed")) {
    const std::string& name = extension.string();
    const bool is_kept =
        std::ranges::any_of(kept, [&](const char* start) { return name.starts_with(start); });
    if (!is_kept || name == "KHR_materials_variants")
      import.warn(fmt::format("what its extension {} adds is left out", name));
  }
  if (glb.count("cameras") > 0) import.warn("its cameras are left out");
  if (glb.count("scenes") > 1) import.warn("only its default scene is read");
}

}  // namespace

void import_gltf(ByteView bytes, Import& import) {
  Bytes storage;
  const std::optional<GlbReader> opened = open_gltf(bytes, storage, import);
  if (!opened) return import_with_assimp(bytes, import.path, import);
  const GlbReader& glb = *opened;
  import_with_assimp(simplify_gltf(glb, import), Path(import.path).replace_extension("glb"),
                     import);
  restore_materials(glb, import);
  read_clips(glb, restore_nodes(glb, import), import);
  import.model.copyright = text_or(glb.root().at("asset"), "copyright");
  warn_of_losses(glb, import);
}

}  // namespace kiln::importing
