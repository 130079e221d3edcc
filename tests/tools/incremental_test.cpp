#include "kiln/tests/samples/maps.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/project.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

/// Has been built once. Without a cache, every job that is out of date shows as baked.
struct Project : Sandbox {
  explicit Project(std::string_view jobs) {
    write("a.tga", tile(1));
    write("b.tga", tile(0.75F));
    write("kiln.json", manifest(jobs));
  }

  /// What it baked. The outputs must then be those of a clean build.
  Names build(const std::string& flags = "") const {
    const Outcome outcome = must_run("kiln build --json --cache off " + flags);
    must_run("rm -rf ../clean && kiln build --cache off -o ../clean");
    CHECK(differences(*this, "baked", "../clean") == none);
    return baked(outcome);
  }

  std::string explanation() const { return must_run("kiln build --dry-run").out; }
};

constexpr std::string_view textures = R"({"tool": "texture", "inputs": ["*.tga"]})";
const Names both{"a.ktx2", "b.ktx2"};

}  // namespace

TEST_CASE("incremental: touching or rewriting a file rebakes nothing, and leaves outputs alone") {
  const Project project(textures);
  CHECK(project.build() == both);
  const std::string dates = "stat -c '%i %y' baked/*.ktx2";
  const std::string before = project.must_run(dates).out;
  project.must_run("touch a.tga kiln.json && cp b.tga new && mv new b.tga");
  CHECK(project.build() == none);
  CHECK(project.build() == none);
  CHECK(project.must_run(dates).out == before);
}

TEST_CASE("incremental: an edit that keeps size, date and inode reruns its job alone") {
  const Project project(textures);
  project.write("../other.tga", tile(0));
  REQUIRE(project.bytes("../other.tga").size() == project.bytes("b.tga").size());
  project.build();
  project.build();  // By now the stamps are trusted.
  project.must_run("touch -r b.tga ../date && cat ../other.tga >b.tga && touch -r ../date b.tga");
  CHECK(project.explanation() == "baked/b.ktx2: 'b.tga' has changed\n");
  CHECK(project.build() == Names{"b.ktx2"});
}

TEST_CASE("incremental: an option counts by its value, and not by how it is spelt") {
  const auto with = [](std::string_view options) {
    return fmt::format(R"({{"tool": "specular", "inputs": "a.tga", "options": {{{}}}}},
                          {{"tool": "texture", "inputs": "b.tga"}})",
                       options);
  };
  const Project project(with(""));
  project.build();
  project.write("kiln.json", manifest(with(R"("scale": 0.30, "method": "MAX", "rule": "b*=2")")));
  CHECK(project.build() == none);
  project.write("kiln.json", manifest(with(R"("scale": 0.5)")));
  CHECK(project.explanation() == "baked/a.ktx2: --scale has changed from 0.3 to 0.5\n");
  CHECK(project.build() == Names{"a.ktx2"});
}

TEST_CASE("incremental: a default that beats a preset counts by being given") {
  const auto with = [](std::string_view options) {
    return fmt::format(R"({{"tool": "fog", "options": {{"size": 16, "preset": "cloud"{}}}}})",
                       options);
  };
  const Project project(with(""));
  project.build();
  const Bytes cloud = project.bytes("baked/fog.ktx2");
  project.write("kiln.json", manifest(with(R"(, "noise": "perlin")")));
  CHECK(project.build() == Names{"fog.ktx2"});
  CHECK((project.bytes("baked/fog.ktx2") != cloud));
}

TEST_CASE("incremental: a file that is renamed into a rule's reach is baked by that rule") {
  const Project project(
      R"({"tool": "specular", "inputs": "*.tga", "options": {"rule": "*dirt*=0"}})");
  project.must_run("kiln build && mv a.tga dirt.tga && mv b.tga c.tga");
  const Outcome outcome = project.must_run("kiln build --json");
  CHECK(baked(outcome) == Names{"dirt.ktx2"});
  CHECK(outcome.job(1).at("stats").at("strength").number() == 0);
  CHECK(project.build() == none);
}

