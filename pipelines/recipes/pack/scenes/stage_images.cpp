#include "kiln/pipelines/recipes/pack/scenes/stage_images.hpp"

#include "kiln/core/convert.hpp"
#include "kiln/core/measure.hpp"
#include "kiln/formats/textures/read_texture.hpp"
#include "kiln/multipass/blending.hpp"
#include "kiln/pipelines/recipes/common/color_table.hpp"

namespace kiln::pack {
namespace {

using materials::ImagePart;

/// For the parts that go by a texel's index.
Image paint_part(const IndexedImage& indexed, const ColorTable& colors, ImagePart part) {
  const bool is_half = part == ImagePart::sky_front || part == ImagePart::sky_back;
  Image image(is_half ? std::max(1, indexed.width / 2) : indexed.width, indexed.height,
              multipass::stage_layout);
  const int left = part == ImagePart::sky_back ? indexed.width - image.width() : 0;
  for (int y = 0; y < image.height(); ++y) {
    for (int x = 0; x < image.width(); ++x) {
      const uint8_t index = indexed.indices[static_cast<size_t>(y) * indexed.width + left + x];
      uint8_t* texel = image.texel(x, y);
      std::ranges::copy(colors[part == ImagePart::decal_mask ? 255 : index], texel);
      const bool is_clear = (part == ImagePart::glowing && !indexed.glows(index)) ||
                            (part == ImagePart::sky_front && index == 0);
      texel[3] = part == ImagePart::decal_mask ? index : (is_clear ? 0 : 255);
    }
  }
  return image;
}

}  // namespace

const Bytes& StageImages::bytes_of(int file) {
  const auto known = files_.find(file);
  if (known != files_.end()) return known->second;
  return files_[file] = bake_.files.read(bake_.job.inputs.at(file));
}

Image StageImages::decode(const ImageSource& source) {
  const Path& path = bake_.job.inputs.at(source.file);
  const Bytes& bytes = bytes_of(source.file);
  const auto colors_of = [&](const IndexedImage& image) {
    if (image.colors || order_.color_table == no_file) return require_colors(bake_, path, image);
    return decode_color_table(bytes_of(order_.color_table));
  };
  const std::string_view container = indexed_container(bytes);
  if (source.part > ImagePart::colors && !container.empty()) {
    const IndexedImage indexed = parse_indexed(bytes, container);
    return paint_part(indexed, colors_of(indexed), source.part);
  }
  // A later engine's picture in the place of a Quake texture has no colours that glow.
  if (source.part == ImagePart::glowing) return {1, 1, multipass::stage_layout};
  Image image =
      std::move(decode_texture(bytes, {extension_of(path), false, colors_of}).texture.base());
  repair_non_finite(image);
  image.reinterpret(image.layout().sample == Sample::f32 ? Content::linear_color
                                                         : Content::srgb_color);
  image.reinterpret(Alpha::data);
  if (source.part == ImagePart::colors && image.layout().has_alpha()) {
    image = convert(image, image.layout().without_alpha());
  }
  return image.layout() == multipass::stage_layout ? image
                                                   : convert(image, multipass::stage_layout);
}

Image StageImages::read(const ImageSource& source) {
  if (source.file == no_file) return {};
  try {
    return decode(source);
  } catch (const Error& error) {
    broken_.push_back({source.name, error.what()});
    return {};
  }
}

}  // namespace kiln::pack
