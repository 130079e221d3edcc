#pragma once

#include "kiln/mesh/multi_mesh.hpp"
#include "kiln/pipelines/recipes/mrm/junction_survey.hpp"

namespace kiln::mrm {

/// Snaps the character's meshes to the junctions, and makes the levels of each. They point into
/// `file`.
std::vector<mesh::MultiMesh> reduce_parts(Bake& bake, Character& character,
                                          std::span<const mesh::Border> borders,
                                          const JunctionFile& file);

/// Gives the job its `stats` of the parts, levels and junctions, and warns of what fell short.
void report_parts(Bake& bake, const Character& character, std::span<const mesh::MultiMesh> parts,
                  const JunctionFile& file);

}  // namespace kiln::mrm