TEST_CASE("incremental: masks and palettes rerun the textures that use them") {
  const Project project(
      R"({"tool": "recolor", "inputs": "?.tga", "options": {"palette": "p.json"}})");
  const auto write_palette = [&](std::string_view colors) {
    project.write(
        "p.json",
        fmt::format(R"({{"version": 1, "zones": [{{"name": "z", "colors": [{}]}}]}})", colors));
  };
  write_palette(R"({"id": "x", "hue": 90}, {"id": "y", "hue": 200})");
  project.write("a_z.png", solid_image(8, 8, {Channels::gray}, {1}));
  CHECK(project.build() == Names{"a_x.ktx2", "b.ktx2"});
  project.write("a_z.png", solid_image(8, 8, {Channels::gray}, {0.5F}));
  CHECK(project.build() == Names{"a_x.ktx2"});
  project.write("b_z.png", solid_image(8, 8, {Channels::gray}, {1}));
  CHECK(project.build() == Names{"b_x.ktx2"});

  project.write("p.json", "broken");
  CHECK(project.run("kiln build").status == 1);
  CHECK(project.files("baked").size() == 4);
  write_palette(R"({"id": "y", "hue": 210})");
  CHECK(project.build() == Names{"a_y.ktx2", "b_y.ktx2"});
}

TEST_CASE("incremental: a side file reruns its map when it appears, changes or goes") {
  const Project project(R"({"tool": "lightmap", "inputs": "*.bsp"})");
  const samples::MapScene room = samples::test_room();
  for (const char* name : {"e1m1.bsp", "e1m2.bsp"}) {
    project.write(name, quake_map(room, samples::QuakeVariant::quake));
  }
  const auto rebuild = [&] { return statuses(project.must_run("kiln build --json --cache off")); };
  rebuild();
  const std::string name = GENERATE("e1m2.lit", "E1M2.LIT");
  Bytes lit = lit_file(room, false);
  project.write(name, lit);
  CHECK(project.explanation() == "baked/e1m2: 'e1m2.lit' has appeared\n");
  CHECK(rebuild() == Names{"cached", "baked"});
  CHECK(project.build() == none);
  lit.back() ^= 0x55;
  project.write(name, lit);
  CHECK(rebuild() == Names{"cached", "baked"});
  project.must_run("rm " + name);
  CHECK(rebuild() == Names{"cached", "baked"});
  CHECK(project.build() == none);
}

TEST_CASE("incremental: a glTF's buffer reruns its model") {
  const Project project(
      R"({"tool": "mrm", "inputs": "m.gltf"}, {"tool": "texture", "inputs": "a.tga"})");
  project.write("m.gltf", triangle_gltf("data/m.bin"));
  project.write("data/m.bin", triangle_buffer(1));
  project.build();
  project.write("data/m.bin", triangle_buffer(2));
  CHECK(project.explanation() == "baked/m.glb: 'data/m.bin' has changed\n");
  CHECK(project.build() == Names{"m.glb"});
}

TEST_CASE("incremental: a side file counts when it appears with its accents stored another way") {
  const Project project(R"({"tool": "mrm", "inputs": "m.obj"})");
  project.write("m.obj", "mtllib caf\u00e9.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl a\nf 1 2 3\n");
  project.build();
  project.write("cafe\u0301.mtl", "newmtl a\nKd 1 0 0\n");
  CHECK(project.build() == Names{"m.glb"});
}

