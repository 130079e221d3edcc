#pragma once

#include <glm/mat4x4.hpp>

#include <vector>

#include "kiln/formats/models/mdl/records.hpp"

namespace kiln::studio {

/// For each bone, from where the vertices are stored to where the first frame of the first sequence
/// puts them. That is how a prop stands, and is mostly a quarter turn away. Empty for a model that
/// was compiled as a static prop, which is stored as it stands.
std::vector<glm::mat4> rest_pose(const Record& header, Warnings& warnings);

}  // namespace kiln::studio
