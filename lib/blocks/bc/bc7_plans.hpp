#pragma once

#include "kiln/blocks/lines.hpp"

// How hard BC7's search tries. The numbers were found by descent on the error and the work
// together, over textures, normal maps and photographs.
namespace kiln {

/// Which estimates are worth a trial.
struct Bc7Gate {
  float hope = 0;     ///< Those under the block's least error so far, times this,
  float breadth = 0;  ///< and under the least estimate among their rivals, times this.
};

struct Bc7Plan {
  static constexpr float never = 1e9F;

  LineEffort first;  ///< For mode 6, which every block tries.
  LineEffort trial;
  LineEffort polish;  ///< For a block's winner.
  /// Each step is for the blocks whose squared error is still above its floor.
  struct {
    float planes = never;
    float two_subsets = never;
    float three_subsets = never;
    float polish = never;
  } floors;
  Bc7Gate plane_gate;
  Bc7Gate shape_gate;
  int shapes = 1;  ///< The most to try in a mode.
  /// Scale the estimates of what a subset's levels and any mode's endpoints lose. A search that is
  /// wide enough finds lines that the texels happen to fit.
  float level_luck = 1;
  float endpoint_luck = 1;
};

/// By quality.
inline constexpr std::array<Bc7Plan, 3> bc7_color_plans{{
    {.first = {.starts = 2, .compares_levels = true},
     .trial = {.starts = 2},
     .floors = {32, 56, 700},
     .plane_gate = {0.7F, 1.04F},
     .shape_gate = {1.4F, 1.04F},
     .level_luck = 0.45F,
     .endpoint_luck = 1.1F},
    {.first = {.starts = 3, .compares_levels = true},
     .trial = {.starts = 3},
     .polish = {.starts = 7, .nudges = 1, .compares_levels = true},
     .floors = {32, 20, 280, 1},
     .plane_gate = {1.4F, 1.16F},
     .shape_gate = {2.1F, 1.2F},
     .level_luck = 0.5F},
    {.first = {.starts = 11, .nudges = 1, .compares_levels = true, .decodes_starts = true},
     .trial = {.starts = 6, .compares_levels = true},
     .polish = {.starts = 16, .nudges = 2, .compares_levels = true, .decodes_starts = true},
     .floors = {4, 2, 13, 0},
     .plane_gate = {2, 2},
     .shape_gate = {2.2F, 5},
     .shapes = 5,
     .level_luck = 0.15F,
     .endpoint_luck = 1.2F},
}};

/// A line through one channel is cheap, and its levels can make up for its endpoints' rounding.
inline constexpr std::array<Bc7Plan, 3> bc7_gray_plans{{
    {.first = {.starts = 5, .compares_levels = true, .decodes_starts = true},
     .trial = {.starts = 3, .decodes_starts = true},
     .floors = {.two_subsets = 24, .three_subsets = 130},
     .shape_gate = {2.3F, 1.04F},
     .level_luck = 0.2F,
     .endpoint_luck = 0.13F},
    {.first = {.starts = 12, .nudges = 1, .compares_levels = true, .decodes_starts = true},
     .trial = {.starts = 7},
     .polish = {.starts = 24, .nudges = 1, .compares_levels = true, .decodes_starts = true},
     .floors = {.two_subsets = 0, .three_subsets = 24, .polish = 0},
     .shape_gate = {2, 2.2F},
     .shapes = 2,
     .level_luck = 0.18F,
     .endpoint_luck = 0.04F},
    {.first = {.starts = 32, .nudges = 1, .compares_levels = true, .decodes_starts = true},
     .trial = {.starts = 16, .nudges = 1},
     .polish = {.starts = 32, .nudges = 2, .compares_levels = true, .decodes_starts = true},
     .floors = {.two_subsets = 0, .three_subsets = 9, .polish = 0},
     .shape_gate = {4, 3},
     .shapes = 6,
     .level_luck = 0.1F,
     .endpoint_luck = 0},
}};

}  // namespace kiln
