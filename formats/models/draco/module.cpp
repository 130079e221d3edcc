#include <draco/compression/decode.h>

#include "kiln/core/error.hpp"
#include "kiln/formats/models/draco/draco.hpp"

namespace kiln::importing {
namespace {

/// Draco's own conversion would normalise by a flag of its own, where glTF goes by the accessor's.
std::vector<float> values_of(draco::PointAttribute& attribute, uint32_t point_count) {
  attribute.set_normalized(false);
  const auto width = static_cast<int8_t>(attribute.num_components());
  std::vector<float> values(size_t{point_count} * attribute.num_components());
  for (uint32_t point = 0; point < point_count; ++point) {
    const draco::AttributeValueIndex index = attribute.mapped_index(draco::PointIndex(point));
    if (index.value() >= attribute.size() ||
        !attribute.ConvertValue(index, width, &values[size_t{point} * width])) {
      fail(ErrorKind::invalid, "its Draco data has an attribute that cannot be read");
    }
  }
  return values;
}

DracoMesh decode(ByteView packed) {
  draco::DecoderBuffer buffer;
  buffer.Init(reinterpret_cast<const char*>(packed.data()), packed.size());
  draco::Mesh source;
  if (const draco::Status status = draco::Decoder().DecodeBufferToGeometry(&buffer, &source);
      !status.ok()) {
    fail(ErrorKind::invalid, "its Draco data cannot be read: {}", status.error_msg());
  }
  DracoMesh mesh{source.num_points()};
  mesh.indices.reserve(size_t{3} * source.num_faces());
  for (uint32_t face = 0; face < source.num_faces(); ++face) {
    for (const auto& corner : source.face(draco::FaceIndex(face))) {
      mesh.indices.push_back(corner.value());
    }
  }
  for (int i = 0; i < source.num_attributes(); ++i) {
    draco::PointAttribute& attribute = *source.attribute(i);
    mesh.attributes[attribute.unique_id()] = values_of(attribute, source.num_points());
  }
  return mesh;
}

}  // namespace
}  // namespace kiln::importing

extern "C" const kiln::importing::DracoDecoder kiln_draco_decoder = kiln::importing::decode;
