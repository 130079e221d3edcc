#include <libdeflate.h>

#include <cmath>
#include <map>

#include "kiln/core/convert.hpp"
#include "kiln/formats/images/png_filters.hpp"
#include "kiln/formats/oiio/oiio.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

Image decoded(ByteView bytes, const DecodeOptions& options = {}) {
  return decode_texture(bytes, options).texture.base();
}

Bytes written_by_oiio(const Image& image, const std::string& format) {
  MemorySink sink;
  oiio().encode(image, image.layout(), format, sink);
  return std::move(sink).take();
}

Bytes joined(Bytes header, const Bytes& rest) {
  header.insert(header.end(), rest.begin(), rest.end());
  return header;
}

Bytes tga_header(uint8_t type, uint8_t width, uint8_t height, uint8_t bits, uint8_t descriptor) {
  return {0, 0, type, 0, 0, 0, 0, 0, 0, 0, 0, 0, width, 0, height, 0, bits, descriptor};
}

Bytes pcx_header(uint8_t bits, uint8_t planes, uint8_t width, uint8_t plane_bytes) {
  Bytes header{10, 5, 1, bits, 0, 0, 0, 0, static_cast<uint8_t>(width - 1)};
  header.resize(128);
  for (uint8_t i = 0; i < 48; ++i) header[16 + i] = i;
  header[65] = planes;
  header[66] = plane_bytes;
  return header;
}

}  // namespace

TEST_CASE("pictures: what Kiln writes reads back the same in Kiln and in OpenImageIO") {
  const auto [container, name, sample] = GENERATE(std::tuple{Container::png, "png", Sample::u8},
                                                  std::tuple{Container::png, "png", Sample::u16},
                                                  std::tuple{Container::tga, "tga", Sample::u8},
                                                  std::tuple{Container::webp, "webp", Sample::u8},
                                                  std::tuple{Container::tif, "tiff", Sample::u16},
                                                  std::tuple{Container::exr, "exr", Sample::f32});
  for (const Channels channels :
       {Channels::gray, Channels::gray_alpha, Channels::rg, Channels::rgb, Channels::rgba}) {
    for (const Image& image : {noise_image(67, 41, {channels, sample, Content::data}),
                               smooth_image(700, 400, {channels, sample, Content::data})}) {
      INFO(container_extensions()[static_cast<size_t>(container)] << " " << name_of(channels));
      const Bytes file = encode(Texture(image), {container});
      CHECK(max_difference(decoded(file), image) == 0);
      // OpenImageIO always premultiplies WebP.
      if (container == Container::webp && image.layout().has_alpha()) continue;
      CHECK(max_difference(oiio().decode(file, name), image) == 0);
    }
  }
}

TEST_CASE("pictures: the Paeth predictor is the specification's") {
  int wrong = 0;
  for (int i = 0; i < 1 << 24; i += 7) {
    const int left = i & 255;
    const int up = (i >> 8) & 255;
    const int corner = i >> 16;
    int nearest = left;
    for (const int other : {up, corner}) {
      if (std::abs(left + up - corner - other) < std::abs(left + up - corner - nearest))
        nearest = other;
    }
    wrong += paeth_predictor<int16_t>(left, up, corner) != nearest;
  }
  CHECK(wrong == 0);
}

TEST_CASE("pictures: a PNG may lack its end but not be damaged") {
  const Image image = noise_image(9, 9, {});
  Bytes file = encode(Texture(image), {Container::png});
  CHECK((decoded(ByteView(file).first(file.size() - 12)) == image));
  file[file.size() / 2] ^= 1;
  CHECK(contains(error_of([&] { decoded(file); }), "damaged"));
}

TEST_CASE("pictures: colour under alpha 0 survives every container") {
  const Image unseen = image_of(2, 1, {}, {200, 100, 50, 0, 200, 100, 50, 64});
  for (const std::string_view extension : container_extensions()) {
    if (!keeps_alpha({}, {container_for(extension).value()})) continue;
    CAPTURE(extension);
    const Image back = decoded(encode(Texture(unseen), {container_for(extension).value()}));
    CHECK(samples_of(convert(back, {})) == samples_of(unseen));
  }
}

TEST_CASE("pictures: equal images give equal bytes without a date or a path") {
  const Texture texture(noise_image(8, 8, {}));
  for (const Container container : {Container::exr, Container::tif}) {
    CHECK(contains(text_of(encode(texture, {container})), "1970:01:01 00:00:00"));
  }
}

TEST_CASE("pictures: Radiance agrees with OpenImageIO both ways") {
  const int width = GENERATE(3, 300);
  const Image light = make_image(
      width, 9, {Channels::rgb, Sample::f32, Content::linear_color},
      [](int x, int y, int c) { return y < 4 ? 900.0 * y : 1000 * std::sin(0.003 * x * (c + 1)); });
  const Bytes ours = encode(Texture(light), {Container::hdr});
  const Bytes theirs = written_by_oiio(light, "hdr");
  CHECK(max_difference(decoded(ours), light) <= 8);  // Half a step under 4096.
  CHECK(max_difference(decoded(ours), oiio().decode(ours, "hdr")) == 0);
  CHECK(max_difference(decoded(theirs), oiio().decode(theirs, "hdr")) == 0);
}

