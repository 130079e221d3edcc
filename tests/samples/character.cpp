#include <cmath>
#include <numbers>

#include "kiln/formats/textures/write_texture.hpp"
#include "kiln/tests/samples/meshes.hpp"

namespace kiln::samples {

using namespace scene;

namespace {

constexpr float pi = std::numbers::pi_v<float>;

/// Joint i is node i + 1. The bones of the right side follow those of the left.
enum Bone : uint32_t { hips, chest, skull, arm, forearm, hand, thigh, shin, foot };
constexpr uint32_t to_right = 6;

struct Station {
  vec3 center;
  vec2 radii;  ///< Along X and Z.
  uint32_t bone;
};

/// A tube that runs upwards through its stations. A radius of 0 closes an end.
struct Limb {
  std::string_view part;
  int band;  ///< Of the texture.
  std::vector<Station> stations;
  bool is_paired = true;
};

std::vector<Limb> limbs() {
  const Station neck{{0, 1.5F, 0}, {0.06F, 0.06F}, chest};
  const Station wrist{{0.3F, 0.9F, 0.02F}, {0.036F, 0.04F}, hand};
  const Station calf{{0.11F, 0.3F, 0}, {0.062F, 0.068F}, shin};
  return {{"head",
           0,
           {neck,
            {{0, 1.55F, 0.01F}, {0.09F, 0.1F}, skull},
            {{0, 1.63F, 0.01F}, {0.125F, 0.135F}, skull},
            {{0, 1.73F, 0}, {0.125F, 0.135F}, skull},
            {{0, 1.8F, 0}, {0.08F, 0.09F}, skull},
            {{0, 1.82F, 0}, {0, 0}, skull}},
           false},
          {"body",
           1,
           {{{0, 0.84F, 0}, {0, 0}, hips},
            {{0, 0.92F, 0}, {0.19F, 0.12F}, hips},
            {{0, 1.1F, 0}, {0.16F, 0.11F}, hips},
            {{0, 1.3F, 0.01F}, {0.2F, 0.13F}, chest},
            {{0, 1.43F, 0}, {0.2F, 0.1F}, chest},
            neck},
           false},
          {"body",
           2,
           {wrist,
            {{0.29F, 1.05F, 0}, {0.048F, 0.052F}, forearm},
            {{0.27F, 1.2F, -0.01F}, {0.052F, 0.056F}, arm},
            {{0.22F, 1.39F, 0}, {0.07F, 0.068F}, arm},
            {{0.19F, 1.45F, 0}, {0, 0}, chest}}},
          {"body",
           3,
           {calf,
            {{0.11F, 0.44F, 0}, {0.064F, 0.07F}, shin},
            {{0.11F, 0.58F, 0.01F}, {0.074F, 0.08F}, thigh},
            {{0.1F, 0.86F, 0}, {0.094F, 0.1F}, thigh},
            {{0.09F, 0.98F, 0}, {0, 0}, hips}}},
          {"gloves",
           4,
           {{{0.31F, 0.73F, 0.03F}, {0, 0}, hand},
            {{0.31F, 0.77F, 0.03F}, {0.03F, 0.055F}, hand},
            {{0.31F, 0.84F, 0.03F}, {0.04F, 0.065F}, hand},
            wrist}},
          {"boots",
           5,
           {{{0.11F, 0, 0.05F}, {0, 0}, foot},
            {{0.11F, 0.015F, 0.05F}, {0.065F, 0.14F}, foot},
            {{0.11F, 0.08F, 0.04F}, {0.06F, 0.115F}, foot},
            {{0.11F, 0.16F, 0}, {0.054F, 0.062F}, shin},
            calf}},
          {"clogs",
           6,
           {{{0.11F, 0, 0.07F}, {0, 0}, foot},
            {{0.11F, 0.03F, 0.07F}, {0.09F, 0.18F}, foot},
            {{0.11F, 0.14F, 0.03F}, {0.075F, 0.11F}, foot},
            calf}}};
}

constexpr int band_count = 8;

Mesh loft(const Limb& limb, bool is_right, int around, int steps) {
  const std::vector<Station>& stations = limb.stations;
  const int last = static_cast<int>(stations.size()) - 1;
  Mesh tube = patch(around, last * steps, [&](float u, float v) {
    const int from = std::min(static_cast<int>(v * static_cast<float>(last)), last - 1);
    const float t = v * static_cast<float>(last) - static_cast<float>(from);
    // Catmull-Rom, in a form that is exact at the stations.
    const auto curve = [&](auto member) {
      const auto at = [&](int i) { return stations[std::clamp(from + i, 0, last)].*member; };
      const auto bulge =
          (at(1) - at(-1)) * (1 - t) - (at(2) - at(0)) * t + (at(1) - at(0)) * (4 * t - 2);
      return at(0) * (1 - t) + at(1) * t + bulge * (t * (1 - t) / 2);
    };
    const vec2 radii = curve(&Station::radii);
    const float angle = 2 * pi * glm::fract(u);
    return curve(&Station::center) * vec3(is_right ? -1 : 1, 1, 1) -
           vec3(radii.x * std::sin(angle), 0, radii.y * std::cos(angle));
  });
  add_skin(tube, {}, 2, [&](vec3 position, SkinBlend& blend) {
    int from = 0;
    while (from + 1 < last && stations[from + 1].center.y < position.y) ++from;
    const float share =
        glm::smoothstep(stations[from].center.y, stations[from + 1].center.y, position.y);
    const auto joint = [&](int i) {
      return stations[i].bone + (is_right && stations[i].bone >= arm ? to_right : 0);
    };
    blend.add(joint(from), 1 - share);
    blend.add(joint(from + 1), share);
  });
  for (size_t i = 0; i < tube.points.size(); ++i) {
    float& v = tube.points[i][tube.points.format().uv(0) + 1];
    v = (static_cast<float>(limb.band) + 0.95F - 0.9F * v) / band_count;
  }
  return tube;
}

Picture paint_texture() {
  using Color = std::array<uint8_t, 3>;
  constexpr std::array<Color, band_count> colors{{{232, 180, 144},
                                                  {196, 48, 40},
                                                  {196, 48, 40},
                                                  {48, 84, 160},
                                                  {236, 200, 64},
                                                  {96, 60, 32},
                                                  {220, 170, 90}}};
  Image image(128, 32 * band_count, {Channels::rgb});
  for (int y = 0; y < image.height(); ++y) {
    for (int x = 0; x < image.width(); ++x) {
      const int band = y / 32;
      const int across = std::abs(2 * x - 127) / 2;
      Color color = colors[band];
      if ((band == 1 || band == 2) && y % 8 < 2) color = {240, 236, 224};
      if (band == 0 && (y < 11 || (across > 34 && y < 21))) color = {84, 52, 28};
      if (band == 0 && across >= 5 && across < 9 && y >= 15 && y < 17) color = {24, 24, 32};
      if (band == 0 && across < 7 && y == 21) color = {150, 56, 48};
      std::ranges::copy(color, image.texel(x, y));
    }
  }
  MemorySink sink;
  write_texture(Texture(std::move(image)), {Container::png}, sink);
  return {"figure", "image/png", std::move(sink).take()};
}

std::vector<Joint> add_skeleton(Scene& model) {
  struct Rig {
    std::string name;
    uint32_t parent;
    vec3 at;
  };
  std::vector<Rig> rig{{"hips", none, {0, 0.95F, 0}},       {"chest", hips, {0, 1.2F, 0}},
                       {"skull", chest, {0, 1.52F, 0}},     {"arm", chest, {0.22F, 1.4F, 0}},
                       {"forearm", arm, {0.28F, 1.12F, 0}}, {"hand", forearm, {0.3F, 0.92F, 0}},
                       {"thigh", hips, {0.1F, 0.9F, 0}},    {"shin", thigh, {0.11F, 0.5F, 0}},
                       {"foot", shin, {0.11F, 0.1F, 0}}};
  for (uint32_t bone = arm; bone <= foot; ++bone) {
    const Rig left = rig[bone];
    rig.push_back({left.name + ".R", left.parent + (left.parent >= arm ? to_right : 0),
                   left.at * vec3(-1, 1, 1)});
    rig[bone].name += ".L";
  }
  std::vector<Joint> joints;
  for (const auto& [name, parent, at] : rig) {
    joints.push_back({static_cast<uint32_t>(model.nodes.size()), Transform{-at}.matrix()});
    model.nodes.push_back({name, parent + 1, {parent == none ? at : at - rig[parent].at}});
  }
  return joints;
}

/// One cycle of angle = middle + reach * sin(phase + 2 pi t / duration).
Channel swing(uint32_t bone, vec3 axis, float duration, float middle, float reach, float phase) {
  constexpr int keys = 12;
  Channel channel{bone + 1, Property::rotation};
  for (int key = 0; key <= keys; ++key) {
    const float share = static_cast<float>(key) / keys;
    const float half = (middle + reach * std::sin(phase + 2 * pi * share)) / 2;
    const vec3 turn = axis * std::sin(half);
    channel.times.push_back(duration * share);
    channel.values.insert(channel.values.end(), {turn.x, turn.y, turn.z, std::cos(half)});
  }
  return channel;
}

void add_clips(Scene& model) {
  constexpr vec3 x(1, 0, 0);
  constexpr vec3 z(0, 0, 1);
  constexpr float wave_time = 0.72F;
  Clip walk{"Walk"};
  for (const uint32_t side : {0U, to_right}) {
    const float phase = side == 0 ? 0 : pi;
    walk.channels.insert(walk.channels.end(),
                         {swing(thigh + side, x, 1, -0.1F, 0.55F, phase),
                          swing(shin + side, x, 1, 0.5F, 0.5F, phase - 1.6F),
                          swing(arm + side, x, 1, 0, 0.5F, phase + pi),
                          swing(forearm + side, x, 1, -0.4F, 0.3F, phase + pi)});
  }
  Clip wave{"Wave",
            {swing(arm, z, wave_time, 1.7F, 0.1F, 0), swing(forearm, z, wave_time, 0.9F, 0.5F, 0),
             swing(skull, z, wave_time, 0, 0.12F, 1)}};
  for (uint32_t node = 0; node < model.nodes.size(); ++node) {
    if (model.nodes[node].name != "head") continue;
    wave.channels.push_back({node,
                             Property::weights,
                             Interpolation::linear,
                             {0, wave_time / 2, wave_time},
                             {0, 0, 1, 0.5F, 0, 0}});
  }
  model.clips = {std::move(walk), std::move(wave)};
}

void add_face(Mesh& head) {
  const auto near = [](vec3 position, vec3 center, float radius) {
    return 1 -
           glm::smoothstep(0.0F, radius,
                           distance(vec3(std::abs(position.x), position.y, position.z), center));
  };
  add_target(head, "cheeks", [&](vec3 at) {
    return vec3(at.x * 0.4F, 0, 0.02F) * near(at, {0.08F, 1.61F, 0.1F}, 0.08F);
  });
  add_target(head, "nose",
             [&](vec3 at) { return vec3(0, 0, 0.07F) * near(at, {0, 1.65F, 0.145F}, 0.05F); });
}

}  // namespace

Scene character(int triangles, const std::set<std::string>& parts) {
  constexpr float spans = 40;  // Between stations, in all that it wears.
  const int steps =
      std::max(1, static_cast<int>(std::lround(std::sqrt(static_cast<float>(triangles) / 560))));
  const int around =
      std::max(6, static_cast<int>(std::lround(static_cast<float>(triangles) /
                                               (2 * spans * static_cast<float>(steps) - 10))));
  Scene model{{{"figure"}}};
  const std::vector<Joint> joints = add_skeleton(model);
  for (const Limb& limb : limbs()) {
    for (int side = 0; side < (limb.is_paired ? 2 : 1) && parts.contains(std::string(limb.part));
         ++side) {
      Mesh tube = loft(limb, side == 1, around, steps);
      if (!model.meshes.empty() && model.meshes.back().name == limb.part) {
        append(model.meshes.back(), tube);
        continue;
      }
      tube.name = limb.part;
      tube.joints = joints;
      tube.primitives[0].material = 0;
      if (limb.part == "head") add_face(tube);
      model.nodes.push_back({tube.name, 0, {}, static_cast<uint32_t>(model.meshes.size())});
      model.meshes.push_back(std::move(tube));
    }
  }
  model.pictures = {paint_texture()};
  model.materials = {{.name = "figure", .metallic = 0, .textures = {{Slot::base_color, 0}}}};
  add_clips(model);
  return model;
}

}  // namespace kiln::samples
