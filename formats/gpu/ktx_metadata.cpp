#include "kiln/formats/gpu/ktx_metadata.hpp"

#include <algorithm>

#include "kiln/core/convert.hpp"
#include "kiln/core/rows.hpp"
#include "kiln/formats/bytes/byte_sink.hpp"

namespace kiln {
namespace {

/// `swizzle` is four of "rgba01".
Image swizzled(const Image& image, std::string_view swizzle) {
  const bool gray = swizzle[0] == swizzle[1] && swizzle[1] == swizzle[2];
  const bool alpha = swizzle[3] != '1';
  std::string picks(swizzle.substr(0, gray ? 1 : 3));
  if (alpha) picks += swizzle[3];
  const Layout layout = image.layout().with(picture_channels(static_cast<int>(picks.size())));
  return generate_image(image.width(), image.height(), layout, [&](int y, Row row) {
    Planes sources(image.width(), 1, 6);
    load_rgba_row(image, y, sources.row());
    std::fill_n(sources.row()[5], row.width, 1.0F);
    for (int channel = 0; channel < layout.channel_count(); ++channel) {
      const auto source = static_cast<int>(std::string_view("rgba01").find(picks[channel]));
      std::copy_n(sources.row()[source], row.width, row[channel]);
    }
  });
}

}  // namespace

Bytes encode_ktx_metadata(const Texture& texture, const Layout& stored, KtxVersion version) {
  auto metadata = texture.metadata;
  const bool volume = texture.shape == Shape::volume;
  if (version == KtxVersion::one) {
    metadata["KTXorientation"] = volume ? "S=r,T=d,R=i" : "S=r,T=d";
  } else {
    metadata["KTXorientation"] = volume ? "rdi" : "rd";
  }
  if (stored.channels == Channels::gray_alpha) metadata["KTXswizzle"] = "rrrg";
  // Without a version, so that a new release leaves unchanged textures byte for byte the same.
  metadata["KTXwriter"] = "Kiln";
  MemorySink section;
  for (const auto& [key, value] : metadata) {
    section.u32(static_cast<uint32_t>(key.size() + value.size() + 2));
    for (const std::string& text : {key, value}) {
      section.text(text);
      section.u8(0);
    }
    section.align(4);
  }
  return std::move(section).take();
}

void apply_ktx_metadata(ByteReader section, Texture& texture) {
  while (section.remaining() >= 4) {
    const uint32_t length = section.u32();
    const std::string_view entry = text_of(section.take(length));
    section.seek(std::min(round_up<size_t>(section.position(), 4), section.size()));
    const size_t key_end = entry.find('\0');
    if (key_end == std::string_view::npos) continue;
    const std::string_view value = entry.substr(key_end + 1);
    texture.metadata.emplace(entry.substr(0, key_end), value.substr(0, value.find('\0')));
  }

  const auto value_of = [&](std::string_view key) {
    const auto entry = texture.metadata.find(key);
    return entry == texture.metadata.end() ? std::string() : entry->second;
  };
  const std::string orientation = value_of("KTXorientation");
  const std::string swizzle = value_of("KTXswizzle");
  const bool swizzles = swizzle.size() == 4 && swizzle != "rgba" &&
                        swizzle.find_first_not_of("rgba01") == std::string::npos;
  for (Texture::Level& level : texture.levels) {
    for (Image& image : level) {
      if (orientation.find('l') != std::string::npos) flip_horizontally(image);
      if (orientation.find('u') != std::string::npos) flip_vertically(image);
      if (swizzles) image = swizzled(image, swizzle);
    }
  }
}

}  // namespace kiln
