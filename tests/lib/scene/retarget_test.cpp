#include "kiln/scene/retarget/retarget.hpp"

#include <cmath>

#include "kiln/scene/node_names.hpp"
#include "kiln/scene/pose.hpp"
#include "kiln/scene/root_motion.hpp"
#include "kiln/tests/samples/meshes.hpp"
#include "kiln/tests/samples/rigs.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

using namespace scene;
using samples::clips_of;
using samples::resting_at;
using samples::restyled;
using samples::RigStyle;

constexpr uint32_t hips = 1;
constexpr vec3 way(0.3F, 0, 1.4F);
constexpr vec4 quarter_about_x(0.70710678F, 0, 0, 0.70710678F);

const RigStyle mixamo{.prefix = "mixamorig:", .world = {.scale = vec3(100)}};
const RigStyle z_up{.world = {.rotation = quarter_about_x}};
const RigStyle backwards{.world = {.rotation = {0, 1, 0, 0}}};
const RigStyle blender{.armature = {.rotation = quarter_about_x, .scale = vec3(0.01F)},
                       .bone_scale = 0.01F};
const RigStyle own_axes{.armature = {{0, 0.5F, 0}, quarter_about_x}, .turns_axes = true};

std::vector<vec3> skin_at(const Scene& model, const Clip& clip, double time) {
  std::vector<vec3> positions;
  for (const Mesh& mesh : posed_meshes(model, pose_at(model, clip, time))) {
    for (size_t i = 0; i < mesh.points.size(); ++i) positions.push_back(mesh.points.position(i));
  }
  return positions;
}

/// How far any vertex strays in `clip` from where the first clip of `truth` has it, less a drift.
float largest_gap(const Scene& model, const Clip& clip, const Scene& truth, vec3 velocity = {}) {
  float gap = 0;
  for (const float time : {0.0F, 0.25F, 0.5F, 0.75F, 1.0F}) {
    const std::vector<vec3> found = skin_at(model, clip, time);
    const std::vector<vec3> wanted = skin_at(truth, truth.clips[0], time);
    REQUIRE(found.size() == wanted.size());
    for (size_t i = 0; i < found.size(); ++i) {
      const float each = distance(found[i] + velocity * time, wanted[i]);
      if (!(each <= gap)) gap = each;
    }
  }
  return gap;
}

struct Retargeted {
  Retargeted(const Scene& source, const Scene& target)
      : clip(retarget(source, target, 1, warnings).at(0)) {}

  Warnings warnings;
  Clip clip;
};

Scene named(std::initializer_list<std::string> names) {
  Scene model;
  for (const std::string& name : names) model.nodes.push_back({name});
  return model;
}

TEST_CASE("retarget: names match with or without a prefix") {
  using Indices = std::vector<uint32_t>;
  const Scene plain = named({"Hips", "Spine", "Head"});
  CHECK(match_nodes(named({"mixamorig1:Head", "a|b:hips", "Tail"}), plain) == Indices{2, 0, none});
  CHECK(match_nodes(plain, named({"mixamorig_Spine", "mixamorigHips"})) == Indices{1, 0, none});
  CHECK(match_nodes(named({"Rig", "Rig_Hips", "Rig_Head"}), plain) == Indices{none, 0, 2});
  CHECK(match_nodes(named({"a:Hips", "b:Hips"}), named({"b:Hips"})) == Indices{none, 0});
  CHECK(match_nodes(named({"bone_1", "bone_2"}), named({"joint_1", "joint_2"})) ==
        Indices{none, none});
  CHECK(match_nodes(named({"l_arm", "r_arm", ""}), named({"arm", ""})) ==
        Indices{none, none, none});
  Scene with_mesh = named({"Head", "Head"});
  with_mesh.nodes[0].mesh = 0;
  CHECK(match_nodes(named({"mixamorig:Head"}), with_mesh) == Indices{1});
}

TEST_CASE("retarget: between equal skeletons every key keeps its bits") {
  const Scene model = restyled(samples::walker(way), own_axes);
  const Retargeted found(clips_of(model), model);
  CHECK(found.warnings.empty());
  CHECK((found.clip.channels == model.clips[0].channels));
}

