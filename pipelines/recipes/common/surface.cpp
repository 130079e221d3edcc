#include "kiln/pipelines/recipes/common/surface.hpp"

#include "kiln/core/convert.hpp"
#include "kiln/core/measure.hpp"
#include "kiln/core/text.hpp"
#include "kiln/pipelines/recipes/common/color_table.hpp"

namespace kiln {
namespace {

const auto mips_option =
    toggle_option("mips", true, "Write a full mip chain to ktx2, dds and ktx.");

const auto wrap_option =
    choice_option<Wrap>("wrap", {{"repeat", Wrap::repeat}, {"clamp", Wrap::clamp}},
                        "What filtering sees beyond the edges.");

const auto filter_option = choice_option<Filter>(
    "filter", {{"linear", Filter::linear}, {"box", Filter::box}},
    "box is sharper and keeps the tiles of an atlas apart, but shimmers more.");

const auto max_size_option = integer_option("max-size", std::nullopt, {1, max_image_side},
                                            "Shrink, in proportion, until no side is longer.");

}  // namespace

const Option<AlphaUse> alpha_option = choice_option<AlphaUse>(
    "alpha", {{"opacity", AlphaUse::opacity}, {"data", AlphaUse::data}, {"none", AlphaUse::none}},
    "What the source's alpha means: by default opacity beside colour, and otherwise data. none "
    "drops it.",
    Default::none);

OptionList with_surface_options(OptionList own) {
  own.insert(own.end(), {&alpha_option, &color_table_option, &mips_option, &wrap_option,
                         &filter_option, &max_size_option});
  return with_encoding_options(std::move(own));
}

void check_surface_options(const Job& job, const Layout& content) {
  if (!is_gpu_container(main_encoding(job, content).container) &&
      job.options.find(mips_option) == true) {
    refuse("--mips needs a ktx2, dds or ktx output, not {}", job.extension);
  }
}

Sampling sampling_of(const Job& job) {
  return {job.options.get(wrap_option), job.options.get(filter_option)};
}

MipSettings mip_settings(const Job& job, Sample source, const EncodeOptions& encoding) {
  return {.sampling = sampling_of(job),
          .mips = job.options.get(mips_option) && is_gpu_container(encoding.container),
          .max_size = job.options.find(max_size_option).value_or(0),
          .sample = working_sample(source, encoding),
          .fit = block_fit(job),
          .block_side = encoding.block_side()};
}

DecodedTexture read_surface(Bake& bake, AlphaUse usual) {
  const std::optional<AlphaUse> given = bake.options.find(alpha_option);
  DecodedTexture source = read_texture_file(bake, bake.input(), given.has_value());
  const bool tagged_as_data = source.texture.base().layout().alpha == Alpha::data;
  const AlphaUse use = given.value_or(tagged_as_data ? AlphaUse::data : usual);
  source.texture.levels.resize(1);
  size_t repaired = 0;
  for (Image& image : source.texture.levels.front()) {
    if (use == AlphaUse::none) image = convert(image, image.layout().without_alpha());
    image.reinterpret(use == AlphaUse::opacity ? Alpha::opacity : Alpha::data);
    repaired += repair_non_finite(image);
  }
  if (repaired > 0) {
    bake.warn(bake.input(),
              fmt::format("repaired {} of NaN or infinity", counted(repaired, "sample")));
  }
  return source;
}

Image only_image(Texture texture) {
  if (texture.shape != Shape::flat) {
    fail(ErrorKind::unsupported, "this tool takes flat images, and this is of the shape '{}'",
         name_of(texture.shape));
  }
  return std::move(texture.base());
}

Image read_srgb_image(Bake& bake) {
  Image image = only_image(read_surface(bake, AlphaUse::opacity).texture);
  if (image.layout().content == Content::linear_color) {
    return convert(image, image.layout().with(Content::srgb_color).with(Sample::u16));
  }
  image.reinterpret(Content::srgb_color);
  return image;
}

void note_size(Bake& bake, const Texture& texture, Size source, const MipSettings& settings) {
  bake.stats["width"] = texture.base().width();
  bake.stats["height"] = texture.base().height();
  bake.stats["levels"] = texture.levels.size();
  if (settings.fit != BlockFit::pad) return;
  const Size content = content_size(source, settings);
  bake.stats["content_width"] = content.width;
  bake.stats["content_height"] = content.height;
}

}  // namespace kiln
