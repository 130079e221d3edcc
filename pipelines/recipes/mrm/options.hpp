#pragma once

#include <vector>

#include "kiln/mesh/multi_mesh.hpp"
#include "kiln/pipelines/recipe/recipe.hpp"

namespace kiln::mrm {

extern const Option<mesh::Budget> budget;
extern const Option<int> max_bones;
extern const Option<float> tolerance;
extern const Option<bool> save_open, find_shared, match_inputs;
extern const Option<Path> junctions, save_junctions, lod_out;

/// Each level's share of the triangles, by default or as asked for.
std::vector<double> level_ratios(const OptionValues& options);
bool asks_for_levels(const OptionValues& options);

// For the recipe.
OptionList all_options();
OptionList overrides();
void check(const Job& job);

}  // namespace kiln::mrm
