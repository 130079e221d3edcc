// As in Lightcuts (Walter et al. 2005), clusters are split until the error of each is a small part
// of the sum itself. So the dark side of a sun is as exact as the bright side. K and its width w
// are defined in lobe_series-inl.hpp.
#include "kiln/ibl/lobe_sum.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <glm/geometric.hpp>
#include <numbers>

// A packet fills one AVX-512 vector, so this kernel is worth the further target.
#undef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | (HWY_AVX3 - 1))

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kiln/ibl/lobe_sum.cpp"
#include <hwy/foreach_target.h>

#include "kiln/ibl/lobe_series-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {
namespace {

// These turn a cluster's spread into its error, over the share of the sum that one cluster may get
// wrong. They are set by measurement, so that all errors together stay under 0.05 % RMS.
constexpr float series_strictness = 125;
constexpr float horizon_strictness = 600;
constexpr float cubic_strictness = 100;
/// Of a cone's radius. Smaller clusters are not split to find smooth parts, which would be few.
constexpr float smallest_sifted = 0.65F;
/// In radians. It ends the splitting where the sum is zero.
constexpr float smallest_radius = 1e-4F;

constexpr int32_t bits_of_one = std::bit_cast<int32_t>(1.0F);

using PerTexel = Packet::value_type;

/// One packet's way through the tree.
class Walk {
 public:
  Walk(LobeSum::State& state, const Packet& normals, const Packet& sums)
      : state_(state),
        series_(state.alpha, normals, sums),
        // Under a wide lobe more clusters count, and their errors add up.
        series_factor_(series_strictness * series_.widening() * (1 + 32 * state.alpha)),
        horizon_factor_(horizon_strictness * (1 + 4 * state.alpha * series_.widening())) {}

  const Packet& sums() const { return series_.sums(); }

  /// Goes breadth first, so that the estimates improve before much is split on their word.
  void add(const Clusters& clusters) {
    Clusters& open = state_.open;
    Clusters& next = state_.next;
    open.clear();
    for (const Cluster* cluster : clusters) open_far_parts(*cluster);
    while (!open.empty()) {
      estimate_sums();
      next.clear();
      for (const Cluster* cluster : open) {
        if (settle(*cluster)) continue;
        guess(*cluster);
        for (const Cluster& part : parts_of(*cluster)) next.push_back(&part);
      }
      series_.flush();
      std::swap(open, next);
    }
  }

  Clusters add_smooth(const Cone& cone, const Clusters& clusters) {
    state_.open.clear();
    for (const Cluster* cluster : clusters) open_far_parts(*cluster);
    estimate_sums();
    // Between the normals the sum may be as low as at any of them.
    const float least = std::ranges::min(estimates_);
    estimates_.fill(least);
    leniency_.fill(std::ranges::min(leniency_));
    Clusters rest;
    rest.reserve(64);
    for (const Cluster* cluster : clusters) sift(cone, *cluster, rest);
    series_.flush();
    return rest;
  }

 private:
  const std::vector<Cluster>& parts_of(const Cluster& cluster) {
    if (!cluster.parts.empty()) return cluster.parts;
    const auto [entry, is_new] = state_.below_leaves.try_emplace(&cluster);
    if (is_new) entry->second = state_.light.split(cluster);
    return entry->second;
  }

  /// Adds a low guess of the cluster's share to the next estimates.
  HWY_INLINE void guess(const Cluster& cluster) {
    for (int i = 0; i < packet_size; i += lanes()) {
      const View seen = series_.view(i, cluster);
      const Floats lit = hn::Max(seen.cosine - splat(cluster.radius), splat(0));
      const Floats share = lit / (seen.width * seen.width) * splat(cluster.brightness());
      store(load(&guesses_[i]) + share, &guesses_[i]);
    }
  }

