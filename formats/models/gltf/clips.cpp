#include "kiln/formats/models/gltf/source.hpp"

namespace kiln::importing {
namespace {

using gltf::items_of;
using scene::Channel;
using scene::Interpolation;
using scene::none;
using scene::Property;

/// glTF stores a cubic key as an incoming slope, a value and an outgoing slope.
void part_slopes(Channel& channel, size_t width) {
  const std::vector<float> stored = std::exchange(channel.values, {});
  for (size_t i = 0; i < stored.size(); ++i) {
    (i / width % 3 == 1 ? channel.values : channel.slopes).push_back(stored[i]);
  }
}

/// Empty for one that moves nothing in the scene.
std::optional<Channel> read_channel(const Json& target, const Json& sampler, GltfSource& source) {
  const scene::Scene& model = source.import.model;
  const Json& path = target.at("path");
  if (target.find("node") == nullptr || std::ranges::count(gltf::properties, path.string()) == 0) {
    return std::nullopt;
  }
  Channel channel{source.nodes[gltf::index_below(target.at("node"), source.nodes.size())],
                  gltf::named<Property>(gltf::properties, path)};
  if (channel.node == none) return std::nullopt;
  size_t width = channel.property == Property::rotation ? 4 : 3;
  if (channel.property == Property::weights) {
    const uint32_t shown = model.nodes[channel.node].mesh;
    width = shown != none ? model.meshes[shown].targets.size() : 0;
  }
  if (width == 0) return std::nullopt;
  const std::string kind = gltf::text_or(sampler, "interpolation");
  if (std::ranges::count(gltf::interpolations, kind) > 0) {
    channel.interpolation = gltf::named<Interpolation>(gltf::interpolations, kind);
  } else if (!kind.empty()) {
    source.import.warn(fmt::format("its keys of the kind '{}' become linear ones", kind));
  }
  channel.times = source.glb.floats(sampler.at("input").integer());
  channel.values = source.glb.floats(sampler.at("output").integer());
  source.count_numbers(channel.times.size() + channel.values.size());
  const bool is_cubic = channel.interpolation == Interpolation::cubic;
  if (channel.values.size() != channel.times.size() * width * (is_cubic ? 3 : 1)) {
    fail(ErrorKind::invalid, "an animation's keys have not one value for each time");
  }
  if (is_cubic) part_slopes(channel, width);
  return channel;
}

}  // namespace

void read_clips(GltfSource& source) {
  for (const Json& json : items_of(source.glb.root(), "animations")) {
    scene::Clip clip{.name = name_of(json), .passthrough = source.passthrough_of(json)};
    const std::span<const Json> samplers = items_of(json, "samplers");
    for (const Json& each : items_of(json, "channels")) {
      const Json& sampler = samplers[gltf::index_below(each.at("sampler"), samplers.size())];
      if (auto channel = read_channel(each.at("target"), sampler, source)) {
        clip.channels.push_back(std::move(*channel));
      }
    }
    source.import.model.clips.push_back(std::move(clip));
  }
}

}  // namespace kiln::importing
