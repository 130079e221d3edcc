#include "kiln/recolor/recolorer.hpp"

#include <algorithm>
#include <utility>

#include "kiln/core/convert.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/core/rows.hpp"
#include "kiln/recolor/color_match.hpp"

namespace kiln {
namespace {

Image with_three_colors(Image image) {
  const Layout layout = image.layout();
  if (layout.color_count() == 3) return image;
  return convert(image, layout.with(layout.has_alpha() ? Channels::rgba : Channels::rgb));
}

}  // namespace

Recolorer::Recolorer(Image texture, const Palette& palette, std::vector<Image> masks, size_t budget)
    : texture_(with_three_colors(std::move(texture))), zones_(masks.size()) {
  const size_t layer_bytes = texture_.texel_count() * layer_layout().texel_bytes();
  for (size_t index = 0; index < zones_.size(); ++index) {
    const std::vector<ZoneColor>& colors = palette.zones[index].colors;
    Zone& zone = zones_[index];
    const Image mask = std::move(masks[index]);
    zone.mask = convert(mask, layer_layout());
    const Image weights = zone_weights(texture_, mask);
    zone.stats = measure_zone(texture_, mask, weights);
    const bool reused = palette.variant_count() > colors.size();
    const size_t kept = reused ? std::min(colors.size(), budget / layer_bytes) : 0;
    budget -= kept * layer_bytes;
    zone.layers.resize(colors.size());
    parallel_for(colors.size(), [&](size_t i) {
      const ZoneColor& color = colors[i];
      Layer& layer = zone.layers[i];
      if (color.mean) {
        const ColorMatch match =
            match_color(texture_, mask, weights, zone.stats, *color.mean, 1 + color.contrast / 100);
        layer.miss = match.miss;
        layer.recolor = [matrix = match.matrix](Row row) { apply_matrix(row, matrix); };
      } else {
        layer.recolor = [stats = zone.stats, color](Row row) { shift_hls(row, stats, color); };
      }
      if (i < kept) layer.kept = paint(layer, 0, texture_.height());
    });
  }
}

float Recolorer::worst_miss(size_t zone) const {
  return std::ranges::max_element(zones_[zone].layers, {}, &Layer::miss)->miss;
}

Image Recolorer::paint(const Layer& layer, int first_row, int rows) const {
  return generate_image(texture_.width(), rows, layer_layout(), [&](int y, Row row) {
    load_row(texture_, first_row + y, row);
    layer.recolor(row);
  });
}

template <class T>
void Recolorer::blend_rows(std::span<const size_t> choices, int first, int end,
                           Image& result) const {
  std::vector<Image> fresh(zones_.size());
  std::vector<Coat> coats(zones_.size());
  for (int y = first; y < end; ++y) {
    for (size_t i = 0; i < zones_.size(); ++i) {
      const Layer& layer = zones_[i].layers[choices[i]];
      // Kept or not, a layer passes through 16 bits, so the result does not depend on the budget.
      const bool kept = layer.kept.height() > 0;
      if (!kept) fresh[i] = paint(layer, y, 1);
      coats[i] = {kept ? layer.kept.row<uint16_t>(y) : fresh[i].row<uint16_t>(0),
                  zones_[i].mask.row<uint16_t>(y)};
    }
    paint_coats(coats, std::span(result.row<T>(y), result.row<T>(y + 1)));
  }
}

Image Recolorer::variant(std::span<const size_t> choices) const {
  Image result = texture_;
  const auto blend = result.layout().sample == Sample::u8 ? &Recolorer::blend_rows<uint8_t>
                                                          : &Recolorer::blend_rows<uint16_t>;
  parallel_rows(result.height(), result.width(),
                [&](int first, int end) { (this->*blend)(choices, first, end, result); });
  return result;
}

}  // namespace kiln
