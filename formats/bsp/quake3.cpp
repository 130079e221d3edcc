#include <algorithm>
#include <array>
#include <set>

#include "kiln/core/convert.hpp"
#include "kiln/core/text.hpp"
#include "kiln/formats/bsp/families.hpp"
#include "kiln/formats/bsp/geometry.hpp"
#include "kiln/formats/read_texture.hpp"
#include "kiln/lightmap/light.hpp"

namespace kiln::bsp {
namespace {

using lightmap::Encoding;
using lightmap::layout_for;
using lightmap::Vertex;

constexpr auto lump_names = std::to_array<LumpName>({
    {0, "entities"},
    {1, "shaders"},
    {7, "models"},
    {10, "vertices"},
    {11, "indices"},
    {13, "surfaces"},
    {14, "lightmaps"},
});

enum class SurfaceType { planar = 1, patch = 2, triangles = 3 };
constexpr int lit_by_vertex = -3;
constexpr int max_external_page = 9999;

/// Sizes of records and offsets of fields. Raven's have four sets of light, one for each style.
struct Dialect {
  std::string_view variant;
  size_t surface_size = 104;
  size_t surface_pages = 28;
  size_t style_count = 1;
  size_t vertex_size = 44;
  size_t vertex_normal = 28;
  int page_side = 128;
  uint32_t tool_flags = 0x4 | 0x80;  ///< Sky and nodraw.
};

Dialect dialect_of(ByteView bytes, int version) {
  if (has_magic(bytes, "IBSP")) {
    if (version != 46 && version != 47) fail_version("IBSP", version, "38, 46 and 47");
    return {"quake3"};
  }
  if (version != 1) fail_version(text_of(bytes.first(4)), version, "1");
  if (has_magic(bytes, "FBSP")) return {"fbsp", 148, 36, 4, 80, 52, 512};
  return {"rbsp", 148, 36, 4, 80, 52, 128, 0x2000 | 0x200000};
}

/// By the index that surfaces use.
using Images = std::map<int, Image>;

/// In a map without internal `pages`, the indices name external ones.
std::set<int> used_images(const Table& surfaces, const Dialect& dialect, const Table& pages) {
  std::set<int> used;
  for_each_face(surfaces.size(), [&](int face) {
    const ByteReader surface = surfaces[face];
    const size_t slots = dialect.style_count == 1
                             ? 1
                             : std::max<size_t>(styles_at<uint8_t>(surface, 28, 4).size(), 1);
    for (size_t slot = 0; slot < slots; ++slot) {
      const auto index = surface.at<int32_t>(dialect.surface_pages + 4 * slot);
      if (index < 0) continue;
      if (!pages.empty() || index > max_external_page) pages.require(index, 1);
      used.insert(index);
    }
  });
  return used;
}

Images internal_images(const Table& pages, int side) {
  Images images;
  for (int index = 0; index < std::ssize(pages); ++index) {
    Image& image = images[index] = Image(side, side, layout_for(Encoding::display, Channels::rgb));
    std::ranges::copy(pages[index].take(image.bytes().size()), image.row(0));
  }
  return images;
}

Path external_path(const Path& map, int index) {
  return Path(map).replace_extension() / fmt::format("lm_{:04}", index);
}

std::optional<Image> read_external_image(const MapFile& file, int index) {
  for (const char* extension : {"tga", "png", "jpg", "webp", "hdr"}) {
    const Path path = external_path(file.path, index).replace_extension(extension);
    const std::optional<Bytes> bytes = file.files.read_if_present(path);
    if (!bytes) continue;
    const DecodedTexture decoded =
        concerning(path.string(), [&] { return decode_texture(*bytes); });
    const Image& image = decoded.texture.base();
    const bool is_float = image.layout().sample == Sample::f32;
    return convert(image,
                   layout_for(is_float ? Encoding::linear : Encoding::display, Channels::rgb));
  }
  return std::nullopt;
}

bool are_all_even(const std::set<int>& indices) {
  return std::ranges::all_of(indices, [](int index) { return index % 2 == 0; });
}

Images external_images(const MapFile& file, const std::set<int>& used, Warnings& warnings) {
  constexpr size_t most_misses = 64;
  const bool may_be_deluxe = are_all_even(used);
  Images images;
  std::vector<int> missing;
  for (const int index : used) {
    std::optional<Image> light;
    if (missing.size() < most_misses) light = read_external_image(file, index);
    if (!light) {
      missing.push_back(index);
      continue;
    }
    images[index] = std::move(*light);
    if (!may_be_deluxe) continue;
    if (auto next = read_external_image(file, index + 1)) images[index + 1] = std::move(*next);
  }
  if (!missing.empty()) {
    warnings.push_back(fmt::format("it lacks {}, such as {}.tga",
                                   counted(missing.size(), "external page"),
                                   external_path(file.path, missing.front()).string()));
  }
  return images;
}

/// Deluxemaps alternate light and direction, and nothing reliable in the map says so.
bool are_deluxe(const Images& images, const std::set<int>& used) {
  if (used.empty() || !are_all_even(used)) return false;
  std::vector<const Image*> odd;
  for (const auto& [index, image] : images) {
    if (index % 2 == 0) continue;
    if (image.layout().sample != Sample::u8) return false;
    odd.push_back(&image);
  }
  return lightmap::hold_directions(odd);
}

/// Returns the page that each index stands for.
std::map<int, int> make_pages(Images images, bool deluxe, std::vector<lightmap::Page>& pages) {
  std::map<int, int> page_of;
  for (auto& [index, image] : images) {
    if (deluxe && index % 2 == 1) {
      image.reinterpret(Content::data);
      pages.back().layers.push_back({"direction", Encoding::direction, std::move(image)});
      continue;
    }
    const bool is_float = image.layout().sample == Sample::f32;
    page_of[index] = static_cast<int>(pages.size());
    pages.emplace_back().layers.push_back(
        {"light", is_float ? Encoding::linear : Encoding::display, std::move(image)});
  }
  return page_of;
}

class MeshReader {
 public:
  MeshReader(Lumps& lumps, const Table& surfaces, const Dialect& dialect, int patch_steps)
      : dialect_(dialect),
        patch_steps_(patch_steps),
        surfaces_(surfaces),
        placements_(lumps, 40, 24, surfaces),
        shaders_(lumps.table("shaders", 72)),
        vertices_(lumps.table("vertices", dialect.vertex_size)),
        indices_(lumps.table("indices", 4)) {}

