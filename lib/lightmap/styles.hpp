#pragma once

#include <string_view>

#include "kiln/lightmap/lighting.hpp"

// A face has a lightmap for each style, which the game can dim or switch. Engines add them up.
namespace kiln::lightmap {

inline constexpr std::string_view start_layer = "start";

/// Whether any face has other light at the start of a game than that of its first style.
bool starts_with_other_styles(const Lighting& lighting);

/// Adds `start_layer`, the sum of the styles that are on at the start, as the last layer. Light
/// with an exponent is summed as floats, and display values stop at white.
void sum_styles(Lighting& lighting);

/// The page's `start_layer`, or else its first.
const PageLayer& light_at_start(const Page& page);

}  // namespace kiln::lightmap
