#include <algorithm>

#include "kiln/tests/samples/textures.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/packs.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

using samples::pk3_of;
using samples::quake3_gallery;

/// The gray of the file that a material has in this slot.
int gray_of(const Sandbox& box, const Path& folder, std::string_view material,
            std::string_view slot = "albedo") {
  return color_of(box, folder / material_in(box, folder, material).at(slot).string())[0];
}

std::vector<Json> failures_in(const Outcome& outcome) {
  std::vector<Json> failed = Json::parse(outcome.out).at("jobs").array();
  std::erase_if(failed, [](const Json& job) { return job.at("status") != Json("failed"); });
  return failed;
}

}  // namespace

TEST_CASE("pack: the modern target is the pack's tree, with materials that lead to its files") {
  const Sandbox box;
  box.write("yard.pk3", samples::yard_pack());
  CHECK_FALSE(contains(box.must_run("kiln-pack yard.pk3 -o out").err, "warning"));
  CHECK(visible_files(box, "out") ==
        Names{"yard/levelshots/yard.ktx2", "yard/maps/yard/lightmaps.json",
              "yard/maps/yard/map.glb", "yard/maps/yard/page0_light.ktx2", "yard/materials.json",
              "yard/textures/yard/brick.ktx2", "yard/textures/yard/brick_norm.ktx2",
              "yard/textures/yard/brick_s.ktx2", "yard/textures/yard/dirt.ktx2",
              "yard/textures/yard/dirt_s.ktx2", "yard/textures/yard/fence.ktx2",
              "yard/textures/yard/fence_s.ktx2", "yard/textures/yard/pond.ktx2",
              "yard/textures/yard/seams.ktx2"});
  box.must_run(
      "kiln-lightmap yard.pk3/maps/yard.bsp -o alone && diff -r alone/yard out/yard/maps/yard");
  CHECK(box.image("out/yard/textures/yard/dirt.ktx2").layout().channels == Channels::rgba);

  CHECK(Json::parse(box.text("out/yard/materials.json")).at("version") == Json(1));
  const Json fence = material_in(box, "out/yard", "textures/yard/fence");
  CHECK(fence.at("albedo") == Json("textures/yard/fence.ktx2"));
  CHECK(fence.at("alpha_test") == Json(0.5));
  CHECK(fence.at("two_sided") == Json(true));
  const Json lamp = material_in(box, "out/yard", "textures/yard/lamp");
  CHECK(lamp.at("specular") == Json("textures/yard/brick_s.ktx2"));
  CHECK(lamp.at("normal") == Json("textures/yard/brick_norm.ktx2"));
  CHECK(lamp.at("glow") == Json("textures/yard/seams.ktx2"));
  CHECK(lamp.at("alpha_test").is_null());
  CHECK(material_in(box, "out/yard", "textures/yard/pond").at("kind") == Json("liquid"));
}

TEST_CASE("pack: names are looked up across packs as engines do it") {
  const Sandbox box;
  box.write("game/pak0.pk3",
            pk3_of({{"textures/stock.tga", gray_file(1)},
                    {"textures/unused.tga", gray_file(2)},
                    {"textures/patched.tga", gray_file(3)},
                    {"scripts/z.shader", text_file("twice { { map textures/stock } }")}}));
  box.write(
      "a.pk3",
      pk3_of({{"maps/m.bsp", quake3_gallery({"textures/STOCK", "textures\\patched", "textures/both",
                                             "named", "Twice", "textures/gone"})},
              {"scripts/a.shader", text_file("twice { { map textures/both } }\n"
                                             "named { { map Textures\\Only.v2.tga } }")},
              {"textures/patched.tga", gray_file(4)},
              {"textures/both.jpg", gray_file(5)},
              {"textures/both.tga", gray_file(6)}}));
  box.write("b.pk3", pk3_of({{"textures/only.V2.JPG", gray_file(7)},
                             {"Textures/Patched.tga", gray_file(8)}}));
  const Outcome run = box.must_run("kiln-pack a.pk3 b.pk3 --base game -o out");
  CHECK(gray_of(box, "out/a", "textures/STOCK") == 1);
  CHECK(gray_of(box, "out/a", "textures/patched") == 8);
  CHECK(gray_of(box, "out/a", "textures/both") == 6);
  CHECK(gray_of(box, "out/a", "named") == 7);
  CHECK(gray_of(box, "out/a", "Twice") == 1);  // Among scripts, the lowest pack wins.
  CHECK(visible_files(box, "out/pak0") == Names{"textures/stock.ktx2", "textures/stock_s.ktx2"});
  CHECK(contains(run.err, "a.pk3/textures/both.jpg: engines take a.pk3/textures/both.tga"));
  CHECK(contains(run.err, "b.pk3: it replaces 1 file of a.pk3"));
  CHECK(contains(run.err, "a.pk3/maps/m.bsp: 1 missing texture: textures/gone"));
}