  /// Opens the largest clusters that are small beside their distance, so that the series converges.
  void open_far_parts(const Cluster& cluster) {
    auto visible = hn::FirstN(floats, 0);
    auto close = visible;
    for (int i = 0; i < packet_size; i += lanes()) {
      const View seen = series_.view(i, cluster);
      visible = hn::Or(visible, seen.cosine > splat(-cluster.radius));
      close =
          hn::Or(close, seen.width < splat(series_.widening() * cluster.radius * cluster.radius));
    }
    if (hn::AllFalse(floats, visible)) return;
    if (hn::AllFalse(floats, close) || cluster.radius < smallest_radius) {
      state_.open.push_back(&cluster);
      guess(cluster);
    } else {
      for (const Cluster& part : parts_of(cluster)) open_far_parts(part);
    }
  }

  /// From what is settled, and the guesses of the rest.
  void estimate_sums() {
    for (int i = 0; i < packet_size; i += lanes()) {
      const Floats total =
          load(&sums()[0][i]) + load(&sums()[1][i]) + load(&sums()[2][i]) + load(&guesses_[i]);
      // The few sums that are above the mean make up most of the RMS, so more is asked of them.
      const Floats asked = hn::Max(hn::Min(total, splat(state_.mean_sum)), total * splat(0.2F));
      const Floats estimate = hn::IfThenElseZero(asked > splat(0), asked);
      store(estimate, &estimates_[i]);
      const Floats logarithm = hn::ConvertTo(floats, hn::BitCast(ints, estimate));
      hn::StoreU(hn::ConvertTo(ints, logarithm * splat(1.0F / 7)), ints, &leniency_[i]);
    }
    guesses_ = {};
  }

  /// Adds the cluster's share, and says so, if the series gives it well enough.
  HWY_INLINE bool settle(const Cluster& cluster) {
    // The series leaves out the third derivative of K, which goes as (1 - alpha^2) / w^3.5. So
    // sqrt(w) must pass the seventh root of the error over the estimate. A float's bits are near
    // enough to its logarithm for that.
    const Ints series_error =
        hn::Set(ints, std::bit_cast<int32_t>(cluster.spread[3] * series_factor_) / 7 + bits_of_one);
    // The worst light may lie on the cluster's near side, where the width is less.
    const Floats reach = splat(cluster.radius * series_.widening() * 0.5F);
    auto coarse = hn::FirstN(floats, 0);
    auto low = coarse;
    for (int i = 0; i < packet_size; i += lanes()) {
      const View seen = series_.view(i, cluster);
      const Floats root = hn::BitCast(floats, series_error - hn::LoadU(ints, &leniency_[i]));
      const auto near =
          hn::And(root > splat(least_root_), seen.width < (root + reach) * (root + reach));
      coarse = hn::Or(coarse, hn::And(near, seen.cosine > splat(-cluster.radius)));
      low = hn::Or(low, seen.cosine < splat(cluster.radius));
    }
    const bool can_split = cluster.radius >= smallest_radius;
    if (can_split && !hn::AllFalse(floats, coarse)) return false;
    if (!hn::AllFalse(floats, low)) {
      if (is_hidden(cluster)) return true;
      if (can_split && kink_matters(cluster)) return false;
      series_.add_kink(cluster);
    }
    series_.add(cluster);
    return true;
  }

  HWY_INLINE bool is_hidden(const Cluster& cluster) const {
    auto visible = hn::FirstN(floats, 0);
    for (int i = 0; i < packet_size; i += lanes()) {
      visible = hn::Or(visible, series_.view(i, cluster).cosine > splat(-cluster.radius));
    }
    return hn::AllFalse(floats, visible);
  }

  /// The series does not follow K over its kink at the horizon.
  HWY_INLINE bool kink_matters(const Cluster& cluster) const {
    const Floats error = splat(cluster.spread[1] * horizon_factor_);
    auto wrong = hn::FirstN(floats, 0);
    for (int i = 0; i < packet_size; i += lanes()) {
      const View seen = series_.view(i, cluster);
      const Floats allowed = load(&estimates_[i]) * seen.width * seen.width;
      wrong = hn::Or(wrong, hn::And(hn::Abs(seen.cosine) < splat(cluster.radius), error > allowed));
    }
    return !hn::AllFalse(floats, wrong);
  }

