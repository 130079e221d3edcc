#include <cmath>

#include "kiln/formats/archives/archive_source.hpp"
#include "kiln/formats/gltf/glb.hpp"
#include "kiln/scene/pose.hpp"
#include "kiln/tests/samples/meshes.hpp"
#include "kiln/tests/support/gltf_files.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/mesh_invariants.hpp"
#include "kiln/tests/support/models.hpp"
#include "kiln/tests/support/surface_error.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

using gltf::Component;
using samples::glb_of;
using scene::Scene;

void check_fails(const Sandbox& box, const std::string& file, std::string_view cause) {
  for (const std::string tool : {"mrm", "crowd"}) {
    const Outcome outcome = box.run(fmt::format("kiln {} {} -o out.glb", tool, file));
    CAPTURE(file, outcome.err);
    CHECK(outcome.status == 1);
    CHECK(contains(outcome.err, file));
    CHECK(contains(outcome.err, cause));
    CHECK_FALSE(std::filesystem::exists(box / "out.glb"));
  }
}

}  // namespace

TEST_CASE("models: a character comes back from a GLB file as it was written") {
  Scene source = samples::character(600);
  source.nodes[16].name = "skull";  // The head's mesh now has its bone's name.
  const ImportedModel read = load_glb(glb_of(source));
  CHECK(read.warnings.empty());
  CHECK(read.model.meshes.at(0).targets.at(1).name == "nose");
  CHECK((read.model.pictures.at(0).bytes == source.pictures.at(0).bytes));
  for (const size_t clip : {0, 1}) {
    const auto posed = [&](const Scene& model) {
      return triangles_of(posed_meshes(model, pose_at(model, model.clips.at(clip), 0.31)));
    };
    CHECK(corner_distance(posed(read.model), posed(source)) < 1e-6F);
  }
}

TEST_CASE("models: the JSON of a GLB file is read as leniently as a .gltf") {
  Bytes glb = triangle_glb([](gltf::GlbBuilder& builder, Json&) {
    builder.root()["nodes"] = Json::parse(R"([{"mesh": 0, "name": "caf?|wall"}])");
  });
  const size_t at = text_of(glb).find("?|");
  glb.at(at) = 0xE9;
  glb.at(at + 1) = '\\';
  CHECK(load_glb(glb).model.nodes.at(0).name == "café\\wall");
}

TEST_CASE("models: a backslash at the end of an OBJ's name takes no vertex with it") {
  FileReader files(disk());
  const std::string obj = "o dir\\\nv 9 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 \\\n3\n";
  CHECK(read_model(bytes_of(obj), "model.obj", files).model.meshes.at(0).points.bounds().high ==
        vec3(9, 1, 0));
}

TEST_CASE("models: a name in Windows-1252 keeps its letters") {
  FileReader files(disk());
  const std::string obj = "o caf\xE9\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
  CHECK(read_model(bytes_of(obj), "model.obj", files).model.meshes.at(0).name == "café");
}

TEST_CASE("models: an FBX skin in its bind pose is where its node puts it") {
  // The skin is scaled by 2 and lies 3 along X in a group, which lies 5 along Y in another. Its
  // bone is 1 along Z.
  constexpr std::string_view fbx = R"(; FBX 7.4.0 project file
FBXHeaderExtension: {
  FBXVersion: 7400
}
Objects: {
  Model: 1, "Model::outer", "Null" {
    Properties70: {
      P: "Lcl Translation", "Lcl Translation", "", "A",0,5,0
    }
  }
  Model: 2, "Model::inner", "Null" {
    Properties70: {
      P: "Lcl Translation", "Lcl Translation", "", "A",3,0,0
    }
  }
  Model: 3, "Model::skin", "Mesh" {
    Properties70: {
      P: "Lcl Scaling", "Lcl Scaling", "", "A",2,2,2
    }
  }
  Model: 4, "Model::bone", "LimbNode" {
    Properties70: {
      P: "Lcl Translation", "Lcl Translation", "", "A",0,0,1
    }
  }
  Geometry: 5, "Geometry::", "Mesh" {
    Vertices: *9 { a: 0,0,0,1,0,0,0,1,0 }
    PolygonVertexIndex: *3 { a: 0,1,-3 }
  }
  Deformer: 6, "Deformer::", "Skin" {
    Version: 101
  }
  Deformer: 7, "SubDeformer::", "Cluster" {
    Indexes: *3 { a: 0,1,2 }
    Weights: *3 { a: 1,1,1 }
    Transform: *16 { a: 2,0,0,0,0,2,0,0,0,0,2,0,3,5,-1,1 }
    TransformLink: *16 { a: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,1,1 }
  }
}
Connections: {
  C: "OO",1,0
  C: "OO",2,1
  C: "OO",3,2
  C: "OO",4,0
  C: "OO",5,3
  C: "OO",6,5
  C: "OO",7,6
  C: "OO",4,7
}
)";
  FileReader files(disk());
  const Scene model = read_model(bytes_of(fbx), "model.fbx", files).model;
  REQUIRE(model.meshes.at(0).joints.size() == 1);
  CHECK(corner_distance(triangles_of(posed_meshes(model, rest_pose(model))),
                        {{{{3, 5, 0}, {5, 5, 0}, {3, 7, 0}}}}) < 1e-5F);
}

