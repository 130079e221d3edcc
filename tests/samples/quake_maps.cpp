#include <glm/geometric.hpp>

#include <limits>
#include <map>

#include "kiln/core/small_floats.hpp"
#include "kiln/tests/samples/map_parts.hpp"

namespace kiln::samples {
namespace {

/// The header, a directory of offsets and lengths, and the lumps.
Bytes assemble(std::string_view magic, int version, std::span<const Bytes> lumps) {
  Bytes file(magic.begin(), magic.end());
  if (version != 0) Record(file, 4).put(0, version);
  Record directory(file, 8 * lumps.size());
  for (size_t i = 0; i < lumps.size(); ++i) {
    directory.put(8 * i, file.size(), lumps[i].size());
    append(file, lumps[i]);
    file.resize(round_up<size_t>(file.size(), 4));
  }
  return file;
}

void append_bspx(Bytes& file, const std::map<std::string, Bytes>& lumps) {
  Record(file, 8).text(0, "BSPX").put(4, lumps.size());
  Record directory(file, 32 * lumps.size());
  size_t at = 0;
  for (const auto& [name, bytes] : lumps) {
    directory.text(at, name).put(at + 24, file.size(), bytes.size());
    append(file, bytes);
    at += 32;
  }
}

/// The luxels of all faces, each face padded to a multiple of four.
struct QuakeLight {
  std::vector<glm::vec3> luxels;
  std::vector<int> starts;  ///< -1 if not lit.

  QuakeLight(const MapScene& scene, float spacing) {
    for (const MapFace& face : scene.faces) {
      starts.push_back(face.styles.empty() ? -1 : static_cast<int>(luxels.size()));
      const LuxelGrid grid(scene, face, spacing);
      for (int slot = 0; slot < std::ssize(face.styles); ++slot) {
        for (const glm::vec3 light : grid.light) luxels.push_back(light * layer_gain(slot, 0));
      }
      luxels.resize(round_up<size_t>(luxels.size(), 4), glm::vec3(0));
    }
  }

