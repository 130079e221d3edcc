#include <limits>

#include "kiln/core/convert.hpp"
#include "kiln/tests/samples/textures.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/sandbox.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

std::string warnings_of(const Outcome& outcome) { return outcome.job().at("warnings").dump(); }

}  // namespace

TEST_CASE("texture: gray colour is baked as the same gray in three channels would be") {
  const Sandbox box;
  const Image gray = noise_image(13, 9, {Channels::gray});
  box.write("gray.png", gray);
  box.write("rgb.png", convert(gray, {Channels::rgb}));
  box.must_run("kiln texture gray.png rgb.png -o out && kiln texture gray.png -o out --to png");
  CHECK((box.bytes("out/gray.ktx2") == box.bytes("out/rgb.ktx2")));
  CHECK((box.image("out/gray.ktx2") ==
         convert(gray, {Channels::rgba, Sample::u8, Content::srgb_color})));
  CHECK(box.image("out/gray.png").layout().channels == Channels::rgba);
}

TEST_CASE("texture: gray data stays one channel as stored") {
  const Sandbox box;
  const Image height =
      noise_image(8, 8, {Channels::gray, GENERATE(Sample::u8, Sample::u16), Content::data});
  box.write("height.png", height);
  box.must_run("kiln texture height.png -o h.ktx2 --role data");
  CHECK((box.image("h.ktx2") == height));
  CHECK(contains(warnings_of(box.must_run("kiln texture h.ktx2 -o again.png --json")),
                 "--role data"));
}

TEST_CASE("texture: the alpha flags decide what mips make of unseen colour") {
  const Sandbox box;
  box.write("a.png", image_of(2, 1, {}, {255, 0, 0, 255, 0, 255, 0, 0}));
  const auto last_mip = [&](const std::string& flags) {
    box.must_run("kiln texture a.png -o a.ktx2 " + flags);
    return samples_of(box.texture("a.ktx2").texture.levels.at(1)[0]);
  };
  CHECK(last_mip("") == std::vector{255, 0, 0, 128});
  CHECK(last_mip("--alpha data") == std::vector{188, 188, 0, 128});
  CHECK(last_mip("--alpha none") == std::vector{188, 188, 0, 255});
  CHECK(last_mip("--role data") == std::vector{128, 128, 0, 128});
  CHECK(last_mip("--alpha-test 0.8") == std::vector{255, 0, 0, 204});
}

TEST_CASE("texture: data that a file tags or that would lose bits is not passed over") {
  const Sandbox box;
  box.write("a.png", noise_image(2, 2, {Channels::rgba, Sample::u16}));
  box.must_run("kiln texture a.png -o a.dds --alpha data && kiln texture a.dds -o b.dds");
  CHECK(box.image("b.dds").layout().alpha == Alpha::data);
  CHECK(contains(warnings_of(box.must_run("kiln texture a.png -o a.dds --role data --json")),
                 "16-bit"));
}

TEST_CASE("texture: wrap and filter and size reach the mips") {
  const Sandbox box;
  box.write("a.png", image_of(4, 1, {Channels::gray}, {160, 0, 0, 0}));
  const auto halved = [&](const std::string& flags) {
    box.must_run("kiln texture a.png -o b.png --role data --max-size 2 " + flags);
    return samples_of(box.image("b.png"));
  };
  CHECK(halved("") == std::vector{70, 10});
  CHECK(halved("--wrap clamp") == std::vector{80, 0});
  CHECK(halved("--filter box") == std::vector{80, 0});
  CHECK(box.must_run("kiln texture a.png -o b.dds --mips --no-mips --json")
            .job()
            .at("stats")
            .at("levels")
            .integer() == 1);
}

TEST_CASE("texture: a TGA with empty alpha is opaque unless that is data") {
  const Sandbox box;
  box.write("a.tga", image_of(1, 1, {}, {10, 20, 30, 0}));
  CHECK(contains(warnings_of(box.must_run("kiln texture a.tga -o a.ktx2 --json")), "opaque"));
  CHECK(samples_of(box.image("a.ktx2")) == std::vector{10, 20, 30, 255});
  CHECK(warnings_of(box.must_run("kiln texture a.tga -o a.ktx2 --alpha data --json")) == "[]");
  CHECK(samples_of(box.image("a.ktx2")) == std::vector{10, 20, 30, 0});
}