TEST_CASE("retarget: units, up axes, armatures and the bones' own axes may all differ") {
  const Scene truth = samples::walker(way);
  const RigStyle from = GENERATE(RigStyle(), mixamo, z_up, blender, own_axes);
  const RigStyle to = GENERATE(RigStyle(), blender, own_axes);
  const Scene model = restyled(truth, to);
  const Retargeted found(clips_of(restyled(truth, from)), model);
  CHECK(found.warnings.empty());
  CHECK(largest_gap(model, found.clip, truth) < 1e-4F);
}

TEST_CASE("retarget: either file may rest in a pose of its own") {
  const Scene truth = samples::walker(way);
  const Scene source = clips_of(restyled(truth, mixamo));
  const Scene model = restyled(truth, blender);
  for (const Retargeted& found :
       {Retargeted(resting_at(source, 0.3), model), Retargeted(source, resting_at(model, 0.6))}) {
    CHECK(found.warnings.empty());
    CHECK(largest_gap(model, found.clip, truth) < 1e-4F);
  }
}

TEST_CASE("retarget: what has to be guessed comes near, and is warned of") {
  const Scene truth = samples::walker(way);
  const RigStyle style = GENERATE(own_axes, z_up, backwards);
  const bool has_own_axes = style.turns_axes;
  const Scene source = clips_of(restyled(truth, style));
  const Retargeted found(resting_at(source, 0.3), truth);
  REQUIRE(found.warnings.size() == 1);
  CHECK(contains(found.warnings[0], has_own_axes ? "twist is a guess" : "turned to match"));
  CHECK(largest_gap(truth, found.clip, truth) < (has_own_axes ? 0.04F : 1e-4F));
}

TEST_CASE("retarget: a root that rests elsewhere was moved there, or has no rest of its own") {
  const Scene truth = samples::walker(way);
  Scene source = clips_of(truth);
  source.nodes[hips].transform.translation = vec3(0);
  CHECK(largest_gap(truth, Retargeted(source, truth).clip, truth) < 1e-4F);
  source = clips_of(restyled(truth, RigStyle{.world = {.translation = {3, -1, 0}}}));
  CHECK(largest_gap(truth, Retargeted(source, truth).clip, truth) < 1e-4F);
}

TEST_CASE("retarget: a single bone takes the files' word for their units") {
  Scene model = named({"Hips"});
  model.nodes[0].mesh = 0;
  model.meshes.emplace_back();
  Scene source = named({"Armature", "Hips"});
  source.nodes[0].transform.rotation = quarter_about_x;
  source.nodes[1].parent = 0;
  source.clips = {{"Walk", {{1, Property::translation, Interpolation::linear, {1}, {0, 200, 0}}}}};
  Warnings warnings;
  const Transform end = pose_at(model, retarget(source, model, 0.01, warnings).at(0), 1).locals[0];
  CHECK(distance(end.translation, vec3(0, 0, 2)) < 1e-5F);
  CHECK(end.rotation == Transform().rotation);
  CHECK(end.scale == vec3(1));
}

TEST_CASE("retarget: a body of other proportions keeps its own") {
  const Scene source = clips_of(restyled(samples::walker(way), mixamo));
  Scene model = samples::walker(way);
  for (Node& node : model.nodes) {
    if (node.name.starts_with("hand")) node.transform.translation *= 1.5F;
  }
  const Retargeted found(source, model);
  REQUIRE(found.warnings.size() == 1);
  CHECK(contains(found.warnings[0], "other proportions"));
  CHECK(largest_gap(model, found.clip, model) < 1e-4F);
}

TEST_CASE("retarget: a bone takes over the motion of a node above it that the model lacks") {
  Scene truth = samples::walker(vec3(0));
  truth.clips[0].channels.push_back(
      {0, Property::translation, Interpolation::linear, {0, 1}, {0, 0, 0, 0, 0, 2}});
  truth.clips[0].channels.push_back(
      {0, Property::rotation, Interpolation::linear, {0, 1}, {0, 0, 0, 1, 0, 0.6F, 0, 0.8F}});
  Scene source = clips_of(truth);
  // With the same name, it turns about another point.
  if (GENERATE(false, true)) source.nodes[0].name = "root motion";
  const Scene model = restyled(truth, own_axes);
  const Retargeted found(source, model);
  CHECK(found.warnings.empty());
  CHECK(largest_gap(model, found.clip, truth) < 1e-4F);
}

