#include "kiln/formats/gltf/meshopt.hpp"

#include <meshoptimizer.h>

#include "kiln/formats/gltf/members.hpp"

namespace kiln::gltf {
namespace {

/// The library only asserts what it needs of its arguments.
void require(bool holds, std::string_view what) {
  if (!holds) fail(ErrorKind::invalid, "its compressed data has a wrong {}", what);
}

void unfilter(std::string_view filter, Bytes& bytes, size_t stride) {
  const size_t count = bytes.size() / stride;
  if (filter == "OCTAHEDRAL") {
    require(stride == 4 || stride == 8, "stride");
    meshopt_decodeFilterOct(bytes.data(), count, stride);
  } else if (filter == "QUATERNION") {
    require(stride == 8, "stride");
    meshopt_decodeFilterQuat(bytes.data(), count, stride);
  } else if (filter == "EXPONENTIAL") {
    meshopt_decodeFilterExp(bytes.data(), count, stride);
  } else if (filter != "NONE") {
    fail(ErrorKind::unsupported, "its compressed data has the filter {}, which Kiln lacks", filter);
  }
}

}  // namespace

const Json* meshopt_coding(const Json& view) {
  const Json* coding = find_path(view, {"extensions", "EXT_meshopt_compression"});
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
  if (is_vertices) unfilter(text_or(coding, "filter", "NONE"), bytes, stride);
  return bytes;
}

}  // namespace kiln::gltf
