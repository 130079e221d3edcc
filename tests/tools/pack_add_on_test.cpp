#include "kiln/formats/archives/archive_source.hpp"
#include "kiln/formats/files/file_reader.hpp"
#include "kiln/formats/materials/shader_script.hpp"
#include "kiln/tests/samples/textures.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/packs.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

using Color = std::vector<int>;

/// Albedos of three grays, and artists' maps under the suffixes of two engines.
void write_pack(const Sandbox& box) {
  box.write("my_p/maps/m.bsp", samples::quake3_gallery({"textures/marble", "textures/marble_s"}));
  for (const char* name : {"marble", "marble_s", "dp", "ioq"}) {
    box.write(fmt::format("my_p/textures/{}.tga", name), gray_file(128));
  }
  box.write("my_p/textures/black.tga", gray_file(0));
  box.write("my_p/textures/dp_gloss.png", solid_image(4, 4, {Channels::rgb}, {0.4, 0.2, 0}));
  box.write("my_p/textures/ioq_s.png", solid_image(4, 4, {Channels::rgb}, {0.4, 0.2, 0}));
  // Both lean the same way, each in its own convention. Neither gives a sign of which that is.
  box.write("my_p/textures/dp_norm.png", solid_image(4, 4, {}, {0.5, 0.8, 0.9, 0.2}));
  box.write("my_p/textures/ioq_n.png", solid_image(4, 4, {Channels::rgb}, {0.5, 0.2, 0.9}));
}

}  // namespace

TEST_CASE("pack add-on: ioquake3 gets _s with a floor and gloss, and _n with DirectX's green") {
  const Sandbox box;
  write_pack(box);
  const Outcome run = box.must_run("kiln-pack my_p --target ioq3 -o out --json");
  CHECK(visible_files(box, "out") == Names{"my_p-kiln.pk3"});
  const Path zip = "out/my_p-kiln.pk3";
  CHECK(entries_of(box, zip) == Names{"textures/black_s.png", "textures/dp_n.png",
                                      "textures/dp_s.png", "textures/marble_s_s.png"});
  CHECK(color_of(box, zip / "textures/black_s.png") == Color{10, 10, 10, 128});
  CHECK(color_of(box, zip / "textures/marble_s_s.png") == Color{36, 36, 36, 128});
  CHECK(color_of(box, zip / "textures/dp_s.png") == Color{112, 61, 10, 128});
  CHECK(color_of(box, zip / "textures/dp_n.png")[1] == Approx(51).margin(1));
  CHECK(decision_on(run, "marble.tga").at("specular").at("why") ==
        Json("the name textures/marble_s is in use"));
}

TEST_CASE("pack add-on: DarkPlaces gets _gloss, and _norm with OpenGL's green") {
  const Sandbox box;
  write_pack(box);
  box.must_run("kiln-pack my_p --target darkplaces --name shine --gloss 0.2 -o out");
  const Path zip = "out/shine.pk3";
  CHECK(entries_of(box, zip) == Names{"textures/black_gloss.png", "textures/ioq_gloss.png",
                                      "textures/ioq_norm.png", "textures/marble_gloss.png",
                                      "textures/marble_s_gloss.png"});
  CHECK(color_of(box, zip / "textures/marble_gloss.png") == Color{51, 51, 51, 51});
  CHECK(color_of(box, zip / "textures/ioq_norm.png")[1] == Approx(204).margin(1));
}

TEST_CASE("pack add-on: Daemon gets material lines, and every one leads to a file") {
  const Sandbox box;
  write_pack(box);
  box.write("yard.pk3", samples::yard_pack());
  box.must_run("kiln-pack my_p yard.pk3 --target daemon -o out");
  const Path zip = "out/my-p-kiln_1.dpk";
  std::map<std::string, std::string> lines;
  for (const char* script : {"scripts/yard.shader", "scripts/my-p-kiln_1.shader"}) {
    for (const auto& shader :
         materials::parse_shaders(text_of(FileReader(disk()).read(box / zip / script)))) {
      for (const materials::ImageUse& image : describe(shader).images) {
        lines[shader.name] += Path(image.name).filename().string() + " ";
      }
    }
  }
  CHECK(lines["textures/marble"] == "marble marble_s2 ");
  CHECK(lines["textures/dp"] == "dp dp_n dp_gloss ");
  CHECK(lines["textures/ioq"] == "ioq ioq_n2 ioq_s ");
  CHECK(lines["textures/yard/lamp"] == "brick.tga brick_n brick_s seams.tga ");
  CHECK(lines["textures/yard/pond"] == "pond.tga ");
  CHECK(color_of(box, zip / "textures/marble_s2.png") == Color{26, 26, 26, 255});
  // Daemon multiplies X by alpha.
  CHECK(color_of(box, zip / "textures/dp_n.png")[3] == 255);
  CHECK(entries_of(box, zip).size() == 2 + 5 + 4);
}

