#include "kiln/formats/models/import.hpp"
#include "kiln/tests/support/fbx.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/models.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

using scene::load;
using scene::Scene;
using scene::vec2;
using scene::vec3;
using scene::vec4;
using Doubles = Fbx::Doubles;
using Ints = Fbx::Ints;

Doubles translation(double x, double y, double z) {
  return {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, y, z, 1};
}

/// The corners of the first triangle, in the file's order.
std::array<scene::PointView, 3> first_face(const scene::Mesh& mesh) {
  const scene::Triangle face = mesh.triangles().at(0);
  return {mesh.points[face[0]], mesh.points[face[1]], mesh.points[face[2]]};
}

scene::Material material_with(const Fbx::Properties& properties, const std::string& creator = "") {
  Fbx fbx;
  fbx.creator = creator;
  const Fbx::Id part = fbx.model("part");
  fbx.triangle(part);
  fbx.add("Material", "paint", "", part, properties);
  return import_fbx(fbx).model.materials.at(0);
}

TEST_CASE("fbx: a layer may be given by corner, vertex or polygon, or once, and through indices") {
  const std::string mapping = GENERATE("ByPolygonVertex", "ByVertice", "ByPolygon", "AllSame");
  const bool is_indexed = GENERATE(false, true);
  Fbx::Records records{{"UV", {Doubles{0, 1, 1, 1, 2, 1, 3, 1, 4, 1, 5, 1}}}};
  if (is_indexed) records.push_back({"UVIndex", {Ints{5, 4, 3, 2, 1, 0}}});
  Fbx fbx;
  const std::vector<Ints> polygons{{0, 1, 2}, {3, 2, 1}};
  fbx.mesh(fbx.model("part"), {0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0}, polygons,
           {Fbx::layer("UV", mapping, records)});
  const scene::Mesh mesh = import_fbx(fbx).model.meshes.at(0);
  for (int corner = 0; corner < 6; ++corner) {
    const int item = mapping == "ByPolygonVertex" ? corner
                     : mapping == "ByVertice"     ? polygons[corner / 3][corner % 3]
                     : mapping == "ByPolygon"     ? corner / 3
                                                  : 0;
    const scene::PointView point = mesh.points[mesh.triangles().at(corner / 3)[corner % 3]];
    CHECK(load<vec2>(point, mesh.points.format().uv(0)) == vec2(is_indexed ? 5 - item : item, 0));
  }
}

TEST_CASE("fbx: sets of UVs and colours keep their order, and tangents their side") {
  const double side = GENERATE(1, -1);
  Fbx fbx;
  const auto once = [](const std::string& element, const std::string& list, Doubles value,
                       int number = 0) {
    return Fbx::layer(element, "AllSame", {{list, {std::move(value)}}}, number);
  };
  fbx.triangle(
      fbx.model("part"),
      {once("UV", "UV", {0.5, 0.25}, 1), once("UV", "UV", {0, 0}),
       once("Color", "Colors", {1, 0, 0, 0.5}),
       Fbx::layer("Color", "ByVertice",
                  {{"Colors", {Doubles{0, 1, 0, 1}}}, {"ColorIndex", {Ints{0, -1, 0}}}}, 1),
       once("Normal", "Normals", {0, 0, 2}), once("Tangent", "Tangents", {1, 0, 0}),
       once("Binormal", "Binormals", {0, side, 0})});
  const scene::Mesh mesh = import_fbx(fbx).model.meshes.at(0);
  const scene::PointFormat& format = mesh.points.format();
  const auto face = first_face(mesh);
  CHECK(load<vec2>(face[0], format.uv(0)) == vec2(0, 1));
  CHECK(load<vec2>(face[0], format.uv(1)) == vec2(0.5, 0.75));
  CHECK(load<vec4>(face[0], format.color(0)) == vec4(1, 0, 0, 0.5));
  CHECK(load<vec4>(face[0], format.color(1)) == vec4(0, 1, 0, 1));
  CHECK(load<vec4>(face[1], format.color(1)) == vec4(1));
  CHECK(load(face[0], format.normal()) == vec3(0, 0, 1));
  CHECK(load<vec4>(face[0], format.tangent()) == vec4(1, 0, 0, side));
}

TEST_CASE("fbx: a concave polygon is covered once") {
  Fbx fbx;
  fbx.mesh(fbx.model("L"), {2, 1, 0, 1, 1, 0, 1, 2, 0, 0, 2, 0, 0, 0, 0, 2, 0, 0},
           {{0, 1, 2, 3, 4, 5}});
  const Scene model = import_fbx(fbx).model;
  float area = 0;
  for (const auto& face : drawn_triangles(model, rest_pose(model)))
    area += length(scene::area_normal(face)) / 2;
  CHECK(area == 3);
}

