#include <libdeflate.h>

#include <numeric>

#include "kiln/formats/archives/zip_writer.hpp"
#include "kiln/formats/bytes/byte_reader.hpp"
#include "kiln/formats/oiio/oiio.hpp"
#include "kiln/tests/samples/archives.hpp"
#include "kiln/tests/samples/map_parts.hpp"
#include "kiln/tests/samples/meshes.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/models.hpp"
#include "kiln/tests/support/test.hpp"

// The rows of docs/limits.md. Each input would take gigabytes or minutes if Kiln began on it.
namespace kiln::test {
namespace {

using samples::QuakeVariant;
using samples::Record;

/// The tool must end with that kind of error and those words before either cap stops it.
void check_over_limit(const Sandbox& box, const std::string& command, std::string_view words,
                      const std::string& kind = "limit") {
  // AddressSanitizer would hold on to freed memory, which counts against the cap.
  const Outcome run = box.run("ulimit -t 20; ASAN_OPTIONS=quarantine_size_mb=0 kiln " + command +
                              " --memory 200M --json");
  CAPTURE(command, run.err);
  CHECK(run.status == (kind == "usage" ? 2 : 1));
  CHECK(contains(run.err, words));
  CHECK(box.files("out").empty());
  if (run.status == 1) CHECK(run.job().at("error").at("kind").string() == kind);
}

template <class Number = uint32_t>
Bytes with(Bytes file, size_t offset, std::initializer_list<Number> numbers) {
  std::ranges::copy(bytes_of(std::vector(numbers)), &file.at(offset));
  return file;
}

Bytes small_picture(Container container) {
  return encode(Texture(noise_image(64, 64, {Channels::rgba})), {container});
}

Bytes png_declaring(uint32_t side) {
  const uint32_t stored = __builtin_bswap32(side);
  const Bytes file = with(small_picture(Container::png), 16, {stored, stored});
  return with(file, 29, {__builtin_bswap32(libdeflate_crc32(0, &file[12], 17))});
}

Bytes jpeg_declaring(uint16_t side) {
  MemorySink sink;
  oiio().encode(noise_image(64, 64, {Channels::rgb}), {Channels::rgb}, "jpeg", sink);
  const size_t frame = text_of(sink.bytes()).find("\xFF\xC0");
  const uint16_t stored = __builtin_bswap16(side);
  return with<uint16_t>(std::move(sink).take(), frame + 5, {stored, stored});
}

Bytes tga_declaring(uint16_t side) {
  Bytes file;
  Record(file, 18).put<uint8_t>(2, 10).put<uint16_t>(12, side, side).put<uint8_t>(16, 32, 8);
  return file;
}

std::string radiance_declaring(int side) {
  return fmt::format("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {0} +X {0}\n", side);
}

/// The rest is zeros, and takes no room on the disk.
void write_sparse(const Sandbox& box, const Path& name, ByteView start, uint64_t size) {
  box.write(name, start);
  resize_file(box / name, size);
}

uint32_t word_at(const Bytes& file, size_t offset) {
  return ByteReader(file, "the file").at<uint32_t>(offset);
}

/// A map of one face, now with `count` copies of its record. `entry` is where the directory has the
/// faces' offset and length, and `models` where it has the models'.
Bytes with_repeated_face(Bytes map, size_t entry, uint32_t count, size_t models, size_t range) {
  const Bytes face(&map[word_at(map, entry)], &map[word_at(map, entry)] + word_at(map, entry + 4));
  const auto start = static_cast<uint32_t>(map.size());
  for (uint32_t i = 0; i < count; ++i) samples::append(map, face);
  map = with(map, entry, {start, static_cast<uint32_t>(count * face.size())});
  return with(map, word_at(map, models) + range, {0U, count});
}

samples::MapScene scene_of(samples::MapFace face) {
  face.u = {1, 0, 0};
  face.v = {0, 1, 0};
  return {.faces = {std::move(face)}, .light = [](auto, auto) { return glm::vec3(0.5F); }};
}

Bytes quake_copies(const samples::MapFace& face, uint32_t count) {
  return with_repeated_face(quake_map(scene_of(face), QuakeVariant::bsp2), 4 + 8 * 7, count,
                            4 + 8 * 14, 56);
}

Bytes character_with_clip_of(float seconds) {
  scene::Scene model = samples::character(500);
  model.clips.resize(1);
  model.clips[0].channels[0].times.back() = seconds;
  return samples::glb_of(model);
}

}  // namespace

TEST_CASE("limits: files and images") {
  const Sandbox box;
  write_sparse(box, "long.png", png_declaring(64), (uint64_t{6} << 30) + 1);
  check_over_limit(box, "texture long.png -o out/a.ktx2", "over 6 GiB");

  const Bytes ktx2 = small_picture(Container::ktx2);
  box.write("a.png", png_declaring(16385));
  box.write("a.jpg", jpeg_declaring(16385));
  box.write("a.tga", tga_declaring(16385));
  box.write("a.hdr", radiance_declaring(16385));
  box.write("a.pgm", "P5 16385 16385 255 ");
  box.write("a.dds", with(small_picture(Container::dds), 12, {16385U, 16385U}));
  box.write("a.ktx", with(small_picture(Container::ktx), 36, {16385U, 16385U}));
  box.write("a.ktx2", with(ktx2, 20, {32769U, 1U}));
  for (const char* extension : {"png", "jpg", "tga", "hdr", "pgm", "dds", "ktx", "ktx2"}) {
    check_over_limit(box, fmt::format("texture a.{} -o out/a.ktx2", extension),
                     "32768 a side and 2^28 pixels");
  }
  box.write("layers.ktx2", with(ktx2, 20, {1U, 1U, 0U, 32769U}));
  box.write("volume.ktx2", with(ktx2, 20, {1024U, 1024U, 1025U}));
  check_over_limit(box, "texture layers.ktx2 -o out/a.ktx2", "32768 and 4 GiB");
  check_over_limit(box, "texture volume.ktx2 -o out/a.ktx2", "32768 and 4 GiB");

  box.write("wide.png", Image(16384, 1, {Channels::rgb}));
  check_over_limit(box, "texture wide.png -o out/a.webp", "16383 pixels");
}

TEST_CASE("limits: a picture within them that is cut short costs only what it holds") {
  const Sandbox box;
  // Each is padded, so that its length alone does not give it away.
  write_sparse(box, "a.png", png_declaring(16384), 2 << 20);
  box.write("a.jpg", jpeg_declaring(16384));
  write_sparse(box, "a.tga", tga_declaring(16384), 11 << 20);
  write_sparse(box, "a.hdr", bytes_of(radiance_declaring(16384)), 1 << 20);
  for (const char* extension : {"png", "jpg", "tga", "hdr"}) {
    check_over_limit(box, fmt::format("texture a.{} -o out/a.ktx2", extension), "truncated",
                     "invalid");
  }
}

TEST_CASE("limits: archives") {
  const Sandbox box;
  samples::Members members{{"a.png", "tiny"}};
  members[0].declared_size = (uint64_t{2} << 30) + 1;
  box.write("a.zip", zip_archive(members, {.zip64 = true}));
  box.write("a.7z", seven_zip_archive(members));
  check_over_limit(box, "texture a.zip/a.png -o out/a.ktx2", "over 2 GiB");
  check_over_limit(box, "texture a.7z/a.png -o out/a.ktx2", "over 2 GiB");

  Bytes nest = small_picture(Container::png);
  for (const char* name : {"a.png", "4.zip", "3.zip", "2.zip"})
    nest = samples::zip_archive({{name, nest}});
  box.write("1.zip", nest);
  check_over_limit(box, "texture 1.zip/2.zip/3.zip/4.zip/a.png -o out/a.ktx2", "more than 3 deep");

  Bytes pak;
  Record(pak, 12).text(0, "PACK").put(4, 12, 1 << 30);
  write_sparse(box, "a.pak", pak, 12 + (1 << 30));
  check_over_limit(box, "inspect a.pak", "over 512 MiB");

  constexpr int directory = (256 << 20) + 1;
  Bytes end;
  Record(end, 22).text(0, "PK\5\6").put(12, directory, 0);
  write_sparse(box, "b.zip", bytes_of(std::string_view("PK\1\2")), directory);
  box.write("end", end);
  box.must_run("cat end >>b.zip");
  check_over_limit(box, "inspect b.zip", "over 256 MiB");
}

TEST_CASE("limits: an add-on holds 65534 files") {
  MemorySink sink;
  ZipWriter zip(sink);
  for (int i = 0; i < 65534; ++i) zip.add(std::to_string(i), bytes_of(std::string_view("\x89PNG")));
  CHECK(error_of([&] { zip.add("one more", {}); }).starts_with("limit"));
}

TEST_CASE("limits: maps") {
  const Sandbox box;
  const auto check_map = [&](const Bytes& map, std::string_view words,
                             const std::string& flags = "") {
    box.write("a.bsp", map);
    check_over_limit(box, "lightmap a.bsp -o out " + flags, words);
  };
  const samples::MapFace plain{.size = {64, 64}};
  const Bytes packed = source_map(scene_of(plain), {.pack = samples::pack_lzma});
  check_map(with(packed, word_at(packed, 8 + 16 * 53) + 4, {(1U << 30) + 1}), "the most is 1 GiB");
  check_map(quake_copies({.size = {64, 64}, .t_junctions = 4093}, 1), "the most is 4096");

  // The lump of styles is the file's last, and has them all for its one face.
  Bytes styled = quake_map(scene_of(plain), QuakeVariant::quake, {"LMSTYLE"});
  const size_t styles = styled.size() - 4;
  styled.resize(styles + 65);
  std::iota(&styled[styles], &styled[styles] + 65, 0);
  check_map(with(styled, styles - 4, {65U}), "over 64 styles");

  const samples::MapFace jagged{.size = {64, 64}, .t_junctions = 4000};
  check_map(quake_copies(jagged, 9000), "the most is 2^26");
  check_map(with_repeated_face(source_map(scene_of(jagged)), 8 + 16 * 58, 9000, 8 + 16 * 14, 40),
            "the most is 2^26");
  const Bytes curve = quake3_map(scene_of({.size = {64, 64}, .styles = {}, .dent = 8}), "IBSP", {});
  check_map(with_repeated_face(curve, 8 + 8 * 13, 6000, 8 + 8 * 7, 24), "the most is 2^26",
            "--patch-steps 64");
  check_map(quake_copies({.size = {16000, 16000}}, 4400), "over 4 GiB");
  check_map(quake_copies({.size = {1024, 1024}}, 1), "use --page-size", "--page-size 64");

  samples::MapScene crowded = scene_of(plain);
  crowded.entities = std::string((1 << 18) + 1, '{');
  check_map(source_map(crowded), "over 2^18 entities");
  crowded.entities = "{" + std::string(4 * ((size_t{1} << 20) + 1), '"');
  check_map(source_map(crowded), "over 2^20 keys");

  samples::MapScene covered = scene_of({.u = {1, 0, 0}, .v = {0, 1, 0}, .size = {2032, 2032}});
  covered.light_grid.resize(1);
  const Bytes once = quake3_map(covered, "IBSP", {quake3_page(covered, 128)});
  check_map(with_repeated_face(once, 8 + 8 * 13, 8200, 8 + 8 * 7, 24), "over 2^28 luxels",
            "--guess-direction");
}

TEST_CASE("limits: models") {
  const Sandbox box;
  box.write("day.glb", character_with_clip_of(1e6));
  box.write("hour.glb", character_with_clip_of(3600));
  check_over_limit(box, "crowd day.glb -o out/a.glb", "more than 1 GiB");
  check_over_limit(box, "crowd hour.glb -o out/a.glb --vat out/a.ktx2", "32768 rows");
  box.write("empty.glb", edited_glb(box.bytes("hour.glb"), [](Json& root) {
              const Json& sampler = root.at("animations").at(0).at("samplers").at(0);
              Json::Array accessors = root.at("accessors").array();
              accessors.at(sampler.at("input").integer()) = Json::Object{
                  {"componentType", 5126}, {"type", "SCALAR"}, {"count", (1 << 28) + 1}};
              root["accessors"] = accessors;
            }));
  check_over_limit(box, "crowd empty.glb -o out/a.glb", "2^28");
  check_over_limit(box, "mrm hour.glb -o out/a.glb --levels 101", "1 to 100", "usage");
}

TEST_CASE("limits: a skin has 65535 joints") {
  scene::Scene model = samples::character(500);
  model.meshes[0].joints.resize(65536, model.meshes[0].joints.front());
  CHECK(error_of([&] { samples::glb_of(model); }).starts_with("limit"));
}

TEST_CASE("limits: fog") {
  const Sandbox box;
  check_over_limit(box, "fog -o out/a.ktx2 --size 2049x1x1", "1 to 2048", "usage");
  check_over_limit(box, "fog -o out/a.ktx2 --size 1025", "2^30 voxels", "usage");
  check_over_limit(box, "fog -o out/a.png --size 1024", "16384 pixels and 256 slices", "usage");
}

TEST_CASE("limits: palettes") {
  const Sandbox box;
  box.write("t.png", small_picture(Container::png));
  const auto check_palette = [&](const std::string& name, const std::string& text,
                                 std::string_view words) {
    box.write(name, text);
    check_over_limit(box, "recolor t.png -o out --palette " + name, words);
  };
  check_palette("a.json", std::string(66, '['), "more than 64 deep");
  check_palette("a.cfg", "a = " + std::string(66, '('), "the most is 64");
  check_palette("a.cfg", R"(RootConfigFilename = "a.cfg";)", "more than 8 files");
  std::string doubling = "a = 1;";
  for (int i = 0; i < 16; ++i) doubling += "a += a;";
  doubling += "a += 1;";
  check_palette("a.cfg", doubling, "over 65536 values");

  Json palette = Json::Object{{"version", 1}};
  for (int zone = 0; zone < 17; ++zone) {
    const std::string name = fmt::format("z{}", zone);
    box.write("t_" + name + ".png", solid_image(64, 64, {Channels::gray}, {1}));
    palette["zones"].push_back(Json::parse(fmt::format(
        R"({{"name": "{}", "colors": [{{"id": "a", "hue": 0}}, {{"id": "b", "hue": 9}}]}})",
        name)));
  }
  check_palette("a.json", palette.dump(), "the limit is 100000");
}

}  // namespace kiln::test