TEST_CASE("pack: maps of one name keep their own folders and their own textures") {
  const Sandbox box;
  const auto pack = [](int gray) {
    return pk3_of({{"maps/dm1.bsp", quake3_gallery({"textures/wall"})},
                   {"textures/wall.tga", gray_file(gray)}});
  };
  box.write("in/old/dm.pk3", pack(10));
  box.write("in/z.zip", pk3_of({{"baseq3/dm.pk3", pack(20)}, {"__MACOSX/._dm.pk3", gray_file(0)}}));
  box.write("in/zz.zip", pk3_of({{"My Map/maps/dm1.bsp", quake3_gallery({"textures/wall"})},
                                 {"My Map/textures/wall.tga", gray_file(30)}}));
  box.must_run("kiln-pack in -o in/out && kiln-pack in -o in/out");
  CHECK(gray_of(box, "in/out/dm", "textures/wall") == 10);
  CHECK(gray_of(box, "in/out/dm-2", "textures/wall") == 20);
  CHECK(gray_of(box, "in/out/zz", "textures/wall") == 30);
  CHECK(visible_files(box, "in/out").size() == 3 * 6);
}

TEST_CASE("pack: scripts decide a role first, and a suffix only beside its base") {
  const Sandbox box;
  box.write("p/maps/m.bsp",
            quake3_gallery({"textures/marble", "textures/marble_s", "textures/plate",
                            "textures/water_pipe", "textures/up"}));
  box.write("p/scripts/s.shader",
            "textures/up { surfaceparm sky\n{ map textures/clouds } }\n"
            "idle { { map textures/tile_s } { map textures/spark blendFunc add } }");
  for (const char* name :
       {"textures/marble", "textures/marble_s", "textures/plate", "textures/water_pipe",
        "textures/clouds", "textures/spark", "textures/tile", "textures/lone_n", "textures/lava1",
        "menu/ok", "menu/ok_s"}) {
    box.write(fmt::format("p/{}.tga", name), gray_file(128));
  }
  box.write("p/textures/plate_gloss.tga", gray_file(200));
  const Outcome run = box.must_run("kiln-pack p -o out --json");
  for (const auto& [name, role, specular] :
       std::vector<std::array<const char*, 3>>{{"marble_s", "albedo", "guess"},
                                               {"plate", "albedo", "artist"},
                                               {"plate_gloss", "specular", "none"},
                                               {"water_pipe", "albedo", "guess"},
                                               {"clouds", "sky", "none"},
                                               {"spark", "glow", "none"},
                                               {"lone_n", "albedo", "guess"},
                                               {"lava1", "liquid", "none"},
                                               {"ok_s", "interface", "none"}}) {
    CAPTURE(name);
    const Json decision = decision_on(run, fmt::format("/{}.tga", name));
    CHECK(decision.at("role") == Json(role));
    CHECK(decision.at("specular").at("source") == Json(specular));
  }
  CHECK(contains(decision_on(run, "clouds.tga").at("why").string(),
                 "textures/up in scripts/s.shader"));
  CHECK(gray_of(box, "out/p", "textures/plate", "specular") == 200);
  CHECK(gray_of(box, "out/p", "textures/marble_s") == 128);
  CHECK(gray_of(box, "out/p", "textures/marble", "specular") == 26);
  // A script asks for tile_s, though no pack has it.
  CHECK(decision_on(run, "tile.tga").at("specular").at("output") ==
        Json("p/textures/tile_s2.ktx2"));

  const Outcome used = box.must_run("kiln-pack p -o used --used-only --role 'marble=sky' --json");
  CHECK(visible_files(box, "used/p/textures") ==
        Names{"clouds.ktx2", "marble.ktx2", "marble_s.ktx2", "marble_s_s.ktx2", "plate.ktx2",
              "plate_gloss.ktx2", "water_pipe.ktx2", "water_pipe_s.ktx2"});
}

