#pragma once

#include "kiln/core/bytes.hpp"
#include "kiln/core/json.hpp"

namespace kiln::gltf {

/// What a buffer view's EXT_meshopt_compression says, or its successor's. Null if it has neither.
const Json* meshopt_coding(const Json& view);

/// The bytes of that view, from those that the `coding` points at.
Bytes decode_meshopt(const Json& coding, ByteView packed);

}  // namespace kiln::gltf
