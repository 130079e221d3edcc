#include <cmath>

#include "kiln/core/convert.hpp"
#include "kiln/recolor/mask.hpp"
#include "kiln/recolor/recolorer.hpp"
#include "kiln/tests/samples/textures.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/recolor_reference.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

using Zones = std::vector<std::pair<Image, ZoneColor>>;

constexpr double one_step = 1.001 / 255;

Image mask_from(const Image& picture, int width, int height, MaskReading reading = {}) {
  Warnings warnings;
  return make_mask(picture, reading, width, height, warnings);
}

Image everywhere(const Image& image) {
  return solid_image(image.width(), image.height(), {Channels::gray}, {1});
}

Image recolored(const Image& image, const Zones& zones) {
  Palette palette;
  std::vector<Image> masks;
  for (const auto& [picture, color] : zones) {
    palette.zones.push_back({.colors = {color}});
    masks.push_back(mask_from(picture, image.width(), image.height()));
  }
  return Recolorer(image, palette, masks).variant(palette.choices(0));
}

ZoneColor towards(float r, float g, float b) { return {.mean = Rgb{r / 255, g / 255, b / 255}}; }

double distance_to(const ZoneColor& target, const Image& image, const Image& mask) {
  const ZoneMeans means = zone_means(image, mask);
  double worst = 0;
  for (size_t c = 0; c < 3; ++c)
    worst = std::max(worst, std::abs(means.color[c] - 255 * (*target.mean)[c]));
  return worst;
}

/// Each mask of the corpus, with its texture.
void for_each_real_zone(
    const std::function<void(const Image&, const Image&, const std::string&)>& check) {
  for (const Path& mask : corpus_files("recolor/masks")) {
    const std::string name = mask.stem();
    CAPTURE(name);
    Path texture = corpus() / "recolor" / (name.substr(0, name.rfind('_')) + ".png");
    if (!std::filesystem::exists(texture)) texture.replace_extension("jpg");
    check(load_image(texture), load_image(mask), name);
  }
}

}  // namespace

TEST_CASE("recolor: invisible texels do not count in a zone's mean") {
  Image image = image_of(3, 1, {}, {90, 60, 30, 255, 255, 255, 255, 0, 130, 100, 70, 85});
  const auto first_texel = [&] {
    return texel_of(recolored(image, {{everywhere(image), towards(100, 100, 100)}}), 0, 0);
  };
  // The visible mean is 100, 70, 40, and the first texel lies 10 below it.
  CHECK(first_texel() == std::vector{90, 90, 90, 255});
  image.reinterpret(Alpha::data);
  CHECK(first_texel()[1] < 40);
  image = image_of(1, 1, {}, {90, 60, 30, 0});
  CHECK(first_texel() == std::vector{100, 100, 100, 0});
}

TEST_CASE("recolor: worked values") {
  struct Case {
    Bytes before;
    ZoneColor color;
    Bytes after;
  };
  const Bytes browns{120, 72, 40, 180, 130, 70, 60, 40, 20};
  const Bytes grays{64, 64, 64, 128, 128, 128, 200, 200, 200};
  const std::vector<Case> cases{
      {{200, 75, 50, 200, 50, 75}, {120}, {50, 200, 75, 75, 200, 50}},
      {{200, 50, 75, 200, 75, 50}, {120}, {75, 200, 50, 50, 200, 75}},
      {{200, 75, 50, 200, 50, 75}, {345}, {200, 50, 63, 200, 50, 113}},
      {{255, 0, 0}, {120}, {0, 255, 0}},
      {grays, {240}, grays},
      {grays, {240, 0, 0.5F}, {32, 32, 96, 65, 65, 192, 173, 173, 228}},
      {{50, 50, 200, 128, 128, 128}, {0, 0, 0.3F}, {238, 13, 13, 166, 90, 90}},
      {browns, {235, -0.1F, -0.25F, -30, -10}, {16, 20, 40, 51, 52, 85, 0, 0, 0}},
      {browns, {35, 0.1F, -0.2F, 50, 40}, {207, 163, 118, 255, 236, 190, 134, 112, 79}},
      {{120, 72, 40}, {0, -1}, {0, 0, 0}},
      {{120, 72, 40}, {0, 1}, {255, 255, 255}}};
  const auto row_of = [](const Bytes& bytes) {
    return image_of(static_cast<int>(bytes.size() / 3), 1, {Channels::rgb}, bytes);
  };
  on_every_target([&] {
    for (const Case& each : cases) {
      const Image before = row_of(each.before);
      const Image after = recolored(before, {{everywhere(before), each.color}});
      CAPTURE(samples_of(before), samples_of(after));
      CHECK(max_difference(after, row_of(each.after)) <= one_step);
    }
    const Image reds = row_of({200, 50, 50, 200, 50, 50, 200, 50, 50});
    CHECK(samples_of(recolored(reds, {{image_of(3, 1, {Channels::gray}, {0, 128, 255}), {120}}})) ==
          std::vector{200, 50, 50, 125, 125, 50, 50, 200, 50});
  });
}