TEST_CASE("pack: strength goes by whole words and surface type, and the user's rules come last") {
  const Sandbox box;
  box.write("p/scripts/s.shader",
            "textures/grid { surfaceparm metalsteps\n{ map textures/sand_grid } }");
  const Names names{"dirt01",      "dirty_wall", "OldSteelDoor", "environment",
                    "metals/beam", "metals/mud", "sand_grid",    "sky/day"};
  for (const std::string& name : names) box.write("p/textures/" + name + ".tga", gray_file(255));
  const auto guesses = [&](const std::string& options) {
    box.must_run("rm -rf out && kiln-pack p -o out " + options);
    std::vector<int> values;
    for (const std::string& name : names) {
      const Path file = "out/p/textures/" + name + "_s.ktx2";
      values.push_back(exists(box / file) ? color_of(box, file)[0] : -1);
    }
    return values;
  };
  CHECK(guesses("") == std::vector{16, 64, 128, 64, 128, 16, 128, -1});
  box.write("rules.txt", "# mine\r\n*=1\r\n\r\n Steel = 0\r\nsurface:sky=1\r\nmetals/*=4");
  CHECK(guesses("--rules rules.txt --rule mud=2 --strength 0.5") ==
        std::vector{32, 32, -1, 32, 128, 64, 32, 32});
  box.write("rules.txt", "a=1\nsteel");
  const Outcome wrong = box.run("kiln-pack p -o out --rules rules.txt");
  CHECK(wrong.status == 2);
  CHECK(contains(wrong.err, "rules.txt: line 2: expected WORD=STRENGTH"));
}

TEST_CASE("pack: alpha is opacity only where a script says so") {
  const Sandbox box;
  const Image image = solid_image(8, 8, {}, {1, 1, 1, 0.2});
  box.write("p/maps/m.bsp", quake3_gallery({"textures/wall", "textures/glass"}));
  box.write("p/scripts/s.shader", "textures/glass { { map textures/glass blendFunc blend } }");
  box.write("p/textures/wall.tga", image);
  box.write("p/textures/glass.tga", image);
  box.write("p/scripts/t.shader", "clear { { map textures/clear alphaFunc GE128 } }");
  box.write("p/textures/clear.tga", solid_image(8, 8, {}, {1, 1, 1, 0}));
  box.must_run("kiln-pack p -o out && kiln-pack p -o small --compress bc --zstd --max-size 4");
  for (const Path folder : {"out", "small"}) {
    CHECK(color_of(box, folder / "p/textures/wall.ktx2")[3] == 255);
    CHECK(color_of(box, folder / "p/textures/glass.ktx2")[3] == 51);
    CHECK(color_of(box, folder / "p/textures/clear.ktx2")[3] == 0);
  }
  CHECK(box.image("small/p/textures/wall_s.ktx2").width() == 4);
}

TEST_CASE("pack: a profile reaches every texture and page, unless --compress is given") {
  const Sandbox box;
  box.write("yard.pk3", samples::yard_pack());
  const auto formats = [&](const std::string& options) {
    box.must_run("kiln-pack yard.pk3 -o out " + options);
    Names names;
    for (const char* file : {"textures/yard/brick", "textures/yard/brick_s",
                             "textures/yard/brick_norm", "maps/yard/page0_light"}) {
      names.push_back(box.texture(fmt::format("out/yard/{}.ktx2", file)).pixel_format);
    }
    return names;
  };
  const Names plain = formats("");
  CHECK(formats("--profile desktop") == Names{"bc7", "bc7", "bc5", "bc7"});
  CHECK(formats("--profile mobile") == Names{"astc4x4", "astc4x4", "eac-rg", "astc4x4"});
  CHECK(formats("--profile web") == Names(4, "uastc"));
  CHECK(formats("--profile web --compress bc") == Names{"bc1", "bc1", "bc5", plain[3]});
  CHECK(formats("--profile web --compress none") == plain);

  const auto size_with = [&](const std::string& options) {
    formats(options);
    return box.bytes("out/yard/textures/yard/brick.ktx2").size();
  };
  CHECK(size_with("--profile web") < size_with("--profile web --no-zstd"));

  box.must_run(
      "kiln-pack yard.pk3 --target ioq3 -o a && kiln-pack yard.pk3 --target ioq3 -o b --profile web"
      " && cmp a/yard-kiln.pk3 b/yard-kiln.pk3");
}

TEST_CASE("pack: --quality and --measure reach the jobs") {
  const Sandbox box;
  box.write("p/textures/brick.tga", samples::brick_albedo(64));
  const auto psnr = [&](const std::string& quality) {
    const Outcome run =
        box.must_run("kiln-pack p -o out --profile desktop --measure --json --quality " + quality);
    return Json::parse(run.out).at("jobs").array().front().at("stats").at("psnr").number();
  };
  CHECK(psnr("best") > psnr("fast"));
}

