#include "kiln/tests/samples/cloister.hpp"

#include <fmt/format.h>

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include <cmath>
#include <cstring>
#include <numbers>

#include "kiln/tests/samples/compass.hpp"
#include "kiln/tests/samples/legacy_textures.hpp"
#include "kiln/tests/samples/map_parts.hpp"
#include "kiln/tests/samples/textures.hpp"

namespace kiln::samples {
namespace {

using glm::vec2;
using glm::vec3;

constexpr int texture_side = 128;

/// Stonework, as faces and as the boxes that cast its shadows.
class Masonry {
 public:
  void add_face(vec3 corner, vec3 u, vec3 v, vec2 size, const std::string& material) {
    faces_.push_back({corner, u, v, size, "cloister/" + material});
  }

  void add_box(vec3 low, vec3 size, const std::string& material) {
    const vec3 high = low + size;
    add_face({low.x, low.y, high.z}, east, north, {size.x, size.y}, material);
    if (low.z > 0) add_face(low, north, east, {size.y, size.x}, material);
    add_face(low, east, up, {size.x, size.z}, material);
    add_face({high.x, low.y, low.z}, north, up, {size.y, size.z}, material);
    add_face({high.x, high.y, low.z}, -east, up, {size.x, size.z}, material);
    add_face({low.x, high.y, low.z}, -north, up, {size.y, size.z}, material);
    boxes_.push_back({low, high});
  }

  /// `height` includes its plinth and its capital.
  void add_column(vec3 foot, float height) {
    constexpr int sides = 12;
    constexpr float radius = 26;
    const auto rim = [&](int i) {
      const float angle = 2 * std::numbers::pi_v<float> * static_cast<float>(i) / sides;
      return foot + vec3(radius * std::cos(angle), radius * std::sin(angle), 16);
    };
    for (int i = 0; i < sides; ++i) {
      const vec3 edge = rim(i + 1) - rim(i);
      add_face(rim(i), normalize(edge), up, {length(edge), height - 32}, "marble");
    }
    const vec3 core(0.7F * radius, 0.7F * radius, 0);
    boxes_.push_back({foot - core, foot + core + up * height});
    for (const float z : {0.0F, height - 16})
      add_box(foot + vec3(-32, -32, z), {64, 64, 16}, "marble");
  }

  /// A sun with soft shadows, the open sky, and an even glow from all stone.
  vec3 light_at(vec3 point, vec3 normal) const {
    constexpr int sky_rays = 64;
    constexpr int sun_rays = 8;
    const vec3 start = point + normal;
    const vec3 across = normalize(cross(normal, std::abs(normal.z) < 0.5F ? up : east));
    const vec3 along = cross(normal, across);
    const auto on_disc = [&](int i, int count) {
      const float angle = 2.39996F * static_cast<float>(i) + 0.1F;  // The golden angle.
      return std::sqrt((static_cast<float>(i) + 0.5F) / static_cast<float>(count)) *
             (across * std::cos(angle) + along * std::sin(angle));
    };
    vec3 light(0);
    for (int i = 0; i < sky_rays; ++i) {
      const vec3 flat = on_disc(i, sky_rays);
      const vec3 ray = flat + normal * std::sqrt(1 - dot(flat, flat));
      const vec3 open = ray.z > 0 ? vec3(0.34F, 0.46F, 0.72F) : vec3(0.62F, 0.46F, 0.3F);
      light += (is_blocked(start, ray) ? vec3(0.2F, 0.13F, 0.09F) : open) / float{sky_rays};
    }
    const vec3 to_sun = normalize(vec3(0.66F, -0.42F, 0.62F));
    const float facing = dot(normal, to_sun);
    for (int i = 0; facing > 0 && i < sun_rays; ++i) {
      if (is_blocked(start + 9.0F * on_disc(i, sun_rays), to_sun)) continue;
      light += vec3(2.1F, 1.6F, 1.0F) * facing / float{sun_rays};
    }
    return light;
  }

  const std::vector<MapFace>& faces() const { return faces_; }

 private:
  bool is_blocked(vec3 start, vec3 ray) const {
    const vec3 step = 1.0F / ray;
    return std::ranges::any_of(boxes_, [&](const std::array<vec3, 2>& box) {
      const vec3 a = (box[0] - start) * step;
      const vec3 b = (box[1] - start) * step;
      const vec3 entry = min(a, b);
      const vec3 exit = max(a, b);
      return std::max(std::max(entry.x, entry.y), std::max(entry.z, 0.0F)) <
             std::min(std::min(exit.x, exit.y), exit.z);
    });
  }

