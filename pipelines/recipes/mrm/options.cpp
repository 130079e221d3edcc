#include "kiln/pipelines/recipes/mrm/options.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "kiln/formats/models/junction_file.hpp"
#include "kiln/pipelines/recipes/common/clip_files.hpp"
#include "kiln/pipelines/recipes/mrm/outputs.hpp"

namespace kiln::mrm {
namespace {

constexpr int most_levels = 100;
constexpr Range<double> ratio_range{1e-6, 1};

OptionValue parse_ratio(std::string_view text) {
  return parse_number(text.substr(std::min(text.size(), text.find_first_not_of(' '))), ratio_range);
}

std::vector<double> read_ratios(const OptionValue& value) {
  auto ratios = from_value<std::vector<double>>(value);
  if (!are_level_ratios(ratios) || ratios.size() > most_levels) {
    refuse("expected up to {} ratios that fall from 1, such as 1,0.5,0.25, but found '{}'",
           most_levels, fmt::join(ratios, ","));
  }
  return ratios;
}

const auto levels =
    integer_option("levels", 10, {1, most_levels}, "Levels of detail, the source included.");
const auto min_ratio =
    number_option("min-ratio", 0.1, ratio_range,
                  "The last level's share of the triangles. The others are evenly spaced.");
const Option<std::vector<double>> ratios_option{
    {.name = "ratios",
     .value_name = "1,R,R...",
     .help = "Each level's share, in place of --levels and --min-ratio.",
     .separator = ','},
    parse_ratio,
    read_ratios};

}  // namespace

const Option<mesh::Budget> budget = choice_option<mesh::Budget>(
    "budget", {{"per-part", mesh::Budget::per_part}, {"shared", mesh::Budget::shared}},
    "Each part keeps a level's share of its own triangles, or the parts of a model share them out "
    "by error.");
const Option<int> max_bones =
    integer_option("max-bones", 4, {1, 32}, "The most bones that move one vertex.");
const Option<Path> junctions =
    input_option("junctions", "Fit the parts to the junctions saved in this file.");
const Option<Path> save_junctions =
    output_option("save-junctions", {},
                  "Write the junctions as JSON, for parts that are baked later.")
        .for_all_inputs();
const Option<bool> save_open =
    toggle_option("save-open-borders", true,
                  "With --save-junctions, a loop that no other part shares is a junction too.");
const Option<float> tolerance = number_option(
    "junction-tolerance", std::nullopt, {1e-12, 1e6},
    "How far apart two borders may be and still snap; by default 1e-5 of the model's size.");
const Option<bool> find_shared = toggle_option(
    "find-junctions", true, "Seal the borders that parts share. Saved junctions hold either way.");
const Option<bool> match_inputs =
    toggle_option("match-inputs", true, "Look for junctions between separate inputs.");
const Option<Path> lod_out =
    output_option("lod-out", glb_extension(), "Also write the levels as plain meshes.");

OptionList all_options() {
  return {&levels,     &min_ratio,    &ratios_option,  &budget,
          &max_bones,  &junctions,    &save_junctions, &save_open,
          &tolerance,  &find_shared,  &match_inputs,   &lod_out,
          &lod_layout, &scale_option, &clips_option,   &in_place_option};
}

OptionList overrides() { return {&levels, &min_ratio, &scale_option}; }

std::vector<double> level_ratios(const OptionValues& options) {
  if (options.has(ratios_option)) return options.get(ratios_option);
  const double least = options.value(min_ratio).number();
  const int steps = options.get(levels) - 1;
  std::vector<double> ratios{1};
  // Rounded, so that the default levels are the very ones that --ratios 1,0.9,0.8... names.
  for (int step = 1; step <= steps; ++step) {
    ratios.push_back(std::round(std::lerp(1e12, least * 1e12, 1.0 * step / steps)) / 1e12);
  }
  return ratios;
}

bool asks_for_levels(const OptionValues& options) {
  return options.has(ratios_option) || options.has(levels) || options.has(min_ratio);
}

void check(const Job& job) {
  const OptionValues& options = job.options;
  if (options.has(ratios_option) && (options.has(levels) || options.has(min_ratio))) {
    refuse("--ratios takes the place of --levels and --min-ratio; give one or the other");
  }
  if (!are_level_ratios(level_ratios(options))) {
    refuse("--min-ratio must be below 1 if there are several levels");
  }
  if (options.get(lod_layout) != LodLayout::msft_lod && !options.has(lod_out) &&
      !options.has(level_files)) {
    refuse("--lod-layout needs --lod-out");
  }
  if (options.has(save_junctions) && !options.get(find_shared)) {
    refuse("--save-junctions has nothing to save with --no-find-junctions");
  }
}

}  // namespace kiln::mrm
