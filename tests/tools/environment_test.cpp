#include <cmath>
#include <limits>
#include <sstream>

#include "kiln/ibl/spheres.hpp"
#include "kiln/tests/samples/skies.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/lighting.hpp"
#include "kiln/tests/support/sandbox.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

using enum Projection;
using Vector = glm::dvec3;

Vector tinted(const Vector& direction) { return 1.0 + direction; }

/// Each texel's colour is 1 + its direction in the projection's own axes.
Environment compass(Projection projection, int size) {
  return make_environment(SphereGrid::of(projection, size), tinted);
}

void write_floats(const Sandbox& box, const Path& name, const Environment& environment) {
  Texture texture;
  texture.shape = environment.grid.is_cube() ? Shape::cube : Shape::flat;
  texture.levels = {environment.faces};
  box.write(name, encode(texture, {*container_for(extension_of(name)), &pixel_format("rgba32f")}));
}

Environment baked(const Sandbox& box, const Path& name, size_t level = 0) {
  return environment_of(box.texture(name).texture, level);
}

std::vector<double> embedded_harmonics(const Texture& texture) {
  std::istringstream text(texture.metadata.at("sh"));
  std::vector<double> numbers;
  for (double number = 0; text >> number;) numbers.push_back(number);
  return numbers;
}

BakedLighting bake_furnace(const Sandbox& box, const std::string& preset, const TableStyle& style) {
  box.write("white.hdr", solid_image(64, 32, radiance_layout, {1, 1, 1}));
  box.must_run("kiln env white.hdr -o e.ktx2 --size 32 --irradiance i.ktx2 --preset " + preset);
  box.must_run("kiln brdf -o t.ktx2 --preset " + preset);
  BakedLighting lighting{
      .diffuse = baked(box, "i.ktx2"), .brdf = box.image("t.ktx2"), .brdf_style = style};
  const Texture chain = box.texture("e.ktx2").texture;
  for (size_t i = 0; i < chain.levels.size(); ++i)
    lighting.levels.push_back(environment_of(chain, i));
  return lighting;
}

}  // namespace

TEST_CASE("env: the default chain says its roughness and keeps its accuracy in half floats") {
  const Sandbox box;
  box.write("sky.hdr", samples::sunny_sky(256));
  const Json job = box.must_run("kiln-env sky.hdr -o sky.ktx2 --irradiance d.dds --json").job();
  CHECK(job.at("warnings").array().empty());
  const DecodedTexture file = box.texture("sky.ktx2");
  CHECK(file.pixel_format == "rgba16f");
  CHECK(file.texture.shape == Shape::cube);
  CHECK(file.texture.base().width() == 256);
  CHECK(file.texture.metadata.at("KilnRoughness") == "[0.0,0.2,0.4,0.6,0.8,1.0]");
  CHECK(job.at("stats").at("roughness").dump() == "[0.0,0.2,0.4,0.6,0.8,1.0]");

  const Environment source = environment_of(box.image("sky.hdr"));
  const BruteForce brute_force(source);
  CHECK(flux_error(environment_of(file.texture), source) < 0.001);
  for (size_t level = 1; level < 6; ++level) {
    const LobeError error =
        brute_force.error_of(environment_of(file.texture, level), level / 5.0, 40);
    CHECK(error.rms < 0.001);
    CHECK(error.worst < 0.01);
  }
  CHECK(brute_force.error_of(baked(box, "d.dds"), 1, 40).rms < 0.001);
}

TEST_CASE("env: each preset stores a direction where its engine looks for it") {
  const Sandbox box;
  write_floats(box, "flat.ktx2", compass(equirect, 128));
  write_floats(box, "cube.dds", compass(cube, 128));
  const auto check = [&](const std::string& arguments, Vector (*source_direction)(const Vector&)) {
    CAPTURE(arguments);
    box.must_run("kiln env -o o.ktx2 --size 32 --irradiance i.ktx2 " + arguments);
    CHECK(distance_from_mean(baked(box, "o.ktx2"),
                             [&](const Vector& d) { return tinted(source_direction(d)); }) < 0.01);
    CHECK(distance_from(baked(box, "i.ktx2"), [&](const Vector& d) {
            return tinted(source_direction(d) / 1.5);
          }) < 0.003);
  };
  const auto same = [](const Vector& d) { return d; };
  check("flat.ktx2", same);
  check("flat.ktx2 --rotate 90", [](const Vector& d) { return Vector(-d.z, d.y, d.x); });
  check("flat.ktx2 --preset filament", [](const Vector& d) { return Vector(d.z, d.y, -d.x); });
  check("flat.ktx2 --preset three", [](const Vector& d) { return Vector(-d.x, d.y, d.z); });
  check("flat.ktx2 --preset bevy", [](const Vector& d) { return Vector(d.x, d.y, -d.z); });
  check("flat.ktx2 --preset untold", same);
  check("cube.dds --layout equirect", same);
  check("cube.dds --preset three", same);
  check("cube.dds --preset bevy", same);
  check("cube.dds --preset untold", [](const Vector& d) { return Vector(-d.z, d.y, d.x); });
}

