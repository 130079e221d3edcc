#include "kiln/scene/pose.hpp"
#include "kiln/tests/samples/meshes.hpp"
#include "kiln/tests/samples/rigs.hpp"
#include "kiln/tests/support/models.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

using samples::clips_of;
using samples::glb_of;
using scene::Scene;
using Names = std::vector<std::string>;

Scene walker() { return samples::walker({0, 0, 1.5F}); }

Scene without_clips(Scene model) {
  model.clips.clear();
  return model;
}

/// A body without clips, its walk as Mixamo would give it, and both in one file.
void furnish_clips(const Sandbox& box) {
  Scene walk =
      clips_of(restyled(walker(), samples::RigStyle{"mixamorig:", {.scale = scene::vec3(100)}}));
  walk.clips[0].name = "mixamo.com";
  box.write("body.glb", glb_of(without_clips(walker())));
  box.write("clips/stroll.glb", glb_of(walk));
  box.write("whole.glb", glb_of(walker()));
}

Json stats_of(const Sandbox& box, const std::string& command) {
  return box.must_run(command + " --json").job().at("stats");
}

Names clip_names(const Json& stats) {
  Names names;
  for (const Json& clip : stats.at("clips").array()) names.push_back(clip.at("name").string());
  return names;
}

std::string failure_of(const Sandbox& box, const std::string& command, int status = 1) {
  const Outcome outcome = box.run(command);
  CHECK(outcome.status == status);
  return outcome.err;
}

TEST_CASE("clips: a file of clips is inspected, and joins a body wherever it stands") {
  const Sandbox box;
  furnish_clips(box);
  const Json alone = stats_of(box, "kiln inspect clips/stroll.glb --preview look.png");
  CHECK(clip_names(alone) == Names{"mixamo.com"});
  CHECK(alone.at("triangles").integer() == 0);
  CHECK(alone.at("parts").array().empty());
  for (const std::string inputs : {"body.glb clips/stroll.glb", "clips/stroll.glb body.glb"}) {
    CHECK(clip_names(stats_of(box, "kiln crowd --join -o far.glb " + inputs)) ==
          Names{"mixamo.com"});
  }
  for (const std::string tool : {"mrm", "crowd"}) {
    CHECK(contains(failure_of(box, "kiln " + tool + " clips/stroll.glb -o out.glb"),
                   "holds no mesh"));
  }
}

TEST_CASE("clips: Assimp's formats of clips bring no mesh") {
  const Sandbox box;
  box.write("hop.bvh",
            "HIERARCHY\nROOT hips\n{\nOFFSET 0 0 0\nCHANNELS 3 Xposition Yposition Zposition\n"
            "End Site\n{\nOFFSET 0 1 0\n}\n}\nMOTION\nFrames: 2\nFrame Time: 1\n0 0 0\n0 1 0\n");
  box.write("hop.md5anim",
            "MD5Version 10\ncommandline \"\"\n\nnumFrames 2\nnumJoints 1\nframeRate 24\n"
            "numAnimatedComponents 1\n\nhierarchy {\n\t\"hips\" -1 1 0\n}\n\n"
            "baseframe {\n\t( 0 1 0 ) ( 0 0 0 )\n}\n\nframe 0 {\n\t0\n}\n\nframe 1 {\n\t1\n}\n\n");
  for (const std::string file : {"hop.bvh", "hop.md5anim"}) {
    const Json stats = stats_of(box, "kiln inspect " + file);
    CHECK(stats.at("triangles").integer() == 0);
    CHECK(stats.at("clips").at(0).at("duration").number() > 0);
  }
  CHECK(contains(failure_of(box, "kiln mrm hop.md5anim -o out.glb"), "name the .md5mesh"));
}