TEST_CASE("pack: compressed textures are whole blocks") {
  const Sandbox box;
  box.write("p/textures/ceiling.tga", solid_image(201, 204, {}, {1, 1, 1, 1}));
  const auto width = [&](const std::string& options, bool warns = false) {
    CHECK(contains(box.must_run("kiln-pack p -o out " + options).err, "--fit-blocks") == warns);
    const int found = box.image("out/p/textures/ceiling.ktx2").width();
    CHECK(box.image("out/p/textures/ceiling_s.ktx2").width() == found);
    return found;
  };
  CHECK(width("") == 201);
  CHECK(width("--compress bc") == 204);
  CHECK(width("--compress astc") == 204);
  CHECK(width("--profile web --max-size 50") == 48);
  CHECK(width("--compress bc --fit-blocks none", true) == 201);
  CHECK(box.run("kiln-pack p -o out --compress bc --fit-blocks pad").status == 2);
}

TEST_CASE("pack: a map gets its pages from another pack") {
  const Sandbox box;
  const samples::MapScene scene = samples::gallery({"noshader"});
  box.write("a.pk3", pk3_of({{"maps/m.bsp", quake3_map(scene, "IBSP", {})}}));
  box.write("b/Maps/M/lm_0000.tga", quake3_page(scene, 128));
  box.write("b/textures/a.tga", gray_file(1));
  CHECK_FALSE(contains(box.must_run("kiln-pack a.pk3 b -o out").err, "warning"));
  CHECK(max_difference(box.image("out/a/maps/m/page0_light.ktx2"), quake3_page(scene, 128)) == 0);
  CHECK(visible_files(box, "out/b/Maps").empty());
}

TEST_CASE("pack: what is broken fails alone") {
  const Sandbox box;
  Bytes cut = quake3_gallery({"textures/a"});
  cut.resize(cut.size() / 2);
  box.write("in/a.pk3", pk3_of({{"maps/good.bsp", quake3_gallery({"textures/a"})},
                                {"maps/cut.bsp", cut},
                                {"scripts/open.shader", text_file("textures/a {")},
                                {"textures/a.tga", gray_file(9)},
                                {"levelshots/junk.png", text_file("no picture")},
                                {"../../escape.tga", gray_file(1)}}));
  box.write("in/b.pk3", "no archive");
  const Bytes before = box.bytes("in/a.pk3");
  const Outcome run = box.run("kiln-pack in gone.pk3 -o deep/out --json");
  CHECK(run.status == 1);
  Names messages;
  for (const Json& job : failures_in(run))
    messages.push_back(job.at("error").at("message").string());
  std::ranges::sort(messages);
  REQUIRE(messages.size() == 4);
  CHECK(messages[0].starts_with("gone.pk3: no such file"));
  CHECK(messages[1].starts_with("in/a.pk3/levelshots/junk.png"));
  CHECK(messages[2].starts_with("in/a.pk3/maps/cut.bsp"));
  CHECK(messages[3].starts_with("in/b.pk3"));
  CHECK(contains(messages[3], "zip"));
  CHECK(contains(run.err, "open.shader: line 1"));
  CHECK(contains(run.err, "escape.tga"));
  CHECK(gray_of(box, "deep/out/a", "textures/a") == 9);
  CHECK(box.files().size() == 2 + box.files("deep/out").size());
  CHECK(box.bytes("in/a.pk3") == before);
}

TEST_CASE("pack: a clan's tag in a pack's name is text, and unknown archives get a warning") {
  const Sandbox box;
  box.write("in/{clan}yard.pk3", samples::yard_pack());
  box.write("in/more.tar.gz", "unread");
  const Outcome run = box.must_run("kiln-pack in --target daemon --name mine.dpk -o out");
  CHECK(std::ranges::count(entries_of(box, "out/mine_1.dpk"), "scripts/yard.shader") == 1);
  CHECK(contains(run.err, "more.tar.gz: Kiln reads no gz archives"));
}

TEST_CASE("pack: wrong command lines are refused before any work") {
  const Sandbox box;
  box.write("p/textures/a.tga", gray_file(1));
  for (const char* arguments :
       {"p", "-o out", "p -o .", "p -o out --base gone", "p/textures/a.tga -o out",
        "p -o out --name x", "p -o out --target ioq3 --zstd", "p -o out --target ioq3 --name ../x",
        "p -o out --role a=wood", "p -o out --rule metal", "p -o out --color-table gone.lmp",
        "p --emit-manifest kiln.json --dry-run"}) {
    CAPTURE(arguments);
    CHECK(box.run(fmt::format("kiln-pack {}", arguments)).status == 2);
  }
  CHECK(box.files().size() == 1);
}