TEST_CASE("pack add-on: Daemon can parse what it gets, and no shader is defined twice") {
  const Sandbox box;
  box.write("my p/maps/m.bsp", samples::quake3_gallery({"textures/lost", "textures/+0a"}));
  for (const char* name : {"+0a", "fence", "lost", "unused", "a b"}) {
    box.write(fmt::format("my p/textures/{}.tga", name), gray_file(128));
  }
  box.write("my p/scripts/good.shader",
            "textures/fence{\n{\nmap textures/fence\nalphaFunc GE128\n}\n{\nmap "
            "$lightmap\nblendFunc filter\n}\n}");
  box.write("my p/scripts/bad.shader",
            "textures/lost\n{\n}\ntextures/unused\n{\n}\ntextures/+1a\n{\n}");
  const Outcome run = box.must_run("kiln-pack 'my p' --target daemon -o out --json");
  CHECK(contains(run.err, "line 7: no '{' follows 'textures/'; Daemon ignores"));
  CHECK(
      contains(run.err, "skips 1 file for the characters in the name, such as 'textures/a b.tga'"));
  CHECK(decision_on(run, "lost.tga").at("left_out") ==
        Json("its shader is in a script that cannot be parsed"));
  const Path zip = "out/my-p-kiln_1.dpk";
  CHECK(entries_of(box, zip) == Names{"scripts/good.shader", "scripts/my-p-kiln_1.shader",
                                      "textures/+0a_s.png", "textures/fence_s.png"});
  CHECK(text_of(FileReader(disk()).read(box / zip / "scripts/my-p-kiln_1.shader")) ==
        "\n\"textures/+0a\"\n{\n\t{\n\t\tdiffuseMap \"textures/+0a\"\n\t\tspecularMap "
        "\"textures/+0a_s\"\n\t}\n}\n");
}

TEST_CASE("pack add-on: Daemon takes the later pack's image, be it one that Kiln cannot read") {
  const Sandbox box;
  box.write("old/maps/m.bsp", samples::quake3_gallery({"textures/a", "textures/b", "textures/c"}));
  box.write("old/textures/a.png", gray_file(0));
  box.write("old/textures/b.png", gray_file(0));
  box.write("new/textures/a.jpg", gray_file(128));
  box.write("new/textures/b.crn", "Hx");
  box.write("new/textures/c.crn", "Hx");
  const Outcome run = box.must_run("kiln-pack old new --target daemon -o out --json");
  CHECK(entries_of(box, "out/old-kiln_1.dpk") ==
        Names{"scripts/old-kiln_1.shader", "textures/a_s.png"});
  CHECK(color_of(box, "out/old-kiln_1.dpk/textures/a_s.png")[0] == 26);
  CHECK(decision_on(run, "c.crn").at("left_out") == Json("Kiln cannot read .crn files"));
  for (const std::string& messages : {run.err, box.must_run("kiln-pack old new -o modern").err}) {
    CHECK(contains(messages, "new: it has 2 .crn images, which Kiln cannot read"));
    CHECK_FALSE(contains(messages, "missing"));
  }
  CHECK(material_in(box, "modern/old", "textures/b").at("albedo") == Json("textures/b.ktx2"));
}

TEST_CASE("pack add-on: ioquake3 reads an .mtr in the place of its .shader") {
  const Sandbox box;
  for (const char* name : {"a", "b", "c"})
    box.write(fmt::format("p/textures/{}.tga", name), gray_file(128));
  box.write("p/scripts/x.shader", "x { { map textures/a blendFunc add } }");
  box.write("p/scripts/x.mtr", "x { { map textures/b blendFunc add } }");
  box.write("p/scripts/lone.mtr", "y { { map textures/c blendFunc add } }");
  CHECK(contains(box.must_run("kiln-pack p --target ioq3 -o out").err,
                 "lone.mtr: ioquake3 reads it only"));
  CHECK(entries_of(box, "out/p-kiln.pk3") == Names{"textures/a_s.png", "textures/c_s.png"});
  box.must_run("kiln-pack p --target darkplaces -o out");
  CHECK(entries_of(box, "out/p-kiln-dp.pk3") ==
        Names{"textures/b_gloss.png", "textures/c_gloss.png"});
}

