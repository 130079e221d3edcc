#include <cmath>

#include "kiln/formats/gltf/glb.hpp"
#include "kiln/scene/pose.hpp"
#include "kiln/tests/samples/meshes.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/mesh_invariants.hpp"
#include "kiln/tests/support/models.hpp"
#include "kiln/tests/support/surface_error.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

using samples::character;
using samples::glb_of;
using scene::Scene;

constexpr int detail = 2400;

void write_parts(const Sandbox& box) {
  for (const std::string name : {"body", "head", "gloves", "boots", "clogs"}) {
    box.write(name + ".glb", glb_of(character(detail, {name})));
  }
}

std::vector<BakedPart> read_all(const Sandbox& box, const std::vector<std::string>& files) {
  std::vector<BakedPart> parts;
  for (const std::string& file : files)
    std::ranges::move(read_baked(box.bytes(file)), std::back_inserter(parts));
  return parts;
}

Scene shifted(Scene model, vec3 by) {
  for (scene::Mesh& part : model.meshes) transform(part.points, scene::Transform{by}.matrix());
  return model;
}

void check_refused(const Sandbox& box, const std::string& command, int status,
                   std::string_view words) {
  const Outcome outcome = box.run(command + " -o refused.glb");
  CAPTURE(command, outcome.err);
  CHECK(outcome.status == status);
  CHECK(contains(outcome.err, words));
  CHECK_FALSE(std::filesystem::exists(box / "refused.glb"));
}

}  // namespace

TEST_CASE("mrm: a character keeps its source and stays sealed through ten levels") {
  const Sandbox box;
  box.write("in.glb", glb_of(character(detail)));
  const Outcome outcome = box.must_run("kiln-mrm in.glb -o out.glb --json --preview look.png");
  CHECK(outcome.job().at("warnings").array().empty());
  CHECK(outcome.job().at("stats").at("junctions").integer() == 5);
  const std::vector<BakedPart> parts = read_baked(box.bytes("out.glb"));
  const Scene source = load_model(box / "in.glb").model;
  REQUIRE(parts.size() == 4);
  for (size_t i = 0; i < parts.size(); ++i) {
    CHECK(broken_invariants(parts[i]).empty());
    CHECK(missed_targets(parts[i]) == 0);
    CHECK(has_source(parts[i], source, i, false));
    CHECK(open_edges(draw(parts[i], 9, 0)) < open_edges(draw(parts[i], 0, 0)));
  }
  CHECK(most_open_edges(parts) == 0);

  const Scene baked = load_model(box / "out.glb").model;
  CHECK((baked.materials == source.materials));
  CHECK((baked.pictures.at(0).bytes == source.pictures.at(0).bytes));
  const auto waving = [](const Scene& model) {
    return triangles_of(posed_meshes(model, pose_at(model, model.clips.at(1), 0.3)));
  };
  CHECK(corner_distance(waving(baked), waving(source)) < 1e-6F);

  const Json found =
      box.must_run("kiln-inspect out.glb --json --preview again.png").job().at("stats");
  const Json& body = found.at("parts").at(1);
  CHECK(found.at("kind").string() == "mrm");
  CHECK(body.at("junctions").array().size() == 5);
  CHECK(body.at("levels").at(9).at("error").number() == parts[1].levels[9].error);
  CHECK(std::ranges::count(body.at("junctions").array(),
                           found.at("parts").at(0).at("junctions").at(0)) == 1);
  CHECK(box.image("again.png").width() == box.image("look.png").width());
}

TEST_CASE("mrm: separate inputs are interchangeable parts whatever their order") {
  const Sandbox box;
  write_parts(box);
  box.must_run(
      "kiln-mrm body.glb head.glb gloves.glb boots.glb clogs.glb -o a --save-junctions a/all.json "
      "--depfile a.d");
  box.must_run(
      "kiln-mrm clogs.glb gloves.glb head.glb boots.glb body.glb -o b --save-junctions b/all.json "
      "-j 1");
  for (const std::string feet : {"a/boots.glb", "a/clogs.glb"}) {
    CHECK(most_open_edges(read_all(box, {"a/body.glb", "a/head.glb", "a/gloves.glb", feet})) == 0);
  }
  for (const std::string name : {"body.glb", "head.glb", "clogs.glb", "all.json"}) {
    CHECK((box.bytes("a/" + name) == box.bytes("b/" + name)));
  }
  box.must_run("kiln-mrm body.glb head.glb gloves.glb boots.glb -o c --no-match-inputs");
  CHECK(most_open_edges(
            read_all(box, {"c/body.glb", "c/head.glb", "c/gloves.glb", "c/boots.glb"})) > 0);
}