TEST_CASE("fbx: instances share a mesh unless their materials or geometric transforms differ") {
  Fbx fbx;
  const Fbx::Id first = fbx.model("first");
  const Fbx::Id twin = fbx.model("twin");
  const Fbx::Id blue = fbx.model("blue");
  const Fbx::Id raised = fbx.model("raised", Fbx::root,
                                   {{"GeometricTranslation", {0, 10, 0}},
                                    {"GeometricRotation", {0, 0, 90}},
                                    {"GeometricScaling", {-2, 1, 1}}});
  const Fbx::Id child = fbx.model("child", raised);
  const Fbx::Id geometry = fbx.triangle(first);
  const Fbx::Id red = fbx.add("Material", "red", "", first);
  fbx.add("Material", "blue", "", blue);
  for (const Fbx::Id model : {twin, blue, raised, child}) fbx.connect(geometry, model);
  for (const Fbx::Id model : {twin, raised, child}) fbx.connect(red, model);
  const Scene model = import_fbx(fbx).model;

  REQUIRE(model.meshes.size() == 3);
  CHECK(model.nodes_by_mesh().at(0).size() == 3);
  CHECK(model.meshes[1].name == "blue");
  CHECK(model.materials.at(model.meshes[1].primitives.at(0).material).name == "blue");
  const std::vector<scene::Corners> faces = drawn_triangles(model, rest_pose(model));
  CHECK(corner_distance({faces.at(3)}, {{{{0, 8, 0}, {-1, 10, 0}, {0, 10, 1}}}}) < 1e-5F);
  CHECK(scene::area_normal(faces[3]).z > 0);
  CHECK(faces.at(4) == faces[0]);
}

TEST_CASE("fbx: the skinned parts of a character share the scene's space, and follow its bones") {
  const double mirror = GENERATE(1, -1);
  Fbx fbx;
  const Fbx::Id bone = fbx.model("bone", Fbx::root, {{"Lcl Translation", {0, 0, 1}}});
  // Both draw the same triangle, one from a node that is moved and may be mirrored.
  const Fbx::Id plain = fbx.mesh(fbx.model("plain"), {5, 0, 0, 6, 0, 0, 5, 1, 0}, {{0, 1, 2}});
  const Fbx::Id moved = fbx.mesh(fbx.model("moved", Fbx::root,
                                           {{"Lcl Translation", {3, 0, 0}},
                                            {"Lcl Scaling", {1, 1, mirror}},
                                            {"GeometricTranslation", {2, 0, 0}}}),
                                 {0, 0, 0, 1, 0, 0, 0, 1, 0}, {{0, 1, 2}});
  Doubles bind = translation(3, 0, -1);
  bind[10] = mirror;
  fbx.cluster(fbx.add("Deformer", "", "Skin", plain), bone, {0, 1, 2}, {1, 1, 1},
              translation(0, 0, -1));
  fbx.cluster(fbx.add("Deformer", "", "Skin", moved), bone, {0, 1, 2}, {1, 1, 1}, bind);
  fbx.animate(fbx.take("rise", 0, 1), bone, "Lcl Translation", "Y", {{0, 0}, {1, 7}});
  const Scene model = import_fbx(fbx).model;

  CHECK(model.meshes.at(0).joints == model.meshes.at(1).joints);
  CHECK(model.meshes[1].points.bounds().low == vec3(5, 0, 0));
  const std::vector<scene::Corners> faces =
      drawn_triangles(model, pose_at(model, model.clips.at(0), 1));
  CHECK(corner_distance(faces, {{{{5, 7, 0}, {6, 7, 0}, {5, 8, 0}}}}) < 1e-5F);
  CHECK(scene::area_normal(faces.at(1)).z == Approx(mirror));
}

TEST_CASE("fbx: weights are shared out, and a vertex without any follows its node") {
  Fbx fbx;
  const Fbx::Id skin =
      fbx.add("Deformer", "", "Skin",
              fbx.triangle(fbx.model("part", Fbx::root, {{"Lcl Translation", {0, 0, 5}}})));
  fbx.cluster(skin, fbx.model("a", Fbx::root, {{"Lcl Translation", {4, 0, 0}}}), {0, 1}, {1, 3},
              translation(0, 0, 0));
  // This one has no matrices, so it was bound as it rests.
  fbx.cluster(skin, fbx.model("b", Fbx::root, {{"Lcl Translation", {0, 9, 0}}}), {1}, {1}, {});
  const ImportedModel imported = import_fbx(fbx);
  CHECK(corner_distance(drawn_triangles(imported.model, rest_pose(imported.model)),
                        {{{{5, 0, 0}, {3, 1, 1.25}, {0, 0, 6}}}}) < 1e-5F);
  CHECK(imported.repairs.unweighted_points == 1);
  CHECK(imported.repairs.unnormalized_weights == 1);
}

