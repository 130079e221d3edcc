#include "kiln/texture/specular.hpp"

#include <algorithm>

#include "kiln/core/convert.hpp"
#include "kiln/core/glob.hpp"
#include "kiln/core/rows.hpp"
#include "kiln/pipelines/recipes/common/surface.hpp"
#include "kiln/pipelines/recipes/recipes.hpp"

namespace kiln::specular_tool {
namespace {

struct Rule {
  std::string glob;
  float strength = 1;

  static auto fields(auto& self) { return std::tie(self.glob, self.strength); }
};

Rule parse_rule(std::string_view text) {
  const size_t equals = text.rfind('=');
  if (equals == std::string_view::npos || equals == 0) {
    refuse("expected GLOB=STRENGTH, such as '*dirt*=0', but found '{}'", text);
  }
  std::string glob(text.substr(0, equals));
  std::ranges::replace(glob, '\\', '/');
  return {glob, static_cast<float>(parse_number(text.substr(equals + 1), {0, 100}))};
}

enum class Source { albedo, specular };

const auto from = choice_option<Source>(
    "from", {{"albedo", Source::albedo}, {"specular", Source::specular}},
    "What the input is. An artist's specular map keeps its colours, and gets only the strength, "
    "floor and gloss.");
const auto scale =
    number_option("scale", 0.3, {0, 100}, "s = max(0, scale * brightness - offset).");
const auto offset = number_option("offset", 0.05, {-1, 1}, "Keeps dark texels matte.");
const auto cutoff = number_option("cutoff", 0, {0, 1}, "Any s under this becomes 0.");
const auto method = choice_option<Brightness>(
    "method", {{"max", Brightness::max}, {"luma", Brightness::luma}},
    "Brightness is the largest channel, or luma, which does not favour saturated hues.");
const Option<Rule> rule{
    {.name = "rule",
     .value_name = "GLOB=STRENGTH",
     .help = "Multiply s for the inputs whose name matches. The last matching rule wins.",
     .repeatable = true,
     .is_path_like = true},
    parse_rule};
const auto strength =
    number_option("strength", 1, {0, 100}, "Multiply s for all inputs, on top of any rule.");
const auto least = number_option("floor", 0, {0, 1}, "Added to s last of all.");
const auto gloss = number_option("gloss", std::nullopt, {0, 1}, "Write this value as alpha.");
const auto srgb = toggle_option("srgb", false, "Tag the map as sRGB, and filter it as light.");
const auto albedo_out = output_option("albedo-out", container_extensions(),
                                      "Also write the albedo less the share now reflected.");
const auto albedo_format = make_format_option("albedo-format", "Like --format, for --albedo-out.");

void check(const Job& job) {
  check_surface_options(job);
  if (const auto path = job.options.find(albedo_out)) side_encoding(job, *path, {}, &albedo_format);
  if (job.options.get(from) == Source::specular && job.options.has(albedo_out)) {
    refuse("--albedo-out needs an albedo, not --from specular");
  }
  const PixelFormat* format = main_encoding(job).format;
  if (format != nullptr && job.options.get(srgb) && !format->has_srgb() && !format->is_float()) {
    refuse("--srgb needs a format that can be tagged sRGB, and {} cannot", format->name);
  }
}

/// Leaves the job the outcome of its rules, so that its cache key holds nothing of the others.
void apply_rules(Job& job) {
  if (!job.options.has(rule)) return;
  const std::string without_extension = Path(job.name).replace_extension().generic_string();
  float factor = 1;
  for (const Rule& each : job.options.all(rule)) {
    if (glob_matches_end(each.glob, job.name) || glob_matches_end(each.glob, without_extension)) {
      factor = each.strength;
    }
  }
  job.options.unset(rule);
  job.options.set(strength, factor * job.options.get(strength));
}

Image adapt_specular(const Image& given, const SpecularGuess& guess,
                     std::optional<float> gloss_value, Sample sample) {
  const Layout layout{gloss_value ? Channels::rgba : Channels::rgb, sample, Content::data,
                      Alpha::data};
  return generate_image(given.width(), given.height(), layout, [&](int y, Row row) {
    load_rgba_row(given, y, row);
    for (int c = 0; c < 3; ++c) {
      for (float& s : std::span(row[c], row.width)) s = s * guess.strength + guess.floor;
    }
    if (gloss_value) std::fill_n(row[3], row.width, *gloss_value);
  });
}

void bake_specular(Bake& bake) {
  const OptionValues& options = bake.options;
  const SpecularGuess guess{options.get(scale),    options.get(offset), options.get(cutoff),
                            options.get(strength), options.get(least),  options.get(method)};
  const Image albedo = read_srgb_image(bake);
  const Sample source_sample = albedo.layout().sample;
  const bool previews = options.has(preview_option);
  std::vector<Panel> panels;
  if (previews) panels.push_back(mips_panel("albedo", Texture(albedo), nullptr));

  const auto write = [&](std::string_view label, Image image, const Path& path,
                         const EncodeOptions& encoding) {
    const MipSettings settings = mip_settings(bake.job, source_sample, encoding);
    const Texture texture = build_mips(Texture(std::move(image)), settings);
    if (path == bake.job.output) {
      write_main_texture(bake, texture, encoding);
      note_size(bake, texture, size_of(albedo), settings);
    } else {
      write_texture_file(bake, path, texture, encoding);
    }
    if (previews) panels.push_back(mips_panel(label, texture, &encoding));
  };

  // Engines read a specular colour, and would see one channel as red.
  EncodeOptions encoding = main_encoding(bake.job, {Channels::rgb});
  if (is_gpu_container(encoding.container) && encoding.format == nullptr) {
    encoding.format = &pixel_format("rgba8");
  }
  const auto make_map = options.get(from) == Source::albedo ? guess_specular : adapt_specular;
  Image map = make_map(albedo, guess, options.find(gloss), working_sample(source_sample, encoding));
  if (options.get(srgb)) map.reinterpret(Content::srgb_color);
  write("specular", std::move(map), bake.job.output, encoding);
  bake.stats["strength"] = guess.strength;

  if (const std::optional<Path> path = options.find(albedo_out)) {
    write("albedo less specular", remove_specular(albedo, guess), *path,
          side_encoding(bake.job, *path, {}, &albedo_format));
  }
  if (previews) write_preview(bake, contact_sheet(panels, 3));
}

}  // namespace

Recipe recipe() {
  return {
      .name = "specular",
      .summary = "Guess a specular map from an albedo texture",
      .examples = {"wall.png -o wall_s.png",
                   "textures -o 'baked/{dir}/{stem}_s.ktx2' --format bc4 --rule '*dirt*=0'",
                   "wall.png -o wall_s.dds --gloss 0.3 --method luma --albedo-out wall_d.dds"},
      .input_extensions = image_extensions(),
      .output_extensions = container_extensions(),
      .options = with_surface_options({&from, &scale, &offset, &cutoff, &method, &rule, &strength,
                                       &least, &gloss, &srgb, &albedo_out, &albedo_format}),
      .check = check,
      .complete = apply_rules,
      .bake = bake_specular,
      .ignores_names = true,
      .overrides = {&zstd_option}};
}

}  // namespace kiln::specular_tool
