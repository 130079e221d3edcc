#pragma once

#include <array>
#include <span>

#include "kiln/ibl/light_tree.hpp"

namespace kiln {

inline constexpr int packet_side = 4;

/// Vectors for a small square of neighbours, which share one choice of clusters.
using Packet = std::array<glm::vec3, size_t{packet_side} * packet_side>;

/// Replaces each direction of the world with the mean of the light under the GGX lobe that looks
/// that way. It is fastest when the packets lie close together.
void sum_lobes(const LightTree& light, double alpha, std::span<Packet> packets);

}  // namespace kiln
