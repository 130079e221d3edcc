#include "kiln/formats/bsp/quake3.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "kiln/core/text.hpp"
#include "kiln/formats/bsp/entity_lamps.hpp"
#include "kiln/formats/bsp/families.hpp"

namespace kiln::bsp {
namespace {

using lightmap::Vertex;
using quake3::Dialect;
using quake3::PageNumbers;
using quake3::shader_name;

constexpr auto lump_names = std::to_array<LumpName>({
    {0, "entities"},
    {1, "shaders"},
    {7, "models"},
    {10, "vertices"},
    {11, "indices"},
    {13, "surfaces"},
    {14, "lightmaps"},
    {15, "light grid"},
    {17, "light grid indices"},
});

enum class SurfaceType { planar = 1, patch = 2, triangles = 3 };
constexpr int lit_by_vertex = -3;

Dialect dialect_of(ByteView bytes, int version) {
  if (has_magic(bytes, "IBSP")) {
    if (version != 46 && version != 47) fail_version("IBSP", version, "38, 46 and 47");
    return {"quake3"};
  }
  if (version != 1) fail_version(text_of(bytes.first(4)), version, "1");
  if (has_magic(bytes, "FBSP")) return {"fbsp", 148, 36, 4, 80, 52, 512};
  return {"rbsp", 148, 36, 4, 80, 52, 128, {0x2000, 0x200000, 0, 0, 0x2 | 0x4 | 0x20000, 0x8}};
}

/// Quake 3 in a window shifts its light by two bits, DarkPlaces doubles it as it draws, and Raven's
/// games do neither.
lightmap::DisplayEquation equation_of(const LitMap& map) {
  if (map.variant == "rbsp") return {};
  if (is_for_nexuiz(map.entities)) return {.gain = 2, .most = 2};
  return {.gain = 4, .most = 1, .keeps_hue = true};
}

bool has_triangles(const ByteReader& surface) {
  const auto type = static_cast<SurfaceType>(surface.at<int32_t>(8));
  return type >= SurfaceType::planar && type <= SurfaceType::triangles;
}

std::vector<DrawnMaterial> survey(Lumps& lumps, const Table& surfaces, const Dialect& dialect,
                                  const Placements& placements) {
  const Table shaders = lumps.table("shaders", 72);
  DrawnMaterials drawn;
  std::set<std::pair<int32_t, bool>> seen;
  for_each_face(surfaces.size(), [&](int face) {
    const auto index = surfaces[face].at<int32_t>(0);
    if (placements.entity_of(face).is_volume || !has_triangles(surfaces[face])) return;
    if (!seen.emplace(index, placements.is_shown(face)).second) return;
    const ByteReader shader = shaders[index];
    const auto flags = shader.at<uint32_t>(64);
    const auto contents = shader.at<uint32_t>(68);
    const quake3::Flags& known = dialect.flags;
    if ((flags & known.nodraw) != 0) return;
    DrawnMaterial* added = drawn.add(shader_name(shader), placements.rendering_of(face));
    if (added == nullptr) return;
    DrawnMaterial& material = *added;
    if ((contents & known.fog_contents) != 0) material.kind = materials::Kind::fog;
    if ((contents & known.liquid_contents) != 0) material.kind = materials::Kind::liquid;
    if ((flags & known.sky) != 0) material.kind = materials::Kind::sky;
    if ((flags & known.dust) != 0) material.surface = "dirt";
    if ((flags & known.metal) != 0) material.surface = "metal";
  });
  return std::move(drawn).finish();
}

class Quake3MeshReader {
 public:
  Quake3MeshReader(Lumps& lumps, const Table& surfaces, const Dialect& dialect,
                   const Placements& placements, int patch_steps)
      : dialect_(dialect),
        patch_steps_(patch_steps),
        surfaces_(surfaces),
        placements_(placements),
        shaders_(lumps.table("shaders", 72)),
        vertices_(lumps.table("vertices", dialect.vertex_size)),
        indices_(lumps.table("indices", 4)) {}

  lightmap::Mesh read(const PageNumbers& page_of) && {
    check_mesh_size(surfaces_.size(), [&](int face) { return elements_of(face); });
    for_each_face(surfaces_.size(), [&](int face) { add(face, page_of[face]); });
    return std::move(mesh_).finish();
  }

 private:
  std::vector<Vertex> read_vertices(const ByteReader& surface, bool has_page) const {
    const int64_t first = surface.at<int32_t>(12);
    const auto count = surface.at<int32_t>(16);
    std::vector<Vertex> vertices(count);
    for (int i = 0; i < count; ++i) {
      const ByteReader record = vertices_[first + i];
      const ByteView color = record.view(dialect_.vertex_normal + 12, 4);
      vertices[i] = {vec3_at(record, 0),
                     vec3_at(record, dialect_.vertex_normal),
                     vec2_at(record, 12),
                     has_page ? vec2_at(record, 20) : glm::vec2(0),
                     glm::vec3(color[0], color[1], color[2]) / 255.0F,
                     static_cast<float>(color[3]) / 255};
    }
    return vertices;
  }

