#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfOutputFile.h>
#include <ImfStringAttribute.h>

#include <algorithm>

#include "kiln/core/convert.hpp"
#include "kiln/formats/openexr/openexr.hpp"
#include "kiln/formats/openexr/reader.hpp"

namespace kiln {
namespace {

/// One letter for each, in the order of an `Image`.
std::string_view channel_names(int count) {
  return std::array{"Y", "YA", "RGB", "RGBA"}.at(count - 1);
}

/// The table of offsets comes first and is filled in last, so a sink cannot take the file as it
/// goes.
class MemoryOutput final : public Imf::OStream {
 public:
  /// Growing would hold the file twice, and unused pages cost nothing.
  explicit MemoryOutput(size_t most) : OStream("image.exr") { bytes_.reserve(most); }

  void write(const char* from, int count) override {
    bytes_.resize(std::max<size_t>(bytes_.size(), place_ + count));
    std::copy_n(from, count, bytes_.data() + place_);
    place_ += count;
  }
  uint64_t tellp() override { return place_; }
  void seekp(uint64_t place) override { place_ = place; }

  ByteView bytes() const { return bytes_; }

 private:
  Bytes bytes_;
  uint64_t place_ = 0;
};

/// Over interleaved samples that fill `window`.
template <class Number>
Imf::FrameBuffer frame_of(const Number* samples, int channels, const Imath::Box2i& window) {
  const Imf::PixelType type = std::is_same_v<Number, float> ? Imf::FLOAT : Imf::HALF;
  Imf::FrameBuffer frame;
  for (const char name : channel_names(channels)) {
    frame.insert(std::string{name},
                 Imf::Slice::Make(type, samples++, window, channels * sizeof(Number)));
  }
  return frame;
}

template <class Number>
void write_rows(const Image& image, const Layout& layout, Imf::OStream& stream) {
  const int channels = layout.channel_count();
  Imf::Header header(image.width(), image.height());
  header.compression() = Imf::ZIP_COMPRESSION;
  // Kiln's EXR files all have this date. Without it, stored ones would fail `--check`.
  header.insert("capDate", Imf::StringAttribute("1970:01:01 00:00:00"));
  for (const char name : channel_names(channels)) {
    header.channels().insert(std::string{name},
                             Imf::Channel(std::is_same_v<Number, float> ? Imf::FLOAT : Imf::HALF));
  }
  Imf::OutputFile file(stream, header, 0);
  constexpr int band_rows = 64;
  for (int y = 0; y < image.height(); y += band_rows) {
    const Image band = convert_rows(image, y, std::min(band_rows, image.height() - y), layout);
    const float* first = band.row<float>(0);
    const std::vector<Number> samples(first, first + band.texel_count() * channels);
    const Imath::Box2i window({0, y}, {band.width() - 1, y + band.height() - 1});
    file.setFrameBuffer(frame_of(samples.data(), channels, window));
    file.writePixels(band.height());
  }
}

void encode(const Image& image, const Layout& layout, ByteSink& sink) {
  constexpr size_t room_for_tables = size_t{1} << 16;
  MemoryOutput memory(image.texel_count() * layout.texel_bytes() + room_for_tables);
  const bool halves = image.layout().sample == Sample::u8;
  (halves ? write_rows<Imath::half> : write_rows<float>)(image, layout, memory);
  sink.write(memory.bytes());
}

}  // namespace
}  // namespace kiln

extern "C" const kiln::ExrCodec kiln_exr_codec{kiln::decode_exr, kiln::encode};
