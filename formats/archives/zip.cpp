#include "kiln/formats/archives/readers.hpp"
#include "kiln/formats/archives/zip_records.hpp"
#include "kiln/formats/bytes/byte_reader.hpp"

namespace kiln::archives {
namespace {

constexpr size_t local_bytes = 30;
constexpr size_t central_bytes = 46;
constexpr size_t end_bytes = 22;
constexpr size_t locator_bytes = 20;
constexpr size_t end64_bytes = 56;
constexpr uint64_t max_directory_bytes = uint64_t{256} << 20;

struct Directory {
  uint64_t offset = 0;
  uint64_t size = 0;
  /// What stands before the zip, such as a program that unpacks it. Offsets do not count it.
  uint64_t lead = 0;
  std::string comment;
};

/// What the end record at `end` says, if a directory lies there.
std::optional<Directory> directory_before(const Region& file, uint64_t end) {
  Bytes bytes = file.read(end, end_bytes);
  ByteReader record(bytes, "the zip's end record");
  Directory directory{record.at<uint32_t>(16), record.at<uint32_t>(12)};
  const auto disk = record.at<uint16_t>(4);
  const bool ends_file = end + end_bytes + record.at<uint16_t>(20) == file.size();
  if (ends_file && disk != 0 && disk != UINT16_MAX) {
    fail(ErrorKind::unsupported, "the zip is split over several files; join them");
  }
  if (end >= end64_bytes + locator_bytes) {
    bytes = file.read(end - locator_bytes - end64_bytes, end64_bytes + locator_bytes);
    if (has_magic(bytes, "PK\6\6") && has_magic(bytes, "PK\6\7", end64_bytes)) {
      record = ByteReader(bytes, "the zip64 end record");
      directory = {record.at<uint64_t>(48), record.at<uint64_t>(40)};
      end -= bytes.size();
    }
  }
  if (directory.size > end || directory.offset > end - directory.size) return std::nullopt;
  for (const uint64_t lead : {end - directory.size - directory.offset, uint64_t{0}}) {
    if (directory.size == 0 ||
        has_magic(file.read_up_to(lead + directory.offset, 4), zip::central_magic)) {
      return Directory{lead + directory.offset, directory.size, lead};
    }
  }
  return std::nullopt;
}

Directory find_directory(const Region& file) {
  const uint64_t start = file.size() - std::min<uint64_t>(file.size(), end_bytes + UINT16_MAX);
  const Bytes tail = file.read(start, file.size() - start);
  // The comment that follows the record may hold its signature too.
  for (size_t at = tail.size() < end_bytes ? 0 : tail.size() - end_bytes + 1; at-- > 0;) {
    if (!has_magic(tail, zip::end_magic, at)) continue;
    std::optional<Directory> directory = directory_before(file, start + at);
    if (!directory) continue;
    // In a file that is cut short, this may be the end of a zip that it holds.
    if (directory->lead > 0 && has_magic(file.read(0, 4), zip::local_magic)) break;
    directory->comment = text_of(tail).substr(
        at + end_bytes, ByteReader(tail, "the zip's end record").at<uint16_t>(at + 20));
    return *directory;
  }
  if (has_magic(file.read_up_to(0, 4), zip::local_magic)) {
    fail(ErrorKind::invalid, "the zip is truncated: its directory is missing; fetch it again");
  }
  fail(ErrorKind::unsupported,
       "this is no archive that Kiln knows (zip, 7z, PAK, WAD2, WAD3, VPK or bzip2)");
}

/// The field with this `id`, among the extra ones of a record.
std::optional<ByteReader> find_extra(ByteView extras, uint16_t id) {
  ByteReader reader(extras, "an extra field");
  while (reader.remaining() >= 4) {
    const uint16_t found = reader.u16();
    const size_t size = reader.u16();
    const ByteView field = reader.take(std::min(size, reader.remaining()));
    if (found == id) return ByteReader(field, "an extra field");
  }
  return std::nullopt;
}

std::string name_of(std::string_view stored, ByteView extras, bool from_dos) {
  // Info-ZIP's Unicode name, which counts while the stored one is what it was made for.
  std::optional<ByteReader> unicode = find_extra(extras, 0x7075);
  if (unicode && unicode->size() > 5 && unicode->u8() == 1 &&
      unicode->u32() == crc32_of(bytes_of(stored))) {
    return decode_name(unicode->text(unicode->remaining()));
  }
  return decode_name(stored, from_dos);
}

Packed::Method method_of(uint16_t number) {
  switch (number) {
    case zip::stored: return Packed::Method::stored;
    case zip::deflated: return Packed::Method::deflate;
    case 12: return Packed::Method::bzip2;
    case 14: return Packed::Method::zip_lzma;
    default:
      fail(ErrorKind::unsupported,
           "it is packed with zip method {}; Kiln reads stored, deflate, bzip2 and LZMA", number);
  }
}

class Zip final : public Archive {
 public:
  Zip(const Region& file, std::string format) : Archive(file, std::move(format), Winner::last) {
    if (file.size() == 0) return;
    const Directory directory = find_directory(file);
    if (directory.size > max_directory_bytes) {
      fail(ErrorKind::limit, "the zip's directory is over {} MiB", max_directory_bytes >> 20);
    }
    lead_ = directory.lead;
    set_comment(directory.comment);
    const Bytes records = file.read(directory.offset, directory.size);
    ByteReader reader(records, "the zip's directory");
    // The count of entries is not trusted, since old writers let it wrap.
    while (has_magic(records, zip::central_magic, reader.position())) read_record(reader);
    const ByteView rest = reader.take(reader.remaining());
    if (text_of(rest).find(zip::central_magic) != std::string_view::npos) {
      fail(ErrorKind::invalid, "the zip's directory is damaged after {} entries", records_.size());
    }
  }

