#pragma once

#include "kiln/blocks/alpha_rule.hpp"

namespace kiln {

/// `AlphaRule` as two numbers, for kernels that apply it to all lanes at once.
struct AlphaLimits {
  AlphaLimits() = default;
  AlphaLimits(const Layout& layout, const BlockSettings& settings)
      : exact_ends(layout.has_opacity()),
        first_passing(static_cast<float>(least_passing_alpha(settings.alpha_cutoff.value_or(0)))) {}

  bool exact_ends = false;  ///< Whether 0 and 255 stay as they are.
  float first_passing = 0;  ///< No alpha crosses from under this to at least this, or back.
};

}  // namespace kiln
