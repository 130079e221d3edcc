#include "kiln/tests/samples/foreign_images.hpp"

#include <glm/geometric.hpp>

#include "kiln/core/convert.hpp"
#include "kiln/ibl/sphere.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/test.hpp"

// DDS, KTX, BMP and EXR in the forms that Kiln reads and never writes.
namespace kiln::test {
namespace {

using namespace samples;
using Values = std::vector<int>;

constexpr std::array<uint32_t, 4> bgr_masks{0xFF0000, 0xFF00, 0xFF};

Values in_bytes(const Image& image) {
  return samples_of(convert(image, image.layout().with(Sample::u8)));
}

Values read_foreign(const Bytes& file) { return in_bytes(decode_texture(file).texture.base()); }

std::string warning_of(const Bytes& file) {
  const Warnings warnings = decode_texture(file).warnings;
  return warnings.empty() ? "" : warnings.front();
}

std::string refusal_of(const Bytes& file) {
  return error_of([&] { decode_texture(file); });
}

Bytes counting(size_t count) {
  Bytes bytes(count);
  for (size_t i = 0; i < count; ++i) bytes[i] = static_cast<uint8_t>(i);
  return bytes;
}

/// An ASTC block of one opaque gray.
Bytes astc_gray(uint8_t v) {
  return {0xFC, 0xFD, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, v, v, v, v, v, v, 0xFF, 0xFF};
}

ExrChannel flat(std::string name, float value, int sampling = 1) {
  return {std::move(name), [=](int, int) { return value; }, sampling};
}

std::vector<float> first_texel(const Bytes& file) {
  const Image image = decode_texture(file).texture.base();
  return {image.row<float>(0), image.row<float>(0) + image.layout().channel_count()};
}

}  // namespace

TEST_CASE("foreign images: DDS masks describe any layout") {
  CHECK(read_foreign(dds_file({0x40, "", 8, {0xE0, 0x1C, 3}}, {0xE9})) == Values{255, 73, 85});
  CHECK(read_foreign(dds_file({0x20001, "", 8, {0x0F, 0, 0, 0xF0}}, {0x21})) == Values{17, 34});
  CHECK(read_foreign(dds_file({0x20001, "", 8, {0xFF, 0, 0, 0xFF00}}, {7, 9})) == Values{7, 9});
  CHECK(read_foreign(dds_file({0x20000, "", 8, {0xFF000000}}, {77})) == Values{77});
  CHECK(read_foreign(dds_file({0x41, "", 24, {0xFF, 0xFF00, 0xFF0000, 0xFF000000}}, {1, 2, 3})) ==
        Values{1, 2, 3});
  // Only green is wider than a byte.
  const Bytes deep = dds_file({0x40, "", 32, {0xFF, 0xFFFF00, 0xFF000000}}, {0, 1, 0, 0});
  CHECK(decode_texture(deep).texture.base().row<uint16_t>(0)[1] == 1);
  CHECK(first_texel(dds_file({0x40, "", 32, {0xFFFFFFFF}}, {0, 0, 0, 0x40})) == std::vector{2.0F});

  const Bytes by_d3dx =
      dds_file({0x41, "", 32, {0x3FF00000, 0xFFC00, 0x3FF, 0xC0000000}}, {0xFF, 3, 0, 0xC0});
  CHECK(read_foreign(by_d3dx) == Values{255, 0, 0, 255});
  CHECK(contains(warning_of(by_d3dx), "reversed"));
}

TEST_CASE("foreign images: signed channels have zero in the middle") {
  CHECK(read_foreign(dds_file({0x80000, "", 16, {0xFF, 0xFF00}}, {0, 0x7F})) == Values{128, 255});
  CHECK(read_foreign(dds_file({0x80000, "", 32, {0xFF, 0xFF00, 0xFF0000, 0xFF000000}},
                              {0x80, 0x81, 0, 0x7F})) == Values{0, 0, 128, 255});
  CHECK(read_foreign(dds_file({0x40000, "", 16, {0x1F, 0x3E0, 0xFC00}}, {0x0F, 0xFC})) ==
        Values{255, 128, 255});
  CHECK(read_foreign(dds_file({.dxgi = 37}, {0xFF, 0x7F, 0, 0xC0})) == Values{255, 64});
  CHECK(read_foreign(ktx_file({0x1400, 0x8227, 0x8F95}, {0, 0x81, 0, 0})) == Values{128, 0});
  CHECK(read_foreign(ktx2_file(17, {{0x40, 8, 127}, {0x41, 8, 127}}, {0x7F, 0})) ==
        Values{255, 128});
}

TEST_CASE("foreign images: DXGI's typeless and integer and video formats") {
  CHECK(read_foreign(dds_file({.dxgi = 90}, {1, 2, 3, 4})) == Values{3, 2, 1, 4});
  CHECK(read_foreign(dds_file({.dxgi = 48}, {1, 2})) == Values{1, 2});
  CHECK(contains(warning_of(dds_file({.dxgi = 53}, {1, 2})), "typeless"));
  CHECK(read_foreign(dds_file({.dxgi = 62}, {37})) == Values{37});
  CHECK(contains(warning_of(dds_file({.dxgi = 62}, {37})), "integers"));
  CHECK(first_texel(dds_file({.dxgi = 43}, {0xFD, 0xFF, 0xFF, 0xFF})) == std::vector{-3.0F});
  CHECK(read_foreign(dds_file({.dxgi = 66, .width = 3}, {0xA0})) == Values{255, 0, 255});
  CHECK(read_foreign(dds_file({.dxgi = 68, .width = 3}, counting(8))) ==
        Values{0, 1, 2, 0, 3, 2, 4, 5, 6});
  CHECK(read_foreign(dds_file({.dxgi = 191}, {0x21, 0x43})) == Values{68, 51, 34, 17});
  // White and black, and then BT.601's red.
  CHECK(read_foreign(dds_file({4, "YUY2", 0, {}, 0, 0, 2}, {235, 128, 16, 128})) ==
        Values{255, 255, 255, 0, 0, 0});
  CHECK(read_foreign(dds_file({.dxgi = 100}, {240, 90, 81, 9})) == Values{254, 0, 0, 9});
  CHECK(read_foreign(dds_file({.dxgi = 154}, astc_gray(40))) == Values{40, 40, 40, 255});
}

TEST_CASE("foreign images: a DDS may have a palette or a swizzle or a bare FourCC") {
  Bytes indexed(1024);
  std::ranges::copy(Bytes{200, 100, 20, 0}, &indexed[8]);
  indexed.insert(indexed.end(), {2, 99});
  CHECK(read_foreign(dds_file({0x21, "", 16, {0, 0, 0, 0xFF00}}, indexed)) ==
        Values{200, 100, 20, 99});
  indexed.pop_back();
  CHECK(read_foreign(dds_file({0x20, "", 8}, indexed)) == Values{200, 100, 20});
  indexed[11] = 50;
  CHECK(read_foreign(dds_file({0x20, "", 8}, indexed)) == Values{200, 100, 20, 50});

  const Bytes block{77, 77, 0, 0, 0, 0, 0, 0, 0x1F, 0, 0x1F, 0, 0, 0, 0, 0};
  CHECK(read_foreign(dds_file({0, "DXT5"}, block)) == Values{0, 0, 255, 77});
  CHECK(read_foreign(dds_file({4, "RXGB"}, block)) == Values{77, 0, 255});
  CHECK(read_foreign(dds_file({4, "RxBG"}, block)) == Values{0, 77, 255});
  CHECK(read_foreign(dds_file({4, "xGxR"}, block)) == Values{77, 0});
  CHECK(read_foreign(dds_file({4, "\x15"}, {1, 2, 3, 4})) == Values{3, 2, 1, 4});
}

TEST_CASE("foreign images: a DDS that calls itself opaque has no alpha") {
  CHECK(read_foreign(dds_file({.dxgi = 28, .alpha_mode = 3}, {200, 100, 50, 0})) ==
        Values{200, 100, 50});
  CHECK(read_foreign(dds_file({.dxgi = 28, .alpha_mode = 0x13}, {200, 100, 50, 0})) ==
        Values{200, 100, 50});
  CHECK(read_foreign(dds_file({.dxgi = 28, .alpha_mode = 1}, {200, 100, 50, 0})) ==
        Values{200, 100, 50, 0});
}

TEST_CASE("foreign images: the size of a DDS tells whether its rows are padded") {
  const auto second_row = [](uint32_t pitch, uint32_t levels, size_t bytes) {
    const DdsFile file{0x40, "", 24, bgr_masks, 0, 0, 3, 2, pitch, levels};
    return decode_texture(dds_file(file, counting(bytes))).texture.base().row(1)[2];
  };
  CHECK(second_row(12, 1, 24) == 12);
  CHECK(second_row(0, 1, 24) == 12);
  CHECK(second_row(12, 2, 28) == 12);
  CHECK(second_row(12, 1, 40) == 12);
  CHECK(second_row(11, 1, 22) == 11);
  CHECK(second_row(16, 2, 48) == 16);
  // A pitch that is stated and not kept to.
  CHECK(second_row(12, 1, 18) == 9);
  CHECK(second_row(12, 2, 21) == 9);
  CHECK(second_row(18, 1, 20) == 9);
}

TEST_CASE("foreign images: a DDS may end after any whole level") {
  DdsFile file{.dxgi = 61, .width = 4, .height = 4, .levels = 3};
  const auto levels_in = [&](size_t bytes) {
    return decode_texture(dds_file(file, counting(bytes))).texture.levels;
  };
  CHECK(levels_in(16).size() == 1);
  CHECK(levels_in(19).size() == 1);
  CHECK(levels_in(20).size() == 2);
  CHECK(warning_of(dds_file(file, counting(20))) == "it ends after 2 of its 3 levels");
  CHECK(warning_of(dds_file(file, counting(21))).empty());
  CHECK(contains(error_of([&] { levels_in(15); }), "truncated"));

  file.is_cube = true;
  CHECK(levels_in(6 * 16).at(0).at(5).row(0)[0] == 5 * 16);
  CHECK(levels_in(5 * 21 + 17).at(0).at(5).row(0)[0] == 5 * 21);
  CHECK(contains(error_of([&] { levels_in(5 * 21 + 3); }), "truncated"));
}

TEST_CASE("foreign images: what Kiln cannot read is not called damaged") {
  const DdsFile six_cubes{.dxgi = 61, .layers = 6, .is_cube = true};
  CHECK(refusal_of(dds_file(six_cubes, counting(6))).empty());
  for (const Bytes& file :
       {dds_file(six_cubes, counting(36)), dds_file({.dxgi = 103}, counting(8)),
        dds_file({4, "CTX1"}, counting(8)), ktx_file({0, 0, 0x8C00}, counting(32)),
        ktx2_file(110, {{0, 64, 1}}, counting(8)), bmp_file({1, 3}, counting(8)),
        exr_file({.compression = 99}, {flat("Y", 1)})}) {
    CAPTURE(refusal_of(file));
    CHECK(refusal_of(file).starts_with("unsupported"));
  }
}

TEST_CASE("foreign images: a KTX's texels go by its format and type") {
  constexpr uint32_t byte = 0x1401, rgb = 0x1907, rgba = 0x1908, bgra = 0x80E1;
  CHECK(read_foreign(ktx_file({byte, 0x1909, 0x8040}, {77, 0, 0, 0})) == Values{77});
  CHECK(read_foreign(ktx_file({byte, 0x190A, 0x190A}, {77, 9, 0, 0})) == Values{77, 9});
  CHECK(read_foreign(ktx_file({byte, rgba, 0x8051, 2}, counting(8))) ==
        Values{0, 1, 2, 3, 4, 5, 6, 7});
  CHECK(read_foreign(ktx_file({0x8363, rgb, rgb}, {0, 0xFC, 0, 0})) == Values{255, 130, 0});
  CHECK(read_foreign(ktx_file({0x8033, rgba, 0x8056}, {0x34, 0x12, 0, 0})) ==
        Values{17, 34, 51, 68});
  CHECK(read_foreign(ktx_file({0x8034, rgba, 0x8057}, {0x3F, 0, 0, 0})) == Values{0, 0, 255, 255});
  CHECK(read_foreign(ktx_file({0x8366, bgra, 0x8057}, {0x1F, 0, 0, 0})) == Values{0, 0, 255, 0});
  CHECK(read_foreign(ktx_file({0x8363, rgb, rgb, 1, 1, 2, std::endian::big}, {0xFC, 0, 0, 0})) ==
        Values{255, 130, 0});
  CHECK(first_texel(ktx_file({0x8D61, 0x1909, 0x1909}, {0, 0x40, 0, 0})) == std::vector{2.0F});
  CHECK(read_foreign(ktx_file({byte, 0x1909, 0x1909, 1, 2}, {1, 2})) == Values{1, 2});
  CHECK(read_foreign(ktx_file({byte, 0x1909, 0x1909, 1, 2}, counting(8))) == Values{0, 4});
  Bytes faceless = ktx_file({byte, 0x1909, 0x1909}, {77, 0, 0, 0});
  faceless[52] = 0;
  CHECK(read_foreign(faceless) == Values{77});
  const Bytes tagged = ktx_file({byte, 0x1909, 0x8C47}, counting(4));
  CHECK(decode_texture(tagged).texture.base().layout().content == Content::srgb_color);
}

TEST_CASE("foreign images: a KTX may pad its levels and not its rows") {
  // Luminance of 5x3 and 2x1. The size that is stated for level 0 may count its padding.
  const auto [stated, stored] = GENERATE(table<uint8_t, size_t>({{15, 15}, {15, 16}, {16, 16}}));
  CAPTURE(stated, stored);
  Bytes file = ktx_file({0x1401, 0x1909, 0x1909, 5, 3}, counting(stored));
  file[56] = 2;
  file[64] = stated;
  file.insert(file.end(), {static_cast<uint8_t>(stated == 16 ? 4 : 2), 0, 0, 0, 70, 80});
  if (stored == 16) file.insert(file.end(), {0, 0});
  const Texture texture = decode_texture(file).texture;
  CHECK(texture.base().row(2)[4] == 14);
  CHECK(in_bytes(texture.levels.at(1).front()) == Values{70, 80});
}

TEST_CASE("foreign images: a KTX2's descriptor spells what has no name") {
  CHECK(read_foreign(ktx2_file(2, {{15, 4}, {2, 4}, {1, 4}, {0, 4}}, {0x34, 0x12})) ==
        Values{17, 34, 51, 68});
  CHECK(read_foreign(ktx2_file(6, {{15, 1, 1}, {2, 5}, {1, 5}, {0, 5}}, {0x3F, 0})) ==
        Values{0, 0, 255, 255});
  CHECK(read_foreign(ktx2_file(84, {{0, 16}, {1, 16}, {2, 16}}, {1, 1, 2, 2, 3, 3})) ==
        Values{1, 2, 3});
  CHECK(contains(warning_of(ktx2_file(13, {{0, 8, 1}}, {5})), "integers"));
}

TEST_CASE("foreign images: ASTC blocks of every size cover their own texels") {
  const std::vector<std::pair<uint32_t, uint32_t>> sizes{
      {4, 4}, {5, 4},  {5, 5},  {6, 5},  {6, 6},   {8, 5},   {8, 6},
      {8, 8}, {10, 5}, {10, 6}, {10, 8}, {10, 10}, {12, 10}, {12, 12}};
  Bytes blocks;
  for (const uint8_t gray : {10, 20, 30, 40})
    std::ranges::copy(astc_gray(gray), std::back_inserter(blocks));
  for (uint32_t i = 0; i < sizes.size(); ++i) {
    const auto [width, height] = sizes[i];
    const DecodedTexture decoded =
        decode_texture(ktx_file({0, 0, 0x93B0 + i, width + 1, height + 1}, blocks));
    const Image& image = decoded.texture.base();
    CHECK(decoded.pixel_format == fmt::format("astc{}x{}", width, height));
    CHECK(texel_of(image, image.width() - 2, image.height() - 2)[0] == 10);
    CHECK(texel_of(image, image.width() - 1, image.height() - 1)[0] == 40);
  }
}

TEST_CASE("foreign images: a BMP's masks count wherever they lie") {
  const std::vector<uint32_t> masks{0xFF00, 0xFF, 0xFF000000, 0xFF0000};
  const Bytes texel{100, 200, 128, 20};
  CHECK(read_foreign(bmp_file({32, 3, 1, 1, 108, masks}, texel)) == Values{200, 100, 20, 128});
  CHECK(read_foreign(bmp_file({32, 6, 1, 1, 40, masks}, texel)) == Values{200, 100, 20, 128});
  CHECK(read_foreign(bmp_file({32, 3, 1, 1, 40, {0xFF00, 0xFF, 0xFF000000}}, texel)) ==
        Values{200, 100, 20});
  CHECK(read_foreign(bmp_file({16, 3, 1, 1, 40, {0xF800, 0x7E0, 0x1F}}, {0, 0xFC, 0, 0})) ==
        Values{255, 130, 0});
  CHECK(read_foreign(bmp_file({16, 3, 1, 1, 40, {0xFF, 0xFF00, 0}}, {1, 2, 0, 0})) ==
        Values{1, 2, 0});
  CHECK(read_foreign(bmp_file({16}, {0, 0xFC, 0, 0})) == Values{255, 0, 0});
  CHECK(read_foreign(bmp_file({32}, {1, 2, 3, 0})) == Values{3, 2, 1});
  CHECK(read_foreign(bmp_file({24, 0, 1, 2}, counting(8))) == Values{6, 5, 4, 2, 1, 0});
  CHECK(read_foreign(bmp_file({24, 0, 1, -2}, counting(8))) == Values{2, 1, 0, 6, 5, 4});
  CHECK(first_texel(bmp_file({64}, {0, 0x40, 0, 0x10, 0, 0, 0, 0x20})) ==
        std::vector{0.0F, 0.5F, 2.0F, 1.0F});
}

TEST_CASE("foreign images: BMP palettes and runs") {
  const Bytes grays{5, 5, 5, 0, 10, 10, 10, 0, 20, 20, 20, 0};
  CHECK(read_foreign(bmp_file({1, 0, 2, 1, 12, {}, counting(6)}, {0x40, 0, 0, 0})) ==
        Values{2, 1, 0, 5, 4, 3});
  CHECK(read_foreign(bmp_file({2, 0, 3, 1, 64, {}, grays}, {0x90, 0, 0, 0})) ==
        Values{20, 20, 20, 10, 10, 10, 5, 5, 5});
  CHECK(contains(warning_of(bmp_file({8, 0, 1, 1, 40, {}, grays}, {3, 0, 0, 0})), "palette lacks"));
  // A run, the row's end, three as they are, a jump of one, and a run past the edge.
  const Bytes runs{5, 1, 0, 0, 0, 3, 2, 1, 2, 0, 0, 2, 1, 0, 9, 2, 0, 1};
  CHECK(read_foreign(bmp_file({8, 1, 5, 2, 40, {}, grays}, runs)) ==
        Values{20, 10, 20, 5, 20, 10, 10, 10, 10, 10});
  CHECK(read_foreign(bmp_file({4, 2, 6, 1, 40, {}, grays}, {3, 0x12, 0, 3, 0x02, 0x10})) ==
        Values{10, 10, 10, 20, 20, 20, 10, 10, 10, 5, 5, 5, 20, 20, 20, 10, 10, 10});
  CHECK(read_foreign(bmp_file({24, 4, 2, 1, 64}, {2, 1, 2, 3, 0, 1})) == Values{3, 2, 1, 3, 2, 1});
  CHECK(contains(refusal_of(bmp_file({8, 1, 5, 2, 40, {}, grays}, {5, 1, 0, 0})), "truncated"));
  const Bytes png = encode(Texture(image_of(1, 1, {}, {1, 2, 3, 4})), {Container::png});
  CHECK(read_foreign(bmp_file({0, 5}, png)) == Values{1, 2, 3, 4});
}

TEST_CASE("foreign images: an EXR's picture is found by the names of its channels") {
  const auto chosen = [](std::initializer_list<const char*> names) {
    std::vector<ExrChannel> channels;
    for (const char* name : names)
      channels.push_back(flat(name, static_cast<float>(channels.size() + 1)));
    const std::vector<float> texel = first_texel(exr_file({}, channels));
    return Values(texel.begin(), texel.end());
  };
  CHECK(chosen({"right.Y", "Y"}) == Values{2});
  CHECK(chosen({"left.R", "left.G", "left.B", "R", "G", "B", "Z"}) == Values{4, 5, 6});
  CHECK(chosen({"V.AO.R", "V.AO.G", "V.AO.B", "V.Combined.R", "V.Combined.G", "V.Combined.B",
                "V.Combined.A", "Z"}) == Values{4, 5, 6, 7});
  CHECK(chosen({"red", "green", "blue", "alpha"}) == Values{1, 2, 3, 4});
  CHECK(chosen({"Y", "Z", "A"}) == Values{1, 3});
  CHECK(chosen({"N.X", "N.Y", "N.Z"}) == Values{1, 2, 3});
  CHECK(chosen({"R", "G"}) == Values{1, 2});
  CHECK(chosen({"R", "B"}) == Values{1, 0, 2});
  CHECK(chosen({"height"}) == Values{1});
  CHECK(chosen({"A"}) == Values{1});
  CHECK(warning_of(exr_file({}, {flat("Y", 1), flat("right.Y", 2)})) ==
        "of its 2 channels, Kiln reads only Y");
  CHECK(contains(warning_of(exr_file({}, {flat("p", 1), flat("q", 2)})), "read as p and q"));
  const ExrFile xyz{.chromaticities = {1, 0, 0, 1, 0, 0, 0.33F, 0.33F}};
  CHECK(
      contains(warning_of(exr_file(xyz, {flat("R", 1), flat("G", 1), flat("B", 1)})), "primaries"));
}

TEST_CASE("foreign images: an EXR's luminance and chroma give its colour") {
  const int sampling = GENERATE(1, 2, 4);
  const float y = 0.2126F * 1 + 0.7152F * 0.5F + 0.0722F * 0.25F;
  const Bytes file = exr_file(
      {8, 4}, {flat("Y", y), flat("RY", 1 / y - 1, sampling), flat("BY", 0.25F / y - 1, sampling)});
  CHECK(max_difference(decode_texture(file).texture.base(),
                       solid_image(8, 4, radiance_layout, {1, 0.5, 0.25})) < 0.003);
  CHECK(warning_of(file).empty());
}

TEST_CASE("foreign images: OpenEXR's cube becomes a GPU's") {
  constexpr int side = 16;
  // From the drawing in ImfEnvmap.h: each face's centre, right and up.
  const std::array<glm::mat3, 6> faces{{{1, 0, 0, 0, 0, 1, 0, 1, 0},
                                        {-1, 0, 0, 0, 0, -1, 0, 1, 0},
                                        {0, 1, 0, 1, 0, 0, 0, 0, 1},
                                        {0, -1, 0, 1, 0, 0, 0, 0, -1},
                                        {0, 0, 1, -1, 0, 0, 0, 1, 0},
                                        {0, 0, -1, 1, 0, 0, 0, 1, 0}}};
  std::vector<ExrChannel> channels;
  channels.reserve(3);
  for (int c = 0; c < 3; ++c) {
    channels.push_back({{"RGB"[c]}, [=](int x, int y) {
                          const glm::vec3 at(1, 2.0 * x / (side - 1) - 1,
                                             1 - 2.0 * (y % side) / (side - 1));
                          return glm::normalize(faces[y / side] * at)[c];
                        }});
  }
  const Texture cube = decode_texture(exr_file({side, 6 * side, true}, channels)).texture;
  REQUIRE(cube.shape == Shape::cube);
  const Environment sky{SphereGrid::of(Projection::cube, side), cube.levels[0]};
  double worst = 0;
  for_each_texel(sky.grid, [&](const Texel& at) {
    worst = std::max(worst, glm::distance(glm::dvec3(sky[at]), sky.grid.centre(at)));
  });
  CHECK(worst < 0.006);
  CHECK(decode_texture(exr_file({side, 6 * side}, channels)).texture.shape == Shape::flat);
}

}  // namespace kiln::test