TEST_CASE("clips: a clip from another file plays as it does in the model's own") {
  const Sandbox box;
  furnish_clips(box);
  box.must_run("kiln crowd whole.glb --clip Walk --triangles 9999 -o own.glb");
  const Outcome baked =
      box.must_run("kiln mrm body.glb --clips clips/stroll.glb --levels 1 -o mrm.glb --json");
  CHECK(baked.job().at("warnings").array().empty());
  CHECK(clip_names(baked.job().at("stats")) == Names{"stroll"});
  for (const std::string input : {"mrm.glb", "body.glb --clips clips"}) {
    box.must_run("kiln crowd --triangles 9999 -o added.glb " + input);
    for (const double time : {0.25, 1.0}) {
      CHECK(corner_distance(draw(load_crowd(box / "own.glb"), 0, time),
                            draw(load_crowd(box / "added.glb"), 0, time)) < 1e-3F);
    }
  }
}

TEST_CASE("clips: each gets a name of its own, and --clip takes a name or else a glob") {
  const Sandbox box;
  furnish_clips(box);
  Scene faster = clips_of(samples::walker({0, 0, 3}), {"Walk", "Wave"});
  faster.clips[1].name = "W*";
  box.write("clips/fast.glb", glb_of(faster));
  box.write("clips/more/stroll.glb", glb_of(clips_of(samples::walker({1, 0, 0}))));
  const std::string command = "kiln crowd whole.glb -o far.glb --clips clips --clips whole.glb";
  CHECK(clip_names(stats_of(box, command)) ==
        Names{"Walk", "Wave", "fast Walk", "W*", "stroll", "stroll 2"});
  CHECK(clip_names(stats_of(box, command + " --clip 'W*' --clip '*walk' --clip Walk")) ==
        Names{"W*", "Walk", "fast Walk"});
  CHECK(contains(failure_of(box, command + " --clip 'run*'"), "there is no clip 'run*'"));
}

TEST_CASE("clips: --join merges clips of one name, unless they key a channel differently") {
  const Sandbox box;
  const auto take = [&](const std::string& file, const std::string& part, float stretch,
                        size_t channels) {
    Scene model = samples::character(600, {part});
    model.clips.resize(1);
    model.clips[0].channels.resize(channels);
    for (scene::Channel& channel : model.clips[0].channels) {
      for (float& time : channel.times) time *= stretch;
      for (float& value : channel.values) value *= part == "boots" ? -1 : 1;  // The same rotations.
    }
    box.write(file, glb_of(model));
  };
  take("take_a.glb", "body", 1, 2);
  take("take_b.glb", "head", 2, 8);
  take("boots.glb", "boots", 1, 8);
  const Json stats =
      stats_of(box, "kiln mrm take_a.glb take_b.glb boots.glb --join --levels 1 -o all.glb");
  CHECK(stats.at("clips").dump() ==
        R"([{"name":"Walk","duration":1.0},{"name":"take_b","duration":2.0}])");
  CHECK(load_model(box / "all.glb").model.clips.at(0).channels.size() == 8);
}

TEST_CASE("clips: --in-place reports the velocity in the output's units") {
  const Sandbox box;
  furnish_clips(box);
  for (const std::string tool : {"mrm", "crowd"}) {
    const Json stats =
        stats_of(box, "kiln " + tool + " body.glb --clips clips --in-place --scale 2 -o out.glb");
    const Json& velocity = stats.at("clips").at(0).at("velocity");
    CHECK(velocity.at(0).number() == Approx(0).margin(1e-5));
    CHECK(velocity.at(1).number() == 0);
    CHECK(velocity.at(2).number() == Approx(3));
  }
  const mesh::Crowd crowd = load_crowd(box / "out.glb");
  CHECK(corner_distance(draw(crowd, 0, 0), draw(crowd, 0, 1)) < 1e-3F);
}

