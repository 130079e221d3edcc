#include "kiln/core/text.hpp"
#include "kiln/formats/archives/readers.hpp"
#include "kiln/formats/bsp/lumps.hpp"

// Valve's VPK, and the zip in a map.
namespace kiln::archives {
namespace {

class Vpk final : public Archive {
 public:
  explicit Vpk(const ArchiveFile& file)
      : Archive(file.bytes, "vpk", Winner::first),
        stem_(Path(file.name).stem()),
        open_neighbour_(file.open_neighbour) {
    if (fold_case(stem_).ends_with("_dir")) stem_.resize(stem_.size() - 4);
    const Bytes start = file.bytes.read(0, 12);
    const ByteReader header(start, "the VPK file");
    const auto version = header.at<uint32_t>(4);
    if (version != 1 && version != 2) {
      fail(ErrorKind::unsupported, "version {:#x} of VPK is unknown; Kiln reads 1 and 2", version);
    }
    tree_offset_ = version == 1 ? 12 : 28;
    const Bytes tree = file.bytes.read(tree_offset_, header.at<uint32_t>(8));
    data_offset_ = tree_offset_ + tree.size();
    read_tree({tree, "the VPK's directory"});
  }

  std::optional<std::string> part_of(const Entry& entry) const override {
    const Record& record = records_[entry.record];
    if (record.part == this_file || record.size == 0) return std::nullopt;
    return fmt::format("{}_{:03}.vpk", stem_, record.part);
  }

 private:
  static constexpr uint16_t this_file = 0x7FFF;

  /// An entry starts with its preload bytes, which lie in the directory.
  struct Record {
    uint32_t crc = 0;
    uint16_t preload_size = 0;
    uint16_t part = 0;
    uint32_t offset = 0;
    uint32_t size = 0;
    uint64_t preload_offset = 0;
  };

  /// Calls `visit` for each string up to an empty one. A single space stands for no text.
  template <class Visit>
  static void for_each_string(ByteReader& tree, Visit&& visit) {
    for (;;) {
      const std::string_view rest = text_of(tree.view(tree.position(), tree.remaining()));
      const std::string_view text = tree.text(std::min(rest.find('\0'), rest.size()) + 1);
      if (text.empty()) return;
      visit(text == " " ? std::string_view() : text);
    }
  }

  void read_tree(ByteReader tree) {
    for_each_string(tree, [&](std::string_view extension) {
      for_each_string(tree, [&](std::string_view folder) {
        for_each_string(tree, [&](std::string_view stem) {
          Record record{tree.u32(), tree.u16(), tree.u16(), tree.u32(), tree.u32()};
          if (tree.u16() != 0xFFFF) {
            fail(ErrorKind::invalid, "the VPK's directory is damaged at '{}'", decode_name(stem));
          }
          record.preload_offset = tree_offset_ + tree.position();
          tree.skip(record.preload_size);
          add(decode_name(fmt::format("{}{}{}{}{}", folder, folder.empty() ? "" : "/", stem,
                                      extension.empty() ? "" : ".", extension)),
              uint64_t{record.preload_size} + record.size, records_.size());
          records_.push_back(record);
        });
      });
    });
  }

  Region body_of(const Entry& entry) const {
    const Record& record = records_[entry.record];
    if (const std::optional<std::string> part = part_of(entry)) {
      const Region file = open_neighbour_(*part);
      return concerning(*part, [&] { return file.part(record.offset, record.size); });
    }
    return bytes().part(record.size == 0 ? 0 : data_offset_ + record.offset, record.size);
  }

  Packed locate(const Entry& entry) const override {
    const Record& record = records_[entry.record];
    const Region body = body_of(entry);
    if (record.preload_size == 0) return {.bytes = body, .crc = record.crc};
    Bytes whole = bytes().read(record.preload_offset, record.preload_size);
    const Bytes rest = body.read_all();
    whole.insert(whole.end(), rest.begin(), rest.end());
    return {.bytes = Region(std::move(whole)), .crc = record.crc};
  }

  std::string stem_;
  std::function<Region(const std::string&)> open_neighbour_;
  uint64_t tree_offset_ = 0;
  uint64_t data_offset_ = 0;
  std::vector<Record> records_;
};

}  // namespace

std::unique_ptr<Archive> read_vpk(const ArchiveFile& file) { return std::make_unique<Vpk>(file); }

std::unique_ptr<Archive> read_map_files(const ArchiveFile& file) {
  constexpr size_t header_bytes = 1036;
  constexpr size_t files_record = 8 + 40 * 16;
  const Bytes start = file.bytes.read(0, header_bytes);
  ByteReader header(start, "the map's directory",
                    has_magic(start, "PSBV") ? std::endian::big : std::endian::little);
  // Left 4 Dead 2 puts a lump's version before its offset, and no lump starts inside the header.
  const bool is_shifted =
      header.at<uint32_t>(files_record) < header_bytes && header.at<uint32_t>(files_record + 8) > 0;
  header.seek(files_record + (is_shifted ? 4 : 0));
  const uint32_t offset = header.u32();
  const uint32_t size = header.u32();
  return concerning("lump 40 (embedded files)", [&] {
    Region lump = file.bytes.part(size == 0 ? 0 : offset, size);
    if (has_magic(lump.read_up_to(0, 4), "LZMA")) lump = Region(bsp::unpack_lump(lump.read_all()));
    return read_embedded_zip(lump);
  });
}

}  // namespace kiln::archives
