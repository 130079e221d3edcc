#include <map>

#include "kiln/core/convert.hpp"
#include "kiln/core/measure.hpp"
#include "kiln/formats/bytes/byte_reader.hpp"
#include "kiln/formats/oiio/oiio.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/test.hpp"
#include "kiln/texture/mips.hpp"

namespace kiln::test {
namespace {

using Words = std::vector<uint32_t>;

constexpr Layout data{Channels::rgba, Sample::u8, Content::data, Alpha::data};

Words words_at(const Bytes& file, size_t offset, size_t count) {
  ByteReader reader(file, "the file");
  reader.seek(offset);
  Words words(count);
  for (uint32_t& word : words) word = reader.u32();
  return words;
}

Bytes with_words(Bytes file, size_t offset, const Words& words) {
  std::ranges::copy(bytes_of(words), &file.at(offset));
  return file;
}

Words descriptor_of(const Bytes& ktx2) {
  const Words place = words_at(ktx2, 48, 2);
  return words_at(ktx2, place[0], place[1] / 4);
}

Texture smooth_texture(Shape shape, int width, int height, int images, Layout layout) {
  Texture texture;
  texture.shape = shape;
  texture.levels.emplace_back();
  for (int i = 0; i < images; ++i)
    texture.levels[0].push_back(smooth_image(width, height, layout, i));
  return build_mips(std::move(texture), {{Wrap::clamp}});
}

Bytes encode_as(const Texture& texture, Container container, std::string_view format) {
  return encode(texture, {container, &pixel_format(format)});
}

Warnings warnings_of(const Image& image, std::string_view format) {
  MemorySink sink;
  return write_texture(Texture(image), {.format = &pixel_format(format)}, sink);
}

void check_round_trip(const Texture& texture, const EncodeOptions& options) {
  const PixelFormat& format = *options.format;
  const DecodedTexture back = decode_texture(encode(texture, options));
  CHECK(back.texture.shape == texture.shape);
  REQUIRE(back.texture.levels.size() == texture.levels.size());
  // A neighbouring face or slice differs by 0.14 or more.
  double bound = format.is_compressed() ? 0.05 : 0.004;
  if (format.coding == Coding::plain) bound = 1e-7;
  double worst = 0;
  for (size_t level = 0; level < texture.levels.size(); ++level) {
    REQUIRE(back.texture.levels[level].size() == texture.levels[level].size());
    for (size_t i = 0; i < texture.levels[level].size(); ++i) {
      const Image expected = convert(texture.levels[level][i], data.with(format.channels));
      worst = std::max(worst, rms_difference(back.texture.levels[level][i], expected));
    }
  }
  CHECK(worst < bound);
}

}  // namespace

TEST_CASE("gpu: every format and shape survives every container") {
  const Texture texture = GENERATE(
      smooth_texture(Shape::flat, 23, 9, 1, data), smooth_texture(Shape::cube, 10, 10, 6, data),
      smooth_texture(Shape::volume, 7, 6, 9, data), smooth_texture(Shape::array, 5, 3, 2, data));
  for (const std::string& name : writable_format_names()) {
    const PixelFormat* format = &pixel_format(name);
    std::vector<EncodeOptions> ways{{Container::ktx2, format}, {Container::ktx2, format, true}};
    if (!format->is_universal()) ways.push_back({Container::ktx, format});
    for (const DdsHeader header : {DdsHeader::dx10, DdsHeader::legacy}) {
      if (header == DdsHeader::legacy && texture.shape == Shape::array) continue;
      if (dds_can_hold(*format, header)) ways.push_back({Container::dds, format, false, header});
    }
    for (const EncodeOptions& options : ways) {
      INFO(name << " " << name_of(texture.shape) << " way " << &options - ways.data());
      check_round_trip(texture, options);
    }
  }
}

TEST_CASE("gpu: a KTX2 is laid out as its specification says") {
  const Bytes file =
      encode_as(smooth_texture(Shape::flat, 40, 40, 1, {Channels::rgb}), Container::ktx2, "bc1");
  CHECK(words_at(file, 12, 9) == Words{132, 1, 40, 40, 0, 0, 1, 6, 0});
  CHECK(descriptor_of(file) ==
        Words{44, 0, 0x280002, 0x020180, 0x303, 8, 0, 0x3F0000, 0, 0, 0xFFFFFFFF});
  auto end = static_cast<uint32_t>(file.size());
  size_t entry = 80;
  for (const uint32_t size : {800, 200, 72, 32, 8, 8}) {
    end -= size;
    CHECK(words_at(file, entry, 6) == Words{end, 0, size, 0, size, 0});
    entry += 24;
  }
  CHECK(end % 8 == 0);
  using namespace std::string_view_literals;
  CHECK(
      contains(text_of(file), "\x12\0\0\0KTXorientation\0rd\0\0\0\x0F\0\0\0KTXwriter\0Kiln\0\0"sv));
}

TEST_CASE("gpu: descriptors of block formats are Khronos's") {
  constexpr uint32_t all = 0xFFFFFFFF, one = 0x3F800000, minus_one = 0xBF800000;
  // The Vulkan format, the model with primaries and transfer, and each sample without its position.
  const auto described = [](std::string_view format, Layout layout) {
    const Bytes file = encode_as(Texture(smooth_image(4, 4, layout)), Container::ktx2, format);
    const Words descriptor = descriptor_of(file);
    Words words{words_at(file, 12, 1)[0], descriptor[3]};
    for (size_t at = 7; at < descriptor.size(); at += 4) {
      words.insert(words.end(), {descriptor[at], descriptor[at + 2], descriptor[at + 3]});
    }
    return words;
  };
  CHECK(described("bc7", {}) == Words{146, 0x020186, 0x007F0000, 0, all});
  CHECK(described("bc6h", {}) == Words{143, 0x010185, 0x807F0000, 0, one});
  CHECK(described("etc2", {}) == Words{148, 0x0201A1, 0x023F0000, 0, all});
  CHECK(described("etc2a", {}) == Words{152, 0x0201A1, 0x1F3F0000, 0, all, 0x023F0040, 0, all});
  CHECK(described("eac-r", data) == Words{153, 0x0101A1, 0x003F0000, 0, all});
  CHECK(described("eac-rg", data) == Words{155, 0x0101A1, 0x003F0000, 0, all, 0x013F0040, 0, all});
  CHECK(described("astc6x6-hdr", {}) == Words{1000066004, 0x0101A2, 0xC07F0000, minus_one, one});
  CHECK(described("bgra8", data) == Words{44, 0x010101, 0x02070000, 0, 255, 0x01070008, 0, 255,
                                          0x00070010, 0, 255, 0x0F070018, 0, 255});
  CHECK(described("uastc", {}) == Words{0, 0x0201A6, 0x037F0000, 0, all});
  CHECK(described("uastc", {Channels::gray}) == Words{0, 0x0201A6, 0x007F0000, 0, all});
  CHECK(described("uastc", data.with(Channels::gray)) == Words{0, 0x0100A6, 0x047F0000, 0, all});
  CHECK(described("uastc", data.with(Channels::rg)) == Words{0, 0x0100A6, 0x067F0000, 0, all});
}

TEST_CASE("gpu: UASTC comes back with the channels that it uses") {
  for (const Channels channels :
       {Channels::gray, Channels::gray_alpha, Channels::rg, Channels::rgb, Channels::rgba}) {
    const Image image = smooth_image(8, 8, data.with(channels));
    const Image back =
        decode_texture(encode_as(Texture(image), Container::ktx2, "uastc")).texture.base();
    CHECK(back.layout().channels == channels);
    CHECK(rms_difference(back, image) < 0.02);
  }
  const Texture opaque(solid_image(4, 4, {}, {0.1, 0.5, 0.9, 1}));
  CHECK(descriptor_of(encode_as(opaque, Container::ktx2, "uastc"))[7] == 0x007F0000);
}

TEST_CASE("gpu: HDR ASTC keeps bright light, in KTX too, which has no number for it") {
  constexpr Layout light{Channels::rgb, Sample::f32, Content::linear_color};
  const Container container = GENERATE(Container::ktx2, Container::ktx);
  const auto back = [&](const Image& image, std::string_view format = "astc4x4-hdr") {
    const DecodedTexture decoded = decode_texture(encode_as(Texture(image), container, format));
    CHECK(decoded.pixel_format == format);
    return decoded.texture.base();
  };
  const Image ramp = make_image(8, 8, light, [](int x, int, int c) { return 300 + 10 * x + c; });
  CHECK(max_difference(back(ramp), ramp) < 6);
  CHECK(max_difference(back(solid_image(4, 4, light, {-3, 1e9, 40})),
                       solid_image(4, 4, light, {0, 65504, 40})) == 0);
  CHECK(back(smooth_image(8, 8, data), "astc4x4").layout().sample == Sample::u8);
}

TEST_CASE("gpu: what has no alpha stays opaque in every format") {
  const Layout layout = GENERATE(Layout(), data);
  const Image image = convert(noise_image(16, 16, layout.without_alpha()), layout);
  for (const std::string& name : writable_format_names()) {
    CAPTURE(name);
    CHECK(is_opaque(as_stored(image, {.format = &pixel_format(name)})));
  }
}

TEST_CASE("gpu: only colour is tagged sRGB") {
  const std::map<std::string, Words> codes{
      {"rgba8", {43, 37, 29, 28, 0x8C43}},  {"bc1", {132, 131, 72, 71, 0x8C4C}},
      {"bc3", {138, 137, 78, 77, 0x8C4F}},  {"bc7", {146, 145, 99, 98, 0x8E8D}},
      {"bgra8", {50, 44, 91, 87, 0x8C43}},  {"bc6h", {143, 143, 95, 95, 0x8E8F}},
      {"rgba16f", {97, 97, 10, 10, 0x881A}}};
  const Texture color(smooth_image(4, 4, {Channels::rgb}));
  const Texture values(smooth_image(4, 4, data.with(Channels::rgb)));
  for (const auto& [name, expected] : codes) {
    CHECK(Words{words_at(encode_as(color, Container::ktx2, name), 12, 1)[0],
                words_at(encode_as(values, Container::ktx2, name), 12, 1)[0],
                words_at(encode_as(color, Container::dds, name), 128, 1)[0],
                words_at(encode_as(values, Container::dds, name), 128, 1)[0],
                words_at(encode_as(color, Container::ktx, name), 28, 1)[0]} == expected);
  }
}

TEST_CASE("gpu: mid gray samples as the same light in every format") {
  const Image gray = image_of(1, 1, {Channels::gray}, {128});
  for (const std::string& name : writable_format_names()) {
    CAPTURE(name);
    Image back = decode_texture(encode_as(Texture(gray), Container::ktx2, name)).texture.base();
    if (back.layout().content == Content::data) back.reinterpret(Content::linear_color);
    CHECK(convert(back, {Channels::gray, Sample::f32, Content::linear_color}).value(0, 0, 0) ==
          Approx(0.216).margin(0.004));
  }
}

TEST_CASE("gpu: DDS headers and the order of faces are Direct3D's") {
  const Texture cube = smooth_texture(Shape::cube, 4, 4, 6, data);
  const Bytes file = encode_as(cube, Container::dds, "rgba8");
  CHECK(words_at(file, 4, 7) == Words{124, 0x2100F, 4, 4, 16, 0, 3});
  CHECK(words_at(file, 108, 2) == Words{0x401008, 0xFE00});
  CHECK(words_at(file, 128, 5) == Words{28, 3, 4, 1, 4});
  CHECK(
      std::ranges::equal(ByteView(file).subspan(148 + 64 + 16 + 4, 64), cube.levels[0][1].bytes()));

  const Bytes volume =
      encode_as(smooth_texture(Shape::volume, 8, 4, 2, data), Container::dds, "bc4");
  CHECK(words_at(volume, 8, 6) == Words{0x8A1007, 4, 8, 16, 2, 4});
  CHECK(words_at(volume, 112, 1) == Words{0x200000});
  CHECK(words_at(volume, 132, 1) == Words{4});
}

TEST_CASE("gpu: KTX pads rows to four bytes and gives a cube the size of one face") {
  const Bytes file = encode_as(smooth_texture(Shape::cube, 3, 3, 6, data), Container::ktx, "r8");
  CHECK(words_at(file, 12, 12) ==
        Words{0x04030201, 0x1401, 1, 0x1903, 0x8229, 0x1903, 3, 3, 0, 0, 6, 2});
  const size_t start = 64 + words_at(file, 60, 1)[0];
  CHECK(words_at(file, start, 1) == Words{12});
  CHECK(file.size() == start + 4 + 6 * 12 + 4 + 6 * 4);
}

TEST_CASE("gpu: OpenImageIO decodes our blocks as we do") {
  const Texture texture(noise_image(22, 13, data));
  for (const char* name : {"bc1", "bc3", "bc4", "bc5", "rgba8", "bgra8"}) {
    CAPTURE(name);
    const Bytes file =
        encode(texture, {Container::dds, &pixel_format(name), false, DdsHeader::legacy});
    CHECK(max_difference(decode_texture(file).texture.base(), oiio().decode(file, "dds")) <
          1.5 / 255);
  }
}

TEST_CASE("gpu: BC1 keeps cut-outs as holes and spends no colour on them") {
  const Image leaf = make_image(8, 8, {}, [](int x, int y, int c) {
    const bool hole = (x * 3 + y) % 5 < 2;
    return hole ? std::array{1.0, 0.0, 1.0, 0.3}[c] : std::array{0.0, 1.0, 0.0, 0.7}[c];
  });
  const Image expected = make_image(
      8, 8, {}, [&](int x, int y, int c) { return c % 2 == 1 && leaf.value(x, y, 3) > 0.5; });
  CHECK(words_at(encode_as(Texture(leaf), Container::ktx2, "bc1"), 12, 1) == Words{134});
  const Bytes dds =
      encode(Texture(leaf), {Container::dds, &pixel_format("bc1"), false, DdsHeader::legacy});
  CHECK(max_difference(oiio().decode(dds, "dds"), expected) == 0);
  CHECK(mean_of(as_stored(leaf, {.format = &pixel_format("bc1"), .alpha_cutoff = 0.2F}), 3) == 1);
}

TEST_CASE("gpu: DDS as games ship it") {
  const Bytes rgba = encode(Texture(image_of(1, 1, {}, {1, 2, 3, 4})), {Container::dds});
  const Image bgra_srgb = decode_texture(with_words(rgba, 128, {91})).texture.base();
  CHECK(samples_of(bgra_srgb) == std::vector{3, 2, 1, 4});
  CHECK(bgra_srgb.layout().content == Content::srgb_color);
  CHECK(samples_of(decode_texture(with_words(rgba, 128, {88})).texture.base()) ==
        std::vector{3, 2, 1});

  const auto legacy = [&](const Words& format, uint32_t texel) {
    return samples_of(
        decode_texture(with_words(with_words(rgba, 80, format), 128, {texel})).texture.base());
  };
  CHECK(legacy({0x40, 0, 16, 0xF800, 0x7E0, 0x1F, 0}, 0xFC00) == std::vector{255, 130, 0});
  CHECK(legacy({0x41, 0, 16, 0xF00, 0xF0, 0xF, 0xF000}, 0x1234) == std::vector{34, 51, 68, 17});
  CHECK(legacy({0x40, 0, 24, 0xFF0000, 0xFF00, 0xFF, 0}, 0x010203) == std::vector{1, 2, 3});
  CHECK(legacy({0x20001, 0, 16, 0xFF, 0, 0, 0xFF00}, 0x0907) == std::vector{7, 9});
  CHECK(
      contains(error_of([&] { decode_texture(with_words(rgba, 128, {103})); }), "DXGI format 103"));
}

TEST_CASE("gpu: BC2 and the signed and HDR block formats are read") {
  const Bytes blocks = encode_as(Texture(noise_image(4, 4, data)), Container::dds, "bc3");
  const auto read_as = [&](uint32_t dxgi, const Words& block) {
    return decode_texture(with_words(with_words(blocks, 128, {dxgi}), 148, block)).texture.base();
  };
  CHECK(texel_of(read_as(74, {0xA5, 0, 0xF800, 0}), 1, 0) == std::vector{255, 0, 0, 0xAA});
  CHECK(texel_of(read_as(84, {0x817F, 0, 0x7F81, 0}), 0, 0) == std::vector{255, 0});
  // Mode 11, with all three channels of the first endpoint at their largest.
  CHECK(read_as(95, {0xFFFFFFE3, 0x7, 0, 0}).value(0, 0, 1) == 65504);
}

TEST_CASE("gpu: a header that lies is refused before anything is allocated") {
  const Bytes file = encode(Texture(noise_image(4, 4, data)), {});
  const auto error_with = [&](size_t offset, const Words& words) {
    return error_of([&] { decode_texture(with_words(file, offset, words)); });
  };
  CHECK(error_with(20, {60000, 60000}).starts_with("limit"));
  CHECK(error_with(20, {16384, 16384, 0xFFFFFFFF}).starts_with("limit"));
  CHECK(contains(error_with(20, {16384, 16384}), "truncated"));
  CHECK(contains(error_with(80, {0xFFFFFFF0, 0xFFFFFFFF}), "truncated"));
  CHECK(contains(error_with(36, {5}), "faces"));
  CHECK(contains(error_with(12, {0}), "Basis"));
}

TEST_CASE("gpu: what a format cannot hold is warned of") {
  const Image bright =
      solid_image(4, 4, {Channels::rgb, Sample::f32, Content::linear_color}, {1e5, 1, 1});
  CHECK(contains(warnings_of(bright, "rgba16f").at(0), "clamped"));
  CHECK(contains(warnings_of(bright, "bc6h").at(0), "clamped"));
  CHECK(contains(warnings_of(noise_image(4, 4, {}), "etc2").at(0), "alpha"));
  CHECK(warnings_of(bright, "rgba32f").empty());
  CHECK(contains(warnings_of(noise_image(4, 4, data), "bc1").at(0), "alpha"));
  CHECK(contains(warnings_of(noise_image(4, 4, {}), "bc1").at(0), "translucent"));
  CHECK(
      contains(warnings_of(noise_image(4, 4, data.with(Channels::rgb)), "bc4").at(0), "only red"));
  CHECK(contains(warnings_of(noise_image(4, 4, {Channels::gray}), "bc4").at(0), "--role data"));
  CHECK(warnings_of(solid_image(4, 4, data, {0.3, 0.3, 0.3, 1}), "bc4").empty());
}

TEST_CASE("gpu: other writers' KTX2 files come out again with their header and descriptor") {
  REQUIRE_CORPUS();

  for (const Path& path : corpus_files("textures/ktx2")) {
    CAPTURE(path);
    const Bytes theirs = read_bytes(path);
    const DecodedTexture read = decode_texture(theirs);
    if (std::ranges::count(writable_format_names(), read.pixel_format) == 0) continue;
    const Bytes ours = encode_as(read.texture, Container::ktx2, read.pixel_format);
    CHECK(words_at(ours, 12, 12) == words_at(theirs, 12, 12));
    CHECK(descriptor_of(ours) == descriptor_of(theirs));
    if (pixel_format(read.pixel_format).is_compressed()) continue;
    const size_t level_bytes = words_at(theirs, 88, 1)[0];
    CHECK(std::ranges::equal(ByteView(ours).last(level_bytes), ByteView(theirs).last(level_bytes)));
  }
}

TEST_CASE("gpu: real files that share a background show it in every format") {
  REQUIRE_CORPUS();
  const auto background = [](const std::string& name) {
    const Image image = convert(load_image(corpus() / "textures/ktx2" / (name + ".ktx2")), {});
    return convert_rows(image, 39, 1, {});
  };
  for (const char* name :
       {"2d_rgb8", "2d_rgba16_linear", "2d_rgb9e5_linear", "2d_r11g11b10_linear"}) {
    CHECK(max_difference(background(name), background("2d_rgba8")) < 0.01);
  }
  CHECK(texel_of(background("2d_bc7"), 0, 0).at(0) > 250);
  CHECK(max_difference(background("2d_bc7"), background("2d_bc1")) < 0.01);
  CHECK(max_difference(background("2d_bc7"), background("2d_bc3")) < 0.01);
}

TEST_CASE("gpu: real DDS files give their tag and their BC5") {
  REQUIRE_CORPUS();
  const Path bc5 = corpus() / "textures/formats/kueken7_rg_ati2n_unorm.dds";
  CHECK(max_difference(load_image(bc5), oiio().decode(read_bytes(bc5), "dds")) < 1.5 / 255);
  const Image color = load_image(corpus() / "textures/formats/kueken7_rgba_dxt1_srgb.dds");
  CHECK(color.layout().content == Content::srgb_color);
}

}  // namespace kiln::test