  lightmap::Mesh read(const std::map<int, int>& page_of) && {
    for_each_face(surfaces_.size(), [&](int face) { add(face, page_of); });
    return std::move(mesh_).finish();
  }

 private:
  std::vector<Vertex> read_vertices(const ByteReader& surface, bool has_page) const {
    const int64_t first = surface.at<int32_t>(12);
    const auto count = surface.at<int32_t>(16);
    vertices_.require(first, count);
    std::vector<Vertex> vertices(count);
    for (int i = 0; i < count; ++i) {
      const ByteReader record = vertices_[first + i];
      const ByteView color = record.view(dialect_.vertex_normal + 12, 3);
      vertices[i] = {vec3_at(record, 0), vec3_at(record, dialect_.vertex_normal),
                     vec2_at(record, 12), has_page ? vec2_at(record, 20) : glm::vec2(0),
                     glm::vec3(color[0], color[1], color[2]) / 255.0F};
    }
    return vertices;
  }

  lightmap::Surface read_triangles(const ByteReader& record, std::vector<Vertex> vertices) const {
    const int64_t first = record.at<int32_t>(20);
    const auto count = record.at<int32_t>(24);
    indices_.require(first, count);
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

  lightmap::Surface read_patch(const ByteReader& record, std::span<const Vertex> controls) const {
    const auto columns = record.at<int32_t>(dialect_.surface_size - 8);
    const auto rows = record.at<int32_t>(dialect_.surface_size - 4);
    if (columns % 2 != 1 || rows % 2 != 1 || int64_t{columns} * rows != std::ssize(controls)) {
      fail(ErrorKind::invalid, "a patch cannot be {}x{} and have {}", columns, rows,
           counted(controls.size(), "control point"));
    }
    return patch_surface(controls, columns, patch_steps_);
  }

  void add(int face, const std::map<int, int>& page_of) {
    const ByteReader record = surfaces_[face];
    const auto type = static_cast<SurfaceType>(record.at<int32_t>(8));
    const std::optional<glm::vec3>& origin = placements_.origin_of(face);
    if (!origin || type < SurfaceType::planar || type > SurfaceType::triangles) return;
    const ByteReader shader = shaders_[record.at<int32_t>(0)];
    if ((shader.at<uint32_t>(64) & dialect_.tool_flags) != 0) return;

    const auto image = record.at<int32_t>(dialect_.surface_pages);
    std::vector<Vertex> vertices = read_vertices(record, page_of.contains(image));
    lightmap::Surface surface = type == SurfaceType::patch
                                    ? read_patch(record, vertices)
                                    : read_triangles(record, std::move(vertices));
    surface.face = face;
    surface.material = mesh_.material({name_at(shader, 0, 64)});
    if (page_of.contains(image)) surface.page = page_of.at(image);
    surface.is_lit_by_vertex = image == lit_by_vertex;
    mesh_.add(std::move(surface), *origin);
  }

  const Dialect& dialect_;
  int patch_steps_;
  const Table& surfaces_;
  Placements placements_;
  Table shaders_;
  Table vertices_;
  Table indices_;
  lightmap::MeshBuilder mesh_;
};

}  // namespace

LitMap read_quake3(const MapFile& file, const ReadOptions& options) {
  const auto version = ByteReader(file.bytes, "the map's directory").at<int32_t>(4);
  const Dialect dialect = dialect_of(file.bytes, version);
  Lumps lumps(file.bytes, read_plain_directory(file.bytes, 8, 17), lump_names);
  const Table surfaces = lumps.table("surfaces", dialect.surface_size);
  const Table pages = lumps.table("lightmaps", 3 * dialect.page_side * dialect.page_side);
  LitMap map{"quake3", std::string(dialect.variant), version};
  map.face_count = surfaces.size();

  const std::set<int> used = used_images(surfaces, dialect, pages);
  const bool is_external = pages.empty() && !used.empty();
  Images images = is_external ? external_images(file, used, map.warnings)
                              : internal_images(pages, dialect.page_side);
  const bool deluxe = are_deluxe(images, used);
  if (is_external) map.features.emplace_back("external-pages");
  if (deluxe) map.features.emplace_back("deluxe");

  lightmap::Lighting& lighting = map.lighting;
  const std::map<int, int> page_of = make_pages(std::move(images), deluxe, lighting.pages);
  if (!lighting.pages.empty()) {
    const bool is_float = lighting.pages[0].layers[0].encoding == Encoding::linear;
    map.sets.push_back(is_float ? lightmap::Set::hdr : lightmap::Set::ldr);
  }
  lighting.set = choose_set(map, options);
  lighting.origin = is_external ? "external pages" : lumps.title("lightmaps");
  lighting.usual_overbright = 1;
  for (int face = 0; face < std::ssize(surfaces); ++face) {
    lighting.faces_on_pages += page_of.count(surfaces[face].at<int32_t>(dialect.surface_pages));
  }
  if (options.mesh)
    map.mesh = MeshReader(lumps, surfaces, dialect, options.patch_steps).read(page_of);
  return map;
}

}  // namespace kiln::bsp
