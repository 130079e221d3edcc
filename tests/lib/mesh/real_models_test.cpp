#include <cmath>
#include <set>

#include "kiln/core/text.hpp"
#include "kiln/scene/pose.hpp"
#include "kiln/tests/samples/meshes.hpp"
#include "kiln/tests/support/mesh_invariants.hpp"
#include "kiln/tests/support/models.hpp"
#include "kiln/tests/support/surface_error.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

Path real(const std::string& name) { return corpus() / "models" / name; }

struct PeerError {
  double rms = 1;
  double max = 1;
};

/// meshoptimizer's least RMS error among its runs that keep attributes and reach the count.
PeerError best_peer(std::string_view model, std::string_view ratio) {
  const Bytes table = read_bytes(real("peer_errors.tsv"));
  PeerError best;
  for (const std::string_view line : split(text_of(table), '\n')) {
    const std::vector<std::string_view> cells = split(line, '\t');
    if (cells.size() < 10 || cells[0] != model || cells[2] != ratio) continue;
    const auto number = [&](size_t column) { return std::stod(std::string(cells[column])); };
    if (!contains(cells[3], "meshoptimizer") || contains(cells[4], "no_attributes")) continue;
    if (number(6) <= 1.02 * number(5) && number(8) < best.rms) best = {number(8), number(9)};
  }
  REQUIRE(best.rms < 1);
  return best;
}

std::vector<Corners> draw_all(const std::vector<BakedPart>& parts, size_t level) {
  std::vector<Corners> all;
  for (const BakedPart& part : parts)
    std::ranges::copy(draw(part, level, 0), std::back_inserter(all));
  return all;
}

}  // namespace

TEST_CASE("real models: every one keeps the invariants and meets its counts") {
  REQUIRE_CORPUS();
  const std::set<std::string> left_out{"manifest.tsv", "peer_errors.tsv", "guyanim.iqm",
                                       "Robot.md5anim"};
  const std::set<std::string> hard_edged{"Fox.glb", "Knight.glb", "robot.glb", "Robot.md5mesh",
                                         "guy.iqm"};
  for (const Path& path : corpus_files("models")) {
    const std::string name = path.filename().string();
    if (left_out.contains(name)) continue;
    CAPTURE(name);
    const Sandbox box;
    box.must_run(fmt::format("kiln-mrm \"$CORPUS/models/{}\" -o out.glb --max-bones 8", name));
    const std::vector<BakedPart> parts = read_baked(box.bytes("out.glb"));
    const scene::Scene source = load_model(path).model;
    REQUIRE(parts.size() == source.meshes.size());
    double stored = 0;
    double given = 0;
    double posed_last = 0;
    for (size_t i = 0; i < parts.size(); ++i) {
      CAPTURE(parts[i].name);
      CHECK(broken_invariants(parts[i]).empty());
      CHECK(has_source(parts[i], source, i, parts[i].junctions == 0));
      CHECK((missed_targets(parts[i]) == 0 || parts[i].levels.back().triangles() == 4));
      stored += static_cast<double>(parts[i].point_count);
      given += static_cast<double>(source.meshes[i].points.size());
      for (const runtime::Range range : parts[i].levels.back().ranges) posed_last += range.count;
    }
    const auto is_on_target = [](const BakedPart& part) { return missed_targets(part) == 0; };
    if (source.triangle_count() > 500 && std::ranges::all_of(parts, is_on_target))
      CHECK(posed_last <= 0.25 * given);
    CHECK(stored / given <= (hard_edged.contains(name) || given < 200 ? 3 : 2.2));
  }
}

