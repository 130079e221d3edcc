#pragma once

#include <vector>

#include "kiln/core/planes.hpp"

// The inner loops of resample.cpp and mips.cpp.
namespace kiln {

/// For each target texel along one axis, the weights of `count` source texels in a run.
struct Taps {
  int count = 0;
  bool halves = false;     ///< Then all runs have the same weights, two texels apart.
  std::vector<int> first;  ///< From -1. A run may end two texels past the last.
  std::vector<float> weights;

  const float* of(size_t target) const { return &weights[target * count]; }
};

void apply_taps(const float* source, const Taps& taps, float* target);

/// sum += weight * row
void add_scaled(ConstRow row, float weight, Row sum);

/// Multiplies colour by opacity, the last channel, so that filtering ignores what cannot be seen.
/// Where nothing at all can be seen, the colours still average among themselves.
void weight_by_opacity(Row row);
void remove_opacity_weight(Row row);

}  // namespace kiln
