#include "kiln/formats/models/fbx/sampling.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kiln/core/error.hpp"

namespace kiln::fbx {
namespace {

/// How far a line may stray from a curve, as a share of how far that moves between two keys.
constexpr double tolerance = 2e-4;
/// Where keys cannot come close enough for that, the share that gets a warning.
constexpr double visible = 1e-2;
/// A run of keys no farther apart, in seconds, is taken for baked frames. Nobody has looked at what
/// the curves do between those, and Euler angles often flip there.
constexpr double baked_step = 1.0 / 20;
constexpr double finest_step = 1.0 / 240;
/// Linear keys cannot jump, so they take this long over it.
constexpr double jump_time = 1e-3;

struct Sample {
  double time = 0;
  std::vector<float> value;
  bool is_jump = false;  ///< It is not reached by degrees.
};

double dot(const Sample& a, const Sample& b) {
  return std::inner_product(a.value.begin(), a.value.end(), b.value.begin(), 0.0);
}

class Sampler {
 public:
  Sampler(const Document& document, const Signal& signal)
      : document_(document),
        signal_(signal),
        is_rotation_(signal.property == scene::Property::rotation),
        can_jump_(std::ranges::any_of(signal.curves, &Curve::can_jump)) {}

  scene::Channel run(Interval interval) {
    const std::vector<double> times = joints_of(document_, signal_.curves, interval);
    std::vector<Sample> joints;
    for (const double time : times) {
      for (const float number : joints.emplace_back(at(time)).value) {
        noise_ = std::max(noise_, 1e-6 * std::abs(number));
      }
    }
    keys_.reserve(joints.size());
    keys_.push_back(joints.front());
    const auto is_short = [&](size_t end) {
      return end > 0 && end < times.size() && times[end] - times[end - 1] <= ticks(baked_step);
    };
    for (size_t i = 1; i < joints.size(); ++i) {
      follow_piece(std::move(joints[i]), is_short(i) && (is_short(i - 1) || is_short(i + 1)));
    }
    return to_channel(interval.start);
  }

  bool has_cut_a_corner() const { return has_cut_a_corner_; }

 private:
  scene::Channel to_channel(double start) {
    const std::optional<std::vector<size_t>> steps = as_steps();
    scene::Channel channel{signal_.node, signal_.property};
    if (steps && steps->size() > 1) channel.interpolation = scene::Interpolation::step;
    std::vector<size_t> kept = steps ? *steps : as_lines();
    if (kept.back() + 1 < keys_.size()) kept.push_back(keys_.size() - 1);
    const Sample* last = nullptr;
    for (const size_t index : kept) {
      Sample& key = keys_[index];
      channel.times.push_back(static_cast<float>((key.time - start) / ticks(1)));
      // Not every player takes the shorter way from one quaternion to the next.
      if (last != nullptr && sign_towards(key, *last) < 0) negate(key);
      channel.values.insert(channel.values.end(), key.value.begin(), key.value.end());
      last = &key;
    }
    return channel;
  }

  double ticks(double seconds) const { return seconds * document_.ticks_per_second(); }

  Sample at(double time) const {
    Sample sample{time, signal_.at(time)};
    document_.spend(16 + signal_.curves.size() + sample.value.size());
    if (!std::isfinite(dot(sample, sample))) {
      fail(ErrorKind::invalid, "it has a key that is NaN or infinite");
    }
    return sample;
  }

  static void negate(Sample& sample) {
    for (float& number : sample.value) number = 0 - number;
  }

  /// A quaternion and its negative are one rotation.
  double sign_towards(const Sample& sample, const Sample& other) const {
    return is_rotation_ && dot(sample, other) < 0 ? -1 : 1;
  }

  double distance(const Sample& a, const Sample& b) const { return error(a, a, b); }

  /// How far a player that blends two keys passes from `wanted`, in the worst of the numbers.
  double error(const Sample& from, const Sample& to, const Sample& wanted) const {
    const double share = &from == &to ? 0 : (wanted.time - from.time) / (to.time - from.time);
    double from_weight = 1 - share;
    double to_weight = share;
    if (is_rotation_) {
      const double cosine = std::abs(dot(from, to));
      if (cosine < 0.45) return 2;  // Near half a turn, the way round is in doubt.
      if (cosine < 1 - 1e-6) {
        const double angle = std::acos(cosine);
        from_weight = std::sin(from_weight * angle) / std::sin(angle);
        to_weight = std::sin(to_weight * angle) / std::sin(angle);
      }
    }
    to_weight *= sign_towards(to, from);
    const double sign = sign_towards(wanted, from);
    double worst = 0;
    for (size_t i = 0; i < wanted.value.size(); ++i) {
      const double blend = from.value[i] * from_weight + to.value[i] * to_weight;
      worst = std::max(worst, std::abs(blend - sign * wanted.value[i]));
    }
    return worst;
  }