TEST_CASE("models: quantised attributes and colours without alpha are read rightly") {
  const ImportedModel read = load_glb(triangle_glb([](gltf::GlbBuilder& glb, Json& primitive) {
    const auto add = [&](const char* name, ByteView bytes, Component component, gltf::Shape shape,
                         bool normalized) {
      primitive["attributes"][name] =
          glb.add_accessor(bytes, {component, shape, gltf::Target::vertices, normalized});
    };
    add("TEXCOORD_0", bytes_of(std::array<uint16_t, 6>{13107, 65535}), Component::u16,
        gltf::Shape::vec2, true);
    add("COLOR_0", bytes_of(std::array<float, 9>{0.25F}), Component::f32, gltf::Shape::vec3, false);
    add("JOINTS_0", Bytes{0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0}, Component::u8, gltf::Shape::vec4,
        false);
    add("WEIGHTS_0", Bytes{51, 204, 0, 0, 10, 30, 0, 0, 0, 0, 0, 0}, Component::u8,
        gltf::Shape::vec4, true);
    glb.root()["nodes"] = Json::parse(R"([{"mesh": 0, "skin": 0}, {"children": [2]}, {}])");
    glb.add("skins", Json::parse(R"({"joints": [1, 2]})"));
  }));
  const scene::Points& points = read.model.meshes.at(0).points;
  const scene::PointFormat& format = points.format();
  CHECK(distance(scene::load<scene::vec2>(points[0], format.uv(0)), scene::vec2(0.2F, 1)) < 1e-6F);
  CHECK(scene::load<scene::vec4>(points[0], format.color(0)) == scene::vec4(0.25F, 0, 0, 1));
  CHECK(points[0][format.weight(0)] == Approx(0.8));
  CHECK(points[1][format.weight(0)] == Approx(0.75));
  CHECK(scene::load(points[2], format.normal()) == vec3(0, 0, 1));
  CHECK(read.repairs.unnormalized_weights == 1);
  CHECK(read.repairs.unweighted_points == 1);
  CHECK(read.repairs.missing_normals == 3);
}

TEST_CASE("models: keys are blended, held or follow their spline") {
  const auto x_at = [](const std::string& interpolation, const std::vector<float>& values,
                       double time) {
    const ImportedModel read = load_glb(triangle_glb([&](gltf::GlbBuilder& glb, Json&) {
      Json clip = Json::parse(
          R"({"channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]})");
      clip["samplers"].push_back(
          Json::Object{{"input", glb.add_accessor(bytes_of(std::array<float, 2>{0, 2}), {})},
                       {"output", glb.add_accessor(bytes_of(values), {.shape = gltf::Shape::vec3})},
                       {"interpolation", interpolation}});
      glb.add("animations", clip);
    }));
    CHECK(read.warnings.empty());
    return pose_at(read.model, read.model.clips.at(0), time).locals.at(0).translation.x;
  };
  CHECK(x_at("LINEAR", {0, 0, 0, 8, 0, 0}, 1.5) == 6);
  CHECK(x_at("STEP", {0, 0, 0, 8, 0, 0}, 1.5) == 0);
  // x = t^3 + t, whose slopes at the keys are 1 and 13.
  CHECK(x_at("CUBICSPLINE", {9, 0, 0, 0, 0, 0, 1, 0, 0, 13, 0, 0, 10, 0, 0, 9, 0, 0}, 1.5) ==
        Approx(4.875));
}

