#include "kiln/pipelines/recipes/recolor/options.hpp"

#include "kiln/core/error.hpp"
#include "kiln/formats/palettes/palette_file.hpp"
#include "kiln/pipelines/recipe/record.hpp"

namespace kiln::recolor {
namespace {

Rgb parse_color(std::string_view text) {
  if (const std::optional<Rgb> rgb = parse_hex_color(text)) return *rgb;
  refuse("expected #rrggbb, but found '{}'", text);
}

const auto mask = input_option("mask", "The zone: white inside and black outside.");
const auto channel =
    choice_option("channel", mask_channel_names(), "Where the mask keeps the zone.");
const auto invert = toggle_option("invert", false, "The zone is where the mask is dark.");
const Option<Rgb> color{
    {.name = "color", .value_name = "#RRGGBB", .help = "The zone's new mean colour."}, parse_color};
const auto hue =
    number_option("hue", std::nullopt, {-360, 360}, "The zone's new mean hue, in degrees.");
const auto lightness = number_option("lightness", 0, {-1, 1}, "Added to lightness.");
const auto saturation = number_option("saturation", 0, {-1, 1}, "Added to saturation.");
const auto luminosity =
    number_option("luminosity", 0, {-255, 255}, "Added to R, G and B, in 8-bit steps.");
const auto contrast = number_option("contrast", 0, {-100, 100}, "Percent more shading.");

GivenZone make_zone(const OptionValues& fields) {
  if (!fields.has(mask)) refuse("a zone needs mask=FILE");
  GivenZone zone{fields.get(mask),
                 {fields.get(channel), fields.get(invert)},
                 {fields.find(hue), fields.get(lightness), fields.get(saturation),
                  fields.get(luminosity), fields.get(contrast), fields.find(color)}};
  if (const std::string_view cause = contradiction_in(zone.color); !cause.empty())
    refuse("{}", cause);
  return zone;
}

}  // namespace

const Option<GivenZone> zone_option = records_option(
    "zone",
    {&mask, &channel, &invert, &color, &hue, &lightness, &saturation, &luminosity, &contrast},
    "A zone and its colour. Later ones are painted over earlier ones.", make_zone);

const Option<Path> palette_option = input_option(
    "palette", "Write every combination of this palette's colours: JSON, or a panoply_maker .cfg.");

const Option<Path> masks_option =
    input_option("masks", "Where a palette's masks are, besides the texture's own folder.")
        .repeated("DIR");

const Option<int> max_variants_option = integer_option(
    "max-variants", 100000, {1, 1000000000}, "The most combinations allowed for one texture.");

const Option<int> png_level_option =
    integer_option("png-level", std::nullopt, {1, 12},
                   "How hard to compress PNG: by default 4, and 1 with a palette.");

const Option<Path> found_masks = input_option("found masks", "").repeated("FILE");
const Option<std::string> missing_folders =
    text_option({.name = "missing folders", .repeatable = true});

}  // namespace kiln::recolor
