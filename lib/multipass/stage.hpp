#pragma once

#include <array>
#include <tuple>
#include <vector>

// Old engines draw a surface several times, and blend each stage onto the screen in display values.
// Quake 3's shaders say so themselves; the materials of the other families are put in these terms.
namespace kiln::multipass {

/// OpenGL's blend factors.
enum class Factor {
  zero,
  one,
  source_color,
  one_minus_source_color,
  source_alpha,
  one_minus_source_alpha,
  destination_color,
  one_minus_destination_color,
  destination_alpha,
  one_minus_destination_alpha,
};

/// The baked light by which a stage's colour is multiplied. `page` is a vertex's light on a surface
/// without a lightmap.
enum class Light { none, page, vertex };

enum class VertexAlpha { unused, as_is, inverted };

/// The columns of an affine mapping of UVs.
using UvMap = std::array<float, 6>;
inline constexpr UvMap same_uvs{1, 0, 0, 1, 0, 0};

/// As it stands at time 0, but that a wave counts as its mean.
struct Stage {
  int image = -1;  ///< An index into a list that goes with the stages, or -1 for white.
  std::array<float, 4> color{1, 1, 1, 1};
  Light light = Light::none;
  VertexAlpha vertex_alpha = VertexAlpha::unused;
  Factor source = Factor::one;
  Factor destination = Factor::zero;
  /// It is drawn where its alpha is at least the first, and below the second.
  std::array<float, 2> alpha_range{0, 2};
  bool needs_equal_depth = false;  ///< It is drawn only where the first stage was.
  UvMap uvs = same_uvs;
  bool clamps = false;
  bool is_reflection = false;  ///< Its UVs follow the eye, so only its mean colour is known.

  static auto fields(auto& self) {
    return std::tie(self.image, self.color, self.light, self.vertex_alpha, self.source,
                    self.destination, self.alpha_range, self.needs_equal_depth, self.uvs,
                    self.clamps, self.is_reflection);
  }
};

using Stages = std::vector<Stage>;

/// An image times the baked light.
inline Stage lit_stage(int image) { return {.image = image, .light = Light::page}; }

}  // namespace kiln::multipass
