#include <glm/geometric.hpp>

#include "kiln/formats/models/mdl/studio_model.hpp"
#include "kiln/tests/samples/legacy_textures.hpp"
#include "kiln/tests/samples/studio_models.hpp"
#include "kiln/tests/support/models.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

using glm::vec3;
using samples::crate_size;
using samples::studio_crate;
using samples::StudioFiles;
using samples::StudioVariant;
using Names = std::vector<std::string>;

studio::Model model_of(const StudioFiles& files, int body = 0) {
  return studio::read_model(files.mdl, files.vvd, files.vtx, body);
}

scene::Box bounds_of(const studio::Model& model) {
  scene::Box box;
  for (const studio::Part& part : model.parts) {
    for (const studio::Vertex& vertex : part.vertices) box.add(vertex.position);
  }
  return box;
}

/// Positive if the triangles face outwards.
float volume_of(const studio::Model& model) {
  float volume = 0;
  for (const studio::Part& part : model.parts) {
    const auto at = [&](uint32_t i) { return part.vertices[i].position; };
    for (const auto [a, b, c] : part.triangles) {
      volume += dot(at(a), cross(at(b), at(c))) / 6;
      CHECK(dot(normalize(cross(at(b) - at(a), at(c) - at(a))), part.vertices[a].normal) > 0.999F);
    }
  }
  return volume;
}

void write_crate(const Sandbox& box, const StudioVariant& variant = {}) {
  const StudioFiles files = studio_crate(variant);
  box.write("game/models/props/crate.mdl", files.mdl);
  box.write("game/models/props/crate.vvd", files.vvd);
  box.write("game/models/props/Crate.DX90.vtx", files.vtx);
}

}  // namespace

TEST_CASE("mdl: every layout gives the same closed box") {
  const StudioVariant variant =
      GENERATE(StudioVariant{.version = 44}, StudioVariant{.has_fix_ups = true},
               StudioVariant{.version = 49}, StudioVariant{.version = 49, .has_long_groups = true});
  const studio::Model model = model_of(studio_crate(variant));
  REQUIRE(model.parts.size() == 3);
  CHECK(volume_of(model) == Approx(crate_size.x * crate_size.y * crate_size.z));
  CHECK(bounds_of(model).high == vec3(8, 4, 32));
  CHECK(model.parts[1].slot == 0);
  CHECK(model.parts[2].slot == 1);
  CHECK(model.parts[2].vertices[0].normal == vec3(0, 0, -1));
  CHECK(model.checksum == variant.checksum);
}

TEST_CASE("mdl: skins, folders and bodies are chosen as the engine does") {
  const StudioFiles files = studio_crate();
  const studio::Materials materials = studio::read_materials(files.mdl);
  CHECK(materials.candidates(1)[0] ==
        Names{"materials/models/old/rust.vmt", "materials/models/crate/rust.vmt"});
  CHECK(materials.candidates(1)[1][1] == "materials/models/crate/lid.vmt");
  CHECK(materials.candidates(0)[0][0] == "materials/models/old/side.vmt");
  CHECK(materials.candidates(2) == materials.candidates(0));
  const studio::Model other = model_of(files, 1);
  REQUIRE(other.parts.size() == 1);
  CHECK(other.parts[0].group == 3);
  CHECK(other.parts[0].vertices[7].normal == vec3(0, 0, 1));
}

TEST_CASE("mdl: a model with bones stands as in its first frame") {
  const studio::Model model = model_of(studio_crate({.is_static = false}));
  CHECK(distance(bounds_of(model).high, vec3(4, 8, 34)) < 1e-3F);
  CHECK(distance(model.parts[0].vertices[7].normal, vec3(0, 1, 0)) < 1e-3F);
  CHECK(volume_of(model) == Approx(16 * 8 * 34));
  CHECK(model.warnings.empty());
}

TEST_CASE("mdl: files that do not belong together, or are cut short, are refused") {
  const StudioFiles files = studio_crate({.is_static = false});
  const StudioFiles other = studio_crate({.checksum = 0xBEEF});
  const std::string error = error_of([&] { studio::read_model(files.mdl, other.vvd, files.vtx); });
  CHECK(contains(
      error, "VVD file is of another build: that has the checksum 0000beef, and the MDL 00c0ffee"));
  CHECK(contains(error_of([&] { studio::read_model(files.mdl, files.vvd, other.vtx); }), "VTX"));
  CHECK(contains(error_of([] { model_of(studio_crate({.version = 53})); }),
                 "unsupported: version 53"));
  for (const auto file : {&StudioFiles::mdl, &StudioFiles::vvd, &StudioFiles::vtx}) {
    // The VTX ends with the body that is not drawn.
    for (size_t size = 0; size + 200 < (files.*file).size(); size += 37) {
      StudioFiles cut = files;
      (cut.*file).resize(size);
      CHECK(error_of([&] { model_of(cut); }).starts_with("invalid"));
    }
  }
}

TEST_CASE("mdl: kiln-model stands it Y up, with the materials of the game around it") {
  const Sandbox box;
  write_crate(box, {.is_static = false});
  box.write("game/materials/models/crate/side.vmt",
            "VertexLitGeneric { $basetexture wood $bumpmap bumps $alphatest 1 }");
  for (const char* name : {"game/materials/wood.vtf", "game/materials/bumps.vtf"}) {
    box.write(name, samples::vtf_texture({}, [](int, int, int) { return Bytes{10, 20, 30, 255}; }));
  }
  const std::string said = box.must_run("kiln-model game/models/props/crate.mdl -o a.glb").err;
  for (const char* part :
       {"skeleton (2 bones) is left out", "1 clip is left out", "1 alternative skin",
        "'materials/models/old/lid.vmt' is missing", "--scale 0.0254"}) {
    CHECK(contains(said, part));
  }
  const scene::Scene model = load_model(box / "a.glb").model;
  CHECK(model.triangle_count() == 12);
  CHECK(distance(model.meshes.at(0).points.bounds().high, vec3(4, 34, 8)) < 1e-3F);
  const scene::Material& side = model.materials.at(0);
  CHECK(side.alpha_cutoff == 0.7F);
  const auto green_of = [&](scene::Slot slot) {
    REQUIRE(side.texture(slot) != nullptr);
    box.write("picture.png", model.pictures[side.texture(slot)->picture].bytes);
    return box.image("picture.png").bytes()[1];
  };
  CHECK(green_of(scene::Slot::base_color) == 20);
  CHECK(green_of(scene::Slot::normal) == 235);

  box.must_run("rm game/models/props/crate.vvd");
  CHECK(contains(box.run("kiln-model game/models/props/crate.mdl -o b.glb").err,
                 "needs 'crate.vvd'"));
}

}  // namespace kiln::test
