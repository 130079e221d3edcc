#include <charconv>
#include <map>
#include <set>

#include "kiln/formats/bytes/byte_reader.hpp"
#include "kiln/formats/gltf/members.hpp"
#include "kiln/formats/models/import.hpp"
#include "kiln/formats/text/edited_json.hpp"

namespace kiln::importing {
namespace {

using gltf::GlbBuilder;
using gltf::GlbReader;
using gltf::items_of;
using gltf::Shape;

constexpr std::string_view draco = "KHR_draco_mesh_compression";

Bytes decode_base64(std::string_view text) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::array<int, 256> values{};
  values.fill(-1);
  for (size_t i = 0; i < digits.size(); ++i)
    values[static_cast<uint8_t>(digits[i])] = static_cast<int>(i);
  Bytes bytes;
  uint32_t bits = 0;
  int count = 0;
  for (const char letter : text) {
    const int value = values[static_cast<uint8_t>(letter)];
    if (value < 0) continue;
    bits = bits << 6 | value;
    count += 6;
    if (count >= 8) bytes.push_back(static_cast<uint8_t>(bits >> (count -= 8)));
  }
  return bytes;
}

std::string decode_percents(std::string_view uri) {
  std::string text;
  for (size_t i = 0; i < uri.size(); ++i) {
    uint8_t code = 0;
    const char* digits = uri.data() + i + 1;
    const bool is_escape = uri[i] == '%' && i + 2 < uri.size() &&
                           std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2;
    text += is_escape ? static_cast<char>(code) : uri[i];
    if (is_escape) i += 2;
  }
  return text;
}

Bytes finish(const GlbBuilder& glb) {
  MemorySink sink;
  glb.write(sink);
  return std::move(sink).take();
}

void check_content(const Json& root) {
  for (const Json& name : items_of(root, "extensionsRequired")) {
    if (!name.string().ends_with("_meshopt_compression")) continue;
    fail(ErrorKind::unsupported, "it needs {}; export it without compression", name.string());
  }
  if (items_of(root, "meshes").empty()) fail(ErrorKind::invalid, "it holds no mesh");
}

/// The document and all its buffers as one GLB file.
Bytes pack(const Json& root, ByteView binary, const Import& import) {
  GlbBuilder packed;
  for (const Json& buffer : items_of(root, "buffers")) {
    const std::string uri = gltf::text_or(buffer, "uri");
    const std::optional<Bytes> own = uri.empty() ? Bytes() : read_uri(uri, import);
    if (!own) fail(ErrorKind::io, "its buffer '{}' is missing", uri);
    const ByteView content = uri.empty() ? binary : *own;
    const uint32_t length = gltf::index_below(buffer.at("byteLength"));
    if (content.size() < length || content.empty()) {
      fail(ErrorKind::invalid, "its buffer '{}' has {} bytes of {}", uri.substr(0, 60),
           content.size(), length);
    }
    packed.add_view(content);
  }
  const Json places = packed.root();
  packed.root() = gltf::without(root, {"buffers", "bufferViews"});
  for (Json view : items_of(root, "bufferViews")) {
    const std::span<const Json> buffers = items_of(places, "bufferViews");
    const Json& place = buffers[gltf::index_below(view.at("buffer"), buffers.size())];
    const int64_t offset = gltf::index_below(gltf::integer_or(view, "byteOffset", 0));
    if (offset + gltf::index_below(view.at("byteLength")) > place.at("byteLength").integer()) {
      fail(ErrorKind::invalid, "a buffer view reaches past the end of its buffer");
    }
    view["buffer"] = 0;
    view["byteOffset"] = offset + place.at("byteOffset").integer();
    packed.add("bufferViews", std::move(view));
  }
  return finish(packed);
}

/// Stores a mesh's accessors anew. Assimp takes quantised numbers for floats, and gives a colour
/// without alpha an alpha of 0.
class MeshCopier {
 public:
  MeshCopier(const GlbReader& from, GlbBuilder& to, Import& import)
      : from_(from), to_(to), import_(import) {}