TEST_CASE("env: presets set the container and the chain and flags override them") {
  const Sandbox box;
  box.write("sky.hdr", compass(equirect, 16).faces[0]);
  const auto roughness = [&](const std::string& arguments) {
    return box.must_run("kiln env sky.hdr -o out --size 64 --json " + arguments)
        .job()
        .at("stats")
        .at("roughness");
  };
  CHECK(roughness("--preset filament").dump() == "[0.0,0.29289323,1.0]");
  CHECK(box.texture("out/sky.ktx").container == "ktx");
  CHECK(roughness("--preset three").array().size() == 4);
  CHECK(roughness("--preset three --curve godot --levels 3").dump() == "[0.0,0.25,1.0]");
  CHECK(roughness("--preset untold").array().size() == 6);
  CHECK(box.image("out/sky.ktx2").width() == 128);
}

TEST_CASE("env: under a profile the chain ends at 16 px unless its length is fixed") {
  const Sandbox box;
  box.write("sky.hdr", compass(equirect, 16).faces[0]);
  const auto last_height = [&](const std::string& arguments) {
    box.must_run("kiln env sky.hdr -o o.ktx2 --size 64 " + arguments);
    return box.texture("o.ktx2").texture.levels.back()[0].height();
  };
  CHECK(last_height("") == 8);
  CHECK(last_height("--profile desktop") == 16);
  CHECK(last_height("--profile mobile") == 16);
  CHECK(last_height("--profile web") == 16);
  CHECK(last_height("--profile web --levels 4") == 8);
  CHECK(last_height("--profile web --preset untold") == 2);
}

TEST_CASE("env: the filament preset agrees with cmgen on faces and harmonics") {
  const Sandbox box;
  if (box.run("command -v cmgen").status != 0) {
    WARN("SKIPPED: cmgen is not installed");
    return;
  }
  const Environment faces = compass(cube, 32);
  const auto cross = [&](int x, int y, int c) -> double {
    const int face = std::array{2, 2, 2, 2, 1, 4, 0, 5, 3, 3, 3, 3}[y / 32 * 4 + x / 32];
    return faces[{face, x % 32, y % 32}][c];
  };
  const auto twisted = [](const Vector& d) {
    return 0.3 + tinted(d) + 0.5 * Vector(d.x * d.y, d.y * d.z + d.z * d.z, d.z * d.x);
  };
  const bool is_cross = GENERATE(false, true);
  CAPTURE(is_cross);
  box.write("sky.hdr", is_cross
                           ? make_image(128, 96, radiance_layout, cross)
                           : make_environment(SphereGrid::of(equirect, 256), twisted).faces[0]);
  box.must_run("cmgen -q -s 32 --ibl-samples=64 --sh-window=no -f ktx -x peer sky.hdr");
  box.must_run("kiln env sky.hdr -o sky.ktx --size 32 --preset filament");
  const Texture peer = box.texture("peer/peer_ibl.ktx").texture;
  const Texture ours = box.texture("sky.ktx").texture;
  REQUIRE(ours.levels.size() == peer.levels.size());
  // cmgen's blue has five bits.
  for (int face = 0; face < 6; ++face) {
    CHECK(max_difference(ours.levels[0][face], peer.levels[0][face]) < 0.08);
  }
  const std::vector<double> harmonics = embedded_harmonics(ours);
  REQUIRE(harmonics.size() == 27);
  for (size_t i = 0; i < 27; ++i) {
    CHECK(harmonics[i] == Approx(embedded_harmonics(peer).at(i)).margin(0.015));
  }
}

TEST_CASE("env: packed floats have cmgen's type code for Filament and OpenGL's for the rest") {
  const Sandbox box;
  box.write("sky.hdr", compass(equirect, 16).faces[0]);
  const auto gl_type = [&](const std::string& preset) {
    box.must_run("kiln env sky.hdr -o o.ktx --size 16 --format r11g11b10f --preset " + preset);
    CHECK(box.texture("o.ktx").pixel_format == "r11g11b10f");
    const Bytes file = box.bytes("o.ktx");
    return file[16] + 256 * file[17];
  };
  CHECK(gl_type("filament") == 0x8C3A);
  CHECK(gl_type("gltf") == 0x8C3B);
}

