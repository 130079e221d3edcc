#include "kiln/tests/samples/rigs.hpp"

#include <glm/gtc/matrix_transform.hpp>
#include <numbers>

#include "kiln/scene/pose.hpp"
#include "kiln/tests/samples/meshes.hpp"

namespace kiln::samples {

using namespace scene;

namespace {

void add_key(Channel& channel, float time, const Transform& local) {
  const bool turns = channel.property == Property::rotation;
  const vec3 vector = channel.property == Property::scale ? local.scale : local.translation;
  const vec4 value = turns ? local.rotation : vec4(vector, 0);
  channel.times.push_back(time);
  for (int i = 0; i < (turns ? 4 : 3); ++i) channel.values.push_back(value[i]);
}

}  // namespace

Scene walker(vec3 way) {
  constexpr int keys = 20;
  constexpr uint32_t hips = 1;
  Scene model = character(600);
  Channel channel{hips, Property::translation};
  for (int key = 0; key <= keys; ++key) {
    const float time = static_cast<float>(key) / keys;
    const float wave = std::sin(2 * std::numbers::pi_v<float> * time);
    const vec3 at =
        model.nodes[hips].transform.translation + way * time + vec3(0.04F, 0.02F, 0) * wave;
    channel.times.push_back(time);
    channel.values.insert(channel.values.end(), {at.x, at.y, at.z});
  }
  model.clips[0].channels.push_back(std::move(channel));
  return model;
}

Scene clips_of(Scene model, const std::vector<std::string>& names) {
  Scene bare{.nodes = std::move(model.nodes)};
  for (Node& node : bare.nodes) node.mesh = none;
  for (Clip& clip : model.clips) {
    std::erase_if(clip.channels,
                  [](const Channel& each) { return each.property == Property::weights; });
    if (std::ranges::count(names, clip.name) > 0) bare.clips.push_back(std::move(clip));
  }
  return bare;
}

Scene restyled(const Scene& model, const RigStyle& style) {
  constexpr uint32_t bones = 15;  // Nodes 1 and on.
  const auto axes = [&](uint32_t node) {
    const auto seed = static_cast<float>(node);
    const mat4 scaled = glm::scale(mat4(1), vec3(style.bone_scale / style.world.scale.x));
    return style.turns_axes ? glm::rotate(scaled, seed, vec3(1, seed - 7, 3)) : scaled;
  };
  const auto locals = [&](const Pose& pose) {
    std::vector<mat4> globals = global_matrices(model, pose);
    std::vector<Transform> found{style.armature};
    globals[0] = style.armature.matrix();
    for (uint32_t node = 1; node <= bones; ++node) {
      globals[node] = style.world.matrix() * globals[node] * axes(node);
      found.push_back(decompose(inverse(glm::dmat4(globals[model.nodes[node].parent])) *
                                glm::dmat4(globals[node])));
    }
    return found;
  };
  Scene made = model;
  const std::vector<Transform> rest = locals(rest_pose(model));
  for (uint32_t node = 0; node <= bones; ++node) {
    made.nodes[node].transform = rest[node];
    if (node > 0) made.nodes[node].name.insert(0, style.prefix);
  }
  for (Mesh& mesh : made.meshes) {
    for (Joint& joint : mesh.joints)
      joint.inverse_bind = inverse(axes(joint.node)) * joint.inverse_bind;
  }
  for (Clip& clip : made.clips) {
    std::vector<Channel> channels;
    for (uint32_t node = 1; node <= bones; ++node) {
      for (const Property each : {Property::translation, Property::rotation, Property::scale}) {
        channels.push_back({node, each});
      }
    }
    for (int key = 0; key <= std::lround(100 * clip.duration()); ++key) {
      const float time = static_cast<float>(key) / 100;
      const std::vector<Transform> pose = locals(pose_at(model, clip, time));
      for (Channel& channel : channels) add_key(channel, time, pose[channel.node]);
    }
    clip.channels = std::move(channels);
  }
  return made;
}

Scene resting_at(Scene model, double time) {
  const Pose pose = pose_at(model, model.clips.front(), time);
  for (size_t node = 0; node < model.nodes.size(); ++node)
    model.nodes[node].transform = pose.locals[node];
  return model;
}

}  // namespace kiln::samples
