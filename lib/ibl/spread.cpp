#include "kiln/ibl/spread.hpp"

#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

namespace kiln {
namespace {

/// One channel's bright spots, each of which floods its surroundings ring by ring.
class Flood {
 public:
  Flood(Environment& environment, int channel, float limit)
      : environment_(environment),
        grid_(environment.grid),
        channel_(channel),
        limit_(limit),
        reached_by_(environment.faces[0].texel_count() * grid_.face_count()) {}

  /// Levels the spot that `seed` is in, if any. Returns whether all of it found room.
  bool drain(const Texel& seed) {
    if (value(seed) <= limit_) return true;
    ++spot_;
    std::vector<Texel> ring = spot_around(seed);
    double excess = 0;
    // Taking corners every other time makes the rings octagons, which pass for round.
    for (bool corners = false; !ring.empty(); corners = !corners) {
      excess = pour(excess, ring);
      if (excess == 0) return true;
      std::vector<Texel> next;
      for (const Texel& at : ring) {
        for_each_neighbour(at, corners, [&](const Texel& beside) {
          if (reach(beside)) next.push_back(beside);
        });
      }
      ring = std::move(next);
    }
    return false;
  }

 private:
  float& value(const Texel& at) { return environment_[at][channel_]; }

  /// Whether this spot comes to the texel for the first time.
  bool reach(const Texel& at) {
    const size_t index = (static_cast<size_t>(at.face) * grid_.height + at.y) * grid_.width + at.x;
    return std::exchange(reached_by_[index], spot_) != spot_;
  }

  template <class Visit>
  void for_each_neighbour(const Texel& at, bool corners, Visit visit) const {
    for (int dy = -1; dy <= 1; ++dy) {
      for (int dx = -1; dx <= 1; ++dx) {
        if (corners || dx == 0 || dy == 0) visit(grid_.wrapped({at.face, at.x + dx, at.y + dy}));
      }
    }
  }

  std::vector<Texel> spot_around(const Texel& seed) {
    std::vector<Texel> spot{seed};
    reach(seed);
    for (size_t i = 0; i < spot.size(); ++i) {
      for_each_neighbour(Texel(spot[i]), true, [&](const Texel& beside) {
        if (value(beside) > limit_ && reach(beside)) spot.push_back(beside);
      });
    }
    return spot;
  }

  /// Fills each texel by the same share of its room. Returns the flux that is left over.
  double pour(double excess, const std::vector<Texel>& ring) {
    double room = 0;
    for (const Texel& at : ring) {
      const double spare =
          (static_cast<double>(limit_) - value(at)) * grid_.solid_angle(at.x, at.y);
      (spare > 0 ? room : excess) += std::abs(spare);
    }
    const double share = excess < room ? excess / room : 1;
    for (const Texel& at : ring) {
      const double held = std::min(value(at), limit_);
      value(at) = static_cast<float>(held + (limit_ - held) * share);
    }
    return std::max(excess - room, 0.0);
  }

  Environment& environment_;
  const SphereGrid& grid_;
  int channel_;
  float limit_;
  uint32_t spot_ = 0;
  std::vector<uint32_t> reached_by_;
};

}  // namespace

Overflow spread_excess(Environment& environment, float limit) {
  const std::vector<Texel> bright = texels_outside(environment, limit);
  Overflow overflow{bright.size()};
  for (int channel = 0; channel < 3 && !bright.empty(); ++channel) {
    Flood flood(environment, channel, limit);
    for (const Texel& seed : bright) overflow.lost |= !flood.drain(seed);
  }
  return overflow;
}

}  // namespace kiln
