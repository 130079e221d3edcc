#include "kiln/formats/bsp/lumps.hpp"

#include <algorithm>

#include "kiln/core/error.hpp"
#include "kiln/core/text.hpp"
#include "kiln/formats/bytes/compression.hpp"
#include "kiln/formats/text/encodings.hpp"

namespace kiln::bsp {
namespace {

constexpr uint32_t max_unpacked_size = 1 << 30;

void check_unpacked_size(std::string_view title, uint32_t size) {
  if (size <= max_unpacked_size) return;
  fail(ErrorKind::limit, "{} declares {} bytes unpacked; the most is 1 GiB", title, size);
}

}  // namespace

Bytes unpack_lump(ByteView lump) {
  const ByteReader reader(lump, "the LZMA data");
  check_unpacked_size("it", reader.at<uint32_t>(4));
  return unpack_lzma(reader.view(12, 5), reader.view(17, reader.at<uint32_t>(8)),
                     reader.at<uint32_t>(4));
}

Table::Table(ByteView bytes, size_t record_size, std::string title, std::endian order)
    : bytes_(bytes), record_size_(record_size), title_(std::move(title)), order_(order) {
  if (bytes.size() % record_size != 0) {
    fail(ErrorKind::invalid,
         "{} has {}, which is no multiple of {}; the map is damaged or of an unknown variant",
         title_, counted(bytes.size(), "byte"), record_size);
  }
}

void Table::require(int64_t first, int64_t count) const {
  if (count == 0 || (first >= 0 && count > 0 && first + count <= std::ssize(*this))) return;
  fail(ErrorKind::invalid, "it points to {}, outside {}, which has {}",
       count == 1 ? fmt::format("record {}", first)
                  : fmt::format("{} records from {}", count, first),
       title_, size());
}

ByteReader Table::operator[](int64_t index) const {
  require(index, 1);
  return {bytes_.subspan(index * record_size_, record_size_), "a record", order_};
}

glm::vec2 vec2_at(const ByteReader& record, size_t offset) {
  return {record.at<float>(offset), record.at<float>(offset + 4)};
}

glm::vec3 vec3_at(const ByteReader& record, size_t offset) {
  return {vec2_at(record, offset), record.at<float>(offset + 8)};
}

std::string name_at(const ByteReader& record, size_t offset, size_t size) {
  const std::string_view field = text_of(record.view(offset, size));
  return decode_name(field.substr(0, field.find('\0')));
}

std::vector<LumpEntry> read_plain_directory(ByteView file, size_t start, size_t count) {
  ByteReader reader(file, "the map's directory");
  reader.seek(start);
  std::vector<LumpEntry> entries(count);
  for (LumpEntry& entry : entries) entry = {reader.u32(), reader.u32()};
  return entries;
}

ByteView lump_in(ByteView file, const LumpEntry& entry, std::string_view title) {
  if (entry.length == 0) return {};
  if (const uint64_t end = uint64_t{entry.offset} + entry.length; end > file.size()) {
    fail(ErrorKind::invalid, "{} lies at bytes {} to {}, outside the file, which has {}", title,
         entry.offset, end, file.size());
  }
  return file.subspan(entry.offset, entry.length);
}

Lumps::Lumps(ByteView file, std::vector<LumpEntry> entries, std::span<const LumpName> names,
             std::endian order)
    : file_(file), entries_(std::move(entries)), names_(names), order_(order) {
  for (size_t index = 0; index < entries_.size(); ++index) {
    const LumpEntry& entry = entries_[index];
    const std::string name = title(index);
    const ByteReader lump(lump_in(file, entry, name), name);
    if (!is_packed(entry)) continue;
    check_unpacked_size(name, std::max(entry.unpacked_size, lump.at<uint32_t>(4)));
  }
}

size_t Lumps::index_of(std::string_view name) const {
  const auto known = std::ranges::find(names_, name, &LumpName::name);
  if (known == names_.end()) fail(ErrorKind::internal, "no lump is called '{}'", name);
  return known->index;
}

std::string Lumps::title(size_t index) const {
  const auto known = std::ranges::find(names_, index, &LumpName::index);
  return known == names_.end() ? fmt::format("lump {}", index)
                               : fmt::format("lump {} ({})", index, known->name);
}

bool Lumps::is_packed(const LumpEntry& entry) const {
  return entry.unpacked_size != 0 && has_magic(lump_in(file_, entry, {}), "LZMA");
}

bool Lumps::has_packed_lumps() const {
  return std::ranges::any_of(entries_, [&](const LumpEntry& entry) { return is_packed(entry); });
}

uint64_t Lumps::end() const {
  uint64_t last = 0;
  for (const LumpEntry& entry : entries_) {
    if (entry.length > 0) last = std::max(last, uint64_t{entry.offset} + entry.length);
  }
  return last;
}

ByteView Lumps::bytes(std::string_view name) {
  const size_t index = index_of(name);
  const ByteView stored = lump_in(file_, entries_[index], {});
  if (!is_packed(entries_[index])) return stored;
  if (!unpacked_.contains(index)) {
    unpacked_[index] = concerning(title(index), [&] { return unpack_lump(stored); });
  }
  return unpacked_[index];
}

Table Lumps::table(std::string_view name, size_t record_size) {
  return {bytes(name), record_size, title(name), order_};
}

}  // namespace kiln::bsp