TEST_CASE("models: a glTF's side files are found and its materials pass through whole") {
  const Sandbox box;
  const Bytes whole = triangle_glb([](gltf::GlbBuilder& glb, Json& primitive) {
    primitive["material"] = 0;
    primitive["attributes"]["TEXCOORD_0"] =
        glb.add_accessor(bytes_of(std::array<float, 6>{}), {.shape = gltf::Shape::vec2});
  });
  const gltf::GlbReader glb(whole);
  Json document = glb.root();
  document["buffers"] =
      Json::Array{Json::Object{{"uri", "my%20data.bin"}, {"byteLength", glb.binary().size()}}};
  document["images"] = Json::parse(R"([{"uri": "gone.png"}, {"uri": "Coat.PNG"}])");
  document["textures"] = Json::parse(R"([{"source": 0}, {"source": 1, "sampler": 0}])");
  document["samplers"] = Json::parse(R"([{"wrapS": 33071}])");
  document["materials"] = Json::parse(R"([{"name": "a \"b\"", "normalTexture": {"index": 0},
      "extensions": {"KHR_materials_clearcoat": {"clearcoatFactor": 0.5, "clearcoatTexture": {"index": 1}}}}])");
  box.write("art/thing.gltf", document.dump());
  check_fails(box, "art/thing.gltf", "buffer 'my%20data.bin' is missing");
  box.write("art/my data.bin", glb.binary().first(20));
  check_fails(box, "art/thing.gltf", "has 20 bytes of");

  box.write("art/my data.bin", glb.binary());
  box.write("art/coat.png", noise_image(4, 4, {}));
  CHECK(contains(box.must_run("kiln-mrm art/thing.gltf -o out.glb --depfile out.d").err,
                 "texture 'gone.png' is missing"));
  CHECK(contains(box.text("out.d"), "data.bin"));
  CHECK(contains(box.text("out.d"), "coat.png"));
  const Bytes bytes = box.bytes("out.glb");
  const gltf::GlbReader out(bytes);
  CHECK(out.item("materials", 0) == Json::parse(R"({"name": "a \"b\"",
      "extensions": {"KHR_materials_clearcoat": {"clearcoatFactor": 0.5, "clearcoatTexture": {"index": 0}}}})"));
  CHECK(out.item("samplers", 0).at("wrapS").integer() == 33071);
  CHECK(out.root().at("extensionsUsed").dump() == R"(["KHR_materials_clearcoat","KILN_mrm"])");
  CHECK(std::ranges::equal(out.view(out.item("images", 0).at("bufferView").integer()),
                           box.bytes("art/coat.png")));
}

TEST_CASE("models: an OBJ brings its materials and a texture from the artist's own path") {
  const Sandbox box;
  box.write(
      "quad.obj",
      "mtllib quad.mtl\r\nv 0 0 0\r\nv 1 0 0\r\nv 1 1 0\r\nv 0 1 0\r\nv 2 0 0\r\nvt 0 0.25\r\n"
      "usemtl a\r\nf 1/1 2/1 3/1 4/1\r\nusemtl b\r\nf 2/1 5/1 3/1\r\n");
  CHECK(contains(box.must_run("kiln-mrm quad.obj -o out.glb").err, ".mtl file is missing"));
  box.write("quad.mtl", "newmtl a\nmap_Kd C:\\art\\wood.tga\nnewmtl b\nKd 0 0.5 0\n");
  box.write("wood.tga", solid_image(2, 2, {Channels::rgb}, {1, 0, 0}));
  Bytes wide{0xFF, 0xFE};
  for (const uint8_t letter : box.bytes("quad.obj")) wide.insert(wide.end(), {letter, 0});
  box.write("quad.obj", wide);
  box.must_run("kiln-mrm quad.obj -o out.glb --depfile out.d");
  CHECK(contains(box.text("out.d"), "quad.mtl"));
  CHECK(load_model(box / "quad.obj").model.pictures.at(0).source == "wood.tga");
  CHECK(broken_invariants(read_baked(box.bytes("out.glb")).at(0)).empty());
  const Scene model = load_model(box / "out.glb").model;
  Warnings warnings;
  const scene::Paints paints = read_paints(model, warnings);
  const scene::Mesh& part = model.meshes.at(0);
  REQUIRE(part.primitives.size() == 2);
  const auto color = [&](size_t i) {
    return color_at(part.points, part.primitives[i].triangles[0], {1, 0, 0},
                    paint_of(part.primitives[i], paints));
  };
  CHECK(color(0) == scene::vec4(1, 0, 0, 1));
  CHECK(color(1) == scene::vec4(0, 0.5F, 0, 1));
  CHECK(part.points[0][part.points.format().uv(0) + 1] == 0.75F);
}

