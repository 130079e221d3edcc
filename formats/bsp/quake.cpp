#include "kiln/formats/bsp/quake.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "kiln/core/text.hpp"
#include "kiln/formats/bsp/entity_lamps.hpp"
#include "kiln/formats/bsp/families.hpp"

namespace kiln::bsp {
namespace {

using materials::Kind;

constexpr auto quake_lumps =
    with_quakes_lumps(std::to_array<LumpName>({{1, "planes"}, {2, "textures"}}));

constexpr auto quake2_lumps = std::to_array<LumpName>({
    {0, "entities"},
    {2, "vertices"},
    {5, "texinfo"},
    {6, "faces"},
    {7, "lighting"},
    {11, "edges"},
    {12, "surface edges"},
    {13, "models"},
});

LitMap identify(ByteView bytes) {
  if (has_magic(bytes, "BSP2") || has_magic(bytes, "2PSB")) return {"quake", "bsp2", 29};
  if (bytes[0] == 29) return {"quake", "quake", 29};
  if (bytes[0] == 30) return {"goldsrc", "goldsrc", 30};
  const auto version = ByteReader(bytes, "the map's directory").at<int32_t>(4);
  if (version != 38) fail_version("QBSP", version, "38");
  return {"quake2", has_magic(bytes, "QBSP") ? "qbism" : "quake2", version};
}

Lumps read_lumps(ByteView bytes, LitMap& map) {
  if (map.format == "quake2") return {bytes, read_plain_directory(bytes, 8, 19), quake2_lumps};
  std::vector<LumpEntry> entries = read_plain_directory(bytes, 4, 15);
  const auto holds_entities = [&](size_t index) {
    return has_magic(bytes, "{", entries[index].offset) && entries[index].length > 0;
  };
  if (map.format == "goldsrc" && !holds_entities(0) && holds_entities(1)) {
    std::swap(entries[0], entries[1]);
    map.variant = "blue-shift";
  }
  return {bytes, std::move(entries), quake_lumps};
}

std::vector<quake::Face> read_faces(Lumps& lumps, const Table& records, const Table& texinfos,
                                    bool wide) {
  const Outlines outlines(lumps, wide);
  check_mesh_size(records.size(), [&](int index) {
    return polygon_elements(wide ? records[index].at<uint32_t>(12)
                                 : records[index].at<uint16_t>(8));
  });
  std::vector<quake::Face> faces(records.size());
  for_each_face(faces.size(), [&](int index) {
    ByteReader record = records[index];
    const auto next_index = [&] { return wide ? record.u32() : record.u16(); };
    record.seek(wide ? 8 : 4);
    quake::Face& face = faces[index];
    const int32_t first_edge = record.i32();
    face.corners = outlines.corners(first_edge, next_index());
    face.texinfo = next_index();
    face.to_texels = {texinfos[face.texinfo], 0};
    face.styles = styles_at<uint8_t>(record, record.position(), 4);
    // Quake 2's compiler leaves the records of sky and water as zeros, which look like four styles.
    if (std::ranges::count(face.styles, 0) == 4) face.styles.clear();
    face.light_offset = record.at<int32_t>(record.position() + 4);
  });
  return faces;
}

/// What a texinfo says about drawing.
struct Texture {
  std::string name;
  std::optional<glm::ivec2> size;
  Kind kind = Kind::solid;
  /// Without a lightmap the face is black, and not at full brightness as liquids are.
  bool needs_light = false;
  bool is_sky = false;  ///< Whether or not the sky is drawn with this texture.
  std::optional<lightmap::Rendering> rendering;  ///< In place of the entity's.
};

bool has_tool_name(std::string_view folded) {
  constexpr auto names = std::to_array<std::string_view>(
      {"trigger", "aaatrigger", "clip", "origin", "hint", "hintskip", "skip", "*waterskip",
       "*slimeskip", "*lavaskip", "null", "nodraw", "bevel"});
  return std::ranges::count(names, folded) > 0;
}

/// Quake and GoldSrc list their textures in a lump, where one may be missing altogether.
Texture embedded_texture(const ByteReader& texinfo, Lumps& lumps) {
  const std::string title = lumps.title("textures");
  const ByteReader textures(lumps.bytes("textures"), title);
  const auto index = texinfo.at<uint32_t>(32);
  Texture texture{.name = fmt::format("unnamed{}", index),
                  .needs_light = (texinfo.at<uint32_t>(36) & 1) == 0};
  if (textures.size() == 0 || index >= textures.at<uint32_t>(0)) return texture;
  const auto start = textures.at<int32_t>(4 + uint64_t{4} * index);
  if (start < 0) return texture;
  texture.name = name_at(textures, start, 16);
  texture.size = size_at(textures, start + size_t{16});
  const std::string folded = fold_case(texture.name);
  if (folded.starts_with('*') || folded.starts_with('!')) texture.kind = Kind::liquid;
  if (folded.starts_with("sky")) texture.kind = Kind::sky;
  if (has_tool_name(folded)) texture.kind = Kind::tool;
  texture.is_sky = texture.kind == Kind::sky;
  return texture;
}

/// Quake 2 keeps a texture's size only in its WAL file, in the folder beside that of the maps.
std::optional<glm::ivec2> wal_size(const MapFile& file, const std::string& name) {
  if (name.find("..") != std::string::npos) return std::nullopt;
  const std::optional<Bytes> wal = file.read_side_file("../textures/" + name + ".wal");
  return wal && wal->size() >= 40 ? size_at({*wal, "the WAL file"}, 32) : std::nullopt;
}

Texture quake2_texture(const ByteReader& texinfo) {
  constexpr uint32_t sky_flag = 0x4;
  constexpr uint32_t warp_flag = 0x8;
  constexpr uint32_t third_opaque_flag = 0x10;
  constexpr uint32_t two_thirds_opaque_flag = 0x20;
  constexpr uint32_t tool_flags = 0x80 | 0x100 | 0x200;  // Nodraw, hint and skip.
  const auto flags = texinfo.at<uint32_t>(32);
  Texture texture{materials::tidy_name(name_at(texinfo, 40, 32))};
  // Maps that were made for Quake and compiled for Quake 2 have only the names.
  const std::string folded = fold_case(texture.name.substr(texture.name.rfind('/') + 1));
  const bool is_sky = folded.starts_with("sky") && folded.find_first_of("0123456789") == 3;
  if ((flags & warp_flag) != 0 || folded.starts_with('*')) texture.kind = Kind::liquid;
  if (is_sky) texture.kind = Kind::sky;
  // The box that is drawn for Quake 2's own sky owes nothing to the face's texture.
  if ((flags & (sky_flag | tool_flags)) != 0 || has_tool_name(folded)) texture.kind = Kind::tool;
  texture.is_sky = texture.kind == Kind::sky || (flags & sky_flag) != 0;
  if ((flags & warp_flag) != 0) texture.rendering = lightmap::Rendering{.is_unlit = true};
  if ((flags & two_thirds_opaque_flag) != 0)
    texture.rendering = lightmap::Rendering{.opacity = 0.66F, .is_unlit = true};
  if ((flags & third_opaque_flag) != 0)
    texture.rendering = lightmap::Rendering{.opacity = 0.33F, .is_unlit = true};
  return texture;
}

/// Reads each texinfo's texture once, when a face first needs it.
class Textures {
 public:
  Textures(const MapFile& file, Lumps& lumps, const Table& texinfos, bool is_quake2)
      : file_(file), lumps_(lumps), texinfos_(texinfos), is_quake2_(is_quake2) {}