  std::vector<MapFace> faces_;
  std::vector<std::array<vec3, 2>> boxes_;
};

/// The court runs north along X = 0, to a temple.
Masonry build_court() {
  Masonry court;
  court.add_face({-768, -256, 0}, east, north, {1536, 1792}, "paving");
  court.add_box({-800, -288, 0}, {1600, 32, 320}, "plaster");
  court.add_box({-800, 1536, 0}, {1600, 32, 384}, "bricks");
  for (const float side : {-1.0F, 1.0F}) {
    court.add_box({784 * side - 16, -256, 0}, {32, 1792, 320}, "plaster");
    court.add_box({512 * side - 32, -256, 256}, {64, 1792, 32}, "marble");
    for (int bay = 0; bay < 10; ++bay) {
      const auto y = static_cast<float>(192 * bay - 224);
      court.add_column({512 * side, y, 0}, 256);
      court.add_box({608 * side - 160, y - 16, 288}, {320, 32, 16}, "wood");
    }
    court.add_box({176 * side - 16, 224, 0}, {32, 640, 16}, "marble");
    for (const float y : {352.0F, 736.0F})
      court.add_box({336 * side - 32, y - 96, 0}, {64, 192, 48}, "hedge");
    for (const float x : {96.0F, 256.0F}) court.add_column({x * side, 1248, 64}, 320);
  }
  for (const float y : {192.0F, 864.0F}) court.add_box({-192, y, 0}, {384, 32, 16}, "marble");
  court.add_face({-160, 224, 8}, east, north, {320, 640}, "water");
  for (const float step : {0.0F, 1.0F, 2.0F, 3.0F}) {
    court.add_box({-400 + 16 * step, 1088 + 32 * step, 16 * step},
                  {800 - 32 * step, 448 - 32 * step, 16}, "marble");
    court.add_box({-336 + 80 * step, 1200, 432 + 24 * step}, {672 - 160 * step, 336, 24}, "bricks");
  }
  court.add_box({-304, 1216, 384}, {608, 320, 48}, "marble");
  court.add_box({-272, 1424, 64}, {544, 112, 320}, "plaster");
  court.add_box({-64, 1408, 64}, {128, 16, 208}, "wood");
  return court;
}

/// Gives the colour in 0..255 of a texel.
using TexelPaint = std::function<vec3(int, int)>;

void add_shader(PackFiles& files, const std::string& name, std::string_view shader,
                const TexelPaint& paint) {
  Bytes texels;
  for (int i = 0; i < texture_side * texture_side; ++i) {
    append(texels, display_bytes(paint(i % texture_side, i / texture_side) / 255.0F));
    texels.push_back(255);
  }
  const std::string text = fmt::format("{}\n{{\n$basetexture \"{}\"\n}}\n", shader, name);
  files.emplace_back("materials/" + name + ".vmt", Bytes(text.begin(), text.end()));
  files.emplace_back("materials/" + name + ".vtf",
                     vtf_texture({.width = texture_side, .height = texture_side},
                                 [&](int, int, int) { return texels; }));
}

void add_stone_materials(PackFiles& files) {
  const Image noise = dirt(texture_side);
  const Image bricks = brick_albedo(texture_side);
  const auto add = [&](const std::string& name, float grain, const TexelPaint& paint) {
    add_shader(files, "cloister/" + name, "LightmappedGeneric", [&](int x, int y) {
      const int level = *noise.texel(x, y) / 8 - 16;  // In few steps, which zip well.
      return paint(x, y) * (1 + grain * static_cast<float>(level) / 32);
    });
  };
  add("marble", 0.15F, [](int, int) { return vec3(196, 188, 174); });
  add("plaster", 0.25F, [](int, int) { return vec3(176, 84, 58); });
  add("hedge", 2, [](int, int) { return vec3(62, 100, 44); });
  add("wood", 0.5F, [](int x, int) { return vec3(104, 68, 42) * (x % 32 < 2 ? 0.6F : 1); });
  add("water", 0.6F, [](int, int) { return vec3(36, 128, 150); });
  add("paving", 0.25F, [](int x, int y) {
    if (x % 64 == 0 || y % 64 == 0) return vec3(118, 108, 96);
    return (x / 64 + y / 64) % 2 == 0 ? vec3(184, 172, 150) : vec3(160, 144, 124);
  });
  add("bricks", 0, [&](int x, int y) {
    const uint8_t* texel = bricks.texel(x, y);
    return vec3(texel[0], texel[1], texel[2]);
  });
}

void add_sky(PackFiles& files) {
  for (const std::string side : {"rt", "lf", "bk", "ft", "up", "dn"}) {
    add_shader(files, "skybox/evening" + side, "UnlitGeneric", [&](int x, int y) {
      const vec2 at = 1.0F - (vec2(x, y) + 0.5F) * (2.0F / texture_side);
      const float rise = side == "up" ? 1 : (side == "dn" ? 0 : std::max(at.y, 0.0F));
      const float sine = rise / length(vec3(at, 1));
      return mix(vec3(52, 104, 190), vec3(246, 226, 200), std::pow(1 - sine, 3.0F));
    });
  }
}

/// `source_map` declares every texture as `map_texture_size`.
void declare_texture_sizes(Bytes& map) {
  constexpr size_t texdata_entry = 8 + 16 * 2;
  const std::array<int32_t, 2> size{texture_side, texture_side};
  std::array<uint32_t, 2> lump{};
  std::memcpy(lump.data(), &map[texdata_entry], sizeof lump);
  for (size_t at = lump[0]; at < lump[0] + lump[1]; at += 32) {
    std::memcpy(&map[at + 16], size.data(), sizeof size);
  }
}

}  // namespace

PackFiles cloister_game() {
  const Masonry court = build_court();
  MapScene scene{.faces = court.faces(),
                 .light = [&](vec3 point, vec3 normal) { return court.light_at(point, normal); },
                 .entities = R"({"classname" "worldspawn" "skyname" "evening"}
{"classname" "info_player_start" "origin" "250 -40 70" "angles" "-4 108 0"})"};
  scene.faces.push_back({{-800, -288, 768}, north, east, {1856, 1600}, "sky1", {}});
  Bytes map = source_map(scene);
  declare_texture_sizes(map);
  PackFiles files{{"maps/cloister.bsp", std::move(map)}};
  add_stone_materials(files);
  add_sky(files);
  return files;
}

}  // namespace kiln::samples
