#include <random>

#include "kiln/formats/archives/archive_source.hpp"
#include "kiln/formats/bsp/read_map.hpp"
#include "kiln/formats/bytes/byte_reader.hpp"
#include "kiln/lightmap/atlas.hpp"
#include "kiln/tests/samples/archives.hpp"
#include "kiln/tests/samples/map_parts.hpp"
#include "kiln/tests/support/baked_map.hpp"
#include "kiln/tests/support/sandbox.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

using samples::pack_lzma;
using samples::QuakeVariant;
using samples::titanfall_map;

const samples::MapScene room = samples::test_room();

bsp::LitMap read_room(ByteView bytes) {
  FileReader files(disk());
  return bsp::read_map({bytes, "nowhere/maps/room.bsp", files});
}

std::string map_error(const Bytes& bytes) {
  return error_of([&] { read_room(bytes); });
}

Bytes with(Bytes bytes, size_t offset, int32_t value) {
  std::ranges::copy(bytes_of(std::array{value}), &bytes.at(offset));
  return bytes;
}

size_t word_at(const Bytes& bytes, size_t offset) {
  return ByteReader(bytes, "the map").at<uint32_t>(offset);
}

Bytes quake3_room() { return quake3_map(room, "IBSP", {quake3_page(room, 128)}); }

/// Each layer as name:width:first byte.
std::string summary_of(const lightmap::Page& page) {
  std::string text;
  for (const auto& [name, encoding, image] : page.layers) {
    text += fmt::format("{}:{}:{} ", name, image.width(), image.bytes()[0]);
  }
  return text;
}

}  // namespace

TEST_CASE("bsp: the length of a Titanfall lump decides its layers") {
  const auto second_page = [](int version, size_t bytes_per_luxel) {
    const bsp::LitMap map = read_room(titanfall_map(version, bytes_per_luxel));
    CHECK(map.warnings.empty());
    CHECK_FALSE(map.mesh);
    return summary_of(map.lighting.pages.at(1));
  };
  CHECK(second_page(37, 0) == "sky_a:4:64 sky_b:4:72 ");
  CHECK(second_page(29, 4) == "sky_a:4:64 sky_b:4:72 rtl_a:4:32 ");
  CHECK(second_page(37, 8) == "sky_a:4:64 sky_b:4:72 rtl_a:4:64 rtl_b:4:72 ");
  CHECK(second_page(37, 9) == "sky_a:4:64 sky_b:4:72 rtl_a:4:72 rtl_b:4:80 rtl_c:2:88 ");
  CHECK(contains(read_room(titanfall_map(37, 5)).warnings.at(0), "may be misread"));
  CHECK(contains(map_error(titanfall_map(37, 3)), "lump 0x69"));
}

TEST_CASE("bsp: a file beside a Titanfall map takes the place of its lump") {
  const Sandbox box;
  const Bytes map = with(titanfall_map(37, 0), 16 + 16 * 0x62, 1 << 30);
  CHECK(contains(map_error(map), "room.bsp.0062.bsp_lump"));
  box.write("mp.bsp.0062.BSP_LUMP", Bytes(320, 7));
  FileReader files(disk());
  CHECK(summary_of(bsp::read_map({map, box / "mp.bsp", files}).lighting.pages.at(0)) ==
        "sky_a:8:7 sky_b:8:7 ");
  CHECK(files.record().files.size() == 1);
}

TEST_CASE("bsp: a Titanfall map whose pages were never filled has no lighting") {
  const bsp::LitMap map = read_room(with(titanfall_map(37, 0), 16 + 16 * 0x62 + 4, 0));
  CHECK(map.lighting.is_empty());
  CHECK(map.sets.empty());
  CHECK(contains(map_error(with(titanfall_map(37, 8), 16 + 16 * 0x62 + 4, 0)), "lump 0x62"));
}

TEST_CASE("bsp: a Titanfall map that ends in its directory is told how long that is") {
  Bytes map = titanfall_map(37, 0);
  map.resize(500);
  CHECK(contains(map_error(map), "it has 500 bytes, but needs 2064"));
}

TEST_CASE("bsp: a lit file must fit a map whose own lighting lump is empty") {
  const Sandbox box;
  const auto read_with_lit = [&](const Bytes& map, const Bytes& lit) {
    box.write("room.lit", lit);
    FileReader files(disk());
    return bsp::read_map({with(map, 4 + 8 * 8 + 4, 0), box / "room.bsp", files});
  };
  const Bytes lit = lit_file(room, false);
  const Bytes stale(lit.begin(), lit.end() - 30);

  const bsp::LitMap unlit = read_with_lit(quake_map(room, QuakeVariant::quake), stale);
  CHECK(unlit.lighting.is_empty());
  CHECK(contains(unlit.warnings.at(0), "is ignored"));

  const Bytes colored = quake_map(room, QuakeVariant::quake, {"RGBLIGHTING"});
  CHECK(read_with_lit(colored, stale).lighting.origin == "BSPX lump RGBLIGHTING");
  CHECK(read_with_lit(colored, lit).lighting.origin == "room.lit");
}

