#include "kiln/tests/samples/legacy_textures.hpp"

#include "kiln/tests/samples/archives.hpp"
#include "kiln/tests/samples/maps.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/sandbox.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

using namespace samples;
using Texel = std::vector<int>;

/// 16x8 of index 10, with 240 at (1, 0), and 255 at (2, 4).
Bytes indices() {
  Bytes bytes(128, 10);
  bytes[1] = 240;
  bytes[4 * 16 + 2] = 255;
  return bytes;
}

Image one_vtf_texel(VtfVariant variant, const Bytes& stored) {
  return decode_texture(vtf_texture(variant, [&](int, int, int) { return stored; })).texture.base();
}

/// RGBA8888 in which each texel tells its level, frame, face and slice.
Bytes labelled_vtf(const VtfVariant& variant) {
  return vtf_texture(variant, [&](int level, int frame, int face) {
    const int area = mip_size(variant.width, level) * mip_size(variant.height, level);
    Bytes bytes;
    for (int i = 0; i < area * mip_size(variant.depth, level); ++i) {
      for (const int value : {level, frame, face, i / area}) bytes.push_back(value);
    }
    return bytes;
  });
}

}  // namespace

TEST_CASE("legacy textures: every version of VTF gives the first frame of each level and face") {
  using Packing = VtfVariant::Packing;
  std::vector<VtfVariant> variants{{.minor_version = 6, .faces = 6, .packing = Packing::zstd},
                                   {.minor_version = 6, .depth = 4, .packing = Packing::deflate},
                                   {.minor_version = 2, .depth = 4},
                                   {.minor_version = 4, .faces = 6},
                                   {.faces = 6, .is_xbox = true}};
  for (int minor = 0; minor <= 6; ++minor) {
    variants.push_back({.minor_version = minor});
    variants.push_back({.minor_version = minor, .faces = minor >= 1 && minor <= 4 ? 7 : 6});
  }
  for (VtfVariant& variant : variants) {
    INFO(variant.minor_version << ": " << variant.faces << " faces, " << variant.depth << " deep");
    variant.width = 4;
    variant.height = variant.faces > 1 ? 4 : 2;
    variant.levels = variant.frames = 3;
    const DecodedTexture decoded = decode_texture(labelled_vtf(variant));
    CHECK(decoded.warnings == Warnings{"only the first of its 3 frames is read"});
    REQUIRE(decoded.texture.levels.size() == 3);
    for (int level = 0; level < 3; ++level) {
      const Texture::Level& images = decoded.texture.levels[level];
      const int last = variant.faces > 1 ? 5 : mip_size(variant.depth, level) - 1;
      REQUIRE(std::ssize(images) == last + 1);
      CHECK(images[last].width() == 4 >> level);
      CHECK(texel_of(images[last], 0, 0) ==
            (variant.faces > 1 ? Texel{level, 0, last, 0} : Texel{level, 0, 0, last}));
    }
  }
}

TEST_CASE("legacy textures: the pixel formats of VTF") {
  struct Case {
    int format;
    Bytes stored;
    Texel texel;
  };
  const Bytes bytes{1, 2, 3, 4};
  const Bytes hole_block{0, 0, 0, 0xF8, 0xFF, 0xFF, 0xFF, 0xFF};
  const Bytes red_block{0x77, 0x77, 0, 0, 0, 0, 0, 0, 0, 0xF8, 0, 0, 0, 0, 0, 0};
  // clang-format off
  const std::vector<Case> cases{
      {1, bytes, {4, 3, 2, 1}}, {2, bytes, {1, 2, 3}}, {3, bytes, {3, 2, 1}},
      {4, {0x1F, 0}, {255, 0, 0}}, {5, bytes, {1}}, {6, bytes, {1, 2}}, {8, bytes, {1}},
      {9, {0, 0, 255}, {0, 0, 0, 0}}, {10, {0, 0, 255}, {255, 0, 0, 255}},
      {11, bytes, {2, 3, 4, 1}}, {12, bytes, {3, 2, 1, 4}}, {13, hole_block, {0, 0, 0}},
      {14, red_block, {255, 0, 0, 0x77}}, {15, red_block, {255, 0, 0, 0x77}},
      {16, bytes, {3, 2, 1}}, {17, {0x1F, 0}, {0, 0, 255}}, {18, {0, 0xFC}, {255, 0, 0}},
      {19, {0x21, 0x43}, {0x33, 0x22, 0x11, 0x44}}, {20, hole_block, {0, 0, 0, 0}},
      {21, {0, 0x7C}, {255, 0, 0, 0}}, {22, {0, 0xFF}, {128, 127}},
      {23, bytes, {129, 130, 131, 132}}, {26, bytes, {129, 130, 3, 4}}, {32, bytes, {1, 2, 3}},
      {37, red_block, {0x77, 0}}, {38, red_block, {0x77}}, {35, red_block, {0x77}}};
  // clang-format on
  for (const auto& [format, stored, texel] : cases) {
    INFO(format);
    CHECK(samples_of(one_vtf_texel({.format = format}, stored)) == texel);
  }
  CHECK(samples_of(one_vtf_texel({.format = 13, .flags = 0x1000}, hole_block)) == Texel(4, 0));
  CHECK(samples_of(one_vtf_texel({.format = 12, .is_xbox = true}, bytes)) == Texel{2, 3, 4, 1});
  CHECK(one_vtf_texel({.format = 24}, {0, 0x40, 0, 0, 0, 0, 0, 0}).value(0, 0, 0) == 2);
  CHECK(one_vtf_texel({.format = 25}, {0, 0x20, 0, 0, 0, 0, 0, 0}).value(0, 0, 0) == Approx(2));
  CHECK(one_vtf_texel({}, bytes).layout().content == Content::srgb_color);
  CHECK(one_vtf_texel({.flags = 0x80}, bytes).layout().content == Content::data);
  CHECK(error_of([&] { one_vtf_texel({.format = 7}, bytes); }).starts_with("unsupported"));
}

