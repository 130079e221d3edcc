#include <algorithm>
#include <cstring>
#include <limits>
#include <string>
#include <type_traits>

#include "kiln/formats/bytes/byte_reader.hpp"
#include "kiln/formats/gltf/glb_layout.hpp"
#include "kiln/formats/gltf/members.hpp"
#include "kiln/formats/gltf/meshopt.hpp"
#include "kiln/formats/text/edited_json.hpp"

namespace kiln::gltf {
namespace {

using namespace layout;

/// An accessor without a view is all zeros, so the file's size does not bound it.
constexpr uint64_t max_implied_components = uint64_t{1} << 28;

/// A count, length or offset. The container's size keeps products of two within 64 bits.
uint64_t size_in(const Json& object, std::string_view key) {
  const Json* member = object.find(key);
  const int64_t size = member != nullptr ? member->integer() : 0;
  if (size < 0 || size > UINT32_MAX) fail(ErrorKind::invalid, "'{}' cannot be {}", key, size);
  return size;
}

/// How the elements of an accessor, or of its sparse parts, are stored.
struct Elements {
  Component component;
  ShapeInfo shape;
  bool normalized;
  uint64_t count;
};

Elements elements_of(const Json& accessor) {
  const std::string& type = accessor.at("type").string();
  const auto* shape = std::ranges::find(shapes, type, &ShapeInfo::name);
  if (shape == shapes.end()) fail(ErrorKind::invalid, "'{}' is no accessor type of glTF", type);
  const Json* normalized = accessor.find("normalized");
  return {static_cast<Component>(accessor.at("componentType").integer()), *shape,
          normalized != nullptr && normalized->boolean(), size_in(accessor, "count")};
}

/// Reads from where `source` points with its `bufferView` and `byteOffset`.
template <class Number>
std::vector<Number> read_elements(const GlbReader& glb, const Json& source,
                                  const Elements& elements) {
  if (std::is_integral_v<Number> && elements.component != Component::u8 &&
      elements.component != Component::u16 && elements.component != Component::u32) {
    fail(ErrorKind::invalid, "expected unsigned integers");
  }
  const size_t columns = elements.shape.columns;
  const size_t rows = elements.shape.rows;
  if (source.find("bufferView") == nullptr) {
    if (elements.count * columns * rows > max_implied_components) {
      fail(ErrorKind::limit, "it declares {} elements and stores none; the most is 2^28 numbers",
           elements.count);
    }
    return std::vector<Number>(elements.count * columns * rows);
  }
  const int64_t view = source.at("bufferView").integer();
  const ByteReader reader(glb.view(view), "its buffer view");
  const size_t size = size_of(elements.component);
  const size_t column_stride = columns > 1 ? round_up(rows * size, alignment) : rows * size;
  const uint64_t stride = std::max<uint64_t>(size_in(glb.item("bufferViews", view), "byteStride"),
                                             columns * column_stride);
  const uint64_t start = size_in(source, "byteOffset");
  if (elements.count == 0) return {};
  const size_t last_column = (columns - 1) * column_stride;
  const ByteView bytes =
      reader.view(start, (elements.count - 1) * stride + last_column + rows * size);

  std::vector<Number> numbers(elements.count * columns * rows);
  with_type(elements.component, [&]<class Stored>(Stored value) {
    Number* next = numbers.data();
    for (size_t element = 0; element < bytes.size(); element += stride) {
      for (size_t at = element; at <= element + last_column; at += column_stride) {
        for (size_t row = 0; row < rows; ++row) {
          std::memcpy(&value, &bytes[at + row * sizeof(value)], sizeof(value));
          // NOLINTNEXTLINE(bugprone-signed-char-misuse): only floats are made of signed ones.
          *next++ = static_cast<Number>(value);
        }
      }
    }
  });
  return numbers;
}

template <class Number>
void apply_sparse(const GlbReader& glb, const Json& sparse, Elements elements,
                  std::vector<Number>& numbers) {
  const uint64_t total = elements.count;
  elements.count = size_in(sparse, "count");
  const Json& index_source = sparse.at("indices");
  const auto index_type = static_cast<Component>(index_source.at("componentType").integer());
  const auto indices =
      read_elements<uint32_t>(glb, index_source, {index_type, shapes[0], false, elements.count});
  const auto values = read_elements<Number>(glb, sparse.at("values"), elements);
  const size_t width = elements.shape.columns * elements.shape.rows;
  for (size_t i = 0; i < indices.size(); ++i) {
    if (indices[i] >= total) fail(ErrorKind::invalid, "it has no element {} to set", indices[i]);
    std::copy_n(&values[i * width], width, &numbers[indices[i] * width]);
  }
}

}  // namespace

bool is_glb(ByteView file) { return has_magic(file, magic); }

void normalize_as(const Json& accessor, std::span<float> values) {
  const Elements elements = elements_of(accessor);
  if (!elements.normalized || elements.component == Component::f32) return;
  with_type(elements.component, [&]<class Stored>(Stored) {
    constexpr auto largest = static_cast<float>(std::numeric_limits<Stored>::max());
    for (float& value : values) value = std::max(value / largest, -1.0F);
  });
}

GlbReader GlbReader::of_document(Json root, UriLoader load) {
  GlbReader reader;
  reader.root_ = std::move(root);
  reader.load_ = std::move(load);
  return reader;
}

GlbReader::GlbReader(ByteView file, UriLoader load) : load_(std::move(load)) {
  if (!is_glb(file)) fail(ErrorKind::invalid, "this is no GLB file");
  const ByteReader header(file, "the GLB file");
  if (const auto version = header.at<uint32_t>(4); version != 2) {
    fail(ErrorKind::unsupported, "the GLB file has version {}; only 2 is read", version);
  }
  ByteReader chunks(header.view(0, header.at<uint32_t>(8)), "the GLB file");
  chunks.seek(header_size);
  const uint32_t text_size = chunks.u32();
  if (chunks.u32() != json_chunk) fail(ErrorKind::invalid, "the GLB file starts with no JSON");
  // Read as a .gltf is, so that one opens whether it is packed or not.
  root_ = parse_edited_json(bytes_of(chunks.text(text_size)));
  if (chunks.remaining() < chunk_header_size) return;
  const uint32_t binary_size = chunks.u32();
  if (chunks.u32() == binary_chunk) binary_ = chunks.take(binary_size);
}

size_t GlbReader::count(std::string_view array) const {
  const Json* items = root_.find(array);
  return items != nullptr ? items->array().size() : 0;
}

const Json& GlbReader::item(std::string_view array, int64_t index) const {
  if (index < 0 || static_cast<size_t>(index) >= count(array)) {
    fail(ErrorKind::invalid, "the glTF has no item {} in '{}'", index, array);
  }
  return root_.at(array).at(static_cast<size_t>(index));
}

ByteView GlbReader::buffer(int64_t index) const {
  const Json& json = item("buffers", index);
  const std::string uri = text_or(json, "uri");
  if (uri.empty() && index == 0) return binary_;
  if (uri.empty() || !load_) {
    fail(ErrorKind::unsupported, "buffer {} lies outside the GLB file", index);
  }
  if (const auto known = loaded_buffers_.find(index); known != loaded_buffers_.end()) {
    return known->second;
  }
  Bytes bytes = load_(uri);
  if (const uint64_t length = size_in(json, "byteLength"); bytes.size() < length) {
    fail(ErrorKind::invalid, "its buffer '{}' has {} bytes of {}", uri.substr(0, 60), bytes.size(),
         length);
  }
  return loaded_buffers_[index] = std::move(bytes);
}

ByteView GlbReader::slice(const Json& range) const {
  return ByteReader(buffer(range.at("buffer").integer()), "the buffer")
      .view(size_in(range, "byteOffset"), size_in(range, "byteLength"));
}

ByteView GlbReader::view(int64_t index) const {
  const Json& view = item("bufferViews", index);
  const Json* coding = meshopt_coding(view);
  if (coding == nullptr) return slice(view);
  Bytes& decoded = decoded_views_[index];
  if (!decoded.empty()) return decoded;
  try {
    return decoded = decode_meshopt(*coding, slice(*coding));
  } catch (const Error& error) {
    // A file may hold the same data plainly too, for readers that cannot decode it.
    const bool has_plain = item("buffers", view.at("buffer").integer()).find("uri") != nullptr;
    if (error.kind() != ErrorKind::unsupported || !has_plain) throw;
    return slice(view);
  }
}

template <class Number>
std::vector<Number> GlbReader::components(int64_t accessor) const {
  const Json& source = item("accessors", accessor);
  return concerning(fmt::format("accessor {}", accessor), [&] {
    const Elements elements = elements_of(source);
    std::vector<Number> numbers = read_elements<Number>(*this, source, elements);
    if (const Json* sparse = source.find("sparse")) apply_sparse(*this, *sparse, elements, numbers);
    if constexpr (std::is_floating_point_v<Number>) normalize_as(source, numbers);
    return numbers;
  });
}

std::vector<float> GlbReader::floats(int64_t accessor) const { return components<float>(accessor); }

std::vector<uint32_t> GlbReader::integers(int64_t accessor) const {
  return components<uint32_t>(accessor);
}

}  // namespace kiln::gltf
