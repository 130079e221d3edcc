// A file of clips need not rest in the bind pose: many rest in their first frame. So there are two
// kinds of evidence, and either is enough.
//
// - If the joints stand alike, both files rest in one pose, and their bones' matrices give the
// axes.
// - If each bone has its children at the same offsets, which no pose changes, the axes are the
// same.
//
// With neither, the source is swung bone by bone into the target's pose, which leaves each bone's
// twist about its own length unknown.

#include "kiln/scene/retarget/skeleton_fit.hpp"

#include <cmath>
#include <glm/gtc/quaternion.hpp>
#include <glm/matrix.hpp>

#include "kiln/scene/retarget/world_fit.hpp"

namespace kiln::scene {
namespace {

using glm::dmat3;
using glm::dmat4;
using Bone = RigPair::Bone;
using Limb = RigPair::Limb;

bool lengths_differ(const RigPair& pair, double scale) {
  return std::ranges::any_of(pair.bones, [&](const Bone& bone) {
    return bone.limb &&
           std::abs(length(bone.limb->to) / length(bone.limb->from) / scale - 1) > 0.02;
  });
}

/// Another body's limbs branch off at other angles, but most still run along the same axes.
bool have_same_axes(const RigPair& pair, bool is_other_body) {
  const double least_cosine = is_other_body ? 0.87 : 0.999;
  size_t limbs = 0;
  size_t odd = 0;
  for (const Bone& bone : pair.bones) {
    if (!bone.limb) continue;
    const Bone& parent = pair.bones[bone.parent];
    const dvec3 from = inverse(dmat3(parent.from)) * bone.limb->from;
    const dvec3 to = inverse(dmat3(parent.to)) * bone.limb->to;
    ++limbs;
    odd += dot(normalize(from), normalize(to)) < least_cosine ? 1 : 0;
  }
  return odd <= (is_other_body ? limbs / 10 : 0);
}

/// A skeleton without limbs has neither kind of evidence. Right angles are then taken for a change
/// of axes, and others for a pose.
bool differ_by_right_angles(const RigPair& pair, const dmat4& world) {
  return std::ranges::all_of(pair.bones, [&](const Bone& bone) {
    return !bone.limb && keeps_to_axes(inverse(dmat3(world * bone.from)) * dmat3(bone.to));
  });
}

/// The rotation that takes the limbs of a bone onto the target's. For one limb, the smallest.
dmat3 swing(std::span<const Limb> limbs) {
  if (limbs.empty()) return dmat3(1);
  const Limb main = std::ranges::max(limbs, {}, [](const Limb& limb) { return length2(limb.to); });
  const Limb side = std::ranges::max(
      limbs, {}, [&](const Limb& limb) { return length2(cross(main.to, limb.to)); });
  const auto sine = [](dvec3 a, dvec3 b) { return length(cross(normalize(a), normalize(b))); };
  if (std::min(sine(main.from, side.from), sine(main.to, side.to)) < 0.1) {
    return mat3_cast(glm::dquat(normalize(main.from), normalize(main.to)));
  }
  const auto frame = [](dvec3 first, dvec3 second) {
    const dvec3 across = normalize(cross(first, second));
    return dmat3(normalize(first), across, cross(normalize(first), across));
  };
  return frame(main.to, side.to) * transpose(frame(main.from, side.from));
}

/// For each bone, the turn in the target's space that brings it into the target's pose.
std::vector<dmat3> swings(const RigPair& pair, const dmat3& world_turn) {
  std::vector<std::vector<Limb>> limbs(pair.bones.size());
  for (const Bone& bone : pair.bones) {
    if (bone.limb) limbs[bone.parent].push_back(*bone.limb);
  }
  std::vector<dmat3> turns;
  for (size_t i = 0; i < limbs.size(); ++i) {
    const dmat3 inherited = pair.bones[i].parent == none ? dmat3(1) : turns[pair.bones[i].parent];
    for (Limb& limb : limbs[i]) limb.from = inherited * world_turn * limb.from;
    turns.push_back(swing(limbs[i]) * inherited);
  }
  return turns;
}

/// With the same axes, the space inside the bones may still have another unit.
double inner_scale(const RigPair& pair, const dmat4& world) {
  std::vector<double> ratios;
  ratios.reserve(pair.bones.size());
  for (const Bone& bone : pair.bones) {
    ratios.push_back(std::cbrt(determinant(bone.to) / determinant(world * bone.from)));
  }
  return median(ratios).value_or(1);
}

}  // namespace

SkeletonFit fit_skeletons(const Scene& source, const Scene& target, std::span<const uint32_t> nodes,
                          double unit) {
  const RigPair pair(source, target, nodes);
  const WorldFit world = fit_worlds(pair, source, unit);
  SkeletonFit fit{world.matrix(), std::vector<SkeletonFit::Match>(nodes.size()), pair.size};
  const bool is_one_pose = world.is_one_pose || differ_by_right_angles(pair, fit.world);
  if (!is_one_pose) {
    fit.lengths_differ = lengths_differ(pair, world.scale);
    fit.twists_are_guessed = !have_same_axes(pair, fit.lengths_differ);
  }
  fit.turn_is_guessed = !world.is_one_pose && world.turn != dmat3(1);
  const bool shares_axes = !is_one_pose && !fit.twists_are_guessed;
  const bool is_unlike = fit.lengths_differ || fit.twists_are_guessed;
  const dmat3 same_axes(inner_scale(pair, fit.world));
  const std::vector<dmat3> turns =
      fit.twists_are_guessed ? swings(pair, world.turn) : std::vector(pair.bones.size(), dmat3(1));
  const std::vector<uint32_t> above = nearest_above(source, pair.bone_of);

  for (uint32_t node = 0; node < nodes.size(); ++node) {
    if (nodes[node] == none) continue;
    const Rank rank = pair.ranks[nodes[node]];
    const dmat4 from = fit.world * dmat4(pair.from[node]);
    const dmat4 to = pair.to[nodes[node]];
    // What it holds would turn about another point. The bones take its motion instead.
    if (rank == Rank::holder && !pair.is_near(from[3], to[3])) continue;
    const uint32_t bone = rank == Rank::bone ? pair.bone_of[node] : above[node];
    dmat3 axes = inverse((bone == none ? dmat3(1) : turns[bone]) * dmat3(from)) * dmat3(to);
    if ((shares_axes && rank >= Rank::bone) || !std::isnormal(determinant(axes))) axes = same_axes;
    const bool keeps_offset = rank != Rank::bone || (is_unlike && !pair.bones[bone].is_root);
    fit.matches[node] = {nodes[node], dmat4(axes), keeps_offset};
  }
  return fit;
}

}  // namespace kiln::scene
