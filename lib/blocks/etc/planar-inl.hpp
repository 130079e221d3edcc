// ETC2's planar mode, for gradients: the colours at three corners of a plane.
#if defined(KILN_BLOCKS_ETC_PLANAR_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KILN_BLOCKS_ETC_PLANAR_INL
#undef KILN_BLOCKS_ETC_PLANAR_INL
#else
#define KILN_BLOCKS_ETC_PLANAR_INL
#endif

#include "kiln/blocks/etc/palette-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE::etc {

/// One channel's codes at (0, 0), (4, 0) and (0, 4).
struct Plane {
  Floats cost;
  std::array<Floats, 3> corners;
};

/// Finds the plane of least squares, and the best way to round its corners up or down.
inline Plane fit_plane(const Colors& texels, int channel, const Grid& grid) {
  Floats mean = splat(0);
  std::array slopes{splat(0), splat(0)};
  for (int i = 0; i < 16; ++i) {
    const int x = i % 4;
    const int y = i / 4;
    mean += texels[i][channel];
    slopes[0] += texels[i][channel] * splat(static_cast<float>(x) - 1.5F);
    slopes[1] += texels[i][channel] * splat(static_cast<float>(y) - 1.5F);
  }
  mean *= splat(1.0F / 16);
  for (Floats& slope : slopes) slope *= splat(1.0F / 20);
  const Floats origin = mean - (slopes[0] + slopes[1]) * splat(1.5F);
  const std::array ideal{origin, origin + slopes[0] * splat(4), origin + slopes[1] * splat(4)};

  std::array<std::array<Floats, 2>, 3> codes;
  for (int k = 0; k < 3; ++k) {
    const Floats under = hn::Floor(ideal[k] * grid.top * splat(1.0F / 255));
    codes[k][0] = hn::Clamp(under, splat(0), grid.top - splat(1));
    codes[k][1] = codes[k][0] + splat(1);
  }
  // A tilt could bring a flat colour nearer, but would show as stripes from block to block.
  const Mask is_level = hn::And(slopes[0] == splat(0), slopes[1] == splat(0));
  Plane best{splat(no_fit), {splat(0), splat(0), splat(0)}};
  for (int up = 0; up < 8; ++up) {
    const std::array corners{codes[0][up & 1], codes[1][up >> 1 & 1], codes[2][up >> 2]};
    const auto [o, h, v] = grid.widen(corners);
    // The error of a plane is that of its mean plus those of its slopes.
    const Floats across = (h - o) * splat(0.25F);
    const Floats down = (v - o) * splat(0.25F);
    const Rgb miss{o + (across + down) * splat(1.5F) - mean, across - slopes[0], down - slopes[1]};
    Floats cost = dot(miss, miss) * splat(20) - miss[0] * miss[0] * splat(4);
    if (up % 7 != 0) replace(is_level, splat(no_fit), cost);
    replace(cost < best.cost, corners, best.corners);
    best.cost = hn::Min(best.cost, cost);
  }

  const auto [o, h, v] = grid.widen(best.corners);
  best.cost = splat(0);
  for (int i = 0; i < 16; ++i) {
    const int x = i % 4;
    const int y = i / 4;
    const Floats rise =
        (h - o) * splat(static_cast<float>(x) / 4) + (v - o) * splat(static_cast<float>(y) / 4);
    const Floats shown = clamp(hn::Floor(o + rise + splat(0.5F)), splat(255));
    best.cost += shown * (shown - texels[i][channel] - texels[i][channel]);
  }
  return best;
}

inline Encoding encode_planar(const Colors& texels) {
  const auto [red_cost, red] = fit_plane(texels, 0, Grid(6));
  const auto [green_cost, green] = fit_plane(texels, 1, Grid(7));
  const auto [blue_cost, blue] = fit_plane(texels, 2, Grid(6));
  Encoding block{red_cost + green_cost + blue_cost};
  block.put(red[0], 57);
  block.put(bits_of(green[0], 6, 6), 56);
  block.put(bits_of(green[0], 5, 0), 49);
  block.put(bits_of(blue[0], 5, 5), 48);
  block.put(bits_of(blue[0], 4, 3), 43);
  block.put(bits_of(blue[0], 2, 0), 39);
  block.put(bits_of(red[1], 5, 1), 34);
  block.put(splat(1), 33);
  block.put(bits_of(red[1], 0, 0), 32);
  block.put(green[1], 25);
  block.put(blue[1], 19);
  block.put(red[2], 13);
  block.put(green[2], 6);
  block.put(blue[2], 0);
  keep_in_range(block, 56);
  keep_in_range(block, 48);
  overflow(block, 40);
  return block;
}

}  // namespace kiln::HWY_NAMESPACE::etc
HWY_AFTER_NAMESPACE();

#endif
