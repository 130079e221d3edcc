#include "kiln/formats/archives/zip_writer.hpp"

#include "kiln/core/error.hpp"
#include "kiln/formats/archives/zip_records.hpp"
#include "kiln/formats/bytes/byte_reader.hpp"
#include "kiln/formats/bytes/compression.hpp"

namespace kiln {
namespace {

namespace zip = archives::zip;

constexpr uint16_t version = 20;
/// Made on Unix, since unzip takes the names of a zip from DOS for that system's code page.
constexpr uint16_t made_by = 3 << 8 | version;
constexpr uint32_t plain_file_attributes = 0100644U << 16;
constexpr uint16_t first_of_january_1980 = 1 << 5 | 1;

bool is_packed_already(ByteView bytes) {
  return has_magic(bytes, "\x89PNG") || has_magic(bytes, "\xFF\xD8\xFF") ||
         has_magic(bytes, "WEBP", 8);
}

}  // namespace

bool ZipWriter::wrote(const archives::Region& file) {
  constexpr size_t header_bytes = 30;
  for (uint64_t at = 0; at < file.size();) {
    const Bytes start = file.read_up_to(at, header_bytes);
    if (at > 0 && has_magic(start, zip::central_magic)) return true;
    if (start.size() < header_bytes || !has_magic(start, zip::local_magic)) return false;
    const ByteReader header(start, "the zip");
    if (header.at<uint16_t>(4) != version || header.at<uint16_t>(6) != zip::utf8_flag ||
        header.at<uint16_t>(10) != 0 || header.at<uint16_t>(12) != first_of_january_1980 ||
        header.at<uint16_t>(28) != 0) {
      return false;
    }
    at += header_bytes + header.at<uint16_t>(26) + header.at<uint32_t>(18);
  }
  return false;
}

uint32_t ZipWriter::offset_with_room_for(uint64_t count) const {
  const uint64_t offset = sink_.size() - start_;
  if (offset + count >= UINT32_MAX || names_.size() >= UINT16_MAX) {
    fail(ErrorKind::limit, "a zip for engines holds at most 4 GiB and 65,534 files; make several");
  }
  return offset;
}

void ZipWriter::add(std::string_view name, ByteView bytes) {
  if (name.size() > UINT16_MAX || !names_.emplace(name).second) {
    fail(ErrorKind::invalid, "the name '{}' is too long for a zip, or is there already", name);
  }
  const uint32_t offset = offset_with_room_for(bytes.size());
  const Bytes deflated = is_packed_already(bytes) ? Bytes() : pack_deflate(bytes);
  const bool is_deflated = !deflated.empty() && deflated.size() < bytes.size();
  const ByteView data = is_deflated ? deflated : bytes;

  MemorySink fields;
  fields.u16(version);
  fields.u16(zip::utf8_flag);
  fields.u16(is_deflated ? zip::deflated : zip::stored);
  fields.u16(0);  // Midnight.
  fields.u16(first_of_january_1980);
  fields.u32(crc32_of(bytes));
  fields.u32(data.size());
  fields.u32(bytes.size());
  fields.u16(name.size());
  fields.u16(0);  // No extra fields.

  sink_.text(zip::local_magic);
  sink_.write(fields.bytes());
  sink_.text(name);
  sink_.write(data);

  directory_.text(zip::central_magic);
  directory_.u16(made_by);
  directory_.write(fields.bytes());
  directory_.fill(6);  // No comment, the first disk, not text.
  directory_.u32(plain_file_attributes);
  directory_.u32(offset);
  directory_.text(name);
}

void ZipWriter::finish(std::string_view comment) {
  if (comment.size() > UINT16_MAX) fail(ErrorKind::limit, "a zip's comment holds under 64 KiB");
  const uint32_t offset = offset_with_room_for(directory_.size());
  sink_.write(directory_.bytes());
  sink_.text(zip::end_magic);
  sink_.fill(4);  // One disk.
  sink_.u16(names_.size());
  sink_.u16(names_.size());
  sink_.u32(directory_.size());
  sink_.u32(offset);
  sink_.u16(comment.size());
  sink_.text(comment);
}

}  // namespace kiln
