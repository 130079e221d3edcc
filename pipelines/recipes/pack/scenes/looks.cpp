#include "kiln/pipelines/recipes/pack/scenes/looks.hpp"

#include "kiln/core/convert.hpp"
#include "kiln/formats/bytes/wire.hpp"
#include "kiln/formats/models/import.hpp"
#include "kiln/multipass/flatten.hpp"
#include "kiln/pipelines/recipes/common/image_files.hpp"
#include "kiln/pipelines/recipes/pack/scenes/stage_images.hpp"
#include "kiln/texture/normal_map.hpp"
#include "kiln/texture/normal_survey.hpp"
#include "kiln/texture/specular.hpp"

namespace kiln::pack {
namespace {

using multipass::Factor;
using multipass::Stage;
using pictures::Format;
using pictures::Reading;
using scene::AlphaMode;

constexpr std::string_view look_tool = "pack-look";

const Option<LookOrder> look_order_option{{.name = "look"}, nullptr, from_value<LookOrder>};

Bytes encode(Image image, const LookOrder& order, Reading reading, bool clamps) {
  pictures::Treatment treatment{.settings = order.settings, .reading = reading};
  if (treatment.settings.format == Format::keep) treatment.settings.format = Format::png;
  treatment.reading.wrap.fill(clamps ? Wrap::clamp : Wrap::repeat);
  return treat(std::move(image), treatment);
}

Reading color_reading(AlphaMode mode, float cutoff = 0) {
  const bool has_alpha = mode != AlphaMode::opaque;
  return {.role = scene::Role::color,
          .channels = pictures::rgb | (has_alpha ? pictures::alpha : 0),
          .alpha_is_opacity = has_alpha,
          .cutoff = mode == AlphaMode::mask ? cutoff : 0};
}

/// A wall without its image is gray. A layer over it, or over the scene, is better left out.
void make_do_without(std::vector<Image>& images, multipass::Stages& stages) {
  std::erase_if(stages, [&](const Stage& stage) {
    const bool covers = stage.destination == Factor::zero;
    const bool is_wall = &stage == stages.data() ? covers || stage.light != multipass::Light::none
                                                 : covers && stage.alpha_range[0] == 0;
    return stage.image >= 0 && images[stage.image].texel_count() == 0 && !is_wall;
  });
  for (Image& image : images) {
    if (image.texel_count() == 0)
      image = Image(1, 1, multipass::stage_layout, {128, 128, 128, 255});
  }
}

/// A JPEG or PNG that is shown as it is need not be encoded again.
bool can_keep(ByteView file, const Image& image, const LookOrder& order) {
  const int most = order.settings.max_size;
  return order.settings.format == Format::keep && !importing::plain_mime_type(file).empty() &&
         (most == 0 || std::max(image.width(), image.height()) <= most);
}

Bytes normal_map(const Image& image, const LookOrder& order, bool clamps) {
  Image vectors = convert(image, image.layout().without_alpha());
  vectors.reinterpret(Content::normals);
  const Green usual = order.has_directx_green ? Green::directx : Green::opengl;
  const Green green = survey_normals(vectors, Packing::xyz).green().value_or(usual);
  const NormalSource source{.image = vectors, .flip_green = green == Green::directx};
  return encode(std::move(bake_normals(source, Packing::xyz, false, {.mips = false}).base()), order,
                {.role = scene::Role::normal}, clamps);
}

/// Old engines take its stored values for the reflectance, which glTF wants in sRGB.
Bytes specular_map(Image image, const LookOrder& order, bool clamps) {
  image.reinterpret(Content::linear_color);
  return encode(convert(image, {Channels::rgb}), order, color_reading(AlphaMode::opaque), clamps);
}

void add_engine_maps(const multipass::Flat& flat, const LookOrder& order, StageImages& files,
                     Look& look) {
  if (const Image normals = files.read(order.normal); normals.texel_count() > 0) {
    look.normal = normal_map(normals, order, flat.clamps);
  }
  Image specular = files.read(order.specular);
  if (specular.texel_count() == 0 && order.guess_strength > 0) {
    specular = guess_specular(flat.color, {.strength = order.guess_strength}, {}, Sample::u8);
  }
  if (specular.texel_count() > 0)
    look.specular = specular_map(std::move(specular), order, flat.clamps);
}

Look surface_look(LookOrder order, std::vector<Image> images, StageImages& files) {
  Look look;
  if (!images.empty() && images[0].texel_count() > 0)
    look.size = {images[0].width(), images[0].height()};
  std::vector<bool> is_read(images.size());
  for (size_t i = 0; i < images.size(); ++i) is_read[i] = images[i].texel_count() > 0;
  make_do_without(images, order.stages);
  if (order.stages.empty()) return {.is_empty = true};
  multipass::Flat flat = flatten(order.stages, images, order.vertex_alpha);
  look.is_lit = flat.is_lit;
  look.alpha_mode = flat.alpha_mode;
  look.alpha_cutoff = flat.alpha_cutoff;
  look.uvs = flat.uvs;
  look.clamps = flat.clamps;
  const glm::vec4 mean = multipass::mean_of(flat.color, flat.alpha_mode != AlphaMode::opaque);
  look.mean = {mean.r, mean.g, mean.b};
  if (flat.glow.texel_count() > 0) {
    look.glow =
        order.is_for_engines
            ? encode(flat.glow, order, color_reading(AlphaMode::opaque), flat.clamps)
            : encode(glow_overlay(flat), order, color_reading(AlphaMode::blend), flat.clamps);
  }
  if (flat.is_lit && order.is_for_engines) add_engine_maps(flat, order, files, look);
  if (flat.is_lit) look.headroom = multipass::make_headroom(flat.color, order.most_gain);
  if (flat.source >= 0 && is_read[flat.source] && look.headroom == 1) {
    const Bytes& file = files.bytes_of(order.images[flat.source].file);
    if (can_keep(file, flat.color, order)) look.color = file;
  }
  if (look.color.empty()) {
    look.color = encode(std::move(flat.color), order,
                        color_reading(flat.alpha_mode, flat.alpha_cutoff), flat.clamps);
  }
  return look;
}

Look sky_look(Bake& bake, LookOrder order, std::vector<Image> images) {
  constexpr int side_as_light = 128;
  // A box often lacks the side below, which no player sees.
  for (Stage& side : order.sky.box) {
    if (side.image >= 0 && images[side.image].texel_count() == 0) side = {.color = {0, 0, 0, 1}};
  }
  make_do_without(images, order.sky.clouds);
  Texture cube;
  cube.shape = Shape::cube;
  cube.levels = {draw_sky(order.sky, images)};
  Look look{.is_lit = false};
  for (const Image& face : cube.levels.front()) {
    look.sky_faces.push_back(encode(face, order, color_reading(AlphaMode::opaque), true));
  }
  cube = build_mips(std::move(cube), {.mips = false, .max_size = side_as_light});
  write_texture_file(bake, bake.job.outputs.at(1), cube, {Container::ktx2});
  return look;
}

/// What is broken goes into the output, for each map to warn of.
void bake_look(Bake& bake) {
  const LookOrder order = bake.options.get(look_order_option);
  StageImages files(bake, order);
  std::vector<Image> images;
  images.reserve(order.images.size());
  for (const ImageSource& source : order.images) images.push_back(files.read(source));
  Look look = bake.job.outputs.empty() ? surface_look(order, std::move(images), files)
                                       : sky_look(bake, order, std::move(images));
  look.broken = files.take_broken();
  bake.outputs.write(bake.job.output, wire::encode(look));
}

}  // namespace

Job look_job(const LookOrder& order, std::vector<Path> inputs, const Path& output,
             const std::optional<Path>& cube) {
  Job job{.tool = std::string(look_tool),
          .name = order.images.empty() ? "" : order.images.front().name,
          .inputs = std::move(inputs),
          .output = output};
  if (cube) job.outputs = {output, *cube};
  job.options.set(look_order_option, to_value(order));
  return job;
}

Recipe look_recipe() {
  return {.name = look_tool, .internal_options = {&look_order_option}, .bake = bake_look};
}

}  // namespace kiln::pack
