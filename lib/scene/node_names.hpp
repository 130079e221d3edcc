#pragma once

#include "kiln/scene/scene.hpp"

namespace kiln::scene {

/// For each node of `source`, the one of `target` that has its name, or `none`. No node is taken
/// twice. Equal names go first. Then a name may differ in letter case, in a namespace such as
/// `mixamorig:`, or in a prefix such as `Armature_` that most nodes of one side have.
std::vector<uint32_t> match_nodes(const Scene& source, const Scene& target);

/// Each mesh as messages name it: `'Cube.004' (node 'Sword')`. Artists know the node's name, and it
/// is left out only where it is the mesh's.
std::vector<std::string> quoted_parts(const Scene& model);

}  // namespace kiln::scene