TEST_CASE("pack add-on: written into the game's folder, it does not feed on itself") {
  const Sandbox box;
  box.write("game/yard.pk3", samples::yard_pack());
  box.must_run("kiln-pack game --target ioq3 -o game");
  const Bytes first = box.bytes("game/game-kiln.pk3");
  CHECK_FALSE(contains(box.must_run("kiln-pack game --target ioq3 -o game").err, "warning"));
  CHECK((box.bytes("game/game-kiln.pk3") == first));

  // Nor does any other run take its guesses for an artist's maps.
  box.must_run("mv game/game-kiln.pk3 game/renamed.pk3 && kiln-pack game --target ioq3 -o out");
  CHECK((box.bytes("out/game-kiln.pk3") == first));
  box.must_run("kiln-pack game -o out");
  CHECK(material_in(box, "out/yard", "textures/yard/dirt").at("guessed") == Json(true));
}

TEST_CASE("pack add-on: a broken map or image fails alone") {
  const Sandbox box;
  box.write("p/maps/m.bsp", "IBSP");
  box.write("p/textures/junk.png", "no picture");
  box.write("p/textures/a.tga", gray_file(99));
  const Outcome run = box.run("kiln-pack p --target ioq3 -o out");
  CHECK(run.status == 1);
  CHECK(contains(run.err, "p/maps/m.bsp"));
  CHECK(entries_of(box, "out/p-kiln.pk3") == Names{"textures/a_s.png"});
}

TEST_CASE("pack add-on: kiln-addon names entries from the common folder, or from --root") {
  const Sandbox box;
  box.write("mod/textures/x/b.tga", gray_file(1));
  box.write("mod/textures/a.tga", gray_file(2));
  box.must_run("kiln-addon mod -o plain.zip && kiln-addon \"$PWD/mod\" -o rooted.pk3 --root mod/");
  CHECK(entries_of(box, "plain.zip") == Names{"a.tga", "x/b.tga"});
  CHECK(entries_of(box, "rooted.pk3") == Names{"textures/a.tga", "textures/x/b.tga"});
  CHECK(contains(box.run("kiln-addon mod -o no.pk3 --root x").err, "no folder named 'x'"));
}

TEST_CASE("pack add-on: a step that draws nothing accepts --preview, and does not offer it") {
  const Sandbox box;
  box.write("mod/a.tga", gray_file(2));
  for (const std::string call :
       {"addon mod -o a.pk3", "shader -o a.shader", "materials -o a.json"}) {
    CAPTURE(call);
    CHECK(contains(box.must_run("kiln " + call + " --preview p.png").err, "nothing to draw"));
    CHECK_FALSE(contains(box.must_run("kiln " + call + " --help").out, "--preview"));
  }
}

TEST_CASE("pack add-on: the folders above the inputs name the entries, whatever is in the cache") {
  const Sandbox box;
  box.write("mod/textures/a.tga", gray_file(1));
  box.write("mod/models/a.tga", gray_file(1));
  const auto entries = [&](const std::string& arguments) {
    box.must_run("kiln-addon -o a.pk3 --cache cache " + arguments);
    return entries_of(box, "a.pk3");
  };
  CHECK(entries("mod/textures --root mod") == Names{"textures/a.tga"});
  CHECK(entries("mod/models --root mod") == Names{"models/a.tga"});
  CHECK(entries("mod/models --root .") == Names{"mod/models/a.tga"});
  CHECK(entries("mod/models --root mod --prefix base") == Names{"base/models/a.tga"});
  CHECK(box.run("kiln-addon mod -o a.pk3 --prefix '..\\up'").status == 2);

  box.write("mod/kiln.json", R"({"version": 1, "jobs": [
    {"tool": "addon", "inputs": ["models"], "output": "a.pk3", "options": {"root": "."}}]})");
  box.must_run("kiln-build mod");
  CHECK(entries_of(box, "mod/baked/a.pk3") == Names{"models/a.tga"});

  box.write("mod/kiln.json", R"({"version": 1, "jobs": [{"tool": "texture", "inputs": ["textures"]},
    {"tool": "addon", "inputs": ["models", "{out}/textures"], "options": {"root": "."}}]})");
  CHECK(contains(box.run("kiln-build mod").err, "or all below {out}"));
}

}  // namespace kiln::test