TEST_CASE("fbx: a blend shape passes through its in-betweens") {
  Fbx fbx;
  const Fbx::Id channel =
      fbx.blend_channel(fbx.triangle(fbx.model("face")), "mouth.smile", {100, 25}, 12.5);
  fbx.shape(channel, "full", {0}, {0, 0, 8});
  fbx.shape(channel, "early", {0}, {0, 4, 0});
  fbx.animate(fbx.take("grin", 0, 2), channel, "DeformPercent", "DeformPercent",
              {{0, -25}, {2, 175}});
  const ImportedModel imported = import_fbx(fbx);
  const Scene& model = imported.model;
  const auto tip_is = [&](const scene::Pose& pose, vec3 wanted) {
    return distance(drawn_triangles(model, pose).at(0)[0], wanted) < 0.01F;
  };
  CHECK(tip_is(rest_pose(model), {1, 2, 0}));
  CHECK(tip_is(pose_at(model, model.clips.at(0), 0), {1, -4, 0}));
  CHECK(tip_is(pose_at(model, model.clips[0], 0.5), {1, 4, 0}));
  CHECK(tip_is(pose_at(model, model.clips[0], 0.875), {1, 2, 4}));
  CHECK(tip_is(pose_at(model, model.clips[0], 2), {1, -4, 16}));
  CHECK(model.meshes[0].targets.at(0).name == "mouth.smile");
  CHECK(model.meshes[0].targets.at(1).name == "mouth.smile 2");
  CHECK(imported.warnings.empty());
}

TEST_CASE("fbx: a blend shape may have a mask, and normals") {
  Fbx fbx;
  const Fbx::Id mesh = fbx.triangle(
      fbx.model("face"), {Fbx::layer("Normal", "AllSame", {{"Normals", {Doubles{0, 0, 1}}}})});
  const Fbx::Id shape =
      fbx.shape(fbx.blend_channel(mesh, "Key", {50, 0}), "Key", {2, 0}, {0, 8, 0, 0, 8, 0});
  CHECK_FALSE(import_fbx(fbx).model.meshes.at(0).points.format().normal_offsets);
  fbx.record(shape, "Normals").values = {Doubles{1, 0, 0, 1, 0, 0}};
  const scene::Mesh masked = import_fbx(fbx).model.meshes.at(0);
  const auto face = first_face(masked);
  CHECK(load(face[0], scene::PointFormat::offset(0)) == vec3(0));
  CHECK(load(face[2], scene::PointFormat::offset(0)) == vec3(0, 4, 0));
  CHECK(load(face[2], masked.points.format().normal_offset(0)) == vec3(0.5, 0, 0));
}

TEST_CASE("fbx: a shape's weight is found where Blender puts it, and where FBX 7.1 did") {
  Fbx fbx;
  const Fbx::Id mesh = fbx.triangle(fbx.model("face"));
  fbx.record(mesh, "Shape") = {
      "Shape", {"old"}, {{"Indexes", {Ints{0}}}, {"Vertices", {Doubles{0, 0, 1}}}}};
  fbx.record(mesh, "Properties70").children = {{"P", {"old", "Number", "", "A", 25}}};
  const Fbx::Id channel =
      fbx.add("Deformer", "Key", "BlendShapeChannel", fbx.add("Deformer", "", "BlendShape", mesh),
              {}, {{"DeformPercent", {50}}});
  fbx.shape(channel, "Key", {1}, {0, 0, 1});
  fbx.animate(fbx.take("talk", 0, 1), mesh, "old", "old", {{0, 0}, {1, 100}});
  const Scene model = import_fbx(fbx).model;
  CHECK(model.meshes.at(0).targets.at(0).name == "old");
  CHECK(rest_pose(model).weights.at(1) == std::vector<float>{0.25, 0.5});
  CHECK(model.clips.at(0).channels.at(0).values == std::vector<float>{0, 0.5, 1, 0.5});
}

