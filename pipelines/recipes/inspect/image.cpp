#include <algorithm>
#include <array>

#include "kiln/core/convert.hpp"
#include "kiln/core/measure.hpp"
#include "kiln/pipelines/recipes/common/color_table.hpp"
#include "kiln/pipelines/recipes/common/image_files.hpp"
#include "kiln/pipelines/recipes/common/stored_packing.hpp"
#include "kiln/pipelines/recipes/inspect/inspectors.hpp"
#include "kiln/texture/normal_survey.hpp"

namespace kiln {
namespace {

/// Of all images of one level.
std::vector<ChannelRange> measure_level(const Texture::Level& level) {
  std::vector<ChannelRange> total = measure_channels(level.front());
  for (size_t i = 1; i < level.size(); ++i) {
    const std::vector<ChannelRange> ranges = measure_channels(level[i]);
    for (size_t c = 0; c < total.size(); ++c) {
      total[c].min = std::min(total[c].min, ranges[c].min);
      total[c].max = std::max(total[c].max, ranges[c].max);
      total[c].mean += (ranges[c].mean - total[c].mean) / static_cast<double>(i + 1);
      total[c].non_finite += ranges[c].non_finite;
    }
  }
  return total;
}

void describe_values(const Texture::Level& level, Json& stats) {
  size_t non_finite = 0;
  for (const ChannelRange& range : measure_level(level)) {
    stats["min"].push_back(range.min);
    stats["mean"].push_back(static_cast<float>(range.mean));
    stats["max"].push_back(range.max);
    non_finite += range.non_finite;
  }
  if (level.front().layout().sample == Sample::f32) stats["non_finite"] = non_finite;
}

std::string_view describe_alpha(const Texture::Level& level) {
  if (!level.front().layout().has_alpha()) return "none";
  return std::ranges::all_of(level, is_opaque) ? "opaque" : "used";
}

void describe_normals(const Texture& texture, Json& stats) {
  const NormalSurvey survey = survey_normals(texture.base(), stored_packing(texture));
  if (texture.shape != Shape::flat || !survey.doubt.empty()) return;
  stats["normal_map"] = Json::Object{{"green", survey.green_name()},
                                     {"green_score", static_cast<float>(survey.green_score)},
                                     {"mean_length", static_cast<float>(survey.mean_length)}};
}

ColorTable colors_or_grays(Bake& bake, const IndexedImage& image) {
  if (const std::optional<ColorTable> colors = find_colors(bake, bake.input(), image))
    return *colors;
  bake.warn(bake.input(), fmt::format("without {} or --color-table, its indices show as grays",
                                      color_table_name(image.game)));
  ColorTable grays{};
  for (size_t i = 0; i < grays.size(); ++i) grays[i].fill(i);
  return grays;
}

void describe_indices(const IndexedImage& image, Json& stats) {
  stats["indexed"] = Json::Object{{"name", image.name},
                                  {"own_colors", image.colors.has_value()},
                                  {"holes", image.hole_count()},
                                  {"glowing_texels", image.glow_count()}};
}

/// The mips of every face, or of a few evenly spaced slices or layers; and a flat image's alpha.
Image draw(const Texture& texture) {
  constexpr std::array faces{"+X", "-X", "+Y", "-Y", "+Z", "-Z"};
  const size_t count = texture.levels.front().size();
  const size_t shown = std::min(count, faces.size());
  std::vector<Panel> panels;
  for (size_t i = 0; i < shown; ++i) {
    const size_t index = i * count / shown;
    Texture chain;
    for (const Texture::Level& level : texture.levels) {
      chain.levels.push_back({level[index * level.size() / count]});
    }
    std::string label = count == 1 ? "image" : fmt::format("image {}", index);
    if (texture.shape == Shape::cube) label = faces[i];
    panels.push_back(mips_panel(label, chain, nullptr));
  }
  if (const Image& base = texture.base(); count == 1 && !is_opaque(base)) {
    Image colors = convert(base, base.layout().without_alpha());
    panels.push_back(mips_panel("without alpha", Texture(std::move(colors)), nullptr));
    panels.push_back(
        mips_panel("alpha", Texture(extract_channel(base, base.layout().color_count())), nullptr));
  }
  return contact_sheet(panels, 3);
}

}  // namespace

void inspect_image(Bake& bake, ByteView bytes) {
  const auto colors = [&](const IndexedImage& image) { return colors_or_grays(bake, image); };
  const DecodedTexture decoded =
      decode_texture(bytes, {.extension = extension_of(bake.input()), .find_colors = colors});
  bake.warn(bake.input(), decoded.warnings);
  const Texture& texture = decoded.texture;
  const Layout& layout = texture.base().layout();
  Json& stats = bake.stats;
  stats["kind"] = "image";
  stats["container"] = decoded.container;
  if (!decoded.pixel_format.empty()) stats["format"] = decoded.pixel_format;
  stats["shape"] = name_of(texture.shape);
  stats["width"] = texture.base().width();
  stats["height"] = texture.base().height();
  stats["images"] = texture.levels.front().size();
  stats["levels"] = texture.levels.size();
  stats["channels"] = name_of(layout.channels);
  stats["samples"] = name_of(layout.sample);
  stats["content"] = name_of(layout.content);
  stats["alpha"] = describe_alpha(texture.levels.front());
  describe_values(texture.levels.front(), stats);
  describe_normals(texture, stats);
  if (is_indexed(decoded.container))
    describe_indices(parse_indexed(bytes, decoded.container), stats);
  for (const auto& [key, value] : texture.metadata) stats["metadata"][key] = value;
  if (bake.options.has(preview_option)) write_preview(bake, draw(texture));
}

}  // namespace kiln