TEST_CASE("env: six sRGB faces join into a cube and its harmonics are in the world's axes") {
  const Sandbox box;
  box.write("dark.png", solid_image(4, 4, {Channels::gray}, {128 / 255.0}));
  box.write("lit.png", solid_image(4, 4, {Channels::rgba}, {1, 1, 1, 1}));
  box.must_run(
      "kiln env dark.png dark.png dark.png dark.png lit.png dark.png --join -o o.ktx2 "
      "--size 16 --preset bevy --sh sh.json");
  CHECK(baked(box, "o.ktx2")[{4, 0, 0}].g == 1);
  CHECK(baked(box, "o.ktx2")[{0, 0, 0}].b == Approx(0.2158).margin(2e-4));
  const Json sh = Json::parse(box.text("sh.json"));
  CHECK(sh.at("version").integer() == 1);
  REQUIRE(sh.at("coefficients").array().size() == 9);
  CHECK(sh.at("coefficients").at(0).at(0).number() == Approx((5 * 0.21586 + 1) / 6).margin(1e-3));
  // Bevy negates z, so the face +Z lies towards -Z.
  CHECK(sh.at("coefficients").at(2).at(0).number() < -0.2);
}

TEST_CASE("env: a sun past the format's range is spread with a warning and keeps its flux") {
  const Sandbox box;
  Environment sky = compass(equirect, 64);
  sky[{0, 16, 19}] = {3e6F, 2e6F, 4e4F};
  write_floats(box, "sky.ktx2", sky);
  for (const std::string layout : {"cube", "equirect"}) {
    const Outcome run = box.must_run("kiln env sky.ktx2 -o o.ktx2 --size 64 --layout " + layout);
    CHECK(contains(run.err, "spread over the neighbours"));
    CHECK_FALSE(contains(run.err, "clamped"));
    CHECK(flux_error(baked(box, "o.ktx2"), sky) < 0.001);
    CHECK(flux_error(baked(box, "o.ktx2", 1), sky) < 0.005);
  }
  CHECK(contains(box.must_run("kiln env sky.ktx2 -o o.ktx2 --size 64 --no-spread").err, "clamped"));
  CHECK(flux_error(baked(box, "o.ktx2"), sky) > 0.5);
  CHECK_FALSE(contains(box.must_run("kiln env sky.ktx2 -o o.dds --size 64 --format rgba32f").err,
                       "warning"));
}

TEST_CASE("env: faulty texels are repaired and counted and warned of") {
  const Sandbox box;
  const auto even = [](const Vector&) { return Vector(2, 2, 0); };
  Environment sky = make_environment(SphereGrid::of(equirect, 16), even);
  sky[{0, 1, 1}].r = sky[{0, 9, 9}].g = std::numeric_limits<float>::quiet_NaN();
  sky[{0, 20, 4}].r = std::numeric_limits<float>::infinity();
  for (int x = 0; x < 3; ++x) sky[{0, x, 12}].b = -5;
  write_floats(box, "sky.ktx2", sky);
  const Outcome run = box.must_run("kiln env sky.ktx2 -o o.ktx2 --size 16 --json");
  CHECK(run.job().at("stats").at("repaired").dump() == R"({"nan":2,"infinite":1,"negative":3})");
  for (const char* words : {"2 NaN texels", "1 infinite texel", "3 negative texels"}) {
    CHECK(contains(run.job().at("warnings").dump(), words));
  }
  CHECK(distance_from(baked(box, "o.ktx2", 1), even) == 0);
}

TEST_CASE("env: a source that cannot be used fails and names the layouts that would do") {
  const Sandbox box;
  box.write("square.png", noise_image(12, 12, {}));
  box.write("small.png", noise_image(8, 8, {}));
  box.write("whole.hdr", samples::sunny_sky(64));
  box.write("cut.hdr", ByteView(box.bytes("whole.hdr")).first(900));
  const std::string input =
      GENERATE("square.png", "cut.hdr",
               "--join square.png square.png small.png square.png square.png square.png");
  const Outcome run = box.run("kiln env -o out/o.ktx2 --sh out/sh.json " + input);
  CHECK(run.status == 1);
  CHECK(contains(run.err, input.size() > 20 ? "small.png" : input));
  CHECK(contains(run.err, "equirect (2:1), a cross (4:3 or 3:4), a strip"));
  CHECK_FALSE(std::filesystem::exists(box / "out"));
}

TEST_CASE("env: options that cannot go together are a wrong command line") {
  const Sandbox box;
  box.write("a.hdr", samples::sunny_sky(16));
  CHECK(box.run("kiln env a.hdr -o o.ktx2 --size 16 --levels 6").status == 2);
  CHECK(box.run("kiln env a.hdr -o o.ktx2 --format bc4").status == 2);
  CHECK(box.run("kiln env a.hdr a.hdr --join -o o.ktx2").status == 2);
  CHECK(box.run("kiln brdf -o o.ktx2 --format r16f").status == 2);
  CHECK(contains(box.must_run("kiln env a.hdr -o o.hdr --size 16").err, "only the mirror level"));
  CHECK(contains(box.must_run("kiln env a.hdr -o o.png --size 16").err, "--no-spread"));
  CHECK(contains(box.must_run("kiln brdf -o o.ktx2 --size 8 --format rg8").err, "bands"));
}