  /// From the last key to the next joint. A jump can only be at either end.
  void follow_piece(Sample end, bool is_baked) {
    const double start = keys_.back().time;
    const double gap = std::min(ticks(jump_time), (end.time - start) / 4);
    const auto jumps = [&](const Sample& joint, double beside) {
      return can_jump_ && distance(joint, at(joint.time + beside)) > noise_;
    };
    if (jumps(keys_.back(), 0.5)) keys_.emplace_back(at(start + gap)).is_jump = true;
    if (!jumps(end, -0.5)) return follow_smooth(std::move(end), is_baked);
    follow_smooth(at(end.time - gap), is_baked);
    keys_.emplace_back(std::move(end)).is_jump = true;
  }

  /// Off the simple fractions, where a wave or a spin could hide.
  std::array<Sample, 3> probes_before(const Sample& end) const {
    const auto probe = [&](double share) {
      return at(std::lerp(keys_.back().time, end.time, share));
    };
    return {probe(0.23), probe(0.5), probe(0.81)};
  }

  void follow_smooth(Sample end, bool is_baked) {
    if (is_baked) return keys_.push_back(std::move(end));
    double travel = distance(keys_.back(), end);
    for (const Sample& probe : probes_before(end)) {
      travel = std::max(travel, distance(keys_.back(), probe));
    }
    bisect(std::move(end), tolerance * travel + noise_);
  }

  void bisect(Sample end, double allowed) {
    if (end.time - keys_.back().time >= 2 * ticks(finest_step)) {
      std::array<Sample, 3> probes = probes_before(end);
      const auto strays = [&](const Sample& probe) {
        return error(keys_.back(), end, probe) > allowed;
      };
      if (std::ranges::any_of(probes, strays)) {
        bisect(std::move(probes[1]), allowed);
        return bisect(std::move(end), allowed);
      }
    } else if (!has_cut_a_corner_) {
      const Sample middle = at(std::midpoint(keys_.back().time, end.time));
      has_cut_a_corner_ = error(keys_.back(), end, middle) > allowed * (visible / tolerance);
    }
    keys_.push_back(std::move(end));
  }

  /// The first key and those that change the value, if it changes only by jumps.
  std::optional<std::vector<size_t>> as_steps() const {
    std::vector<size_t> kept{0};
    for (size_t i = 1; i < keys_.size(); ++i) {
      if (distance(keys_[kept.back()], keys_[i]) <= noise_) continue;
      if (!keys_[i].is_jump) return std::nullopt;
      kept.push_back(i);
    }
    return kept;
  }

  /// The first key and those at which the line bends.
  std::vector<size_t> as_lines() const {
    std::vector<size_t> kept{0};
    for (size_t i = 1; i + 1 < keys_.size(); ++i) {
      const auto strays = [&](size_t passed) {
        return !(error(keys_[kept.back()], keys_[i + 1], keys_[passed]) <= noise_);
      };
      // A bend too gentle to show at the end of a long run shows in its middle.
      if (strays(i) || strays((kept.back() + i + 1) / 2)) kept.push_back(i);
    }
    return kept;
  }

  const Document& document_;
  const Signal& signal_;
  bool is_rotation_;
  bool can_jump_;
  bool has_cut_a_corner_ = false;
  double noise_ = 0;  ///< What rounding to floats may have done to a value.
  std::vector<Sample> keys_;
};

}  // namespace

scene::Channel sample(const Document& document, const Signal& signal, Interval interval,
                      importing::Import& import) {
  Sampler sampler(document, signal);
  scene::Channel channel = sampler.run(interval);
  if (sampler.has_cut_a_corner()) {
    import.warn("a curve bends too sharply for 240 keys a second, so its clip cuts the corner");
  }
  return channel;
}

}  // namespace kiln::fbx
