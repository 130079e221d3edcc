#include "kiln/formats/gltf/glb.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <string>
#include <type_traits>

#include "kiln/core/error.hpp"
#include "kiln/formats/byte_reader.hpp"

namespace kiln::gltf {
namespace {

constexpr std::string_view magic = "glTF";
constexpr uint32_t json_chunk = 0x4E4F534A;
constexpr uint32_t binary_chunk = 0x004E4942;
constexpr size_t header_size = 12;
constexpr size_t chunk_header_size = 8;
constexpr size_t alignment = 4;
/// An accessor without a view is all zeros, so the file's size does not bound it.
constexpr uint64_t max_implied_components = uint64_t{1} << 28;

struct ShapeInfo {
  std::string_view name;
  size_t columns;
  size_t rows;
};

constexpr std::array<ShapeInfo, 7> shapes{{{"SCALAR", 1, 1},
                                           {"VEC2", 1, 2},
                                           {"VEC3", 1, 3},
                                           {"VEC4", 1, 4},
                                           {"MAT2", 2, 2},
                                           {"MAT3", 3, 3},
                                           {"MAT4", 4, 4}}};

const ShapeInfo& info_of(Shape shape) { return shapes.at(static_cast<size_t>(shape)); }

/// Calls `work` with a zero of the component's type.
template <class Work>
auto with_type(Component component, Work&& work) {
  switch (component) {
    case Component::i8: return work(int8_t{});
    case Component::u8: return work(uint8_t{});
    case Component::i16: return work(int16_t{});
    case Component::u16: return work(uint16_t{});
    case Component::u32: return work(uint32_t{});
    case Component::f32: return work(float{});
  }
  fail(ErrorKind::invalid, "{} is no component type of glTF", static_cast<int>(component));
}

void add_bounds(Json& accessor, ByteView elements, const AccessorLayout& layout) {
  with_type(layout.component, [&]<class Stored>(Stored) {
    const size_t width = component_count(layout.shape);
    std::vector<Stored> low(width, std::numeric_limits<Stored>::max());
    std::vector<Stored> high(width, std::numeric_limits<Stored>::lowest());
    for (ByteReader reader(elements, "the accessor"); reader.remaining() > 0;) {
      for (size_t i = 0; i < width; ++i) {
        const auto value = reader.read<Stored>();
        low[i] = std::min(low[i], value);
        high[i] = std::max(high[i], value);
      }
    }
    accessor["min"] = Json::array_of(low);
    accessor["max"] = Json::array_of(high);
  });
}

/// Each run of `size` bytes, followed by zeros up to the alignment.
Bytes pad_runs(ByteView bytes, size_t size) {
  const size_t stride = round_up(size, alignment);
  Bytes padded(bytes.size() / size * stride);
  for (size_t run = 0; run < bytes.size() / size; ++run) {
    std::ranges::copy(bytes.subspan(run * size, size), &padded[run * stride]);
  }
  return padded;
}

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

template <class Number, class Stored>
Number convert(Stored value, bool normalized) {
  if constexpr (std::is_floating_point_v<Number> && std::is_integral_v<Stored>) {
    constexpr auto largest = static_cast<Number>(std::numeric_limits<Stored>::max());
    if (normalized) return std::max(static_cast<Number>(value) / largest, Number{-1});
  }
  return static_cast<Number>(value);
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
      fail(ErrorKind::limit, "it declares {} elements and stores none", elements.count);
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
  if (elements.count > 0) reader.view(start, (elements.count - 1) * stride + rows * size);

  std::vector<Number> numbers;
  numbers.reserve(elements.count * columns * rows);
  with_type(elements.component, [&]<class Stored>(Stored) {
    for (uint64_t column = 0; column < elements.count * columns; ++column) {
      const uint64_t at = start + column / columns * stride + column % columns * column_stride;
      for (size_t row = 0; row < rows; ++row) {
        numbers.push_back(convert<Number>(reader.at<Stored>(at + row * size), elements.normalized));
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

size_t size_of(Component component) {
  return with_type(component, [](auto zero) { return sizeof(zero); });
}

size_t component_count(Shape shape) { return info_of(shape).columns * info_of(shape).rows; }

GlbBuilder::GlbBuilder() {
  root_["asset"] = Json::Object{{"version", "2.0"}, {"generator", "Kiln"}};
}

int GlbBuilder::add(std::string_view array, Json item) {
  Json& items = root_[array];
  items.push_back(std::move(item));
  return static_cast<int>(items.array().size()) - 1;
}

int GlbBuilder::add_view(ByteView bytes, Target target) {
  return add_strided_view(bytes, target, 0);
}

int GlbBuilder::add_strided_view(ByteView bytes, Target target, size_t stride) {
  if (bytes.empty()) fail(ErrorKind::internal, "a glTF buffer view cannot be empty");
  Json view =
      Json::Object{{"buffer", 0}, {"byteOffset", buffer_.size()}, {"byteLength", bytes.size()}};
  if (stride != 0) view["byteStride"] = stride;
  if (target != Target::none) view["target"] = static_cast<int>(target);
  buffer_.insert(buffer_.end(), bytes.begin(), bytes.end());
  buffer_.resize(round_up(buffer_.size(), alignment));
  return add("bufferViews", std::move(view));
}

int GlbBuilder::add_accessor(ByteView elements, const AccessorLayout& layout) {
  const ShapeInfo& shape = info_of(layout.shape);
  const size_t column_size = shape.rows * size_of(layout.component);
  const size_t element_size = shape.columns * column_size;
  if (elements.size() % element_size != 0) {
    fail(ErrorKind::internal, "{} bytes are no whole {} elements", elements.size(), shape.name);
  }
  const bool is_attribute = layout.target == Target::vertices;
  const bool needs_padding = column_size % alignment != 0 && (is_attribute || shape.columns > 1);
  const size_t stride = is_attribute ? shape.columns * round_up(column_size, alignment) : 0;
  const int view = needs_padding
                       ? add_strided_view(pad_runs(elements, column_size), layout.target, stride)
                       : add_view(elements, layout.target);
  Json accessor = Json::Object{{"bufferView", view},
                               {"componentType", static_cast<int>(layout.component)},
                               {"count", elements.size() / element_size},
                               {"type", shape.name}};
  if (layout.normalized) accessor["normalized"] = true;
  if (layout.bounds) add_bounds(accessor, elements, layout);
  return add("accessors", std::move(accessor));
}

int GlbBuilder::add_image(ByteView file, std::string_view mime_type, std::string_view name) {
  Json image = Json::Object{{"bufferView", add_view(file)}, {"mimeType", mime_type}};
  if (!name.empty()) image["name"] = name;
  return add("images", std::move(image));
}

void GlbBuilder::use_extension(std::string_view name) {
  const Json* used = root_.find("extensionsUsed");
  if (used == nullptr || std::ranges::count(used->array(), Json(name)) == 0) {
    add("extensionsUsed", name);
  }
}

void GlbBuilder::write(ByteSink& sink) const {
  Json document = root_;
  if (!buffer_.empty()) {
    document["buffers"].push_back(Json::Object{{"byteLength", buffer_.size()}});
  }
  std::string text = document.dump();
  text.resize(round_up(text.size(), alignment), ' ');
  const uint64_t size = header_size + chunk_header_size + text.size() +
                        (buffer_.empty() ? 0 : chunk_header_size + buffer_.size());
  if (size > UINT32_MAX) fail(ErrorKind::limit, "a GLB file holds 4 GiB, not {} bytes", size);

  const auto write_chunk = [&](uint32_t type, ByteView bytes) {
    sink.u32(bytes.size());
    sink.u32(type);
    sink.write(bytes);
  };
  sink.text(magic);
  sink.u32(2);
  sink.u32(size);
  write_chunk(json_chunk, bytes_of(text));
  if (!buffer_.empty()) write_chunk(binary_chunk, buffer_);
}

bool is_glb(ByteView file) { return has_magic(file, magic); }

GlbReader::GlbReader(ByteView file) {
  if (!is_glb(file)) fail(ErrorKind::invalid, "this is no GLB file");
  const ByteReader header(file, "the GLB file");
  if (const auto version = header.at<uint32_t>(4); version != 2) {
    fail(ErrorKind::unsupported, "the GLB file has version {}; only 2 is read", version);
  }
  ByteReader chunks(header.view(0, header.at<uint32_t>(8)), "the GLB file");
  chunks.seek(header_size);
  const uint32_t text_size = chunks.u32();
  if (chunks.u32() != json_chunk) fail(ErrorKind::invalid, "the GLB file starts with no JSON");
  root_ = Json::parse(chunks.text(text_size));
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
    fail(ErrorKind::invalid, "the GLB file has no item {} in '{}'", index, array);
  }
  return root_.at(array).at(static_cast<size_t>(index));
}

ByteView GlbReader::view(int64_t index) const {
  const Json& view = item("bufferViews", index);
  const int64_t buffer = view.at("buffer").integer();
  if (buffer != 0 || item("buffers", buffer).find("uri") != nullptr) {
    fail(ErrorKind::unsupported, "buffer view {} lies outside the GLB file", index);
  }
  return ByteReader(binary_, "the GLB file's buffer")
      .view(size_in(view, "byteOffset"), size_in(view, "byteLength"));
}

template <class Number>
std::vector<Number> GlbReader::components(int64_t accessor) const {
  const Json& source = item("accessors", accessor);
  return concerning(fmt::format("accessor {}", accessor), [&] {
    const Elements elements = elements_of(source);
    std::vector<Number> numbers = read_elements<Number>(*this, source, elements);
    if (const Json* sparse = source.find("sparse")) apply_sparse(*this, *sparse, elements, numbers);
    return numbers;
  });
}

std::vector<float> GlbReader::floats(int64_t accessor) const { return components<float>(accessor); }

std::vector<uint32_t> GlbReader::integers(int64_t accessor) const {
  return components<uint32_t>(accessor);
}

}  // namespace kiln::gltf
