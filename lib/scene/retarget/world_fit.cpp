#include "kiln/scene/retarget/world_fit.hpp"

#include <cmath>
#include <glm/matrix.hpp>

#include "kiln/scene/pose.hpp"

namespace kiln::scene {
namespace {

using glm::dmat3;
using glm::dmat4;
using Bone = RigPair::Bone;

dmat3 rotation_of(const dmat4& matrix) {
  return dmat3(Transform{.rotation = decompose(matrix).rotation}.matrix());
}

/// The 24 rotations of a cube, the smallest first.
std::vector<dmat3> quarter_turns() {
  const dmat3 axes(1);
  std::vector<dmat3> turns;
  for (int x = 0; x < 6; ++x) {
    for (int y = 0; y < 6; ++y) {
      const dvec3 first = axes[x % 3] * (x < 3 ? 1.0 : -1.0);
      const dvec3 second = axes[y % 3] * (y < 3 ? 1.0 : -1.0);
      if (x % 3 != y % 3) turns.emplace_back(first, second, cross(first, second));
    }
  }
  std::ranges::stable_sort(turns, {},
                           [](const dmat3& m) { return -(m[0][0] + m[1][1] + m[2][2]); });
  return turns;
}

double measure_scale(const RigPair& pair, double unit) {
  std::vector<double> limbs;
  std::vector<double> heights;
  for (const Bone& bone : pair.bones) {
    if (bone.limb) limbs.push_back(length(bone.limb->to) / length(bone.limb->from));
    // A pose changes this too, but hardly by a power of ten.
    const double height =
        distance(bone.to[3], pair.to_holder[3]) / distance(bone.from[3], pair.from_holder[3]);
    if (std::abs(std::remainder(std::log10(height), 1)) < RigPair::noise) heights.push_back(height);
  }
  return median(limbs).value_or(median(heights).value_or(unit));
}

/// The means of the source's joints in a pose, and of the target's at rest.
RigPair::Limb centers(const RigPair& pair, std::span<const mat4> pose) {
  dvec3 from(0);
  dvec3 to(0);
  for (const Bone& bone : pair.bones) {
    from += dvec3(pose[bone.node][3]);
    to += dvec3(bone.to[3]);
  }
  const auto count = static_cast<double>(pair.bones.size());
  return {from / count, to / count};
}

/// The turn that puts every joint of the source on the target's, if there is one.
std::optional<dmat3> turn_between_rests(const RigPair& pair, double scale) {
  if (pair.size == 0) return std::nullopt;  // One point says nothing of a pose.
  const RigPair::Limb center = centers(pair, pair.from);
  const auto fits = [&](const dmat3& turn) {
    return std::ranges::all_of(pair.bones, [&](const Bone& bone) {
      return pair.is_near(center.to + scale * turn * (dvec3(bone.from[3]) - center.from),
                          bone.to[3]);
    });
  };
  std::vector<dmat3> turns = quarter_turns();
  // An armature may stand at any angle.
  for (const dmat3& turn : quarter_turns()) {
    turns.push_back(rotation_of(pair.to_holder) * turn * transpose(rotation_of(pair.from_holder)));
  }
  const auto found = std::ranges::find_if(turns, fits);
  return found != turns.end() ? std::optional(*found) : std::nullopt;
}

/// For rests that differ. The files agree on up and forward, unless the body never comes near the
/// target's that way, and does so turned.
dmat3 guess_turn(const RigPair& pair, const Scene& source, double scale) {
  std::vector<std::vector<mat4>> poses = telling_poses(source, 8, false);
  poses.push_back(pair.from);
  const auto least_gap = [&](const dmat3& turn) {
    double least = std::numeric_limits<double>::infinity();
    for (const std::vector<mat4>& pose : poses) {
      // The body may have walked anywhere, so only heights count from the holder.
      const auto [from, to] = centers(pair, pose);
      dvec3 lift =
          scale * turn * (from - dvec3(pair.from_holder[3])) - (to - dvec3(pair.to_holder[3]));
      lift.x = lift.z = 0;
      double gap = 0;
      for (const Bone& bone : pair.bones) {
        gap += length2(scale * turn * (dvec3(pose[bone.node][3]) - from) + lift -
                       (dvec3(bone.to[3]) - to));
      }
      least = std::min(least, gap);
    }
    return std::sqrt(least);
  };
  double reach2 = 0;
  for (const Bone& bone : pair.bones) reach2 += length2(bone.to[3] - pair.to_holder[3]);
  dmat3 best(1);
  double gap = least_gap(best) / 2;
  if (gap < 0.1 * std::sqrt(reach2) || reach2 == 0) return best;
  for (const dmat3& turn : quarter_turns()) {
    // A turn to the side is more likely a pose, and so is a handstand.
    if (turn[0].x == 0 || turn[1].y < 0) continue;
    if (const double other = least_gap(turn); other < gap) {
      best = turn;
      gap = other;
    }
  }
  return best;
}

/// A holder away from the origin may place the whole character, or be a part of its first bone's
/// place. Where the bodies stand tells which.
dvec3 choose_shift(const RigPair& pair, const Scene& source, const WorldFit& world) {
  const auto shift_for = [&](const RigPair::Limb& points) {
    return points.to - world.scale * world.turn * points.from;
  };
  const auto nearest = [](std::span<const dvec3> shifts, dvec3 wanted) {
    return std::ranges::min(shifts, {}, [&](dvec3 shift) { return distance(shift, wanted); });
  };
  std::vector<dvec3> shifts{shift_for({pair.from_holder[3], pair.to_holder[3]}), dvec3(0)};
  const dvec3 at_rest = shift_for(centers(pair, pair.from));
  const dvec3 plain = nearest(shifts, at_rest);
  if (!world.is_one_pose || pair.is_near(plain, at_rest)) return plain;
  // The body was moved in one file, or else its root rests nowhere in particular.
  shifts.push_back(at_rest);
  const Pose start = pose_at(source, source.clips.front(), 0);
  return nearest(shifts, shift_for(centers(pair, global_matrices(source, start))));
}

}  // namespace

dmat4 WorldFit::matrix() const {
  dmat4 result(turn * scale);
  result[3] = {shift, 1};
  return result;
}

WorldFit fit_worlds(const RigPair& pair, const Scene& source, double unit) {
  WorldFit world{measure_scale(pair, unit)};
  if (pair.bones.empty() || source.clips.empty()) return world;
  const std::optional<dmat3> turn = turn_between_rests(pair, world.scale);
  world.is_one_pose = turn.has_value();
  world.turn = turn ? *turn : guess_turn(pair, source, world.scale);
  world.shift = choose_shift(pair, source, world);
  return world;
}

bool keeps_to_axes(const dmat3& matrix) {
  return std::ranges::all_of(std::array{matrix[0], matrix[1], matrix[2]}, [](dvec3 axis) {
    return std::abs(axis.x) + std::abs(axis.y) + std::abs(axis.z) <=
           (1 + RigPair::noise) * length(axis);
  });
}

}  // namespace kiln::scene