TEST_CASE("texture: HDR stays linear and one broken texel spoils no mip") {
  const Sandbox box;
  Image light = solid_image(2, 2, {Channels::rgb, Sample::f32, Content::linear_color}, {8, 8, 8});
  *light.texel<float>(0, 0) = std::numeric_limits<float>::quiet_NaN();
  box.write("a.exr", light);
  CHECK(contains(warnings_of(box.must_run("kiln texture a.exr -o a.ktx2 --json")),
                 "repaired 1 sample"));
  const DecodedTexture baked = box.texture("a.ktx2");
  CHECK(baked.pixel_format == "rgba16f");
  CHECK(baked.texture.levels.at(1)[0].value(0, 0, 0) == 6);
}

TEST_CASE("texture: large images give the same bytes on any number of threads") {
  const Sandbox box;
  box.write("a.tga", samples::brick_normals(768));
  for (const char* command :
       {"texture a.tga -o $j.ktx2 --format astc8x8 --max-size 300 --alpha-test 0.5",
        "specular a.tga -o $j.ktx2 --format bc1 --zstd", "normal a.tga -o $j.ktx2"}) {
    CHECK(box.run(fmt::format("for j in 1 7; do kiln {} -j $j || exit; done; cmp 1.ktx2 7.ktx2",
                              command))
              .status == 0);
  }
}

TEST_CASE("specular tool: flags and rules reach the map") {
  const Sandbox box;
  box.write("in/wet_DIRT.png", image_of(2, 1, {Channels::rgb}, {0, 0, 255, 0, 0, 0}));
  const auto baked = [&](const std::string& flags) {
    box.must_run("kiln specular in -o s.png " + flags);
    return samples_of(box.image("s.png"));
  };
  CHECK(baked("") == std::vector{64, 0});
  CHECK(baked("--rule '*dirt*=0'") == std::vector{0, 0});
  CHECK(baked("--rule '*dirt*=0' --rule 'in/wet*=2' --rule 'metal*=3'") == std::vector{128, 0});
  CHECK(baked("--method luma --floor 0.04") == std::vector{10, 10});
  CHECK(baked("--scale 0.5 --offset -0.1 --cutoff 0.2") == std::vector{153, 0});
  CHECK(baked("--gloss 0.2 --albedo-out d.tga") == std::vector{64, 51, 0, 51});
  CHECK(samples_of(box.image("d.tga")) == std::vector{0, 0, 191, 0, 0, 0});
}

TEST_CASE("specular tool: the map is data unless it is to be sRGB") {
  const Sandbox box;
  box.write("a.png", image_of(2, 1, {Channels::gray}, {255, 0}));
  box.must_run("kiln specular a.png -o plain.ktx2 && kiln specular a.png -o srgb.ktx2 --srgb");
  const Image plain = box.texture("plain.ktx2").texture.levels.at(1)[0];
  const Image srgb = box.texture("srgb.ktx2").texture.levels.at(1)[0];
  CHECK(plain.layout().content == Content::data);
  CHECK(samples_of(plain) == std::vector{32, 32, 32, 255});
  CHECK(srgb.layout().content == Content::srgb_color);
  CHECK(samples_of(srgb) == std::vector{44, 44, 44, 255});
}

TEST_CASE("normal tool: green is always measured and acted on only when asked") {
  const Sandbox box;
  box.write("gl.png", samples::brick_normals(128));
  CHECK(warnings_of(box.must_run("kiln normal gl.png -o dx.png --green directx --json")) == "[]");
  const Outcome misled = box.must_run("kiln normal dx.png -o kept.png --json");
  CHECK(misled.job().at("stats").at("green").string() == "directx");
  CHECK(contains(warnings_of(misled), "--input-green directx"));
  CHECK(max_difference(box.image("kept.png"), box.image("dx.png")) < 1.5 / 255);
  CHECK(warnings_of(box.must_run("kiln normal dx.png -o mended.png --input-green auto --json")) ==
        "[]");
  CHECK(max_difference(box.image("mended.png"), box.image("gl.png")) < 1.5 / 255);
  CHECK(max_difference(box.image("dx.png"), box.image("gl.png")) > 0.3);
}

