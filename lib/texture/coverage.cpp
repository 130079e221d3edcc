#include "kiln/texture/coverage.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "kiln/core/rows.hpp"

namespace kiln {
namespace {

constexpr float step = 1.0F / 255;
/// Below this, alpha is the rounding error of nothing, and no scale should make it show.
constexpr float faintest = 0x1p-20F;

std::vector<float> alpha_values(std::span<const Planes> level) {
  std::vector<float> values;
  for (const Planes& planes : level) {
    for (int y = 0; y < planes.height(); ++y) {
      const float* alpha = planes.row(y)[planes.channels() - 1];
      values.insert(values.end(), alpha, alpha + planes.width());
    }
  }
  return values;
}

}  // namespace

Coverage measure_coverage(std::span<const Image> images, float cutoff) {
  double passing = 0;
  for (const Image& image : images) {
    Planes scratch(image.width(), 1, 4);
    const std::span<const float> alpha(scratch.row()[image.layout().color_count()], image.width());
    for (int y = 0; y < image.height(); ++y) {
      load_row(image, y, scratch.row());
      passing +=
          static_cast<double>(std::ranges::count_if(alpha, [&](float a) { return a >= cutoff; }));
    }
  }
  return {cutoff, passing / static_cast<double>(images.size() * images[0].texel_count())};
}

AlphaScale::AlphaScale(std::span<const Planes> level, Coverage wanted)
    : first_step_(std::max(1.0F, std::ceil(wanted.cutoff * 255)) / 255) {
  std::vector<float> values = alpha_values(level);
  const double goal = wanted.share * static_cast<double>(values.size());
  const auto rank = std::clamp<ptrdiff_t>(std::lround(goal), 1, std::ssize(values)) - 1;
  std::ranges::nth_element(values, values.begin() + rank, std::greater());
  const float pivot = values[rank];

  // Texels that equal the pivot pass or fail together. Take whichever is nearer to the goal.
  const auto above = std::ranges::count_if(values, [&](float a) { return a > pivot; });
  const auto equal = std::ranges::count(values, pivot);
  const bool pivot_passes =
      pivot > faintest && goal >= static_cast<double>(above) + static_cast<double>(equal) / 2;
  least_passing_ = std::numeric_limits<float>::infinity();
  float most_failing = 0;
  for (const float alpha : values) {
    if (alpha > faintest && (pivot_passes ? alpha >= pivot : alpha > pivot)) {
      least_passing_ = std::min(least_passing_, alpha);
    } else {
      most_failing = std::max(most_failing, alpha);
    }
  }
  // The scale nearest to 1 that puts the cut-off between the two.
  if (least_passing_ < wanted.cutoff) scale_ = wanted.cutoff / least_passing_;
  if (most_failing > wanted.cutoff) scale_ = wanted.cutoff / most_failing;
}

void AlphaScale::apply(std::span<float> alpha) const {
  for (float& value : alpha) {
    const float scaled = value * scale_;
    value = value >= least_passing_ ? std::clamp(scaled, first_step_, 1.0F)
                                    : std::min(scaled, first_step_ - step);
  }
}

}  // namespace kiln
