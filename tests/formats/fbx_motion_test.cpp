#include <glm/gtc/matrix_transform.hpp>

#include "kiln/tests/support/dice.hpp"
#include "kiln/tests/support/fbx.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

using glm::dmat4;
using scene::dvec3;
using scene::Scene;
using scene::vec3;
using Keys = std::vector<Fbx::Key>;

const dmat4 identity(1);

Fbx::Property property(const std::string& name, dvec3 value) {
  return {name, {value.x, value.y, value.z}};
}

dmat4 moved(dvec3 offset) { return translate(identity, offset); }
dmat4 scaled(dvec3 factors) { return scale(identity, factors); }

dmat4 turned(dvec3 degrees, std::string_view order = "xyz") {
  dmat4 matrix(1);
  for (const char axis : order) {
    matrix =
        rotate(identity, glm::radians(degrees[axis - 'x']), dvec3(identity[axis - 'x'])) * matrix;
  }
  return matrix;
}

/// Between a node at a time of the first clip, or at rest, and where it should be.
double gap(const Scene& model, std::string_view node, const dmat4& wanted,
           std::optional<double> time = {}) {
  const scene::Pose pose = time ? pose_at(model, model.clips.at(0), *time) : rest_pose(model);
  const dmat4 found = global_matrices(model, pose)[node_named(model, node)];
  double sum = 0;
  for (int i = 0; i < 4; ++i) sum += distance(found[i], wanted[i]);
  return sum;
}

/// A node whose X follows one curve.
struct Slider {
  explicit Slider(const Keys& keys, double start = 0, double stop = 10)
      : layer(fbx.take("take", start, stop)),
        curve(fbx.animate(layer, node, "Lcl Translation", "X", keys)) {}

  scene::Channel channel() const { return import_fbx(fbx).model.clips.at(0).channels.at(0); }
  float at(double time) const {
    std::array<float, 3> value{};
    channel().sample(time, value);
    return value[0];
  }
  void extrapolate(const std::string& side, char mode, int count = -1) {
    fbx.record(curve, side + "-Extrapolation").children = {{"Type", {int64_t{mode}}},
                                                           {"Repetition", {count}}};
  }

  Fbx fbx;
  Fbx::Id node = fbx.model("slider");
  Fbx::Id layer;
  Fbx::Id curve;
};

Approx about(double value) { return Approx(value).margin(0.005); }

TEST_CASE("fbx: any three axes become glTF's, and faces keep their front") {
  std::array<int, 3> axes{0, 1, 2};
  do {
    for (int signs = 0; signs < 8; ++signs) {
      const auto sign = [&](int axis) { return (signs >> axis & 1) != 0 ? -1 : 1; };
      Fbx fbx;
      fbx.settings = {{"CoordAxis", {axes[0]}},   {"UpAxis", {axes[1]}},
                      {"FrontAxis", {axes[2]}},   {"CoordAxisSign", {sign(0)}},
                      {"UpAxisSign", {sign(1)}},  {"FrontAxisSign", {sign(2)}},
                      {"UnitScaleFactor", {2.54}}};
      const vec3 place(10, 20, 30);
      fbx.triangle(fbx.model("part", Fbx::root, {property("Lcl Translation", place)}));
      const ImportedModel imported = import_fbx(fbx);
      const scene::Corners face = drawn_triangles(imported.model, rest_pose(imported.model)).at(0);
      for (int axis = 0; axis < 3; ++axis) {
        CHECK((face[0] + face[1] + face[2])[axis] ==
              about(sign(axis) * (3 * place[axes[axis]] + 1)));
        CHECK(scene::area_normal(face)[axis] == about(sign(axis)));
      }
      CHECK(imported.metres_per_unit == Approx(0.0254));
    }
  } while (std::ranges::next_permutation(axes).found);
}