TEST_CASE("bsp: the names of BSPX lumps are reported as UTF-8") {
  Bytes map = quake_map(room, QuakeVariant::quake, {"LIGHTINGDIR"});
  map.at(text_of(map).rfind("LIGHTINGDIR")) = 0xC9;
  CHECK(read_room(map).features == std::vector<std::string>{"bspx:\u00C9IGHTINGDIR"});
}

TEST_CASE("bsp: no byte in a texture's name fails a map") {
  samples::MapScene scene = room;
  scene.faces.front().material = "gr\x81n";
  for (const Bytes& map :
       {quake_map(scene, QuakeVariant::quake), quake_map(scene, QuakeVariant::quake2),
        quake3_map(scene, "IBSP", {quake3_page(scene, 128)}), source_map(scene)}) {
    const Sandbox box;
    box.write("room.bsp", map);
    box.must_run("kiln-lightmap room.bsp -o out");
    CHECK(contains(box.text("out/room/map.glb"), "grün"));
  }
}

TEST_CASE("bsp: tiling overrules the lumps that hint at the year of a CS:O2 map") {
  const size_t lump_61 = 8 + 16 * 61;
  const Bytes late = source_map(room, {.version = 100, .has_four_images = true});
  CHECK(read_room(with(late, lump_61 + 4, 0)).variant == "cso2-2018");

  // With every face bumped, both layouts tile, and only the lumps can tell.
  samples::MapScene bumped = room;
  for (samples::MapFace& face : bumped.faces) face.is_bumped = true;
  CHECK(read_room(source_map(bumped, {.version = 100, .has_four_images = true})).variant ==
        "cso2-2018");
  CHECK(read_room(source_map(bumped, {.version = 100})).variant == "cso2");
}

TEST_CASE("bsp: what points outside the file is named") {
  const Bytes source = source_map(room);
  const size_t face_2 = word_at(source, 8 + 16 * 58) + 2 * 56;
  CHECK(map_error(with(source, 8 + 16 * 53 + 4, 1 << 20))
            .starts_with("invalid: lump 53 (HDR lighting) lies"));
  CHECK(map_error(with(source, 8 + 16 * 20 + 4, -1)).starts_with("invalid: lump 20 lies"));
  CHECK(
      map_error(with(source, face_2 + 20, 1 << 20)).starts_with("invalid: face 2: its luxels lie"));
  CHECK(map_error(with(source, face_2 + 36, INT32_MAX))
            .starts_with("invalid: face 2: its lightmap cannot"));
  CHECK(contains(map_error(with(source, face_2 + 4, 9999)),
                 "face 2: it points to 4 records from 9999, outside lump 13"));

  CHECK(map_error(with(titanfall_map(37, 0), 16 + 16 * 3 + 4, 1 << 20))
            .starts_with("invalid: lump 0x3 has no file "));

  const Bytes quake = quake_map(room, QuakeVariant::quake);
  CHECK(map_error(with(quake, word_at(quake, 4 + 8 * 7) + 20 + 16, 1 << 20))
            .starts_with("invalid: face 1: "));
  CHECK(contains(map_error(with(quake, 4 + 8 * 7 + 4, 30)), "lump 7 (faces) has 30 bytes"));

  const Bytes quake3 = quake3_room();
  const size_t surface_1 = word_at(quake3, 8 + 8 * 13) + 104;
  CHECK(contains(map_error(with(quake3, surface_1 + 28, 1)),
                 "face 1: it points to record 1, outside lump 14"));
  CHECK(contains(map_error(with(quake3, word_at(quake3, 8 + 8 * 11), 7)),
                 "face 1: it points to vertex 7"));
  CHECK(contains(map_error(with(quake3, surface_1 - 8, 5)), "face 0: a patch cannot be 5x3"));
}

TEST_CASE("bsp: an unknown version is refused by its number") {
  for (const Bytes& map : {with(source_map(room), 4, 47), with(titanfall_map(37, 0), 4, 47),
                           with(quake_map(room, QuakeVariant::quake), 0, 47),
                           with(quake_map(room, QuakeVariant::qbism), 4, 47),
                           with(quake3_map(room, "RBSP", {}), 4, 47)}) {
    CHECK(map_error(map).starts_with("unsupported: version 47 of "));
  }
  CHECK(map_error(with(quake3_room(), 4, 59)).starts_with("unsupported: version 59 of "));
  CHECK(map_error(Bytes(99, 'x')) == "unsupported: this is no BSP map of a known family");
}

