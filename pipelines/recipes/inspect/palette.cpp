#include <algorithm>

#include "kiln/core/convert.hpp"
#include "kiln/formats/palettes/palette_file.hpp"
#include "kiln/pipelines/recipes/common/image_files.hpp"
#include "kiln/pipelines/recipes/inspect/inspectors.hpp"
#include "kiln/recolor/recolorer.hpp"

namespace kiln {
namespace {

/// A row for each zone, with what its first colours make of a brown that runs from dark to light.
Image draw(const Palette& palette) {
  constexpr int side = 96;
  constexpr size_t columns = 12;
  const Image brown = generate_image(side, side, {Channels::rgb}, [](int y, Row row) {
    const float light = 1.3F - 0.6F * static_cast<float>(y) / side;
    for (int c = 0; c < 3; ++c) std::fill_n(row[c], side, light * Rgb{0.55F, 0.38F, 0.25F}[c]);
  });
  Image everywhere(side, side, {Channels::gray, Sample::u16});
  std::ranges::fill(everywhere.bytes(), 0xFF);
  std::vector<Panel> panels;
  for (const Palette::Zone& zone : palette.zones) {
    const Recolorer recolorer(brown, {{zone}}, {everywhere});
    for (size_t i = 0; i < columns; ++i) {
      panels.push_back(i < zone.ids.size()
                           ? Panel{zone.name + " " + zone.ids[i], recolorer.variant({&i, 1})}
                           : Panel{"", Image(1, 1, {})});
    }
  }
  return contact_sheet(panels, columns);
}

}  // namespace

void inspect_palette(Bake& bake, ByteView /*bytes*/) {
  const Palette palette = read_palette(bake.files, bake.input());
  bake.stats["kind"] = "palette";
  bake.stats["variants"] = palette.variant_count();
  if (!palette.output_format.empty()) bake.stats["output_format"] = palette.output_format;
  for (const Palette::Zone& zone : palette.zones)
    bake.stats["zones"][zone.name] = Json::array_of(zone.ids);
  if (bake.options.has(preview_option)) write_preview(bake, draw(palette));
}

}  // namespace kiln
