#pragma once

#include "kiln/core/json.hpp"
#include "kiln/scene/scene.hpp"

// How a model that was shipped compares with its source.
namespace kiln::test {

/// The largest distance between the two surfaces, over the source's diagonal: at rest, at three
/// moments of all clips laid end to end, and with every morph target at a half.
double posed_error(const scene::Scene& source, const scene::Scene& shipped, int samples = 2000);

struct CornerErrors {
  float degrees = 0;  ///< Of normals.
  float uv = 0;       ///< Of the first set.
};

/// At rest, the farthest that a point of `shipped` is from the likest of the source's points that
/// lie within `reach` of it.
CornerErrors corner_errors(const scene::Scene& source, const scene::Scene& shipped, float reach);

/// A GLB file with the bytes of its images cut out.
Bytes without_images(ByteView glb);

/// As gzip's level 9 packs them.
size_t gzipped_size(ByteView bytes);

}  // namespace kiln::test
