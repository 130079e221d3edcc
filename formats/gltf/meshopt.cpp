#include "kiln/formats/gltf/meshopt.hpp"

#include <meshoptimizer.h>

#include <bit>
#include <cstring>
#include <mutex>

#include "kiln/formats/gltf/members.hpp"

namespace kiln::gltf {
namespace {

/// The library only asserts what it needs of its arguments.
void require(bool holds, std::string_view what) {
  if (!holds) fail(ErrorKind::invalid, "its compressed data has a wrong {}", what);
}

constexpr std::array<std::string_view, 4> filters{"NONE", "OCTAHEDRAL", "QUATERNION",
                                                  "EXPONENTIAL"};

Filter filter_of(const Json& coding) {
  const std::string name = text_or(coding, "filter", "NONE");
  if (std::ranges::count(filters, name) == 0) {
    fail(ErrorKind::unsupported, "its compressed data has the filter {}, which Kiln lacks", name);
  }
  return named<Filter>(filters, name);
}

/// An exponent of 8 bits above a signed mantissa of 24.
uint32_t exponential_word(float value, int exponent) {
  constexpr int widest = 100;  // The extension's limit.
  constexpr int bias = 127 + 23;
  const auto bits = std::bit_cast<uint32_t>(value);
  const int own = static_cast<int>(bits >> 23U & 0xFFU) - bias;  // Of its lowest digit.
  const uint32_t digits = (bits & 0x7FFFFFU) | 0x800000U;
  if (value != 0)
    exponent = std::clamp(exponent, own + 1, own + std::max(1, std::countr_zero(digits)));
  exponent = std::clamp(exponent, -widest, widest);
  const uint32_t size = value != 0 ? digits >> std::clamp(exponent - own, 1, 24) : 0;
  const uint32_t mantissa = value < 0 ? 0 - size : size;
  return static_cast<uint32_t>(exponent) << 24U | (mantissa & 0xFFFFFFU);
}

}  // namespace

std::string_view name_of(Filter filter) { return name_in(filters, filter); }

void unfilter(Filter filter, Bytes& bytes, size_t stride) {
  const size_t count = bytes.size() / stride;
  switch (filter) {
    case Filter::none: return;
    case Filter::octahedral:
      require(stride == 4 || stride == 8, "stride");
      return meshopt_decodeFilterOct(bytes.data(), count, stride);
    case Filter::quaternion:
      require(stride == 8, "stride");
      return meshopt_decodeFilterQuat(bytes.data(), count, stride);
    case Filter::exponential: return meshopt_decodeFilterExp(bytes.data(), count, stride);
  }
}

Bytes octahedral(std::span<const float> vectors) {
  Bytes bytes(vectors.size());
  meshopt_encodeFilterOct(bytes.data(), vectors.size() / 4, 4, 8, vectors.data());
  return bytes;
}

Bytes quaternions(std::span<const float> rotations, float step) {
  Bytes bytes(2 * rotations.size());
  meshopt_encodeFilterQuat(bytes.data(), rotations.size() / 4, 8, 1 - std::ilogb(step),
                           rotations.data());
  return bytes;
}

Bytes exponential(std::span<const float> values, std::span<const float> steps) {
  Bytes bytes(values.size_bytes());
  for (size_t column = 0; column < steps.size(); ++column) {
    const int exponent = std::ilogb(steps[column]);
    for (size_t i = column; i < values.size(); i += steps.size()) {
      const uint32_t word = exponential_word(values[i], exponent);
      std::memcpy(&bytes[4 * i], &word, sizeof(word));
    }
  }
  return bytes;
}

Bytes encode_meshopt(ByteView bytes, size_t stride, bool are_triangles) {
  // The extension's versions, whichever the library would choose.
  static std::once_flag chosen;
  std::call_once(chosen, [] {
    meshopt_encodeVertexVersion(0);
    meshopt_encodeIndexVersion(1);
  });
  const size_t count = bytes.size() / stride;
  if (!are_triangles) {
    Bytes packed(meshopt_encodeVertexBufferBound(count, stride));
    packed.resize(
        meshopt_encodeVertexBuffer(packed.data(), packed.size(), bytes.data(), count, stride));
    return packed;
  }
  std::vector<uint32_t> indices(count);
  for (size_t i = 0; i < count; ++i) std::memcpy(&indices[i], &bytes[i * stride], stride);
  Bytes packed(meshopt_encodeIndexBufferBound(count, size_t{std::ranges::max(indices)} + 1));
  packed.resize(meshopt_encodeIndexBuffer(packed.data(), packed.size(), indices.data(), count));
  return packed;
}

const Json* meshopt_coding(const Json& view) {
  const Json* coding = find_path(view, {"extensions", meshopt_extension});
  return coding != nullptr ? coding : find_path(view, {"extensions", "KHR_meshopt_compression"});
}

Bytes decode_meshopt(const Json& coding, ByteView packed) {
  constexpr uint64_t best_ratio = 64;  // Two bits for a group of 16 bytes.
  constexpr uint8_t second_vertex_codec = 0xA1;
  const std::string& mode = coding.at("mode").string();
  const size_t count = index_below(coding.at("count"));
  const size_t stride = index_below(coding.at("byteStride"));
  const bool is_vertices = mode == "ATTRIBUTES";
  if (is_vertices && !packed.empty() && packed[0] == second_vertex_codec) {
    fail(ErrorKind::unsupported,
         "it needs KHR_meshopt_compression; export it with EXT_meshopt_compression, or plain");
  }
  require(is_vertices || is_one_of(mode, "TRIANGLES", "INDICES"), "mode");
  require(is_vertices ? stride > 0 && stride <= 256 && stride % 4 == 0 : stride == 2 || stride == 4,
          "stride");
  require(count > 0 && count * stride <= best_ratio * packed.size() &&
              (mode != "TRIANGLES" || count % 3 == 0),
          "count");
  Bytes bytes(count * stride);
  using Decoder = int (*)(void*, size_t, size_t, const unsigned char*, size_t);
  Decoder decode = meshopt_decodeVertexBuffer;
  if (mode == "TRIANGLES") decode = meshopt_decodeIndexBuffer;
  if (mode == "INDICES") decode = meshopt_decodeIndexSequence;
  if (decode(bytes.data(), count, stride, packed.data(), packed.size()) != 0) {
    fail(ErrorKind::invalid, "its compressed data is damaged");
  }
  if (is_vertices) unfilter(filter_of(coding), bytes, stride);
  return bytes;
}

}  // namespace kiln::gltf
