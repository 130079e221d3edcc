#include "kiln/pipelines/recipes/fog/options.hpp"

#include <climits>

#include "kiln/core/error.hpp"
#include "kiln/core/text.hpp"

namespace kiln::fog {
namespace {

constexpr int max_side = 2048;
constexpr int64_t max_voxels = int64_t{1} << 30;

/// One value for all three axes, or three between `separator`s.
template <class Number, class Parse>
std::array<Number, 3> parse_triple(std::string_view text, char separator, Parse parse) {
  const std::string folded = fold_case(text);
  const std::vector<std::string_view> parts = split(folded, separator);
  if (parts.size() != 1 && parts.size() != 3)
    refuse("expected one number, or three as in 8{0}4{0}8, but found '{1}'", separator, text);
  std::array<Number, 3> values{};
  for (size_t axis = 0; axis < 3; ++axis)
    values[axis] = static_cast<Number>(parse(parts[axis % parts.size()]));
  return values;
}

Int3 parse_counts(std::string_view text) {
  return parse_triple<int>(
      text, 'x', [](std::string_view part) { return parse_integer(part, {1, max_side}); });
}

Int3 parse_size(std::string_view text) {
  const Int3 size = parse_counts(text);
  if (int64_t{size[0]} * size[1] * size[2] > max_voxels) {
    refuse("{} is over 2^30 voxels; a side may be 1 to {}, and a cube up to 1024", text, max_side);
  }
  return size;
}

Position parse_position(std::string_view text) {
  return parse_triple<float>(text, ',',
                             [](std::string_view part) { return parse_number(part, {-1e6, 1e6}); });
}

struct Preset {
  NoiseSettings noise;
  Shaping shaping;
};

const auto preset = choice_option<Preset>(
    "preset",
    {{"smoke",
      {{.fractal = Fractal::ridged, .cells = {3, 2, 3}, .warp = 0.7F},
       {.coverage = 0.35F, .contrast = 1.5F}}},
     {"dust", {{.cells = {8, 8, 8}, .gain = 0.8F}, {.coverage = 0.3F, .contrast = 1.4F}}},
     {"mist",
      {{.cells = {2, 6, 2}, .octaves = 3, .gain = 0.4F, .warp = 0.3F},
       {.contrast = 0.8F, .strength = 0.8F}}},
     {"cloud",
      {{.noise = Noise::perlin_worley, .cells = {3, 3, 3}}, {.coverage = 0.4F, .contrast = 3}}}},
    "A starting point, which the other options change.", Default::none);

const Option<Int3> size{{.name = "size",
                         .value_name = "N|WxHxD",
                         .help = "Voxels; at most 2^30 in all.",
                         .fallback = "128",
                         .range = Range<double>{1, max_side}},
                        parse_size};
const auto noise = choice_option<Noise>("noise",
                                        {{"perlin", Noise::perlin},
                                         {"worley", Noise::worley},
                                         {"perlin-worley", Noise::perlin_worley},
                                         {"value", Noise::value}},
                                        "The kind of noise.");
const auto distance = choice_option<Distance>(
    "distance", {{"f1", Distance::f1}, {"f2", Distance::f2}, {"f2-f1", Distance::f2_minus_f1}},
    "For Worley noise: to the nearest point, to the second, or the difference.");
const auto fractal = choice_option<Fractal>(
    "fractal", {{"fbm", Fractal::fbm}, {"ridged", Fractal::ridged}, {"billow", Fractal::billow}},
    "Octaves as they are, folded into sharp sheets, or folded into puffs.");
const Option<Int3> cells{{.name = "cells",
                          .value_name = "N|XxYxZ",
                          .help = "Cells of the first octave, across the whole volume.",
                          .fallback = "4",
                          .range = Range<double>{1, max_side}},
                         parse_counts};
const auto octaves = integer_option("octaves", 4, {1, 16}, "Layers of ever finer noise.");
const auto lacunarity =
    number_option("lacunarity", 2, {1, 8}, "Each octave has this many times the cells.");
const auto gain =
    number_option("gain", 0.5, {0, 1}, "Each octave has this many times the amplitude.");
const auto seed = integer_option("seed", 0, {0, INT_MAX}, "Picks the pattern.");
const auto warp =
    number_option("warp", 0, {0, 8}, "Bends the noise into wisps, by up to this many cells.");
const auto invert = toggle_option("invert", false, "Swap dense and thin.");
const auto coverage =
    number_option("coverage", std::nullopt, {0, 1}, "The share of voxels denser than one half.");
const auto contrast =
    number_option("contrast", 1, {0.01, 100}, "Spreads the densities about one half.");
const auto strength =
    number_option("strength", 1, {0, 1}, "Mixes towards 1, so that 0 leaves the fog as it is.");
const auto map_strength = number_option("map-strength", 1, {0, 1},
                                        "For the shader and the preview: the same, at run time.");
const Option<Position> map_offset{{.name = "map-offset",
                                   .value_name = "X,Y,Z",
                                   .help = "For those two: moves the pattern, in world units.",
                                   .fallback = "0,0,0"},
                                  parse_position};
const auto map_scale =
    number_option("map-scale", 16, {0.001, 1e6}, "For those two: the world size of one tile.");

}  // namespace

OptionList look_options() {
  return {&size,     &preset,     &noise,    &distance,     &fractal,    &cells,
          &octaves,  &lacunarity, &gain,     &seed,         &warp,       &invert,
          &coverage, &contrast,   &strength, &map_strength, &map_offset, &map_scale};
}

Look look_of(const OptionValues& options) {
  const Preset start = options.find(preset).value_or(Preset());
  Look look{options.get(size),
            start.noise,
            start.shaping,
            {options.get(map_strength), options.get(map_offset), options.get(map_scale)}};
  const auto take = [&](const auto& option, auto& setting) {
    if (options.has(option)) setting = options.get(option);
  };
  take(noise, look.noise.noise);
  take(distance, look.noise.distance);
  take(fractal, look.noise.fractal);
  take(cells, look.noise.cells);
  take(octaves, look.noise.octaves);
  take(lacunarity, look.noise.lacunarity);
  take(gain, look.noise.gain);
  take(seed, look.noise.seed);
  take(warp, look.noise.warp);
  take(invert, look.shaping.invert);
  take(coverage, look.shaping.coverage);
  take(contrast, look.shaping.contrast);
  take(strength, look.shaping.strength);
  return look;
}

}  // namespace kiln::fog