TEST_CASE("fbx: a node's transform is the product of the whole stack, at rest and in a clip") {
  const int order = GENERATE(0, 1, 2, 3, 4, 5);
  const bool is_active = GENERATE(true, false);
  Dice dice(order);
  const auto any = [&](float size) {
    return dvec3{dice.number(-size, size), dice.number(-size, size), dice.number(-size, size)};
  };
  const dvec3 move = any(2), turn_offset = any(1), turn_pivot = any(1), scale_offset = any(1);
  const dvec3 scale_pivot = any(1), pre = any(180), turn = any(180), post = any(180), size = any(2);
  Fbx fbx;
  fbx.model_defaults = {{"RotationActive", {0}}, property("Lcl Scaling", size)};
  const Fbx::Id node = fbx.model("node", Fbx::root,
                                 {property("Lcl Translation", move),
                                  property("Lcl Rotation", turn),
                                  property("PreRotation", pre),
                                  property("PostRotation", post),
                                  property("RotationOffset", turn_offset),
                                  property("RotationPivot", turn_pivot),
                                  property("ScalingOffset", scale_offset),
                                  property("ScalingPivot", scale_pivot),
                                  {"RotationOrder", {order}},
                                  {is_active ? "RotationActive" : "Unknown", {1}}});
  fbx.animate(fbx.take("spin", 0, 2), node, "Lcl Rotation", "Y", {{0, 0}, {2, 720}});
  const Scene model = import_fbx(fbx).model;

  const auto stack = [&](dvec3 angles) {
    constexpr std::array orders{"xyz", "xzy", "yzx", "yxz", "zxy", "zyx"};
    const dmat4 rotation = is_active
                               ? turned(pre) * turned(angles, orders[order]) * inverse(turned(post))
                               : turned(angles);
    return moved(move) * moved(turn_offset) * moved(turn_pivot) * rotation * moved(-turn_pivot) *
           moved(scale_offset) * moved(scale_pivot) * scaled(size) * moved(-scale_pivot);
  };
  CHECK(gap(model, "node", stack(turn)) < 1e-5);
  for (const double time : {0.1, 0.37, 0.9, 1.55, 2.0}) {
    CHECK(gap(model, "node", stack({turn.x, 360 * time, turn.z}), time) < 0.005);
  }
}

TEST_CASE("fbx: a child takes its parent's scale as its inherit type says") {
  const int type = GENERATE(0, 1, 2);
  const dvec3 size = GENERATE(dvec3(1), dvec3(2), dvec3(1, 2, 3), dvec3(0), dvec3(-1));
  const bool is_keyed = GENERATE(false, true);
  CAPTURE(type, size.y, is_keyed);
  const dvec3 parent_turn(10, 20, 30), move(1, 2, 3), turn(40, 50, 60), own_size(0.5, 1, 1.5);
  Fbx fbx;
  const Fbx::Id parent = fbx.model(
      "parent", Fbx::root,
      {property("Lcl Rotation", parent_turn), property("Lcl Scaling", is_keyed ? dvec3(1) : size)});
  fbx.triangle(parent);
  fbx.model("child", parent,
            {property("Lcl Translation", move),
             property("Lcl Rotation", turn),
             property("Lcl Scaling", own_size),
             {"InheritType", {type}}});
  if (is_keyed) {
    // One curve node holds all three curves.
    const Fbx::Id node = fbx.add("AnimationCurveNode", "S", "", fbx.take("grow", 0, 1));
    fbx.connect(node, parent, "Lcl Scaling");
    for (int axis = 0; axis < 3; ++axis) {
      fbx.add("AnimationCurve", "", "", node, {},
              {{"KeyTime", {std::vector<int64_t>{0, 46186158000}}},
               {"KeyValueFloat", {Fbx::Doubles{1, size[axis]}}}},
              std::string("d|") + "XYZ"[axis]);
    }
  }
  const Scene model = import_fbx(fbx).model;

  for (const double time : {0.3, 0.5, 1.0}) {
    const dmat4 scale = scaled(is_keyed ? mix(dvec3(1), size, time) : size);
    const dmat4 origin = turned(parent_turn) * moved(scale * glm::dvec4(move, 1));
    const std::array axes{turned(turn) * scale, scale * turned(turn), turned(turn)};
    const auto when = is_keyed ? std::optional(time) : std::nullopt;
    CHECK(gap(model, "child", origin * axes[type] * scaled(own_size), when) < 0.002);
    const scene::Pose pose = is_keyed ? pose_at(model, model.clips[0], time) : rest_pose(model);
    CHECK(distance(dvec3(drawn_triangles(model, pose).at(0)[0]),
                   dvec3((turned(parent_turn) * scale)[0])) < 1e-5);
  }
  const bool needs_a_node = type != 1 && (size.x != size.y || (type == 2 && size.x <= 0));
  CHECK(model.nodes.size() == (needs_a_node ? 4 : 3));
}

TEST_CASE("fbx: a scale that is passed down a chain skips only the parent that is left out") {
  Fbx fbx;
  const auto link = [&](const std::string& name, Fbx::Id parent, int type, dvec3 size) {
    return fbx.model(name, parent,
                     {property("Lcl Rotation", {0, 0, 90}),
                      property("Lcl Scaling", size),
                      {"InheritType", {type}}});
  };
  link("c", link("b", link("a", Fbx::root, 1, {1, 2, 3}), 0, {5, 7, 11}), 2, {1, 1, 2});
  CHECK(gap(import_fbx(fbx).model, "c", turned({0, 0, 270}) * scaled({1, 2, 6})) < 1e-5);
}

