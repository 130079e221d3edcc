#include "kiln/scene/retarget/retarget.hpp"

#include <cmath>
#include <set>

#include "kiln/core/text.hpp"
#include "kiln/scene/assemble.hpp"
#include "kiln/scene/keys.hpp"
#include "kiln/scene/node_names.hpp"
#include "kiln/scene/retarget/motion_transfer.hpp"

namespace kiln::scene {
namespace {

/// "1 bone, 'a'," or "3 bones, such as 'a',".
std::string some_of(size_t count, std::string_view noun, std::string_view example) {
  return fmt::format("{}, {}'{}',", counted(count, noun), count > 1 ? "such as " : "", example);
}

/// An armature that both files have is no fit, if the bones below it are others.
void check_fit(const Clip& clip, const Scene& source, const Scene& target, const Skeleton& skeleton,
               std::span<const uint32_t> nodes) {
  uint32_t stranger = none;
  for (const Channel& channel : clip.channels) {
    const uint32_t node = nodes[channel.node];
    if (node == none) {
      stranger = std::min(stranger, channel.node);
    } else if (skeleton.ranks[node] >= Rank::bone || target.nodes[node].mesh != none) {
      return;
    }
  }
  if (stranger == none) return;
  const auto joint = std::ranges::find(skeleton.is_joint, true) - skeleton.is_joint.begin();
  fail(ErrorKind::invalid,
       "clip '{}' fits no bone: it moves '{}', and the model's bones have names like '{}'",
       clip.name, source.nodes[stranger].name, target.nodes.at(joint).name);
}

void warn_of_strangers(const Scene& source, const Scene& target, const Skeleton& skeleton,
                       std::span<const uint32_t> nodes, Warnings& warnings) {
  // The motion of a node above a matched one is not lost.
  std::vector<bool> is_lost = moving_nodes(source);
  std::vector<bool> is_missing = skeleton.is_joint;
  std::vector<bool> counts(nodes.size());
  for (size_t node = nodes.size(); node-- > 0;) {
    if (nodes[node] != none) is_missing[nodes[node]] = false;
    if (nodes[node] == none && !counts[node]) continue;
    is_lost[node] = false;
    if (source.nodes[node].parent != none) counts[source.nodes[node].parent] = true;
  }
  const auto those = [](const Scene& model, const std::vector<bool>& flags) {
    return some_of(std::ranges::count(flags, true), "bone",
                   model.nodes[std::ranges::find(flags, true) - flags.begin()].name);
  };
  if (std::ranges::count(is_lost, true) > 0) {
    warnings.push_back(
        fmt::format("the model lacks {} whose keys are left out", those(source, is_lost)));
  }
  if (std::ranges::count(is_missing, true) > 0) {
    warnings.push_back(
        fmt::format("it lacks {} which its clips leave at rest", those(target, is_missing)));
  }
}

void warn_of_guesses(const SkeletonFit& fit, Warnings& warnings) {
  if (fit.lengths_differ) {
    warnings.emplace_back("its bones have other proportions than the model's, so feet may slide");
  }
  if (fit.twists_are_guessed) {
    warnings.emplace_back(
        "its bones have other axes and another rest pose than the model's, so their "
        "twist is a guess; export both in the same pose");
  }
  if (fit.turn_is_guessed) {
    warnings.emplace_back("it seems to have another up or forward axis, and is turned to match");
  }
}

/// The same weights for the targets of the same names. The mesh's others stay at rest.
Channel retarget_weights(const Channel& channel, const Mesh& from, const Mesh& to, uint32_t node) {
  Channel made{node, Property::weights, channel.interpolation, channel.times};
  const auto reorder = [&](std::span<const float> values, std::vector<float>& result,
                           float rest_share) {
    for (; !values.empty(); values = values.subspan(channel.width())) {
      for (const Target& target : to.targets) {
        const size_t place =
            std::ranges::find(from.targets, target.name, &Target::name) - from.targets.begin();
        result.push_back(place < channel.width() ? values[place] : rest_share * target.weight);
      }
    }
  };
  reorder(channel.values, made.values, 1);
  reorder(channel.slopes, made.slopes, 0);
  return made;
}

void add_weights(const Clip& clip, const Scene& source, const Scene& target,
                 std::span<const uint32_t> nodes, Clip& made, std::set<std::string>& lost) {
  for (const Channel& channel : clip.channels) {
    if (channel.property != Property::weights) continue;
    const Mesh& from = source.meshes[source.nodes[channel.node].mesh];
    const uint32_t node = nodes[channel.node];
    const bool has_mesh = node != none && target.nodes[node].mesh != none;
    const Mesh* to = has_mesh ? &target.meshes[target.nodes[node].mesh] : nullptr;
    bool fits_any = false;
    for (const Target& each : from.targets) {
      const bool fits = has_mesh && std::ranges::count(to->targets, each.name, &Target::name) > 0;
      if (!fits) lost.insert(each.name);
      fits_any = fits_any || fits;
    }
    if (fits_any) made.channels.push_back(retarget_weights(channel, from, *to, node));
  }
}

bool is_finite(const Channel& channel) {
  const auto finite = [](float value) { return std::isfinite(value); };
  return std::ranges::all_of(channel.values, finite) && std::ranges::all_of(channel.slopes, finite);
}

}  // namespace

std::vector<Clip> retarget(const Scene& source, const Scene& target, double unit,
                           Warnings& warnings) {
  if (source.clips.empty()) return {};
  const Skeleton skeleton(target);
  const std::vector<uint32_t> nodes = match_nodes(source, target);
  for (const Clip& clip : source.clips) check_fit(clip, source, target, skeleton, nodes);
  const SkeletonFit fit = fit_skeletons(source, target, nodes, unit);
  warn_of_strangers(source, target, skeleton, nodes, warnings);
  warn_of_guesses(fit, warnings);

  std::vector<Clip> clips = transfer_motion(source, target, fit);
  std::set<std::string> lost_targets;
  for (size_t i = 0; i < clips.size(); ++i) {
    Clip& clip = clips[i];
    add_weights(source.clips[i], source, target, nodes, clip, lost_targets);
    if (!std::ranges::all_of(clip.channels, is_finite)) {
      fail(ErrorKind::invalid, "clip '{}' cannot be fitted, as a bone is scaled to nothing",
           clip.name);
    }
    if (clip.channels.empty())
      fail(ErrorKind::invalid, "clip '{}' moves nothing that the model has", clip.name);
    // The last key may have been one of those left out.
    const float duration = source.clips[i].duration();
    if (clip.duration() < duration) hold(clip.channels.front(), duration);
  }
  if (!lost_targets.empty()) {
    warnings.push_back(
        fmt::format("the model lacks {} whose keys are left out",
                    some_of(lost_targets.size(), "morph target", *lost_targets.begin())));
  }
  return clips;
}

}  // namespace kiln::scene
