#include "kiln/recolor/recolorer.hpp"

#include <utility>

#include "kiln/core/convert.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/core/rows.hpp"
#include "kiln/recolor/color_match.hpp"

namespace kiln {
namespace {

constexpr Layout layer_layout{Channels::rgb, Sample::u16};

Image with_three_colors(Image image) {
  const Layout layout = image.layout();
  if (layout.color_count() == 3) return image;
  return convert(image, layout.with(layout.has_alpha() ? Channels::rgba : Channels::rgb));
}

}  // namespace

Recolorer::Recolorer(Image texture, const Palette& palette, std::vector<Image> masks, size_t budget)
    : texture_(with_three_colors(std::move(texture))), zones_(masks.size()) {
  const size_t layer_bytes = texture_.texel_count() * layer_layout.texel_bytes();
  for (size_t index = 0; index < zones_.size(); ++index) {
    const std::vector<ZoneColor>& colors = palette.zones[index].colors;
    Zone& zone = zones_[index];
    zone.mask = std::move(masks[index]);
    zone.stats = measure_zone(texture_, zone.mask);
    const bool reused = palette.variant_count() > colors.size();
    const size_t kept = reused ? std::min(colors.size(), budget / layer_bytes) : 0;
    budget -= kept * layer_bytes;
    zone.layers.resize(colors.size());
    parallel_for(colors.size(), [&](size_t i) {
      const ZoneColor& color = colors[i];
      Layer& layer = zone.layers[i];
      if (color.mean) {
        const ColorMatrix matrix =
            match_color(texture_, zone.mask, zone.stats, *color.mean, 1 + color.contrast / 100);
        layer.recolor = [matrix](Row row) { apply_matrix(row, matrix); };
      } else {
        layer.recolor = [stats = zone.stats, color](Row row) { shift_hls(row, stats, color); };
      }
      if (i < kept) layer.kept = paint(layer, 0, texture_.height());
    });
  }
}

Image Recolorer::paint(const Layer& layer, int first_row, int rows) const {
  return generate_image(texture_.width(), rows, layer_layout, [&](int y, Row row) {
    load_row(texture_, first_row + y, row);
    layer.recolor(row);
  });
}

Image Recolorer::variant(std::span<const size_t> choices) const {
  return generate_image(texture_.width(), texture_.height(), texture_.layout(),
                        [&](int y, Row row) {
                          load_row(texture_, y, row);
                          Planes scratch(row.width, 1, 4);
                          for (size_t i = 0; i < zones_.size(); ++i) {
                            const Layer& layer = zones_[i].layers[choices[i]];
                            // Kept or not, a layer passes through 16 bits, so the result does not
                            // depend on the budget.
                            if (layer.kept.height() > 0) {
                              load_row(layer.kept, y, scratch.row());
                            } else {
                              load_row(paint(layer, y, 1), 0, scratch.row());
                            }
                            load_row(zones_[i].mask, y, scratch.row().slice(3, 1));
                            paint_layer(scratch.row(), scratch.row()[3], row);
                          }
                        });
}

}  // namespace kiln
