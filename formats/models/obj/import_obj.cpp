#include "kiln/formats/models/obj/import_obj.hpp"

#include <map>
#include <unordered_map>
#include <utility>

#include "kiln/core/srgb.hpp"
#include "kiln/formats/models/obj/materials.hpp"
#include "kiln/formats/models/obj/obj_file.hpp"
#include "kiln/formats/text/encodings.hpp"
#include "kiln/scene/polygons.hpp"

namespace kiln::importing {
namespace {

using obj::Corner;
using obj::Face;
using obj::Group;
using obj::ObjFile;
using scene::dvec3;
using scene::none;
using scene::vec3;
using scene::vec4;

/// Exporters write `s 1` or `s off` by rote, so only groups that differ say where the creases are.
bool has_smoothing_groups(const ObjFile& file) {
  std::optional<uint32_t> first;
  for (const Group& group : file.groups) {
    for (const Face& face : group.faces) {
      if (!first) first = face.smoothing_group;
      if (face.smoothing_group != first) return true;
    }
  }
  return false;
}

dvec3 area_normal_of(const ObjFile& file, const Face& face) {
  const std::span<const Corner> corners = file.corners_of(face);
  const auto at = [&](size_t corner) { return dvec3(file.positions[corners[corner].position]); };
  dvec3 sum(0);
  for (size_t i = 2; i < corners.size(); ++i)
    sum += scene::area_normal<dvec3>({at(0), at(i - 1), at(i)});
  return sum;
}

/// Gives each corner without a normal that of the faces of its smoothing group around its vertex,
/// or else its own face's. Returns how many normals that takes.
size_t make_normals(ObjFile& file) {
  std::vector<dvec3> sums;
  std::unordered_map<uint64_t, uint32_t> shared;
  for (const Group& group : file.groups) {
    for (const Face& face : group.faces) {
      std::optional<dvec3> normal;
      for (Corner& corner : file.corners_of(face)) {
        if (corner.normal != none) continue;
        if (!normal) normal = area_normal_of(file, face);
        auto sum = static_cast<uint32_t>(sums.size());
        if (face.smoothing_group != 0) {
          const uint64_t key = uint64_t{face.smoothing_group} << 32 | corner.position;
          sum = shared.try_emplace(key, sum).first->second;
        }
        if (sum == sums.size()) sums.emplace_back(0);
        sums[sum] += *normal;
        corner.normal = file.normals.size() + sum;
      }
    }
  }
  for (const dvec3 sum : sums) file.normals.emplace_back(scene::unit_or(sum, dvec3(0)));
  return sums.size();
}

/// Makes one point of the corners that have the same three indices.
class PointTable {
 public:
  explicit PointTable(size_t positions) : newest_(positions, none) {}

  uint32_t point_for(const Corner& corner) {
    // A longer search would be quadratic at the tip of a cone. What it misses is welded later.
    constexpr int patience = 16;
    uint32_t point = newest_[corner.position];
    for (int step = 0; point != none && step < patience; ++step, point = older_[point]) {
      if (corners_[point] == corner) return point;
    }
    older_.push_back(std::exchange(newest_[corner.position], corners_.size()));
    corners_.push_back(corner);
    return corners_.size() - 1;
  }

  /// Each point's indices. The table starts afresh.
  std::vector<Corner> take() {
    for (const Corner& corner : corners_) newest_[corner.position] = none;
    older_.clear();
    return std::exchange(corners_, {});
  }

 private:
  std::vector<uint32_t> newest_;  ///< For each position, the head of a list of its points.
  std::vector<uint32_t> older_;
  std::vector<Corner> corners_;
};

scene::Points points_of(const ObjFile& file, std::span<const Corner> corners) {
  const auto has_uv = [](const Corner& corner) { return corner.uv != none; };
  const auto has_color = [&](const Corner& corner) {
    return !file.colors.empty() && file.colors[corner.position];
  };
  const scene::PointFormat format{.uv_sets = std::ranges::any_of(corners, has_uv) ? 1 : 0,
                                  .color_sets = std::ranges::any_of(corners, has_color) ? 1 : 0};
  scene::Points points(format, corners.size());
  for (size_t i = 0; i < corners.size(); ++i) {
    const auto [position, uv, normal] = corners[i];
    scene::store(points[i], 0, file.positions[position]);
    if (normal != none) scene::store(points[i], format.normal(), file.normals[normal]);
    if (uv != none) {
      scene::store(points[i], format.uv(0), scene::vec2(file.uvs[uv].x, 1 - file.uvs[uv].y));
    }
    if (format.color_sets == 0) continue;
    vec4 color = file.colors[position].value_or(vec4(1));
    for (int c = 0; c < 3; ++c) color[c] = static_cast<float>(srgb_to_linear(color[c]));
    scene::store(points[i], format.color(0), color);
  }
  return points;
}

scene::Mesh mesh_of(const ObjFile& file, const Group& group, PointTable& table) {
  scene::Mesh mesh{group.name};
  std::map<uint32_t, size_t> primitives;
  std::vector<vec3> outline;
  std::vector<uint32_t> points;
  for (const Face& face : group.faces) {
    const auto [entry, is_new] = primitives.try_emplace(face.material, primitives.size());
    if (is_new) mesh.primitives.push_back({face.material});
    outline.clear();
    points.clear();
    for (const Corner& corner : file.corners_of(face)) {
      outline.push_back(file.positions[corner.position]);
      points.push_back(table.point_for(corner));
    }
    scene::triangulate(outline, points, mesh.primitives[entry->second].triangles);
  }
  mesh.points = points_of(file, table.take());
  return mesh;
}

}  // namespace

void import_obj(ByteView bytes, Import& import) {
  ObjFile file = obj::read_obj(bytes, import);
  if (has_smoothing_groups(file)) import.repairs.missing_normals += make_normals(file);
  scene::Scene& model = import.model;
  model.nodes.push_back({decode_name(import.path.filename().native())});
  PointTable table(file.positions.size());
  for (const Group& group : file.groups) {
    model.nodes.push_back({group.name, 0});
    if (group.faces.empty()) continue;
    model.nodes.back().mesh = model.meshes.size();
    model.meshes.push_back(mesh_of(file, group, table));
  }
  obj::add_materials(file, import);
}

}  // namespace kiln::importing
