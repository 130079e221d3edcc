#include <set>

#include "kiln/formats/gltf/glb.hpp"
#include "kiln/tests/samples/archives.hpp"
#include "kiln/tests/samples/legacy_textures.hpp"
#include "kiln/tests/support/map_scene.hpp"
#include "kiln/tests/support/packs.hpp"
#include "kiln/tests/support/test.hpp"

// kiln-pack on the maps of Quake, GoldSrc, Quake 2 and Source.
namespace kiln::test {
namespace {

using namespace samples;
using Color = std::vector<int>;

Bytes mip(std::string_view name, uint8_t index, ByteView table = {}) {
  return mip_texture(name, 8, Bytes(64, index), table);
}

Bytes vtf(uint8_t red, uint8_t alpha = 255) {
  return vtf_texture({}, [=](int, int, int) { return Bytes{red, 128, 255, alpha}; });
}

Color color_in(const Sandbox& box, const Path& folder, std::string_view material,
               std::string_view slot = "albedo") {
  return color_of(box, folder / material_in(box, folder, material).at(slot).string());
}

}  // namespace

TEST_CASE("pack legacy: Quake's textures come from the map, and their colours from any pack") {
  const Sandbox box;
  const Bytes map = with_textures(quake_map(gallery({"a", "b", "c"}), QuakeVariant::quake),
                                  {mip("*water", 1), mip("{fence", 255), mip("+1lamp", 3),
                                   mip("+0lamp", 4), mip("+2lamp", 5), mip("spare", 6)});
  box.write("mod/e1.bsp.bz2", pack_bzip2(map));
  box.write("data/stock.pak", pak_archive({{"GFX/palette.lmp", color_table(7)}}));
  box.write("mine.lmp", color_table(9));
  box.must_run("kiln-pack mod --base data --used-only -o out");
  CHECK(visible_files(box, "out/mod/e1_files") ==
        Names{"#water.ktx2", "+0lamp.ktx2", "+0lamp_s.ktx2", "+1lamp.ktx2", "+1lamp_s.ktx2",
              "+2lamp.ktx2", "+2lamp_s.ktx2", "{fence.ktx2", "{fence_s.ktx2"});
  CHECK(color_in(box, "out/mod", "*water") == Color{1, 254, 7, 255});
  CHECK(color_in(box, "out/mod", "{fence")[3] == 0);
  CHECK(material_in(box, "out/mod", "{fence").at("alpha_test") == Json(0.5));
  CHECK(material_in(box, "out/mod", "+1lamp").at("frames") ==
        Json(Json::Array{"e1_files/+1lamp.ktx2", "e1_files/+2lamp.ktx2", "e1_files/+0lamp.ktx2"}));

  box.must_run("kiln-pack mod --color-table mine.lmp --emit-manifest kiln.json && kiln-build");
  CHECK(color_in(box, "baked/mod", "*water") == Color{1, 254, 9, 255});
  const Outcome without = box.run("kiln-pack mod -o none");
  CHECK(without.status == 1);
  CHECK(contains(without.err, "--color-table"));
}

TEST_CASE("pack legacy: one cause gives one message") {
  const Sandbox box;
  for (const char letter : std::string("abcdefgh"))
    box.write(fmt::format("mod/{}.mip", letter), mip("a", 1));
  box.write("short.lmp", "abc");
  for (const std::string command :
       {"kiln-pack mod -o out", "kiln-texture mod -o out --color-table short.lmp"}) {
    const Outcome run = box.run(command);
    CAPTURE(run.err);
    CHECK(run.status == 1);
    CHECK(std::ranges::count(run.err, '\n') == 3);
    CHECK(contains(run.err, "and 3 more, which -v lists"));
    CHECK(contains(box.run(command + " -v").err, "error: mod/h.mip: "));
  }
  CHECK(contains(box.run("kiln-texture mod -o out --format bc8").err, "bc7, etc2"));
}

TEST_CASE("pack legacy: an emitted manifest says which files it cannot name") {
  const Sandbox box;
  box.write("mod/a.mip", mip("a", 1));
  box.write("{clan}/table.lmp", color_table(7));
  box.write("{Clan 2}/table.lmp", color_table(7));
  const std::string emit = "kiln-pack mod --emit-manifest kiln.json --color-table ";
  CHECK(contains(box.must_run(emit + "{clan}/table.lmp").err,
                 "cannot name 1 file, such as '{clan}/table.lmp'"));
  CHECK_FALSE(
      contains(box.must_run(emit + "'{Clan 2}/table.lmp' && kiln-build").err, "cannot name"));
}

TEST_CASE("pack legacy: GoldSrc's textures come from a WAD in a 7z") {
  const Sandbox box;
  const Bytes wad = wad_archive({{"WALL.mip", mip("WALL", 2, color_table(5))}}, 3);
  box.write("de.7z", seven_zip_archive({{"cstrike/maps/de.bsp", quake_map(gallery({"wall", "gone"}),
                                                                          QuakeVariant::goldsrc)},
                                        {"cstrike/site.wad", wad}}));
  const Outcome run = box.must_run("kiln-pack de.7z -o out");
  CHECK(material_in(box, "out/de", "wall").at("albedo") == Json("../site/WALL.ktx2"));
  CHECK(color_in(box, "out/de", "wall") == Color{2, 253, 5, 255});
  CHECK(contains(run.err, "1 missing texture: gone"));
}

TEST_CASE("pack legacy: a Quake 2 map learns its textures' sizes from the base") {
  const Sandbox box;
  box.write("m.bsp", quake_map(gallery({"e1/floor"}), QuakeVariant::quake2));
  box.write("data/stock.pak",
            pak_archive({{"textures/E1/floor.wal", wal_texture("floor", 8, Bytes(64, 3))},
                         {"pics/colormap.pcx", color_map(color_table(4))}}));
  box.must_run("kiln-pack m.bsp --base data -o out && kiln-pack m.bsp -o alone");
  CHECK(color_in(box, "out/m", "e1/floor") == Color{3, 252, 4, 255});
  CHECK_FALSE(contains(box.text("out/m/m/map.glb"), "assumed_size"));
  CHECK(contains(box.text("alone/m/m/map.glb"), "assumed_size"));
}

TEST_CASE("pack legacy: each Source map takes its own files first, and then the game's") {
  const Sandbox box;
  const auto map_with = [](uint8_t red) {
    const Members files{{"materials/own/sign.vmt",
                         "LightmappedGeneric { $basetexture own/sign $basealphaenvmapmask 1 }"},
                        {"materials/own/sign.vtf", vtf(red, 40)},
                        {"materials/maps/m/wall_0_0_0.vmt",
                         "patch { include materials/wall.vmt insert { $nocull 1 } }"}};
    return with_embedded_zip(source_map(gallery({"OWN/SIGN", "MAPS/M/WALL_0_0_0"})),
                             zip_archive(files, {ZipVariant::lzma}));
  };
  box.write("a.bsp", map_with(10));
  box.write("b.bsp", map_with(20));
  const Members game{
      {"materials/wall.vmt",
       "LightmappedGeneric { $basetexture t/Wall $bumpmap t/bumps $surfaceprop dirt }"},
      {"materials/t/wall.vtf", vtf(30, 40)},
      {"materials/t/bumps.vtf",
       vtf_texture({}, [](int, int, int) { return Bytes{128, 51, 230, 255}; })},
      {"materials/own/sign.vtf", vtf(99)}};
  for (const Member& file : vpk_files("pak01", game, {.parts = 2}))
    box.write("game/" + file.name, file.bytes);
  const Outcome run = box.must_run("kiln-pack a.bsp b.bsp --base game -o out");
  CHECK_FALSE(contains(run.err, "missing"));
  CHECK(color_in(box, "out/a", "OWN/SIGN") == Color{10, 128, 255, 40});
  CHECK(color_in(box, "out/b", "OWN/SIGN") == Color{20, 128, 255, 40});
  CHECK(material_in(box, "out/a", "OWN/SIGN").at("specular").is_null());

  const std::string wall = "MAPS/M/WALL_0_0_0";
  CHECK(material_in(box, "out/a", wall).at("two_sided") == Json(true));
  CHECK(color_in(box, "out/a", wall) == Color{30, 128, 255, 255});
  CHECK(color_in(box, "out/a", wall, "specular")[0] == 16);
  CHECK(color_in(box, "out/a", wall, "normal")[1] == Approx(204).margin(1));
}

TEST_CASE("pack legacy: a specular mask in a normal map's alpha outlasts compression") {
  const Sandbox box;
  const Members files{
      {"materials/wall.vmt",
       "LightmappedGeneric { $basetexture wall $bumpmap bumps $normalmapalphaenvmapmask 1 }"},
      {"materials/wall.vtf", vtf(30)},
      {"materials/bumps.vtf",
       vtf_texture({}, [](int, int, int) { return Bytes{128, 128, 255, 70}; })}};
  box.write("m.bsp", with_embedded_zip(source_map(gallery({"WALL"})), zip_archive(files)));
  for (const std::string options : {"--compress bc", "--profile desktop", "--profile mobile"}) {
    CAPTURE(options);
    box.must_run("kiln-pack m.bsp -o out " + options);
    CHECK(color_in(box, "out/m", "WALL", "normal")[3] == Approx(70).margin(1));
  }
}

TEST_CASE("pack legacy: a VMT has only the normal maps that it names") {
  const Sandbox box;
  const Members files{
      {"materials/bumpy.vmt", "LightmappedGeneric { $basetexture wall $bumpmap wall_normal }"},
      {"materials/flat.vmt", "LightmappedGeneric { $basetexture wall }"},
      {"materials/wall.vtf", vtf(30)},
      {"materials/wall_normal.vtf", vtf(128)}};
  box.write("m.bsp", with_embedded_zip(source_map(gallery({"BUMPY", "FLAT"})), zip_archive(files)));
  box.must_run("kiln-pack m.bsp -o out && kiln-pack m.bsp -o scene --target gltf --light lightmap");
  CHECK(material_in(box, "out/m", "BUMPY").at("normal").is_string());
  CHECK(material_in(box, "out/m", "FLAT").at("normal").is_null());
  const LoadedMap map(box / "scene/m/m.glb");
  CHECK(map.material("BUMPY").textures.size() == map.material("FLAT").textures.size() + 1);
}

TEST_CASE("pack legacy: an entry that is too large or too deep fails alone") {
  const Sandbox box;
  Member huge("textures/huge.tga", gray_file(1));
  huge.declared_size = uint64_t{3} << 30;
  Bytes nest = zip_archive({{"textures/deep.tga", gray_file(1)}});
  for (int i = 0; i < 3; ++i) nest = zip_archive({{"inner.zip", nest}});
  box.write("in/a.pk3", zip_archive({huge, {"textures/fine.tga", gray_file(2)}}));
  box.write("in/nest.zip", nest);
  const Outcome run = box.run("kiln-pack in -o out");
  CHECK(run.status == 1);
  CHECK(contains(run.err, "2 GiB"));
  CHECK(contains(run.err, "nested more than 3 deep"));
  CHECK(visible_files(box, "out") ==
        Names{"a/materials.json", "a/textures/fine.ktx2", "a/textures/fine_s.ktx2"});
}

TEST_CASE(
    "pack legacy: every real map converts, and materials.json has each material of its mesh") {
  REQUIRE_CORPUS();
  const Sandbox box;
  box.write("colors.lmp", color_table(0));
  const Outcome run =
      box.must_run("kiln-pack \"$CORPUS/maps\" --color-table colors.lmp -o out --json");
  const Json index = Json::parse(box.text("out/maps/materials.json"));
  REQUIRE(index.at("maps").array().size() >= 20);
  for (const Json& map : index.at("maps").array()) {
    const Path folder = Path("out/maps") / map.at("folder").string();
    CAPTURE(folder);
    std::set<std::string> listed;
    for (const Json& material : map.at("materials").array()) {
      listed.insert(material.at("name").string());
      const Json& albedo = material.at("albedo");
      CHECK((albedo.is_null()
                 ? material.find("missing") != nullptr || material.at("name") == Json("noshader")
                 : exists(box / "out/maps" / albedo.string())));
    }
    const Bytes mesh = box.bytes(folder / "map.glb");
    const gltf::GlbReader glb(mesh);
    for (const Json& material : glb.root().at("materials").array()) {
      CHECK(listed.contains(material.at("name").string()));
    }
  }
}

}  // namespace kiln::test
