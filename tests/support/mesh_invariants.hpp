#pragma once

#include "kiln/tests/support/baked_mesh.hpp"

// What must hold of any baked part.
namespace kiln::test {

/// Whatever breaks the invariants between levels, in words. Empty if all hold.
std::string broken_invariants(const BakedPart& part);

/// Whether level 0 has exactly the mesh's triangles, with their positions and first UVs, and with
/// `wholly` their normals, skin and morph offsets too.
bool has_source(const BakedPart& part, const scene::Scene& model, size_t mesh, bool wholly);

/// The edges that are not drawn as often the other way round, by the bits of their ends.
size_t open_edges(const std::vector<Corners>& triangles);

/// The most open edges of the parts drawn together, at any level, at several blends, in any stance.
size_t most_open_edges(const std::vector<BakedPart>& parts);

/// The levels that miss `ratios` by more than 2% and two triangles.
size_t missed_targets(const BakedPart& part,
                      const std::vector<double>& ratios = {1, .9, .8, .7, .6, .5, .4, .3, .2, .1});

}  // namespace kiln::test
