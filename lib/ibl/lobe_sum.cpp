// For a normal n and a direction d, let u = |n - d|^2 / 2, which is 1 - n.d without its loss of
// precision. The lobe's weight, D(h) max(n.d, 0), is then in proportion to
//
//     K(u) = max(1 - u, 0) / w^2,    where the width w = 2 alpha^2 + (1 - alpha^2) u.
//
// A cluster's share of the sum is the Taylor series of K about its centre, up to the second
// moments. As in Lightcuts (Walter et al. 2005), clusters are split until the error of each is a
// small part of the sum itself. So the dark side of a sun is as exact as the bright side.
//
// Nothing here may use MulAdd, which only some processors fuse. The sums decide what is split and
// what is interpolated, so a change in their last bit would grow to the size of the error.
#include "kiln/ibl/lobe_sum.hpp"

#include <cmath>
#include <numbers>
#include <unordered_map>

// A packet fills one AVX-512 vector, so this kernel is worth the further target.
#undef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | (HWY_AVX3 - 1))

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kiln/ibl/lobe_sum.cpp"
#include <hwy/foreach_target.h>

#include "kiln/core/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {
namespace {

constexpr int packet_size = packet_side * packet_side;

// These turn a cluster's spread into its error, over the share of the sum that one cluster may get
// wrong. They are set by measurement, so that all errors together stay under 0.05 % RMS.
constexpr float series_strictness = 400;
constexpr float horizon_strictness = 4000;
/// In radians. It ends the splitting where the sum is zero.
constexpr float smallest_radius = 1e-4F;

using PerTexel = std::array<float, packet_size>;
using Clusters = std::vector<const Cluster*>;

struct Vectors {
  Floats x, y, z;
};

/// A cluster's centre as some normals see it.
struct View {
  Vectors apart;
  Floats cosine, width;
};

/// The integral of K over the sphere.
double lobe_integral(double alpha) {
  const double horizon_width = 1 + alpha * alpha;
  const double x = (1 - alpha * alpha) / horizon_width;
  const double shape = x < 1e-4 ? 0.5 + 2 * x / 3 : (x / (1 - x) + std::log1p(-x)) / (x * x);
  return 2 * std::numbers::pi * shape / (horizon_width * horizon_width);
}

class LobeSum {
 public:
  LobeSum(const LightTree& light, float alpha)
      : light_(light),
        least_width_(2 * alpha * alpha),
        widening_(1 - alpha * alpha),
        // Under a wide lobe more clusters count, and their errors add up.
        series_factor_(series_strictness * widening_ * (1 + 4 * alpha)),
        horizon_factor_(horizon_strictness * (1 + 4 * alpha)) {
    const auto share = static_cast<float>(lobe_integral(alpha) / (4 * std::numbers::pi));
    for (const Cluster& root : light.roots()) mean_sum_ += root.brightness() * share;
  }

  void aim(int texel, const glm::vec3& normal) {
    for (int axis = 0; axis < 3; ++axis) normals_[axis][texel] = normal[axis];
  }

  glm::vec3 result(int texel) const { return {sums_[0][texel], sums_[1][texel], sums_[2][texel]}; }

  void run() {
    sums_ = {};
    open_.clear();
    for (const Cluster& root : light_.roots()) open_far_parts(root);
    while (!open_.empty()) {
      estimate_sums();
      settled_.clear();
      next_.clear();
      for (const Cluster* cluster : open_) {
        if (is_accurate(*cluster)) {
          settled_.push_back(cluster);
        } else {
          for (const Cluster& part : parts_of(*cluster)) next_.push_back(&part);
        }
      }
      add_settled();
      std::swap(open_, next_);
    }
  }

 private:
  HWY_INLINE Vectors normals_at(int i) const {
    return {load(&normals_[0][i]), load(&normals_[1][i]), load(&normals_[2][i])};
  }

  HWY_INLINE View view(const Vectors& normal, const Cluster& cluster) const {
    const Floats x = normal.x - splat(cluster.centre.x);
    const Floats y = normal.y - splat(cluster.centre.y);
    const Floats z = normal.z - splat(cluster.centre.z);
    const Floats twice_u = x * x + y * y + z * z;
    return {{x, y, z},
            splat(1) - twice_u * splat(0.5F),
            splat(least_width_) + twice_u * splat(widening_ / 2)};
  }

  const std::vector<Cluster>& parts_of(const Cluster& cluster) {
    if (!cluster.parts.empty()) return cluster.parts;
    const auto [entry, is_new] = below_leaves_.try_emplace(&cluster);
    if (is_new) entry->second = light_.split(cluster);
    return entry->second;
  }

  /// Opens the largest clusters that are small beside their distance, so that the series converges.
  void open_far_parts(const Cluster& cluster) {
    auto visible = hn::FirstN(floats, 0);
    auto close = visible;
    for (int i = 0; i < packet_size; i += lanes()) {
      const View seen = view(normals_at(i), cluster);
      visible = hn::Or(visible, seen.cosine > splat(-cluster.radius));
      close = hn::Or(close, seen.width < splat(widening_ * cluster.radius * cluster.radius));
    }
    if (hn::AllFalse(floats, visible)) return;
    if (hn::AllFalse(floats, close) || cluster.radius < smallest_radius) {
      open_.push_back(&cluster);
    } else {
      for (const Cluster& part : parts_of(cluster)) open_far_parts(part);
    }
  }

