#pragma once

#include <functional>

#include "kiln/formats/models/fbx/take.hpp"
#include "kiln/formats/models/import.hpp"
#include "kiln/scene/clip.hpp"

namespace kiln::fbx {

/// A property of a node, as a function of the file's time.
struct Signal {
  uint32_t node = 0;
  scene::Property property = scene::Property::translation;
  std::function<std::vector<float>(double)> at;
  Curves curves;  ///< Between their joints, it is smooth or nearly so.
};

/// As few linear or stepped keys as follow the signal. The first is at the interval's start, which
/// becomes time 0, and the last at the curves' last joint. Warns of a bend that is too sharp to
/// follow.
scene::Channel sample(const Document& document, const Signal& signal, Interval interval,
                      importing::Import& import);

}  // namespace kiln::fbx
