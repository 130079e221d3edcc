#include "kiln/formats/bsp/source.hpp"

#include <glm/geometric.hpp>

#include <algorithm>
#include <array>
#include <set>

#include "kiln/core/text.hpp"
#include "kiln/formats/bsp/families.hpp"

namespace kiln::bsp {
namespace {

using lightmap::Set;
using lightmap::Vertex;
using source::texinfo_size;
using source::TextureData;

constexpr uint32_t sky_flags = 0x2 | 0x4;                     // With and without the 3D sky.
constexpr uint32_t tool_flags = 0x40 | 0x80 | 0x100 | 0x200;  // Trigger, nodraw, hint and skip.
constexpr uint32_t water_flag = 0x8;

source::Face read_face(const ByteReader& record, bool wide) {
  const auto i32 = [&](size_t offset) { return record.at<int32_t>(offset); };
  const auto i16 = [&](size_t offset) { return record.at<int16_t>(offset); };
  if (wide) {
    return {i32(8),
            i32(12),
            i32(16),
            i32(20),
            styles_at<uint8_t>(record, 28, 4),
            i32(32),
            {i32(40), i32(44)},
            {i32(48), i32(52)}};
  }
  return {i32(4),
          i16(8),
          i16(10),
          i16(12),
          styles_at<uint8_t>(record, 16, 4),
          i32(20),
          {i32(28), i32(32)},
          {i32(36), i32(40)}};
}

bool is_sky(const source::Face& face) { return (face.flags & sky_flags) != 0; }

bool is_drawn(const source::Face& face) {
  return face.texinfo >= 0 && (is_sky(face) || (face.flags & tool_flags) == 0) &&
         face.edge_count != 0;
}

/// Older compilers set no flag for these. Some tools, such as toolsblack, are meant to be seen.
bool is_tool_material(std::string_view material) {
  constexpr auto starts = std::to_array<std::string_view>(
      {"areaportal", "block", "clip", "fog", "hint", "invisible", "nodraw", "npcclip", "occluder",
       "origin", "playerclip", "skip", "trigger"});
  constexpr std::string_view folder = "tools/tools";
  const std::string name = fold_case(material);
  return name.starts_with(folder) && std::ranges::any_of(starts, [&](std::string_view start) {
           return std::string_view(name).substr(folder.size()).starts_with(start);
         });
}

std::vector<DrawnMaterial> survey(Lumps& lumps, const Placements& placements,
                                  std::span<const source::Face> faces) {
  const Table texinfos = lumps.table("texinfo", texinfo_size);
  const TextureData textures(lumps);
  DrawnMaterials drawn;
  std::set<std::pair<int32_t, std::optional<lightmap::Rendering>>> seen;
  for_each_face(faces.size(), [&](int index) {
    const source::Face& face = faces[index];
    if (placements.entity_of(index).is_volume || !is_drawn(face) || is_sky(face)) return;
    const std::optional<lightmap::Rendering> rendering = placements.rendering_of(index);
    const auto texture = texinfos[face.texinfo].at<int32_t>(68);
    if (!seen.emplace(texture, rendering).second) return;
    const std::string name = textures.name(texture);
    DrawnMaterial* material = is_tool_material(name) ? nullptr : drawn.add(name, rendering);
    if (material != nullptr && (face.flags & water_flag) != 0) {
      material->kind = materials::Kind::liquid;
    }
  });
  return std::move(drawn).finish();
}

class SourceMeshReader {
 public:
  SourceMeshReader(Lumps& lumps, const Placements& placements, int version, bool wide)
      : outlines_(lumps, wide),
        placements_(placements),
        texinfos_(lumps.table("texinfo", texinfo_size)),
        texture_data_(lumps),
        displacements_(lumps.table("displacements", displacement_size(lumps, version))),
        displacement_vertices_(lumps.table("displacement vertices", 20)) {}

  lightmap::Mesh read(std::span<const source::Face> faces) && {
    check_mesh_size(faces.size(), [&](int index) { return elements_of(index, faces[index]); });
    for_each_face(faces.size(), [&](int index) { add(index, faces[index]); });
    return std::move(mesh_).finish();
  }

 private:
  static constexpr int max_power = 6;  // A displacement has 2^power quads a side.

  struct Texture {
    std::optional<int> material;  ///< Empty for a tool.
    glm::vec2 size{};
  };

  static size_t displacement_size(const Lumps& lumps, int version) {
    const bool wide = version == source::strata_version && lumps.entry("displacements").version > 0;
    return wide ? 232 : 176;
  }

  Texture read_texture(int32_t index, lightmap::Rendering rendering) {
    std::string name = texture_data_.name(index);
    if (is_tool_material(name)) return {};
    const std::optional<glm::ivec2> size = texture_data_.size(index);
    return {mesh_.material(material_of(std::move(name), size, rendering)),
            size.value_or(unknown_texture_size)};
  }

  const Texture& texture(int32_t index, lightmap::Rendering rendering) {
    const auto [entry, is_new] = textures_.try_emplace({index, rendering});
    if (is_new) entry->second = read_texture(index, rendering);
    return entry->second;
  }

