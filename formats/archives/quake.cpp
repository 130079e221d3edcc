#include "kiln/formats/archives/readers.hpp"
#include "kiln/formats/bytes/byte_reader.hpp"

// PAK, WAD and the textures in a map: lists of ranges, with nothing packed.
namespace kiln::archives {
namespace {

class RangeList final : public Archive {
 public:
  RangeList(const Region& file, std::string format)
      : Archive(file, std::move(format), Winner::first) {}

  /// The range is checked when it is read, so that a broken one fails alone.
  void add_range(std::string name, uint64_t offset, uint64_t size) {
    add(std::move(name), size, offset);
  }

  using Archive::skip;

 private:
  Packed locate(const Entry& entry) const override {
    return {bytes().part(entry.record, entry.size)};
  }
};

/// A texture has no size of its own in a map. It ends with its last mip, or the colours after that.
uint64_t texture_bytes(const ByteReader& header, bool has_colors) {
  const uint64_t width = header.at<uint32_t>(16);
  const uint64_t height = header.at<uint32_t>(20);
  const uint64_t end = std::max(header.at<uint32_t>(24) + width * height,
                                header.at<uint32_t>(36) + (width / 8) * (height / 8));
  return end + (has_colors ? 2 + 768 : 0);
}

Bytes read_directory(const Region& file, uint64_t offset, uint64_t size, uint64_t record_bytes) {
  const Region directory = file.part(offset, size);
  check_entry_count(size / record_bytes);
  return directory.read_all();
}

}  // namespace

std::unique_ptr<Archive> read_pak(const ArchiveFile& file) {
  const Bytes start = file.bytes.read(0, 12);
  const ByteReader header(start, "the PAK file");
  const Bytes records =
      read_directory(file.bytes, header.at<uint32_t>(4), header.at<uint32_t>(8), 64);
  auto pak = std::make_unique<RangeList>(file.bytes, "pak");
  for (ByteReader reader(records, "the PAK's directory"); reader.remaining() > 0;) {
    std::string name = decode_name(reader.text(56));
    const uint32_t offset = reader.u32();
    pak->add_range(std::move(name), offset, reader.u32());
  }
  return pak;
}

std::unique_ptr<Archive> read_wad(const ArchiveFile& file) {
  constexpr uint64_t record_bytes = 32;
  const Bytes start = file.bytes.read(0, 12);
  const ByteReader header(start, "the WAD file");
  const bool is_wad3 = has_magic(start, "WAD3");
  const Bytes records = read_directory(file.bytes, header.at<uint32_t>(8),
                                       header.at<uint32_t>(4) * record_bytes, record_bytes);
  auto wad = std::make_unique<RangeList>(file.bytes, is_wad3 ? "wad3" : "wad2");
  for (ByteReader reader(records, "the WAD's directory"); reader.remaining() > 0;) {
    const ByteReader record(reader.take(16), "a record");
    const std::string name = decode_name(reader.text(16));
    const auto type = record.at<uint8_t>(12);
    // '@' is a spray in WAD3, and the colour table in WAD2. Quake calls the console's font a
    // texture, though it has no header.
    const bool is_texture =
        is_wad3 ? type == 'C' || type == 'D' || type == '@' : type == 'D' && name != "CONCHARS";
    if (record.at<uint8_t>(13) != 0) {
      wad->skip(name, "it is packed, which no engine reads");
    } else {
      wad->add_range(name + (is_texture ? ".mip" : ".lmp"), record.at<uint32_t>(0),
                     record.at<uint32_t>(4));
    }
  }
  return wad;
}

std::unique_ptr<Archive> read_map_textures(const ArchiveFile& file) {
  constexpr size_t header_bytes = 40;
  const Bytes start = file.bytes.read(0, 28);
  const ByteReader directory(start, "the map's directory");
  const bool is_goldsrc = start[0] == 30;
  auto map = std::make_unique<RangeList>(file.bytes, "bsp");
  if (directory.at<uint32_t>(24) == 0) return map;
  const uint64_t lump_offset = directory.at<uint32_t>(20);
  const Region lump = file.bytes.part(lump_offset, directory.at<uint32_t>(24));
  const uint64_t count = ByteReader(lump.read(0, 4), "the textures").u32();
  const Bytes offsets = read_directory(lump, 4, 4 * count, 4);
  for (ByteReader reader(offsets, "the textures"); reader.remaining() > 0;) {
    const int32_t offset = reader.i32();
    if (offset < 0) continue;  // The compiler did not find it.
    const Bytes fields = lump.read_up_to(offset, header_bytes);
    if (fields.size() < header_bytes) {
      map->skip(fmt::format("texture {}", reader.position() / 4 - 1), "it lies outside its lump");
      continue;
    }
    ByteReader header(fields, "a texture");
    if (header.at<uint32_t>(24) == 0) continue;  // Its texels are in a WAD.
    map->add_range(decode_name(header.text(16)) + ".mip", lump_offset + offset,
                   std::min(texture_bytes(header, is_goldsrc), lump.size() - offset));
  }
  return map;
}

}  // namespace kiln::archives
