#include "kiln/builder.hpp"
#include "kiln/tests/samples/packs.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/project.hpp"
#include "kiln/tests/support/test.hpp"

// The tools that expand into jobs, wherever a job can stand.
namespace kiln::test {
namespace {

/// A square whose border fits that of the next.
std::string square(float x, float height = 1) {
  return fmt::format("v {0} 0 0\nv {1} 0 0\nv {1} {2} 0\nv {0} {2} 0\nf 1 2 3\nf 1 3 4\n", x, x + 1,
                     height);
}

}  // namespace

TEST_CASE(
    "expansion: pack gives the same in a manifest and through the library as by its command") {
  const std::string target = GENERATE("modern", "daemon");
  const Sandbox box;
  box.write("in/yard.pk3", samples::yard_pack());
  box.write(
      "kiln.json",
      manifest(fmt::format(
          R"({{"tool": "pack", "inputs": "in/*.pk3", "output": "maps", "options": {{"target": "{}", "rule": "brick=3"}}}})",
          target)));
  const Outcome direct =
      box.must_run("kiln pack in/yard.pk3 -o direct --rule brick=3 --json --target " + target);
  const Outcome built = box.must_run("kiln build --json");
  CHECK(differences(box, "direct", "baked/maps") == none);
  CHECK(Json::parse(built.out).at("pack") == Json::parse(direct.out).at("pack"));
  CHECK(run_tool({"pack",
                  {box / "in/yard.pk3"},
                  box / "linked",
                  {{"target", target}, {"rule", "brick=3"}}})
            .succeeded);
  CHECK(differences(box, "direct", "linked") == none);
  CHECK_FALSE(exists(box / "linked/.kiln"));
}

TEST_CASE("expansion: other jobs take a pack's outputs, and a pack takes theirs") {
  const Sandbox box;
  box.write("art/textures/wall.tga", tile(1));
  box.write("yard.pk3", samples::yard_pack());
  box.write("kiln.json", manifest(R"(
      {"tool": "texture", "inputs": "{out}/yard/**/dirt*.ktx2", "output": "{stem}.png"},
      {"tool": "pack", "inputs": "yard.pk3"},
      {"tool": "pack", "inputs": "{out}/made.pk3", "output": "late"},
      {"tool": "addon", "inputs": "art", "output": "made.pk3", "options": {"root": "art"}})"));
  box.must_run("kiln build");
  for (const char* name : {"dirt.png", "dirt_s.png", "late/made/textures/wall_s.ktx2"}) {
    CHECK(exists(box / "baked" / name));
  }
  CHECK(baked(box.must_run("kiln build --json")) == none);
  box.must_run("mv art/textures/wall.tga art/textures/door.tga && kiln build");
  CHECK(box.files("baked/late/made/textures") == Names{"door.ktx2", "door_s.ktx2"});
}

TEST_CASE("expansion: an idle run of pack opens no archive and starts no process") {
  const Sandbox box;
  box.write("in/yard.pk3", samples::yard_pack());
  const std::string pack =
      "kiln pack in -o out --target " + std::string(GENERATE("modern", "ioq3"));
  const std::string traced = "strace -o ../trace -e trace=openat,clone,clone3,fork " + pack;
  box.must_run("sleep 0.1; " + traced);
  CHECK_FALSE(contains(box.text("../trace"), "yard.pk3"));  // The first process, as no -f is given.
  REQUIRE(contains(box.text("../trace"), "SIGCHLD"));
  box.must_run(pack + "; " + traced);
  CHECK_FALSE(contains(box.text("../trace"), "yard.pk3"));
  CHECK_FALSE(contains(box.text("../trace"), "SIGCHLD"));
}

TEST_CASE("expansion: an add-on after a failure is that of a fresh bake") {
  const std::string target = GENERATE("ioq3", "daemon", "modern");
  const Sandbox box;
  box.write("p/textures/wall.tga", tile(1));
  box.write("p/textures/door.tga", tile(0.5F));
  box.write("p/maps/m.bsp", samples::quake3_gallery({"textures/wall", "textures/door"}));
  const std::string pack = "kiln pack p --target " + target + " -o ";
  box.must_run(
      pack + "out && cp -r out whole && mv p/textures/wall.tga . && echo cut >p/textures/wall.tga");
  CHECK(box.run(pack + "out; " + pack + "fresh").status == 1);
  const std::string index = target == "modern" ? "p/materials.json"
                            : target == "ioq3" ? "p-kiln.pk3"
                                               : "p-kiln_1.dpk";
  CHECK((box.bytes("out/" + index) == box.bytes("fresh/" + index)));
  CHECK((box.bytes("out/" + index) != box.bytes("whole/" + index)));
  box.must_run("mv wall.tga p/textures && " + pack + "out");
  CHECK(differences(box, "out", "whole") == none);
}

TEST_CASE("expansion: an edit to one model bakes those whose junctions it changes, and no other") {
  const Sandbox box;
  box.write("in/a.obj", square(0));
  box.write("in/b.obj", square(1));
  box.write("in/far.obj", square(9));
  const auto bake = [&] { return box.must_run("kiln mrm in -o out --json"); };
  CHECK(bake().job(0).at("stats").at("junctions") == Json(1));
  box.write("in/far.obj", square(9, 2));
  CHECK(baked(bake()) == Names{"far.glb"});
  box.write("in/b.obj", square(5));
  const Outcome parted = bake();
  CHECK(baked(parted) == Names{"a.glb", "b.glb"});
  CHECK(parted.job(0).at("stats").at("junctions") == Json(0));
}

TEST_CASE("expansion: models that other jobs write are surveyed once they are there") {
  const Sandbox box;
  box.write("a.obj", square(0));
  box.write("b.obj", square(1));
  box.write("kiln.json", manifest(R"(
      {"tool": "inspect", "inputs": "{out}/second/*.glb"},
      {"tool": "mrm", "inputs": "{out}/first/*.glb", "output": "second/{stem}.glb", "options": {"save-junctions": "j.json"}},
      {"tool": "mrm", "inputs": "*.obj", "output": "first", "options": {"match-inputs": false, "ratios": [1]}})"));
  CHECK(statuses(box.must_run("kiln build --dry-run --json")) == Names(6, "skipped"));
  const Outcome outcome = box.must_run("kiln build --json");
  CHECK(statuses(outcome) == Names(6, "baked"));
  CHECK(outcome.job(3).at("stats").at("junctions") == Json(1));
  CHECK(statuses(box.must_run("kiln build --json")) == Names(6, "cached"));
}

TEST_CASE("library: a builder bakes what has changed, tells of progress, and can be cancelled") {
  const Sandbox box;
  for (int i = 0; i < 20; ++i) box.write(fmt::format("in/{}.tga", i), noise_image(32 + i, 32, {}));
  box.write("kiln.json", manifest(R"({"tool": "texture", "inputs": "in"})"));
  Builder builder;
  builder.set_cache("off");
  builder.set_threads(1);
  std::vector<Progress> seen;
  builder.on_progress([&](const Progress& progress) {
    if (seen.emplace_back(progress).ended == 3 && progress.status == "baked") builder.cancel();
  });
  const ToolResult cut = builder.build(box / "kiln.json");
  CHECK_FALSE(cut.succeeded);
  CHECK(cut.errors == Names{"the build was cancelled"});
  CHECK(seen.back().status == "skipped");

  seen.clear();
  CHECK(builder.build(box / "kiln.json").succeeded);
  REQUIRE(seen.size() == 20);
  CHECK(seen.front().status == "cached");
  CHECK(seen.back().ended == seen.back().total);
  builder.on_progress([&](const Progress& progress) { seen.push_back(progress); });
  builder.set_force(true);
  CHECK(builder.build(box / "kiln.json").succeeded);
  CHECK(std::ranges::count(std::span(seen).subspan(20), "baked", &Progress::status) == 20);
  box.must_run("kiln build -o clean && kiln build --check");
  CHECK(differences(box, "baked", "clean") == none);

  const ToolResult calls = builder.run({{"specular", {box / "in/0.tga"}, box / "s.png"},
                                        {"texture", {box / "gone.tga"}, box / "t.png"}});
  CHECK(statuses({.out = calls.report}) == Names{"baked", "failed"});
  CHECK(builder.run({{"textur"}}).errors.size() == 1);
}

}  // namespace kiln::test
