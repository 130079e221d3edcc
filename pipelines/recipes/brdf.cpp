#include "kiln/ibl/brdf.hpp"

#include "kiln/ibl/spheres.hpp"
#include "kiln/pipelines/recipes/common/engine_preset.hpp"
#include "kiln/pipelines/recipes/common/image_files.hpp"
#include "kiln/pipelines/recipes/recipes.hpp"

namespace kiln::brdf_tool {
namespace {

const auto size = integer_option("size", 128, {1, 4096}, "The table's width and height.");
const auto preset = make_preset_option("The layout, masking and axes that an engine reads.");
const auto layout = choice_option<TableLayout>(
    "layout",
    {{"scale-bias", TableLayout::scale_bias}, {"multiscatter", TableLayout::multiscatter}},
    "Albedo is F0 * red + green, or mix(red, green, F0). The preset's unless given.",
    Default::none);
const auto masking = choice_option<Masking>(
    "masking", {{"correlated", Masking::correlated}, {"schlick", Masking::schlick}},
    "Height-correlated Smith, or separable with k = alpha / 2. The preset's unless given.",
    Default::none);

void check(const Job& job) {
  refuse_padding(job, "the table");
  const PixelFormat* format = main_encoding(job).format;
  if (format != nullptr && format->channel_count() < 2) {
    refuse("the table has two channels, and {} holds one; use rg16f", format->name);
  }
}

void bake_brdf(Bake& bake) {
  const OptionValues& options = bake.options;
  TableStyle style = options.get(preset)->table;
  style.layout = options.find(layout).value_or(style.layout);
  style.masking = options.find(masking).value_or(style.masking);

  const EncodeOptions encoding = main_encoding(bake.job);
  const int side = fitted_side(bake.job, options.get(size), encoding);
  const Texture table(brdf_table(side, style));
  write_main_texture(bake, table, encoding);
  const Image stored = as_stored(table.base(), encoding);
  if (stored.layout().sample == Sample::u8) {
    bake.warn(bake.job.output,
              "8 bits show as bands on wide glossy surfaces; rg16f and png do not");
  }

  bake.stats["size"] = side;
  bake.stats["layout"] = layout.choices[static_cast<size_t>(style.layout)];
  bake.stats["masking"] = masking.choices[static_cast<size_t>(style.masking)];
  bake.stats["rows"] = style.transposed ? "n_dot_v" : "roughness";
  if (options.has(preview_option)) write_preview(bake, preview_table(stored, style));
}

}  // namespace

Recipe recipe() {
  return {.name = "brdf",
          .summary = "Integrate the split-sum BRDF table for environment lighting",
          .examples = {"-o brdf.ktx2", "-o dfg.dds --preset filament --size 64",
                       "-o brdf.png --masking schlick --preview brdf_preview.png"},
          .inputs = Recipe::Inputs::none,
          .output_extensions = container_extensions(),
          .options = with_encoding_options({&size, &preset, &layout, &masking}),
          .check = check,
          .bake = bake_brdf,
          .ignores_names = true};
}

}  // namespace kiln::brdf_tool
