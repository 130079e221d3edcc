#include "kiln/formats/archives/archive_source.hpp"
#include "kiln/formats/files/file_reader.hpp"
#include "kiln/tests/support/packs.hpp"
#include "kiln/tests/support/test.hpp"

// kiln-pack in a folder that is not empty.
namespace kiln::test {
namespace {

using samples::pk3_of;
using samples::quake3_gallery;

Bytes wall_pack(int gray) {
  return pk3_of(
      {{"maps/m.bsp", quake3_gallery({"textures/wall"})}, {"textures/wall.tga", gray_file(gray)}});
}

}  // namespace

TEST_CASE("pack rerun: a second run bakes nothing, also into the packs' own folder") {
  const std::string target = GENERATE("modern", "daemon", "darkplaces", "ioq3");
  const Sandbox box;
  box.write("in/yard.pk3", samples::yard_pack());
  // Its tree, in/textures/, must not make a game's root of the folder.
  box.write("in/textures.pk3", wall_pack(90));
  box.write("in/unpacked/mod/textures/door.tga", gray_file(50));
  const std::string pack = "kiln-pack in -o in --json --cache off --target " + target;
  box.must_run(pack);
  const Json report = Json::parse(box.must_run(pack).out);
  REQUIRE(report.at("jobs").array().size() > 4);
  for (const Json& job : report.at("jobs").array()) CHECK(job.at("status") == Json("cached"));
  CHECK((box.bytes("in/yard.pk3") == samples::yard_pack()));
}

TEST_CASE("pack rerun: after any change, the folder is as a first run would leave it") {
  const std::string target = GENERATE("modern", "daemon");
  const Sandbox box;
  const auto check_after = [&](const std::string& change) {
    CAPTURE(target, change);
    box.must_run(
        fmt::format("{0} && rm -rf fresh && kiln-pack in -o out --target {1} && "
                    "kiln-pack in -o fresh --target {1} && diff -r -x .kiln out fresh",
                    change, target));
  };
  box.write("in/maps/m.bsp", quake3_gallery({"textures/wall", "textures/door"}));
  box.write("in/textures/wall.tga", gray_file(90));
  box.write("door.pk3", pk3_of({{"textures/door.tga", gray_file(200)}}));
  box.write("bright.tga", gray_file(250));
  box.write("scripts/a.shader", "textures/wall\n{\ncull none\n{\ndiffuseMap textures/wall\n}\n}\n");
  for (const char* change :
       {"true", "cp door.pk3 in", "cp -r scripts in", "cp bright.tga in/textures/wall.tga",
        "sed -i 's/cull none/surfaceparm water/' in/scripts/a.shader", "rm -r in/scripts",
        "cp bright.tga in/textures/wall_s.tga", "rm in/door.pk3", "rm in/textures/wall_s.tga"}) {
    check_after(change);
  }
  CHECK_FALSE(visible_files(box, "out").empty());
}

TEST_CASE("pack rerun: other packs and other targets leave what is there") {
  const Sandbox box;
  box.write("2003/maps/old.pk3", wall_pack(10));
  box.write("2004/maps/new.pk3", wall_pack(200));
  box.must_run("kiln-pack 2003/maps -o out");
  for (const char* target : {"ioq3", "darkplaces", "daemon", "modern"}) {
    box.must_run(fmt::format("kiln-pack 2004/maps -o out --target {}", target));
  }
  CHECK(color_of(box, "out/old/textures/wall.ktx2")[0] == 10);
  CHECK(color_of(box, "out/new/textures/wall.ktx2")[0] == 200);
  CHECK(entries_of(box, "out/maps-kiln.pk3") == Names{"textures/wall_s.png"});
  CHECK(entries_of(box, "out/maps-kiln-dp.pk3") == Names{"textures/wall_gloss.png"});
  CHECK(box.run("kiln-pack 2004/maps -o out --target darkplaces --name maps-kiln").status == 2);
}

TEST_CASE("pack rerun: a pack that can no longer be read keeps its outputs") {
  const std::string pack =
      GENERATE("kiln-pack a.pk3 -o out", "kiln-pack a.pk3 -o out --target ioq3");
  const Sandbox box;
  box.write("a.pk3", wall_pack(10));
  box.must_run(pack);
  const Names before = box.files("out");
  CHECK(box.run("echo cut >a.pk3 && " + pack).status == 1);
  CHECK(box.run("rm a.pk3 && " + pack).status == 1);
  CHECK(box.files("out") == before);
}

TEST_CASE("pack rerun: an add-on replaces no pack, but mends itself") {
  const Sandbox box;
  box.write("game/base/a.pk3", wall_pack(10));
  box.write("game/base/b.pk3", wall_pack(20));
  for (const char* command : {"kiln-pack game/base -o game/base --target ioq3 --name a",
                              "kiln-pack game/base/b.pk3 -o game/base --target ioq3 --name a",
                              "kiln-addon game/base/a.pk3/ -o game/base/a.pk3"}) {
    CAPTURE(command);
    CHECK(box.run(command).status == 2);
    REQUIRE((box.bytes("game/base/a.pk3") == wall_pack(10)));
  }
  const std::string pack = "kiln-pack game -o game/base --target ioq3";
  box.must_run(fmt::format("{0} && echo cut >game/base/game-kiln.pk3 && {0}", pack));
  CHECK(entries_of(box, "game/base/game-kiln.pk3") == Names{"textures/wall_s.png"});
}

TEST_CASE("pack rerun: materials name no file whose job failed, until it is mended") {
  const Sandbox box;
  box.write("p/maps/m.bsp", quake3_gallery({"textures/wall", "textures/door"}));
  box.write("p/textures/wall.tga", "no picture");
  box.write("p/textures/door.tga", gray_file(99));
  box.write("p/textures/door_norm.tga", "no picture");
  const auto script = [&] {
    return std::string(
        text_of(FileReader(disk()).read(box / "out/p-kiln_1.dpk/scripts/p-kiln_1.shader")));
  };
  CHECK(box.run("kiln-pack p -o out").status == 1);
  const Json wall = material_in(box, "out/p", "textures/wall");
  CHECK(wall.at("albedo").is_null());
  CHECK(wall.at("specular").is_null());
  CHECK(wall.find("guessed") == nullptr);
  CHECK(wall.at("failed") == Json::parse(R"(["textures/wall.ktx2", "textures/wall_s.ktx2"])"));
  CHECK(material_in(box, "out/p", "textures/door").at("albedo") == Json("textures/door.ktx2"));
  CHECK(box.run("kiln-pack p -o out --target daemon").status == 1);
  CHECK(contains(script(), "specularMap textures/door_s"));
  CHECK_FALSE(contains(script(), "normalMap"));
  CHECK_FALSE(contains(script(), "wall"));

  box.write("p/textures/wall.tga", gray_file(99));
  box.run("kiln-pack p -o out; kiln-pack p -o out --target daemon");
  CHECK(material_in(box, "out/p", "textures/wall").at("albedo") == Json("textures/wall.ktx2"));
  CHECK(contains(script(), "specularMap textures/wall_s"));
}

}  // namespace kiln::test
