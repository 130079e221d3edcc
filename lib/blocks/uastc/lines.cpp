#include "kiln/blocks/uastc/lines.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kiln/blocks/uastc/lines.cpp"
#include <hwy/foreach_target.h>

#include "kiln/blocks/line_fit-inl.hpp"
#include "kiln/blocks/uastc/refiner-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {
namespace uastc {
namespace {

template <int channels>
void turn_gray(Points<channels>& points) {
  if constexpr (channels >= 3) {
    for (int i = 0; i < points.count; ++i) {
      auto& texel = points.at[i];
      texel[0] = texel[1] = texel[2] =
          round_even((texel[0] + texel[1] + texel[2]) * splat(1.0F / 3));
    }
  }
}

template <int channels>
void fit_and_refine(const Plane& plane, const Effort& effort, const AlphaLimits& limits,
                    std::span<const LineJob<Rgba8>> jobs, std::span<LineFit> fits) {
  const AstcCoding<channels> coding(*plane.mode);
  Points<channels> points;
  Points<channels> grays;
  const Points<channels>& aims = plane.is_gray() ? grays : points;
  const Refiner<channels> refiner(plane, limits, points, aims);
  LaneFits<channels> lane_fits{};
  for (const Batch& batch : batches_of(jobs)) {
    load_points(jobs, batch, plane.picked, points);
    if (plane.is_gray()) turn_gray(grays = points);
    LineFitter(coding, aims).fit(effort.fit, lane_fits);
    refiner.refine(effort.rounds, lane_fits);
    store_fits(lane_fits, batch, fits);
  }
}

}  // namespace
}  // namespace uastc

void fit_uastc_lines(const uastc::Plane& plane, const uastc::Effort& effort,
                     const AlphaLimits& limits, std::span<const LineJob<Rgba8>> jobs,
                     std::span<LineFit> fits) {
  constexpr std::array by_channels{uastc::fit_and_refine<1>, uastc::fit_and_refine<2>,
                                   uastc::fit_and_refine<3>, uastc::fit_and_refine<4>};
  by_channels[plane.channels - 1](plane, effort, limits, jobs, fits);
}

}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln {

HWY_EXPORT(fit_uastc_lines);

uastc::Plane uastc::plane_of(const Mode& mode, int index, int lone) {
  Plane plane{.mode = &mode, .second = index == 1};
  for (int c = 0; c < (mode.has_alpha() ? 4 : 3); ++c) {
    if (plane.second == (mode.planes == 2 && c == lone)) plane.picked[plane.channels++] = c;
  }
  return plane;
}

void uastc::fit_lines(const Plane& plane, const Effort& effort, const AlphaLimits& limits,
                      std::span<const LineJob<Rgba8>> jobs, std::span<LineFit> fits) {
  HWY_DYNAMIC_DISPATCH(fit_uastc_lines)(plane, effort, limits, jobs, fits);
}

}  // namespace kiln
#endif