TEST_CASE("fbx: cubic keys follow their tangents") {
  const Slider eased({{0, 0, Fbx::cubic}, {1, 8}});
  const Slider sloped({{0, 0, Fbx::cubic, {6, -6}}, {2, 0}});
  for (const double t : {0.1, 0.25, 0.6, 0.95}) {
    CHECK(eased.at(t) == about(8 * t * t * (3 - 2 * t)));
    CHECK(sloped.at(2 * t) == about(12 * t * (1 - t)));
    // The Bézier curve through (0, 0), (0.9, 0), (0.9, 1) and (1, 1).
    CHECK(Slider({{0, 0, Fbx::weighted, {0, 0, 0.9F, 0.1F}}, {1, 1}})
              .at(2.7 * t * (1 - t) + t * t * t) == about(t * t * (3 - 2 * t)));
  }
  CHECK(Slider({{0, 0}, {1, 0, Fbx::cubic}, {1.04, 8}, {2, 8}}).at(1.01) == about(1.25));
  CHECK(eased.channel().times.size() < 64);
}

TEST_CASE("fbx: a bend that is too sharp for the keys gets a warning") {
  CHECK(import_fbx(Slider({{0, 0, Fbx::cubic}, {1, 8}}).fbx).warnings.empty());
  const Warnings warnings =
      import_fbx(Slider({{0, 0}, {1, 0, Fbx::cubic, {900, -900}}, {1.01, 0}, {2, 0}}).fbx).warnings;
  CHECK(contains(warnings.at(0), "bends too sharply"));
}

TEST_CASE("fbx: tangents that the file leaves open are worked out") {
  const auto through = [](Fbx::Flags flags, std::array<float, 4> values,
                          std::array<float, 4> data = {}) {
    Keys keys;
    for (int i = 0; i < 4; ++i) keys.push_back({static_cast<double>(i), values[i], flags, data});
    return Slider(keys);
  };
  // Catmull and Rom's spline is (-1, 9, 9, -1) / 16 half way.
  CHECK(through(Fbx::automatic, {0, 4, 4, 0}).at(1.5) == about(4.5));
  CHECK(through(Fbx::tcb, {0, 4, 4, 0}).at(1.5) == about(4.5));
  CHECK(through(Fbx::tcb, {0, 4, 4, 0}, {1, 0, 0}).at(1.5) == about(4));
  CHECK(through(Fbx::tcb, {0, 4, 0, 4}, {0, -1, 0}).at(1.25) == about(3));
  CHECK(through(Fbx::tcb, {0, 4, 4, 4}, {0, 0, 1}).at(1.5) == about(4.5));
  const scene::Channel clamped = through(Fbx::clamped, {0, 4, 4.1F, 9}).channel();
  for (size_t key = 1; key < clamped.times.size(); ++key) {
    CHECK(clamped.value(key)[0] >= clamped.value(key - 1)[0]);
  }
}

TEST_CASE("fbx: steps are steps, alone or among other keys") {
  const scene::Channel steps = Slider({{0, 1, Fbx::step}, {1, 2, Fbx::step}, {2, 3}}).channel();
  CHECK(steps.interpolation == scene::Interpolation::step);
  CHECK(steps.times == std::vector<float>{0, 1, 2});

  const Slider mixed({{0, 0, Fbx::step}, {1, 4, Fbx::step_next}, {2, 8}, {3, 10}});
  CHECK(mixed.at(0.99) == 0);
  CHECK(mixed.at(1) == about(4));
  CHECK(mixed.at(1.01) == 8);
  CHECK(mixed.at(2.5) == 9);
}

TEST_CASE("fbx: a curve goes on past its keys as it says") {
  const auto at = [](char mode, int count, double time) {
    Slider slider({{4, 0}, {4.5, 3}, {5, 4}});
    slider.extrapolate(time < 4 ? "Pre" : "Post", mode, count);
    return slider.at(time);
  };
  CHECK(at('C', -1, 7.25) == 4);
  CHECK(at('K', -1, 7.25) == about(8.5));
  CHECK(at('K', -1, 3) == about(-6));
  CHECK(at('R', -1, 7.25) == about(1.5));
  CHECK(at('R', -1, 1.25) == about(1.5));
  CHECK(at('R', 2, 7.25) == about(4));
  CHECK(at('M', -1, 7.25) == about(3.5));
  CHECK(at('M', -1, 6.25) == about(1.5));
  CHECK(at('M', 1, 9) == about(0));
  CHECK(at('A', -1, 7.25) == about(13.5));
  CHECK(at('A', -1, 2.5) == about(-5));
}

