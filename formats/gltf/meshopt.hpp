#pragma once

#include "kiln/formats/gltf/glb.hpp"

namespace kiln::gltf {

inline constexpr std::string_view meshopt_extension = "EXT_meshopt_compression";

/// What a buffer view's EXT_meshopt_compression says, or its successor's. Null if it has neither.
const Json* meshopt_coding(const Json& view);

/// The bytes of that view, from those that the `coding` points at.
Bytes decode_meshopt(const Json& coding, ByteView packed);

/// Records of `stride` bytes, or else the indices of triangles, which are of that size.
Bytes encode_meshopt(ByteView bytes, size_t stride, bool are_triangles);

std::string_view name_of(Filter filter);

/// Turns records of `stride` bytes into what they stand for.
void unfilter(Filter filter, Bytes& bytes, size_t stride);

/// Unit vectors in four floats each, the last of which is -1, 0 or 1, as four bytes each.
Bytes octahedral(std::span<const float> vectors);

/// Unit quaternions as four shorts each. For `step`, see `scene::Channel`.
Bytes quaternions(std::span<const float> rotations, float step);

/// Floats as multiples of `steps`, which are powers of two and take turns. A value that is no such
/// multiple takes a finer step, so none changes that has at most 23 significant bits.
Bytes exponential(std::span<const float> values, std::span<const float> steps);

}  // namespace kiln::gltf