TEST_CASE("models: the folder that a model lies in leaves no trace") {
  const Sandbox box;
  for (const std::string folder : {"plain", R"(a b%20\c)"}) {
    box.write(folder + "/leaf.obj",
              "mtllib leaf.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    box.write(folder + "/leaf.mtl", "newmtl a\nmap_Kd leaf.png\n");
    box.write(folder + "/leaf.png", noise_image(2, 2, {}));
  }
  const Outcome plain = box.must_run("kiln-mrm plain/leaf.obj -o one.glb --json");
  const Outcome odd = box.must_run(R"(kiln-mrm "$PWD"/a*/leaf.obj -o two.glb --json)");
  CHECK(load_model(box / "one.glb").model.pictures.size() == 1);
  CHECK((box.bytes("one.glb") == box.bytes("two.glb")));
  CHECK(plain.job().at("stats") == odd.job().at("stats"));
}

TEST_CASE("models: a material without a colour is white and an early clip is put off") {
  const Sandbox box;
  box.write("leaf.smd", R"(version 1
nodes
0 "stem" -1
end
skeleton
time 0
0 0 0 0 0 0 0
end
triangles
gone.png
0 0 0 0 0 0 1 0 0
0 1 0 0 0 0 1 1 0
0 0 1 0 0 0 1 0 1
end
)");
  Warnings warnings;
  CHECK(read_paints(load_model(box / "leaf.smd").model, warnings).at(0).factor == scene::vec4(1));

  Scene early = samples::model_of({samples::sphere(4, 2)});
  early.clips = {{"rise", {{1, scene::Property::translation, {}, {-1, 1}, {0, 0, 0, 0, 8, 0}}}}};
  const Scene read = load_glb(glb_of(early)).model;
  CHECK(read.clips.at(0).duration() == 2);
  CHECK(pose_at(read, read.clips[0], 0.5).locals.at(1).translation.y == 2);
}

TEST_CASE("models: a Collada texture keeps its UV set and warns of its tiling") {
  const Sandbox box;
  box.write("wall.png", noise_image(2, 2, {}));
  box.write("wall.dae", R"(<COLLADA version="1.4.1">
<library_images><image id="i"><init_from>wall.png</init_from></image></library_images>
<library_effects><effect id="e"><profile_COMMON><technique><lambert><diffuse>
  <texture texture="i" texcoord="CHANNEL1">
    <extra><technique profile="MAYA"><repeatU>4</repeatU></technique></extra></texture>
</diffuse></lambert></technique></profile_COMMON></effect></library_effects>
<library_materials><material id="m"><instance_effect url="#e"/></material></library_materials>
<library_geometries><geometry id="g"><mesh>
  <source id="s"><float_array id="a" count="9">0 0 0 1 0 0 0 1 0</float_array><technique_common>
    <accessor source="#a" count="3" stride="3"><param name="X"/><param name="Y"/><param name="Z"/>
  </accessor></technique_common></source>
  <vertices id="v"><input semantic="POSITION" source="#s"/></vertices>
  <triangles count="1" material="m"><input semantic="VERTEX" source="#v" offset="0"/>
    <input semantic="TEXCOORD" source="#s" offset="0" set="0"/>
    <input semantic="TEXCOORD" source="#s" offset="0" set="1"/><p>0 1 2</p></triangles>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="w"><node><instance_geometry url="#g">
  <bind_material><technique_common><instance_material symbol="m" target="#m"/></technique_common>
</bind_material></instance_geometry></node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#w"/></scene></COLLADA>)");
  CHECK(contains(box.must_run("kiln-mrm wall.dae -o out.glb").err, "tiling and offset"));
  Warnings warnings;
  CHECK(read_paints(load_model(box / "out.glb").model, warnings).at(0).uv_set == 1);
}

TEST_CASE("models: nodes that share a mesh keep their own skins and morph weights") {
  const Scene twins =
      load_glb(triangle_glb([](gltf::GlbBuilder& glb, Json& primitive) {
        const auto add = [&](const auto& values, Component component, gltf::Shape shape) {
          return glb.add_accessor(bytes_of(values), {component, shape});
        };
        primitive["attributes"]["JOINTS_0"] = add(Bytes(12), Component::u8, gltf::Shape::vec4);
        primitive["attributes"]["WEIGHTS_0"] = add(std::array<float, 12>{1, 0, 0, 0, 1, 0, 0, 0, 1},
                                                   Component::f32, gltf::Shape::vec4);
        primitive["targets"].push_back(Json::Object{
            {"POSITION", add(std::array<float, 9>{0, 1}, Component::f32, gltf::Shape::vec3)}});
        glb.root()["nodes"] = Json::parse(R"([{"mesh": 0, "skin": 0}, {"mesh": 0, "skin": 1},
            {"mesh": 0, "skin": 1, "weights": [0.5]},
            {"translation": [0, 0, 3]}, {"translation": [0, 0, 7]}])");
        glb.root()["skins"] = Json::parse(R"([{"joints": [3]}, {"joints": [4]}])");
      })).model;
  const std::vector<scene::Mesh> posed = posed_meshes(twins, rest_pose(twins));
  REQUIRE(posed.size() == 3);
  CHECK(posed[0].points.position(0) == vec3(0, 0, 3));
  CHECK(posed[1].points.position(0) == vec3(0, 0, 7));
  CHECK(posed[2].points.position(0) == vec3(0, 0.5F, 7));
}

TEST_CASE("models: ordinary faults are mended and counted") {
  scene::Mesh ball = samples::sphere(12, 8);
  std::vector<scene::Triangle>& triangles = ball.primitives[0].triangles;
  const auto [a, b, c] = triangles[50];
  const uint32_t fin = ball.points.append(samples::sphere(3, 2).points[1]);
  scene::store(ball.points[fin], 0, ball.points.position(a) * 2.0F);
  triangles.insert(triangles.end(), {{a, a, b}, {c, c, c}, {b, c, a}, {a, b, fin}});
  const Sandbox box;
  box.write("in.glb", glb_of(samples::model_of({ball})));
  const Outcome outcome = box.must_run("kiln-mrm in.glb -o out.glb --json");
  const Json repairs = outcome.job().at("stats").at("repairs");
  CHECK(repairs.at("degenerate_triangles").integer() == 2);
  CHECK(repairs.at("duplicate_triangles").integer() == 1);
  CHECK(repairs.at("non_manifold_edges").integer() == 1);
  CHECK(outcome.job().at("warnings").array().size() == 3);
  const BakedPart part = read_baked(box.bytes("out.glb")).at(0);
  CHECK(part.levels[0].triangles() == 168 + 1);
  CHECK(broken_invariants(part).empty());
  CHECK(missed_targets(part) == 0);
}

TEST_CASE("models: a file that cannot be baked fails with its cause") {
  const Sandbox box;
  box.write("nan.obj", "v 0 0 0\nv 1 nan 0\nv 0 1 0\nf 1 2 3\n");
  check_fails(box, "nan.obj", "position that is NaN");
  box.write("lines.obj", "v 0 0 0\nv 1 1 0\nv 0 1 0\nl 1 2 3\n");
  check_fails(box, "lines.obj", "holds no mesh");
  box.write("empty.gltf", R"({"asset": {"version": "2.0"}, "nodes": [{}]})");
  check_fails(box, "empty.gltf", "holds no mesh");
  box.write("noise.fbx", noise_image(16, 16, {}).bytes());
  check_fails(box, "noise.fbx", "cannot be read as a model");
  const Bytes whole = glb_of(samples::character(600));
  box.write("cut.glb", ByteView(whole).first(whole.size() / 2));
  check_fails(box, "cut.glb", "the GLB file");
  box.write("index.glb", triangle_glb([](gltf::GlbBuilder& glb, Json& primitive) {
              primitive["indices"] = glb.add_accessor(Bytes{0, 1, 7}, {Component::u8});
            }));
  check_fails(box, "index.glb", "vertex 7, but only 3");
  box.write("cycle.glb", edited_glb(whole, [](Json& root) {
              root["nodes"] = Json::parse(R"([{"mesh": 0, "children": [0]}])");
            }));
  check_fails(box, "cycle.glb", "cycle.glb");
}

TEST_CASE("models: parts that were bound in different spaces come to share one") {
  const Scene source = samples::character(2400);
  Scene model = source;
  transform(model.meshes[2], scene::Transform{{3, 0, 1}, {0, 0.6F, 0, 0.8F}, vec3(2)}.matrix());
  const Scene read = load_glb(glb_of(model)).model;
  CHECK(read.meshes[2].joints == read.meshes[0].joints);
  CHECK(corner_distance(triangles_of({read.meshes[2]}), triangles_of({source.meshes[2]})) < 1e-5F);
  CHECK(most_open_edges(bake_levels(model, "--levels 3")) == 0);
}

}  // namespace kiln::test