TEST_CASE("retarget: cubic and stepped keys stay what they are") {
  Scene truth = samples::walker(way);
  for (Channel& channel : truth.clips[0].channels) {
    channel.interpolation = channel.node % 2 == 0 ? Interpolation::step : Interpolation::cubic;
    if (channel.node % 2 == 1) channel.slopes.assign(2 * channel.values.size(), 0.7F);
    for (float& time : channel.times) time *= 0.93F;
  }
  const Scene model = restyled(samples::walker(way), own_axes);
  const Retargeted found(clips_of(truth), model);
  CHECK(found.clip.channels.size() == truth.clips[0].channels.size());
  CHECK(largest_gap(model, found.clip, truth) < 1e-4F);
}

TEST_CASE("retarget: morph keys go by the names of their targets") {
  const Scene source = samples::character(600);
  Scene model = source;
  for (Mesh& mesh : model.meshes) {
    if (mesh.name == "head") mesh.targets = {{"ears", 0.25F}, {"cheeks"}};
  }
  Warnings warnings;
  const Channel keys = retarget(source, model, 1, warnings).at(1).channels.back();
  CHECK(keys.values == std::vector{0.25F, 0.0F, 0.25F, 1.0F, 0.25F, 0.0F});
  CHECK(warnings == Warnings{"the model lacks 1 morph target, 'nose', whose keys are left out"});
}

TEST_CASE("retarget: a clip must fit a bone, and the bones that it misses are named") {
  const Scene model = samples::character(600);
  Scene source = clips_of(model);
  for (Node& node : source.nodes) {
    if (node.name.starts_with("shin")) node.name = "calf" + node.name.substr(4);
  }
  CHECK(Retargeted(source, model).warnings.at(0) ==
        "it lacks 2 bones, such as 'shin.L', which its clips leave at rest");
  for (Node& node : source.nodes) {
    if (node.name.starts_with("foot")) node.name = "paw";
  }
  CHECK(contains(Retargeted(source, model).warnings.at(0),
                 "the model lacks 2 bones, such as 'calf.L',"));
  for (Node& node : std::span(source.nodes).subspan(1)) node.name = "tentacle";
  source.clips[0].channels.push_back({0, Property::scale, Interpolation::linear, {0}, {1, 1, 1}});
  CHECK(error_of([&] { Retargeted(source, model); }) ==
        "invalid: clip 'Walk' fits no bone: it moves 'tentacle', and the model's bones have names "
        "like 'hips'");
}

TEST_CASE("root motion: a clip in place, moved at its velocity, is the clip") {
  const Scene truth = samples::walker(way + vec3(0, 0.2F, 0));
  Scene model = restyled(truth, GENERATE(RigStyle(), blender, own_axes));
  const Clip wave = model.clips[1];
  const std::vector<vec3> velocities = remove_travel(model);
  CHECK(distance(velocities.at(0), way) < 1e-5F);
  CHECK(largest_gap(model, model.clips[0], truth, way) < 1e-4F);
  CHECK(velocities.at(1) == vec3(0));
  CHECK((model.clips[1].channels == wave.channels));
}

TEST_CASE("root motion: keys may be cubic and stop early, and feet may be keyed beside the root") {
  Scene truth = samples::character(600);
  const auto foot = static_cast<uint32_t>(std::ranges::find(truth.nodes, "foot.L", &Node::name) -
                                          truth.nodes.begin());
  truth.nodes[foot].parent = 0;
  for (const uint32_t node : {hips, foot}) {
    truth.clips[0].channels.push_back({node,
                                       Property::translation,
                                       Interpolation::cubic,
                                       {0.1F, 0.9F},
                                       {0, 1, 0, 0, 1, 3},
                                       std::vector(12, 0.5F)});
  }
  Scene model = truth;
  CHECK(remove_travel(model).at(0) == vec3(0, 0, 3));
  CHECK(largest_gap(model, model.clips[0], truth, {0, 0, 3}) < 1e-4F);
}

TEST_CASE("root motion: a hand that reaches out is no root") {
  Scene model = samples::character(600);
  model.clips[0].channels.push_back(
      {6, Property::translation, Interpolation::linear, {0, 1}, {0, 0, 0, 0, 0, 1}});
  CHECK(remove_travel(model).at(0) == vec3(0));
}

}  // namespace
}  // namespace kiln::test