TEST_CASE("real models: the errors are well below meshoptimizer's") {
  REQUIRE_CORPUS();
  const std::array<std::string_view, 3> ratios{"0.5", "0.25", "0.1"};
  double rms = 1;
  double max = 1;
  for (const std::string name : {"stanford-bunny.obj", "spot.obj", "CesiumMan.gltf",
                                 "makehuman_parts.glb", "Knight.glb", "Fox.glb"}) {
    const Sandbox box;
    box.must_run(
        fmt::format("kiln-mrm \"$CORPUS/models/{}\" -o out.glb --ratios 1,0.5,0.25,0.1", name));
    std::vector<BakedPart> parts = read_baked(box.bytes("out.glb"));
    if (name == "Knight.glb")
      std::erase_if(parts, [](const BakedPart& part) { return part.bones.empty(); });
    const std::vector<Corners> source = draw_all(parts, 0);
    for (size_t i = 0; i < ratios.size(); ++i) {
      const SurfaceError error = surface_error(source, draw_all(parts, i + 1), 20000);
      const PeerError peer = best_peer(name, ratios[i]);
      rms *= error.rms / peer.rms;
      max *= error.max / peer.max;
      if (name == "stanford-bunny.obj" && i == 2) CHECK(error.rms <= 2.1e-4);
    }
  }
  CHECK(std::pow(rms, 1.0 / 18) <= 0.8);
  CHECK(std::pow(max, 1.0 / 18) <= 1.5);
}

TEST_CASE("real models: a level's error counts edges that bridge a fold") {
  REQUIRE_CORPUS();
  const Sandbox box;
  box.must_run("kiln-mrm \"$CORPUS/models/spot.obj\" -o out.glb --ratios 1,0.9,0.8,0.7,0.5,0.3");
  const BakedPart part = read_baked(box.bytes("out.glb")).at(0);
  for (size_t level = 1; level < part.levels.size(); ++level) {
    const double gap = largest_gap(draw(part, 0, 0), draw(part, level, 0), 12);
    CHECK(part.levels[level].error == Approx(gap).epsilon(0.1));
  }
}

TEST_CASE("real models: with one budget a body in six parts is nearer than meshoptimizer's") {
  REQUIRE_CORPUS();
  const Sandbox box;
  box.must_run(
      "kiln-mrm \"$CORPUS/models/makehuman_parts.glb\" -o out.glb --ratios 1,0.5,0.25,0.1 --budget "
      "shared");
  const std::vector<BakedPart> parts = read_baked(box.bytes("out.glb"));
  for (const BakedPart& part : parts) CHECK(broken_invariants(part).empty());
  CHECK(most_open_edges(parts) == 0);
  size_t level = 0;
  for (const std::string ratio : {"0.5", "0.25", "0.1"}) {
    const std::vector<Corners> reduced = draw_all(parts, ++level);
    CHECK(static_cast<double>(reduced.size()) <= std::stod(ratio) * 26756 + 1);
    CHECK(surface_error(draw_all(parts, 0), reduced, 50000).rms <
          best_peer("makehuman_parts.glb", ratio).rms);
  }
}

TEST_CASE("real models: a body in six parts stays sealed whether baked whole or in turns") {
  REQUIRE_CORPUS();
  const Sandbox box;
  box.must_run(
      "kiln-mrm \"$CORPUS/models/makehuman_parts.glb\" -o whole.glb --save-junctions body.json");
  std::vector<BakedPart> parts = read_baked(box.bytes("whole.glb"));
  std::multiset<size_t> sizes;
  const Json saved = Json::parse(box.text("body.json"));
  for (const Json& junction : saved.at("junctions").array())
    sizes.insert(junction.at("vertices").array().size());
  CHECK(sizes == std::multiset<size_t>{22, 22, 24, 24, 52});
  CHECK(most_open_edges(parts) == 0);

  // All but the torso again, each from a file of its own.
  const scene::Scene body = load_model(real("makehuman_parts.glb")).model;
  for (const uint32_t part : {0, 2, 3, 4, 5}) {
    scene::Scene alone = body;
    alone.meshes = {body.meshes[part]};
    for (scene::Node& node : alone.nodes) node.mesh = node.mesh == part ? 0 : scene::none;
    for (scene::Clip& clip : alone.clips) {
      std::erase_if(clip.channels, [](const scene::Channel& channel) {
        return channel.property == scene::Property::weights;
      });
    }
    box.write("part.glb", samples::glb_of(alone));
    box.must_run("kiln-mrm part.glb -o later.glb --junctions body.json");
    parts[part] = read_baked(box.bytes("later.glb")).at(0);
  }
  CHECK(most_open_edges(parts) == 0);
}

