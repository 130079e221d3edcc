#include <algorithm>
#include <cmath>

#include "kiln/core/parallel.hpp"
#include "kiln/pipelines/recipes/common/surface.hpp"
#include "kiln/pipelines/recipes/recipes.hpp"
#include "kiln/pipelines/recipes/recolor/options.hpp"
#include "kiln/pipelines/recipes/recolor/variants.hpp"
#include "kiln/recolor/mask.hpp"
#include "kiln/recolor/recolorer.hpp"

namespace kiln::recolor_tool {
namespace {

using namespace recolor;

void check(const Job& job) {
  const OptionValues& options = job.options;
  // A palette may choose the kind of file, which the expansion then says with --to.
  if (options.has(to_option) || !options.has(palette_option)) check_surface_options(job);
  if (options.has(zone_option) == options.has(palette_option))
    refuse("give either --zone or --palette");
  if (options.has(masks_option) && !options.has(palette_option)) refuse("--masks needs --palette");
}

std::vector<Image> read_masks(Bake& bake, const Variants& variants, const Image& texture) {
  std::vector<Image> masks;
  for (size_t i = 0; i < variants.masks.size(); ++i) {
    const Path& path = variants.masks[i];
    Texture file = read_texture_file(bake, path, true).texture;
    Warnings warnings;
    masks.push_back(concerning(path.string(), [&] {
      return make_mask(only_image(std::move(file)), variants.palette.zones[i].reading,
                       texture.width(), texture.height(), warnings);
    }));
    bake.warn(path, warnings);
  }
  return masks;
}

/// Such a colour can be a zone's mean only if nearly every texel has it.
bool is_pure(const ZoneColor& color) {
  if (!color.mean) return false;
  const auto is_low = [](float value) { return value < 0.03F; };
  const auto lows = std::ranges::count_if(*color.mean, is_low);
  return lows % 3 != 0 &&
         std::ranges::all_of(*color.mean, [&](float v) { return is_low(v) || is_low(1 - v); });
}

void report_zones(Bake& bake, const Variants& variants, const Recolorer& recolorer) {
  bake.stats["variants"] = variants.palette.variant_count();
  bake.stats["zones"] = Json::Array();
  for (size_t i = 0; i < variants.masks.size(); ++i) {
    const Palette::Zone& zone = variants.palette.zones[i];
    const ZoneStats& stats = recolorer.stats(i);
    const auto byte = [&](size_t c) { return std::lround(255 * stats.mean[c]); };
    bake.stats["zones"].push_back(
        Json::Object{{"name", zone.name},
                     {"coverage", static_cast<float>(stats.coverage)},
                     {"color", fmt::format("#{:02x}{:02x}{:02x}", byte(0), byte(1), byte(2))},
                     {"hue", stats.hue},
                     {"concentration", stats.concentration}});
    const bool sets_hue = std::ranges::any_of(
        zone.colors, [](const ZoneColor& color) { return color.hue.has_value(); });
    if (std::ranges::any_of(zone.colors, is_pure)) {
      bake.warn(variants.masks[i],
                "a colour as pure as #ff0000 leaves little room for shading; one like #d02020 "
                "keeps it, and so does hue=");
    }
    if (const float miss = 255 * recolorer.worst_miss(i); miss > 4) {
      bake.warn(variants.masks[i],
                fmt::format("the mask is soft, and lets so much of the old colour through that the "
                            "zone's mean stays {:.0f} steps from the new one",
                            miss));
    }
    if (stats.coverage == 0) {
      bake.warn(variants.masks[i], "the mask is empty, so it changes nothing");
    } else if (sets_hue && !stats.has_hue()) {
      bake.warn(variants.masks[i],
                "the zone is too gray or too mixed to have a hue, so hue does little or surprises; "
                "color=#rrggbb works on any zone");
    }
  }
}

/// The source, then the variants; of very many, an evenly spread few.
Image draw_variants(const Bake& bake, const Palette& palette, const Recolorer& recolorer) {
  constexpr size_t most_shown = 120;
  const size_t count = palette.variant_count();
  const size_t shown = std::min(count, most_shown);
  const int side = shown < 4 ? 512 : (shown < 16 ? 256 : 128);
  std::vector<Panel> panels(shown + 1);
  panels[0] = {shown < count ? fmt::format("source; {} of {}", shown, count) : "source",
               fit_for_display(recolorer.texture(), side)};
  parallel_for(shown, [&](size_t i) {
    // At an even stride, the first zone might show only its first colour.
    const size_t variant = i * count / shown + i % (count / shown);
    const std::string label =
        bake.options.has(palette_option)
            ? palette.suffix(variant).substr(palette.zones.empty() ? 0 : palette.separator.size())
            : "recoloured";
    panels[i + 1] = {label, fit_for_display(recolorer.variant(palette.choices(variant)), side)};
  });
  return contact_sheet(panels, std::min(static_cast<int>(panels.size()), 1536 / side));
}

void bake_recolor(Bake& bake) {
  const Variants variants = read_variants(bake);
  const Palette& palette = variants.palette;
  Image source = read_srgb_image(bake);
  std::vector<Image> masks = read_masks(bake, variants, source);
  const Recolorer recolorer(std::move(source), palette, std::move(masks));
  report_zones(bake, variants, recolorer);

  EncodeOptions encoding = main_encoding(bake.job, recolorer.texture().layout());
  encoding.png_level = bake.options.find(png_level_option)
                           .value_or(bake.options.has(palette_option) ? 1 : encoding.png_level);
  const MipSettings settings =
      mip_settings(bake.job, recolorer.texture().layout().sample, encoding);
  std::vector<Distortion> distortions(bake.options.get(measure_option) ? palette.variant_count()
                                                                       : 0);
  parallel_for(palette.variant_count(), [&](size_t index) {
    const Texture texture =
        build_mips(Texture(recolorer.variant(palette.choices(index))), settings);
    const Path path = variant_path(bake.job, palette, index);
    Distortion* measured = distortions.empty() ? nullptr : &distortions[index];
    // All variants lose the same to their format, so only the first warns of it.
    if (index == 0) return write_texture_file(bake, path, texture, encoding, measured);
    bake.outputs.write(path,
                       [&](ByteSink& sink) { write_texture(texture, encoding, sink, measured); });
  });
  Distortion total;
  for (const Distortion& each : distortions) total.add(each);
  note_distortion(bake, total);
  if (bake.options.has(preview_option))
    write_preview(bake, draw_variants(bake, palette, recolorer));
}

}  // namespace

Recipe recipe() {
  return {.name = "recolor",
          .summary = "Recolour the masked zones of a texture, once or by a whole palette",
          .examples = {"shirt.png -o red.png --zone 'mask=shirt_cloth.png,color=#b03020'",
                       "shirt.png -o pale.ktx2 --zone mask=shirt_cloth.png,hue=210,saturation=-0.2",
                       "shirt.png -o variants --palette palette.json --preview sheet.png"},
          .input_extensions = image_extensions(),
          .output_extensions = container_extensions(),
          .options = with_surface_options({&zone_option, &palette_option, &masks_option,
                                           &max_variants_option, &png_level_option}),
          .internal_options = {&found_masks, &missing_folders},
          .check = check,
          .expand = expand,
          .bake = bake_recolor,
          .overrides = {&zstd_option}};
}

}  // namespace kiln::recolor_tool
