// With G for global matrices, a bone b is to have G'(b) = world * G(b) * axes(b). If its parent p
// is matched too, its local matrix is then
//
//     L'(b) = inverse(axes(p)) * L(b) * axes(b)
//
// Still nodes between the two only add factors on the left. Both factors are constant, so each key
// is mapped by itself.

#include "kiln/scene/retarget/motion_transfer.hpp"

#include <glm/gtc/quaternion.hpp>
#include <glm/matrix.hpp>
#include <map>

#include "kiln/scene/assemble.hpp"
#include "kiln/scene/keys.hpp"
#include "kiln/scene/pose.hpp"
#include "kiln/scene/quaternion.hpp"

namespace kiln::scene {
namespace {

using glm::dmat4;

constexpr std::array transform_properties{Property::translation, Property::rotation,
                                          Property::scale};

vec4 value_of(const Transform& transform, Property property) {
  if (property == Property::rotation) return transform.rotation;
  return {property == Property::scale ? transform.scale : transform.translation, 0};
}

void add_key(Channel& channel, float time, vec4 value) {
  channel.times.push_back(time);
  for (int i = 0; i < (channel.property == Property::rotation ? 4 : 3); ++i) {
    channel.values.push_back(value[i]);
  }
}

/// What is the identity but for rounding becomes it, so that equal skeletons change no key.
Transform decompose_cleanly(const dmat4& matrix) {
  constexpr float rounding = 1e-5F;
  Transform parts = decompose(matrix);
  if (length(vec3(parts.rotation)) < rounding) parts.rotation = Transform().rotation;
  if (distance(parts.scale, vec3(1)) < rounding) parts.scale = vec3(1);
  return parts;
}

/// The matrix that multiplies a quaternion by `before` on the left and by `after` on the right.
mat4 quaternion_product(vec4 before, vec4 after) {
  mat4 product(1);
  for (int i = 0; i < 4; ++i) {
    product[i] = components(quaternion(before) * quaternion(product[i]) * quaternion(after));
  }
  return product;
}

/// From the keys of one node to those of its match.
struct KeyMap {
  KeyMap(const Transform& before, const Transform& after) : offset(before.translation) {
    const glm::mat3 turn = Transform{.rotation = after.rotation}.matrix();
    glm::mat3 scales;  // Exact where the axes change places, or the scale is uniform.
    for (int i = 0; i < 3; ++i) {
      for (int j = 0; j < 3; ++j)
        scales[j][i] = before.scale[i] * turn[i][j] * turn[i][j] * after.scale[i];
    }
    linear = {mat4(glm::mat3(before.matrix())), quaternion_product(before.rotation, after.rotation),
              mat4(scales)};
  }

  Channel operator()(Channel channel) const {
    const mat4& matrix = linear[static_cast<size_t>(channel.property)];
    const size_t width = channel.width();
    const auto map = [&](std::span<float> values, vec4 shift) {
      for (; !values.empty(); values = values.subspan(width)) {
        vec4 value(0);
        std::copy_n(values.begin(), width, &value[0]);
        value = matrix * value + shift;
        std::copy_n(&value[0], width, values.begin());
      }
    };
    map(channel.values, vec4(channel.property == Property::translation ? offset : vec3(0), 0));
    map(channel.slopes, vec4(0));
    return channel;
  }

  std::array<mat4, 3> linear;  ///< By property.
  vec3 offset;
};

/// A matched node of the source.
struct Link {
  uint32_t node = 0;
  /// The source of the nearest matched node above its match.
  uint32_t anchor = none;
  /// Whether its own keys fail to say how it moves on the anchor.
  bool is_sampled = false;
  Transform rest;  ///< In the space of its keys.
  KeyMap map;
};

class Transfer {
 public:
  Transfer(const Scene& source, const Scene& target, const SkeletonFit& fit)
      : source_(source), target_(target), fit_(fit), ranks_(Skeleton(target).ranks) {
    const std::vector<mat4> from = global_matrices(source, rest_pose(source));
    const std::vector<mat4> to = global_matrices(target, rest_pose(target));
    const std::vector<bool> moves = moving_nodes(source);
    std::vector<uint32_t> sources(target.nodes.size(), none);
    for (uint32_t node = 0; node < from.size(); ++node) {
      if (match_of(node) != none) sources[match_of(node)] = node;
    }
    const std::vector<uint32_t> anchors = nearest_above(target, sources);
    for (uint32_t node = 0; node < from.size(); ++node) {
      if (match_of(node) == none) continue;
      const uint32_t anchor = anchors[match_of(node)];
      uint32_t above = source.nodes[node].parent;
      while (above != anchor && above != none && !moves[above]) above = source.nodes[above].parent;
      links_.push_back(link(node, anchor, above != anchor, from, to));
    }
  }

