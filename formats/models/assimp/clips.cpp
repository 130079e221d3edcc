#include <assimp/scene.h>

#include "kiln/formats/models/assimp/convert.hpp"

namespace kiln::importing {
namespace {

using scene::Channel;
using scene::none;
using scene::Property;

void append(const aiVector3D& value, std::vector<float>& values) {
  values.insert(values.end(), {value.x, value.y, value.z});
}

void append(const aiQuaternion& value, std::vector<float>& values) {
  values.insert(values.end(), {value.x, value.y, value.z, value.w});
}

template <class Key>
Channel convert_keys(uint32_t node, Property property, const Key* keys, size_t count, double rate) {
  Channel channel{node, property};
  for (const Key& key : std::span(keys, count)) {
    channel.times.push_back(static_cast<float>(key.mTime / rate));
    append(key.mValue, channel.values);
  }
  return channel;
}

void add_morph_channel(const aiMeshMorphAnim& source, double rate, scene::Clip& clip,
                       Import& import) {
  const scene::Scene& model = import.model;
  const std::string name = name_of(source.mName);
  const uint32_t node = find_node(model, name, true);
  if (node == none || model.nodes[node].mesh == none) {
    import.warn(fmt::format("the morph keys for '{}' are lost, as no mesh has that name", name));
    return;
  }
  const size_t width = model.meshes[model.nodes[node].mesh].targets.size();
  Channel& channel = clip.channels.emplace_back(Channel{node, Property::weights});
  for (const aiMeshMorphKey& key : std::span(source.mKeys, source.mNumKeys)) {
    channel.times.push_back(static_cast<float>(key.mTime / rate));
  }
  channel.values.resize(channel.times.size() * width);
  // A key lists only the targets that have one at its time, so each is blended between its own.
  for (size_t target = 0; target < width; ++target) {
    const auto value = [&](size_t key) -> float& { return channel.values[key * width + target]; };
    size_t filled = 0;
    for (size_t key = 0; key < source.mNumKeys; ++key) {
      const std::span listed(source.mKeys[key].mValues, source.mKeys[key].mNumValuesAndWeights);
      const auto found = std::ranges::find(listed, target);
      if (found == listed.end()) continue;
      value(key) = static_cast<float>(source.mKeys[key].mWeights[found - listed.begin()]);
      for (size_t from = filled > 0 ? filled - 1 : key; filled < key; ++filled) {
        const float span = channel.times[key] - channel.times[from];
        value(filled) =
            std::lerp(value(from), value(key),
                      span > 0 ? (channel.times[filled] - channel.times[from]) / span : 1);
      }
      filled = key + 1;
    }
    for (; filled > 0 && filled < source.mNumKeys; ++filled) value(filled) = value(filled - 1);
  }
}

}  // namespace

void convert_clips(const aiScene& scene, Import& import) {
  constexpr double usual_rate = 25;  // Assimp's own, where a file names none.
  for (const aiAnimation* source : std::span(scene.mAnimations, scene.mNumAnimations)) {
    const double rate = source->mTicksPerSecond > 0 ? source->mTicksPerSecond : usual_rate;
    scene::Clip clip{name_of(source->mName)};
    for (const aiNodeAnim* keys : std::span(source->mChannels, source->mNumChannels)) {
      const uint32_t node = find_node(import.model, name_of(keys->mNodeName), false);
      if (node == none) {
        import.warn(fmt::format("the keys for '{}' are lost, as no node has that name",
                                name_of(keys->mNodeName)));
        continue;
      }
      clip.channels.push_back(convert_keys(node, Property::translation, keys->mPositionKeys,
                                           keys->mNumPositionKeys, rate));
      clip.channels.push_back(convert_keys(node, Property::rotation, keys->mRotationKeys,
                                           keys->mNumRotationKeys, rate));
      clip.channels.push_back(
          convert_keys(node, Property::scale, keys->mScalingKeys, keys->mNumScalingKeys, rate));
    }
    for (const aiMeshMorphAnim* keys :
         std::span(source->mMorphMeshChannels, source->mNumMorphMeshChannels)) {
      add_morph_channel(*keys, rate, clip, import);
    }
    if (source->mNumMeshChannels > 0) import.warn("its clips of whole meshes are left out");
    import.model.clips.push_back(std::move(clip));
  }
}

}  // namespace kiln::importing
