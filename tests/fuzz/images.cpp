#include <libdeflate.h>

#include "kiln/formats/bytes/byte_reader.hpp"
#include "kiln/formats/bytes/compression.hpp"
#include "kiln/formats/gpu/dds.hpp"
#include "kiln/formats/gpu/ktx1.hpp"
#include "kiln/formats/gpu/ktx2.hpp"
#include "kiln/formats/gpu/texel_decoder.hpp"
#include "kiln/formats/gpu/texel_encoder.hpp"
#include "kiln/formats/gpu/vtf.hpp"
#include "kiln/formats/images/bmp.hpp"
#include "kiln/formats/images/codecs.hpp"
#include "kiln/formats/images/indexed.hpp"
#include "kiln/formats/textures/write_texture.hpp"
#include "kiln/tests/fuzz/targets.hpp"
#include "kiln/tests/samples/foreign_images.hpp"
#include "kiln/tests/samples/legacy_textures.hpp"
#include "kiln/tests/samples/skies.hpp"
#include "kiln/tests/samples/textures.hpp"

namespace kiln::fuzz {
namespace {

Bytes file_of(const Texture& texture, const EncodeOptions& options) {
  MemorySink sink;
  write_texture(texture, options, sink);
  return std::move(sink).take();
}

Seeds pictures(Container container) {
  Seeds seeds;
  for (const Image& image : {samples::brick_albedo(8), samples::dirt(8), samples::fence(8),
                             samples::sunny_sky(4), samples::sunny_sky(16)}) {
    seeds.push_back(file_of(Texture(image), {container}));
  }
  return seeds;
}

/// The layouts that Kiln does not write.
Seeds foreign_textures(Container container) {
  using namespace samples;
  const Bytes texels(32, 1);
  if (container == Container::ktx2) {
    return {ktx2_file(2, {{15, 4}, {2, 4}, {1, 4}, {0, 4}}, {1, 2}),
            ktx2_file(17, {{0x40, 8, 127}, {0x41, 8, 127}}, {1, 2})};
  }
  if (container == Container::ktx) {
    return {ktx_file({0x1401, 0x190A, 0x190A, 3, 3}, texels),
            ktx_file({0, 0, 0x93B5, 9, 5}, texels),
            ktx_file({0x8363, 0x1907, 0x1907, 3, 3, 2, std::endian::big}, texels)};
  }
  return {dds_file({0x40, "", 24, {0xFF0000, 0xFF00, 0xFF}, 0, 0, 3, 2, 12, 2}, texels),
          dds_file({0x80000, "", 16, {0xFF, 0xFF00}}, texels),
          dds_file({0x21, "", 16}, Bytes(1026, 1)),
          dds_file({4, "RXGB"}, texels),
          dds_file({4, "YUY2", 0, {}, 0, 0, 3}, texels),
          dds_file({.dxgi = 66, .width = 9}, texels)};
}

Seeds bitmaps() {
  using samples::bmp_file;
  const Bytes palette{1, 2, 3, 0, 4, 5, 6, 0, 7, 8, 9, 0};
  const Bytes runs{5, 1, 0, 0, 0, 3, 2, 1, 2, 0, 0, 2, 1, 0, 9, 2, 0, 1};
  return {bmp_file({24, 0, 2, -2}, runs),
          bmp_file({64, 0, 2}, runs),
          bmp_file({32, 3, 2, 2, 108, {0xFF00, 0xFF, 0xFF000000, 0xFF0000}}, runs),
          bmp_file({1, 0, 9, 2, 12, {}, palette}, runs),
          bmp_file({8, 1, 5, 2, 40, {}, palette}, runs),
          bmp_file({4, 2, 6, 1, 40, {}, palette}, {3, 0x12, 0, 3, 0x02, 0x10}),
          bmp_file({24, 4, 2, 1, 64}, {2, 1, 2, 3, 0, 1})};
}

void parse_bmp(ByteView input) {
  Warnings warnings;
  decode_bmp(input, warnings);
}

Seeds gpu_textures(Container container) {
  Texture flat(samples::fence(8));
  flat.levels.push_back({samples::fence(4)});
  flat.metadata["kiln.note"] = "text";
  Seeds seeds = foreign_textures(container);
  for (const std::string& name : writable_format_names()) {
    const PixelFormat& format = pixel_format(name);
    if (format.is_universal() && container != Container::ktx2) continue;
    for (const DdsHeader header : {DdsHeader::dx10, DdsHeader::legacy}) {
      if (container == Container::dds ? dds_can_hold(format, header) : header == DdsHeader::dx10) {
        seeds.push_back(file_of(flat, {container, &format, false, header}));
      }
    }
  }
  for (const Shape shape : {Shape::cube, Shape::volume, Shape::array}) {
    Texture stack;
    stack.shape = shape;
    stack.levels.emplace_back(6, samples::fence(4));
    seeds.push_back(file_of(stack, {container}));
  }
  if (container == Container::ktx2) seeds.push_back(file_of(flat, {container, nullptr, true}));
  return seeds;
}

/// Every decoder of Kiln's own takes the same bytes, as a row of blocks that overhangs its image.
void parse_blocks(ByteView input) {
  for (const char* name :
       {"bc1", "bc1a", "bc2", "bc3", "bc4", "bc4s", "bc5", "bc5s", "bc6h", "bc6hs", "bc7", "etc2",
        "etc2a1", "etc2a", "eac-r", "eac-rs", "eac-rg", "eac-rgs", "uastc"}) {
    const PixelFormat& format = pixel_format(name);
    const int count = static_cast<int>(input.size()) / format.block_bytes;
    ByteReader blocks(input, "the input");
    TexelDecoder({format}).read(blocks, 4 * count - count % 4, 4 - count % 3);
  }
}

Seeds block_rows() {
  const Image picture = samples::brick_normals(16);
  MemorySink blocks;
  TexelEncoder(pixel_format("uastc"), picture.layout()).write(picture, blocks);
  return {std::move(blocks).take()};
}

Seeds vtf_textures() {
  using Packing = samples::VtfVariant::Packing;
  Seeds seeds;
  for (samples::VtfVariant variant :
       std::initializer_list<samples::VtfVariant>{{.minor_version = 1, .frames = 2},
                                                  {.minor_version = 2, .depth = 2},
                                                  {.minor_version = 4, .format = 13, .levels = 2},
                                                  {.minor_version = 5, .faces = 6},
                                                  {.minor_version = 6, .packing = Packing::deflate},
                                                  {.minor_version = 6, .packing = Packing::zstd},
                                                  {.is_xbox = true}}) {
    variant.width = variant.height = 4;
    const size_t face_bytes = variant.format == 0 ? 64 * variant.depth : 8;
    seeds.push_back(vtf_texture(variant, [&](int, int, int) { return Bytes(face_bytes, 90); }));
  }
  return seeds;
}

/// A sound PNG around a width, a bit depth, a colour type and filtered rows. Checksums keep changes
/// to a whole file from reaching the filters.
void parse_png_rows(ByteView input) {
  ByteReader reader(input, "the input");
  const uint32_t width = 1 + reader.u8();
  const uint8_t depth = reader.u8() % 2 == 0 ? 8 : 16;
  const uint32_t channels = 1 + reader.u8() % 4;
  const size_t row_bytes = 1 + width * channels * depth / 8;
  const auto height = static_cast<uint32_t>(reader.remaining() / row_bytes);
  const ByteView rows = reader.take(height * row_bytes);

  MemorySink file;
  const auto add_chunk = [&](const MemorySink& chunk) {
    file.number<uint32_t>(chunk.size() - 4, std::endian::big);
    file.write(chunk.bytes());
    file.number(crc32_of(chunk.bytes()), std::endian::big);
  };
  MemorySink header;
  header.text("IHDR");
  for (const uint32_t side : {width, height}) header.number(side, std::endian::big);
  header.write(Bytes{depth, Bytes{0, 4, 2, 6}[channels - 1], 0, 0, 0});
  MemorySink texels;
  texels.text("IDAT\x78\x01");
  texels.write(pack_deflate(rows));
  texels.number(libdeflate_adler32(1, rows.data(), rows.size()), std::endian::big);
  MemorySink end;
  end.text("IEND");
  file.text("\x89PNG\r\n\x1A\n");
  for (const MemorySink* chunk : {&header, &texels, &end}) add_chunk(*chunk);
  decode_png(file.bytes());
}

void parse_legacy_texture(ByteView input) {
  const IndexedImage image =
      parse_indexed(input, indexed_container(input) == "wal" ? "wal" : "mip");
  paint(image, image.colors.value_or(ColorTable()));
  paint_glow(image, ColorTable());
}

Seeds legacy_textures() {
  Bytes indices(64, 255);
  indices[9] = 240;
  return {samples::mip_texture("{grate", 8, indices),
          samples::mip_texture("{grate", 8, indices, samples::color_table(0)),
          samples::wal_texture("e1u1/grate", 8, indices)};
}

}  // namespace

Targets image_targets() {
  return {
      {"png", decode_png, [] { return pictures(Container::png); }},
      {"png-rows", parse_png_rows, [] { return Seeds{Bytes(99, 1), Bytes(99, 3), Bytes(99, 4)}; }},
      {"tga", [](ByteView input) { looks_like_tga(input) ? decode_tga(input) : Image(); },
       [] { return pictures(Container::tga); }},
      {"bmp", parse_bmp, bitmaps},
      {"hdr", decode_radiance, [] { return pictures(Container::hdr); }},
      {"pcx",
       [](ByteView input) {
         if (looks_like_pcx(input)) decode_pcx(input);
         decode_color_table(input);
       },
       [] { return Seeds{samples::color_map(samples::color_table(0)), samples::color_table(0)}; }},
      {"ktx2", decode_ktx2, [] { return gpu_textures(Container::ktx2); }},
      {"ktx", decode_ktx1, [] { return gpu_textures(Container::ktx); }},
      {"dds", decode_dds, [] { return gpu_textures(Container::dds); }},
      {"blocks", parse_blocks, block_rows},
      {"vtf", decode_vtf, vtf_textures},
      {"mip-wal", parse_legacy_texture, legacy_textures},
  };
}

}  // namespace kiln::fuzz
