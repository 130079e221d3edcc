#pragma once

#include "kiln/formats/gltf/glb.hpp"
#include "kiln/formats/models/read_model.hpp"

// For the tests that write a glTF by hand.
namespace kiln::test {

/// A file with the triangle (0,0,0), (1,0,0), (0,1,0) on one node. `edit` gets the builder and the
/// primitive.
Bytes triangle_glb(const std::function<void(gltf::GlbBuilder&, Json&)>& edit);

ImportedModel load_glb(ByteView glb);

}  // namespace kiln::test
