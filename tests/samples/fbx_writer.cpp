#include <fmt/format.h>
#include <libdeflate.h>

#include <algorithm>
#include <memory>

#include "kiln/tests/samples/fbx.hpp"

namespace kiln::samples {
namespace {

class TextWriter {
 public:
  explicit TextWriter(int version)
      : version_(version),
        text_(fmt::format("; FBX {}.{}.0 project file\n", version / 1000, version / 100 % 10)) {}

  Bytes write(const Fbx::Records& records) {
    for (const Fbx::Record& record : records) put_record(record, 0);
    return {text_.begin(), text_.end()};
  }

 private:
  void put_record(const Fbx::Record& record, size_t depth) {
    text_.append(depth, '\t').append(record.name).append(": ");
    floats_are_bits_ = record.name == "KeyAttrDataFloat" && version_ >= 7200;
    for (const Fbx::Value& value : record.values) {
      if (&value != record.values.data()) text_ += ", ";
      std::visit([&](const auto& each) { put(each); }, value);
    }
    if (!record.children.empty() || record.values.empty()) {
      text_ += " {\n";
      for (const Fbx::Record& child : record.children) put_record(child, depth + 1);
      text_.append(depth, '\t').append("}");
    }
    text_ += '\n';
  }

  void put(int64_t number) { text_ += fmt::to_string(number); }
  void put(int32_t number) { put(int64_t{number}); }
  void put(double number) { text_ += fmt::to_string(number); }
  void put(float number) {
    text_ +=
        floats_are_bits_ ? fmt::to_string(std::bit_cast<int32_t>(number)) : fmt::to_string(number);
  }

  void put(const std::string& text) {
    text_ += '"';
    for (const char letter : text) text_ += letter == '"' ? "&quot;" : std::string(1, letter);
    text_ += '"';
  }

  /// As Base64, in pieces that are each padded.
  void put(const Bytes& bytes) {
    constexpr std::string_view digits =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    constexpr size_t piece_size = 50;
    for (size_t start = 0; start < bytes.size(); start += piece_size) {
      const ByteView piece =
          ByteView(bytes).subspan(start, std::min(piece_size, bytes.size() - start));
      text_ += ",\n \"";
      for (size_t bit = 0; bit < 8 * piece.size(); bit += 6) {
        const int pair =
            piece[bit / 8] << 8 | (bit / 8 + 1 < piece.size() ? piece[bit / 8 + 1] : 0);
        text_ += digits[pair >> (10 - bit % 8) & 63];
      }
      text_.append((3 - piece.size() % 3) % 3, '=').append("\"");
    }
  }

  template <class Number>
  void put(const std::vector<Number>& numbers) {
    text_ += fmt::format("*{} {{\n\t\t\ta: ", numbers.size());
    for (size_t i = 0; i < numbers.size(); ++i) {
      if (i > 0) text_ += i % 16 == 0 ? ",\n" : ",";
      put(numbers[i]);
    }
    text_ += "\n\t\t}";
  }

  int version_;
  std::string text_;
  bool floats_are_bits_ = false;
};

Bytes zlib_of(ByteView bytes) {
  const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> packer(
      libdeflate_alloc_compressor(1), libdeflate_free_compressor);
  Bytes packed(libdeflate_zlib_compress_bound(packer.get(), bytes.size()));
  packed.resize(libdeflate_zlib_compress(packer.get(), bytes.data(), bytes.size(), packed.data(),
                                         packed.size()));
  return packed;
}

class BinaryWriter {
 public:
  explicit BinaryWriter(Fbx::Form form) : form_(form) {}

  Bytes write(const Fbx::Records& records) {
    append(bytes_of(std::string_view("Kaydara FBX Binary  \0\x1A", 22)));
    append_number<uint8_t>(form_.is_big_endian ? 1 : 0);
    append_number<uint32_t>(form_.version);
    put_list(records);
    return std::move(bytes_);
  }

 private:
  void append(ByteView bytes) { std::ranges::copy(bytes, back_inserter(bytes_)); }

  template <class Number>
  void append_number(Number number) {
    auto raw = std::bit_cast<std::array<uint8_t, sizeof(Number)>>(number);
    if (form_.is_big_endian) std::ranges::reverse(raw);
    append(raw);
  }

  size_t offset_size() const { return form_.version >= 7500 ? 8 : 4; }

  /// Fills in one of the three numbers that start the record at `start`.
  void patch(size_t start, size_t field, uint64_t value) {
    for (size_t i = 0; i < offset_size(); ++i, value >>= 8) {
      const size_t place = form_.is_big_endian ? offset_size() - 1 - i : i;
      bytes_[start + field * offset_size() + place] = static_cast<uint8_t>(value);
    }
  }

  void put_list(const Fbx::Records& records) {
    for (const Fbx::Record& record : records) {
      const size_t start = bytes_.size();
      bytes_.resize(start + 3 * offset_size());
      append_number<uint8_t>(record.name.size());
      append(bytes_of(record.name));
      const size_t values_start = bytes_.size();
      integers_are_ids_ = record.name == "C";
      for (const Fbx::Value& value : record.values) {
        std::visit([&](const auto& each) { put(each); }, value);
      }
      patch(start, 1, record.values.size());
      patch(start, 2, bytes_.size() - values_start);
      if (!record.children.empty() || record.values.empty()) put_list(record.children);
      patch(start, 0, bytes_.size());
    }
    bytes_.resize(bytes_.size() + 3 * offset_size() + 1);
  }

  template <class Number>
  void put_typed(char type, Number number) {
    append_number(type);
    append_number(number);
  }

  void put(int64_t number) {
    if (integers_are_ids_ || number != static_cast<int32_t>(number)) return put_typed('L', number);
    put_typed('I', static_cast<int32_t>(number));
  }
  void put(double number) { put_typed('D', number); }
  void put(const std::string& text) {
    put_typed<uint32_t>('S', text.size());
    append(bytes_of(text));
  }
  void put(const Bytes& bytes) {
    put_typed<uint32_t>('R', bytes.size());
    append(bytes);
  }

  template <class Number>
  void put(const std::vector<Number>& numbers) {
    BinaryWriter plain(form_);
    for (const Number number : numbers) plain.append_number(number);
    const Bytes stored = form_.is_deflated ? zlib_of(plain.bytes_) : plain.bytes_;
    put_typed<uint32_t>((std::is_integral_v<Number> ? "il" : "fd")[sizeof(Number) / 8],
                        numbers.size());
    append_number<uint32_t>(form_.is_deflated ? 1 : 0);
    append_number<uint32_t>(stored.size());
    append(stored);
  }

  Fbx::Form form_;
  Bytes bytes_;
  bool integers_are_ids_ = false;
};

}  // namespace

Bytes Fbx::bytes(Form form) const {
  return form.is_text ? TextWriter(form.version).write(sections(form))
                      : BinaryWriter(form).write(sections(form));
}

}  // namespace kiln::samples