TEST_CASE("mrm: a call depends on the shapes of all its inputs") {
  const Sandbox box;
  write_parts(box);
  box.write("leaf.obj", "mtllib leaf.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  box.write("leaf.mtl", "newmtl a\nmap_Kd leaf.png\n");
  box.write("leaf.png", noise_image(2, 2, {}));
  const auto bake_head = [&] {
    const Json job =
        box.must_run("kiln mrm head.glb body.glb leaf.obj -o out --json --depfile out/d").job();
    CHECK(job.at("inputs") == Json(Json::Array{"head.glb"}));
    CHECK(contains(box.text("out/d"), "\nleaf.mtl:\n"));
    return job.at("stats").at("junctions").integer();
  };
  CHECK(bake_head() == 1);
  CHECK(bake_head() == 1);
  box.write("body.glb", box.bytes("boots.glb"));
  CHECK(bake_head() == 0);
}

TEST_CASE("mrm: a part takes the bones of its junction from the other side or stays apart") {
  const auto flat = [](float, float) { return 0.0F; };
  std::vector<scene::Mesh> halves{samples::terrain(8, 0, flat), samples::terrain(8, 1, flat)};
  for (const size_t half : {0, 1}) {
    samples::add_skin(halves[half], {samples::chain_joints(2)[half]}, 1,
                      [](vec3, scene::SkinBlend& blend) { blend.add(0, 1); });
  }
  const auto gap_when_posed = [](const std::vector<BakedPart>& parts) {
    std::set<std::array<float, 3>> corners;
    for (const Corners& at : draw(parts[0], 5, 0.5F, stances()[1])) {
      for (const vec3 corner : at) corners.insert({corner.x, corner.y, corner.z});
    }
    return std::ranges::none_of(draw(parts[1], 5, 0.5F, stances()[1]), [&](const Corners& at) {
      return std::ranges::any_of(at, [&](vec3 v) { return corners.contains({v.x, v.y, v.z}); });
    });
  };
  const Scene model = samples::model_of(halves, 2);
  CHECK_FALSE(gap_when_posed(bake_levels(model)));
  CHECK(gap_when_posed(bake_levels(model, "--no-find-junctions")));

  const Sandbox box;
  box.write("left.glb", glb_of(samples::model_of({halves[0]}, 2)));
  box.write("right.glb", glb_of(samples::model_of({halves[1]}, 2)));
  CHECK(contains(box.run("kiln-mrm left.glb right.glb -o out").err,
                 "is not bound to the bone 'bone 0'"));
}

TEST_CASE("mrm: joined files share one skeleton and one set of clips") {
  const Sandbox box;
  write_parts(box);
  box.must_run("kiln-mrm body.glb head.glb gloves.glb clogs.glb --join -o all.glb");
  CHECK(most_open_edges(read_baked(box.bytes("all.glb"))) == 0);
  const Bytes bytes = box.bytes("all.glb");
  const gltf::GlbReader glb(bytes);
  CHECK(glb.count("nodes") == 1 + 15 + 4);
  CHECK(glb.count("skins") + glb.count("materials") + glb.count("images") == 3);
  CHECK(glb.item("animations", 1).at("channels").array().size() == 4);
}

TEST_CASE("mrm: parts that are baked later fit a body that was baked alone") {
  const Sandbox box;
  write_parts(box);
  // Another exporter: its border is a little off, and its joints come in another order.
  Scene clogs = shifted(character(detail, {"clogs"}), vec3(2e-6F, 0, -1e-6F));
  scene::Mesh& part = clogs.meshes[0];
  std::ranges::reverse(part.joints);
  for (size_t i = 0; i < part.points.size(); ++i) {
    for (const int influence : {0, 1}) {
      float& joint = part.points[i][part.points.format().joint(influence)];
      joint = 14 - joint;
    }
  }
  box.write("clogs.glb", glb_of(clogs));
  box.must_run("kiln-mrm body.glb -o out --save-junctions body.json --ratios 1,0.6,0.2");
  for (const std::string name : {"head", "gloves", "clogs"})
    box.must_run("kiln-mrm " + name + ".glb -o out --junctions body.json");
  CHECK(most_open_edges(read_all(
            box, {"out/body.glb", "out/head.glb", "out/gloves.glb", "out/clogs.glb"})) == 0);
  check_refused(box, "kiln-mrm clogs.glb --junctions body.json --levels 5", 1,
                "are for the 3 levels");
}

TEST_CASE("mrm: a part that does not fit is refused with the distance") {
  const Sandbox box;
  write_parts(box);
  box.must_run("kiln-mrm body.glb -o out --save-junctions body.json");
  box.write("off.glb", glb_of(shifted(character(detail, {"boots"}), vec3(0, -0.002F, 0))));
  box.write("far.glb", glb_of(shifted(character(detail, {"head"}), vec3(0, 7, 0))));
  box.write("finer.glb", glb_of(character(2 * detail, {"boots"})));
  check_refused(box, "kiln-mrm off.glb --junctions body.json", 1, "up to 0.002,");
  CHECK(contains(box.must_run("kiln-mrm far.glb -o out --junctions body.json").err, "up to 7 "));
  check_refused(box, "kiln-mrm finer.glb --junctions body.json", 1, "part 'boots' does not fit");
  check_refused(box, "kiln-mrm body.glb off.glb --join", 1, "up to 0.002,");

  const Outcome together = box.run("kiln-mrm body.glb boots.glb off.glb -o together");
  CHECK(together.status == 1);
  CHECK(box.files("together") == std::vector<std::string>{"body.glb", "boots.glb"});

  box.must_run(
      "kiln-mrm head.glb gloves.glb off.glb -o out --junctions body.json --junction-tolerance "
      "0.003");
  CHECK(most_open_edges(
            read_all(box, {"out/body.glb", "out/head.glb", "out/gloves.glb", "out/off.glb"})) == 0);

  Json broken = Json::parse(box.text("body.json"));
  Json junction = broken.at("junctions").at(0);
  Json::Array collapses = junction.at("collapses").array();
  collapses[0] = Json::Array{99, 98};
  junction["collapses"] = collapses;
  broken["junctions"] = Json::Array{junction};
  box.write("broken.json", broken.dump());
  check_refused(box, "kiln-mrm boots.glb --junctions broken.json", 1,
                "broken.json: junction 0: vertex 99");
  junction["tolerance"] = "fine";
  broken["junctions"] = Json::Array{junction};
  box.write("broken.json", broken.dump());
  check_refused(box, "kiln-mrm boots.glb --junctions broken.json", 1, "junction 0: tolerance: ");
}

TEST_CASE("mrm: a morph target may move a junction only if both sides have it") {
  Scene model = character(detail);
  model.clips.clear();
  const auto swell = [](vec3 at) { return vec3(at.x, 0, at.z) * 0.2F; };
  for (scene::Mesh& part : model.meshes) samples::add_target(part, "all swell", swell);
  samples::add_target(model.meshes[0], "head swells", swell);
  const Sandbox box;
  box.write("in.glb", glb_of(model));
  const Outcome outcome = box.must_run("kiln-mrm in.glb -o out.glb");
  CHECK(contains(outcome.err, "morph target 'head swells'"));
  CHECK_FALSE(contains(outcome.err, "all swell"));
  CHECK(most_open_edges(read_baked(box.bytes("out.glb"))) == 0);
}

TEST_CASE("mrm: rigid parts meet in the scene and where three meet the vertex stays") {
  // A ball cut into three slices from pole to pole, each with an origin of its own.
  std::vector<scene::Mesh> slices;
  slices.reserve(3);
  for (int slice = 0; slice < 3; ++slice) {
    slices.push_back(samples::patch(10, 16, [&](float u, float v) {
      const float angle = 6.2831853F * glm::fract((static_cast<float>(slice) + u) / 3);
      const float radius = v == 1 ? 0 : std::sin(3.1415927F * v);
      return vec3(radius * std::sin(angle) - static_cast<float>(slice), -std::cos(3.1415927F * v),
                  radius * std::cos(angle));
    }));
  }
  Scene model = samples::model_of(slices);
  for (int slice = 0; slice < 3; ++slice)
    model.nodes[slice + 1].transform.translation.x = static_cast<float>(slice);
  const std::vector<BakedPart> parts = bake_levels(model);
  CHECK(most_open_edges(parts) == 0);
  for (const BakedPart& part : parts) CHECK(part.junctions == 2);
}

TEST_CASE("mrm: a level that cannot reach its target says why") {
  const Sandbox box;
  box.write("ball.glb", glb_of(samples::model_of({samples::sphere(4, 2)})));
  CHECK(
      contains(box.must_run("kiln-mrm ball.glb -o out").err, "a closed part keeps its last four"));
  box.write("figure.glb", glb_of(character(detail)));
  CHECK(contains(box.must_run("kiln-mrm figure.glb -o out --ratios 1,0.001").err,
                 "its junctions come first"));
  CHECK(most_open_edges(read_baked(box.bytes("out/figure.glb"))) == 0);
}

TEST_CASE("mrm: lod-out holds the same levels as plain meshes") {
  const Sandbox box;
  box.write("in.glb", glb_of(character(detail)));
  box.must_run("kiln-mrm in.glb -o out.glb --levels 3 --min-ratio 0.2 --lod-out lods.glb");
  const BakedPart head = read_baked(box.bytes("out.glb")).at(0);
  CHECK(missed_targets(head, {1, 0.6, 0.2}) == 0);
  const Bytes bytes = box.bytes("lods.glb");
  const gltf::GlbReader glb(bytes);
  CHECK(glb.root().at("extensionsUsed").dump() == R"(["MSFT_lod"])");
  CHECK(glb.item("scenes", 0).at("nodes").array().size() == 1);
  const Json& node = glb.item("nodes", 16);
  CHECK(node.at("extras").at("MSFT_screencoverage").array().size() == 3);
  for (const size_t level : {1, 2}) {
    const Json& lower =
        glb.item("nodes", node.at("extensions").at("MSFT_lod").at("ids").at(level - 1).integer());
    const Json& primitive = glb.item("meshes", lower.at("mesh").integer()).at("primitives").at(0);
    const std::vector<float> positions =
        glb.floats(primitive.at("attributes").at("POSITION").integer());
    const std::vector<uint32_t> indices = glb.integers(primitive.at("indices").integer());
    std::vector<Corners> triangles(indices.size() / 3);
    for (size_t i = 0; i < indices.size(); ++i)
      triangles[i / 3][i % 3] = scene::load(positions, 3 * indices[i]);
    CHECK(triangles.size() == head.levels[level].triangles());
    CHECK(surface_error(triangles, draw(head, level, 0), 500).max < 1e-6);
    CHECK(lower.at("skin") == node.at("skin"));
    CHECK(primitive.at("targets").array().size() == 2);
  }
  CHECK(glb.item("animations", 1).at("channels").array().size() == 4 + 2);
}

TEST_CASE("mrm: max-bones keeps the strongest and wrong levels are a wrong command line") {
  const Sandbox box;
  scene::Mesh ball = samples::sphere(8, 6);
  samples::add_skin(ball, samples::chain_joints(6), 6, [](vec3, scene::SkinBlend& blend) {
    for (uint32_t bone = 0; bone < 6; ++bone) blend.add(bone, bone + 1);
  });
  box.write("in.glb", glb_of(samples::model_of({ball}, 6)));
  CHECK(
      contains(box.must_run("kiln-mrm in.glb -o two.glb --max-bones 2").err, "2 strongest bones"));
  const BakedPart two = read_baked(box.bytes("two.glb")).at(0);
  CHECK(two.attributes.at("JOINTS_0")[0] == 5);
  CHECK(two.attributes.at("WEIGHTS_0")[0] == Approx(6.0 / 11));
  CHECK(bake_levels(samples::model_of({ball}, 6), "--max-bones 8")
            .at(0)
            .attributes.at("WEIGHTS_1")[1] == Approx(1.0 / 21));
  CHECK(bake_levels(samples::model_of({ball}, 6), "--levels 1").at(0).slots == 0);
  check_refused(box, "kiln-mrm in.glb --ratios 1,0.2,0.5", 2, "fall from 1");
  check_refused(box, "kiln-mrm in.glb --ratios 0.5,0.2", 2, "fall from 1");
  check_refused(box, "kiln-mrm in.glb --ratios 1,0.5 --levels 2", 2, "one or the other");
  check_refused(box, "kiln-mrm in.glb --min-ratio 1", 2, "below 1");
}

}  // namespace kiln::test
