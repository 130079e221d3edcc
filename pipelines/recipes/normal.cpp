#include "kiln/core/convert.hpp"
#include "kiln/core/measure.hpp"
#include "kiln/pipelines/recipes/common/channel_option.hpp"
#include "kiln/pipelines/recipes/common/stored_packing.hpp"
#include "kiln/pipelines/recipes/common/surface.hpp"
#include "kiln/pipelines/recipes/recipes.hpp"
#include "kiln/texture/channels.hpp"
#include "kiln/texture/normal_map.hpp"
#include "kiln/texture/normal_survey.hpp"

namespace kiln::normal_tool {
namespace {

const auto packing = choice_option(
    "packing", packing_names(),
    "Where the vector goes: rg suits bc5 and eac-rg, ag bc3 and rrrg ASTC; oct covers the whole "
    "sphere.");
const auto input_packing = choice_option(
    "input-packing", packing_names(),
    "The source's packing: by default what it records, else rg for two channels and xyz for more.",
    Default::none);
const auto green =
    choice_option<Green>("green", {{"opengl", Green::opengl}, {"directx", Green::directx}},
                         "Whether the output's green points up or down.");
const auto input_green = choice_option<std::optional<Green>>(
    "input-green", {{"opengl", Green::opengl}, {"directx", Green::directx}, {"auto", std::nullopt}},
    "The same for the source. auto goes by what Kiln measures.");
const auto assume_green =
    choice_option<Green>("assume-green", {{"opengl", Green::opengl}, {"directx", Green::directx}},
                         "What --input-green auto takes for a map that gives no sign.");
const auto strength =
    number_option("strength", 1, {0, 100}, "0 is flat; over 1 deepens the bumps.");
const auto roughness_out =
    output_option("roughness-out", container_extensions(),
                  "Also write a roughness map whose mips make up for the bumps that they lose.");
const auto roughness =
    input_option("roughness", "The roughness to start from; 0 if there is none.");
const auto roughness_channel = make_channel_option(
    "roughness-channel", "The channel of --roughness to read; glTF keeps it in g.");
const auto roughness_default =
    number_option("roughness-default", std::nullopt, {0, 1},
                  "The roughness where the file of --roughness is absent, or none is named.");
const auto roughness_format =
    make_format_option("roughness-format", "Like --format, for --roughness-out.");

constexpr Layout roughness_layout{Channels::gray, Sample::u8, Content::data};

/// A profile takes two channels for the vectors, unless the packing that is given needs more.
Layout layout_for_profile(const Job& job) {
  const Packing wanted = job.options.find(packing).value_or(Packing::rg);
  return {packed_channels(wanted, false), Sample::u8, Content::normals, Alpha::data};
}

Packing output_packing(const Job& job, const EncodeOptions& encoding) {
  const bool has_two = job.options.has(profile_option) && encoding.format != nullptr &&
                       encoding.format->channel_count() == 2;
  return job.options.find(packing).value_or(has_two ? Packing::rg : Packing::xyz);
}

const std::string& packing_name(Packing value) {
  return packing.choices[static_cast<size_t>(value)];
}

void check(const Job& job) {
  check_surface_options(job, layout_for_profile(job));
  const OptionValues& options = job.options;
  const EncodeOptions encoding = main_encoding(job, layout_for_profile(job));
  const std::string_view target =
      encoding.format != nullptr ? encoding.format->name : job.extension;
  if (encoding.format != nullptr && encoding.format->channel_count() == 1) {
    refuse("a normal map needs two channels or more, and {} has one", target);
  }
  if (!has_room_for_height(options.get(packing)) &&
      !keeps_alpha({.content = Content::normals}, encoding)) {
    refuse("--packing {} needs alpha, which {} lacks", packing_name(options.get(packing)), target);
  }
  if (const auto path = options.find(roughness_out)) {
    side_encoding(job, *path, roughness_layout, &roughness_format);
  } else if (options.has(roughness)) {
    refuse("--roughness needs --roughness-out, to write the result to");
  } else if (options.has(roughness_default)) {
    refuse("--roughness-default needs --roughness-out, to write the result to");
  }
}

/// For an image that fails as xyz: the packing that its channels suggest.
std::string_view packing_hint(const Image& image) {
  const std::vector<ChannelRange> ranges = measure_channels(image);
  if (image.layout().channels == Channels::gray_alpha)
    return "; if it is one, try --input-packing rrrg";
  if (ranges.size() == 4 && ranges[0].min > 0.95F) return "; if it is one, try --input-packing ag";
  if (ranges.size() >= 3 && ranges[2].max < 0.05F) return "; if it is one, try --input-packing rg";
  return "";
}

/// Measures the source, reports on it, and returns the convention to take it in.
Green settle_green(Bake& bake, const NormalSource& source) {
  const NormalSurvey survey = survey_normals(source.image, source.packing);
  bake.stats["green"] = survey.green_name();
  bake.stats["green_score"] = static_cast<float>(survey.green_score);
  if (!survey.doubt.empty()) {
    bake.warn(bake.input(),
              fmt::format("this does not look like a tangent-space normal map: {}{}", survey.doubt,
                          source.packing == Packing::xyz ? packing_hint(source.image) : ""));
  }
  const std::optional<Green> told = bake.options.get(input_green);
  const std::optional<Green> measured = survey.green();
  if (told && measured && told != measured) {
    bake.warn(bake.input(),
              fmt::format("its green measures as {0}, but is taken as {1}; if bumps look inverted, "
                          "use --input-green {0} or auto",
                          survey.green_name(), bake.options.text(input_green)));
  }
  return told.value_or(measured.value_or(bake.options.get(assume_green)));
}

Image read_roughness(Bake& bake) {
  const std::optional<Path> path = bake.options.find(roughness);
  const std::optional<float> fallback = bake.options.find(roughness_default);
  if (!path || (fallback && !is_present(bake, *path))) {
    Image texel(1, 1, {Channels::gray, Sample::f32, Content::data});
    *texel.texel<float>(0, 0) = fallback.value_or(0);
    return texel;
  }
  const int channel = bake.options.get(roughness_channel);
  const Image image = read_map_with(bake, *path, channel);
  const Layout layout = image.layout();
  if (channel == alpha_index) return extract_channel(image, layout.color_count());
  return extract_channel(image, layout.is_gray() ? 0 : channel);
}

/// Whether the source's height goes to the output's alpha.
bool settle_height(Bake& bake, const NormalSource& source, const EncodeOptions& encoding) {
  if (!source.has_height()) return false;
  if (has_room_for_height(bake.options.get(packing)) &&
      keeps_alpha({.content = Content::normals}, encoding)) {
    return true;
  }
  bake.warn(bake.input(), "the output has no room for the height in its alpha, so that is dropped");
  return false;
}

/// From the vectors as they are stored, so that it shows what an engine will.
Panel lit_panel(const Bake& bake, const Texture& normals, const EncodeOptions& encoding) {
  const Image stored = as_stored(normals.base(), encoding);
  Packing stored_as = output_packing(bake.job, encoding);
  if (stored_as == Packing::xyz && stored.layout().channels == Channels::rg)
    stored_as = Packing::rg;
  const Image lit =
      light_normals({stored, stored_as, 1, bake.options.get(green) == Green::directx});
  return mips_panel("lit from the upper left", Texture(lit), nullptr);
}

void bake_normal(Bake& bake) {
  const OptionValues& options = bake.options;
  Texture file = read_surface(bake, AlphaUse::data).texture;
  const Packing source_packing = options.find(input_packing).value_or(stored_packing(file));
  const Image image = only_image(std::move(file));
  NormalSource source{image, source_packing, options.get(strength)};
  source.flip_green = settle_green(bake, source) != options.get(green);
  const auto settings_for = [&](const EncodeOptions& encoding) {
    return mip_settings(bake.job, image.layout().sample, encoding);
  };

  const EncodeOptions encoding = main_encoding(bake.job, layout_for_profile(bake.job));
  const Packing packed_as = output_packing(bake.job, encoding);
  Texture normals = bake_normals(source, packed_as, settle_height(bake, source, encoding),
                                 settings_for(encoding));
  normals.metadata[packing_key] = packing_name(packed_as);
  write_main_texture(bake, normals, encoding);
  note_size(bake, normals, size_of(image), settings_for(encoding));
  const bool previews = options.has(preview_option);
  std::vector<Panel> panels;
  if (previews)
    panels = {mips_panel("normals", normals, &encoding), lit_panel(bake, normals, encoding)};
  normals = {};

  if (const std::optional<Path> path = options.find(roughness_out)) {
    const EncodeOptions side = side_encoding(bake.job, *path, roughness_layout, &roughness_format);
    const Texture widened = bake_roughness(source, read_roughness(bake), settings_for(side));
    write_texture_file(bake, *path, widened, side);
    if (previews) panels.push_back(mips_panel("roughness", widened, &side));
  }
  if (previews) write_preview(bake, contact_sheet(panels, 3));
}

}  // namespace

Recipe recipe() {
  return {
      .name = "normal",
      .summary = "Normalise a normal map, settle its green and repack it",
      .examples = {"wall_n.png -o wall_n.ktx2 --packing rg --format bc5 --input-green auto",
                   "wall_n.png -o wall_n.dds --packing ag --format bc3 --green directx",
                   "wall_n.png -o wall_n.ktx2 --roughness wall_r.png --roughness-out wall_r.ktx2"},
      .input_extensions = image_extensions(),
      .output_extensions = container_extensions(),
      .options = with_surface_options({&packing, &input_packing, &green, &input_green,
                                       &assume_green, &strength, &roughness_out, &roughness,
                                       &roughness_channel, &roughness_default, &roughness_format}),
      .check = check,
      .bake = bake_normal,
      .ignores_names = true,
      .overrides = {&packing, &zstd_option}};
}

}  // namespace kiln::normal_tool