TEST_CASE("real models: FBX poses are those that Maya exported") {
  REQUIRE_CORPUS();
  const Sandbox box;
  const auto gap = [&](const std::string& reference, size_t frame) {
    const scene::Scene wanted = load_model(real(reference)).model;
    const mesh::Crowd crowd = load_crowd(box / "far.glb");
    return corner_distance(triangles_of(wanted.meshes),
                           draw(crowd, 0, static_cast<double>(frame) / 24)) /
           wanted.meshes[0].points.bounds().diagonal();
  };
  box.must_run(
      "kiln-crowd $CORPUS/models/maya_kenney_character_7700_binary.fbx -o far.glb --fps 24 "
      "--triangles 9999");
  // Positions are rounded to 1 / 65535 of the clip's box.
  CHECK(gap("maya_kenney_character_4.obj", 4) < 3e-5F);
  CHECK(gap("maya_kenney_character_9.obj", 9) < 3e-5F);
  box.must_run("kiln-crowd $CORPUS/models/maya_advanced_skinned_pivot_7700_binary.fbx -o far.glb");
  CHECK(gap("maya_advanced_skinned_pivot.obj", 0) < 7e-4F);
}

TEST_CASE("real models: crowds have 80 to 100 triangles and follow their source") {
  REQUIRE_CORPUS();
  for (const std::string name :
       {"CesiumMan.gltf", "Fox.glb", "Knight.glb", "makehuman_parts.glb", "robot.glb",
        "Robot.md5mesh", "MorphStressTest.gltf", "maya_kenney_character_7700_binary.fbx"}) {
    CAPTURE(name);
    const Sandbox box;
    box.must_run(fmt::format("kiln-crowd \"$CORPUS/models/{}\" -o far.glb", name));
    const mesh::Crowd crowd = load_crowd(box / "far.glb");
    const scene::Scene source = load_model(real(name)).model;
    CHECK(crowd.triangles.size() <= 100);
    CHECK(crowd.triangles.size() >= 80);
    REQUIRE(crowd.clips.size() == source.clips.size());
    for (size_t clip = 0; clip < crowd.clips.size(); clip += 1 + crowd.clips.size() / 5) {
      const double time = std::floor(crowd.clips[clip].duration * 12) / 20;
      const std::vector<Corners> posed =
          triangles_of(posed_meshes(source, pose_at(source, source.clips[clip], time)));
      CHECK(surface_error(posed, draw(crowd, clip, time), 2000).rms < 0.015);
    }
  }
}

TEST_CASE("real models: what Assimp drops or would corrupt is kept or reported") {
  REQUIRE_CORPUS();
  const Sandbox box;
  CHECK(contains(box.must_run("kiln-mrm $CORPUS/models/guy.iqm -o out.glb").err,
                 "skeleton (14 joints) and 2 clips are lost"));
  for (const std::string name : {"guyanim.iqm", "Robot.md5anim"}) {
    const Outcome outcome = box.run("kiln-mrm -o out.glb $CORPUS/models/" + name);
    CHECK(outcome.status == 1);
    CHECK(contains(outcome.err, "holds no mesh"));
  }
  box.must_run("kiln-crowd $CORPUS/models/Robot.md5mesh -o out.glb --depfile out.d");
  CHECK(contains(box.text("out.d"), "Robot.md5anim"));
  CHECK(load_model(real("library_animation_clips.dae")).model.clips.size() == 2);
  for (const std::string name : {"lips_skin.gltf", "lips_morph.gltf"}) {
    CHECK(border_edges(load_model(real(name)).model.meshes.at(0)).size() == 6);
  }
  const scene::Scene shapes =
      load_model(real("blender440_shape_weight_anim_7400_binary.fbx")).model;
  REQUIRE(shapes.meshes.at(0).targets.size() == 2);
  CHECK(std::ranges::count(shapes.clips.at(0).channels, scene::Property::weights,
                           &scene::Channel::property) == 1);
  const scene::Scene teapots = load_model(real("teapot_instancenodes.DAE")).model;
  CHECK(teapots.triangle_count() == 2 * teapots.meshes.at(0).triangle_count());
}

}  // namespace kiln::test
