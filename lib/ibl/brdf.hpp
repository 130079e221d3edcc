#pragma once

#include "kiln/core/image.hpp"

namespace kiln {

/// How microfacets hide one another.
enum class Masking {
  correlated,  ///< Height-correlated Smith (Heitz 2014).
  schlick,     ///< Separable, with k = alpha / 2 (Karis 2013).
};

enum class TableLayout {
  scale_bias,    ///< Albedo is F0 * red + green.
  multiscatter,  ///< Albedo is mix(red, green, F0): red is the bias, and green scale + bias.
};

struct TableStyle {
  TableLayout layout = TableLayout::scale_bias;
  Masking masking = Masking::correlated;
  bool transposed = false;  ///< Roughness along x, and N.V down the rows.
};

/// The split sum's table for GGX with Schlick's Fresnel term, in two float channels. N.V runs along
/// x and perceptual roughness down the rows, each at (i + 0.5) / size.
Image brdf_table(int size, const TableStyle& style = {});

}  // namespace kiln
