#include "kiln/ship/thin_clips.hpp"

#include "kiln/core/parallel.hpp"
#include "kiln/scene/keys.hpp"
#include "kiln/ship/skin_meter.hpp"
#include "kiln/ship/thin_channel.hpp"

namespace kiln::ship {
namespace {

using namespace scene;

std::vector<float> rest_value(const Scene& model, const Channel& channel) {
  const Node& node = model.nodes[channel.node];
  if (channel.property != Property::weights) {
    Transform rest = node.transform;
    const std::span<float> values = values_of(rest, channel.property);
    return {values.begin(), values.end()};
  }
  std::vector<float> weights(channel.width());
  std::ranges::transform(model.meshes[node.mesh].targets, weights.begin(), &Target::weight);
  return weights;
}

/// A small bone moves no skin far, but its light shows a turn or a swelling all the same.
float most_allowance(const Channel& channel, float diagonal) {
  constexpr float unseen = 1.0F / 128;
  if (channel.property == Property::rotation || channel.property == Property::weights)
    return unseen;
  const auto [low, high] = std::ranges::minmax(channel.values);
  return unseen * std::max({-low, high, channel.property == Property::scale ? 0 : diagonal});
}

class Thinner {
 public:
  Thinner(const Scene& model, const Thinning& thinning)
      : model_(model), thinning_(thinning), meter_(model, thinning.diagonal) {}

  /// Every channel may move the skin by the same distance. Errors add up along a limb, but seldom
  /// all in one direction, so that distance is guessed and then lowered until the whole clip fits.
  float thin(Clip& clip) const {
    constexpr int most_tries = 8;
    const std::vector<float> leverages = meter_.leverages(clip);
    const bool morphs =
        std::ranges::count(clip.channels, Property::weights, &Channel::property) > 0;
    float each = 0.55F * thinning_.tolerance;
    for (int tries = 0; tries < most_tries; ++tries) {
      Clip thin = thinned(clip, leverages, each);
      const float error = meter_.distance(clip, thin) + (morphs ? each : 0);
      if (error <= thinning_.tolerance) {
        clip = std::move(thin);
        return error;
      }
      each *= 0.8F * thinning_.tolerance / error;
    }
    return 0;
  }

 private:
  Clip thinned(const Clip& clip, std::span<const float> leverages, float distance) const {
    Clip thin{.name = clip.name, .passthrough = clip.passthrough};
    for (size_t i = 0; i < clip.channels.size(); ++i) {
      const Channel& channel = clip.channels[i];
      const float most = most_allowance(channel, thinning_.diagonal);
      const float allowance = most * leverages[i] > distance ? distance / leverages[i] : most;
      // glTF allows no clip without a channel.
      const bool must_stay =
          thinning_.keeps_idle_channels || (thin.channels.empty() && i + 1 == clip.channels.size());
      if (must_stay || !stays_near(channel, rest_value(model_, channel), allowance / 2)) {
        thin.channels.push_back(thin_channel(channel, allowance));
      }
    }
    if (thin.duration() < clip.duration()) hold(thin.channels.front(), clip.duration());
    return thin;
  }

  const Scene& model_;
  Thinning thinning_;
  SkinMeter meter_;
};

}  // namespace

float thin_clips(Scene& model, const Thinning& thinning) {
  if (model.clips.empty()) return 0;
  const Thinner thinner(model, thinning);
  std::vector<float> errors(model.clips.size());
  parallel_for(errors.size(), [&](size_t i) { errors[i] = thinner.thin(model.clips[i]); });
  return std::ranges::max(errors);
}

}  // namespace kiln::ship