  double elements_of(int index, const source::Face& face) const {
    if (!placements_.is_shown(index) || !is_drawn(face)) return 0;
    if (face.displacement < 0) return polygon_elements(face.edge_count);
    const int side =
        1 << std::clamp(displacements_[face.displacement].at<int32_t>(20), 0, max_power);
    return grid_elements(side, side);
  }

  /// A displacement's luxels span its quad, from the start corner, whatever its texinfo says.
  lightmap::Surface displace(const source::Face& face, std::vector<Vertex> corners) const {
    const ByteReader record = displacements_[face.displacement];
    const auto power = record.at<int32_t>(20);
    if (corners.size() != 4 || power < 0 || power > max_power) {
      fail(ErrorKind::invalid, "a displacement cannot have {} corners and power {}", corners.size(),
           power);
    }
    const glm::vec3 start = vec3_at(record, 0);
    const auto from_start = [&](const Vertex& corner) { return distance(corner.position, start); };
    std::ranges::rotate(corners, std::ranges::min_element(corners, {}, from_start));
    corners[0].lightmap = {0, 0};
    corners[1].lightmap = {0, face.luxel_extent.y};
    corners[2].lightmap = face.luxel_extent;
    corners[3].lightmap = {face.luxel_extent.x, 0};

    const int side = (1 << power) + 1;
    const int64_t first = record.at<int32_t>(12);
    std::vector<glm::vec3> offsets;
    for (int i = 0; i < side * side; ++i) {
      const ByteReader vertex = displacement_vertices_[first + i];
      offsets.push_back(vec3_at(vertex, 0) * vertex.at<float>(12));
    }
    lightmap::Surface surface = lightmap::displaced_surface(std::span(corners).first<4>(), offsets);
    for (int i = 0; i < side * side; ++i) {
      const float alpha = displacement_vertices_[first + i].at<float>(16) / 255;
      surface.vertices[i].alpha = alpha > 0 ? std::min(alpha, 1.0F) : 0;
    }
    return surface;
  }

  void add(int index, const source::Face& face) {
    const Entity& entity = placements_.entity_of(index);
    if (entity.is_hidden || !is_drawn(face)) return;
    const ByteReader texinfo = texinfos_[face.texinfo];
    const auto [material, size] = texture(texinfo.at<int32_t>(68), entity.rendering);
    if (!material) return;
    const Projection to_texels(texinfo, 0);
    const Projection to_luxels(texinfo, 32);
    std::vector<Vertex> corners;
    for (const glm::vec3 point : outlines_.corners(face.first_edge, face.edge_count)) {
      corners.push_back({.position = point,
                         .texture = to_texels(point) / size,
                         .lightmap = to_luxels(point) - glm::vec2(face.first_luxel)});
    }
    lightmap::Surface surface = face.displacement >= 0 ? displace(face, std::move(corners))
                                                       : polygon_surface(std::move(corners));
    surface.material = *material;
    placements_.place(index, std::move(surface), is_sky(face), mesh_);
  }

  Outlines outlines_;
  const Placements& placements_;
  Table texinfos_;
  TextureData texture_data_;
  Table displacements_;
  Table displacement_vertices_;
  std::map<std::pair<int32_t, lightmap::Rendering>, Texture> textures_;
  lightmap::MeshBuilder mesh_;
};

}  // namespace

source::FaceLump source::read_faces(OpenMap& map, std::optional<Set> set) {
  const std::string_view name = face_lump_for(map.lumps, set);
  const bool wide = map.version == cso2_version || map.lumps.entry(name).version == 2;
  const Table records = map.lumps.table(name, wide ? 72 : 56);
  const Table texinfos = map.lumps.table("texinfo", texinfo_size);
  std::vector<source::Face> faces(records.size());
  for_each_face(faces.size(), [&](int index) {
    source::Face& face = faces[index] = read_face(records[index], wide);
    if (face.texinfo >= 0) face.flags = texinfos[face.texinfo].at<uint32_t>(64);
  });
  return {wide, records, std::move(faces)};
}

LitMap read_source(const MapFile& file, const ReadOptions& options) {
  source::OpenMap opened = source::open_map(file.bytes);
  const int version = opened.version;
  Lumps& lumps = opened.lumps;
  LitMap map{"source", std::string(opened.variant), version, opened.features};
  if (lumps.has("HDR lighting")) map.sets.push_back(Set::hdr);
  if (lumps.has("lighting")) map.sets.push_back(Set::ldr);
  map.lighting.set = choose_set(map, options);
  const source::FaceLump lump = source::read_faces(opened, map.lighting.set);
  const std::vector<source::Face>& faces = lump.faces;
  map.face_count = faces.size();
  read_entities(lumps, Game::source, map);
  map.lighting.display = {.gain = 2, .most = 2};
  const auto placements = [&] { return Placements(lumps, Game::source, lump.records, map); };
  if (options.only_survey) {
    map.materials = survey(lumps, placements(), faces);
    return map;
  }
  if (map.lighting.set) source::read_lighting(lumps, faces, map);
  if (options.mesh)
    map.mesh = SourceMeshReader(lumps, placements(), version, lump.is_wide).read(faces);
  return map;
}

}  // namespace kiln::bsp
