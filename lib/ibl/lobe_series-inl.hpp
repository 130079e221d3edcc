// For a normal n and a direction d, let u = |n - d|^2 / 2, which is 1 - n.d without its loss of
// precision. The lobe's weight, D(h) max(n.d, 0), is then in proportion to
//
//     K(u) = max(1 - u, 0) / w^2,    where the width w = 2 alpha^2 + (1 - alpha^2) u.
//
// A cluster's share of the sum is the Taylor series of K about its centre, up to the second
// moments.
//
// Nothing here may use MulAdd, which only some processors fuse. The sums decide what is split and
// what is interpolated, so a change in their last bit would grow to the size of the error.
#if defined(KILN_IBL_LOBE_SERIES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KILN_IBL_LOBE_SERIES_INL
#undef KILN_IBL_LOBE_SERIES_INL
#else
#define KILN_IBL_LOBE_SERIES_INL
#endif

#include "kiln/core/simd-inl.hpp"
#include "kiln/ibl/lobe_sum.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {

struct Vectors {
  Floats x, y, z;
};

/// A cluster's centre as some normals see it.
struct View {
  Vectors apart;
  Floats cosine, width;
};

/// The sums of one packet. `i` is the first of the normals in a vector.
class LobeSeries {
 public:
  LobeSeries(float alpha, const Packet& normals, const Packet& sums)
      : normals_(normals),
        sums_(sums),
        least_width_(2 * alpha * alpha),
        widening_(1 - alpha * alpha) {}

  const Packet& sums() const { return sums_; }
  float least_width() const { return least_width_; }
  float widening() const { return widening_; }

  HWY_INLINE View view(int i, const Cluster& cluster) const {
    const Vectors normal = normals_at(i);
    const Floats x = normal.x - splat(cluster.centre.x);
    const Floats y = normal.y - splat(cluster.centre.y);
    const Floats z = normal.z - splat(cluster.centre.z);
    const Floats twice_u = x * x + y * y + z * z;
    return {{x, y, z},
            splat(1) - twice_u * splat(0.5F),
            splat(least_width_) + twice_u * splat(widening_ / 2)};
  }

  /// It is in the sums after the next `flush`.
  HWY_INLINE void add(const Cluster& cluster) {
    fourth_powers_[count_] = cluster.spread[4] / cluster.brightness();
    for (const int i : {0, 4, 8, 9}) __builtin_prefetch(&cluster.moments[i]);
    waiting_[count_++] = &cluster;
    if (count_ == batch) flush();
  }

  /// What the series misses at the kink, if the light lies evenly above and below its centre.
  HWY_INLINE void add_kink(const Cluster& cluster) {
    const float inverse = 1 / cluster.brightness();
    const auto second = [&](int k) HWY_ATTR { return splat(cluster.moments[4 + k].w); };
    for (int i = 0; i < packet_size; i += lanes()) {
      const View seen = view(i, cluster);
      const auto [x, y, z] = normals_at(i);
      const Floats squares = x * x * second(0) + y * y * second(1) + z * z * second(2);
      const Floats products = x * (y * second(3) + z * second(4)) + y * z * second(5);
      const Floats variance = (squares + products + products) * splat(inverse);
      const Floats half =
          hn::Min(hn::Sqrt(hn::Max(variance * splat(3), splat(0))), splat(cluster.radius));
      const Floats height = seen.cosine - splat(cluster.spread[2] * inverse / 2);
      const Floats beyond = hn::Max(half - hn::Abs(height), splat(0));
      const Floats missed = hn::Max(height, splat(0)) -
                            hn::IfThenElseZero(seen.cosine > splat(0), height) +
                            beyond * beyond / hn::Max(half * splat(4), splat(1e-9F));
      const Floats weight = missed / (seen.width * seen.width);
      for (int c = 0; c < 3; ++c) {
        store(load(&sums_[c][i]) + weight * splat(cluster.moments[0][c]), &sums_[c][i]);
      }
    }
  }

