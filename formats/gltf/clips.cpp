#include "kiln/formats/gltf/clips.hpp"

#include "kiln/formats/gltf/members.hpp"
#include "kiln/formats/gltf/meshopt.hpp"

namespace kiln::gltf {
namespace {

using scene::Channel;
using scene::Interpolation;

/// As glTF stores them: a cubic key is an incoming slope, a value and an outgoing slope.
std::vector<float> with_slopes(const Channel& channel) {
  const size_t width = channel.width();
  std::vector<float> output;
  for (size_t key = 0; key < channel.times.size(); ++key) {
    const std::span<const float> slopes = std::span(channel.slopes).subspan(2 * key * width);
    for (const auto part :
         {slopes.first(width), channel.value(key), slopes.subspan(width, width)}) {
      output.insert(output.end(), part.begin(), part.end());
    }
  }
  return output;
}

int add_values(GlbBuilder& glb, const Channel& channel) {
  constexpr std::array shapes{Shape::vec3, Shape::vec4, Shape::vec3, Shape::scalar};
  AccessorLayout layout{.shape = shapes.at(static_cast<size_t>(channel.property)),
                        .is_of_clip = true};
  layout.period = channel.width() / component_count(layout.shape);
  if (channel.interpolation == Interpolation::cubic) {
    layout.period *= 3;
    return glb.add_accessor_once(bytes_of(with_slopes(channel)), layout);
  }
  if (channel.step == 0 || glb.geometry() == Geometry::plain) {
    return glb.add_accessor_once(bytes_of(channel.values), layout);
  }
  if (channel.property != scene::Property::rotation) {
    layout.filter = Filter::exponential;
    return glb.add_accessor_once(exponential(channel.values, {&channel.step, 1}), layout);
  }
  layout.component = Component::i16;
  layout.normalized = true;
  layout.filter = Filter::quaternion;
  return glb.add_accessor_once(quaternions(channel.values, channel.step), layout);
}

Json describe(GlbBuilder& glb, const scene::Clip& clip) {
  Json samplers;
  Json channels;
  // Most channels of a rig have the same times, and many hold the same still values.
  std::map<std::tuple<int, int, Interpolation>, size_t> known;
  for (const Channel& channel : clip.channels) {
    const int times =
        glb.add_accessor_once(bytes_of(channel.times), {.bounds = true, .is_of_clip = true});
    const int values = add_values(glb, channel);
    const auto [sampler, is_new] =
        known.try_emplace({times, values, channel.interpolation}, known.size());
    if (is_new) {
      Json json = Json::Object{{"input", times}, {"output", values}};
      if (channel.interpolation != Interpolation::linear || glb.geometry() == Geometry::plain) {
        json["interpolation"] = name_in(interpolations, channel.interpolation);
      }
      samplers.push_back(std::move(json));
    }
    Json json = Json::Object{{"sampler", sampler->second}};
    json["target"] =
        Json::Object{{"node", channel.node}, {"path", name_in(properties, channel.property)}};
    channels.push_back(std::move(json));
  }
  Json json = Json::Object{{"name", clip.name}};
  json["samplers"] = std::move(samplers);
  json["channels"] = std::move(channels);
  put_passthrough(json, clip.passthrough);
  return json;
}

}  // namespace

void add_clips(GlbBuilder& glb, const scene::Scene& model) {
  for (const scene::Clip& clip : model.clips) glb.add("animations", describe(glb, clip));
}

}  // namespace kiln::gltf
