#include <algorithm>

#include "kiln/formats/bsp/families.hpp"
#include "kiln/formats/bsp/source.hpp"

namespace kiln::bsp::source {
namespace {

using lightmap::ByteRange;
using lightmap::Encoding;
using lightmap::StoredLayer;

constexpr uint32_t bumped_flag = 0x800;
constexpr size_t max_styles = 4;
constexpr int texel_bytes = 4;

bool is_lit(const Face& face) { return face.light_offset >= 0 && !face.styles.empty(); }

int64_t luxel_count(const Face& face) {
  return int64_t{face.luxel_extent.x + 1} * (face.luxel_extent.y + 1);
}

/// One way in which faces can store their light. Before a face's offset lies a texel for each
/// style, which sums the face up and is no part of it. From the offset on, each style has its
/// images, one after another.
struct LightLayout {
  /// Counter-Strike Online 2 from 2018 has four images, whether or not the face is bumped.
  bool has_four_images = false;
  /// CS:GO and Strata end each style with an image of 1 or 4 bytes a luxel.
  int shadow_bytes = 0;
  size_t most_styles = max_styles;

  bool is_bumped(const Face& face) const {
    return !has_four_images && (face.flags & bumped_flag) != 0;
  }
  int color_images(const Face& face) const { return has_four_images || is_bumped(face) ? 4 : 1; }
  int64_t style_count(const Face& face) const {
    return static_cast<int64_t>(std::min(face.styles.size(), most_styles));
  }
  int64_t style_bytes(const Face& face) const {
    return luxel_count(face) * (texel_bytes * color_images(face) + shadow_bytes);
  }
  ByteRange range_of(const Face& face) const {
    return {face.light_offset - texel_bytes * style_count(face),
            face.light_offset + style_bytes(face) * style_count(face)};
  }
};

/// The layouts that this map may have, the likeliest first.
std::vector<LightLayout> possible_layouts(Lumps& lumps, int version) {
  if (version == cso2_version) {
    // Whether 2018 stores a face's further styles is not known, so both ways are tried.
    std::vector<LightLayout> layouts{
        {}, {.has_four_images = true}, {.has_four_images = true, .most_styles = 1}};
    const bool looks_like_2018 =
        lumps.has("overlay levels") && !lumps.has("lighting") && !lumps.has("HDR faces");
    if (looks_like_2018) std::ranges::rotate(layouts, layouts.begin() + 1);
    return layouts;
  }
  const bool has_flags = version >= 21 && lumps.has("level flags");
  const uint32_t flags = has_flags ? lumps.table("level flags", 4)[0].u32() : 0;
  if ((flags & 0x04) == 0) return {{}};
  return {{.shadow_bytes = (flags & 0x10) != 0 ? 4 : 1}};
}

lightmap::Tiling tiling_of(const LightLayout& layout, std::span<const Face> faces, int64_t size) {
  std::vector<ByteRange> ranges;
  for (const Face& face : faces) {
    if (is_lit(face)) ranges.push_back(layout.range_of(face));
  }
  return lightmap::measure_tiling(std::move(ranges), size);
}

/// Each style has room for four colour images and one layer more, whichever the faces use.
constexpr size_t layers_per_style = 5;

std::vector<StoredLayer> layers_of(const LightLayout& layout) {
  std::vector<StoredLayer> layers;
  for (size_t slot = 0; slot < max_styles; ++slot) {
    const auto add = [&](std::string_view part, Encoding encoding,
                         Channels channels = Channels::rgba, int stride = texel_bytes) {
      layers.push_back({lightmap::layer_name(slot, part), encoding, channels, stride});
    };
    if (layout.has_four_images) {
      add("a", Encoding::rgbexp32);
      add("b", Encoding::rgbexp32);
      add("c", Encoding::direction);
      add("d", Encoding::data);
      add("sun_mask", Encoding::data, Channels::gray);
    } else {
      for (const char* part : {"", "bump0", "bump1", "bump2"}) add(part, Encoding::rgbexp32);
      add("shadow", Encoding::data, layout.shadow_bytes == 1 ? Channels::gray : Channels::rgba,
          layout.shadow_bytes);
    }
  }
  return layers;
}

lightmap::LitFace lit_face(int index, const Face& face, const LightLayout& layout) {
  lightmap::LitFace lit{index, face.luxel_extent.x + 1, face.luxel_extent.y + 1, face.styles,
                        layout.is_bumped(face)};
  lit.styles.resize(layout.style_count(face));
  const size_t image_bytes = texel_bytes * luxel_count(face);
  const size_t images = layout.color_images(face);
  for (size_t slot = 0; slot < lit.styles.size(); ++slot) {
    const size_t start = face.light_offset + slot * layout.style_bytes(face);
    const auto add = [&](size_t part, size_t offset) {
      lit.luxels.push_back({slot * layers_per_style + part, start + offset});
    };
    for (size_t image = 0; image < images; ++image) add(image, image * image_bytes);
    if (layout.has_four_images) add(4, 3 * image_bytes + 3);  // The last image's alpha.
    if (layout.shadow_bytes > 0) add(4, images * image_bytes);
  }
  return lit;
}

}  // namespace

void read_lighting(Lumps& lumps, std::span<const Face> faces, LitMap& map) {
  lightmap::Lighting& lighting = map.lighting;
  const std::string_view lump = lighting.set == lightmap::Set::hdr ? "HDR lighting" : "lighting";
  const ByteView bytes = lumps.bytes(lump);
  lighting.origin = lumps.title(lump);
  lighting.bytes.assign(bytes.begin(), bytes.end());
  for_each_face(faces.size(), [&](int index) {
    const glm::dvec2 size = glm::dvec2(faces[index].luxel_extent) + 1.0;
    if (is_lit(faces[index])) check_lightmap_size(size.x, size.y);
  });

  LightLayout layout;
  for (const LightLayout& candidate : possible_layouts(lumps, map.version)) {
    const lightmap::Tiling tiling = tiling_of(candidate, faces, std::ssize(bytes));
    if (lighting.tiling && lighting.tiling->misfit() <= tiling.misfit()) continue;
    lighting.tiling = tiling;
    layout = candidate;
  }
  if (layout.has_four_images) map.variant = "cso2-2018";
  if (layout.shadow_bytes > 0)
    map.features.push_back(fmt::format("shadow-{}", layout.shadow_bytes));

  lighting.layers = layers_of(layout);
  for_each_face(faces.size(), [&](int index) {
    const Face& face = faces[index];
    if (!is_lit(face)) return;
    check_inside({face.light_offset, layout.range_of(face).end}, lighting);
    lighting.faces.push_back(lit_face(index, face, layout));
  });
}

}  // namespace kiln::bsp::source
