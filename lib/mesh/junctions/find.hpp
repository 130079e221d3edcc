#pragma once

#include "kiln/mesh/junctions/border.hpp"

namespace kiln::mesh {

/// `given`, followed by the junctions that two or more of the parts share besides. With
/// `open_loops`, a closed loop that only one part has is one too, for a part yet to be made.
/// The result does not depend on the order of the parts.
std::vector<Junction> find_junctions(std::span<const Border> borders,
                                     std::span<const Junction> given,
                                     std::span<const double> ratios, bool open_loops);

}  // namespace kiln::mesh
