#include <cmath>

#include "kiln/core/convert.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/test.hpp"
#include "kiln/tests/support/textured_models.hpp"

namespace kiln::test {
namespace {

using scene::AlphaMode;
using scene::Material;
using scene::Slot;
using Texel = std::vector<int>;

Bytes file_of(const Image& image, Container container = Container::png) {
  return encode(Texture(image), {container});
}

Material showing(Slot slot, uint32_t picture = 0) {
  return {.textures = {{.slot = slot, .picture = picture}}};
}

ShippedModel ship(const std::vector<Material>& materials, const std::vector<Bytes>& files,
                  const std::string& options) {
  const Sandbox box;
  box.write("in.glb", textured_glb(materials, files));
  return ship_model(box, "in.glb " + options);
}

Image checker(int side) {
  return make_image(side, side, {Channels::gray}, [](int x, int y, int) { return (x + y) % 2; });
}

double share_passing(const Image& image, double cutoff) {
  double count = 0;
  for (int y = 0; y < image.height(); ++y) {
    for (int x = 0; x < image.width(); ++x) count += image.value(x, y, 3) >= cutoff ? 1 : 0;
  }
  return count / static_cast<double>(image.texel_count());
}

}  // namespace

TEST_CASE("model textures: the options and profiles pick the format and its extension") {
  const Bytes png = file_of(smooth_image(96, 96, {Channels::rgb}));
  const auto check = [&](const std::string& options, std::string_view type, const char* extension) {
    const ShippedModel shipped = ship({showing(Slot::base_color)}, {png}, options);
    CAPTURE(options);
    CHECK(shipped.picture(Slot::base_color).mime_type == type);
    CHECK(rms_difference(shipped.image(Slot::base_color), decode_texture(png).texture.base()) <
          0.02);
    const Json* required = shipped.document.find("extensionsRequired");
    CHECK(contains(required != nullptr ? required->dump() : "", "_texture_") == (*extension != 0));
    CHECK(contains(shipped.document.dump(), extension));
  };
  check("", "image/png", "");
  check("--textures jpeg", "image/jpeg", "");
  check("--profile web", "image/webp", "EXT_texture_webp");
  check("--profile mobile", "image/ktx2", "KHR_texture_basisu");
  check("--profile web --textures keep", "image/png", "");

  const Sandbox box;
  CHECK(box.run("touch a.glb && kiln model a.glb -o b.glb --textures png --lossy 50").status == 2);
}

TEST_CASE("model textures: one image is light as colour, and stays data as data") {
  Material material = showing(Slot::base_color);
  material.textures.push_back({.slot = Slot::metallic_roughness});
  const ShippedModel small =
      ship({material}, {file_of(checker(16))}, "--textures png --max-size 8");
  CHECK(texel_of(small.image(Slot::base_color), 3, 3) == Texel{188, 188, 188});
  CHECK(texel_of(small.image(Slot::metallic_roughness), 3, 3)[1] == Approx(127.5).margin(0.5));

  // Where the results are equal, one is stored.
  CHECK(ship({material}, {file_of(checker(16))}, "--textures png").model.pictures.size() == 1);

  const ShippedModel basis = ship({material}, {file_of(checker(18))}, "--textures uastc");
  CHECK(basis.image(Slot::base_color).layout().content == Content::srgb_color);
  CHECK(basis.image(Slot::metallic_roughness).layout().content == Content::data);
  CHECK(basis.image(Slot::metallic_roughness).layout().channels == Channels::rgb);
  CHECK(basis.image(Slot::base_color).width() == 20);
  CHECK(basis.texture(Slot::base_color).levels.size() == 5);
  // 25, 9, 4, 1 and 1 blocks, twice; and 18, 9, 4, 2 and 1 texels a side.
  const Json stats = basis.outcome.job().at("stats").at("textures");
  CHECK(stats.at("gpu_bytes").integer() == 2 * 40 * 16);
  CHECK(stats.at("source_gpu_bytes").integer() == 426 * 4);
  CHECK(stats.at("source_bytes") == Json(file_of(checker(18)).size()));
  CHECK(stats.at("bytes") ==
        Json(basis.model.pictures[0].bytes.size() + basis.model.pictures[1].bytes.size()));
}

TEST_CASE("model textures: normals keep unit length, and their strength") {
  const Image ridges = make_image(16, 16, {Channels::rgb}, [](int x, int, int c) {
    return c == 0 ? (x % 2 == 0 ? 0.1 : 0.9) : (c == 1 ? 0.5 : 0.8);
  });
  Material material = showing(Slot::normal);
  material.textures[0].strength = 0.25F;
  const ShippedModel shipped = ship({material}, {file_of(ridges)}, "--max-size 8");
  CHECK(texel_of(shipped.image(Slot::normal), 2, 2)[2] == 255);
  CHECK(shipped.model.materials[0].textures[0].strength == 0.25F);
}

TEST_CASE("model textures: each mask keeps its coverage, at its cut-off and base alpha") {
  const Image leaves = noise_image(64, 64, {});
  std::vector<Material> materials(2, showing(Slot::base_color));
  for (Material& material : materials) material.alpha_mode = AlphaMode::mask;
  materials[0].alpha_cutoff = 0.2F;
  materials[1].alpha_cutoff = 0.4F;
  materials[1].base_color.a = 0.5F;
  const std::string format = GENERATE("png", "webp", "uastc");
  const ShippedModel shipped =
      ship(materials, {file_of(leaves)}, "--max-size 16 --textures " + format);
  CHECK(share_passing(shipped.image(Slot::base_color, 0), 0.2) ==
        Approx(share_passing(leaves, 0.2)).margin(0.01));
  CHECK(share_passing(shipped.image(Slot::base_color, 1), 0.8) ==
        Approx(share_passing(leaves, 0.8)).margin(0.01));
}

TEST_CASE("model textures: alpha stays only where it is read") {
  const Image image =
      make_image(8, 8, {}, [](int x, int, int c) { return c == 3 ? x % 2 : (x % 2) * 0.5; });
  const std::vector<Bytes> files{file_of(image)};
  const Material opaque = showing(Slot::base_color);
  Material blended = opaque;
  blended.alpha_mode = AlphaMode::blend;
  Material specular = showing(Slot::extension);
  specular.textures[0].place = {"KHR_materials_specular", "specularTexture"};

  // What is transparent tints an opaque material, and no other.
  const std::string options = "--textures png --max-size 4";
  CHECK(texel_of(ship({opaque}, files, options).image(Slot::base_color), 0, 0) ==
        Texel{92, 92, 92});
  CHECK(texel_of(ship({blended}, files, options).image(Slot::base_color), 0, 0) ==
        Texel{128, 128, 128, 128});
  const ShippedModel both = ship({opaque, blended}, files, options);
  CHECK(both.model.pictures.size() == 1);
  CHECK(texel_of(both.image(Slot::base_color), 0, 0) == Texel{92, 92, 92, 128});

  CHECK(ship({opaque}, files, "--textures jpeg").model.pictures[0].mime_type == "image/jpeg");
  for (const Material& material : {blended, specular}) {
    const ShippedModel shipped = ship({material}, files, "--textures jpeg");
    CHECK(max_difference(decode_texture(shipped.model.pictures[0].bytes).texture.base(), image) ==
          0);
    CHECK(contains(shipped.warnings(), "JPEG has no alpha"));
  }
}

TEST_CASE("model textures: a mip is the mean of its own four texels, as a GPU makes it") {
  const Image corner = make_image(16, 16, {Channels::gray},
                                  [](int x, int y, int) { return x == 15 || y == 15 ? 1 : 0; });
  Material material = showing(Slot::occlusion);
  material.textures[0].sampler.wrap = {scene::Wrap::repeat, scene::Wrap::mirror};
  const Image mip =
      ship({material}, {file_of(corner)}, "--textures uastc").texture(Slot::occlusion).levels[1][0];
  CHECK(texel_of(mip, 0, 5)[0] == Approx(0).margin(2));
  CHECK(texel_of(mip, 7, 5)[0] == Approx(128).margin(2));
  CHECK(texel_of(mip, 5, 0)[0] == Approx(0).margin(2));
}

TEST_CASE("model textures: keep resizes only what is too large, in its own format") {
  const std::vector<Bytes> files{file_of(noise_image(8, 8, {})),
                                 file_of(smooth_image(32, 16, {Channels::rgb}), Container::jpg),
                                 file_of(noise_image(32, 32, {Channels::rgb}), Container::webp)};
  const ShippedModel shipped = ship({showing(Slot::base_color, 0), showing(Slot::base_color, 1),
                                     showing(Slot::metallic_roughness, 2)},
                                    files, "--max-size 16");
  CHECK(shipped.picture(Slot::base_color, 0).bytes == files[0]);
  CHECK(shipped.picture(Slot::base_color, 1).mime_type == "image/jpeg");
  CHECK(shipped.image(Slot::base_color, 1).height() == 8);
  CHECK(contains(text_of(shipped.picture(Slot::metallic_roughness, 2).bytes), "VP8L"));
  CHECK(shipped.image(Slot::metallic_roughness, 2).width() == 16);
}

TEST_CASE("model textures: one colour shrinks to a texel, and a palette stays exact") {
  const Image palette = noise_image(8, 8, {Channels::rgb});
  const ShippedModel shipped =
      ship({showing(Slot::base_color, 0), showing(Slot::emission, 1), showing(Slot::base_color, 2)},
           {file_of(solid_image(256, 256, {Channels::rgb}, {1, 0.2, 0})),
            file_of(solid_image(128, 64, {}, {1, 0.2, 0, 1})), file_of(palette)},
           "--textures webp");
  CHECK(shipped.model.pictures.size() == 2);
  CHECK(samples_of(shipped.image(Slot::base_color)) == Texel{255, 51, 0});
  CHECK(max_difference(shipped.image(Slot::base_color, 2), palette) == 0);
}

TEST_CASE("model textures: a lossy file is not coded again for little gain") {
  const Bytes jpeg = encode(Texture(noise_image(32, 32, {Channels::rgb})),
                            {.container = Container::jpg, .lossy = 80});
  const std::vector<Material> materials{showing(Slot::base_color)};
  CHECK(ship(materials, {jpeg}, "--textures jpeg").model.pictures[0].bytes == jpeg);
  CHECK(ship(materials, {jpeg}, "--textures jpeg --lossy 20").model.pictures[0].bytes.size() <
        jpeg.size());
}

TEST_CASE("model textures: an image that cannot be decoded passes through, with a warning") {
  Bytes cut = file_of(noise_image(32, 32, {}));
  cut.resize(GENERATE(12, 200));
  const ShippedModel shipped =
      ship({showing(Slot::base_color, 0), showing(Slot::normal, 0), showing(Slot::emission, 1)},
           {cut, file_of(noise_image(32, 32, {}))}, "--textures webp --max-size 16");
  CHECK(shipped.model.pictures.size() == 2);
  CHECK(shipped.picture(Slot::normal, 1).bytes == cut);
  CHECK(shipped.picture(Slot::emission, 2).mime_type == "image/webp");
  CHECK(contains(shipped.warnings(), "'image0' passes through unchanged"));
}

TEST_CASE("model textures: a fallback is the source of a new format, and then goes") {
  const Image image = noise_image(8, 8, {Channels::rgb});
  const std::vector<Bytes> files{file_of(smooth_image(8, 8, {Channels::rgb}), Container::webp),
                                 file_of(image)};
  Material material = showing(Slot::base_color);
  material.textures[0].fallback = 1;
  CHECK(ship({material}, files, "").model.pictures.size() == 2);
  const ShippedModel shipped = ship({material}, files, "--textures png");
  CHECK(shipped.model.pictures.size() == 1);
  CHECK(max_difference(shipped.image(Slot::base_color), image) == 0);
  CHECK_FALSE(contains(shipped.document.dump(), "webp"));
}

}  // namespace kiln::test