TEST_CASE("clips: a folder's files are dependencies, and a new one bakes the job again") {
  const Sandbox box;
  furnish_clips(box);
  const std::string tool = GENERATE("mrm", "crowd");
  box.must_run("mv body.glb clips");
  box.write("kiln.json",
            R"({"version": 1, "jobs": [{"tool": ")" + tool +
                R"(", "inputs": "clips/body.glb", "options": {"clips": ["clips"]}}]})");
  const auto build = [&](const std::string& folder) {
    return box.must_run("kiln build kiln.json --cache cache --json --depfile out.d -o " + folder)
        .job();
  };
  CHECK(build("out").at("warnings").array().empty());
  CHECK(contains(box.text("out.d"), "clips/stroll.glb"));
  CHECK(build("other").at("status").string() == "cached");
  box.write("clips/wave.glb", glb_of(clips_of(walker(), {"Wave"})));
  CHECK(clip_names(build("out").at("stats")) == Names{"stroll", "wave"});
  box.write("clips/wave.glb", glb_of(clips_of(walker())));
  CHECK(build("out").at("stats").at("clips").at(1).at("duration").number() == 1);
}

TEST_CASE("clips: what gives no clip is refused") {
  const Sandbox box;
  furnish_clips(box);
  box.write("empty/notes.txt", "none yet");
  Scene alien = clips_of(walker());
  for (scene::Node& node : alien.nodes) node.name = "tentacle";
  box.write("alien.glb", glb_of(alien));
  const std::string command = "kiln crowd whole.glb -o far.glb --clips ";
  CHECK(contains(failure_of(box, command + "alien.glb"),
                 "alien.glb: clip 'Walk' fits no bone: it moves 'tentacle'"));
  CHECK(contains(failure_of(box, command + "body.glb"), "body.glb: it holds no clip"));
  CHECK(contains(failure_of(box, command + "run.glb"), "run.glb: no such file"));
  CHECK(contains(failure_of(box, command + "empty", 2), "holds no file of clips"));
}

TEST_CASE("reports name a part by its nodes too") {
  const Sandbox box;
  Scene model = samples::model_of({samples::sphere(3, 2)});
  model.meshes[0].name = "Sphere.001";
  model.nodes.back().name = "Pommel";
  box.write("in.glb", glb_of(model));
  const Outcome baked = box.must_run("kiln mrm in.glb -o out.glb --json");
  CHECK(contains(baked.err, "part 'Sphere.001' (node 'Pommel') has 4 triangles"));
  for (const Json& stats : {baked.job().at("stats"), stats_of(box, "kiln inspect in.glb"),
                            stats_of(box, "kiln inspect out.glb")}) {
    CHECK(stats.at("parts").at(0).at("name").string() == "Sphere.001");
    CHECK(stats.at("parts").at(0).at("nodes").dump() == R"(["Pommel"])");
  }
}

}  // namespace
TEST_CASE("clips: a skin follows a bone's scale node that only another file has") {
  scene::Mesh ball = samples::sphere(4, 2);
  samples::add_skin(ball, samples::chain_joints(3), 1,
                    [](vec3, scene::SkinBlend& blend) { blend.add(0, 1); });
  const Scene body = samples::model_of({ball}, 3);
  Scene squash = body;
  squash.nodes.push_back({body.nodes[1].name + " scale", 1});
  const auto scale_node = static_cast<uint32_t>(body.nodes.size());
  squash.meshes[0].joints[0].node = scale_node;
  squash.clips = {
      {"squash", {{scale_node, scene::Property::scale, {}, {0, 1}, {1, 1, 1, 3, 1, 1}}}}};
  const Sandbox box;
  box.write("body.glb", glb_of(body));
  box.write("squash.glb", glb_of(squash));
  const std::string inputs = GENERATE("body.glb --clips squash.glb", "body.glb squash.glb --join",
                                      "squash.glb body.glb --join");
  CAPTURE(inputs);
  CHECK_FALSE(contains(box.must_run("kiln mrm " + inputs + " --levels 1 -o out.glb").err, "lacks"));
  const Scene baked = load_model(box / "out.glb").model;
  for (const scene::Mesh& part : posed_meshes(baked, pose_at(baked, baked.clips.at(0), 1))) {
    CHECK(part.points.bounds().high.x == Approx(3));
  }
}

}  // namespace kiln::test