  Clip operator()(const Clip& clip) const {
    const std::vector<Channel> sampled = sample(clip);
    std::map<std::pair<uint32_t, Property>, const Channel*> keyed;
    for (const auto* channels : {&sampled, &clip.channels}) {
      for (const Channel& channel : *channels)
        keyed.try_emplace({channel.node, channel.property}, &channel);
    }
    Clip made{.name = clip.name, .passthrough = clip.passthrough};
    for (const Link& link : links_) {
      const uint32_t node = match_of(link.node);
      for (const Property property : transform_properties) {
        const auto found = keyed.find({link.node, property});
        const bool has_keys = found != keyed.end();
        // A bone without keys stands as it does in the clip's own file.
        if (!has_keys && ranks_[node] != Rank::bone) continue;
        Channel still{.property = property};
        add_key(still, 0, value_of(link.rest, property));
        Channel channel = link.map(has_keys ? *found->second : still);
        channel.node = node;
        if ((has_keys && !link.is_sampled) || !is_at_rest(channel))
          made.channels.push_back(std::move(channel));
      }
    }
    return made;
  }

 private:
  uint32_t match_of(uint32_t node) const { return fit_.matches[node].node; }

  static dmat4 seen_from(uint32_t anchor, const dmat4& matrix, std::span<const mat4> globals) {
    return anchor == none ? matrix : inverse(dmat4(globals[anchor])) * matrix;
  }

  Link link(uint32_t node, uint32_t anchor, bool is_sampled, std::span<const mat4> from,
            std::span<const mat4> to) const {
    const SkeletonFit::Match& match = fit_.matches[node];
    const uint32_t parent = target_.nodes[match.node].parent;
    dmat4 before = anchor == none ? fit_.world : inverse(fit_.matches[anchor].axes);
    if (anchor == none ? parent != none : parent != match_of(anchor)) {
      before =
          inverse(seen_from(anchor == none ? none : match_of(anchor), to[parent], to)) * before;
    }
    if (!is_sampled && source_.nodes[node].parent != anchor) {
      before *= seen_from(anchor, parent_matrix(source_, from, node), from);
    }
    const Transform rest =
        is_sampled ? decompose(seen_from(anchor, from[node], from)) : source_.nodes[node].transform;
    KeyMap map(decompose_cleanly(before), decompose_cleanly(match.axes));
    const vec3 own = target_.nodes[match.node].transform.translation;
    const vec3 offset = own - vec3(map.linear[0] * vec4(rest.translation, 0));
    const vec3 gap = parent_matrix(target_, to, match.node) * vec4(offset - map.offset, 0);
    if (match.keeps_offset || length(gap) <= 1e-5 * fit_.size) map.offset = offset;
    return {node, anchor, is_sampled, rest, map};
  }

  /// The motion of each sampled link on its anchor.
  std::vector<Channel> sample(const Clip& clip) const {
    std::vector<Channel> channels;
    std::vector<const Link*> sampled;
    for (const Link& link : links_) {
      if (!link.is_sampled) continue;
      sampled.push_back(&link);
      for (const Property property : transform_properties)
        channels.push_back({link.node, property});
    }
    if (sampled.empty()) return {};
    for (const float time : sample_times(clip)) {
      const std::vector<mat4> globals = global_matrices(source_, pose_at(source_, clip, time));
      for (size_t i = 0; i < sampled.size(); ++i) {
        const Transform local =
            decompose(seen_from(sampled[i]->anchor, globals[sampled[i]->node], globals));
        for (Channel& channel : std::span(channels).subspan(3 * i, 3)) {
          add_key(channel, time, value_of(local, channel.property));
        }
      }
    }
    return channels;
  }

  bool is_at_rest(const Channel& channel) const {
    Channel rest{channel.node, channel.property};
    add_key(rest, 0, value_of(target_.nodes[channel.node].transform, channel.property));
    return move_alike(channel, rest);
  }

  const Scene& source_;
  const Scene& target_;
  const SkeletonFit& fit_;
  std::vector<Rank> ranks_;
  std::vector<Link> links_;
};

}  // namespace

std::vector<Clip> transfer_motion(const Scene& source, const Scene& target,
                                  const SkeletonFit& fit) {
  std::vector<Clip> clips;
  std::ranges::transform(source.clips, std::back_inserter(clips), Transfer(source, target, fit));
  return clips;
}

}  // namespace kiln::scene
