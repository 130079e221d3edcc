#include "kiln/formats/models/fbx/surface.hpp"

#include <map>
#include <utility>

#include "kiln/formats/models/fbx/layer.hpp"
#include "kiln/scene/polygons.hpp"

namespace kiln::fbx {
namespace {

using scene::load;
using scene::none;
using scene::store;
using scene::vec2;
using scene::vec3;
using scene::vec4;

constexpr Layer::Kind normal_layer{"LayerElementNormal", "Normals", "NormalsIndex", 3};
constexpr Layer::Kind tangent_layer{"LayerElementTangent", "Tangents", "TangentsIndex", 3};
constexpr Layer::Kind binormal_layer{"LayerElementBinormal", "Binormals", "BinormalsIndex", 3};
constexpr Layer::Kind uv_layer{"LayerElementUV", "UV", "UVIndex", 2};
constexpr Layer::Kind color_layer{"LayerElementColor", "Colors", "ColorIndex", 4};
constexpr Layer::Kind material_layer{"LayerElementMaterial", "Materials"};

template <class Vector>
Vector value_or(const Layer& layer, const Corner& corner, Vector fallback) {
  const std::span<const float> value = layer.at(corner);
  return value.empty() ? fallback : load<Vector>(value, 0);
}

class SurfaceReader {
 public:
  SurfaceReader(const Document& document, const Record& geometry, importing::Import& import)
      : document_(document),
        import_(import),
        positions_(document.numbers<float>(geometry["Vertices"])),
        normals_(Layer::read_all(document, geometry, normal_layer, import)),
        tangents_(Layer::read_all(document, geometry, tangent_layer, import)),
        binormals_(Layer::read_all(document, geometry, binormal_layer, import)),
        uvs_(Layer::read_all(document, geometry, uv_layer, import)),
        colors_(Layer::read_all(document, geometry, color_layer, import)),
        materials_(Layer::read_all(document, geometry, material_layer, import)) {
    if (positions_.size() % 3 != 0) {
      fail(ErrorKind::invalid, "its {} coordinates are not three to a vertex", positions_.size());
    }
    // Only a binormal tells on which side of its tangent the texture lies.
    const bool has_frames = !normals_.empty() && !tangents_.empty() && !binormals_.empty();
    if (!has_frames && !tangents_.empty()) {
      import.warn("tangents that come without normals or binormals are left out");
    }
    surface_.points = scene::Points({.uv_sets = static_cast<int>(uvs_.size()),
                                     .color_sets = static_cast<int>(colors_.size()),
                                     .tangents = has_frames});
    surface_.vertex_count = positions_.size() / 3;
    surface_.has_normals = !normals_.empty();
    for (const Layer& set : uvs_) surface_.uv_set_names.push_back(set.name());
    row_.resize(surface_.points.format().size());
    newest_points_.resize(surface_.vertex_count, none);
  }

  /// Each polygon's last index is stored with its bits inverted.
  Surface read(std::span<const int32_t> indices) && {
    if (!indices.empty() && indices.back() >= 0) {
      fail(ErrorKind::invalid, "its last polygon has no end");
    }
    document_.spend(indices.size() * row_.size());
    std::vector<Corner> polygon;
    for (uint32_t index = 0, count = 0; index < indices.size(); ++index) {
      const bool is_last = indices[index] < 0;
      const auto vertex = static_cast<uint32_t>(is_last ? ~indices[index] : indices[index]);
      if (vertex >= surface_.vertex_count) {
        fail(ErrorKind::invalid, "it has a face with vertex {}, but only {} vertices", vertex,
             surface_.vertex_count);
      }
      polygon.push_back({index, vertex, count});
      if (!is_last) continue;
      add_polygon(polygon);
      polygon.clear();
      ++count;
    }
    return std::move(surface_);
  }

 private:
  void add_polygon(std::span<const Corner> polygon) {
    if (polygon.size() < 3) return import_.warn("its lines and points are left out");
    points_.clear();
    outline_.clear();
    for (const Corner& corner : polygon) {
      points_.push_back(point_for(corner));
      outline_.push_back(load(positions_, 3 * size_t{corner.vertex}));
    }
    scene::triangulate(outline_, points_, primitive_for(polygon.front()).triangles);
  }

  scene::Primitive& primitive_for(const Corner& corner) {
    const float number = materials_.empty() ? 0 : materials_.front().at(corner).front();
    const uint32_t slot = number >= 0 && number < 0x1p24F ? static_cast<uint32_t>(number) : none;
    const auto [entry, is_new] = primitive_places_.try_emplace(slot, surface_.primitives.size());
    if (is_new) surface_.primitives.push_back({slot});
    return surface_.primitives[entry->second];
  }

  void fill_row(const Corner& corner) {
    const scene::PointFormat& format = surface_.points.format();
    store(row_, 0, load(positions_, 3 * size_t{corner.vertex}));
    const vec3 normal = normals_.empty() ? vec3(0) : value_or(normals_.front(), corner, vec3(0));
    store(row_, format.normal(), normal);
    for (int set = 0; set < format.uv_sets; ++set) {
      const vec2 uv = value_or(uvs_[set], corner, vec2(0));
      store(row_, format.uv(set), vec2(uv.x, 1 - uv.y));
    }
    for (int set = 0; set < format.color_sets; ++set) {
      store(row_, format.color(set), value_or(colors_[set], corner, vec4(1)));
    }
    if (!format.tangents) return;
    const vec3 tangent = value_or(tangents_.front(), corner, vec3(0));
    const vec3 binormal = value_or(binormals_.front(), corner, vec3(0));
    store(row_, format.tangent(),
          vec4(tangent, dot(cross(normal, tangent), binormal) < 0 ? -1 : 1));
  }

  /// Most corners repeat a recent point of their vertex. To find those here saves most of the
  /// memory; tidying merges the rest.
  uint32_t point_for(const Corner& corner) {
    constexpr int most_tries = 8;
    fill_row(corner);
    uint32_t& newest = newest_points_[corner.vertex];
    uint32_t point = newest;
    for (int tries = 0; tries < most_tries && point != none; ++tries) {
      if (std::ranges::equal(surface_.points[point], row_)) return point;
      point = older_points_[point];
    }
    surface_.vertices.push_back(corner.vertex);
    older_points_.push_back(std::exchange(newest, surface_.points.append(row_)));
    return newest;
  }

  const Document& document_;
  importing::Import& import_;
  std::vector<float> positions_;
  std::vector<Layer> normals_, tangents_, binormals_, uvs_, colors_, materials_;

  Surface surface_;
  std::map<uint32_t, size_t> primitive_places_;
  /// The points of each vertex, as a linked list.
  std::vector<uint32_t> newest_points_, older_points_;

  // Of the corner and the polygon in hand.
  std::vector<float> row_;
  std::vector<uint32_t> points_;
  std::vector<vec3> outline_;
};

}  // namespace

Surface read_surface(const Document& document, const Record& geometry, importing::Import& import) {
  return SurfaceReader(document, geometry, import)
      .read(document.numbers<int32_t>(geometry["PolygonVertexIndex"]));
}

void check_vertices(std::span<const int32_t> indices, const Surface& surface) {
  for (const int32_t vertex : indices) {
    if (vertex >= 0 && std::cmp_less(vertex, surface.vertex_count)) continue;
    fail(ErrorKind::invalid, "it moves vertex {}, but the mesh has only {}", vertex,
         surface.vertex_count);
  }
}

}  // namespace kiln::fbx