TEST_CASE("pictures: Radiance may run upwards and repeat texels the old way") {
  const std::string header = "#?RGBE\r\nEXPOSURE=1\r\n\r\n+Y 2 +X 3\r\n";
  const Image image = decoded(joined({header.begin(), header.end()},
                                     {128, 64, 0, 129, 1, 1, 1, 2, 128, 0, 0, 130, 1, 1, 1, 2}));
  CHECK(std::vector{image.value(2, 0, 0), image.value(2, 1, 0), image.value(2, 1, 1)} ==
        std::vector{2.0F, 1.0F, 0.5F});
}

TEST_CASE("pictures: other formats are recognised by their content") {
  const Image image = smooth_image(40, 24, {Channels::rgb});
  for (const char* format : {"jpeg", "bmp", "tiff", "pnm", "dpx"}) {
    CAPTURE(format);
    const DecodedTexture found = decode_texture(written_by_oiio(image, format), {"png"});
    CHECK(found.container == format);
    CHECK(max_difference(found.texture.base(), image) <= (found.container == "jpeg" ? 0.04 : 0));
  }
}

TEST_CASE("pictures: a format that OpenImageIO reads only by file name is read from memory too") {
  Bytes sgi{0x01, 0xDA, 0, 1, 0, 2, 0, 2, 0, 2, 0, 1};
  sgi.resize(512);
  CHECK(samples_of(decoded(joined(sgi, {3, 4, 1, 2}))) == std::vector{1, 2, 3, 4});
}

TEST_CASE(
    "pictures: an EXR's channels go by their names and its texels lie in its display window") {
  const auto edited = [](const Image& image, std::string_view after, std::string_view from,
                         std::string_view to) {
    std::string file(text_of(encode(Texture(image), {Container::exr})));
    file.replace(file.find(from, file.find(after)), to.size(), to);
    return convert(decoded(bytes_of(file)), {.content = Content::data});
  };
  const Image rgb = image_of(1, 1, {Channels::rgb, Sample::f32, Content::data}, {1, 2, 3});
  CHECK(samples_of(edited(rgb, "chlist", "B", "A")) == std::vector{1, 2, 0, 3});
  using namespace std::string_view_literals;
  CHECK(samples_of(edited(rgb, "displayWindow", "\x10", "\x10\0\0\0\xFF\xFF\xFF\xFF"sv)) ==
        std::vector{0, 0, 0, 0xFF, 1, 2, 3, 0xFF});
}

TEST_CASE("pictures: an EXR reads as in OpenImageIO, in halves as in floats") {
  const Sample sample = GENERATE(Sample::u8, Sample::f32);
  for (int channels = 1; channels <= 4; ++channels) {
    const Image image = noise_image(37, 150, {picture_channels(channels), sample, Content::data});
    const Bytes file = encode(Texture(image), {Container::exr});
    const Image plain = decoded(file);
    CHECK((plain == oiio().decode(file, "exr")));
    const double rounding = max_difference(plain, image);
    CHECK(rounding <= 1.0 / 4096);
    CHECK((rounding > 0) == (sample == Sample::u8));
    CHECK(contains(error_of([&] { decoded(ByteView(file).first(file.size() - 1)); }), "truncated"));
  }
}

TEST_CASE("pictures: every TGA origin gives the same image") {
  const std::map<uint8_t, Bytes> orders{
      {0x00, {3, 4, 1, 2}}, {0x10, {4, 3, 2, 1}}, {0x20, {1, 2, 3, 4}}, {0x30, {2, 1, 4, 3}}};
  for (const auto& [descriptor, texels] : orders) {
    CHECK(samples_of(decoded(joined(tga_header(3, 2, 2, 8, descriptor), texels))) ==
          std::vector{1, 2, 3, 4});
  }
}

TEST_CASE("pictures: TGA runs may cross rows and 16-bit colour fills its range") {
  const Bytes runs = joined(tga_header(10, 2, 2, 16, 0x20), {0x82, 0x00, 0x7C, 0x00, 0x1F, 0x02});
  CHECK(samples_of(decoded(runs)) == std::vector{255, 0, 0, 255, 0, 0, 255, 0, 0, 0, 132, 255});
}

TEST_CASE("pictures: a TGA whose alpha is all zero is opaque unless that is data") {
  const Bytes file = joined(tga_header(2, 1, 1, 32, 8), {1, 2, 3, 0});
  CHECK(samples_of(decoded(file)) == std::vector{3, 2, 1});
  CHECK(decode_texture(file).warnings.size() == 1);
  CHECK(samples_of(decoded(file, {.keep_zero_alpha = true})) == std::vector{3, 2, 1, 0});
}