  const Texture& operator[](uint32_t texinfo) {
    if (!textures_.contains(texinfo)) textures_[texinfo] = read(texinfos_[texinfo]);
    return textures_[texinfo];
  }

 private:
  Texture read(const ByteReader& texinfo) {
    if (!is_quake2_) return embedded_texture(texinfo, lumps_);
    Texture texture = quake2_texture(texinfo);
    if (texture.kind == Kind::tool) return texture;
    if (!wal_sizes_.contains(texture.name))
      wal_sizes_[texture.name] = wal_size(file_, texture.name);
    texture.size = wal_sizes_[texture.name];
    return texture;
  }

  const MapFile& file_;
  Lumps& lumps_;
  const Table& texinfos_;
  bool is_quake2_;
  std::map<uint32_t, Texture> textures_;
  std::map<std::string, std::optional<glm::ivec2>> wal_sizes_;
};

lightmap::Mesh read_mesh(std::span<const quake::Face> faces, Textures textures,
                         const Placements& placements, bool is_map_lit) {
  lightmap::MeshBuilder mesh;
  for_each_face(faces.size(), [&](int index) {
    const quake::Face& face = faces[index];
    const Texture& texture = textures[face.texinfo];
    if (!placements.is_shown(index) || (texture.kind == Kind::tool && !texture.is_sky)) return;
    const glm::vec2 size = texture.size.value_or(unknown_texture_size);
    std::vector<lightmap::Vertex> corners;
    corners.reserve(face.corners.size());
    for (const glm::vec3 point : face.corners) {
      corners.push_back({.position = point,
                         .texture = face.to_texels(point) / size,
                         .lightmap = face.to_luxels(point) / face.luxel_size - face.first_luxel});
    }
    lightmap::Surface surface = polygon_surface(std::move(corners));
    const auto rendering = texture.rendering.value_or(placements.entity_of(index).rendering);
    surface.material = mesh.material(material_of(texture.name, texture.size, rendering));
    // Compilers leave out the lightmap of a face that no light reaches.
    surface.is_lit_by_vertex = is_map_lit && texture.needs_light && !texture.is_sky && !face.is_lit;
    placements.place(index, std::move(surface), texture.is_sky, mesh);
  });
  return std::move(mesh).finish();
}

/// Quake 2 chains the texinfos of an animation, most often in a ring.
std::vector<std::string> next_frames(const Table& texinfos, int64_t first) {
  std::vector<std::string> names;
  std::set<int64_t> seen{first};
  for (int64_t at = texinfos[first].at<int32_t>(72);
       at > 0 && at < std::ssize(texinfos) && seen.insert(at).second;
       at = texinfos[at].at<int32_t>(72)) {
    names.push_back(quake2_texture(texinfos[at]).name);
  }
  return names;
}

std::vector<DrawnMaterial> survey(std::span<const quake::Face> faces, Lumps& lumps,
                                  const Table& texinfos, const Placements& placements,
                                  bool is_quake2) {
  DrawnMaterials drawn;
  std::set<std::pair<uint32_t, std::optional<lightmap::Rendering>>> seen;
  for_each_face(faces.size(), [&](int index) {
    const uint32_t texinfo = faces[index].texinfo;
    std::optional<lightmap::Rendering> rendering = placements.rendering_of(index);
    if (placements.entity_of(index).is_volume || !seen.emplace(texinfo, rendering).second) return;
    const Texture texture =
        is_quake2 ? quake2_texture(texinfos[texinfo]) : embedded_texture(texinfos[texinfo], lumps);
    if (texture.kind == Kind::tool) return;
    if (rendering && texture.rendering) rendering = texture.rendering;
    DrawnMaterial* material = drawn.add(texture.name, rendering);
    if (material == nullptr) return;
    material->kind = texture.kind;
    if (is_quake2) material->next_frames = next_frames(texinfos, texinfo);
  });
  return std::move(drawn).finish();
}

Game game_of(const LitMap& map) {
  if (map.format == "quake2") return Game::quake2;
  return map.format == "goldsrc" ? Game::goldsrc : Game::quake;
}

}  // namespace

LitMap read_quake(const MapFile& file, const ReadOptions& options) {
  LitMap map = identify(file.bytes);
  const bool is_quake2 = map.format == "quake2";
  const bool wide = map.variant == "bsp2" || map.variant == "qbism";
  Lumps lumps = read_lumps(file.bytes, map);
  const Table records = lumps.table("faces", wide ? 28 : 20);
  const Table texinfos = lumps.table("texinfo", is_quake2 ? 76 : 40);
  std::vector<quake::Face> faces = read_faces(lumps, records, texinfos, wide);
  map.face_count = faces.size();
  const Game game = game_of(map);
  read_entities(lumps, game, map);
  // Quake 2 doubles its textures instead of its light.
  map.lighting.display = {.gain = 2, .most = 2, .keeps_hue = is_quake2};
  const auto placements = [&] { return Placements(lumps, game, records, map); };
  if (options.only_survey) {
    map.materials = survey(faces, lumps, texinfos, placements(), is_quake2);
    map.wads = listed_wads(map.entities.front());
    return map;
  }
  quake::read_lighting(file, options, lumps, faces, map);
  map.lamps = entity_lamps(game, map.entities, map.lighting);
  if (options.mesh) {
    map.mesh = read_mesh(faces, {file, lumps, texinfos, is_quake2}, placements(),
                         !map.lighting.is_empty());
  }
  return map;
}

}  // namespace kiln::bsp
