#include <array>

#include "kiln/core/convert.hpp"
#include "kiln/formats/gpu/premultiplied.hpp"
#include "kiln/pipelines/recipes/common/channel_option.hpp"
#include "kiln/pipelines/recipes/common/color_table.hpp"
#include "kiln/pipelines/recipes/common/surface.hpp"
#include "kiln/pipelines/recipes/recipes.hpp"
#include "kiln/texture/channels.hpp"
#include "kiln/texture/coverage.hpp"

namespace kiln::texture_tool {
namespace {

enum class Role { color, data };

const auto role = choice_option<Role>(
    "role", {{"color", Role::color}, {"data", Role::data}},
    "color is tagged sRGB and filtered as light, and gray becomes RGBA. data stays as stored.");

const auto alpha_test =
    number_option("alpha-test", std::nullopt, {0.001, 1},
                  "The shader's alpha cut-off. Every mip keeps the share of texels that pass it.");

const auto glow_out = output_option("glow-out", container_extensions(),
                                    "Also write what glows in a texture of Quake, on black.");

const auto premultiply = toggle_option(
    "premultiply", false, "Multiply colour by alpha, in linear light, on every level.");

const auto flip_y = toggle_option("flip-y", false, "Turn the image upside down.");

void check(const Job& job) {
  check_surface_options(job);
  if (const std::optional<Path> path = job.options.find(glow_out)) side_encoding(job, *path, {});
  check_channels(job);
  if (job.options.find(alpha_option).value_or(AlphaUse::opacity) == AlphaUse::opacity) return;
  if (job.options.has(alpha_test)) refuse("--alpha-test needs --alpha opacity");
  if (job.options.get(premultiply)) refuse("--premultiply needs --alpha opacity");
}

/// The role decides what the values mean: few files say, and fewer are right.
void apply_role(Bake& bake, DecodedTexture& source) {
  const Layout found = source.texture.base().layout();
  Content content = found.sample == Sample::f32 ? Content::linear_color : Content::srgb_color;
  if (bake.options.get(role) == Role::data) content = Content::data;
  if (found.content == Content::data && !bake.options.has(role)) {
    bake.warn(
        bake.input(),
        "it is not tagged sRGB, but is taken as sRGB colour; say --role data or --role color");
  }
  for (Image& image : source.texture.levels.front()) image.reinterpret(content);
}

void flip(Texture& texture) {
  if (texture.shape == Shape::cube) {
    fail(ErrorKind::unsupported, "--flip-y would tear the faces of a cube apart");
  }
  std::ranges::for_each(texture.levels.front(), flip_vertically);
}

void set_alpha(Texture& texture, Alpha alpha) {
  for (Texture::Level& level : texture.levels) {
    for (Image& image : level) image.reinterpret(alpha);
  }
}

/// Each level is multiplied by its own alpha, as that is after any scaling for coverage.
Texture premultiplied_mips(Texture texture, bool was_premultiplied, MipSettings settings) {
  const Sample sample = settings.sample;
  if (!was_premultiplied) settings.sample = std::max(sample, Sample::u16);  // To round only once.
  // Colour that has its weight already must not be weighted again.
  set_alpha(texture, was_premultiplied ? Alpha::data : Alpha::opacity);
  texture = build_mips(std::move(texture), settings);
  set_alpha(texture, Alpha::opacity);
  mark_premultiplied(texture);
  if (was_premultiplied) return texture;
  for (Texture::Level& level : texture.levels) {
    for (Image& image : level) image = premultiplied(image, sample);
  }
  return texture;
}

void write_glow(Bake& bake, const Path& path, const std::string& container) {
  if (!is_indexed(container)) {
    fail(ErrorKind::unsupported, "--glow-out is for the textures of Quake, and this is {}",
         container);
  }
  const Bytes bytes = bake.files.read(bake.input());
  const IndexedImage image = parse_indexed(bytes, container);
  const EncodeOptions encoding = side_encoding(bake.job, path, {});
  Texture glow(paint_glow(image, require_colors(bake, bake.input(), image)));
  if (bake.options.get(flip_y)) flip(glow);
  write_texture_file(bake, path, build_mips(glow, mip_settings(bake.job, Sample::u8, encoding)),
                     encoding);
  bake.stats["glowing_texels"] = image.glow_count();
}

void bake_texture(Bake& bake) {
  const bool is_color = bake.options.get(role) == Role::color;
  const std::optional<float> cutoff = bake.options.find(alpha_test);
  DecodedTexture source =
      read_surface(bake, is_color || cutoff ? AlphaUse::opacity : AlphaUse::data);
  apply_role(bake, source);
  const bool was_premultiplied = is_premultiplied(source.texture);
  source.texture.metadata.clear();  // It describes levels and channels that are made anew.
  if (bake.options.has(channel_option)) {
    source.texture =
        Texture(with_channels(bake, only_image(std::move(source.texture)), sampling_of(bake.job)));
  }
  if (bake.options.get(flip_y)) flip(source.texture);
  const Layout layout = source.texture.base().layout();
  if (cutoff && layout.has_alpha()) {
    bake.stats["coverage"] = measure_coverage(source.texture.levels.front(), *cutoff).share;
  }

  EncodeOptions encoding = main_encoding(bake.job, layout);
  encoding.expand_gray = is_color;
  encoding.alpha_cutoff = cutoff;
  MipSettings settings = mip_settings(bake.job, layout.sample, encoding);
  settings.alpha_test = cutoff;
  const Size source_size = size_of(source.texture.base());
  const Texture texture =
      bake.options.get(premultiply) && layout.has_alpha()
          ? premultiplied_mips(std::move(source.texture), was_premultiplied, settings)
          : build_mips(std::move(source.texture), settings);

  write_main_texture(bake, texture, encoding);
  note_size(bake, texture, source_size, settings);
  if (const std::optional<Path> path = bake.options.find(glow_out)) {
    write_glow(bake, *path, source.container);
  }
  if (bake.options.has(preview_option)) {
    write_preview(bake, contact_sheet(std::array{mips_panel("texture", texture, &encoding)}, 1));
  }
}

}  // namespace

Recipe recipe() {
  return {
      .name = "texture",
      .summary = "Turn any image into a runtime texture, with correct mips and colour tags",
      .examples = {"wall.png -o wall.ktx2 --format bc7",
                   "leaves.tga -o leaves.dds --format bc3 --alpha-test 0.5 --wrap clamp",
                   "height.png -o height.ktx2 --role data",
                   "wall.png -o sprite.ktx2 --premultiply --flip-y --channel to=a,file=height.png",
                   "textures -o baked --profile web --max-size 1024"},
      .input_extensions = image_extensions(),
      .output_extensions = container_extensions(),
      .options = with_surface_options(
          {&role, &alpha_test, &channel_option, &premultiply, &flip_y, &glow_out}),
      .check = check,
      .bake = bake_texture,
      .ignores_names = true,
      .overrides = {&role, &zstd_option}};
}

}  // namespace kiln::texture_tool