TEST_CASE("pack: the emitted manifest bakes the same bytes, on any number of threads") {
  const std::string target = GENERATE("modern", "daemon", "darkplaces", "ioq3");
  const Sandbox box;
  box.write("in/yard.pk3", samples::yard_pack());
  box.write("in/odd.pk3", pk3_of({{"maps/{stem} a,b=c.bsp", quake3_gallery({"textures/a, name=b"})},
                                  {"textures/a, name=b.tga", gray_file(200)},
                                  {"textures/*x.tga", gray_file(100)},
                                  {"textures/!x.tga", gray_file(150)}}));
  const std::string pack = "kiln-pack in --target " + target;
  box.must_run(pack + " -o direct -j 1");
  box.must_run(pack + " -o unused --emit-manifest plans/kiln.json");
  CHECK_FALSE(exists(box / "unused"));
  box.must_run("cd plans && kiln-build -j 3 -o ../built");
  const Names names = visible_files(box, "direct");
  REQUIRE_FALSE(names.empty());
  REQUIRE(names == visible_files(box, "built"));
  for (const std::string& name : names) {
    CAPTURE(name);
    CHECK((box.bytes("direct/" + name) == box.bytes("built/" + name)));
  }
}

TEST_CASE("pack: a manifest that emitting would replace is kept") {
  const Sandbox box;
  box.write("p/textures/a.tga", gray_file(1));
  box.write("kiln.json", "mine");
  const std::string emit = "kiln-pack p --emit-manifest kiln.json";
  CHECK(contains(box.must_run(emit).err, "kiln.json.bak"));
  const Outcome again = box.must_run(emit);
  CHECK(contains(again.err, "jobs to 'kiln.json'"));
  CHECK_FALSE(contains(again.err, "warning"));
  CHECK(contains(box.must_run(emit + " --strength 2").err, "kiln.json.bak2"));
  CHECK(text_of(box.bytes("kiln.json.bak")) == "mine");
}

TEST_CASE("pack: a typed rule that matches nothing is warned of") {
  const Sandbox box;
  box.write("p/textures/brick.tga", gray_file(1));
  box.write("rules.txt", "marble=2");
  const std::string pack = "kiln-pack p -o out --rules rules.txt ";
  CHECK_FALSE(contains(box.must_run(pack + "--rule brick=3 --role 'b*=albedo'").err, "no image"));
  const Outcome run = box.must_run(pack + "--rule brik=3 --role 'x*=sky'");
  CHECK(contains(run.err, "--rule brik=3 matches no image"));
  CHECK(contains(run.err, "--role x*=sky matches no image"));
}

TEST_CASE("pack: a shader gets the normal map that it names, or else the one beside its albedo") {
  const Sandbox box;
  box.write("p/maps/m.bsp", quake3_gallery({"named", "plain", "alone"}));
  box.write("p/scripts/s.shader", R"(named { normalMap bumps
                                             { map wall } }
                                     plain { { map wall } }
                                     other { normalMap bumps
                                             { map floor } }
                                     alone { { map floor } })");
  for (const std::string name : {"wall", "wall_n", "floor", "bumps"})
    box.write("p/" + name + ".tga", gray_file(128));
  box.must_run("kiln-pack p -o out --used-only");
  CHECK(material_in(box, "out/p", "named").at("normal") == Json("bumps.ktx2"));
  CHECK(material_in(box, "out/p", "plain").at("normal") == Json("wall_n.ktx2"));
  CHECK(material_in(box, "out/p", "alone").at("normal").is_null());
}

TEST_CASE("pack: a tool that is given an archive for a map tells of the closing slash") {
  const Sandbox box;
  box.write("yard.pk3", samples::yard_pack());
  CHECK(contains(box.run("kiln-lightmap yard.pk3 -o out").err, "'yard.pk3/' stands for the maps"));
}

TEST_CASE("pack: in a manifest, a closing slash makes a folder of an archive") {
  const Sandbox box;
  box.write("pak0.pk3", pk3_of({{"textures/a.tga", gray_file(7)}}));
  box.write("kiln.json",
            R"({"version": 1, "jobs": [{"tool": "texture", "inputs": ["PAK0.pk3/"]}]})");
  box.must_run("kiln-build");
  CHECK(color_of(box, "baked/pak0.pk3/textures/a.ktx2")[0] == 7);
}

TEST_CASE("pack: its help and its manual name every option") {
  const Sandbox box;
  const std::string help = box.must_run("kiln pack --help").out;
  const std::string manual(text_of(read_bytes(source_dir() / "docs/pack.md")));
  for (const char* option :
       {"--target", "--base", "--used-only", "--color-table", "--emit-manifest", "--rules"}) {
    CHECK(contains(help, option));
    CHECK(contains(manual, option));
  }
}

}  // namespace kiln::test
