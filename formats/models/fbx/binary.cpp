#include "kiln/core/error.hpp"
#include "kiln/formats/bytes/byte_reader.hpp"
#include "kiln/formats/bytes/compression.hpp"
#include "kiln/formats/models/fbx/record.hpp"

namespace kiln::fbx {
namespace {

constexpr std::string_view magic = "Kaydara FBX Binary";

class BinaryParser {
 public:
  explicit BinaryParser(ByteView bytes) : reader_(bytes, "the FBX file") {}

  Tree parse() {
    reader_.seek(22);
    is_big_endian_ = reader_.u8() != 0;
    if (is_big_endian_) reader_.set_order(std::endian::big);
    const uint32_t version = reader_.u32();
    check_version(version);
    has_wide_offsets_ = version >= 7500;
    Tree tree{.version = static_cast<int>(version)};
    while (std::optional<Record> record = read_record(1)) {
      tree.root.children.push_back(std::move(*record));
    }
    return tree;
  }

 private:
  uint64_t read_offset() { return has_wide_offsets_ ? reader_.u64() : reader_.u32(); }

  /// Empty for the record of zeros that ends a list.
  std::optional<Record> read_record(int depth) {
    const size_t start = reader_.position();
    const uint64_t end = read_offset();
    const uint64_t value_count = read_offset();
    const uint64_t values_size = read_offset();
    Record record{.name = text_of(reader_.take(reader_.u8()))};
    if (end == 0 && !record.exists()) return std::nullopt;
    check_depth(depth);
    const auto expect = [&](bool holds) {
      if (!holds) fail(ErrorKind::invalid, "the sizes of its record at byte {} disagree", start);
    };

    reader_.require(values_size);
    expect(value_count <= values_size / 2);
    const size_t values_end = reader_.position() + values_size;
    record.values.reserve(std::min<uint64_t>(value_count, 16));
    while (record.values.size() < value_count) record.values.push_back(read_value());
    expect(reader_.position() <= values_end);

    reader_.seek(values_end);
    while (reader_.position() < end) {
      std::optional<Record> child = read_record(depth + 1);
      if (!child) break;
      record.children.push_back(std::move(*child));
    }
    // Maya at times leaves out the end of a record that has no children.
    expect(reader_.position() == end || end == 0);
    return record;
  }

  Value read_value() {
    switch (const auto type = static_cast<char>(reader_.u8())) {
      case 'B':
      case 'C':
      case 'Z': return int64_t{reader_.u8()};
      case 'Y': return int64_t{reader_.i16()};
      case 'I': return int64_t{reader_.i32()};
      case 'L': return reader_.read<int64_t>();
      case 'F': return double{reader_.f32()};
      case 'D': return reader_.read<double>();
      case 'R':
      case 'S': return text_of(reader_.take(reader_.u32()));
      default: return read_array(type);
    }
  }

  Array read_array(char type) {
    const size_t start = reader_.position() - 1;
    if (size_of_type(type) == 0) {
      fail(ErrorKind::invalid, "its value at byte {} is of no known type", start);
    }
    const uint32_t count = reader_.u32();
    const uint32_t encoding = reader_.u32();
    const ByteView bytes = reader_.take(reader_.u32());
    if (encoding > 1) {
      fail(ErrorKind::invalid, "its array at byte {} has the unknown encoding {}", start, encoding);
    }
    const uint64_t size = count * size_of_type(type);
    if (encoding == 0 ? size != bytes.size() : size > bytes.size() * max_deflate_ratio) {
      fail(ErrorKind::invalid, "its array at byte {} declares {} numbers, but has {} bytes", start,
           count, bytes.size());
    }
    return {bytes, count, static_cast<Array::Encoding>(encoding), type, is_big_endian_};
  }

  ByteReader reader_;
  bool is_big_endian_ = false;
  bool has_wide_offsets_ = false;
};

}  // namespace

bool is_binary(ByteView bytes) { return has_magic(bytes, magic); }

Tree parse_binary(ByteView bytes) { return BinaryParser(bytes).parse(); }

}  // namespace kiln::fbx
