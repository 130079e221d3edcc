#include <cmath>

#include "kiln/formats/models/gltf/primitives.hpp"

namespace kiln::importing {
namespace {

using gltf::index_below;
using gltf::items_of;
using scene::Mesh;
using scene::none;
using scene::PointFormat;
using scene::PointRow;
using scene::Primitive;

std::vector<scene::Joint> read_skin(const Json& skin, GltfSource& source) {
  const std::span<const Json> nodes = items_of(skin, "joints");
  const Json* given = skin.find("inverseBindMatrices");
  const std::vector<float> matrices =
      given != nullptr ? source.glb.floats(given->integer()) : std::vector<float>();
  if (nodes.empty() || (given != nullptr && matrices.size() < 16 * nodes.size())) {
    fail(ErrorKind::invalid, "its skin has no joints, or fewer bind matrices than joints");
  }
  source.count_numbers(16 * nodes.size());
  std::vector<scene::Joint> joints(nodes.size());
  for (size_t i = 0; i < joints.size(); ++i) {
    joints[i].node = source.nodes[index_below(nodes[i], source.nodes.size())];
    if (given != nullptr) std::copy_n(&matrices[16 * i], 16, &joints[i].inverse_bind[0][0]);
  }
  return joints;
}

std::vector<scene::VariantMaterial> read_variants(const Json& primitive, const GltfSource& source) {
  std::vector<scene::VariantMaterial> variants;
  const Json* extension = gltf::find_path(primitive, {"extensions", "KHR_materials_variants"});
  if (extension == nullptr) return variants;
  for (const Json& mapping : items_of(*extension, "mappings")) {
    for (const Json& variant : items_of(mapping, "variants")) {
      variants.push_back({index_below(variant, source.import.model.variants.size()),
                          index_below(mapping.at("material"), source.glb.count("materials"))});
    }
  }
  std::ranges::sort(variants);
  return variants;
}

void copy(const Column& column, size_t vertex, PointRow row, size_t at) {
  if (!column.is_empty()) std::ranges::copy(column[vertex], row.subspan(at).begin());
}

/// Makes one array of points of the vertices that a mesh's primitives draw.
class MeshReader {
 public:
  /// `node` is the first that shows the mesh.
  MeshReader(Mesh& part, uint32_t node, AccessorCache& accessors, GltfSource& source)
      : part_(part), node_(node), accessors_(accessors), source_(source) {}

  void read(const Json& json) && {
    accessors_.start_mesh();
    for (const Json& primitive : items_of(json, "primitives")) add_primitive(primitive);
    const PointFormat format = common_format();
    if (format.influences == 0) part_.joints.clear();
    source_.count_numbers(origins_.size() * format.size());
    part_.targets.resize(format.targets);
    part_.points = scene::Points(format, origins_.size());
    joint_count_ = part_.joints.size();
    for (size_t i = 0; i < origins_.size(); ++i) {
      store_point(*origins_[i].array, origins_[i].vertex, part_.points[i]);
    }
  }

 private:
  struct Array : VertexArray {
    std::vector<uint32_t> points;  ///< For each vertex, or `none` while nothing draws it.
  };
  struct Origin {
    const VertexArray* array;
    uint32_t vertex;
  };

  Array& array_of(const Json& primitive) {
    const std::string key = gltf::without(primitive, {"indices", "material", "extras"}).dump();
    const auto [entry, is_new] = arrays_.try_emplace(key);
    if (is_new) {
      entry->second = {read_vertices(primitive, accessors_, source_)};
      entry->second.points.assign(entry->second.count, none);
    }
    return entry->second;
  }

  /// The one that differs from `wanted` only in its triangles and attributes.
  Primitive& merge(const Primitive& wanted) {
    const auto [entry, is_new] = primitives_.try_emplace(
        {wanted.material, wanted.variants,
         wanted.passthrough.extras.dump() + wanted.passthrough.extensions.dump()},
        part_.primitives.size());
    if (is_new) return part_.primitives.emplace_back(wanted);
    scene::AttributeUse& use = part_.primitives[entry->second].attributes;
    use = {std::max(use.uv_sets, wanted.attributes.uv_sets),
           std::max(use.color_sets, wanted.attributes.color_sets),
           use.color_alpha || wanted.attributes.color_alpha,
           use.normals || wanted.attributes.normals};
    return part_.primitives[entry->second];
  }

  void add_primitive(const Json& json) {
    if (json.at("attributes").find("POSITION") == nullptr) return;
    Array& array = array_of(json);
    if (array.count == 0) return;
    const std::vector<scene::Triangle> triangles = read_triangles(json, array, source_);
    if (triangles.empty()) return;
    const Json* material = json.find("material");
    Primitive& primitive = merge(
        {.material =
             material != nullptr ? index_below(*material, source_.glb.count("materials")) : none,
         .variants = read_variants(json, source_),
         .attributes = {static_cast<int>(array.uvs.size()), static_cast<int>(array.colors.size()),
                        std::ranges::count(array.colors, 4, &Column::width) > 0,
                        !array.normals.is_empty()},
         .passthrough = source_.passthrough_of(json)});
    for (scene::Triangle triangle : triangles) {
      for (uint32_t& corner : triangle) {
        if (array.points[corner] == none) {
          array.points[corner] = origins_.size();
          origins_.push_back({&array, corner});
        }
        corner = array.points[corner];
      }
      primitive.triangles.push_back(triangle);
    }
  }

