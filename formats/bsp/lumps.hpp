#pragma once

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kiln/formats/bytes/byte_reader.hpp"

// Every family of maps is a directory of lumps, most of them arrays of records.
namespace kiln::bsp {

/// An array of records, whose every index is checked.
class Table {
 public:
  Table() = default;
  /// `title` names it in errors. Throws unless the bytes are whole records.
  Table(ByteView bytes, size_t record_size, std::string title,
        std::endian order = std::endian::little);

  size_t size() const { return bytes_.size() / record_size_; }
  bool empty() const { return bytes_.empty(); }
  ByteReader operator[](int64_t index) const;
  /// Throws unless all these records exist.
  void require(int64_t first, int64_t count) const;

 private:
  ByteView bytes_;
  size_t record_size_ = 1;
  std::string title_;
  std::endian order_ = std::endian::little;
};

glm::vec2 vec2_at(const ByteReader& record, size_t offset);
glm::vec3 vec3_at(const ByteReader& record, size_t offset);
/// A field of at most `size` bytes, up to its first NUL, as UTF-8.
std::string name_at(const ByteReader& record, size_t offset, size_t size);

/// Readers ask for lumps by name, so that families which only number them differently share code.
struct LumpName {
  size_t index;
  std::string_view name;
};

struct LumpEntry {
  uint32_t offset = 0;
  uint32_t length = 0;
  uint32_t version = 0;
  /// Not 0 if the lump may be packed with LZMA. The lump's own header has the last word.
  uint32_t unpacked_size = 0;
};

/// A directory of `count` pairs of offset and length, from byte `start`.
std::vector<LumpEntry> read_plain_directory(ByteView file, size_t start, size_t count);

/// The part of the file that an entry points to. Throws, with `title`, if it lies outside.
ByteView lump_in(ByteView file, const LumpEntry& entry, std::string_view title);

/// A lump behind Valve's header: "LZMA", both sizes, and five bytes of properties. That is always
/// little-endian.
Bytes unpack_lump(ByteView lump);

class Lumps {
 public:
  /// Throws for any lump that lies outside the file or declares an unreasonable size.
  Lumps(ByteView file, std::vector<LumpEntry> entries, std::span<const LumpName> names,
        std::endian order = std::endian::little);

  const LumpEntry& entry(std::string_view name) const { return entries_[index_of(name)]; }
  bool has(std::string_view name) const { return entry(name).length > 0; }
  /// "lump 7 (faces)".
  std::string title(std::string_view name) const { return title(index_of(name)); }
  bool has_packed_lumps() const;
  /// Where the last lump ends.
  uint64_t end() const;

  /// Unpacked on first use. The view lasts as long as this object and the file.
  ByteView bytes(std::string_view name);
  Table table(std::string_view name, size_t record_size);

 private:
  size_t index_of(std::string_view name) const;
  std::string title(size_t index) const;
  bool is_packed(const LumpEntry& entry) const;

  ByteView file_;
  std::vector<LumpEntry> entries_;
  std::span<const LumpName> names_;
  std::endian order_;
  std::map<size_t, Bytes> unpacked_;
};

}  // namespace kiln::bsp
