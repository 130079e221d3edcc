#include <cmath>

#include "kiln/core/convert.hpp"
#include "kiln/formats/bytes/byte_reader.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/project.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

using Texel = std::vector<int>;

Image gray(int width, int height, int value) {
  return solid_image(width, height, {Channels::gray}, {value / 255.0});
}

double light_of(double stored) {
  return stored <= 0.04045 ? stored / 12.92 : std::pow((stored + 0.055) / 1.055, 2.4);
}

double mean_light(const Image& image, int channel, bool times_alpha) {
  double sum = 0;
  for (int y = 0; y < image.height(); ++y) {
    for (int x = 0; x < image.width(); ++x) {
      sum += light_of(image.value(x, y, channel)) * (times_alpha ? image.value(x, y, 3) : 1);
    }
  }
  return sum / static_cast<double>(image.texel_count());
}

}  // namespace

TEST_CASE("channels: one entry packs ORM for a folder, and notices a map that appears") {
  const Sandbox box;
  box.write("art/wall_roughness.png", gray(8, 8, 100));
  box.write("art/wall_ao.png", gray(4, 4, 200));
  box.write("art/wall_metallic.png", gray(8, 8, 50));
  box.write("art/old/oak_door_roughness.png", gray(8, 4, 30));
  box.write("kiln.json", manifest(R"(
      {"tool": "texture", "inputs": ["art/**/*_roughness.png"], "output": "{base}_orm.png",
       "options": {"role": "data", "channel": [
           {"to": "r", "file": "{dir}/{base}_ao.png", "default": 1},
           {"to": "b", "file": "{dir}/{base}_metallic.png", "default": 0}]}})"));
  box.must_run("kiln build -o out");
  CHECK(texel_of(box.image("out/wall_orm.png"), 7, 7) == Texel{200, 100, 50});
  CHECK(texel_of(box.image("out/oak_door_orm.png"), 0, 0) == Texel{255, 30, 0});

  box.write("art/old/oak_door_ao.png", gray(8, 4, 9));
  CHECK(baked(box.must_run("kiln build -o out --json")) == Names{"oak_door_orm.png"});
  CHECK(texel_of(box.image("out/oak_door_orm.png"), 0, 0) == Texel{9, 30, 0});
}

TEST_CASE("channels: values are copied as stored, inverted or swapped") {
  const Sandbox box;
  box.write("in.png", image_of(1, 1, {Channels::rgb}, {10, 20, 30}));
  box.write("map.png", image_of(1, 1, {}, {1, 2, 3, 4}));
  const auto with = [&](const std::string& options) {
    box.must_run("kiln texture in.png -o out.png " + options);
    return texel_of(box.image("out.png"), 0, 0);
  };
  CHECK(with("--channel to=a,file=map.png,from=g,invert=true") == Texel{10, 20, 30, 253});
  CHECK(with("--channel to=g,file=map.png,from=a --channel to=b,default=0.2") == Texel{10, 4, 51});
  CHECK(with("--channel to=r,from=b --channel to=b,from=r") == Texel{30, 20, 10});
  CHECK(with("--channel to=r,file=gone.png,invert=true,default=1") == Texel{255, 20, 30});
}

TEST_CASE("channels: the finest map gives the size and the precision") {
  const Sandbox box;
  box.write("in.png", image_of(2, 1, {Channels::gray}, {0, 200}));
  const Image fine = noise_image(4, 2, {Channels::gray, Sample::u16});
  box.write("fine.png", fine);
  box.must_run(
      "kiln texture in.png -o out.png --role data --wrap clamp --channel to=g,file=fine.png");
  const Image packed = box.image("out.png");
  CHECK(max_difference(extract_channel(packed, 1), fine) == 0);
  CHECK(max_difference(extract_channel(packed, 0),
                       image_of(4, 2, {Channels::gray}, {0, 50, 150, 200, 0, 50, 150, 200})) <
        1e-4);
}

TEST_CASE("channels: bad input is refused, and says why") {
  const Sandbox box;
  box.write("in.png", gray(8, 8, 1));
  box.write("wide.png", gray(16, 8, 1));
  const auto refuses = [&](const std::string& options, int status, const Names& words) {
    const Outcome outcome = box.run("kiln texture in.png -o out.png " + options);
    CAPTURE(options, outcome.err);
    CHECK(outcome.status == status);
    for (const std::string& word : words) CHECK(contains(outcome.err, word));
  };
  refuses("--channel to=r,file=wide.png", 1, {"wide.png", "16x8", "8x8"});
  refuses("--channel to=r,file=gone.png", 1, {"gone.png"});
  refuses("--channel to=r,file=in.png,from=a", 1, {"no channel a"});
  refuses("--channel file=in.png", 2, {"to="});
  refuses("--channel to=r", 2, {"file="});
  refuses("--channel to=r,default=2", 2, {"0 to 1"});
  refuses("--channel to=r,default=0 --channel to=r,default=1", 2, {"twice"});
  refuses("--premultiply --alpha data", 2, {"--alpha opacity"});
  CHECK(box.files() == Names{"in.png", "wide.png"});
}

TEST_CASE("normal: one entry gives every map its roughness") {
  const Sandbox box;
  for (const char* name : {"art/wall_normal.png", "art/door_normal.png"}) {
    box.write(name, solid_image(4, 4, {Channels::rgb}, {0.5, 0.5, 1}));
  }
  box.write("art/wall_roughness.png", gray(4, 4, 60));
  box.write("kiln.json", manifest(R"({"tool": "normal", "inputs": ["art/*_normal.png"],
      "options": {"roughness": "{dir}/{base}_roughness.png", "roughness-default": 0.8,
                  "roughness-out": "{base}_roughness.ktx2"}})"));
  box.must_run("kiln build -o out");
  CHECK(texel_of(box.image("out/wall_roughness.ktx2"), 1, 1) == Texel{60});
  CHECK(texel_of(box.image("out/door_roughness.ktx2"), 1, 1) == Texel{204});
}

TEST_CASE("premultiply: it works on light, and every level keeps the mean") {
  const Sandbox box;
  box.write("half.png", image_of(2, 1, {}, {255, 255, 255, 128, 90, 90, 90, 0}));
  box.must_run("kiln texture half.png -o light.png --premultiply");
  box.must_run("kiln texture half.png -o data.png --premultiply --role data");
  CHECK(samples_of(box.image("light.png")) == Texel{188, 188, 188, 128, 0, 0, 0, 0});
  CHECK(samples_of(box.image("data.png")) == Texel{128, 128, 128, 128, 0, 0, 0, 0});

  const Image sprite = noise_image(32, 16, {});
  box.write("sprite.png", sprite);
  box.must_run("kiln texture sprite.png -o once.ktx2 --premultiply");
  box.must_run("kiln texture once.ktx2 -o twice.ktx2 --premultiply");
  for (const char* name : {"once.ktx2", "twice.ktx2"}) {
    const Texture texture = box.texture(name).texture;
    REQUIRE(texture.levels.size() == 6);
    for (const Texture::Level& level : texture.levels) {
      CHECK(mean_light(level[0], 1, false) == Approx(mean_light(sprite, 1, true)).margin(0.003));
    }
  }
}

TEST_CASE("premultiply: KTX2 and DDS say so") {
  const Sandbox box;
  box.write("in.png", noise_image(4, 4, {}));
  for (const bool premultiplies : {false, true}) {
    const std::string flag = premultiplies ? " --premultiply" : "";
    box.must_run("kiln texture in.png -o out.ktx2 --format bc7" + flag);
    box.must_run("kiln texture in.png -o out.dds --format bc3" + flag);
    const Bytes ktx2 = box.bytes("out.ktx2");
    const Bytes dds = box.bytes("out.dds");
    // KHR_DF_FLAG_ALPHA_PREMULTIPLIED, and DDS_ALPHA_MODE in miscFlags2.
    CHECK(ktx2.at(ByteReader(ktx2, "").at<uint32_t>(48) + 15) == (premultiplies ? 1 : 0));
    CHECK(ByteReader(dds, "").at<uint32_t>(144) == (premultiplies ? 2 : 1));
  }
}

TEST_CASE("flip-y: it bakes what an image that is upside down would") {
  const Sandbox box;
  const Image image = noise_image(6, 5, {});
  box.write("in.png", image);
  box.write("turned.png",
            make_image(6, 5, {}, [&](int x, int y, int c) { return image.value(x, 4 - y, c); }));
  box.must_run("kiln texture in.png -o a.ktx2 --flip-y --channel to=r,file=in.png,from=g");
  box.must_run("kiln texture turned.png -o b.ktx2 --channel to=r,from=g");
  CHECK((box.bytes("a.ktx2") == box.bytes("b.ktx2")));
}

}  // namespace kiln::test
