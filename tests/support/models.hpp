#pragma once

#include "kiln/formats/models/read_model.hpp"
#include "kiln/mesh/crowd.hpp"
#include "kiln/tests/support/baked_mesh.hpp"
#include "kiln/tests/support/sandbox.hpp"

namespace kiln::test {

ImportedModel load_model(const Path& path);
mesh::Crowd load_crowd(const Path& path);

/// Through kiln-mrm with these options. Throws if it fails or breaks an invariant.
std::vector<BakedPart> bake_levels(const scene::Scene& model, const std::string& options = {});

/// A GLB file with its document changed.
Bytes edited_glb(ByteView glb, const std::function<void(Json&)>& edit);

/// The character at that time, as the runtime header draws it.
std::vector<Corners> draw(const mesh::Crowd& crowd, size_t clip, double time);

/// The farthest that a corner of either is from all corners of the other.
float corner_distance(const std::vector<Corners>& a, const std::vector<Corners>& b);

}  // namespace kiln::test
