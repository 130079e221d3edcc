#pragma once

#include "kiln/formats/models/junction_file.hpp"
#include "kiln/mesh/multi_mesh.hpp"
#include "kiln/pipelines/recipes/common/model_files.hpp"

namespace kiln::mrm {

enum class LodLayout { msft_lod, siblings, files };

extern const Option<LodLayout> lod_layout;
/// Internal: what takes the place of `--lod-out` under `--lod-layout files`, for each level.
extern const Option<Path> level_files;

/// The job, with its `level_files` if it is to have any. Their number may stand in a junction file.
Job with_level_files(Job job, FileReader& files);

/// Ships the character, whose meshes `parts` were made of, to all the job's outputs.
void write_outputs(Bake& bake, Character& character, std::span<mesh::MultiMesh> parts,
                   const JunctionFile& used);

}  // namespace kiln::mrm
