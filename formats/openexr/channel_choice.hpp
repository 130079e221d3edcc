#pragma once

#include <span>
#include <string>
#include <vector>

#include "kiln/core/image.hpp"

namespace kiln {

/// The channels of an EXR that make its picture.
struct ChannelChoice {
  /// From the least fit to the most.
  enum class Kind { none, unknown, lone, vector, luminance, color };

  Kind kind = Kind::none;
  std::string layer;  ///< What comes before the last dot of their names.
  Channels channels = Channels::gray;
  std::vector<std::string> names;  ///< For each of `channels`. An empty one stays 0.
  bool is_chroma = false;          ///< They are RY, Y and BY.

  /// Colour goes before what is not. Then the layer without a name is first, and next those that
  /// renderers call their finished picture.
  bool is_better_than(const ChannelChoice& other) const;
};

/// From the names in one part. The default view is the one whose channels have no view's name.
ChannelChoice choose_channels(std::span<const std::string> names);

}  // namespace kiln