TEST_CASE("recolor: overlapping soft zones are within a step of the textbook at either depth") {
  const Image image = noise_image(37, 29, {Channels::rgba, GENERATE(Sample::u8, Sample::u16)});
  const Zones zones{{noise_image(37, 29, {Channels::gray}, 2), {212, -0.1F, 0.3F, 20, 40}},
                    {smooth_image(37, 29, {Channels::gray}), {.lightness = 0.2F, .contrast = -30}}};
  const Image expected = recolor_slowly(image, zones);
  on_every_target([&] {
    const Image result = recolored(image, zones);
    CHECK(result.layout() == image.layout());
    // The mean hue of noise is barely defined, so floats show in it sooner than in any real zone.
    CHECK(max_difference(result, expected) <=
          (image.layout().sample == Sample::u8 ? one_step : one_step / 16));
    CHECK((extract_channel(result, 3) == extract_channel(image, 3)));
  });
}

TEST_CASE("recolor: a neutral colour and an empty mask change nothing") {
  const Image image = noise_image(64, 64, {Channels::rgba, GENERATE(Sample::u8, Sample::u16)});
  on_every_target([&] {
    CHECK((recolored(image, {{noise_image(64, 64, {Channels::gray}, 5), {}}}) == image));
    CHECK((recolored(image, {{Image(64, 64, {Channels::gray}), {90, 1, 1, 50, 50}}}) == image));
    CHECK((recolored(image, {{Image(64, 64, {Channels::gray}), towards(1, 2, 3)}}) == image));
  });
}

TEST_CASE("recolor: turning the image changes no colour") {
  const auto turned = [](const Image& from) {
    return make_image(from.height(), from.width(), from.layout(),
                      [&](int x, int y, int c) { return from.value(y, from.height() - 1 - x, c); });
  };
  const Image image = noise_image(76, 44, {Channels::rgb});
  const Image mask = noise_image(19, 11, {Channels::gray}, 3);
  const ZoneColor color = GENERATE(ZoneColor{120, 0.1F, 0.2F, 5, 30}, towards(40, 90, 200));
  CHECK((recolored(turned(image), {{turned(mask), color}}) ==
         turned(recolored(image, {{mask, color}}))));
}

TEST_CASE("recolor: any zone lands on a colour and keeps its shading") {
  // Dark green, gray, near white and bright red, shaded by 6 steps to either side.
  const auto start =
      GENERATE(Rgb{10, 25, 10}, Rgb{128, 128, 128}, Rgb{245, 245, 240}, Rgb{200, 50, 50});
  const Image image = make_image(8, 8, {Channels::rgb}, [&](int x, int, int c) {
    return (start[c] + (x % 2 == 0 ? 6 : -6)) / 255;
  });
  const Image mask = everywhere(image);
  on_every_target([&] {
    for (const ZoneColor& target : {towards(200, 30, 30), towards(20, 40, 220),
                                    towards(240, 240, 240), towards(12, 12, 12)}) {
      const Image result = recolored(image, {{mask, target}});
      CHECK(distance_to(target, result, mask) <= 0.5);
      CHECK(zone_means(result, mask).gray_deviation == Approx(6).margin(0.5));
    }
    const Image white = recolored(image, {{mask, towards(255, 255, 255)}});
    CHECK(distance_to(towards(255, 255, 255), white, mask) <= 4);
    CHECK(zone_means(white, mask).gray_deviation >= 2);
  });
}