  PointFormat common_format() const {
    PointFormat format{.tangents = true};
    bool has_any_tangents = false;
    const VertexArray* last = nullptr;
    for (const auto& [array, vertex] : origins_) {
      int influences = 0;
      for (const auto& [joints, weights] : array->influences) {
        influences += std::ranges::count_if(weights[vertex], [](float each) { return each > 0; });
      }
      if (!part_.joints.empty()) format.influences = std::max(format.influences, influences);
      if (std::exchange(last, array) == array) continue;
      format.targets = std::max<int>(format.targets, array->targets.size());
      format.uv_sets = std::max<int>(format.uv_sets, array->uvs.size());
      format.color_sets = std::max<int>(format.color_sets, array->colors.size());
      format.tangents = format.tangents && !array->tangents.is_empty();
      has_any_tangents = has_any_tangents || !array->tangents.is_empty();
      for (const auto& target : array->targets) format.normal_offsets |= !target.normals.is_empty();
    }
    if (has_any_tangents && !format.tangents) {
      source_.import.warn(
          "tangents are left out of a mesh that has them only in some of its primitives");
    }
    return format;
  }

  void store_point(const VertexArray& array, uint32_t vertex, PointRow row) {
    const PointFormat& format = part_.points.format();
    copy(array.positions, vertex, row, 0);
    copy(array.normals, vertex, row, format.normal());
    if (format.tangents) copy(array.tangents, vertex, row, format.tangent());
    std::ranges::fill(row.subspan(format.color(0), 4 * format.color_sets), 1.0F);
    for (int set = 0; std::cmp_less(set, array.uvs.size()); ++set) {
      copy(array.uvs[set], vertex, row, format.uv(set));
    }
    for (int set = 0; std::cmp_less(set, array.colors.size()); ++set) {
      copy(array.colors[set], vertex, row, format.color(set));
    }
    for (int target = 0; std::cmp_less(target, array.targets.size()); ++target) {
      copy(array.targets[target].positions, vertex, row, PointFormat::offset(target));
      copy(array.targets[target].normals, vertex, row, format.normal_offset(target));
    }
    if (format.influences == 0) return;
    for (const auto& [joints, weights] : array.influences) {
      for (int i = 0; i < 4; ++i) add_weight(joints[vertex][i], weights[vertex][i]);
    }
    store_weights(blend_, row, part_, node_, source_.import.repairs);
  }

  void add_weight(float joint, float weight) {
    if (!(weight > 0) || std::isinf(weight)) return;
    if (std::isnan(joint) || joint < 0 || joint >= static_cast<float>(joint_count_)) {
      fail(ErrorKind::invalid, "it has a vertex on joint {}, but only {} joints", joint,
           joint_count_);
    }
    blend_.add(static_cast<uint32_t>(joint), weight);
  }

  Mesh& part_;
  uint32_t node_;
  AccessorCache& accessors_;
  GltfSource& source_;
  std::map<std::string, Array> arrays_;
  std::map<std::tuple<uint32_t, std::vector<scene::VariantMaterial>, std::string>, size_t>
      primitives_;
  std::vector<Origin> origins_;  ///< Of each point.
  size_t joint_count_ = 0;       ///< In the file's skin.
  scene::SkinBlend blend_;
};

void describe_targets(const Json& json, const Json& node, Mesh& part) {
  const Json* names = gltf::find_path(json, {"extras", "targetNames"});
  const std::span<const Json> weights =
      items_of(node.find("weights") != nullptr ? node : json, "weights");
  for (size_t i = 0; i < part.targets.size(); ++i) {
    if (i < weights.size()) part.targets[i].weight = static_cast<float>(weights[i].number());
    if (names != nullptr && names->is_array() && i < names->array().size() &&
        names->at(i).is_string()) {
      part.targets[i].name = names->at(i).string();
    }
  }
  if (names == nullptr) return;
  Json& extras = part.passthrough.extras;
  extras = extras.object().size() > 1 ? gltf::without(extras, {"targetNames"}) : Json();
}

}  // namespace

void read_meshes(GltfSource& source) {
  scene::Scene& model = source.import.model;
  const Json plain_node = Json::Object();
  std::vector<const Json*> nodes(model.nodes.size(), &plain_node);
  for (uint32_t i = 0; i < source.nodes.size(); ++i) {
    if (source.nodes[i] != none) nodes[source.nodes[i]] = &source.glb.item("nodes", i);
  }
  AccessorCache accessors(source.glb);
  // In glTF a skin and morph weights belong to a node, but in the scene to a mesh. So nodes share a
  // mesh only if they agree in those.
  std::map<std::tuple<uint32_t, int64_t, std::string>, uint32_t> known;
  for (uint32_t i = 0; i < nodes.size(); ++i) {
    scene::Node& node = model.nodes[i];
    if (node.mesh == none) continue;
    const int64_t skin = gltf::integer_or(*nodes[i], "skin", -1);
    const auto [entry, is_new] =
        known.try_emplace({node.mesh, skin, Json::array_of(items_of(*nodes[i], "weights")).dump()},
                          model.meshes.size());
    const Json& json = source.glb.item("meshes", std::exchange(node.mesh, entry->second));
    // A mesh without a name goes by the last node that shows it.
    if (!is_new) {
      model.meshes[node.mesh].name = name_of(json, node.name);
      continue;
    }
    Mesh& part = model.meshes.emplace_back(
        Mesh{.name = name_of(json, node.name), .passthrough = source.passthrough_of(json)});
    concerning(fmt::format("mesh '{}'", part.name), [&] {
      if (skin >= 0) part.joints = read_skin(source.glb.item("skins", skin), source);
      MeshReader(part, i, accessors, source).read(json);
      describe_targets(json, *nodes[i], part);
    });
  }
}

}  // namespace kiln::importing
