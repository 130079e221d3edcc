#include <cmath>
#include <map>

#include "kiln/core/convert.hpp"
#include "kiln/core/rows.hpp"
#include "kiln/tests/samples/maps.hpp"
#include "kiln/tests/samples/skies.hpp"
#include "kiln/tests/samples/textures.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/sandbox.hpp"
#include "kiln/tests/support/test.hpp"
#include "kiln/texture/coverage.hpp"
#include "kiln/texture/mips.hpp"

// The options that choose a format, fit an image to it, and measure what it loses.
namespace kiln::test {
namespace {

using Names = std::vector<std::string>;

Json job_of(const Sandbox& box, const std::string& command) {
  return box.must_run("kiln " + command + " --json").job();
}

double stat_of(const Sandbox& box, const std::string& command, std::string_view key) {
  return job_of(box, command).at("stats").at(key).number();
}

/// Of a KTX2 file: "bc7", or "uastc+zstd".
std::string format_of(const Sandbox& box, const Path& name) {
  return box.texture(name).pixel_format + (box.bytes(name).at(44) == 2 ? "+zstd" : "");
}

std::vector<int> sides_of(const Image& image) { return {image.width(), image.height()}; }

/// `rms_difference` spreads the error of three channels over four.
double rgb_psnr(const Image& a, const Image& b) {
  return -20 * std::log10(rms_difference(a, b) * std::sqrt(4.0 / 3));
}

}  // namespace

TEST_CASE("profiles: the format follows what the image holds") {
  const Sandbox box;
  box.write("color.png", samples::brick_albedo(16));
  box.write("gray.png", samples::dirt(16));
  box.write("two.png", noise_image(16, 16, {Channels::gray_alpha}));
  box.write("normal.png", samples::brick_normals(16));
  box.write("sky.hdr", samples::sunny_sky(16));
  const Names usual{"bc7", "astc4x4", "uastc+zstd"};
  const Names one{"bc4", "eac-r", "uastc+zstd"};
  const Names two{"bc5", "eac-rg", "uastc+zstd"};
  const Names light{"bc6h", "rgb9e5", "rgba16f+zstd"};
  const std::map<std::string, Names> calls{
      {"texture color.png -o a.ktx2", usual},
      {"texture gray.png -o a.ktx2", usual},
      {"texture color.png -o a.ktx2 --role data", usual},
      {"texture gray.png -o a.ktx2 --role data", one},
      {"texture two.png -o a.ktx2 --role data", two},
      {"texture two.png -o a.ktx2 --role data --alpha-test 0.5", usual},
      {"texture sky.hdr -o a.ktx2", light},
      {"texture color.png -o a.ktx2 --format bc1 --no-zstd", {"bc1", "bc1", "bc1"}},
      {"specular color.png -o a.ktx2", usual},
      {"specular color.png -o s.png --albedo-out a.ktx2", usual},
      {"normal normal.png -o a.ktx2", two},
      {"normal normal.png -o a.ktx2 --packing xyz", usual},
      {"normal normal.png -o n.png --roughness-out a.ktx2", one},
      {"recolor color.png -o a.ktx2 --zone mask=gray.png,hue=9", usual},
      {"env sky.hdr -o a.ktx2 --size 8", light},
      {"env sky.hdr -o e.ktx2 --size 8 --irradiance a.ktx2 --irradiance-size 4", light},
      {"brdf -o a.ktx2 --size 4", {"rg16f", "rg16f", "rg16f"}},
      {"fog -o a.ktx2 --size 8", {"r8", "r8", "r8"}}};
  for (const auto& call : calls) {
    Names formats;
    for (const char* profile : {"desktop", "mobile", "web"}) {
      box.must_run(fmt::format("kiln {} --profile {}", call.first, profile));
      formats.push_back(format_of(box, "a.ktx2"));
    }
    CAPTURE(call.first);
    CHECK(formats == call.second);
  }
}

TEST_CASE("profiles: a normal map records the packing that its format needs") {
  const Sandbox box;
  box.write("n.png", samples::brick_normals(16));
  const auto packing = [&](const std::string& flags) {
    box.must_run("kiln normal n.png -o n.ktx2 " + flags);
    return box.texture("n.ktx2").texture.metadata.at("KilnNormalPacking");
  };
  CHECK(packing("--profile desktop") == "rg");
  CHECK(packing("--profile mobile") == "rg");
  CHECK(packing("--profile web") == "xyz");
  CHECK(packing("--profile desktop --packing oct") == "oct");
  CHECK(packing("--profile desktop --format bc7") == "xyz");
}

TEST_CASE("profiles: pictures and raw pages stay as they are") {
  const Sandbox box;
  box.write("a.png", noise_image(7, 5, {}));
  box.must_run("kiln texture a.png -o b.png --profile web");
  CHECK((box.image("b.png") == box.image("a.png")));

  box.write("yard.bsp", source_map(samples::courtyard(60)));
  box.must_run("kiln lightmap yard.bsp -o lit --profile desktop");
  CHECK(format_of(box, "lit/yard/page0_light.ktx2") == "bc6h");
  box.must_run("kiln lightmap yard.bsp -o raw --profile desktop --raw");
  CHECK(format_of(box, "raw/yard/page0_light.ktx2") == "rgba8");
}

TEST_CASE("formats: a pairing that cannot be names one that can") {
  const Sandbox box;
  box.write("a.png", noise_image(4, 4, {}));
  const std::map<std::string, std::string> refusals{
      {"texture a.png -o x.dds --format uastc", "write ktx2"},
      {"texture a.png -o x.ktx --format uastc", "write ktx2"},
      {"texture a.png -o x.dds --format etc2", "write ktx2 or ktx"},
      {"texture a.png -o x.dds --format bc7 --dds-header legacy", "--dds-header dx10"},
      {"texture a.png -o x.dds --profile desktop --dds-header legacy", "--dds-header dx10"},
      {"texture a.png -o x.dds --profile mobile", "write ktx2 or ktx"},
      {"normal a.png -o x.png --roughness-out r.dds --profile web", "write ktx2"},
      {"normal a.png -o x.ktx2 --format eac-r", "two channels"},
      {"texture a.png -o x.png --lossy 80", "webp or jpg"},
      {"texture a.png -o x.jpg --lossy 0", "1 to 100"},
      {"texture a.png -o x.ktx2 --profile desktp", "desktop"},
      {"env a.png -o x.ktx2 --fit-blocks pad", "--fit-blocks resize"},
      {"lightmap a.png -o x --to jpg --raw", "jpg"}};
  for (const auto& refusal : refusals) {
    const Outcome outcome = box.run("kiln " + refusal.first);
    CAPTURE(refusal.first, outcome.err);
    CHECK(outcome.status == 2);
    CHECK(contains(outcome.err, refusal.second));
  }
  CHECK(box.files() == Names{"a.png"});
}

TEST_CASE("fit: sides become whole blocks, or get a warning") {
  const Sandbox box;
  box.write("a.png", smooth_image(201, 50, {Channels::rgb}));
  const std::string tool = GENERATE("texture", "specular", "normal");
  const auto sides = [&](const std::string& flags, bool warns = false) {
    const Json job = job_of(box, tool + " a.png -o a.ktx2 " + flags);
    CAPTURE(tool, flags);
    CHECK(contains(job.at("warnings").dump(), "--fit-blocks") == warns);
    return sides_of(box.image("a.ktx2"));
  };
  CHECK(sides("--format bc1", true) == std::vector{201, 50});
  CHECK(sides("--profile desktop --fit-blocks none", true) == std::vector{201, 50});
  CHECK(sides("--fit-blocks resize") == std::vector{201, 50});
  CHECK(sides("--profile desktop") == std::vector{204, 52});
  CHECK(sides("--format astc6x6 --fit-blocks pad") == std::vector{204, 54});
  CHECK(sides("--profile web --max-size 203") == std::vector{200, 52});
  CHECK(sides("--profile mobile --max-size 99 --fit-blocks pad") == std::vector{96, 24});
  CHECK(sides("--profile desktop --max-size 1") == std::vector{4, 4});
}

TEST_CASE("fit: generated images are made at the size that fits") {
  const Sandbox box;
  box.write("sky.hdr", samples::sunny_sky(16));
  box.must_run(
      "kiln env sky.hdr -o a.ktx2 --profile desktop --size 10 --irradiance i.ktx2 "
      "--irradiance-size 3");
  CHECK(sides_of(box.image("a.ktx2")) == std::vector{12, 12});
  CHECK(sides_of(box.image("i.ktx2")) == std::vector{4, 4});
  CHECK(stat_of(box, "brdf -o b.ktx2 --size 6 --format bc5 --fit-blocks resize", "size") == 8);
}

TEST_CASE("fit: padding keeps every texel, and says how many are the picture's") {
  const Image image = noise_image(5, 2, {});
  const Texture padded = build_mips(Texture(image), {.fit = BlockFit::pad, .block_side = 4});
  CHECK((padded.base() == make_image(8, 4, {}, [&](int x, int y, int c) {
           return image.value(std::min(x, 4), std::min(y, 1), c);
         })));
  CHECK(padded.levels.size() == 4);

  const Sandbox box;
  box.write("a.png", image);
  const Json stats =
      job_of(box, "texture a.png -o a.dds --format bc7 --fit-blocks pad").at("stats");
  CHECK(stats.at("content_width").integer() == 5);
  CHECK(stats.at("content_height").integer() == 2);
}

TEST_CASE("fit: stretching keeps the mean, and each feature at its UV") {
  constexpr Layout values{Channels::gray, Sample::f32, Content::data};
  const auto wave = [&](int width, int height) {
    return make_image(width, height, values, [=](int x, int y, int) {
      return std::sin(2 * M_PI * (x + 0.5) / width) + std::cos(2 * M_PI * (y + 0.5) / height);
    });
  };
  const MipSettings settings{.fit = BlockFit::resize, .block_side = 8};
  CHECK(max_difference(build_mips(Texture(wave(41, 59)), settings).base(), wave(48, 64)) < 0.02);
  for (int side = 1; side < 18; ++side) {
    const Image noise = noise_image(side, 18 - side, values);
    CHECK(mean_of(build_mips(Texture(noise), settings).base(), 0) == Approx(mean_of(noise, 0)));
  }
}

TEST_CASE("fit: rows that are streamed give the levels that whole images do") {
  constexpr Layout values{Channels::rgb, Sample::f32, Content::data};
  const Image image = noise_image(21, 30, values);
  const MipSettings settings{.max_size = GENERATE(0, 27, 9),
                             .fit = GENERATE(BlockFit::none, BlockFit::resize, BlockFit::pad),
                             .block_side = 4};
  const Texture whole = build_mips(Texture(image), settings);
  size_t level = 0;
  for_each_level({21, 30, 3, [&](int y, Row row) { load_row(image, y, row); }}, settings,
                 [&](const RowSource& rows) {
                   CHECK((generate_image(rows.width, rows.height, values, rows.load) ==
                          whole.levels.at(level++)[0]));
                 });
  CHECK(level == whole.levels.size());
}

TEST_CASE("measure: psnr is that of the file, and more search gains more") {
  const Sandbox box;
  const Image image = convert(samples::brick_normals(64), {Channels::rgb});
  box.write("a.png", image);
  const std::string format = GENERATE("bc7", "etc2", "astc6x6", "uastc");
  CAPTURE(format);
  const auto psnr = [&](const std::string& quality) {
    const double told = stat_of(
        box, "texture a.png -o a.ktx2 --measure --format " + format + " --quality " + quality,
        "psnr");
    CHECK(told == Approx(rgb_psnr(box.image("a.ktx2"), image)).margin(0.001));
    return told;
  };
  CHECK(psnr("fast") < psnr("best"));
}

TEST_CASE("measure: it is asked for, changes no byte, and calls a copy 99") {
  const Sandbox box;
  box.write("a.png", noise_image(8, 8, {}));
  CHECK(job_of(box, "texture a.png -o a.dds --format bc3").at("stats").find("psnr") == nullptr);
  CHECK(stat_of(box, "texture a.png -o b.dds --format bc3 --measure", "psnr") < 30);
  CHECK((box.bytes("a.dds") == box.bytes("b.dds")));
  CHECK(stat_of(box, "texture a.png -o a.ktx2 --measure", "psnr") == 99);
  CHECK(stat_of(box, "recolor a.png -o b.png --zone mask=a.png,hue=9 --measure", "psnr") == 99);
}

TEST_CASE("measure: light is measured in stops") {
  const Sandbox box;
  // Blue has five bits of mantissa in r11g11b10f, so 65 becomes 64.
  box.write("a.exr",
            solid_image(4, 4, {Channels::rgb, Sample::f32, Content::linear_color}, {1, 0, 65}));
  const Json stats =
      job_of(box, "texture a.exr -o a.ktx2 --format r11g11b10f --measure").at("stats");
  CHECK(stats.at("log_rmse").number() == Approx(std::log2(65.0 / 64) / std::sqrt(3)).epsilon(1e-3));
  CHECK(stats.find("psnr") == nullptr);
  box.write("yard.bsp", source_map(samples::courtyard(60)));
  CHECK(stat_of(box, "lightmap yard.bsp -o lit --profile desktop --measure", "log_rmse") > 0);
}

TEST_CASE("lossy: a lower quality gives a smaller and a worse file") {
  const Sandbox box;
  const Image image = samples::brick_albedo(128);
  box.write("a.png", image);
  const std::string output = GENERATE("b.jpg", "b.jpeg", "b.webp");
  const auto baked = [&](int quality) {
    const double psnr = stat_of(
        box, fmt::format("texture a.png -o {} --lossy {} --measure", output, quality), "psnr");
    CHECK(psnr == Approx(rgb_psnr(box.image(output), image)).margin(0.001));
    return std::pair(box.bytes(output).size(), psnr);
  };
  const auto low = baked(30);
  const auto high = baked(95);
  CHECK(low.first < high.first / 2);
  CHECK(low.second < high.second - 3);
  CHECK(low.second > 25);
}

TEST_CASE("lossy: JPEG takes 90 and says that it drops alpha, and WebP keeps it whole") {
  const Sandbox box;
  const Image fence = samples::fence(32);
  box.write("a.png", fence);
  CHECK(contains(job_of(box, "texture a.png -o a.jpg").at("warnings").dump(), "alpha"));
  box.must_run("kiln texture a.png -o b.jpg --lossy 90 && cmp a.jpg b.jpg");
  box.must_run("kiln texture a.png -o a.webp --lossy 10");
  CHECK((extract_channel(box.image("a.webp"), 3) == extract_channel(fence, 3)));
}

TEST_CASE("formats: an environment in BC6H keeps the light of its sun, on every level") {
  const Sandbox box;
  box.write("sky.hdr", samples::sunny_sky(256));
  const auto light_of = [&](const std::string& format) {
    box.must_run("kiln env sky.hdr -o a.ktx2 --size 64 --format " + format);
    const Texture cube = box.texture("a.ktx2").texture;
    std::vector<double> sums(3 * cube.levels.size());
    for (size_t i = 0; i < sums.size(); ++i) {
      for (const Image& face : cube.levels[i / 3])
        sums[i] += mean_of(face, static_cast<int>(i % 3));
    }
    return sums;
  };
  const std::vector<double> exact = light_of("rgba16f");
  const std::vector<double> compressed = light_of("bc6h");
  REQUIRE(compressed.size() == exact.size());
  for (size_t i = 0; i < exact.size(); ++i) CHECK(compressed[i] == Approx(exact[i]).epsilon(0.01));
}

TEST_CASE("formats: an alpha test passes the same texels after compression, on every level") {
  const Sandbox box;
  box.write("a.png", noise_image(32, 32, {}));
  const std::string format = GENERATE("bc1", "bc3", "bc7", "etc2a", "uastc");
  box.must_run("kiln texture a.png -o plain.ktx2 --alpha-test 0.3");
  box.must_run("kiln texture a.png -o a.ktx2 --alpha-test 0.3 --format " + format);
  const auto passing = [&](const Path& name) {
    std::vector<double> shares;
    const Texture texture = box.texture(name).texture;
    shares.reserve(texture.levels.size());
    for (const Texture::Level& level : texture.levels) {
      shares.push_back(measure_coverage(level, 0.3F).share);
    }
    return shares;
  };
  CAPTURE(format);
  CHECK(passing("a.ktx2") == passing("plain.ktx2"));
}

}  // namespace kiln::test