TEST_CASE("legacy textures: a truncated or damaged one is an error and no crash") {
  const VtfVariant packed{6, 0, 2, 2, 1, 2, 2, 6, 0, VtfVariant::Packing::deflate};
  const DecodeOptions options{.find_colors = [](const IndexedImage&) { return ColorTable(); }};
  for (const Bytes& sound :
       {labelled_vtf({.width = 4, .height = 4, .levels = 3}), labelled_vtf(packed),
        labelled_vtf({.is_xbox = true}), mip_texture("{a", 16, indices(), color_table(0)),
        wal_texture("a", 16, indices())}) {
    const auto error_in = [&](ByteView bytes) {
      return error_of([&] { decode_texture(bytes, options); });
    };
    CHECK(error_in(sound).empty());
    CHECK(error_in(ByteView(sound).first(sound.size() * 2 / 3)).starts_with("invalid"));
    size_t unexplained = 0;
    for (size_t at = 0; at < std::min<size_t>(sound.size(), 180); ++at) {
      Bytes bytes = sound;
      bytes[at] ^= 0xFF;
      unexplained += error_in(bytes).starts_with("internal") ? 1 : 0;
    }
    CHECK(unexplained == 0);
  }
}

TEST_CASE("legacy textures: colours come from the file or the option or the pack") {
  const Sandbox box;
  const Bytes quake = mip_texture("BM_wall", 16, indices());
  const Bytes goldsrc = mip_texture("wall", 16, indices(), color_table(1));
  const Bytes map = with_textures(quake_map(test_room(), QuakeVariant::quake), {{}, quake});
  box.write("hl.wad", wad_archive({{"WALL.mip", goldsrc}}, 3));
  box.write("hl.bsp", with_textures(quake_map(test_room(), QuakeVariant::goldsrc), {goldsrc}));
  box.write("own.wad", wad_archive({{"PALETTE.lmp", color_table(2)}, {"a.mip", quake}}, 2));
  box.write("id1/PAK0.PAK", pak_archive({{"gfx/palette.lmp", color_table(3)}}));
  box.write("id1/pak1.pak", pak_archive({{"maps/e1.bsp", map}}));
  box.write("q2.zip", zip_archive({{"pics/colormap.pcx", color_map(color_table(4))},
                                   {"textures/e1/a.wal", wal_texture("e1/a", 16, indices())}}));
  box.write("given.lmp", color_table(5));
  const std::vector<std::pair<std::string, int>> cases{
      {"hl.wad/WALL.mip --color-table given.lmp", 1},
      {"hl.bsp/wall.mip", 1},
      {"own.wad/a.mip", 2},
      {"id1/pak1.pak/maps/e1.bsp/BM_wall.mip", 3},
      {"q2.zip/textures/e1/a.wal --alpha none", 4},
      {"own.wad/a.mip --color-table q2.zip/pics/colormap.pcx", 4},
      {"own.wad/a.mip --color-table given.lmp", 5}};
  for (const auto& [arguments, blue] : cases) {
    INFO(arguments);
    box.must_run("kiln-texture -o a.png " + arguments);
    const Image image = box.image("a.png");
    CHECK(image.height() == 8);
    CHECK(texel_of(image, 0, 0) == Texel{10, 245, blue});
    CHECK(texel_of(image, 1, 0) == Texel{240, 15, blue});
  }

  box.write("far/from/any/game/data/a.mip", quake);
  const Outcome lost = box.run("kiln-specular far -o out");
  CHECK(lost.status == 1);
  CHECK(contains(lost.err, "a.mip: it needs the game's gfx/palette.lmp"));
  box.must_run("kiln-specular far -o out --color-table given.lmp");
  CHECK(contains(box.run("kiln-texture far -o out --color-table hl.wad").err, "no colour table"));
  const Outcome inspected = box.must_run("kiln-inspect far --json");
  CHECK(contains(inspected.err, "show as grays"));
  CHECK(inspected.job().at("stats").at("indexed").dump() ==
        R"({"name":"BM_wall","own_colors":false,"holes":0,"glowing_texels":2})");
}