TEST_CASE("env: the preview shows white and red and black spheres") {
  const Sandbox box;
  box.write("sky.hdr", solid_image(8, 4, radiance_layout, {30, 30, 30}));
  box.must_run("kiln env sky.hdr -o o.ktx2 --size 16 --preview p.png");
  const Image picture = box.image("p.png");
  // Rows of spheres are 182 px apart.
  const auto sphere = [&](int from_last) {
    return texel_of(picture, 88, picture.height() - 88 - 182 * from_last);
  };
  CHECK(sphere(3) == std::vector{179, 179, 179});
  CHECK(sphere(2) == sphere(3));
  CHECK(sphere(1)[0] > 3 * sphere(1)[1]);
  CHECK(sphere(0) == std::vector{36, 36, 36});
}

TEST_CASE("furnace: baked files lose no light and make none") {
  const Sandbox box;
  const auto [preset, style] = GENERATE(
      std::pair{"gltf", TableStyle{}},
      std::pair{"filament", TableStyle{.layout = TableLayout::multiscatter}},
      std::pair{"three", TableStyle{.transposed = true}}, std::pair{"untold", TableStyle{}});
  CAPTURE(preset);
  const BakedLighting lighting = bake_furnace(box, preset, style);
  const auto shade = [&](const shading::Material& material, float n_dot_v,
                         shading::Bounces bounces = shading::Bounces::all) {
    return shading::shade(material, {0, 1, 0}, {std::sqrt(1 - n_dot_v * n_dot_v), n_dot_v, 0},
                          lighting, bounces);
  };
  float white_error = 0;
  float gain = -1;
  for (int r = 0; r <= 20; ++r) {
    const float roughness = r / 20.0F;
    for (int angle = -20; angle <= 20; ++angle) {
      for (const float metallic : {0.0F, 0.5F, 1.0F}) {
        const float light = shade({{1, 1, 1}, metallic, roughness}, angle / 20.0F)[0];
        white_error = std::max(std::abs(light - 1), white_error);
      }
    }
    const shading::Rgb color{0.95F, 0.5F, 0};
    const shading::Rgb light = shade({color, 1, roughness}, 1);
    for (size_t c = 0; c < 3; ++c) gain = std::max(light[c] - color[c], gain);
  }
  CHECK(white_error <= 0.01F);
  CHECK(gain <= 0.001F);
  // Later bounces would make up for any table, even one that is upside down.
  CHECK(shade({{1, 1, 1}, 1, 0}, 1, shading::Bounces::first)[0] >= 0.99F);
  CHECK(shade({{1, 1, 1}, 1, 1}, 1, shading::Bounces::first)[0] == Approx(0.31).margin(0.01));
}

TEST_CASE("brdf: flags and presets pick the layout and the masking") {
  const Sandbox box;
  const auto middle = [&](const std::string& arguments) {
    box.must_run("kiln-brdf -o t.ktx2 --size 3 " + arguments);
    const Image table = box.image("t.ktx2");
    return std::pair{table.value(1, 1, 0), table.value(1, 1, 1)};
  };
  CHECK(middle("").first == Approx(0.834916).margin(5e-4));
  CHECK(box.texture("t.ktx2").pixel_format == "rg16f");
  CHECK(middle("--preset filament").first == Approx(0.022347).margin(5e-5));
  CHECK(middle("--layout multiscatter --masking schlick").second == Approx(0.747).margin(1e-3));
  CHECK(middle("--preset untold") ==
        middle("--preset filament --layout scale-bias --masking schlick"));
}

TEST_CASE("brdf: the default table matches the reference values") {
  REQUIRE_CORPUS();
  const Sandbox box;
  box.must_run("kiln-brdf -o t.ktx2");
  const Image table = box.image("t.ktx2");
  const Json reference =
      Json::parse(text_of(read_bytes(corpus() / "environments/dfg_reference.json")));
  REQUIRE(reference.at("values").array().size() == 25);
  for (const Json& point : reference.at("values").array()) {
    const auto x = static_cast<int>(point.at("n_dot_v").number() * 128);
    const auto y = static_cast<int>(point.at("roughness").number() * 128);
    CHECK(table.value(x, y, 0) == Approx(point.at("scale").number()).margin(0.001));
    CHECK(table.value(x, y, 1) == Approx(point.at("bias").number()).margin(0.001));
  }
}

}  // namespace kiln::test