  /// Short loops over a batch keep more work in flight than one long chain for each cluster.
  HWY_NOINLINE void flush() {
    Terms terms;
    for (int i = 0; i < packet_size; i += lanes()) {
      expand(i, terms);
      add_terms(i, terms);
    }
    count_ = 0;
  }

 private:
  static constexpr int batch = 32;

  /// For each cluster that waits, the series about its centre.
  struct Terms {
    using Each = std::array<Floats, batch>;
    Each x, y, z, cosine, inverse_width;
    Each value, half_fall, half_bend;  ///< K, -K' / 2 and K'' / 2.
  };

  HWY_INLINE Vectors normals_at(int i) const {
    return {load(&normals_[0][i]), load(&normals_[1][i]), load(&normals_[2][i])};
  }

  HWY_INLINE void expand(int i, Terms& terms) const {
    const int count = count_;
    for (int k = 0; k < count; ++k) {
      const View seen = view(i, *waiting_[k]);
      terms.x[k] = seen.apart.x;
      terms.y[k] = seen.apart.y;
      terms.z[k] = seen.apart.z;
      terms.cosine[k] = seen.cosine;
      terms.inverse_width[k] = hn::IfThenElseZero(seen.cosine > splat(0), splat(1) / seen.width);
    }
    const Floats widening = splat(widening_);
    for (int k = 0; k < count; ++k) {
      const Floats squared = terms.inverse_width[k] * terms.inverse_width[k];
      const Floats rate = terms.inverse_width[k] * widening;
      const Floats steepness = rate * terms.cosine[k];
      // Third-order terms take either sign, and cancel among clusters. Those of the fourth order
      // would not, so they are added as for a round cluster.
      const Floats far = rate - steepness;
      const Floats shape = (far * splat(7.5F) - splat(6)) * far + splat(0.75F);
      const Floats fourth = rate * rate * splat(fourth_powers_[k]) * shape + splat(1);
      terms.value[k] = terms.cosine[k] * squared * fourth;
      terms.half_fall[k] = squared * (steepness + splat(0.5F));
      terms.half_bend[k] = squared * rate * (steepness * splat(3) + splat(2));
    }
  }

  HWY_INLINE void add_terms(int i, const Terms& terms) {
    std::array<Floats, 3> totals{load(&sums_[0][i]), load(&sums_[1][i]), load(&sums_[2][i])};
    for (int k = 0; k < count_; ++k) {
      const Floats x = terms.x[k];
      const Floats y = terms.y[k];
      const Floats z = terms.z[k];
      const Floats half_fall = terms.half_fall[k];
      const Floats fall = half_fall + half_fall;
      const Floats bend_x = terms.half_bend[k] * x;
      const Floats bend_y = terms.half_bend[k] * y;
      const Floats twice_z = z + z;
      const std::array<Floats, 10> factors{terms.value[k],
                                           fall * x,
                                           fall * y,
                                           fall * z,
                                           bend_x * x - half_fall,
                                           bend_y * y - half_fall,
                                           terms.half_bend[k] * z * z - half_fall,
                                           bend_x * (y + y),
                                           bend_x * twice_z,
                                           bend_y * twice_z};
      const Moments& moments = waiting_[k]->moments;
      for (int c = 0; c < 3; ++c) {
        const auto term = [&](int n) HWY_ATTR { return factors[n] * splat(moments[n][c]); };
        totals[c] += (term(0) + term(1) + (term(2) + term(3))) +
                     ((term(4) + term(5) + term(6)) + (term(7) + term(8) + term(9)));
      }
    }
    for (int c = 0; c < 3; ++c) store(totals[c], &sums_[c][i]);
  }

  Packet normals_;
  Packet sums_;
  float least_width_;
  float widening_;
  std::array<const Cluster*, batch> waiting_{};
  std::array<float, batch>
      fourth_powers_{};  ///< Of the distance from each one's centre, as a mean.
  int count_ = 0;
};

}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