 private:
  struct Record {
    uint64_t offset = 0;
    uint64_t packed_size = 0;
    uint32_t crc = 0;
    uint16_t method = 0;
    bool is_encrypted = false;
  };

  void read_record(ByteReader& directory) {
    const ByteReader fields(directory.take(central_bytes), "a record");
    const std::string_view stored_name = text_of(directory.take(fields.at<uint16_t>(28)));
    // Valve's console tools declare padding here that stands only before the entry's data.
    const ByteView rest = directory.view(directory.position(), directory.remaining());
    const bool is_bare =
        has_magic(rest, zip::central_magic) || fields.at<uint16_t>(30) > rest.size();
    const ByteView extras = directory.take(is_bare ? 0 : fields.at<uint16_t>(30));
    directory.skip(is_bare ? 0 : fields.at<uint16_t>(32));

    uint64_t size = fields.at<uint32_t>(24);
    Record record{fields.at<uint32_t>(42), fields.at<uint32_t>(20), fields.at<uint32_t>(16),
                  fields.at<uint16_t>(10), (fields.at<uint16_t>(8) & 1) != 0};
    std::optional<ByteReader> wide = find_extra(extras, 1);
    for (uint64_t* field : {&size, &record.packed_size, &record.offset}) {
      if (*field == UINT32_MAX && wide && wide->remaining() >= 8) *field = wide->u64();
    }

    const auto host = fields.at<uint8_t>(5);
    const bool from_unix = host == 3 || host == 19;
    const auto attributes = fields.at<uint32_t>(38);
    constexpr uint32_t dos_folder = 0x10;
    std::string name = name_of(stored_name, extras, !from_unix);
    if (name.ends_with('/') || name.ends_with('\\') ||
        ((attributes & dos_folder) != 0 && size == 0)) {
      return;
    }
    constexpr uint32_t type_bits = 0170000, link = 0120000;  // Of a Unix mode.
    if ((attributes >> 16 & type_bits) == link) return skip(name, "it is a link");
    add(std::move(name), size, records_.size());
    records_.push_back(record);
  }

  Packed locate(const Entry& entry) const override {
    const Record& record = records_[entry.record];
    if (record.is_encrypted) {
      fail(ErrorKind::unsupported, "it is encrypted; unpack the archive with its password");
    }
    const Region zip = bytes().part(lead_, bytes().size() - lead_);
    const Bytes local = zip.read(record.offset, local_bytes);
    if (!has_magic(local, zip::local_magic)) {
      fail(ErrorKind::invalid, "the zip is damaged: no entry starts at offset {}", record.offset);
    }
    const ByteReader fields(local, "a record");
    const uint64_t start =
        record.offset + local_bytes + fields.at<uint16_t>(26) + fields.at<uint16_t>(28);
    return {zip.part(start, record.packed_size), entry.size, method_of(record.method), record.crc};
  }

  uint64_t lead_ = 0;
  std::vector<Record> records_;
};

}  // namespace

std::unique_ptr<Archive> read_zip(const ArchiveFile& file) {
  return std::make_unique<Zip>(file.bytes, "zip");
}

std::unique_ptr<Archive> read_embedded_zip(const Region& bytes) {
  return std::make_unique<Zip>(bytes, "bsp");
}

}  // namespace kiln::archives
