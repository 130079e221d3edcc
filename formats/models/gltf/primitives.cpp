#include "kiln/formats/models/gltf/primitives.hpp"

#include "kiln/formats/os/load_module.hpp"

namespace kiln::importing {
namespace {

using gltf::index_below;

enum Mode : int64_t { triangles = 4, strip = 5, fan = 6 };

const Json* draco_coding(const Json& primitive) {
  return gltf::find_path(primitive, {"extensions", "KHR_draco_mesh_compression"});
}

DracoMesh decode_draco(ByteView packed) {
  static const void* const decoder = load_module("draco", "kiln_draco_decoder", "Draco");
  return (*static_cast<const DracoDecoder*>(decoder))(packed);
}

/// Reads the attributes of a primitive or of a morph target, and knows which it has not read.
class ColumnReader {
 public:
  ColumnReader(const Json& attributes, const Json* draco_ids, VertexArray& vertices,
               AccessorCache& accessors, GltfSource& source)
      : attributes_(attributes),
        draco_ids_(draco_ids),
        vertices_(vertices),
        accessors_(accessors),
        source_(source) {}

  /// Empty if there is no such attribute.
  Column read(const std::string& name, size_t width, size_t other_width = 0) {
    const Json* accessor = attributes_.find(name);
    if (accessor == nullptr) return {};
    read_.insert(name);
    const std::span<const float> values = values_of(name, accessor->integer());
    if (values.size() == vertices_.count * width) return {values, width};
    if (other_width > 0 && values.size() == vertices_.count * other_width) {
      return {values, other_width};
    }
    fail(ErrorKind::invalid, "its {} has the wrong type, or not one value for each vertex", name);
  }

  /// `stem`_0 and those that follow it without a gap.
  std::vector<Column> read_sets(std::string_view stem, size_t width, size_t other_width = 0) {
    std::vector<Column> sets;
    while (std::cmp_less(sets.size(), scene::most_attribute_sets)) {
      const Column set = read(fmt::format("{}_{}", stem, sets.size()), width, other_width);
      if (set.is_empty()) break;
      sets.push_back(set);
    }
    return sets;
  }

  void warn_of_the_rest(std::string_view whose) const {
    for (const auto& [name, accessor] : attributes_.object()) {
      if (!read_.contains(name)) source_.import.warn(fmt::format("{} {} is left out", whose, name));
    }
  }

 private:
  std::span<const float> values_of(const std::string& name, int64_t accessor) {
    const Json* id = draco_ids_ != nullptr ? draco_ids_->find(name) : nullptr;
    if (id == nullptr) return accessors_.floats(accessor);
    const auto found = vertices_.draco.attributes.find(index_below(*id));
    if (found == vertices_.draco.attributes.end()) {
      fail(ErrorKind::invalid, "its Draco data lacks its {}", name);
    }
    gltf::normalize_as(source_.glb.item("accessors", accessor), found->second);
    return found->second;
  }

  const Json& attributes_;
  const Json* draco_ids_;
  VertexArray& vertices_;
  AccessorCache& accessors_;
  GltfSource& source_;
  std::set<std::string> read_;
};

std::vector<uint32_t> read_indices(const Json& primitive, const VertexArray& vertices,
                                   GltfSource& source) {
  if (draco_coding(primitive) != nullptr) return vertices.draco.indices;
  const Json* accessor = primitive.find("indices");
  if (accessor != nullptr) return source.glb.integers(accessor->integer());
  std::vector<uint32_t> indices(vertices.count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

}  // namespace

std::span<const float> AccessorCache::floats(int64_t accessor) {
  if (auto kept = earlier_.extract(accessor)) current_.insert(std::move(kept));
  const auto found = current_.find(accessor);
  return found != current_.end() ? found->second
                                 : current_.emplace(accessor, glb_.floats(accessor)).first->second;
}

VertexArray read_vertices(const Json& primitive, AccessorCache& accessors, GltfSource& source) {
  const Json& attributes = primitive.at("attributes");
  VertexArray vertices{
      index_below(source.glb.item("accessors", attributes.at("POSITION").integer()).at("count"))};
  const Json* coding = draco_coding(primitive);
  if (coding != nullptr) {
    vertices.draco = decode_draco(source.glb.view(coding->at("bufferView").integer()));
    // Draco may split vertices, and some exporters give the count from before.
    vertices.count = vertices.draco.point_count;
  }
  ColumnReader own(attributes, coding != nullptr ? &coding->at("attributes") : nullptr, vertices,
                   accessors, source);
  vertices.positions = own.read("POSITION", 3);
  vertices.normals = own.read("NORMAL", 3);
  if (!vertices.normals.is_empty()) vertices.tangents = own.read("TANGENT", 4);
  vertices.uvs = own.read_sets("TEXCOORD", 2);
  vertices.colors = own.read_sets("COLOR", 4, 3);
  const std::vector<Column> joints = own.read_sets("JOINTS", 4);
  const std::vector<Column> weights = own.read_sets("WEIGHTS", 4);
  if (joints.size() != weights.size()) {
    source.import.warn("joints without weights, or weights without joints, are left out");
  }
  for (size_t set = 0; set < std::min(joints.size(), weights.size()); ++set) {
    vertices.influences.push_back({joints[set], weights[set]});
  }
  own.warn_of_the_rest("its attribute");
  for (const Json& target : gltf::items_of(primitive, "targets")) {
    ColumnReader offsets(target, nullptr, vertices, accessors, source);
    vertices.targets.push_back({offsets.read("POSITION", 3), vertices.normals.is_empty()
                                                                 ? Column()
                                                                 : offsets.read("NORMAL", 3)});
    offsets.warn_of_the_rest("its morph targets'");
  }
  return vertices;
}

std::vector<scene::Triangle> read_triangles(const Json& primitive, const VertexArray& vertices,
                                            GltfSource& source) {
  const int64_t stated = gltf::integer_or(primitive, "mode", Mode::triangles);
  if (stated < Mode::triangles || stated > Mode::fan) {
    source.import.warn("its lines and points are left out");
    return {};
  }
  const int64_t mode = draco_coding(primitive) != nullptr ? Mode::triangles : stated;
  const std::vector<uint32_t> indices = read_indices(primitive, vertices, source);
  if (indices.empty()) return {};
  if (const uint32_t last = std::ranges::max(indices); last >= vertices.count) {
    fail(ErrorKind::invalid, "it has a face with vertex {}, but only {} vertices", last,
         vertices.count);
  }
  const size_t step = mode == Mode::triangles ? 3 : 1;
  if (indices.size() % step != 0) source.import.warn("corners that make no triangle are left out");
  source.count_numbers(3 * indices.size() / step);
  std::vector<scene::Triangle> list;
  list.reserve(indices.size() / step);
  for (size_t i = 0; i + 2 < indices.size(); i += step) {
    const size_t turned = mode == Mode::strip ? i % 2 : 0;
    list.push_back(
        {indices[mode == Mode::fan ? 0 : i + turned], indices[i + 1 - turned], indices[i + 2]});
  }
  return list;
}

}  // namespace kiln::importing
