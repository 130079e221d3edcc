#include <algorithm>
#include <limits>
#include <string>

#include "kiln/formats/bytes/byte_reader.hpp"
#include "kiln/formats/gltf/glb_layout.hpp"

namespace kiln::gltf {
namespace {

using namespace layout;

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

int GlbBuilder::add_once(std::string_view array, Json item) {
  const auto [entry, is_new] = added_once_.try_emplace(std::string(array) + item.dump());
  if (is_new) entry->second = add(array, std::move(item));
  return entry->second;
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

}  // namespace kiln::gltf