TEST_CASE("fbx: materials keep their colours, from Phong's model or a program's own") {
  const scene::Material phong = material_with({{"DiffuseColor", {1, 0.5, 0}},
                                               {"DiffuseFactor", {0.5}},
                                               {"EmissiveColor", {0, 0, 1}},
                                               {"EmissiveFactor", {0.25}},
                                               {"TransparentColor", {1, 1, 1}},
                                               {"TransparencyFactor", {0.25}},
                                               {"ShininessExponent", {25}},
                                               {"ReflectionFactor", {0.5}}});
  CHECK(phong.name == "paint");
  CHECK(phong.base_color == vec4(0.5, 0.25, 0, 0.75));
  CHECK(phong.emission == vec3(0, 0, 0.25));
  CHECK(phong.roughness == 0.5F);
  CHECK(phong.metallic == 0);
  CHECK(material_with({{"ReflectionFactor", {0.5}}}, "Blender (stable FBX IO)").metallic == 0.5F);

  const scene::Material maya = material_with({{"Maya|baseColor", {1, 0, 0}},
                                              {"Maya|base", {0.5}},
                                              {"Maya|metalness", {1}},
                                              {"Maya|specularRoughness", {0.25}},
                                              {"Maya|emissionColor", {1, 1, 1}},
                                              {"Maya|emission", {0}}});
  CHECK(maya.base_color == vec4(0.5, 0, 0, 1));
  CHECK(maya.emission == vec3(0));
  CHECK(maya.metallic == 1);
  CHECK(maya.roughness == 0.25F);
  CHECK(material_with({{"3dsMax|Parameters|base_color", {1, 1, 1, 1}},
                       {"3dsMax|Parameters|roughness", {0.25}},
                       {"3dsMax|Parameters|roughness_inv", {1}}})
            .roughness == 0.75F);
}

TEST_CASE("fbx: textures come from the file or beside it, with their UV set, wrap and transform") {
  const Sandbox box;
  const Bytes inside = importing::png_of(noise_image(4, 4, {}));
  box.write("Bumps.png", noise_image(2, 2, {}));
  Fbx fbx;
  const Fbx::Id part = fbx.model("part");
  fbx.triangle(part,
               {Fbx::layer("UV", "AllSame", {{"UV", {Doubles{0, 0}}}}),
                Fbx::layer("UV", "AllSame", {{"UV", {Doubles{0, 0}}}, {"Name", {"detail"}}}, 1)});
  const Fbx::Id paint = fbx.add("Material", "paint", "", part);
  fbx.texture(paint, "DiffuseColor", "art\\wood.png",
              {{"UVSet", {"detail"}},
               {"WrapModeV", {1}},
               {"Scaling", {2, 3, 1}},
               {"Rotation", {0, 0, 90}},
               {"Translation", {0.5, 0.25, 0}}});
  fbx.add("Video", "", "Clip", {}, {},
          {{"RelativeFilename", {"art\\wood.png"}}, {"Content", {inside}}});
  fbx.texture(paint, "TransparentColor", "art\\wood.png");
  fbx.texture(fbx.add("LayeredTexture", "", "", paint, {}, {}, "NormalMap"), "",
              "C:\\art\\bumps.png");
  fbx.texture(paint, "EmissiveColor", "gone.png");
  fbx.texture(paint, "SpecularColor", "shine.png");
  const ImportedModel imported =
      import_fbx(fbx.bytes({.is_text = GENERATE(false, true)}), box / "model.fbx");

  const scene::Material& material = imported.model.materials.at(0);
  REQUIRE(material.textures.size() == 2);
  const scene::TextureUse& color = *material.texture(scene::Slot::base_color);
  CHECK(imported.model.pictures.at(color.picture).bytes == inside);
  CHECK(imported.model.pictures.at(material.texture(scene::Slot::normal)->picture).bytes ==
        box.bytes("Bumps.png"));
  CHECK(color.uv_set == 1);
  CHECK(color.sampler.wrap == std::array{scene::Wrap::repeat, scene::Wrap::clamp});
  // With V up, (1, 0.5) is scaled to (2, 1.5), turned to (-1.5, 2) and moved to (-1, 2.25).
  CHECK(distance(color.transform.matrix() * vec3(1, 0.5, 1), vec2(-1, -1.25)) < 1e-5F);
  CHECK(material.alpha_mode == scene::AlphaMode::blend);
  CHECK(imported.warnings.size() == 3);
  for (const char* name :
       {"bumps.png' stands in", "gone.png' is missing", "shine.png' is left out"}) {
    CHECK(count_warnings(imported, name) == 1);
  }
}

}  // namespace
}  // namespace kiln::test
