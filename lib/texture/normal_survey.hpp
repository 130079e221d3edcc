#pragma once

#include <optional>
#include <string_view>

#include "kiln/texture/normal_packing.hpp"

namespace kiln {

/// Whether green points up the image (OpenGL) or down (DirectX).
enum class Green { opengl, directx };

/// What an image's vectors say about it.
struct NormalSurvey {
  /// From -1, surely OpenGL, to +1, surely DirectX. A height field has no curl, so the slopes that
  /// red and green give must change across each other alike; the score is their correlation.
  double green_score = 0;
  double mean_length = 0;
  /// Why this is no tangent-space normal map. Empty if it may be one.
  std::string_view doubt;

  /// Empty for flat maps, trims that run one way and images that are in doubt.
  std::optional<Green> green() const;
  /// "opengl", "directx" or "undecided".
  std::string_view green_name() const;
};

/// Whether the image holds floats in -1..1 rather than 0..1.
bool holds_signed_vectors(const Image& image);

NormalSurvey survey_normals(const Image& image, Packing packing);

}  // namespace kiln
