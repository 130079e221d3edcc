#include "kiln/formats/bytes/wire.hpp"
#include "kiln/pipelines/engine/store/build_log.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/project.hpp"
#include "kiln/tests/support/test.hpp"

// No call may cost the user a file.
namespace kiln::test {
namespace {

constexpr std::string_view art_job = R"({"tool": "texture", "inputs": "art/*.tga"})";

void write_art(const Sandbox& box) {
  box.write("art/a.tga", tile(1));
  box.write("art/b.tga", tile(0.5F));
  box.write("kiln.json", manifest(art_job));
}

size_t warnings_in(const Outcome& outcome) {
  return Json::parse(outcome.out).at("warnings").array().size();
}

}  // namespace

TEST_CASE("nothing lost: a preview that replaces another job's side file leaves a copy") {
  const Sandbox box;
  constexpr std::string_view triangle = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n";
  box.write("m.obj", triangle);
  box.write("n.obj", fmt::format("mtllib n.mtl\nusemtl a\n{}", triangle));
  box.write("n.mtl", "newmtl a\nmap_Kd m.png\n");
  box.write("m.png", tile(1));
  box.write("n.png", "an old preview");
  const Bytes texture = box.bytes("m.png");
  const std::string inputs = GENERATE("m.obj n.obj", "n.obj m.obj");
  const Outcome outcome =
      box.must_run("kiln mrm " + inputs + " -j 1 -o '{stem}.glb' --preview '{stem}.png'");
  CHECK(contains(outcome.err, "m.png.bak"));
  CHECK((box.bytes("m.png.bak") == texture));
  CHECK(box.must_run("ls *.bak*").out == "m.png.bak\n");
}

TEST_CASE("nothing lost: a job does not replace a side file that it has read") {
  const Sandbox box;
  box.write("m.obj", "mtllib m.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
  box.write("m.mtl", "newmtl a\nmap_Kd m.png\n");
  box.write("m.png", tile(1));
  box.must_run("ln -s m.png link.png");
  const Bytes texture = box.bytes("m.png");
  const std::string command =
      GENERATE("mrm m.obj -o m.glb --preview m.png", "mrm m.obj -o out --preview link.png",
               "crowd m.obj -o m.glb --vat m.png", "inspect m.obj --preview ./m.png");
  CAPTURE(command);
  const Outcome outcome = box.run("kiln " + command);
  CHECK(outcome.status == 1);
  CHECK(contains(outcome.err, "would replace a file that the job reads"));
  CHECK(box.files() == Names{"link.png", "m.mtl", "m.obj", "m.png"});
  CHECK(box.run("kiln mrm m.obj -o m.glb --junit m.png").status == 1);
  CHECK((box.bytes("m.png") == texture));
}

TEST_CASE("nothing lost: an artist's file and an edited output are kept, once and for good") {
  const Sandbox box;
  box.write("art/wall.tga", tile(1));
  box.write("art/door.tga", tile(0.5F));
  box.write("art/wall_s.png", "the artist's");
  box.write("kiln.json",
            manifest(R"({"tool": "specular", "inputs": "art/*.tga", "exclude": ["*_s.*"],
                                      "output": "{dir}/{stem}_s.png"})"));
  const std::string build = "kiln build -o . --json";
  box.must_run(build + " --dry-run");
  const Outcome first = box.must_run(build);
  CHECK(warnings_in(first) == 1);
  CHECK(contains(first.err, "in '.kiln/replaced': art/wall_s.png"));
  box.write("art/wall_s.png", "edited");
  box.write("art/door_s.png", "edited too");
  CHECK(contains(box.must_run(build).err, "art/door_s.png and art/wall_s.png"));
  box.write("art/wall.tga", tile(0));
  CHECK(warnings_in(box.must_run(build)) == 0);
  box.must_run("rm art/*.tga && kiln build -o . && kiln build -o . --prune 0");
  CHECK(box.files("art").empty());
  REQUIRE(box.files(".kiln/replaced") ==
          Names{"art/door_s.png", "art/wall_s.png", "art/wall_s.png.2"});
  CHECK(box.text(".kiln/replaced/art/wall_s.png") == "the artist's");
  CHECK(box.text(".kiln/replaced/art/wall_s.png.2") == "edited");
}

TEST_CASE("nothing lost: what Kiln wrote by another job or call is replaced without a word") {
  const Sandbox box;
  write_art(box);
  box.must_run("kiln texture art/a.tga -o baked/art --format bc1");
  box.must_run("kiln specular art/a.tga -o baked/art && rm -r baked");
  box.must_run("cd art && kiln specular a.tga -o ../baked");
  box.write("kiln.json",
            manifest(R"({"tool": "texture", "inputs": "art/a.tga", "output": "a.ktx2"})"));
  CHECK(warnings_in(box.must_run("kiln build --json")) == 0);
  box.write("kiln.json",
            manifest(R"({"tool": "normal", "inputs": "art/a.tga", "output": "a.ktx2"})"));
  CHECK(warnings_in(box.must_run("kiln build --json")) == 0);
  CHECK_FALSE(exists(box / "baked/.kiln/replaced"));
}

TEST_CASE(
    "nothing lost: Godot's files and a real pack are backed up, and Kiln's own archive is not") {
  const Sandbox box;
  write_art(box);
  box.write("fog.gdshader", "mine");
  const std::string fog = "kiln fog -o fog.png --size 8 --octaves 1 --godot";
  CHECK(contains(box.must_run(fog).err, "fog.gdshader.bak"));
  CHECK(box.must_run(fog + " --seed 1").err.empty());
  CHECK(box.text("fog.gdshader.bak") == "mine");

  box.must_run("zip -qr pak0.pk3 art && cp pak0.pk3 ../real");
  CHECK(contains(box.must_run("kiln addon art/a.tga -o pak0.pk3").err, "pak0.pk3.bak"));
  CHECK(box.must_run("kiln addon art -o pak0.pk3").err.empty());
  CHECK((box.bytes("pak0.pk3.bak") == box.bytes("../real")));
  CHECK(box.must_run("ls *.bak*").out == "fog.gdshader.bak\npak0.pk3.bak\n");

  box.must_run("zip -q pak0.pk3 kiln.json && cp pak0.pk3 ../added");
  CHECK(contains(box.must_run("kiln addon art -o pak0.pk3").err, "pak0.pk3.bak2"));
  CHECK((box.bytes("pak0.pk3.bak2") == box.bytes("../added")));
}

TEST_CASE("nothing lost: while a pattern matches nothing, outputs of existing sources stay") {
  const Sandbox box;
  write_art(box);
  const auto write_manifest = [&](std::string_view glob) {
    box.write("kiln.json", manifest(fmt::format(
                               R"({{"tool": "texture", "inputs": "{}", "output": "{{stem}}.png"}},
           {{"tool": "texture", "inputs": "{{out}}/*.png"}})",
                               glob)));
  };
  write_manifest("art/*.tga");
  box.must_run("kiln build");
  write_manifest("art/*.tag");
  CHECK(contains(box.must_run("kiln build && kiln build --check").err, "kept 4 old outputs"));
  CHECK(box.files("baked").size() == 4);
  box.must_run("rm art/b.tga && kiln build -q");
  CHECK(box.files("baked") == Names{"a.ktx2", "a.png"});
  write_manifest("art/*.tga");
  CHECK(baked(box.must_run("kiln build --json --cache off")) == none);
}

TEST_CASE("nothing lost: two manifests that write one file are both named") {
  const Sandbox box;
  write_art(box);
  box.write("other.json", manifest(R"({"tool": "specular", "inputs": "art/a.tga"})"));
  box.write("third.json", manifest(R"({"tool": "brdf", "options": {"size": 8}})"));
  CHECK(warnings_in(box.must_run("kiln build -q && kiln build third.json --json")) == 0);
  const Outcome outcome = box.must_run("kiln build other.json --json");
  CHECK(warnings_in(outcome) == 1);
  CHECK(contains(outcome.err, "'other.json' and 'kiln.json' both write 'baked/art/a.ktx2'"));
  CHECK(contains(box.must_run("kiln build").err, "'kiln.json' and 'other.json' both write"));
}

TEST_CASE("nothing lost: a renamed manifest still knows its outputs") {
  const Sandbox box;
  write_art(box);
  box.write("away/kiln.json", manifest(R"({"tool": "texture", "inputs": "c.tga"})"));
  box.write("away/c.tga", tile(0));
  box.write("extra.json",
            manifest(R"({"tool": "normal", "inputs": "art/a.tga", "output": "n.png"})"));
  box.must_run("kiln build && kiln build away -o baked && kiln build extra.json");
  box.must_run("mv kiln.json new.json && rm -r art/b.tga away extra.json");
  CHECK(contains(box.run("kiln build new.json --check").err, "out of date: baked/art/b.ktx2"));
  CHECK(statuses(box.must_run("kiln build new.json --json --cache off")) == Names{"cached"});
  CHECK(box.files("baked") == Names{"art/a.ktx2", "c.ktx2", "n.png"});
  box.write("new.json", manifest(""));
  box.must_run("kiln build new.json");
  CHECK(box.files("baked") == Names{"c.ktx2", "n.png"});
}

TEST_CASE("nothing lost: an output that was committed as the build was killed is no orphan") {
  const Sandbox box;
  write_art(box);
  // The worker goes on while its parent is stopped, which then never hears of the commit.
  box.write("art/a.tga", noise_image(1024, 1024, {}));
  box.write("kiln.json",
            manifest(R"({"tool": "texture", "inputs": "art/a.tga", "options": {"to": "png"}})"));
  box.run(fmt::format(
      "kiln build -j 1 --cache off & while kill -0 $! && ! find baked -name '*.tmp' | grep -q .; "
      "do :; done; "
      "kill -STOP $!; until [ -e baked/art/a.png ]; do sleep 0.01; done; kill -KILL $!; wait"));
  REQUIRE(box.files("baked") == Names{"art/a.png"});
  box.write("kiln.json", manifest(R"({"tool": "texture", "inputs": "art/b.tga"})"));
  box.must_run("kiln build");
  CHECK(box.files("baked") == Names{"art/b.ktx2"});
}

TEST_CASE("nothing lost: closed standard streams leave the records whole") {
  const Sandbox box;
  write_art(box);
  box.write("art/warns.tga", solid_image(4, 4, {}, {1, 0, 0, 0}));
  const std::string closed = GENERATE("2>&-", ">&- 2>&-", "<&- >&- 2>&-");
  box.must_run("kiln build -v --cache off " + closed);
  CHECK(box.run("grep -r 'kiln-build:' baked").out.empty());
  CHECK(baked(box.must_run("kiln build --json --cache off")) == none);
  CHECK(box.run("kiln build --json >&-").status == 1);
}

TEST_CASE("nothing lost: a link that leads to nothing yet is written through") {
  const Sandbox box;
  write_art(box);
  box.must_run(
      "mkdir out && ln -s ../far/next.dds out/a.dds && mkdir far && ln -s new/a.dds far/next.dds");
  box.must_run(
      GENERATE("kiln texture art/a.tga -o out/a.dds", "kiln texture art/a.tga -o out --to dds"));
  CHECK(is_symlink(box / "out/a.dds"));
  CHECK(box.image("far/new/a.dds").width() == 8);
  CHECK(box.run("ln -s loop.dds loop.dds && kiln texture art/a.tga -o loop.dds").status == 1);
  CHECK(is_symlink(box / "loop.dds"));
}

TEST_CASE("nothing lost: a folder with the records of Kiln 0.1 builds cleanly") {
  const Sandbox box;
  write_art(box);
  std::string records;
  for (const std::string name : {"art/a.ktx2", "art/b.ktx2", "art/gone.ktx2"}) {
    const std::string bytes = "as 0.1 baked " + name;
    box.write("baked/" + name, bytes);
    using Files = std::vector<std::tuple<std::string, ContentHash, uint64_t, uint64_t>>;
    records += text_of(wire::seal(wire::encode(std::tuple(
        "texture " + name, Names{name}, std::string("the tool=texture 1\n"), ContentHash(), Files(),
        Names(), Files{{"#1", hash_content(bytes_of(bytes)), bytes.size(), 0}}, Names(),
        std::string("{}")))));
  }
  box.write(fmt::format("baked/.kiln/{}.records-1", short_hash("../kiln.json")), records);
  box.write("baked/art/b.ktx2", "edited since");
  const Outcome outcome = box.must_run("kiln build --json");
  CHECK(outcome.job(0).at("reason") == Json("Kiln or a library has changed"));
  CHECK(box.files("baked") == Names{"art/a.ktx2", "art/b.ktx2"});
  CHECK(box.files("baked/.kiln/replaced") == Names{"art/b.ktx2"});
  CHECK(statuses(box.must_run("kiln build --json")) == Names{"cached", "cached"});
}

}  // namespace kiln::test