TEST_CASE("legacy textures: holes lose their key colour and glow gets an image of its own") {
  const Sandbox box;
  box.write("palette.lmp", color_table(7));
  box.write("fence.mip", mip_texture("{fence", 16, indices()));
  box.write("wall.mip", mip_texture("wall", 16, indices()));
  box.write("hl.mip", mip_texture("{hl", 16, indices(), color_table(7)));
  box.must_run("kiln-texture *.mip -o out --to png --glow-out 'out/{stem}_glow.png'");
  for (const char* name : {"out/fence.png", "out/hl.png"}) {
    CHECK(texel_of(box.image(name), 2, 4) == Texel{10, 245, 7, 0});
    CHECK(texel_of(box.image(name), 1, 0) == Texel{240, 15, 7, 255});
  }
  CHECK(texel_of(box.image("out/wall.png"), 2, 4) == Texel{255, 0, 7});
  CHECK(texel_of(box.image("out/wall_glow.png"), 2, 4) == Texel{255, 0, 7});
  CHECK(texel_of(box.image("out/wall_glow.png"), 0, 0) == Texel{0, 0, 0});
  CHECK(texel_of(box.image("out/fence_glow.png"), 1, 0) == Texel{240, 15, 7});
  CHECK(texel_of(box.image("out/fence_glow.png"), 2, 4) == Texel{0, 0, 0});
  CHECK(mean_of(box.image("out/hl_glow.png"), 0) == 0);
}

TEST_CASE("legacy textures: commands and manifests look into packs") {
  const Sandbox box;
  const Bytes vtf = labelled_vtf({.width = 4, .height = 4});
  const Bytes map = with_embedded_zip(source_map(test_room()), zip_archive({{"m/c.vtf", vtf}}));
  box.write("a.pk3", zip_archive({{"t/a.vtf", vtf},
                                  {"t/sub/b.vtf", vtf},
                                  {"../up.vtf", vtf},
                                  {"broken.vtf", "?"},
                                  {"a.bsp.bz2", pack_bzip2(map)}}));
  CHECK(box.run("kiln-texture a.pk3/ -o all").status == 1);
  CHECK(box.image("all/t/sub/b.ktx2").width() == 4);
  box.write("kiln.json", R"({"version": 1, "jobs": [{"tool": "texture", "output": "{stem}.png",
    "inputs": ["a.pk3/T/**/*.vtf", "a.pk3/a.bsp.bz2/a.bsp/**/*.vtf"]}]})");
  box.must_run("kiln-build kiln.json; kiln-lightmap a.pk3/a.bsp.bz2/a.bsp -o maps");
  for (const char* name : {"baked/a.png", "baked/b.png", "baked/c.png", "maps/a/map.glb"}) {
    CHECK(std::filesystem::exists(box / name));
  }

  const Outcome inspected = box.must_run("kiln-inspect a.pk3 a.pk3/a.bsp.bz2/a.bsp --json");
  const Json stats = inspected.job().at("stats");
  CHECK(stats.at("format").string() == "zip");
  CHECK(stats.at("extensions").dump() == R"({"bz2":1,"vtf":3})");
  CHECK(stats.at("bytes").integer() == std::ssize(box.bytes("a.pk3")));
  CHECK(contains(inspected.err, "a.pk3: skipped '../up.vtf'"));
  CHECK(inspected.job(1).at("stats").at("embedded_files").integer() == 1);
}

TEST_CASE("legacy textures: the real ones are read") {
  REQUIRE_CORPUS();
  const Sandbox box;
  const Json report = Json::parse(
      box.must_run("cd $CORPUS/maps; kiln-inspect --json packs/fence.wad/ packs/hlwad.wad/ "
                   "quake1/slipgate_test.bsp/ "
                   "goldsrc/hl_model.bsp/ source/csgo_unlit.bsp/ source/l4d2_unlit.bsp/ "
                   "source/strata_lobby.bsp/ source/x360_shack.360.bsp/")
          .out);
  size_t cubes = 0;
  size_t with_holes = 0;
  for (const Json& job : report.at("jobs").array()) {
    const std::string stats = job.at("stats").dump();
    cubes += contains(stats, R"("shape":"cube","width":32,"height":32,"images":6)") ? 1 : 0;
    with_holes += contains(stats, R"("name":"{)") && !contains(stats, R"("holes":0)") ? 1 : 0;
  }
  CHECK(report.at("jobs").array().size() == 42);
  CHECK(cubes == 8);
  CHECK(with_holes > 0);
}

}  // namespace kiln::test
