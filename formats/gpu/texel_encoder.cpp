#include "kiln/formats/gpu/texel_encoder.hpp"

#include <algorithm>

#include "kiln/core/convert.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/core/small_floats.hpp"

namespace kiln {
namespace {

/// Turns every `count` floats of the image into one word.
template <class Word, size_t count, class Pack>
void pack_words(const Image& image, Bytes& bytes, Pack pack) {
  const size_t words_in_row = image.row_bytes() / (count * sizeof(float));
  parallel_rows(image.height(), words_in_row, [&](int first, int end) {
    const auto* values = image.row<float>(0);
    auto* words = reinterpret_cast<Word*>(bytes.data());
    for (size_t i = first * words_in_row; i < end * words_in_row; ++i) {
      words[i] = pack(values + i * count);
    }
  });
}

}  // namespace

TexelEncoder::TexelEncoder(const PixelFormat& format, const Layout& source,
                           const BlockSettings& settings)
    : format_{format, source.is_color() && format.has_srgb()},
      layout_(source.with(format.channels).with(format.sample)),
      settings_(settings) {
  if (source.is_color())
    layout_.content = format_.srgb ? Content::srgb_color : Content::linear_color;
  if (source.channels == Channels::gray_alpha && format.channels == Channels::rg) {
    layout_.channels = Channels::gray_alpha;
  }
  if (format.coding == Coding::astc) astc_.emplace(format_, settings.quality);
}

Bytes TexelEncoder::pack(const Image& band) {
  const PixelFormat& format = format_.format;
  Bytes bytes(format.image_bytes(band.width(), band.height()));
  if (astc_) {
    astc_->compress(band, bytes);
  } else if (format.is_compressed()) {
    format.codec.encode(band, settings_, bytes);
  } else if (format.coding == Coding::bgra) {
    std::ranges::copy(band.bytes(), bytes.begin());
    swap_red_and_blue(bytes, format.block_bytes);
  } else if (format.coding == Coding::half) {
    pack_words<uint16_t, 1>(band, bytes, [](const float* v) { return pack_half(*v); });
  } else {
    const auto pack_rgb = format.coding == Coding::rgb9e5 ? pack_rgb9e5 : pack_r11g11b10f;
    pack_words<uint32_t, 3>(band, bytes,
                            [=](const float* v) { return pack_rgb({v[0], v[1], v[2]}); });
  }
  return bytes;
}

TexelDecoder TexelEncoder::make_decoder(Sample sample) const {
  TaggedFormat tagged = format_;
  tagged.format.channels = layout_.channels;
  tagged.format.sample = sample;
  return TexelDecoder(tagged);
}

Image TexelEncoder::unpack(TexelDecoder& decoder, ByteView bytes, const Image& source) const {
  Image image = decoder.unpack(bytes, source.width(), source.height());
  image.reinterpret(layout_.content);
  image.reinterpret(layout_.alpha);
  return image;
}

Image TexelEncoder::round_trip(const Image& image) {
  MemorySink texels;
  write(image, texels);
  TexelDecoder decoder = make_decoder(layout_.sample);
  return unpack(decoder, texels.bytes(), image);
}

void TexelEncoder::measure(std::span<const Image> images, Distortion& distortion) {
  // A GPU does not round what it mixes of the ends of these to 8 bits.
  const ColorModel model = format_.format.descriptor.model;
  const bool mixes_finely = model >= ColorModel::bc1 && model <= ColorModel::bc5;
  meter_.emplace(
      Meter{images, distortion, make_decoder(mixes_finely ? Sample::u16 : layout_.sample)});
}

bool TexelEncoder::is_measured(const Image& image) const {
  return meter_ &&
         std::ranges::any_of(meter_->images, [&](const Image& i) { return &i == &image; });
}

void TexelEncoder::write(const Image& image, ByteSink& sink, int row_alignment) {
  const PixelFormat& format = format_.format;
  // Compression is worth spreading over threads; mere copying is faster if it stays in the cache.
  const int band_texels = format.is_compressed() ? 1 << 21 : 1 << 16;
  const int band_rows = round_up(divide_up(band_texels, image.width()), format.block_side);
  const size_t row_bytes = format.row_bytes(image.width());
  const size_t padding = round_up<size_t>(row_bytes, row_alignment) - row_bytes;
  const auto write_rows = [&](ByteView rows) {
    if (padding == 0) return sink.write(rows);
    for (size_t at = 0; at < rows.size(); at += row_bytes) {
      sink.write(rows.subspan(at, row_bytes));
      sink.fill(padding);
    }
  };
  const int measured_channels =
      is_measured(image) ? channels_to_measure(image, layout_, format.has_one_bit_alpha()) : 0;
  for (int first = 0; first < image.height(); first += band_rows) {
    const Image band =
        convert_rows(image, first, std::min(band_rows, image.height() - first), layout_);
    const Bytes packed = format.coding == Coding::plain ? Bytes() : pack(band);
    const ByteView rows = packed.empty() ? band.bytes() : ByteView(packed);
    write_rows(rows);
    if (measured_channels > 0) {
      meter_->distortion.add(band, unpack(meter_->decoder, rows, band), measured_channels);
    }
  }
}

}  // namespace kiln