TEST_CASE("normal tool: height survives where there is room and is missed aloud elsewhere") {
  const Sandbox box;
  const Image source = samples::brick_normals(32);
  box.write("n.png", source);
  for (const char* flags : {"", "--packing rg", "--packing oct"}) {
    CHECK(warnings_of(box.must_run(fmt::format("kiln normal n.png -o n.ktx2 --json {}", flags))) ==
          "[]");
    CHECK((extract_channel(box.image("n.ktx2"), 3) == extract_channel(source, 3)));
  }
  for (const char* flags : {"--packing ag", "--packing rg --format bc5"}) {
    CHECK(contains(
        warnings_of(box.must_run(fmt::format("kiln normal n.png -o n.ktx2 --json {}", flags))),
        "height"));
  }
  box.must_run("kiln normal n.png -o n.ktx2 --packing rg --alpha none");
  CHECK(box.texture("n.ktx2").pixel_format == "rg8");
}

TEST_CASE("normal tool: its own outputs are read in their packing and strangers get a hint") {
  const Sandbox box;
  const Image source = convert(samples::brick_normals(32), {Channels::rgb});
  box.write("n.png", source);
  for (const char* step : {"--packing oct -o p.ktx2 && kiln normal p.ktx2",
                           "--packing rg -o p.dds && kiln normal p.dds",
                           "--packing ag -o p.tga && kiln normal p.tga --input-packing ag"}) {
    box.must_run(fmt::format("kiln normal n.png {} -o back.png", step));
    CHECK(max_difference(box.image("back.png"), source) < 2.5 / 255);
  }
  CHECK(contains(warnings_of(box.must_run("kiln normal p.tga -o back.png --json")),
                 "--input-packing ag"));
  box.write("albedo.png", samples::brick_albedo(32));
  const Outcome albedo = box.must_run("kiln normal albedo.png -o back.png --json");
  CHECK(contains(warnings_of(albedo), "tangent-space"));
  CHECK(albedo.job().at("stats").at("green").string() == "undecided");
}

TEST_CASE("normal tool: a batch finds each roughness map beside its input") {
  const Sandbox box;
  box.write("in/wall.png", samples::brick_normals(128));
  box.write("in/wall_R.png", solid_image(8, 8, {Channels::rgb}, {1, 0.2, 1}));
  const Outcome outcome = box.must_run(
      "kiln normal in/wall.png -o out --roughness '{dir}/{stem}_r.png' --roughness-channel g "
      "--roughness-out 'out/{stem}_r.dds' --json");
  CHECK(outcome.job().at("inputs").dump() == R"(["in/wall.png","in/wall_R.png"])");
  const Texture roughness = box.texture("out/wall_r.dds").texture;
  CHECK(samples_of(roughness.base()) == std::vector(128 * 128, 51));
  CHECK(roughness.levels.at(7)[0].value(0, 0, 0) > 0.4);
}

TEST_CASE("inspect: it tells what a file is whatever its name") {
  const Sandbox box;
  box.write("n.png", samples::brick_normals(32));
  box.must_run("kiln normal n.png -o n.ktx2 --format bc3 && mv n.ktx2 named.jpg");
  const Json stats =
      box.must_run("kiln inspect named.jpg --json --preview p.png").job().at("stats");
  CHECK(stats.at("container").string() == "ktx2");
  CHECK(stats.at("format").string() == "bc3");
  CHECK(stats.at("levels").integer() == 6);
  CHECK(stats.at("content").string() == "data");
  CHECK(stats.at("mean").at(3).number() == Approx(mean_of(box.image("n.png"), 3)).margin(0.005));
  CHECK(stats.at("normal_map").at("green").string() == "opengl");
  CHECK(contains(box.must_run("kiln-inspect named.jpg").out,
                 "named.jpg\n  kind:        image\n  container:   ktx2\n"));
  CHECK(box.image("p.png").width() > 3 * 256);
  CHECK(box.run("kiln inspect missing.png").status == 1);
}

}  // namespace kiln::test
