#include "kiln/formats/models/pictures/treatment.hpp"

#include "kiln/core/convert.hpp"
#include "kiln/core/measure.hpp"
#include "kiln/formats/bytes/byte_reader.hpp"
#include "kiln/formats/models/import.hpp"
#include "kiln/formats/models/pictures/encode.hpp"
#include "kiln/formats/textures/read_texture.hpp"
#include "kiln/texture/channels.hpp"
#include "kiln/texture/normal_map.hpp"

namespace kiln::pictures {
namespace {

using scene::Role;

/// In the order of `Format`, as `DecodedTexture` names them.
constexpr std::array<std::string_view, 5> containers{"", "png", "jpeg", "webp", "ktx2"};

Content content_of(Role role) {
  if (role == Role::normal) return Content::normals;
  return role == Role::data ? Content::data : Content::srgb_color;
}

/// The role says what the values mean: few files do.
Image in_role(Image image, Role role) {
  repair_non_finite(image);
  if (image.layout().sample == Sample::f32) {
    image.reinterpret(content_of(role) == Content::srgb_color ? Content::linear_color
                                                              : Content::data);
    image = convert(image, image.layout().with(content_of(role)).with(Sample::u8));
  }
  image.reinterpret(content_of(role));
  return image;
}

Image packed(std::span<const Image> sources, const Treatment& treatment, Sampling sampling) {
  std::vector<ChannelFill> fills;
  fills.reserve(treatment.picks.size());
  for (const Pick& pick : treatment.picks) {
    const Image& source = sources[pick.source];
    const bool lacks_alpha = pick.from == alpha_index && is_opaque(source);
    fills.push_back({pick.to, &source, lacks_alpha ? 0 : pick.from, pick.invert});
  }
  const Layout layout{Channels::gray, Sample::u8, content_of(treatment.reading.role)};
  return fill_channels(Image(1, 1, layout, {255}), fills, sampling);
}

/// With alpha only if that is read, and holds something.
Image as_read(Image image, const Reading& reading) {
  const bool has_alpha = (reading.channels & alpha) != 0 && !is_opaque(image);
  const Layout layout = image.layout().with(has_alpha ? Channels::rgba : Channels::rgb);
  if (layout != image.layout()) image = convert(image, layout);
  image.reinterpret(reading.alpha_is_opacity ? Alpha::opacity : Alpha::data);
  return image;
}

bool is_one_color(const Image& image) {
  const ByteView bytes = image.bytes();
  return std::equal(bytes.begin() + static_cast<ptrdiff_t>(image.layout().texel_bytes()),
                    bytes.end(), bytes.begin());
}

Image first_texel(const Image& image) {
  const ByteView texel = image.bytes().first(image.layout().texel_bytes());
  return {1, 1, image.layout(), {texel.begin(), texel.end()}};
}

MipSettings mip_settings(const Treatment& treatment) {
  const Reading& reading = treatment.reading;
  const bool has_blocks = treatment.settings.format == Format::uastc;
  // The box is what a GPU would make the source's mips with, and keeps an atlas's islands apart.
  MipSettings settings{.sampling = {reading.wrap[0], Filter::box, reading.wrap[1]},
                       .mips = has_blocks,
                       .max_size = treatment.settings.max_size,
                       .fit = has_blocks ? BlockFit::resize : BlockFit::none,
                       .block_side = 4};
  if (reading.cutoff > 0) settings.alpha_test = reading.cutoff;
  return settings;
}

Texture filtered(Image image, MipSettings settings) {
  if (image.layout().content != Content::normals) {
    return build_mips(Texture(std::move(image)), settings);
  }
  settings.sample = image.layout().sample;
  return bake_normals({image}, Packing::xyz, image.layout().has_alpha(), settings);
}

Texture prepared(Image image, const Treatment& treatment) {
  image = as_read(std::move(image), treatment.reading);
  if (is_one_color(image)) image = first_texel(image);
  return filtered(std::move(image), mip_settings(treatment));
}

/// For a source in the wanted format and size. Lossy coding loses more each time, so it must gain
/// something.
bool is_better_left(ByteView source, ByteView result, bool is_unchanged, const Treatment& wanted) {
  if (wanted.settings.format == Format::png) return is_unchanged && source.size() <= result.size();
  return wanted.settings.format != Format::uastc && wanted.settings.lossy == 0 &&
         source.size() * 3 <= result.size() * 4;
}

}  // namespace

std::string_view mime_type_of(Format format) {
  constexpr std::array<std::string_view, 5> types{"", "image/png", "image/jpeg", "image/webp",
                                                  "image/ktx2"};
  return types[static_cast<size_t>(format)];
}

std::string_view mime_type_of(ByteView file) {
  if (has_magic(file, "WEBP", 8)) return mime_type_of(Format::webp);
  const std::string_view plain = importing::plain_mime_type(file);
  return plain.empty() ? mime_type_of(Format::uastc) : plain;
}

Bytes treat(Image image, const Treatment& treatment) {
  return encode(prepared(in_role(std::move(image), treatment.reading.role), treatment), treatment);
}

Treated treat(std::span<const ByteView> sources, const Treatment& treatment) {
  Treated result;
  uint32_t at_hand = 0;
  try {
    std::vector<Image> images;
    bool has_format = false;
    for (; at_hand < sources.size(); ++at_hand) {
      DecodedTexture decoded = decode_texture(sources[at_hand]);
      for (std::string& text : decoded.warnings) result.warnings.emplace_back(at_hand, text);
      has_format = decoded.container == containers[static_cast<size_t>(treatment.settings.format)];
      images.push_back(in_role(std::move(decoded.texture.base()), treatment.reading.role));
    }
    at_hand = 0;
    const MipSettings settings = mip_settings(treatment);
    const bool is_whole = treatment.picks.empty();
    Image image = is_whole ? std::move(images[0]) : packed(images, treatment, settings.sampling);
    images.clear();
    const Size size = size_of(image);
    const Channels channels = image.layout().channels;
    const Texture texture = prepared(std::move(image), treatment);
    result.file = encode(texture, treatment);

    const Layout& layout = texture.base().layout();
    const bool is_unchanged = layout.channels == channels && layout.content != Content::normals;
    if (is_whole && has_format && size_of(texture.base()) == size &&
        is_better_left(sources[0], result.file, is_unchanged, treatment)) {
      result.file.assign(sources[0].begin(), sources[0].end());
    }
  } catch (const Error& error) {
    result.warnings = {{at_hand, error.what()}};
  }
  return result;
}

}  // namespace kiln::pictures
