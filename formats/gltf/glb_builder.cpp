#include <algorithm>
#include <cstring>
#include <limits>
#include <string>

#include "kiln/formats/bytes/content_hash.hpp"
#include "kiln/formats/gltf/glb_layout.hpp"
#include "kiln/formats/gltf/meshopt.hpp"

namespace kiln::gltf {
namespace {

using namespace layout;

/// JSON needs no ".0".
Json shortest(auto number) {
  const bool is_whole = std::abs(static_cast<double>(number)) < 1e9 &&
                        static_cast<decltype(number)>(static_cast<int64_t>(number)) == number;
  return is_whole ? Json(static_cast<int64_t>(number)) : Json(number);
}

void add_bounds(Json& accessor, ByteView elements, size_t stride, const AccessorLayout& layout) {
  with_type(layout.component, [&]<class Stored>(Stored) {
    for (size_t i = 0; i < component_count(layout.shape); ++i) {
      Stored low = std::numeric_limits<Stored>::max();
      Stored high = std::numeric_limits<Stored>::lowest();
      for (size_t at = i * sizeof(Stored); at < elements.size(); at += stride) {
        Stored value{};
        std::memcpy(&value, &elements[at], sizeof(value));
        low = std::min(low, value);
        high = std::max(high, value);
      }
      accessor["min"].push_back(shortest(low));
      accessor["max"].push_back(shortest(high));
    }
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

Json view_of(int buffer, size_t offset, size_t size, Target target, size_t stride) {
  Json view = Json::Object{{"buffer", buffer}, {"byteOffset", offset}, {"byteLength", size}};
  if (stride != 0) view["byteStride"] = stride;
  if (target != Target::none) view["target"] = static_cast<int>(target);
  return view;
}

}  // namespace

size_t size_of(Component component) {
  return with_type(component, [](auto zero) { return sizeof(zero); });
}

size_t component_count(Shape shape) { return info_of(shape).columns * info_of(shape).rows; }

GlbBuilder::GlbBuilder(Geometry geometry) : geometry_(geometry) {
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
  return add("bufferViews", store(bytes, target, 0));
}

int GlbBuilder::add_records(ByteView bytes, size_t size, bool are_of_clip) {
  Stream& stream = stream_like({Target::none, size, Filter::none, are_of_clip, false});
  stream.bytes.assign(bytes.begin(), bytes.end());
  return stream.view;
}

Json GlbBuilder::store(ByteView bytes, Target target, size_t stride) {
  if (bytes.empty()) fail(ErrorKind::internal, "a glTF buffer view cannot be empty");
  Json view = view_of(0, buffer_.size(), bytes.size(), target, stride);
  buffer_.insert(buffer_.end(), bytes.begin(), bytes.end());
  buffer_.resize(round_up(buffer_.size(), alignment));
  return view;
}

Json GlbBuilder::store(Stream& stream) {
  constexpr size_t size_of_coding = 120;  // What the extension's JSON takes.
  const size_t view_stride = stream.target == Target::vertices ? stream.stride : 0;
  const bool are_triangles = stream.target == Target::indices;
  const size_t size = stream.bytes.size();
  Bytes packed;
  if (geometry_ == Geometry::meshopt) {
    packed = encode_meshopt(stream.bytes, stream.stride, are_triangles);
  }
  if (packed.empty() || packed.size() + size_of_coding >= size) {
    unfilter(stream.filter, stream.bytes, stream.stride);
    if (stream.is_of_clip) sizes_.clips += size;
    return store(stream.bytes, stream.target, view_stride);
  }
  if (stream.is_of_clip) sizes_.clips += packed.size();
  Json coding = store(packed, Target::none, stream.stride);
  coding["count"] = size / stream.stride;
  coding["mode"] = are_triangles ? "TRIANGLES" : "ATTRIBUTES";
  if (stream.filter != Filter::none) coding["filter"] = name_of(stream.filter);
  Json view = view_of(1, decoded_size_, size, stream.target, view_stride);
  view["extensions"][meshopt_extension] = std::move(coding);
  decoded_size_ += round_up(size, alignment);
  return view;
}

GlbBuilder::Stream& GlbBuilder::stream_like(Stream wanted) {
  const auto key = [](const Stream& each) {
    return std::tie(each.target, each.stride, each.filter, each.is_of_clip, each.is_shared);
  };
  if (wanted.is_shared) {
    const auto found = std::ranges::find(streams_, key(wanted), key);
    if (found != streams_.end()) return *found;
  }
  wanted.view = add("bufferViews", Json());
  return streams_.emplace_back(std::move(wanted));
}

/// An accessor's members for elements of `size` bytes that are mostly zero. Else null.
Json GlbBuilder::add_sparse(ByteView elements, size_t size, size_t stride) {
  constexpr size_t size_of_json = 250;
  std::vector<uint32_t> indices;
  Bytes values;
  for (size_t at = 0; at < elements.size(); at += stride) {
    const ByteView element = elements.subspan(at, size);
    if (std::ranges::count(element, 0) == std::ssize(element)) continue;
    indices.push_back(at / stride);
    values.insert(values.end(), element.begin(), element.end());
  }
  if (indices.empty()) return Json::Object();
  if (values.size() + 4 * indices.size() + size_of_json > elements.size() / 2) return {};
  const Json places = Json::Object{{"bufferView", add_view(bytes_of(indices))},
                                   {"componentType", static_cast<int>(Component::u32)}};
  return Json::Object{
      {"sparse", Json::Object{{"count", indices.size()},
                              {"indices", places},
                              {"values", Json::Object{{"bufferView", add_view(values)}}}}}};
}

int GlbBuilder::add_accessor(ByteView elements, const AccessorLayout& layout) {
  constexpr size_t longest_stride = 256;
  const ShapeInfo& shape = info_of(layout.shape);
  const size_t column_size = shape.rows * size_of(layout.component);
  const bool is_aligned = layout.target == Target::vertices || shape.columns > 1;
  const size_t size = shape.columns * column_size;
  const size_t stride = is_aligned ? shape.columns * round_up(column_size, alignment) : size;
  const size_t given_size = layout.filter == Filter::none ? size : stride;
  if (elements.size() % given_size != 0) {
    fail(ErrorKind::internal, "{} bytes are no whole {} elements", elements.size(), shape.name);
  }
  Bytes changed;
  if (given_size != stride) elements = changed = pad_runs(elements, column_size);
  ByteView decoded = elements;
  if (layout.filter != Filter::none && (layout.bounds || geometry_ != Geometry::meshopt)) {
    changed.assign(elements.begin(), elements.end());
    unfilter(layout.filter, changed, stride);
    decoded = changed;
  }
  if (layout.target != Target::none) sizes_.gpu_geometry += elements.size();

  Json accessor;
  if (layout.may_be_sparse && geometry_ != Geometry::meshopt) {
    accessor = add_sparse(decoded, size, stride);
  }
  if (accessor.is_null() && geometry_ == Geometry::plain) {
    if (layout.is_of_clip) sizes_.clips += decoded.size();
    const bool is_strided = layout.target == Target::vertices && stride != size;
    accessor["bufferView"] =
        add("bufferViews", store(decoded, layout.target, is_strided ? stride : 0));
  } else if (accessor.is_null()) {
    const size_t period = stride * layout.period <= longest_stride ? layout.period : 1;
    Stream& stream =
        stream_like({layout.target, stride * period, layout.filter, layout.is_of_clip, true});
    accessor["bufferView"] = stream.view;
    if (!stream.bytes.empty()) accessor["byteOffset"] = stream.bytes.size();
    stream.bytes.insert(stream.bytes.end(), elements.begin(), elements.end());
  }
  accessor["componentType"] = static_cast<int>(layout.component);
  accessor["count"] = elements.size() / stride;
  accessor["type"] = shape.name;
  if (layout.normalized) accessor["normalized"] = true;
  if (layout.bounds) add_bounds(accessor, decoded, stride, layout);
  return add("accessors", std::move(accessor));
}

int GlbBuilder::add_accessor_once(ByteView elements, const AccessorLayout& layout) {
  const std::array<int, 6> kind{static_cast<int>(layout.component),
                                static_cast<int>(layout.shape),
                                static_cast<int>(layout.target),
                                static_cast<int>(layout.filter),
                                layout.normalized,
                                layout.bounds};
  std::string key(text_of(bytes_of(hash_content(elements))));
  key += text_of(bytes_of(kind));
  const auto [entry, is_new] = added_once_.try_emplace(std::move(key));
  if (is_new) entry->second = add_accessor(elements, layout);
  return entry->second;
}

int GlbBuilder::add_image(ByteView file, std::string_view mime_type, std::string_view name) {
  sizes_.images += file.size();
  Json image = Json::Object{{"bufferView", add_view(file)}, {"mimeType", mime_type}};
  if (!name.empty()) image["name"] = name;
  return add("images", std::move(image));
}

GlbSizes GlbBuilder::write(ByteSink& sink) {
  if (!streams_.empty()) {
    Json::Array views = root_.at("bufferViews").array();
    for (Stream& stream : std::exchange(streams_, {})) views[stream.view] = store(stream);
    root_["bufferViews"] = std::move(views);
  }
  if (!buffer_.empty())
    root_["buffers"] = Json::Array{Json::Object{{"byteLength", buffer_.size()}}};
  if (decoded_size_ > 0) {
    // The buffer that the compressed views are said to lie in, and that no file holds.
    Json fallback = Json::Object{{"byteLength", decoded_size_}};
    fallback["extensions"][meshopt_extension]["fallback"] = true;
    root_["buffers"].push_back(std::move(fallback));
    use_extension(meshopt_extension);
    require_extension(meshopt_extension);
  }
  std::string text = root_.dump();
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
  sizes_.json = text.size();
  sizes_.geometry = buffer_.size() - sizes_.images - sizes_.clips;
  return sizes_;
}

}  // namespace kiln::gltf