TEST_CASE("recolor: a zone sent to its own mean stays as it is and a flat one lands exactly") {
  const Image image = samples::brick_albedo(64);
  const auto mean = zone_means(image, everywhere(image)).color;
  CHECK(max_difference(recolored(image, {{everywhere(image), towards(mean[0], mean[1], mean[2])}}),
                       image) == 0);
  const Image flat = image_of(1, 1, {Channels::gray}, {90});
  CHECK(samples_of(recolored(flat, {{everywhere(flat), towards(255, 0, 77)}})) ==
        std::vector{255, 0, 77});
}

TEST_CASE("recolor: a variant is the same whether its layers are kept or painted again") {
  const Image image = noise_image(20, 20, {});
  const Image left = noise_image(20, 20, {Channels::gray}, 2);
  const Image right = noise_image(20, 20, {Channels::gray}, 3);
  const Palette palette{
      {{.colors = {{10}, {90}}}, {.colors = {{200}, towards(9, 99, 199), {300}}}}};
  const std::vector masks{mask_from(left, 20, 20), mask_from(right, 20, 20)};
  const Image expected = recolored(image, {{left, {90}}, {right, towards(9, 99, 199)}});
  CHECK((Recolorer(image, palette, masks).variant(palette.choices(3)) == expected));
  CHECK((Recolorer(image, palette, masks, 0).variant(palette.choices(3)) == expected));
}

TEST_CASE("mask: channels and sizes") {
  const auto bytes = [](const Image& mask) {
    return samples_of(convert(mask, mask.layout().with(Sample::u8)));
  };
  const Image packed = image_of(1, 1, {}, {255, 20, 30, 40});
  CHECK(bytes(mask_from(packed, 1, 1)) == std::vector{92});
  CHECK(bytes(mask_from(packed, 1, 1, {MaskChannel::g})) == std::vector{20});
  CHECK(bytes(mask_from(packed, 1, 1, {MaskChannel::a, true})) == std::vector{215});
  const Image edge = image_of(2, 1, {Channels::gray}, {0, 200});
  CHECK(bytes(mask_from(edge, 4, 2)) == std::vector{0, 50, 150, 200, 0, 50, 150, 200});
  CHECK(bytes(mask_from(image_of(2, 2, {Channels::gray}, {0, 200, 100, 100}), 1, 1)) ==
        std::vector{100});
  CHECK(mask_from(noise_image(50, 25, {Channels::gray}), 101, 51).width() == 101);
  CHECK(contains(error_of([&] { mask_from(edge, 8, 8); }), "aspect ratio"));
  CHECK(contains(error_of([&] { mask_from(edge, 2, 1, {MaskChannel::a}); }), "no alpha"));

  Warnings warnings;
  CHECK(bytes(make_mask(image_of(2, 1, {}, {0, 0, 0, 9, 0, 0, 0, 250}), {}, 2, 1, warnings)) ==
        std::vector{9, 250});
  CHECK(contains(warnings.at(0), "alpha is taken as the zone"));
}

TEST_CASE("recolor: real zones have their published means and are within a step of the textbook") {
  REQUIRE_CORPUS();
  const std::string manifest(text_of(read_bytes(corpus() / "recolor/manifest.tsv")));
  for_each_real_zone([&](const Image& texture, const Image& mask, const std::string& name) {
    const auto published = [&](const std::string& label) {
      return std::stod(manifest.substr(
          manifest.find(label, manifest.find("\nmasks/" + name)) + label.size(), 8));
    };
    const Image zone = mask_from(mask, mask.width(), mask.height());
    const ZoneStats stats = measure_zone(texture, zone, zone);
    CHECK(stats.hue == Approx(published("circular mean hue")).margin(0.02));
    CHECK(255 * gray_of(stats.mean) == Approx(published("mean grey")).margin(0.02));
    // One zone is of all hues, and puka is white.
    CHECK(stats.has_hue() == (name != "wz_weapons_user" && !name.starts_with("puka")));
    const Zones zones{{mask, {345, 0.1F, 0.3F, -35, 40}}};
    CHECK(max_difference(recolored(texture, zones), recolor_slowly(texture, zones)) <= one_step);
  });
}

TEST_CASE("recolor: real zones land within four steps of a colour") {
  REQUIRE_CORPUS();
  for_each_real_zone([](const Image& texture, const Image& mask, const std::string&) {
    for (const ZoneColor& target :
         {towards(51, 102, 204), towards(176, 48, 32), towards(200, 200, 200)}) {
      CHECK(distance_to(target, recolored(texture, {{mask, target}}), mask) <= 4);
    }
  });
}

}  // namespace kiln::test