TEST_CASE("incremental: a side file that another job writes is never a run behind") {
  const Project project(
      R"({"tool": "mrm", "inputs": "m.obj"}, {"tool": "texture", "inputs": "a.tga", "output": "skin.png"})");
  project.write("m.obj",
                "mtllib m.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
  project.write("m.mtl", "newmtl a\nmap_Kd baked/skin.png\n");
  for (const float shade : {0.0F, 1.0F}) {
    project.write("a.tga", tile(shade));
    CHECK(baked(project.must_run("kiln build -j 1 --json")) == Names{"m.glb", "skin.png"});
    CHECK(contains(project.text("baked/m.glb"), project.text("baked/skin.png")));
  }

  // While its writer fails, it counts as missing, as it would be in a fresh build.
  project.write("a.tga", "junk");
  for (int run = 0; run < 2; ++run) {
    CHECK(contains(project.run("kiln build").err, "skin.png' is missing"));
    CHECK_FALSE(contains(project.text("baked/m.glb"), project.text("baked/skin.png")));
  }
  project.write("a.tga", tile(1));
  project.build();
  CHECK(contains(project.text("baked/m.glb"), project.text("baked/skin.png")));
}

TEST_CASE("incremental: an output that was deleted or edited is put right") {
  const Project project(textures);
  project.build();
  project.must_run("rm baked/a.ktx2");
  CHECK(project.explanation() == "baked/a.ktx2: the output 'baked/a.ktx2' is gone\n");
  CHECK(project.build() == Names{"a.ktx2"});
  project.must_run(
      "cd baked && touch -r b.ktx2 ../../date && cat a.ktx2 >b.ktx2 && touch -r ../../date b.ktx2");
  CHECK(project.build() == Names{"b.ktx2"});
  CHECK(project.build("--force") == both);
}

TEST_CASE("incremental: a chain stops where the bytes come out the same") {
  const Project project(R"({"tool": "specular", "inputs": "a.tga", "output": "s.png"},
                           {"tool": "texture", "inputs": "{out}/s.png"})");
  project.build();
  project.write("a.tga", solid_image(8, 8, {Channels::rgb}, {0, 1, 0}));  // As bright as before.
  CHECK(contains(project.explanation(),
                 "baked/s.ktx2: it waits for 'baked/s.png', which is out of date"));
  CHECK(project.build() == Names{"s.png"});
  project.write("a.tga", tile(0));
  CHECK(project.build() == Names{"s.png", "s.ktx2"});
}

TEST_CASE("incremental: of old outputs, only those that are as Kiln wrote them go") {
  const Project project(R"({"tool": "texture", "inputs": "**/*.tga", "options": {"to": "png"}})");
  project.write("sub/c.tga", tile(0));
  project.write("d.tga", tile(0.5F));
  project.write("other.json", manifest(R"({"tool": "brdf", "options": {"size": 8}})"));
  project.write("baked/notes.txt", "mine");
  project.must_run("kiln build && kiln build other.json && echo >>baked/b.png && rm -r ?.tga sub");
  project.write("kiln.json", manifest(R"({"tool": "inspect", "inputs": "baked/d.png"})"));
  const Outcome outcome = project.must_run("kiln build --json");
  CHECK(project.files("baked") == Names{"b.png", "brdf.ktx2", "d.png", "notes.txt"});
  CHECK_FALSE(std::filesystem::exists(project / "baked/sub"));
  CHECK(Json::parse(outcome.out).at("removed") ==
        Json(Json::Array{"baked/a.png", "baked/sub/c.png"}));
  CHECK(contains(outcome.err, "baked/b.png: no job writes it any more, but it has been edited"));
}

TEST_CASE("incremental: old outputs wait for a run without failures, unless they are in the way") {
  const Project project(textures);
  project.build();
  project.write("kiln.json",
                manifest(R"({"tool": "texture", "inputs": "a.tga", "output": "a.ktx2/inner.dds"},
                                         {"tool": "texture", "inputs": "c.tga"})"));
  CHECK(statuses(project.run("kiln build --json")) == Names{"baked", "failed"});
  CHECK(project.files("baked") == Names{"a.ktx2/inner.dds", "b.ktx2"});
  project.write("c.tga", tile(0));
  CHECK(project.build() == Names{"c.ktx2"});

  project.write(
      "kiln.json",
      manifest(
          R"({"tool": "brdf", "output": "x.dds"}, {"tool": "brdf", "output": "x.dds/y.dds"})"));
  CHECK(project.run("kiln build").status == 2);
}

TEST_CASE("incremental: an output that another manifest has taken over stays") {
  const Project project(textures);
  project.must_run("kiln build && cp kiln.json other.json && kiln build other.json");
  project.write("kiln.json", manifest(""));
  project.must_run("kiln build");
  CHECK(project.files("baked") == both);
  project.must_run("cp kiln.json other.json && kiln build other.json");
  CHECK(project.files("baked") == none);
}

TEST_CASE("incremental: a job that fails keeps its old output, and is tried again") {
  const Project project(textures);
  project.build();
  const Bytes old = project.bytes("baked/a.ktx2");
  project.write("a.tga", "broken");
  for (int run = 0; run < 2; ++run) {
    CHECK(statuses(project.run("kiln build --json")) == Names{"failed", "cached"});
  }
  CHECK((project.bytes("baked/a.ktx2") == old));
}

TEST_CASE("incremental: a dry run and a check change nothing") {
  const Project project(textures);
  CHECK(statuses(project.must_run("kiln build --dry-run --json")) == Names{"skipped", "skipped"});
  CHECK(project.run("kiln build --check").status == 1);
  CHECK_FALSE(std::filesystem::exists(project / "baked"));

  project.must_run("kiln build && kiln build --check");
  const std::string listing = "find baked -printf '%p %s %T@\\n' | sort";
  const std::string before = project.must_run(listing).out;
  project.must_run("rm b.tga");
  const Outcome outcome = project.run("kiln build --check");
  CHECK(outcome.status == 1);
  CHECK(contains(outcome.err, "out of date: baked/b.ktx2: no job writes it any more"));
  project.write("a.tga", tile(0));
  CHECK(statuses(project.run("kiln build --check --json")) == Names{"skipped"});
  project.must_run("kiln build --dry-run");
  CHECK(project.must_run(listing).out == before);
  CHECK(contains(project.must_run("kiln build --explain").err, "ms): 'a.tga' has changed"));
}

TEST_CASE("incremental: a check judges outputs that came without records by their bytes") {
  const Project project(textures);
  project.must_run("kiln build");
  project.write("a.tga", tile(0.25F));  // As after a pull: a new source, and its output.
  project.must_run("kiln texture a.tga -o baked/a.ktx2 && kiln build --check");
  project.must_run("rm -r baked/.kiln && kiln build --check");
  project.write("b.tga", tile(0));
  const Outcome outcome = project.run("kiln build --check --json");
  CHECK(outcome.status == 1);
  CHECK(statuses(outcome) == Names{"cached", "skipped"});
}

TEST_CASE("incremental: damaged records cost only bakes") {
  const Project project(textures);
  project.build("-j 1");
  project.must_run("truncate -s -5 baked/.kiln/*.records-2");
  CHECK(project.build() == Names{"b.ktx2"});
  CHECK(project.build() == none);
}

TEST_CASE("incremental: after a failure --fail-fast starts no further job") {
  const Project project(textures);
  project.write("0.tga", "broken");
  const Outcome outcome = project.run("kiln build --fail-fast -j 1 --json");
  CHECK(outcome.status == 1);
  CHECK(statuses(outcome) == Names{"failed", "skipped", "skipped"});
  CHECK(project.files("baked").empty());
}

TEST_CASE("incremental: a single tool keeps records in a folder, and none beside a file") {
  const Project project(textures);
  project.must_run("kiln texture a.tga -o out && kiln texture a.tga -o file/a.dds");
  CHECK(baked(project.must_run("kiln texture *.tga -o out --json")) == Names{"b.ktx2"});
  project.must_run("kiln texture b.tga -o out --preview out/b.png && kiln texture b.tga -o out");
  CHECK(project.files("out") == Names{"a.ktx2", "b.ktx2", "b.png"});
  CHECK(project.must_run("ls -A file").out == "a.dds\n");
  CHECK(project.run("kiln texture missing.tga -o never/here").status == 1);
  CHECK_FALSE(std::filesystem::exists(project / "never"));
}

TEST_CASE("incremental: pages that a map no longer has are removed") {
  const Sandbox box;
  box.write("m.bsp", source_map(samples::test_room()));
  box.must_run("kiln lightmap m.bsp -o out && kiln lightmap m.bsp -o out --to png --no-mesh");
  box.must_run("kiln lightmap m.bsp -o clean --to png --no-mesh");
  CHECK(differences(box, "out", "clean") == none);
}

}  // namespace kiln::test
