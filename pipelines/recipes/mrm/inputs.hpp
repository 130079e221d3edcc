#pragma once

#include "kiln/pipelines/recipes/mrm/junction_survey.hpp"

namespace kiln::mrm {

/// The files as one character, with `--max-bones` applied.
Character read_parts(Bake& bake, std::span<const Path> paths, Textures textures);

/// What `--junctions` names, or else no junctions and the levels asked for.
JunctionFile given_junctions(FileReader& files, const OptionValues& options);

}  // namespace kiln::mrm