  /// Gray, RGB or shared-exponent floats.
  Bytes bytes(int stride, float gain = 1) const {
    Bytes lump;
    for (const glm::vec3 light : luxels) {
      if (stride == 4) Record(lump, 4).put(0, pack_rgb9e5({light.x, light.y, light.z}));
      if (stride != 4) append(lump, ByteView(display_bytes(light * gain)).first(stride));
    }
    return lump;
  }
};

Bytes texture_lump(const MapScene& scene) {
  Bytes lump;
  Record directory(lump, 4 + 4 * scene.faces.size());
  directory.put(0, scene.faces.size());
  for (size_t i = 0; i < scene.faces.size(); ++i) {
    directory.put(4 + 4 * i, lump.size());
    Record(lump, 40)
        .text(0, scene.faces[i].material)
        .put(16, map_texture_size.x, map_texture_size.y);
  }
  return lump;
}

/// All that Kiln knows. `stride` is that of the map's own lighting.
std::map<std::string, Bytes> bspx_lumps(const MapScene& scene, const QuakeLight& light,
                                        int stride) {
  std::map<std::string, Bytes> lumps{{"RGBLIGHTING", light.bytes(3)},
                                     {"LIGHTING_E5BGR9", light.bytes(4)},
                                     {"LIGHTINGDIR", light.bytes(3, layer_gain(0, 1))}};
  for (size_t i = 0; i < scene.faces.size(); ++i) {
    const MapFace& face = scene.faces[i];
    const LuxelGrid grid(scene, face, 8);
    const int offset = std::max(light.starts[i] * stride, -1);
    lumps["LMSHIFT"].push_back(3);
    Record(lumps["LMOFFSET"], 4).put(0, offset);
    Record(lumps["LMSTYLE"], 4).styles(0, face.styles);
    for (size_t slot = 0; slot < 5; ++slot) {
      Record(lumps["LMSTYLE16"], 2)
          .put<int16_t>(0, slot < face.styles.size() ? face.styles[slot] : -1);
    }
    Record(lumps["DECOUPLED_LM"], 40)
        .put<uint16_t>(0, grid.size.x, grid.size.y)
        .put(4, offset)
        .vector(8, face.u / 8.0F)
        .put<float>(20, -grid.first.x)
        .vector(24, face.v / 8.0F)
        .put<float>(36, -grid.first.y);
  }
  return lumps;
}

void add_texinfo(Bytes& lump, const MapFace& face, size_t index, bool is_quake2) {
  const bool is_sky = face.material == "sky1";
  Record texinfo(lump, is_quake2 ? 76 : 40);
  texinfo.vector(0, face.u).vector(16, face.v);
  if (is_quake2)
    texinfo.put(32, is_sky ? 4 : face.quake2_flags).text(40, is_sky ? "clouds" : face.material);
  if (!is_quake2) texinfo.put(32, index, is_sky ? 1 : 0);
}

/// A Quake 3 surface's points: a patch's controls, or else the outline.
std::vector<glm::vec3> quake3_points(const MapFace& face) {
  if (face.dent == 0) return outline_of(face);
  std::vector<glm::vec3> points;
  for (const float row : {0.0F, 0.5F, 1.0F}) {
    for (const float column : {0.0F, 0.5F, 1.0F}) {
      points.push_back(face.corner + face.u * face.size.x * column + face.v * face.size.y * row);
    }
  }
  points[4] += cross(face.v, face.u) * face.dent * 4.0F;
  return points;
}

void add_quake3_vertex(Bytes& lump, bool is_raven, const MapFace& face, glm::vec3 point,
                       glm::vec2 first_luxel, float side) {
  const glm::vec2 texel(dot(point, face.u), dot(point, face.v));
  const glm::vec2 texture = texel / glm::vec2(map_texture_size);
  const glm::vec2 lightmap = face.styles.empty()
                                 ? glm::vec2(std::numeric_limits<float>::quiet_NaN())
                                 : (texel / 16.0F - first_luxel + 0.5F) / side;
  const size_t normal = is_raven ? 52 : 28;
  Record(lump, is_raven ? 80 : 44)
      .vector(0, point)
      .put<float>(12, texture.x, texture.y, lightmap.x, lightmap.y)
      .vector(normal, face.t_junctions > 0 ? glm::vec3(0) : cross(face.u, face.v))
      .put<uint8_t>(normal + 12, 64, 32, 16, face.alpha.value_or(255));
}

/// Raven's points have room for four styles, and are found through a list. Here they are reversed.
void add_light_grid(std::span<Bytes> lumps, bool is_raven, const MapScene& scene) {
  const size_t count = scene.light_grid.size();
  for (size_t i = 0; i < count; ++i) {
    if (!is_raven) {
      append(lumps[15], scene.light_grid[i]);
      continue;
    }
    const std::array<uint8_t, 8>& point = scene.light_grid[count - 1 - i];
    Record(lumps[15], 30)
        .put<uint8_t>(0, point[0], point[1], point[2])
        .put<uint8_t>(12, point[3], point[4], point[5])
        .put<uint8_t>(28, point[6], point[7]);
    Record(lumps[17], 2).put<uint16_t>(0, count - 1 - i);
  }
}

}  // namespace

Bytes quake_map(const MapScene& scene, QuakeVariant variant, const std::set<std::string>& bspx) {
  using enum QuakeVariant;
  const bool is_quake2 = variant == quake2 || variant == qbism;
  const bool wide = variant == bsp2 || variant == qbism;
  const int stride = variant == quake || variant == bsp2 ? 1 : 3;
  const bool is_decoupled = bspx.contains("DECOUPLED_LM");
  const bool hides_offsets = is_decoupled || bspx.contains("LMOFFSET");
  const bool hides_styles = bspx.contains("LMSTYLE") || bspx.contains("LMSTYLE16");
  const QuakeLight light(scene, is_decoupled || bspx.contains("LMSHIFT") ? 8 : 16);

  // Numbered as in Quake. Quake 2 has each lump one earlier, apart from the entities.
  std::vector<Bytes> lumps(15);
  lumps[variant == blue_shift ? 1 : 0] = entity_lump(scene);
  lumps[2] = texture_lump(scene);
  lumps[8] = light.bytes(stride);
  lumps[14] = is_quake2 ? model_lump(scene, 48, 40) : model_lump(scene, 64, 56);
  for (size_t i = 0; i < scene.faces.size(); ++i) {
    const MapFace& face = scene.faces[i];
    add_texinfo(lumps[6], face, i, is_quake2);
    const size_t first_edge = EdgeLumps{lumps[3], lumps[12], lumps[13], wide}.add(outline_of(face));
    Record record(lumps[7], wide ? 28 : 20);
    if (wide) record.put(8, first_edge, 4 + face.t_junctions, i);
    if (!wide) record.put(4, first_edge).put<uint16_t>(8, 4 + face.t_junctions, i);
    const size_t at = wide ? 20 : 12;
    record.styles(at, hides_styles ? std::vector{0} : face.styles)
        .put(at + 4, hides_offsets ? -1 : std::max(light.starts[i] * stride, -1));
  }
  if (is_quake2) {
    lumps.erase(lumps.begin() + 2);
    lumps.resize(19);
  }
  constexpr std::array magics{"", "BSP2", "", "", "IBSP", "QBSP"};
  constexpr std::array versions{29, 0, 30, 30, 38, 38};
  const auto kind = static_cast<size_t>(variant);
  Bytes file = assemble(magics[kind], versions[kind], lumps);
  std::map<std::string, Bytes> extras = bspx_lumps(scene, light, stride);
  std::erase_if(extras, [&](const auto& lump) { return !bspx.contains(lump.first); });
  if (!extras.empty()) append_bspx(file, extras);
  return file;
}

Bytes lit_file(const MapScene& scene, bool hdr) {
  Bytes file;
  Record(file, 8).text(0, "QLIT").put(4, hdr ? 0x10001 : 1);
  append(file, QuakeLight(scene, 16).bytes(hdr ? 4 : 3));
  return file;
}

Image quake3_page(const MapScene& scene, int side) {
  Image page(side, side, {Channels::rgb});
  int left = 0;
  for (const MapFace& face : scene.faces) {
    const LuxelGrid grid(scene, face);
    for (int i = 0; i < std::ssize(grid.light); ++i) {
      std::ranges::copy(display_bytes(grid.light[i]),
                        page.texel(left + i % grid.size.x, i / grid.size.x));
    }
    left += grid.size.x;
  }
  return page;
}

Bytes quake3_map(const MapScene& scene, std::string_view magic, const std::vector<Image>& pages,
                 int index) {
  const bool is_raven = magic != "IBSP";
  const size_t surface_size = is_raven ? 148 : 104;
  const int sky_flag = magic == "RBSP" ? 0x2000 : 0x4;
  std::vector<Bytes> lumps(is_raven ? 18 : 17);
  lumps[0] = entity_lump(scene);
  lumps[7] = model_lump(scene, 40, 24);
  for (const Image& page : pages) append(lumps[14], page.bytes());
  add_light_grid(lumps, is_raven, scene);
  int left = 0;
  for (const MapFace& face : scene.faces) {
    const std::vector<glm::vec3> points = quake3_points(face);
    const int triangles = face.dent == 0 ? static_cast<int>(points.size()) - 2 : 0;
    Record surface(lumps[13], surface_size);
    surface
        .put(0, lumps[1].size() / 72, -1, face.dent == 0 ? 1 : 2,
             lumps[10].size() / (is_raven ? 80 : 44), points.size(), lumps[11].size() / 4,
             3 * triangles)
        .put(is_raven ? 36 : 28, face.styles.empty() ? -3 : index)
        .put(surface_size - 8, 3, 3);
    if (is_raven) surface.styles(28, {0});
    Record(lumps[1], 72).text(0, face.material).put(64, face.material == "sky1" ? sky_flag : 0);
    for (int i = 0; i < triangles; ++i) Record(lumps[11], 12).put(0, i, i + 1, triangles + 1);
    const LuxelGrid grid(scene, face);
    for (const glm::vec3 point : points) {
      add_quake3_vertex(lumps[10], is_raven, face, point, grid.first - glm::ivec2(left, 0),
                        magic == "FBSP" ? 512 : 128);
    }
    left += grid.size.x;
  }
  return assemble(magic, is_raven ? 1 : 46, lumps);
}

}  // namespace kiln::samples