  /// Settles the parts of a cluster that are smooth over the cone, and lists the others.
  void sift(const Cone& cone, const Cluster& cluster, Clusters& rest) {
    const float distance = glm::distance(cone.centre, cluster.centre);
    const float cosine = 1 - distance * distance / 2;
    const float reach = cone.radius + cluster.radius;
    if (cosine < -reach) return;
    // A cubic leaves out the fourth derivative of K, which goes as 1 / w^4, and the kink.
    const float gap = std::max(distance - cone.radius / 2 - cluster.radius, 0.0F);
    const float width = series_.least_width() + series_.widening() * gap * gap / 2;
    const float bend = cone.radius * cone.radius / width;
    const float kink = cosine < reach ? horizon_factor_ * cone.radius : 0;
    const float error = cluster.brightness() * (cubic_strictness * bend * bend + kink);
    const bool is_smooth = error <= estimates_[0] * width * width;
    const bool converges = width >= series_.widening() * cluster.radius * cluster.radius / 2;
    if (is_smooth && converges && settle(cluster)) return;
    if (cluster.radius < cone.radius * smallest_sifted || cluster.parts.empty()) {
      rest.push_back(&cluster);
    } else {
      for (const Cluster& part : cluster.parts) sift(cone, part, rest);
    }
  }

  LobeSum::State& state_;
  LobeSeries series_;
  float least_root_ = std::sqrt(series_.least_width());
  float series_factor_;
  float horizon_factor_;
  PerTexel guesses_{};
  PerTexel estimates_{};
  std::array<int32_t, packet_size> leniency_{};  ///< A seventh of each estimate's bits.
};

}  // namespace

void add_clusters(LobeSum::State& state, const Packet& normals, const Clusters& clusters,
                  Packet& sums) {
  Walk walk(state, normals, sums);
  walk.add(clusters);
  sums = walk.sums();
}

Clusters add_smooth_clusters(LobeSum::State& state, const Cone& cone, const Packet& normals,
                             const Clusters& clusters, Packet& sums) {
  Walk walk(state, normals, sums);
  Clusters rest = walk.add_smooth(cone, clusters);
  sums = walk.sums();
  return rest;
}

}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln {
namespace {

/// The integral of K over the sphere.
double lobe_integral(double alpha) {
  const double horizon_width = 1 + alpha * alpha;
  const double x = (1 - alpha * alpha) / horizon_width;
  const double shape = x < 1e-4 ? 0.5 + 2 * x / 3 : (x / (1 - x) + std::log1p(-x)) / (x * x);
  return 2 * std::numbers::pi * shape / (horizon_width * horizon_width);
}

}  // namespace

HWY_EXPORT(add_clusters);
HWY_EXPORT(add_smooth_clusters);

LobeSum::LobeSum(const LightTree& light, double alpha)
    : state_{light, static_cast<float>(alpha)}, scale_(light.unit() / lobe_integral(alpha)) {
  const auto share = static_cast<float>(lobe_integral(alpha) / (4 * std::numbers::pi));
  for (const Cluster& root : light.roots()) state_.mean_sum += root.brightness() * share;
}

void LobeSum::add(const Packet& normals, const Clusters& clusters, Packet& sums) {
  HWY_DYNAMIC_DISPATCH(add_clusters)(state_, normals, clusters, sums);
}

Clusters LobeSum::add_smooth(const Cone& cone, const Packet& normals, const Clusters& clusters,
                             Packet& sums) {
  return HWY_DYNAMIC_DISPATCH(add_smooth_clusters)(state_, cone, normals, clusters, sums);
}

}  // namespace kiln
#endif
