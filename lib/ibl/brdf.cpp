// The albedo is an integral over half vectors, at azimuth phi and tilt theta. With
// tan(theta) = alpha tan(psi), GGX becomes the plain weight sin(2 psi), however sharp it is, and
// w = tan(psi / 2) makes the rest algebraic. Each integral over w ends just where the reflected ray
// meets the horizon, so the integrand is smooth and Gauss-Legendre quadrature converges fast.
#include "kiln/ibl/brdf.hpp"

#include <cmath>
#include <numbers>
#include <span>
#include <utility>
#include <vector>

#include "kiln/core/parallel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kiln/ibl/brdf.cpp"
#include <hwy/foreach_target.h>

#include "kiln/core/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {
namespace {

/// The masking term, over N.V.
HWY_INLINE Floats masking_over_view(Masking masking, Floats view, Floats light, float alpha) {
  if (masking == Masking::schlick) {
    const auto hidden = [&](Floats cosine) HWY_ATTR {
      return hn::MulAdd(cosine, splat(1 - alpha / 2), splat(alpha / 2));
    };
    return light / (hidden(light) * hidden(view));
  }
  const auto root = [&](Floats cosine) HWY_ATTR {
    return hn::Sqrt(hn::MulAdd(cosine * cosine, splat(1 - alpha * alpha), splat(alpha * alpha)));
  };
  return (light + light) / hn::MulAdd(light, root(view), view * root(light));
}

/// The w at which the reflected ray lies flat. `lean` is the view's part along the azimuth.
HWY_INLINE Floats horizon_at(Floats view, Floats lean, float alpha) {
  const Floats sum = hn::Sqrt(hn::MulAdd(lean, lean, view * view)) + hn::Abs(lean);
  const Floats tilt = hn::IfThenElse(lean > splat(0), sum / view, view / sum);
  return tilt / (splat(alpha) + hn::Sqrt(hn::MulAdd(tilt, tilt, splat(alpha * alpha))));
}

}  // namespace

/// Nodes are pairs of a place and a weight: cos(phi) for `azimuths`, and 0 to 1 for `tilts`. The
/// row gets the bias and the whole albedo.
void integrate_row(float alpha, Masking masking, std::span<const std::pair<float, float>> azimuths,
                   std::span<const std::pair<float, float>> tilts, Row row) {
  const Floats one = splat(1);
  for (int x = 0; x < row.width; x += lanes()) {
    const Floats view = hn::Min((hn::Iota(floats, x) + splat(0.5F)) / splat(row.width), one);
    const Floats view_sine = hn::Sqrt(one - view * view);
    Floats bias = splat(0);
    Floats albedo = splat(0);
    for (const auto& [cosine, azimuth_weight] : azimuths) {
      const Floats lean = view_sine * splat(cosine);
      const Floats end = horizon_at(view, lean, alpha);
      for (const auto& [along, tilt_weight] : tilts) {
        const Floats w = end * splat(along);
        // The half vector, before it is normalised.
        const Floats out = w * splat(2 * alpha);
        const Floats up = hn::NegMulAdd(w, w, one);
        const Floats shrink = one / hn::Sqrt(hn::MulAdd(out, out, up * up));
        const Floats facing = hn::MulAdd(lean, out, view * up);
        const Floats v_dot_h = facing * shrink;
        const Floats light =
            hn::Max(hn::MulSub(v_dot_h + v_dot_h, up * shrink, view), splat(1e-9F));
        // G V.H / (N.H N.V) sin(2 psi) d psi, in which `up` cancels.
        const Floats arc = hn::MulAdd(w, w, one);
        const Floats term = masking_over_view(masking, view, light, alpha) * facing * w * end *
                            splat(8 * azimuth_weight * tilt_weight) / (arc * arc * arc);
        const Floats grazing = hn::Max(one - v_dot_h, splat(1e-4F));
        const Floats squared = grazing * grazing;
        bias = hn::MulAdd(term, squared * squared * grazing, bias);
        albedo += term;
      }
    }
    store(bias, row[0] + x);
    store(hn::Min(albedo, one), row[1] + x);
  }
}

}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln {
namespace {

using std::numbers::pi;
using Nodes = std::vector<std::pair<float, float>>;

/// On 0 to 1. The roots of the Legendre polynomial are found by Newton's method.
Nodes gauss_legendre(int count) {
  Nodes nodes;
  for (int i = 0; i < count; ++i) {
    double x = std::cos(pi * (i + 0.75) / (count + 0.5));
    double slope = 0;
    for (int step = 0; step < 5; ++step) {
      double value = 1;
      double before = 0;
      for (int n = 1; n <= count; ++n) {
        before = std::exchange(value, ((2 * n - 1) * x * value - (n - 1) * before) / n);
      }
      slope = count * (x * value - before) / (x * x - 1);
      x -= value / slope;
    }
    nodes.emplace_back((1 - x) / 2, 1 / ((1 - x * x) * slope * slope));
  }
  return nodes;
}

/// Half the circle, by symmetry, in two quarters: at grazing views the horizon jumps between them.
Nodes azimuth_nodes(int per_quarter) {
  Nodes nodes;
  for (const auto& [along, weight] : gauss_legendre(per_quarter)) {
    nodes.emplace_back(std::cos(along * pi / 2), weight / 2);
    nodes.emplace_back(-std::cos(along * pi / 2), weight / 2);
  }
  return nodes;
}

}  // namespace

HWY_EXPORT(integrate_row);

Image brdf_table(int size, const TableStyle& style) {
  const Nodes azimuths = azimuth_nodes(12);
  const Nodes tilts = gauss_legendre(48);
  Image table(size, size, {Channels::rg, Sample::f32, Content::data});
  parallel_for(size, [&](size_t index) {
    const auto y = static_cast<int>(index);
    const float roughness = (y + 0.5F) / size;
    Planes sums(size, 1, 2);
    HWY_DYNAMIC_DISPATCH(integrate_row)
    (roughness * roughness, style.masking, azimuths, tilts, sums.row());
    for (int x = 0; x < size; ++x) {
      const float bias = sums.row()[0][x];
      const float albedo = sums.row()[1][x];
      float* texel = style.transposed ? table.texel<float>(y, x) : table.texel<float>(x, y);
      const bool is_plain = style.layout == TableLayout::scale_bias;
      texel[0] = is_plain ? albedo - bias : bias;
      texel[1] = is_plain ? bias : albedo;
    }
  });
  return table;
}

}  // namespace kiln
#endif