  Json copy_primitive(const Json& source) {
    Json primitive = gltf::without(source, {"targets", "extensions"});
    const Json* packed = gltf::find_path(source, {"extensions", draco});
    const Json* positions = source.at("attributes").find("POSITION");
    if (positions == nullptr) return {};
    count_ = gltf::index_below(from_.item("accessors", positions->integer()).at("count"));
    if (count_ == 0) return {};
    for (const Json& target : items_of(source, "targets")) {
      if (target.find("TANGENT") != nullptr)
        import_.warn("the tangents of its morph targets are left out");
      primitive["targets"].push_back(copy_attributes(gltf::without(target, {"TANGENT"})));
    }
    if (packed != nullptr) {
      primitive["extensions"][draco] = *packed;
      return primitive;
    }
    primitive["attributes"] = copy_attributes(source.at("attributes"));
    if (const Json* accessor = source.find("indices")) {
      const std::vector<uint32_t> indices = from_.integers(accessor->integer());
      if (indices.empty()) return {};
      if (const uint32_t last = std::ranges::max(indices); last >= count_) {
        fail(ErrorKind::invalid, "it has a face with vertex {}, but only {} vertices", last,
             count_);
      }
      primitive["indices"] = to_.add_accessor(bytes_of(indices), {gltf::Component::u32});
    }
    return primitive;
  }

 private:
  Json copy_attributes(const Json& attributes) {
    const std::map<std::string_view, Shape> shapes{
        {"POSITION", Shape::vec3}, {"NORMAL", Shape::vec3}, {"TANGENT", Shape::vec4},
        {"TEXCOORD", Shape::vec2}, {"COLOR", Shape::vec4},  {"JOINTS", Shape::vec4},
        {"WEIGHTS", Shape::vec4}};
    Json copies = Json::Object();
    for (const auto& [name, accessor] : attributes.object()) {
      const auto shape = shapes.find(std::string_view(name).substr(0, name.find('_')));
      if (shape == shapes.end()) {
        import_.warn(fmt::format("its attribute {} is left out", name));
        continue;
      }
      const auto [copy, is_new] = copies_.try_emplace({accessor.integer(), shape->first, count_});
      if (is_new) copy->second = copy_attribute(name, accessor.integer(), shape->second);
      copies[name] = copy->second;
    }
    return copies;
  }

  int copy_attribute(std::string_view name, int64_t accessor, Shape shape) {
    std::vector<float> values = from_.floats(accessor);
    if (name.starts_with("COLOR") && values.size() == 3 * count_) {
      std::vector<float> opaque(4 * count_, 1);
      for (size_t i = 0; i < values.size(); ++i) opaque[i / 3 * 4 + i % 3] = values[i];
      values = std::move(opaque);
    }
    if (values.size() != count_ * component_count(shape)) {
      fail(ErrorKind::invalid, "its {} has the wrong type, or not one value for each vertex", name);
    }
    if (!name.starts_with("JOINTS")) return to_.add_accessor(bytes_of(values), {.shape = shape});
    const std::vector<uint32_t> wide = from_.integers(accessor);
    const std::vector<uint16_t> joints(wide.begin(), wide.end());
    return to_.add_accessor(bytes_of(joints), {gltf::Component::u16, shape});
  }

  const GlbReader& from_;
  GlbBuilder& to_;
  Import& import_;
  size_t count_ = 0;  ///< Of the vertices of the primitive at hand.
  std::map<std::tuple<int64_t, std::string_view, size_t>, int> copies_;
};

void copy_meshes(const GlbReader& glb, GlbBuilder& plain, Import& import) {
  MeshCopier copier(glb, plain, import);
  for (const Json& source : items_of(glb.root(), "meshes")) {
    const std::string name =
        gltf::text_or(source, "name", std::to_string(items_of(plain.root(), "meshes").size()));
    Json json = Json::Object{{"name", name}, {"primitives", Json::Array()}};
    if (const Json* names = gltf::find_path(source, {"extras", "targetNames"}))
      json["extras"]["targetNames"] = *names;
    concerning(fmt::format("mesh '{}'", name), [&] {
      for (const Json& primitive : items_of(source, "primitives")) {
        if (Json copy = copier.copy_primitive(primitive); !copy.is_null())
          json["primitives"].push_back(std::move(copy));
      }
    });
    plain.add("meshes", std::move(json));
  }
}

void copy_skins(const GlbReader& glb, GlbBuilder& plain) {
  for (const Json& source : items_of(glb.root(), "skins")) {
    const size_t count = source.at("joints").array().size();
    const std::vector<scene::mat4> identities(count, scene::mat4(1));
    const Json* given = source.find("inverseBindMatrices");
    const std::vector<float> floats =
        given != nullptr ? glb.floats(given->integer()) : std::vector<float>();
    const ByteView matrices = given != nullptr ? bytes_of(floats) : bytes_of(identities);
    if (count == 0 || matrices.size() < bytes_of(identities).size()) {
      fail(ErrorKind::invalid, "a skin has no joints, or fewer bind matrices than joints");
    }
    plain.add("skins", Json::Object{{"joints", source.at("joints")},
                                    {"inverseBindMatrices",
                                     plain.add_accessor(matrices.first(bytes_of(identities).size()),
                                                        {.shape = Shape::mat4})}});
  }
}

/// In glTF a skin and morph weights belong to a node, but in Assimp to a mesh. So nodes share a
/// mesh only if they agree in those.
class MeshVariants {
 public:
  uint32_t mesh_for(const Json& node, GlbBuilder& plain) {
    const std::span<const Json> meshes = items_of(plain.root(), "meshes");
    const uint32_t index = gltf::index_below(node.at("mesh"), meshes.size());
    const Json use =
        Json::Array{gltf::integer_or(node, "skin", -1), Json::array_of(items_of(node, "weights"))};
    std::map<std::string, uint32_t>& known = variants_[index];
    const auto [variant, is_new] = known.try_emplace(use.dump(), index);
    if (is_new && known.size() > 1) variant->second = plain.add("meshes", meshes[index]);
    return variant->second;
  }