  lightmap::Surface read_triangles(const ByteReader& record, std::vector<Vertex> vertices) const {
    const int64_t first = record.at<int32_t>(20);
    const auto count = record.at<int32_t>(24);
    const auto index_at = [&](int i) {
      const uint32_t index = indices_[first + i].u32();
      if (index >= vertices.size()) {
        fail(ErrorKind::invalid, "it points to vertex {}, but has {}", index, vertices.size());
      }
      return index;
    };
    std::vector<lightmap::Triangle> triangles;
    for (int i = 0; i + 2 < count; i += 3) {
      triangles.push_back({index_at(i), index_at(i + 2), index_at(i + 1)});
    }
    return {std::move(vertices), std::move(triangles)};
  }

  /// Columns and rows of control points. Throws unless the patch has that many.
  glm::ivec2 patch_size(const ByteReader& record) const {
    const auto controls = record.at<int32_t>(16);
    const auto columns = record.at<int32_t>(dialect_.surface_size - 8);
    const auto rows = record.at<int32_t>(dialect_.surface_size - 4);
    if (columns % 2 != 1 || rows % 2 != 1 || int64_t{columns} * rows != controls) {
      fail(ErrorKind::invalid, "a patch cannot be {}x{} and have {}", columns, rows,
           counted(controls, "control point"));
    }
    return {columns, rows};
  }

  static bool is_patch(const ByteReader& record) {
    return static_cast<SurfaceType>(record.at<int32_t>(8)) == SurfaceType::patch;
  }

  ByteReader shader_of(const ByteReader& record) const { return shaders_[record.at<int32_t>(0)]; }

  bool has_flag(const ByteReader& record, uint32_t flag) const {
    return (shader_of(record).at<uint32_t>(64) & flag) != 0;
  }

  bool is_drawn(int face) const {
    const ByteReader record = surfaces_[face];
    return placements_.is_shown(face) && has_triangles(record) &&
           (!has_flag(record, dialect_.flags.nodraw) || has_flag(record, dialect_.flags.sky));
  }

  /// Throws for vertices or indices that are not there.
  double elements_of(int face) const {
    if (!is_drawn(face)) return 0;
    const ByteReader record = surfaces_[face];
    const auto vertices = record.at<int32_t>(16);
    vertices_.require(record.at<int32_t>(12), vertices);
    if (is_patch(record)) {
      const glm::dvec2 pieces = patch_size(record) / 2;
      return grid_elements(pieces.x * patch_steps_, pieces.y * patch_steps_);
    }
    const auto indices = record.at<int32_t>(24);
    indices_.require(record.at<int32_t>(20), indices);
    return vertices + indices / 3.0;
  }

  void add(int face, std::optional<int> page) {
    if (!is_drawn(face)) return;
    const ByteReader record = surfaces_[face];
    const auto image = record.at<int32_t>(dialect_.surface_pages);
    std::vector<Vertex> vertices = read_vertices(record, page.has_value());
    lightmap::Surface surface = is_patch(record)
                                    ? patch_surface(vertices, patch_size(record).x, patch_steps_)
                                    : read_triangles(record, std::move(vertices));
    surface.material = mesh_.material({shader_name(shader_of(record))});
    surface.page = page;
    surface.is_lit_by_vertex = !page && image == lit_by_vertex;
    placements_.place(face, std::move(surface), has_flag(record, dialect_.flags.sky), mesh_);
  }

  const Dialect& dialect_;
  int patch_steps_;
  const Table& surfaces_;
  const Placements& placements_;
  Table shaders_;
  Table vertices_;
  Table indices_;
  lightmap::MeshBuilder mesh_;
};

}  // namespace

std::string quake3::shader_name(const ByteReader& shader) {
  return materials::tidy_name(name_at(shader, 0, 64));
}

LitMap read_quake3(const MapFile& file, const ReadOptions& options) {
  const auto version = ByteReader(file.bytes, "the map's directory").at<int32_t>(4);
  const Dialect dialect = dialect_of(file.bytes, version);
  const size_t lump_count = dialect.style_count == 1 ? 17 : 18;
  Lumps lumps(file.bytes, read_plain_directory(file.bytes, 8, lump_count), lump_names);
  const Table surfaces = lumps.table("surfaces", dialect.surface_size);
  LitMap map{"quake3", std::string(dialect.variant), version};
  map.face_count = surfaces.size();
  read_entities(lumps, Game::quake3, map);
  map.lighting.display = equation_of(map);
  const auto placements = [&] { return Placements(lumps, Game::quake3, surfaces, map); };
  if (options.only_survey) {
    map.materials = survey(lumps, surfaces, dialect, placements());
    return map;
  }
  const PageNumbers page_of = quake3::read_lighting(file, options, lumps, surfaces, dialect, map);
  map.lamps = entity_lamps(Game::quake3, map.entities, map.lighting);
  const bool guesses =
      options.guess_direction && !std::ranges::all_of(map.lighting.pages, lightmap::has_directions);
  if (!options.mesh && !guesses) return map;
  lightmap::Mesh mesh =
      Quake3MeshReader(lumps, surfaces, dialect, placements(), options.patch_steps).read(page_of);
  if (guesses) {
    if (const auto grid = quake3::read_light_grid(lumps, dialect, map.entities.front())) {
      lightmap::guess_directions(mesh, *grid, map.lighting.pages);
      map.lighting.has_guessed_directions = true;
    } else {
      map.warnings.emplace_back("it has no light grid that fits it, so no direction is guessed");
    }
  }
  if (options.mesh) map.mesh = std::move(mesh);
  return map;
}

}  // namespace kiln::bsp
