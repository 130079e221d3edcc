#include "kiln/tests/samples/archives.hpp"

#include <bzlib.h>
#include <fmt/format.h>
#include <lzma.h>
#include <zlib.h>

#include <stdexcept>

#include "kiln/formats/bytes/byte_reader.hpp"
#include "kiln/formats/bytes/byte_sink.hpp"
#include "kiln/formats/bytes/compression.hpp"
#include "kiln/formats/os/path.hpp"
#include "kiln/tests/samples/map_parts.hpp"

namespace kiln::samples {
namespace {

uint32_t checksum(ByteView bytes) { return crc32_z(0, bytes.data(), bytes.size()); }

uint32_t unix_attributes(const Member& member) {
  return (member.is_link ? 0120777U : 0100644U) << 16;
}

uint64_t size_of(const Member& member) {
  return member.declared_size.value_or(member.bytes.size());
}

void write_field(ByteSink& sink, std::string_view text, size_t size) {
  sink.text(text.substr(0, size));
  sink.fill(size - std::min(size, text.size()));
}

Bytes pack_for_zip(const Bytes& bytes, ZipVariant::Method method) {
  if (method == ZipVariant::deflate) return pack_deflate(bytes);
  if (method == ZipVariant::bzip2) return pack_bzip2(bytes);
  if (method != ZipVariant::lzma) return bytes;
  Bytes packed{9, 20, 5, 0};
  append(packed, pack_lzma(bytes));
  return packed;
}

void add_to_zip(const Member& member, const ZipVariant& variant, Bytes& file, Bytes& directory) {
  const Bytes data = pack_for_zip(member.bytes, variant.method);
  const uint64_t offset = file.size();
  const uint32_t crc = checksum(member.bytes);
  const int flags = (variant.is_streamed ? 8 : 0) | (variant.method == ZipVariant::lzma ? 2 : 0);
  Record local(file, 30);
  local.text(0, "PK\3\4").put<uint16_t>(4, 45, flags, variant.method, 0, 0x21);
  local.put<uint16_t>(26, member.name.size());
  if (!variant.is_streamed) local.put(14, crc, data.size(), size_of(member));
  append(file, bytes_of(member.name));
  append(file, data);
  if (variant.is_streamed) Record(file, 16).put(0, 0x08074B50, crc, data.size(), size_of(member));

  Bytes extra = member.zip_extra;
  Record central(directory, 46);
  central.text(0, "PK\1\2")
      .put<uint16_t>(4, variant.from_dos ? 20 : 0x314, 45, flags, variant.method, 0, 0x21)
      .put(16, crc, data.size(), size_of(member))
      .put(38, variant.from_dos ? 0 : unix_attributes(member), offset);
  if (variant.zip64) {
    central.put(20, -1, -1).put(42, -1);
    Record(extra, 28).put<uint16_t>(0, 1, 24).put<uint64_t>(4, size_of(member), data.size(),
                                                            offset);
  }
  central.put<uint16_t>(28, member.name.size(), extra.size());
  append(directory, bytes_of(member.name));
  append(directory, extra);
}

/// 7z's numbers have a variable length, of which this is the longest.
void write_number(ByteSink& sink, uint64_t number) {
  sink.u8(0xFF);
  sink.u64(number);
}

void write_property(ByteSink& sink, uint8_t id, ByteView bytes) {
  sink.u8(id);
  write_number(sink, bytes.size());
  sink.write(bytes);
}

struct SolidBlock {
  std::vector<const Member*> members;
  Bytes packed;
};

void write_7z_streams(const std::vector<SolidBlock>& blocks, ByteSink& header) {
  header.write(Bytes{4, 6, 0});  // The main streams, their packed form, from offset 0.
  write_number(header, blocks.size());
  header.u8(9);
  for (const SolidBlock& block : blocks) write_number(header, block.packed.size() - 5);
  header.write(Bytes{0, 7, 11});  // How they unpack.
  write_number(header, blocks.size());
  header.u8(0);
  for (const SolidBlock& block : blocks) {
    header.write(Bytes{1, 0x23, 3, 1, 1, 5});  // One coder, LZMA, with five bytes of properties.
    header.write(ByteView(block.packed).first(5));
  }
  header.u8(12);
  for (const SolidBlock& block : blocks) {
    uint64_t size = 0;
    for (const Member* member : block.members) size += size_of(*member);
    write_number(header, size);
  }
  header.write(Bytes{0, 8, 13});  // The members of each: their count, sizes and checksums.
  for (const SolidBlock& block : blocks) write_number(header, block.members.size());
  header.u8(9);
  for (const auto& [members, packed] : blocks) {
    for (size_t i = 0; i + 1 < members.size(); ++i) write_number(header, size_of(*members[i]));
  }
  header.write(Bytes{10, 1});
  for (const SolidBlock& block : blocks) {
    for (const Member* member : block.members) header.u32(checksum(member->bytes));
  }
  header.write(Bytes{0, 0});
}

void write_7z_files(const Members& members, ByteSink& header) {
  Bytes is_empty(divide_up<size_t>(members.size(), 8));
  size_t empty_count = 0;
  MemorySink names;
  MemorySink attributes;
  names.u8(0);
  attributes.write(Bytes{1, 0});
  for (size_t i = 0; i < members.size(); ++i) {
    if (members[i].bytes.empty()) {
      is_empty[i / 8] |= 0x80 >> i % 8;
      ++empty_count;
    }
    names.write(bytes_of(Path(members[i].name).u16string()));
    names.u16(0);
    attributes.u32(unix_attributes(members[i]) | 0x8000);
  }
  header.u8(5);
  write_number(header, members.size());
  if (empty_count > 0) {
    write_property(header, 14, is_empty);
    write_property(header, 15, Bytes(divide_up<size_t>(empty_count, 8), 0xFF));  // No folders.
  }
  write_property(header, 17, names.bytes());
  write_property(header, 21, attributes.bytes());
  header.u8(0);
}

}  // namespace

Bytes zip_archive(const Members& members, const ZipVariant& variant) {
  Bytes file;
  Bytes directory;
  for (const Member& member : members) add_to_zip(member, variant, file, directory);
  const size_t offset = file.size();
  const size_t count = members.size();
  append(file, directory);
  if (variant.zip64) {
    const size_t end = file.size();
    Record(file, 56)
        .text(0, "PK\6\6")
        .put(4, 44)
        .put<uint64_t>(24, count, count, directory.size(), offset);
    Record(file, 20).text(0, "PK\6\7").put<uint64_t>(8, end).put(16, 1);
  }
  Record end(file, 22);
  end.text(0, "PK\5\6").put<uint16_t>(8, count, count).put(12, directory.size(), offset);
  end.put<uint16_t>(20, variant.comment.size());
  if (variant.zip64) end.put(8, -1, -1, -1);
  append(file, bytes_of(variant.comment));
  return file;
}

Bytes seven_zip_archive(const Members& members, size_t per_block) {
  std::vector<SolidBlock> blocks;
  for (const Member& member : members) {
    if (member.bytes.empty()) continue;
    if (blocks.empty() || blocks.back().members.size() == per_block) blocks.emplace_back();
    blocks.back().members.push_back(&member);
    append(blocks.back().packed, member.bytes);
  }
  Bytes file(32);
  for (SolidBlock& block : blocks) {
    block.packed = pack_lzma(block.packed);
    append(file, ByteView(block.packed).subspan(5));
  }
  MemorySink header;
  header.u8(1);
  if (!blocks.empty()) write_7z_streams(blocks, header);
  write_7z_files(members, header);
  header.u8(0);

  Bytes start;
  Record fields(start, 32);
  fields.text(0, "7z\xBC\xAF\x27\x1C").put<uint8_t>(7, 4);
  fields.put<uint64_t>(12, file.size() - 32, header.size()).put(28, checksum(header.bytes()));
  fields.put(8, checksum(ByteView(start).subspan(12)));
  std::ranges::copy(start, file.begin());
  append(file, header.bytes());
  return file;
}

Bytes pak_archive(const Members& members) {
  Bytes file;
  Record header(file, 12);
  MemorySink directory;
  for (const Member& member : members) {
    write_field(directory, member.name, 56);
    directory.u32(file.size());
    directory.u32(member.bytes.size());
    append(file, member.bytes);
  }
  header.text(0, "PACK").put(4, file.size(), directory.size());
  append(file, directory.bytes());
  return file;
}

Bytes wad_archive(const Members& members, int version) {
  Bytes file;
  Record header(file, 12);
  MemorySink directory;
  for (const Member& member : members) {
    const char texture_type = version == 2 ? 'D' : 'C';
    directory.u32(file.size());
    directory.u32(member.bytes.size());
    directory.u32(member.bytes.size());
    directory.u32(member.name.ends_with(".mip") ? texture_type : 'B');
    write_field(directory, member.name.substr(0, member.name.rfind('.')), 16);
    append(file, member.bytes);
  }
  header.text(0, version == 2 ? "WAD2" : "WAD3").put(4, members.size(), file.size());
  append(file, directory.bytes());
  return file;
}

Members vpk_files(const std::string& stem, const Members& members, const VpkVariant& variant) {
  std::vector<Bytes> parts(std::max(variant.parts, 1));
  MemorySink tree;
  const auto write_string = [&](const std::string& text) {
    tree.text(text.empty() ? " " : text);
    tree.u8(0);
  };
  for (size_t i = 0; i < members.size(); ++i) {
    const Path name = members[i].name;
    const ByteView bytes = members[i].bytes;
    const size_t preload = std::min(variant.preload, bytes.size());
    Bytes& part = parts[i % parts.size()];
    write_string(extension_of(name));
    write_string(name.parent_path());
    write_string(name.stem());
    tree.u32(checksum(bytes));
    tree.u16(preload);
    tree.u16(variant.parts == 0 ? 0x7FFF : i % parts.size());
    tree.u32(part.size());
    tree.u32(bytes.size() - preload);
    tree.u16(0xFFFF);
    tree.write(bytes.first(preload));
    tree.fill(2);  // No more names in the folder, nor folders for the extension.
    append(part, bytes.subspan(preload));
  }
  tree.u8(0);

  Bytes file;
  Record(file, variant.version == 1 ? 12 : 28).put(0, 0x55AA1234, variant.version, tree.size());
  append(file, tree.bytes());
  if (variant.parts == 0) append(file, parts[0]);
  Members files{{stem + (variant.parts == 0 ? ".vpk" : "_dir.vpk"), file}};
  for (int i = 0; i < variant.parts; ++i) {
    files.emplace_back(fmt::format("{}_{:03}.vpk", stem, i), parts[i]);
  }
  return files;
}

Bytes pack_bzip2(ByteView bytes) {
  std::string source(text_of(bytes));
  unsigned size = 2 * source.size() + 600;
  Bytes packed(size);
  if (BZ2_bzBuffToBuffCompress(reinterpret_cast<char*>(packed.data()), &size, source.data(),
                               source.size(), 9, 0, 0) != BZ_OK) {
    throw std::runtime_error("bzip2 failed");
  }
  packed.resize(size);
  return packed;
}

Bytes pack_lzma(ByteView bytes) {
  lzma_options_lzma options{.mode = LZMA_MODE_FAST, .mf = LZMA_MF_HC4};
  lzma_lzma_preset(&options, 0);
  const std::array<lzma_filter, 2> filters{{{LZMA_FILTER_LZMA1, &options}, {LZMA_VLI_UNKNOWN}}};
  Bytes packed(2 * bytes.size() + 64);
  size_t size = 5;
  if (lzma_properties_encode(filters.data(), packed.data()) != LZMA_OK ||
      lzma_raw_buffer_encode(filters.data(), nullptr, bytes.data(), bytes.size(), packed.data(),
                             &size, packed.size()) != LZMA_OK) {
    throw std::runtime_error("LZMA failed");
  }
  packed.resize(size);
  return packed;
}

Bytes with_embedded_zip(Bytes map, ByteView zip, bool l4d2_order) {
  Bytes entry;
  Record(entry, 16, has_magic(map, "PSBV") ? std::endian::big : std::endian::little)
      .put(l4d2_order ? 4 : 0, map.size(), zip.size());
  std::ranges::copy(entry, &map[8 + 40 * 16]);
  append(map, zip);
  return map;
}

Bytes with_textures(Bytes map, const std::vector<Bytes>& textures) {
  Bytes lump;
  Record offsets(lump, 4 + 4 * textures.size());
  offsets.put(0, textures.size());
  for (size_t i = 0; i < textures.size(); ++i) {
    offsets.put(4 + 4 * i, textures[i].empty() ? -1 : std::ssize(lump));
    append(lump, textures[i]);
  }
  Bytes entry;
  Record(entry, 8).put(0, map.size(), lump.size());
  std::ranges::copy(entry, &map[4 + 2 * 8]);
  append(map, lump);
  return map;
}

}  // namespace kiln::samples