TEST_CASE("fbx: a clip is its take's stretch of the timeline, in either kind of tick") {
  Fbx fbx;
  fbx.has_new_ticks = GENERATE(false, true);
  const Fbx::Id node = fbx.model("bone");
  const Keys keys{{-1, -1}, {9, 9}};
  fbx.animate(fbx.take("middle", 2, 5), node, "Lcl Translation", "X", keys);
  fbx.take("idle", 0, 1);
  fbx.animate(fbx.take("unbounded", 0, 0), node, "Lcl Translation", "X", keys);
  const Scene model = import_fbx(fbx).model;
  REQUIRE(model.clips.size() == 2);
  CHECK(model.meshes.empty());
  CHECK(model.clips[0].name == "middle");
  CHECK(model.clips[0].channels.at(0).times == std::vector<float>{0, 3});
  CHECK(model.clips[0].channels.at(0).values == std::vector<float>{2, 0, 0, 5, 0, 0});
  CHECK(model.clips[1].duration() == 10);
}

TEST_CASE("fbx: a channel has no more keys than it needs") {
  Keys ramp, level, flips;
  for (int frame = 0; frame <= 30; ++frame) {
    ramp.push_back({frame / 30.0, static_cast<float>(frame), Fbx::automatic});
    level.push_back({frame / 30.0, 1, Fbx::automatic});
    flips.push_back({frame / 30.0, static_cast<float>((170 + frame + 180) % 360 - 180)});
  }
  Slider slider(ramp);
  slider.fbx.animate(slider.layer, slider.node, "Lcl Rotation", "Z", flips);
  slider.fbx.animate(slider.layer, slider.node, "Lcl Scaling", "X", level);
  const Scene model = import_fbx(slider.fbx).model;
  const std::vector<scene::Channel>& channels = model.clips.at(0).channels;
  REQUIRE(channels.size() == 3);
  CHECK(channels[0].times.size() == 2);
  CHECK(channels[1].times.size() == 2);
  CHECK(channels[2].times.size() == 1);
  // Baked frames are not spun through where their angle wraps round.
  CHECK(gap(model, "slider", moved({9.5, 0, 0}) * turned({0, 0, 179.5}), 9.5 / 30) < 1e-4);
}

TEST_CASE("fbx: layers add to, mix with or replace those below") {
  const auto layered = [](const std::string& name, const Fbx::Properties& settings) {
    Fbx fbx;
    const Fbx::Id node = fbx.model("node");
    const Fbx::Id base = fbx.take("take", 0, 1);
    const Fbx::Id top = fbx.add("AnimationLayer", "top", "", base - 1, settings);
    const bool turns = name == "Lcl Rotation";
    fbx.animate(base, node, name, "X", {{0, turns ? 90.0F : 2}});
    fbx.animate(top, node, name, turns ? "Y" : "X", {{0, turns ? 60.0F : 9}});
    if (settings.empty()) fbx.animate(top, top, "Weight", "Weight", {{0, 0}, {1, 100}});
    return import_fbx(fbx).model;
  };
  const auto gives = [](const Scene& model, const dmat4& wanted) {
    return gap(model, "node", wanted, 0.5) < 1e-3;
  };
  const Fbx::Property half{"Weight", {50}};
  CHECK(gives(layered("Lcl Translation", {half}), moved({6.5, 0, 0})));
  CHECK(gives(layered("Lcl Translation", {}), moved({6.5, 0, 0})));
  CHECK(gives(layered("Lcl Translation", {{"BlendMode", {1}}}), moved({9, 0, 0})));
  CHECK(gives(layered("Lcl Translation", {half, {"BlendMode", {2}}}), moved({5.5, 0, 0})));
  CHECK(gives(layered("Lcl Translation", {{"Mute", {1}}}), moved({2, 0, 0})));
  CHECK(gives(layered("Lcl Scaling", {half}), scaled({6, 1, 1})));
  CHECK(gives(layered("Lcl Rotation", {half}), turned({90, 0, 0}) * turned({0, 30, 0})));
  CHECK(gives(layered("Lcl Rotation", {half, {"RotationAccumulationMode", {1}}}),
              turned({90, 30, 0})));
}

}  // namespace
}  // namespace kiln::test
