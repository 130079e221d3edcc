#include "kiln/tests/samples/legacy_textures.hpp"

#include <zlib.h>

#include "kiln/formats/bytes/compression.hpp"
#include "kiln/tests/samples/archives.hpp"
#include "kiln/tests/samples/map_parts.hpp"

namespace kiln::samples {
namespace {

Bytes indexed_texture(std::string_view name, size_t name_bytes, size_t header_bytes, int width,
                      ByteView indices) {
  const int height = static_cast<int>(indices.size()) / width;
  Bytes file;
  Record header(file, header_bytes);
  header.text(0, name).put(name_bytes, width, height);
  for (size_t level = 0; level < 4; ++level) {
    header.put(name_bytes + 8 + 4 * level, file.size());
    for (int y = 0; y < height; y += 1 << level) {
      for (int x = 0; x < width; x += 1 << level) file.push_back(indices[y * width + x]);
    }
  }
  return file;
}

Bytes pack_face(const Bytes& face, VtfVariant::Packing packing) {
  if (packing == VtfVariant::Packing::none) return face;
  if (packing == VtfVariant::Packing::zstd) {
    return pack_zstd(face.size(), [&](ByteSink& sink) { sink.write(face); });
  }
  uLongf size = compressBound(face.size());
  Bytes packed(size);
  compress(packed.data(), &size, face.data(), face.size());
  packed.resize(size);
  return packed;
}

Bytes xbox_file(const VtfVariant& variant, uint32_t flags, ByteView images) {
  const Bytes stream = pack_lzma(images);
  Bytes file;
  Record(file, 68, std::endian::big)
      .text(0, "VTFX")
      .put(4, 0x360, 8, 68, flags | (variant.levels == 1 ? 0x100 : 0))
      .put<uint16_t>(20, variant.width, variant.height, variant.depth, variant.frames, 0, 1)
      .put(48, variant.format, 0, stream.size() + 12, 0x30000000, 68);
  Record(file, 12).text(0, "LZMA").put(4, images.size(), stream.size() - 5);
  append(file, stream);
  return file;
}

}  // namespace

Bytes color_table(uint8_t blue) {
  Bytes table;
  for (int i = 0; i < 256; ++i) Record(table, 3).put<uint8_t>(0, i, 255 - i, blue);
  return table;
}

Bytes color_map(ByteView table) {
  Bytes file;
  Record(file, 128).put<uint8_t>(0, 10, 5, 1, 8).put<uint16_t>(8, 1).put<uint8_t>(65, 1, 2);
  append(file, Bytes{0, 0, 12});  // Two pixels, and the mark before the colours.
  append(file, table);
  return file;
}

Bytes mip_texture(std::string_view name, int width, ByteView indices, ByteView table) {
  Bytes file = indexed_texture(name, 16, 40, width, indices);
  if (table.empty()) return file;
  Record(file, 2).put<uint16_t>(0, table.size() / 3);
  append(file, table);
  file.resize(file.size() + 2);
  return file;
}

Bytes wal_texture(std::string_view name, int width, ByteView indices) {
  return indexed_texture(name, 32, 100, width, indices);
}

Bytes vtf_texture(const VtfVariant& variant, const std::function<Bytes(int, int, int)>& face) {
  Bytes images;
  Bytes sizes;
  for (int level = variant.levels - 1; level >= 0; --level) {
    for (int i = 0; i < variant.frames * variant.faces; ++i) {
      const Bytes stored =
          pack_face(face(level, i / variant.faces, i % variant.faces), variant.packing);
      Record(sizes, 4).put(0, stored.size());
      append(images, stored);
    }
  }
  const uint32_t flags = variant.flags | (variant.faces > 1 ? 0x4000 : 0);
  if (variant.is_xbox) return xbox_file(variant, flags, images);

  const int minor = variant.minor_version;
  const bool is_packed = variant.packing != VtfVariant::Packing::none;
  const int resources = minor < 3 ? 0 : 2 + static_cast<int>(is_packed);
  const size_t header_bytes = minor < 2 ? 64 : 80 + 8 * resources;
  Bytes file;
  Record header(file, header_bytes);
  header.text(0, "VTF").put(4, 7, minor, header_bytes);
  header.put<uint16_t>(16, variant.width, variant.height).put(20, flags, variant.frames);
  header.put(52, variant.format).put<uint8_t>(56, variant.levels);
  header.put(57, 13).put<uint8_t>(61, 4, 2);
  file.resize(file.size() + 8, 0xEE);  // The thumbnail, one block of DXT1.
  if (is_packed) {
    header.text(96, "AXC").put(100, file.size());
    const int method = variant.packing == VtfVariant::Packing::zstd ? 93 : 0;
    Record(file, 8).put(0, 4 + sizes.size()).put<int16_t>(4, 6, method);
    append(file, sizes);
  }
  if (minor >= 2) header.put<uint16_t>(63, variant.depth);
  if (minor >= 3) header.put(68, resources).put(80, 1, header_bytes, 0x30, file.size());
  append(file, images);
  return file;
}

}  // namespace kiln::samples
