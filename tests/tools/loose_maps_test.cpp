#include "kiln/tests/samples/fbx.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/models.hpp"
#include "kiln/tests/support/test.hpp"
#include "kiln/tests/support/textured_models.hpp"

namespace kiln::test {
namespace {

using samples::Fbx;
using scene::AlphaMode;
using scene::Slot;
using Texel = std::vector<int>;

/// The first texel has these values, and the others are white.
Image marked(const Texel& values, int side = 4) {
  const Layout layout{picture_channels(static_cast<int>(values.size()))};
  return make_image(side, side, layout, [&](int x, int y, int c) {
    return x < side / 2 && y < side / 2 ? values[c] / 255.0 : 1;
  });
}

struct Art : Sandbox {
  Art() {
    write("color.png", marked({10, 20, 30}));
    write("rough.tga", marked({40}, 8));
    write("metal.png", marked({50}));
    write("ao.png", marked({60}));
    write("cut.png", marked({70}));
    write("leaf.png", marked({1, 2, 3, 80}));
    write("normal.png", marked({128, 128, 255}));
  }

  ShippedModel obj(const std::string& statements, const std::string& heading = "") const {
    write("model.obj", triangles_obj(1));
    write("model.mtl", heading + "newmtl m0\n" + statements);
    return ship_model(*this, "model.obj");
  }

