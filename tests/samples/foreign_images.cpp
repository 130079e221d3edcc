#include "kiln/tests/samples/foreign_images.hpp"

#include <algorithm>

#include "kiln/formats/bytes/byte_sink.hpp"

namespace kiln::samples {
namespace {

void words(ByteSink& sink, std::initializer_list<uint32_t> values,
           std::endian order = std::endian::little) {
  for (const uint32_t value : values) sink.number(value, order);
}

void attribute(ByteSink& sink, std::string_view name, std::string_view type, ByteView value) {
  for (const std::string_view text : {name, type}) {
    sink.text(text);
    sink.u8(0);
  }
  sink.u32(static_cast<uint32_t>(value.size()));
  sink.write(value);
}

}  // namespace

Bytes dds_file(const DdsFile& file, const Bytes& texels) {
  MemorySink sink;
  sink.text("DDS ");
  words(sink, {124, file.pitch != 0 ? 0x2100FU : 0x21007U, file.height, file.width, file.pitch, 0,
               file.levels});
  sink.fill(44);
  words(sink, {32, file.dxgi != 0 ? 4 : file.flags});
  std::string code = file.dxgi != 0 ? "DX10" : file.four_cc;
  code.resize(4);
  sink.text(code);
  sink.u32(file.bits);
  sink.write(bytes_of(file.masks));
  words(sink, {0x1000, file.is_cube ? 0xFE00U : 0, 0, 0, 0});
  if (file.dxgi != 0) {
    words(sink, {file.dxgi, 3, file.is_cube ? 4U : 0, file.layers, file.alpha_mode});
  }
  sink.write(texels);
  return std::move(sink).take();
}

Bytes ktx_file(const KtxFile& file, const Bytes& texels) {
  MemorySink sink;
  sink.text("\xABKTX 11\xBB\r\n\x1A\n");
  words(sink,
        {0x04030201, file.type, file.type_bytes, file.format, file.internal_format, file.format,
         file.width, file.height, 0, 0, 1, 1, 0, static_cast<uint32_t>(texels.size())},
        file.order);
  sink.write(texels);
  return std::move(sink).take();
}

Bytes ktx2_file(uint32_t vk_format, const std::vector<Ktx2Sample>& samples, const Bytes& texel) {
  const auto block = static_cast<uint32_t>(24 + 16 * samples.size());
  const auto size = static_cast<uint32_t>(texel.size());
  MemorySink sink;
  sink.text("\xABKTX 20\xBB\r\n\x1A\n");
  words(sink, {vk_format, 1, 1, 1, 0, 0, 1, 1, 0, 104, 4 + block, 0, 0, 0, 0, 0, 0});
  words(sink, {108 + block, 0, size, 0, size, 0});
  words(sink, {4 + block, 0, 2 | block << 16, 0x010101, 0, size, 0});
  uint32_t offset = 0;
  for (const auto& [channel, bits, upper] : samples) {
    words(sink, {offset | (bits - 1) << 16 | channel << 24, 0, 0, upper});
    offset += bits;
  }
  sink.write(texel);
  return std::move(sink).take();
}

Bytes bmp_file(const BmpFile& file, const Bytes& texels) {
  const bool is_core = file.header_bytes == 12;
  MemorySink header;
  header.u32(file.header_bytes);
  for (const int32_t side : {file.width, file.height}) {
    is_core ? header.u16(static_cast<uint16_t>(side)) : header.number(side);
  }
  header.u16(1);
  header.u16(file.bits);
  if (!is_core) words(header, {file.compression, 0, 0, 0, 0, 0});
  header.write(bytes_of(file.masks));
  header.fill(std::max<size_t>(file.header_bytes, header.size()) - header.size());
  header.write(file.palette);

  const auto start = static_cast<uint32_t>(14 + header.size());
  MemorySink sink;
  sink.text("BM");
  words(sink, {start + static_cast<uint32_t>(texels.size()), 0, start});
  sink.write(header.bytes());
  sink.write(texels);
  return std::move(sink).take();
}

Bytes exr_file(const ExrFile& file, std::vector<ExrChannel> channels) {
  std::ranges::sort(channels, {}, &ExrChannel::name);
  MemorySink list;
  for (const ExrChannel& channel : channels) {
    list.text(channel.name);
    list.u8(0);
    const auto sampling = static_cast<uint32_t>(channel.sampling);
    words(list, {2, 0, sampling, sampling});
  }
  list.u8(0);
  const std::array window{0, 0, file.width - 1, file.height - 1};
  MemorySink sink;
  words(sink, {0x01312F76, 2});
  attribute(sink, "channels", "chlist", list.bytes());
  attribute(sink, "compression", "compression", Bytes{file.compression});
  attribute(sink, "dataWindow", "box2i", bytes_of(window));
  attribute(sink, "displayWindow", "box2i", bytes_of(window));
  attribute(sink, "lineOrder", "lineOrder", Bytes{0});
  attribute(sink, "pixelAspectRatio", "float", bytes_of(std::array{1.0F}));
  attribute(sink, "screenWindowCenter", "v2f", Bytes(8));
  attribute(sink, "screenWindowWidth", "float", bytes_of(std::array{1.0F}));
  if (file.is_cube) attribute(sink, "envmap", "envmap", Bytes{1});
  if (!file.chromaticities.empty()) {
    attribute(sink, "chromaticities", "chromaticities", bytes_of(file.chromaticities));
  }
  sink.u8(0);

  const uint64_t start = sink.size() + uint64_t{8} * file.height;
  MemorySink rows;
  for (int y = 0; y < file.height; ++y) {
    std::vector<float> row;
    for (const ExrChannel& channel : channels) {
      for (int x = 0; x < file.width && y % channel.sampling == 0; x += channel.sampling) {
        row.push_back(channel.value(x, y));
      }
    }
    sink.number<uint64_t>(start + rows.size());
    words(rows, {static_cast<uint32_t>(y), static_cast<uint32_t>(4 * row.size())});
    rows.write(bytes_of(row));
  }
  sink.write(rows.bytes());
  return std::move(sink).take();
}

}  // namespace kiln::samples