  /// What is settled, and a low guess of the rest.
  void estimate_sums() {
    for (int i = 0; i < packet_size; i += lanes()) {
      const Vectors normal = normals_at(i);
      Floats total = load(&sums_[0][i]) + load(&sums_[1][i]) + load(&sums_[2][i]);
      for (const Cluster* cluster : open_) {
        const View seen = view(normal, *cluster);
        const Floats lit = hn::Max(seen.cosine - splat(cluster->radius), splat(0));
        total += lit / (seen.width * seen.width) * splat(cluster->brightness());
      }
      // The few sums that are above the mean make up most of the RMS, so more is asked of them.
      store(hn::Max(hn::Min(total, splat(mean_sum_)), total * splat(0.2F)), &estimates_[i]);
    }
  }

  HWY_INLINE bool is_accurate(const Cluster& cluster) const {
    // The series leaves out the third derivative of K, which goes as (1 - alpha^2) / w^3.5.
    const Floats series_error = splat(cluster.spread[3] * series_factor_);
    // Nor does it follow K over its kink at the horizon.
    const Floats horizon_error = splat(cluster.spread[1] * horizon_factor_);
    // Its worst light may lie on its near side, where the width is less.
    const Floats reach = splat(cluster.radius * widening_ * 0.5F);
    auto wrong = hn::FirstN(floats, 0);
    for (int i = 0; i < packet_size; i += lanes()) {
      const View seen = view(normals_at(i), cluster);
      const Floats root = hn::Max(hn::Sqrt(seen.width) - reach, splat(least_root_));
      const Floats width = root * root;
      const Floats allowed = load(&estimates_[i]) * width * width;
      const auto coarse = series_error > allowed * width * root;
      const auto on_horizon = seen.cosine < splat(cluster.radius);
      const auto kinked = hn::And(on_horizon, horizon_error > allowed);
      wrong = hn::Or(wrong, hn::And(seen.cosine > splat(-cluster.radius), hn::Or(coarse, kinked)));
    }
    return hn::AllFalse(floats, wrong) || cluster.radius < smallest_radius;
  }

  /// What each of a cluster's moments is multiplied by.
  HWY_INLINE std::array<Floats, 10> series_at(const View& seen, float fourth_power) const {
    const Floats inverse = hn::IfThenElseZero(seen.cosine > splat(0), splat(1) / seen.width);
    const Floats squared = inverse * inverse;
    const Floats rate = inverse * splat(widening_);
    const Floats steepness = rate * seen.cosine;
    const Floats fall = squared * (steepness * splat(2) + splat(1));         // -K'
    const Floats bend = squared * rate * (steepness * splat(6) + splat(4));  // K''
    // Third-order terms take either sign, and cancel among clusters. Those of the fourth order
    // would not, so they are added as for a round cluster.
    const Floats far = rate - steepness;
    const Floats shape = (far * splat(7.5F) - splat(6)) * far + splat(0.75F);
    const Floats fourth = rate * rate * shape * splat(fourth_power) + splat(1);
    const auto [x, y, z] = seen.apart;
    const Floats bend_x = bend * x;
    const Floats bend_y = bend * y;
    const Floats half = splat(0.5F);
    return {seen.cosine * squared * fourth,
            fall * x,
            fall * y,
            fall * z,
            (bend_x * x - fall) * half,
            (bend_y * y - fall) * half,
            (bend * z * z - fall) * half,
            bend_x * y,
            bend_x * z,
            bend_y * z};
  }

  void add_settled() {
    for (int i = 0; i < packet_size; i += lanes()) {
      const Vectors normal = normals_at(i);
      std::array<Floats, 3> totals{load(&sums_[0][i]), load(&sums_[1][i]), load(&sums_[2][i])};
      for (const Cluster* cluster : settled_) {
        const std::array<Floats, 10> terms =
            series_at(view(normal, *cluster), cluster->spread[4] / cluster->brightness());
        for (int c = 0; c < 3; ++c) {
          Floats share = terms[0] * splat(cluster->moments[0][c]);
          for (size_t k = 1; k < terms.size(); ++k) {
            share += terms[k] * splat(cluster->moments[k][c]);
          }
          totals[c] += share;
        }
      }
      for (int c = 0; c < 3; ++c) store(totals[c], &sums_[c][i]);
    }
  }

  const LightTree& light_;
  float least_width_;
  float least_root_ = std::sqrt(least_width_);
  float widening_;
  float series_factor_;
  float horizon_factor_;
  float mean_sum_ = 0;
  std::array<PerTexel, 3> normals_{};
  std::array<PerTexel, 3> sums_{};
  PerTexel estimates_{};
  Clusters open_, next_, settled_;
  /// Kept for the packets nearby, and no longer, so that memory does not grow as lobes sharpen.
  std::unordered_map<const Cluster*, std::vector<Cluster>> below_leaves_;
};

}  // namespace

void sum_packets(const LightTree& light, double alpha, std::span<Packet> packets) {
  const glm::mat3 frame = light.source().grid.frame;
  const double scale = light.unit() / lobe_integral(alpha);
  LobeSum lobes(light, static_cast<float>(alpha));
  for (Packet& packet : packets) {
    for (int i = 0; i < packet_size; ++i) lobes.aim(i, packet[i] * frame);
    lobes.run();
    for (int i = 0; i < packet_size; ++i) packet[i] = glm::dvec3(lobes.result(i)) * scale;
  }
}

}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln {

HWY_EXPORT(sum_packets);

void sum_lobes(const LightTree& light, double alpha, std::span<Packet> packets) {
  HWY_DYNAMIC_DISPATCH(sum_packets)(light, alpha, packets);
}

}  // namespace kiln
#endif