  ShippedModel fbx(const Fbx::Properties& properties,
                   const std::vector<std::pair<std::string, std::string>>& maps,
                   const std::string& creator = "FBX SDK") const {
    Fbx file;
    file.creator = creator;
    const Fbx::Id part = file.model("part");
    file.triangle(part);
    const Fbx::Id paint = file.add("Material", "paint", "", part, properties);
    for (const auto& [property, path] : maps) file.texture(paint, property, path);
    write("model.fbx", file.bytes({}));
    return ship_model(*this, "model.fbx");
  }
};

Texel texel_in(const ShippedModel& shipped, Slot slot) {
  const Image image = shipped.image(slot);
  return texel_of(image, image.width() / 8, image.height() / 8);
}

}  // namespace

TEST_CASE("loose maps: those of an OBJ become one ORM, and take their factors' place") {
  const Art art;
  const ShippedModel all = art.obj("Pr 0.3\nmap_Pr rough.tga\nmap_Pm metal.png\nmap_ao ao.png\n");
  CHECK(all.model.pictures.size() == 1);
  CHECK(all.image(Slot::occlusion).width() == 8);
  CHECK(texel_in(all, Slot::metallic_roughness) == Texel{60, 40, 50});
  CHECK(all.model.materials[0].roughness == 1);
  CHECK(all.model.materials[0].metallic == 1);
  CHECK(all.warnings() == "[]");

  const ShippedModel metal = art.obj("Pr 0.3\nmap_Pm metal.png\n");
  CHECK(texel_in(metal, Slot::metallic_roughness) == Texel{255, 255, 50});
  CHECK(metal.model.materials[0].roughness == 0.3F);

  CHECK(texel_in(art.obj("map_Ns rough.tga\n"), Slot::metallic_roughness)[1] == 215);
  CHECK(texel_in(art.obj("map_Ns rough.tga\nmap_refl metal.png\n", "# Blender 4.2 MTL File\n"),
                 Slot::metallic_roughness) == Texel{255, 40, 50});
  CHECK(texel_in(art.obj("map_Pr -imfchan b color.png\nmap_Pm -imfchan r color.png\n"),
                 Slot::metallic_roughness) == Texel{255, 30, 10});
  CHECK(art.obj("map_Pr color.png\nmap_Pm color.png\n").model.pictures.at(0).bytes ==
        art.bytes("color.png"));
}

TEST_CASE("loose maps: those that lie differently are kept apart, or get a warning") {
  const Art art;
  const ShippedModel apart = art.obj("map_Pr -s 4 4 rough.tga\nmap_ao ao.png\n");
  CHECK(apart.picture(Slot::occlusion).bytes == art.bytes("ao.png"));
  CHECK(apart.model.materials[0].texture(Slot::metallic_roughness)->transform.scale.x == 4);
  CHECK(contains(art.obj("map_Pr -s 4 4 rough.tga\nmap_Pm metal.png\n").warnings(),
                 "the metal map takes the roughness map's UVs"));
}

TEST_CASE("loose maps: opacity goes into the colour's alpha") {
  const Art art;
  const ShippedModel gray = art.obj("map_Kd color.png\nmap_d cut.png\n");
  CHECK(texel_in(gray, Slot::base_color) == Texel{10, 20, 30, 70});
  CHECK(gray.model.materials[0].alpha_mode == AlphaMode::blend);
  CHECK(gray.model.pictures.size() == 1);

  const ShippedModel alone = art.obj("Kd 1 0 0\nmap_d leaf.png\n");
  CHECK(texel_in(alone, Slot::base_color) == Texel{255, 255, 255, 80});
  CHECK(alone.model.materials[0].base_color == scene::vec4(1, 0, 0, 1));

  CHECK(texel_in(art.fbx({}, {{"TransparentColor", "cut.png"}, {"DiffuseColor", "color.png"}}),
                 Slot::base_color) == Texel{10, 20, 30, 70});
}

TEST_CASE("loose maps: FBX has them under the names of each program") {
  const Art art;
  const auto surface = [](const ShippedModel& shipped) {
    return texel_in(shipped, Slot::metallic_roughness);
  };
  CHECK(surface(art.fbx({}, {{"ShininessExponent", "rough.tga"}, {"ReflectionFactor", "metal.png"}},
                        "Blender (stable FBX IO)")) == Texel{255, 40, 50});
  CHECK(surface(art.fbx({}, {{"ShininessExponent", "rough.tga"}}))[1] == 215);
  CHECK(surface(art.fbx({}, {{"Maya|specularRoughness", "rough.tga"},
                             {"Maya|metalness", "metal.png"}})) == Texel{255, 40, 50});
  CHECK(surface(art.fbx({}, {{"Maya|TEX_roughness_map", "rough.tga"},
                             {"Maya|TEX_metallic_map", "metal.png"},
                             {"Maya|TEX_ao_map", "ao.png"}})) == Texel{60, 40, 50});
  CHECK(surface(art.fbx({{"3dsMax|Parameters|roughness_inv", {1}}},
                        {{"3dsMax|Parameters|roughness_map", "rough.tga"}}))[1] == 215);
}

TEST_CASE("loose maps: one that is damaged or missing leaves its factor, and the others") {
  const Art art;
  art.write("broken.png", ByteView(art.bytes("metal.png")).first(40));
  const ShippedModel shipped =
      art.obj("Pm 0.25\nmap_Pr rough.tga\nmap_Pm broken.png\nmap_d maps/gone.png\n");
  CHECK(texel_in(shipped, Slot::metallic_roughness) == Texel{255, 40, 255});
  CHECK(shipped.model.materials[0].metallic == 0.25F);
  CHECK(shipped.model.materials[0].alpha_mode == AlphaMode::opaque);
  CHECK(contains(shipped.warnings(), "'broken.png' cannot be packed"));
  CHECK(contains(shipped.warnings(), "is missing; tried 'maps/gone.png' and 'gone.png'"));
}

TEST_CASE("loose maps: mrm packs them too") {
  const Art art;
  art.obj("map_Pr rough.tga\nmap_d cut.png\n");
  art.must_run("kiln mrm model.obj -o levels.glb");
  const scene::Material material = load_model(art / "levels.glb").model.materials.at(0);
  CHECK(material.texture(Slot::metallic_roughness) != nullptr);
  CHECK(material.texture(Slot::base_color) != nullptr);
}

TEST_CASE(
    "model materials: black stays black, a bare emissive map glows, and normals keep their "
    "strength") {
  const Art art;
  for (const ShippedModel& shipped :
       {art.obj("Kd 0 0 0\nKe 0 0 0\nmap_Ke color.png\nnorm -bm 0.5 normal.png\n"),
        art.fbx({{"DiffuseColor", {0, 0, 0}}, {"EmissiveFactor", {0}}, {"BumpFactor", {0.5}}},
                {{"EmissiveColor", "color.png"}, {"NormalMap", "normal.png"}})}) {
    const scene::Material& material = shipped.model.materials.at(0);
    CHECK(material.base_color == scene::vec4(0, 0, 0, 1));
    CHECK(material.emission == scene::vec3(1));
    REQUIRE(material.texture(Slot::normal) != nullptr);
    CHECK(material.texture(Slot::normal)->strength == 0.5F);
  }
}

}  // namespace kiln::test
