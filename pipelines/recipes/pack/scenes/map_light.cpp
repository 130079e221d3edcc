#include "kiln/pipelines/recipes/pack/scenes/map_light.hpp"

#include <ranges>

#include "kiln/core/srgb.hpp"
#include "kiln/lightmap/atlas.hpp"
#include "kiln/lightmap/light.hpp"

namespace kiln::pack {
namespace {

using glm::vec2;
using glm::vec3;

constexpr float gamma = 2.2F;
/// The display values of textures are told apart in so many steps.
constexpr int tones = 32;
constexpr int usual_tone = 9;
constexpr float most_light = 2;  // In display values.
constexpr int white_side = 16;   // A block of WebP's.

std::span<float> values_of(Image& page) { return {page.row<float>(0), 3 * page.texel_count()}; }

float value_of(int tone) { return (static_cast<float>(tone) + 0.5F) / tones; }

/// For each luxel of each page, the tones of the texture that it lights.
std::vector<Image> tones_on(std::span<const Image> pages, const lightmap::Mesh& mesh,
                            const MapMaterials& materials) {
  std::vector<Image> maps;
  for (const Image& page : pages) {
    std::ranges::fill(maps.emplace_back(page.width(), page.height(), Layout{Channels::rgb}).bytes(),
                      usual_tone);
  }
  // Backwards, since a decal comes after the wall whose luxels it shares.
  for (const lightmap::Surface& surface : std::views::reverse(mesh.surfaces)) {
    const MaterialOrder* order = materials.find(mesh.materials[surface.material].name);
    if (!surface.page || order == nullptr) continue;
    Image& map = maps[*surface.page];
    const vec2 size(map.width(), map.height());
    vec2 low = size;
    vec2 high(0);
    for (const lightmap::Vertex& vertex : surface.vertices) {
      low = min(low, clamp(vertex.lightmap * size - 0.49F, vec2(0), size));
      high = max(high, clamp(vertex.lightmap * size + 0.49F, vec2(0), size));
    }
    const glm::u8vec3 tone =
        min(std::bit_cast<vec3>(materials.look_of(*order).mean) * float{tones}, tones - 1.0F);
    const glm::ivec2 first = low;
    const glm::ivec2 end = ceil(high);
    for (int y = first.y; y < end.y; ++y) {
      for (int x = first.x; x < end.x; ++x) *map.texel<glm::u8vec3>(x, y) = tone;
    }
  }
  return maps;
}

/// A smaller page would mix faces, and so would the coarse colours of JPEG and lossy WebP.
pictures::Treatment lossless_treatment(pictures::Settings settings) {
  settings.max_size = 0;
  if (settings.format == pictures::Format::keep || settings.format == pictures::Format::jpeg)
    settings.format = pictures::Format::png;
  pictures::Treatment treatment{.settings = settings, .reading = {.role = scene::Role::light}};
  treatment.reading.wrap.fill(Wrap::clamp);
  treatment.is_lossless = true;
  return treatment;
}

}  // namespace

MapLight::MapLight(bsp::LitMap& map, std::optional<int> overbright)
    : lighting_(map.lighting), overbright_(overbright) {
  lightmap::Atlas atlas =
      build_atlas(map.lighting, {.max_side = 4096 - white_side, .block_side = 4});
  if (map.mesh) map_to_pages(map.lighting, atlas, *map.mesh);
  for (lightmap::Page& stored : atlas.pages) {
    Image& page =
        pages_.emplace_back(engine_light(std::exchange(stored, {}), lighting_, overbright));
    if (!lighting_.is_linear()) continue;
    for (float& value : values_of(page)) value = std::pow(std::max(value, 0.0F), 1 / gamma);
  }
  for (Image& page : pages_) {
    for (float& value : values_of(page)) value = value > 0 ? std::min(value, 2 * most_light) : 0;
  }
}

vec3 MapLight::of_vertex(vec3 stored) const {
  const vec3 light = engine_light(stored, lighting_, overbright_);
  return lighting_.is_linear() ? of_linear(light) : light;
}

vec3 MapLight::of_linear(vec3 light) { return pow(max(light, 0.0F), vec3(1 / gamma)); }

float MapLight::factor_for(float light, float texture) const {
  if (lighting_.is_linear()) return std::pow(light, gamma);
  return static_cast<float>(srgb_to_linear(texture * light) / srgb_to_linear(texture));
}

vec3 MapLight::factor_for(vec3 light, const Look& look) const {
  vec3 factor;
  for (int c = 0; c < 3; ++c) {
    const float texture = std::max(look.mean[c], 0.02F);
    factor[c] = factor_for(light[c], texture);
    if (look.headroom == 1) continue;
    factor[c] *=
        static_cast<float>(srgb_to_linear(texture) / srgb_to_linear(texture * look.headroom));
  }
  return min(factor, 1.0F);
}

std::vector<Image> MapLight::join_pages(std::span<const Image> textures, float brightest) const {
  constexpr int steps = 2048;
  std::vector<std::array<uint8_t, steps + 1>> bytes(tones);
  for (int tone = 0; tone < tones; ++tone) {
    for (int i = 0; i <= steps; ++i) {
      const float light = factor_for(brightest * static_cast<float>(i) / steps, value_of(tone));
      bytes[tone][i] = std::lrint(255 * linear_to_srgb(std::min(light / intensity_, 1.0F)));
    }
  }
  std::vector<Image> joined;
  joined.reserve(packing_.pages.size());
  for (const Size size : packing_.pages)
    joined.emplace_back(size.width, size.height, Layout{Channels::rgb});
  for (size_t i = 0; i < packing_.places.size(); ++i) {
    const auto [index, left, top] = packing_.places[i];
    const bool is_white = i == pages_.size();
    const Size size = is_white ? Size{white_side, white_side} : size_of(pages_[i]);
    for (int y = 0; y < size.height; ++y) {
      const std::span row(joined[index].texel(left, top + y), 3 * size.width);
      std::ranges::fill(row, 255);
      for (size_t at = 0; at < row.size() && !is_white; ++at) {
        const float share = std::min(pages_[i].row<float>(y)[at] / brightest, 1.0F);
        row[at] = bytes[textures[i].row<uint8_t>(y)[at]][std::lrint(share * steps)];
      }
    }
  }
  return joined;
}

void MapLight::make_lightmaps(const lightmap::Mesh& mesh, MapMaterials& materials,
                              pictures::Settings settings) {
  std::vector<Size> sizes;
  float brightest = 1;
  lightmap::PageRule rule{.max_side = 4096};
  for (Image& page : pages_) {
    sizes.push_back({round_up(page.width(), 4), round_up(page.height(), 4)});
    rule.max_side = std::max({rule.max_side, sizes.back().width, sizes.back().height});
    brightest = std::max(brightest, std::ranges::max(values_of(page)));
  }
  sizes.push_back({white_side, white_side});
  packing_ = pack_rectangles(sizes, rule);
  brightest = std::min(brightest, most_light);
  intensity_ = factor_for(brightest, 0.5F);

  std::vector<Image> joined = join_pages(tones_on(pages_, mesh, materials), brightest);
  const pictures::Treatment treatment = lossless_treatment(settings);
  std::vector<uint32_t> indices(joined.size());
  for (size_t i = 0; i < joined.size(); ++i) {
    indices[i] = materials.add_picture(fmt::format("lightmap {}", i),
                                       pictures::treat(std::move(joined[i]), treatment));
  }
  materials.set_lightmaps(std::move(indices), intensity_);
}

MapLight::Luxel MapLight::luxel_at(int page, vec2 uv) const {
  const auto [index, left, top] = packing_.places[page];
  const vec2 own(pages_[page].width(), pages_[page].height());
  const vec2 whole(packing_.pages[index].width, packing_.pages[index].height);
  // Its neighbours must not show, as they did not where it was clamped.
  return {index, (vec2(left, top) + clamp(uv * own, vec2(0.5F), own - 0.5F)) / whole};
}

MapLight::Luxel MapLight::luxel_for(vec3 light, const Look& look) const {
  const auto [index, left, top] = packing_.places.back();
  const vec2 whole(packing_.pages[index].width, packing_.pages[index].height);
  Luxel luxel{index, (vec2(left, top) + white_side / 2.0F) / whole};
  for (int c = 0; c < 3; ++c)
    luxel.color[c] =
        std::min(factor_for(light[c], std::max(look.mean[c], 0.02F)) / intensity_, 1.0F);
  return luxel;
}

}  // namespace kiln::pack