 private:
  std::map<uint32_t, std::map<std::string, uint32_t>> variants_;
};

void copy_nodes(const GlbReader& glb, GlbBuilder& plain) {
  std::set<uint32_t> children;
  MeshVariants variants;
  for (const Json& source : items_of(glb.root(), "nodes")) {
    Json node = gltf::without(source, {"camera", "extensions", "extras", "weights"});
    node["name"] = std::to_string(items_of(plain.root(), "nodes").size());
    if (source.find("mesh") != nullptr) node["mesh"] = variants.mesh_for(source, plain);
    plain.add("nodes", std::move(node));
    for (const Json& child : items_of(source, "children")) {
      if (!children.insert(gltf::index_below(child, glb.count("nodes"))).second) {
        fail(ErrorKind::invalid, "node {} has two parents", child.integer());
      }
    }
  }
  // A file may be a mere library, of nodes or even of meshes.
  for (size_t i = 0; glb.count("nodes") == 0 && i < glb.count("meshes"); ++i) {
    plain.add("nodes", Json::Object{{"name", ""}, {"mesh", i}});
  }
  Json scene = glb.count("scenes") > 0
                   ? glb.item("scenes", gltf::integer_or(glb.root(), "scene", 0))
                   : Json();
  for (uint32_t node = 0; glb.count("scenes") == 0 && node < items_of(plain.root(), "nodes").size();
       ++node) {
    if (!children.contains(node)) scene["nodes"].push_back(node);
  }
  plain.add("scenes", gltf::without(scene, {"name", "extensions", "extras"}));
}

}  // namespace

std::optional<Bytes> read_uri(std::string_view uri, const Import& import) {
  if (uri.starts_with("data:")) return decode_base64(uri.substr(uri.find(',') + 1));
  return import.side_file(decode_percents(uri));
}

std::optional<GlbReader> open_gltf(ByteView bytes, Bytes& storage, Import& import) {
  const bool is_binary = gltf::is_glb(bytes);
  if (is_binary && ByteReader(bytes, "the GLB file").at<uint32_t>(4) == 1) return std::nullopt;
  std::optional<GlbReader> glb = is_binary ? std::optional(GlbReader(bytes)) : std::nullopt;
  const Json text =
      glb ? Json() : concerning("it is no glTF", [&] { return parse_edited_json(bytes); });
  const Json& root = glb ? glb->root() : text;
  // Version 1 goes by names, not by indices.
  if (const Json* meshes = root.find("meshes"); meshes != nullptr && meshes->is_object())
    return std::nullopt;
  check_content(root);
  if (glb && glb->count("buffers") == 1 && glb->item("buffers", 0).find("uri") == nullptr) {
    return glb;
  }
  storage = pack(root, glb ? glb->binary() : ByteView(), import);
  return GlbReader(storage);
}

Bytes simplify_gltf(const GlbReader& glb, Import& import) {
  GlbBuilder plain;
  if (std::ranges::count(items_of(glb.root(), "extensionsUsed"), Json(draco)) > 0) {
    // Only Assimp can unpack these, so it gets their bytes as they are.
    plain.add_view(glb.binary());
    for (const char* key : {"bufferViews", "accessors"}) plain.root()[key] = glb.root().at(key);
    plain.use_extension(draco);
  }
  for (size_t i = 0; i < glb.count("materials"); ++i)
    plain.add("materials", Json::Object{{"name", std::to_string(i)}});
  copy_meshes(glb, plain, import);
  copy_skins(glb, plain);
  copy_nodes(glb, plain);
  plain.root()["scene"] = 0;
  return finish(plain);
}

}  // namespace kiln::importing