TEST_CASE("bsp: a packed lump must hold what it declares and at most 1 GiB") {
  const Bytes map = source_map(room, {.pack = pack_lzma});
  const size_t lump = word_at(map, 8 + 16 * 53);
  for (const size_t size_field : {lump + 4, size_t{8 + 16 * 53 + 12}}) {
    CHECK(map_error(with(map, size_field, (1 << 30) + 1)).starts_with("limit: lump 53 "));
  }
  for (const Bytes& damaged :
       {with(map, lump + 4, 1 << 30), with(map, lump + 8, 20), with(map, lump + 12, -1)}) {
    CHECK(map_error(damaged).starts_with("invalid: lump 53 (HDR lighting): the LZMA data"));
  }
  const samples::MapScene large = samples::courtyard(500);
  const Bytes plain = read_room(source_map(large)).lighting.bytes;
  REQUIRE(plain.size() > (1 << 20));
  CHECK((read_room(source_map(large, {.pack = pack_lzma})).lighting.bytes == plain));
}

TEST_CASE("bsp: ranges that do not tile get a warning") {
  const Bytes map = source_map(room, {.version = 21, .shadow_bytes = 1});
  CHECK(read_room(map).warnings.empty());
  CHECK(contains(read_room(with(map, 4, 20)).warnings.at(0), "the variant may be misread"));
}

TEST_CASE("bsp: zeros after the last face's light are padding") {
  const Bytes map = quake_map(room, QuakeVariant::goldsrc);
  const Bytes light = read_room(map).lighting.bytes;
  const auto warnings_with = [&](const Bytes& tail) {
    Bytes longer = with(with(map, 4 + 8 * 8, map.size()), 8 + 8 * 8, light.size() + tail.size());
    samples::append(longer, light);
    samples::append(longer, tail);
    return read_room(longer).warnings.size();
  };
  CHECK(warnings_with(Bytes(819, 0)) == 0);
  CHECK(warnings_with(Bytes(819, 1)) == 1);
  CHECK(warnings_with(Bytes(9000, 0)) == 1);
}

TEST_CASE("bsp: a face whose light was never filled in is not lit") {
  const Bytes map = quake_map(room, QuakeVariant::quake2);
  const size_t sky = word_at(map, 8 + 8 * 6) + 3 * 20;
  const bsp::LitMap lit = read_room(with(with(map, sky + 12, 0), sky + 16, 0));
  CHECK(lit.lighting.faces.size() == 5);
  CHECK(lit.warnings.empty());
}

TEST_CASE("bsp: damage anywhere gives a map or an error that is the file's fault") {
  const std::vector<Bytes> maps{
      source_map(room),
      source_map(room, {.version = 100, .has_four_images = true}),
      source_map(room, {.pack = pack_lzma}),
      quake_map(room, QuakeVariant::quake2),
      quake_map(room, QuakeVariant::bsp2, {"LMSHIFT", "LMOFFSET", "LMSTYLE16", "LIGHTINGDIR"}),
      quake_map(room, QuakeVariant::goldsrc, {"DECOUPLED_LM", "LIGHTING_E5BGR9"}),
      quake3_map(room, "RBSP", {}),
      titanfall_map(37, 9)};
  constexpr std::array values{-1, 0, 1, 3, 0xFFFF, INT32_MAX, INT32_MIN, 0x7F800000, 0x7F000000};
  std::mt19937 random(1);
  for (const Bytes& map : maps) {
    int failures = 0;
    for (size_t offset = 0; offset + 4 <= map.size(); offset += 4) {
      const Bytes damaged = offset % 64 == 60 ? Bytes(map.begin(), map.begin() + offset)
                                              : with(map, offset, values[random() % values.size()]);
      const std::string error = error_of([&] {
        bsp::LitMap lit = read_room(damaged);
        const lightmap::Atlas atlas = build_atlas(lit.lighting, {});
        if (lit.mesh) map_to_pages(lit.lighting, atlas, *lit.mesh);
      });
      if (error.empty()) continue;
      ++failures;
      CAPTURE(offset, error);
      REQUIRE((error.starts_with("invalid") || error.starts_with("unsupported") ||
               error.starts_with("limit")));
    }
    CHECK(failures > 10);
  }
}

}  // namespace kiln::test