TEST_CASE("pictures: PCX in planes and with short palettes") {
  CHECK(samples_of(decoded(joined(pcx_header(8, 3, 2, 2), {0xC2, 9, 1, 2, 0xC1, 200, 4}))) ==
        std::vector{9, 1, 200, 9, 2, 4});
  CHECK(samples_of(decoded(joined(pcx_header(1, 1, 2, 2), {0x40, 0}))) ==
        std::vector{0, 0, 0, 255, 255, 255});
  CHECK(samples_of(decoded(joined(pcx_header(4, 1, 2, 1), {0x2F}))) ==
        std::vector{6, 7, 8, 45, 46, 47});
  CHECK(samples_of(decoded(joined(pcx_header(1, 4, 1, 1), {0x80, 0, 0x80, 0}))) ==
        std::vector{15, 16, 17});
}

TEST_CASE("pictures: a truncated file is an error in every format") {
  const Image image = noise_image(32, 32, {Channels::rgb});
  std::map<std::string, Bytes> files{{"jpeg", written_by_oiio(image, "jpeg")},
                                     {"bmp", written_by_oiio(image, "bmp")}};
  for (const std::string_view extension : container_extensions()) {
    files[std::string(extension)] = encode(Texture(image), {container_for(extension).value()});
  }
  files["zstd"] = encode(Texture(image), {.zstd = true});
  for (const auto& file : files) {
    for (const size_t size : {size_t{20}, file.second.size() / 2, file.second.size() * 9 / 10}) {
      CAPTURE(file.first, size);
      CHECK(contains(error_of([&] { decoded(ByteView(file.second).first(size)); }), "truncated"));
    }
  }
}

TEST_CASE("pictures: the direct paths give OpenImageIO's pixels on real files") {
  REQUIRE_CORPUS();
  const std::map<std::string, std::string> readers{
      {"png", "png"}, {"tga", "tga"}, {"jpg", "jpeg"}, {"hdr", "hdr"}};
  for (const auto& [extension, reader] : readers) {
    for (const Path& path :
         corpus_files(extension == "hdr" ? "environments" : "textures", extension)) {
      if (path.stem() == "rgb32_top_left_rle_colormap") continue;  // OpenImageIO drops its alpha.
      CAPTURE(path);
      const Bytes file = read_bytes(path);
      const Image theirs = oiio().decode(file, reader);
      CHECK(max_difference(decoded(file, {.keep_zero_alpha = theirs.layout().has_alpha()}),
                           theirs) == 0);
    }
  }
}

TEST_CASE("pictures: real files give their published pictures") {
  REQUIRE_CORPUS();
  const std::map<std::string, std::string> expected{{"cbw8", "bw"},
                                                    {"ccm8", "color"},
                                                    {"ctc16", "color"},
                                                    {"ctc24", "color"},
                                                    {"ctc32", "color"},
                                                    {"monochrome16_top_left_rle", "monochrome16"},
                                                    {"monochrome8_bottom_left", "monochrome8"},
                                                    {"rgb24_bottom_left_rle", "rgb24.0"},
                                                    {"rgb24_top_left_colormap", "rgb24.1"},
                                                    {"rgb32_bottom_left", "rgb32.0"},
                                                    {"rgb32_top_left_rle_colormap", "rgb32.1"}};
  const Path folder = corpus() / "textures";
  for (const auto& pair : expected) {
    CAPTURE(pair.first);
    CHECK(max_difference(load_image(folder / "tga" / (pair.first + ".tga")),
                         load_image(folder / "tga" / (pair.second + ".png"))) == 0);
  }
  CHECK(max_difference(load_image(folder / "formats/video-001.cmyk.jpeg"),
                       load_image(folder / "formats/video-001.cmyk.png")) < 2.5 / 255);
}

TEST_CASE("pictures: real PCX and DDS and WebP files give Pillow's pixels") {
  REQUIRE_CORPUS();
  // The CRC-32 of what Pillow 9.4 decodes, as RGBA.
  const std::map<std::string, uint32_t> checksums{
      {"mysha.pcx", 0x012B39C8},
      {"planet.pcx", 0xF537C09E},
      {"mysha_dxt1.dds", 0xFBD8A389},
      {"mysha_dxt5.dds", 0x79C7EAEF},
      {"mysha256x256.webp", 0xD7FE10C7},
      {"kueken7_rgba_dxt1_srgb.dds", 0x911CB1E3},  // Given a legacy header.
      {"kueken7_l8_unorm.dds", 0xD47E2403}};
  for (const auto& file : checksums) {
    CAPTURE(file.first);
    const Image rgba = convert(load_image(corpus() / "textures/formats" / file.first), {});
    CHECK(libdeflate_crc32(0, rgba.row(0), rgba.bytes().size()) == file.second);
  }
}

}  // namespace kiln::test
