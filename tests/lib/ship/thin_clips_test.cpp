#include "kiln/ship/thin_clips.hpp"

#include <cmath>

#include "kiln/scene/pose.hpp"
#include "kiln/scene/quaternion.hpp"
#include "kiln/ship/thin_channel.hpp"
#include "kiln/tests/samples/meshes.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

using namespace scene;

/// With 60 keys to a second.
Channel sampled(uint32_t node, Property property, float seconds,
                const std::function<vec4(float)>& value) {
  Channel channel{node, property};
  for (int key = 0; static_cast<float>(key) <= 60 * seconds; ++key) {
    channel.times.push_back(static_cast<float>(key) / 60);
    const vec4 each = value(channel.times.back());
    for (int i = 0; i < (property == Property::rotation ? 4 : 3); ++i) {
      channel.values.push_back(each[i]);
    }
  }
  return channel;
}

vec4 about_z(float angle) { return components(glm::angleAxis(angle, vec3(0, 0, 1))); }

/// A tube along a chain of bones, which are nodes 1 to `bones`.
Scene tentacle(int bones) {
  const auto length = static_cast<float>(bones);
  Mesh tube = samples::patch(4, 2 * bones, [&](float u, float v) {
    return vec3(0.1F * std::cos(6.2832F * u), v * length, 0.1F * std::sin(6.2832F * u));
  });
  samples::add_skin(tube, samples::chain_joints(bones), 1, [&](vec3 at, SkinBlend& blend) {
    blend.add(std::min(static_cast<int>(at.y), bones - 1), 1);
  });
  return samples::model_of({tube}, bones);
}

/// Of any vertex, at times that are mostly between the keys.
float largest_shift(const Scene& a, const Scene& b) {
  float largest = 0;
  for (int step = 0; step <= 97; ++step) {
    const double time = a.clips[0].duration() * step / 97;
    const Points first = posed_meshes(a, pose_at(a, a.clips[0], time))[0].points;
    const Points second = posed_meshes(b, pose_at(b, b.clips[0], time))[0].points;
    for (size_t i = 0; i < first.size(); ++i) {
      largest = std::max(largest, distance(first.position(i), second.position(i)));
    }
  }
  return largest;
}

}  // namespace

TEST_CASE("thin_channel: straight stretches and even turns lose their inner keys") {
  const Channel there_and_back = sampled(
      0, Property::translation, 5, [](float t) { return vec4(std::abs(t - 1.35F), 1, 2, 0); });
  CHECK(ship::thin_channel(there_and_back, 1e-3F).times == std::vector<float>{0, 1.35F, 5});

  const Channel wheel =
      sampled(0, Property::rotation, 5, [](float t) { return about_z(2.5F * t); });
  const Channel thin = ship::thin_channel(wheel, 1e-3F);
  CHECK(thin.times.size() <= 12);
  for (const float time : wheel.times) {
    vec4 found;
    thin.sample(time, {&found.x, 4});
    REQUIRE(std::min(distance(found, about_z(2.5F * time)),
                     distance(-found, about_z(2.5F * time))) < 1e-3F / 2);
  }
}

TEST_CASE("thin_channel: steps keep their times, and a spline that needs its slopes keeps them") {
  Channel blink =
      sampled(0, Property::scale, 4, [](float t) { return vec4(t < 1.01F || t > 3.09F ? 1 : 0); });
  blink.interpolation = Interpolation::step;
  const Channel thin = ship::thin_channel(blink, 1e-3F);
  CHECK(thin.interpolation == Interpolation::step);
  CHECK(thin.times == std::vector<float>{0, 61.0F / 60, 3.1F, 4});

  const Channel arc{0,      Property::translation, Interpolation::cubic,
                    {0, 1}, {0, 0, 0, 1, 0, 0},    {0, 0, 0, 0, 9, 0, 0, -9, 0, 0, 0, 0}};
  CHECK((ship::thin_channel(arc, 1e-3F) == arc));
}

TEST_CASE("thin_clips: errors that add up along a chain stay within the tolerance") {
  constexpr int bones = 24;
  Scene source = tentacle(bones);
  // Every bone bends alike, so that all err to the same side.
  Clip& clip = source.clips.emplace_back(Clip{"Curl"});
  for (uint32_t node = 1; node <= bones; ++node) {
    clip.channels.push_back(
        sampled(node, Property::rotation, 3, [](float t) { return about_z(0.02F * std::sin(t)); }));
  }
  const float tolerance = GENERATE(0.1F, 0.01F);
  Scene thin = source;
  const float reported = ship::thin_clips(thin, {bones, tolerance});
  const float found = largest_shift(source, thin);
  CHECK(found > tolerance / 10);
  CHECK(found <= reported * 1.01F);
  CHECK(reported <= tolerance);
  CHECK(thin.clips[0].channels.front().times.size() < clip.channels.front().times.size() / 2);
}

TEST_CASE("thin_clips: the same shiver matters at the root and not at the tip") {
  constexpr int bones = 12;
  Scene model = tentacle(bones);
  const auto shiver = [](float t) { return about_z(1e-3F * std::sin(70 * t)); };
  model.clips.push_back(
      {"Shiver",
       {sampled(1, Property::rotation, 2, shiver), sampled(bones, Property::rotation, 2, shiver)}});
  ship::thin_clips(model, {bones, 0.01F});
  REQUIRE(model.clips[0].channels.size() == 1);
  CHECK(model.clips[0].channels[0].node == 1);
  CHECK(model.clips[0].channels[0].times.size() > 30);
}

TEST_CASE("thin_clips: a clip in which nothing moves keeps a channel and its length") {
  Scene source = tentacle(2);
  const auto still = [](float) { return about_z(0); };
  source.clips.push_back(
      {"Stand",
       {sampled(1, Property::rotation, 2, still), sampled(2, Property::rotation, 1, still)}});
  const bool keeps_idle = GENERATE(false, true);
  ship::thin_clips(source, {2, 1e-3F, keeps_idle});
  CHECK(source.clips[0].channels.size() == (keeps_idle ? 2 : 1));
  CHECK(source.clips[0].duration() == 2);
}

TEST_CASE("thin_clips: what has no size at rest is judged at the size that its clip gives it") {
  Scene source = samples::model_of({samples::sphere(6, 4)});
  source.nodes[0].transform.scale = vec3(0);
  source.clips.push_back(
      {"Burst",
       {sampled(0, Property::scale, 2, [](float t) { return vec4(25 * t * t); }),
        sampled(1, Property::rotation, 2, [](float t) { return about_z(std::sin(t)); })}});
  Scene thin = source;
  ship::thin_clips(thin, {1, 0.05F});
  CHECK(largest_shift(source, thin) <= 0.05F);
}

}  // namespace kiln::test
