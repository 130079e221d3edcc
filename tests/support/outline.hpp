#pragma once

#include "kiln/mesh/crowd.hpp"

namespace kiln::test {

struct Outline {
  double iou = 0;
  double lost = 0;  ///< The share of the source that lies over 4% of the height from the crowd.
};

/// The mean over 16 pictures, 128 pixels high: from 0, 45, 90 and 135 degrees, at 1/8, 3/8, 5/8 and
/// 7/8 of the way through all frames. It shares no code with the baker's own meter.
Outline measure_outline(const scene::Scene& source, const mesh::Crowd& crowd);

}  // namespace kiln::test
