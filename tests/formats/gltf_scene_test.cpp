#include "kiln/formats/gltf/members.hpp"
#include "kiln/scene/pose.hpp"
#include "kiln/tests/samples/meshes.hpp"
#include "kiln/tests/support/gltf_files.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/models.hpp"
#include "kiln/tests/support/surface_error.hpp"
#include "kiln/tests/support/test.hpp"

// What a glTF keeps on its way through the scene.
namespace kiln::test {
namespace {

using gltf::Component;
using gltf::GlbBuilder;
using gltf::GlbReader;
using scene::Scene;

/// Whether `whole` has all that `part` has, in any order of keys.
bool includes(const Json& whole, const Json& part) {
  if (part.is_number()) return whole.is_number() && whole.number() == part.number();
  if (part.is_array())
    return whole.is_array() && std::ranges::equal(whole.array(), part.array(), includes);
  if (!part.is_object()) return whole == part;
  return whole.is_object() && std::ranges::all_of(part.object(), [&](const auto& member) {
           const Json* own = whole.find(member.first);
           return own != nullptr && includes(*own, member.second);
         });
}

/// The triangle in material 0, with these members at the top of its document. Each of `images`
/// is embedded.
Bytes document_glb(std::string_view members, const std::vector<Bytes>& images = {}) {
  return triangle_glb([&](GlbBuilder& glb, Json& primitive) {
    for (const Bytes& image : images) glb.add_image(image, "image/png");
    const Json given = Json::parse(members);
    for (const auto& [key, value] : given.object()) glb.root()[key] = value;
    if (given.find("materials") != nullptr) primitive["material"] = 0;
  });
}

Bytes picture_file(const std::string& extension, int side = 4) {
  const Sandbox box;
  box.write("in.png", noise_image(side, side, {}));
  box.must_run(fmt::format("kiln texture in.png -o out.{} {}", extension,
                           extension == "ktx2" ? "--format uastc" : ""));
  return box.bytes("out." + extension);
}

struct Baked {
  Bytes file;
  std::string messages;

  Json root() const { return GlbReader(file).root(); }
  /// The file behind the `source` of this object.
  Bytes image(const Json& holder) const {
    const GlbReader glb(file);
    const ByteView bytes =
        glb.view(glb.item("images", holder.at("source").integer()).at("bufferView").integer());
    return {bytes.begin(), bytes.end()};
  }
  Json texture(const Json& info) const {
    return GlbReader(file).item("textures", info.at("index").integer());
  }
};

Baked through_mrm(ByteView glb) {
  const Sandbox box;
  box.write("in.glb", glb);
  const Outcome outcome = box.must_run("kiln mrm in.glb -o out.glb --levels 1");
  return {box.bytes("out.glb"), outcome.err};
}

std::vector<Corners> at_rest(const Scene& model) {
  return triangles_of(posed_meshes(model, rest_pose(model)));
}

}  // namespace

TEST_CASE("gltf: cameras, lights, extras and plain extensions come out as they went in") {
  constexpr std::string_view kept = R"({
    "asset": {"version": "2.0", "copyright": "Ann", "extras": {"licence": "CC0"}},
    "extras": [1, "two"],
    "extensions": {"KHR_xmp_json_ld": {"packets": [{"dc:title": "Lamp"}]},
                   "KHR_lights_punctual": {"lights": [{"type": "spot", "name": "beam",
                       "color": [1, 0.5, 0.25], "intensity": 40, "range": 9, "extras": 7,
                       "spot": {"innerConeAngle": 0.25, "outerConeAngle": 0.5}}]}},
    "cameras": [
      {"type": "perspective", "name": "eye",
       "perspective": {"yfov": 0.75, "aspectRatio": 1.5, "znear": 0.5, "zfar": 80}},
      {"type": "orthographic", "orthographic": {"xmag": 2, "ymag": 3, "znear": 0, "zfar": 4}}],
    "scenes": [{"name": "room", "nodes": [0], "extras": {"floor": 2}}],
    "nodes": [{"name": "a", "mesh": 0, "children": [1, 2], "extras": {"node": 5, "extensions": {"NOT_one": {}}},
               "extensions": {"KHR_xmp_json_ld": {"packet": 0}}},
              {"name": "b", "camera": 0, "extensions": {"KHR_lights_punctual": {"light": 0}}},
              {"name": "c", "camera": 1}],
    "materials": [{"name": "m", "alphaMode": "MASK", "alphaCutoff": 0.25, "doubleSided": true,
                   "emissiveFactor": [0, 0.5, 1], "extras": {"surface": "tin"},
                   "pbrMetallicRoughness": {"baseColorFactor": [1, 0.5, 0, 0.75],
                                            "extras": {"wet": true}, "metallicFactor": 0.5, "roughnessFactor": 0.125},
                   "extensions": {"KHR_materials_ior": {"ior": 1.25}, "KHR_materials_unlit": {}}}]})";
  const Baked baked = through_mrm(document_glb(kept));
  CAPTURE(baked.root().dump());
  CHECK(includes(baked.root(), Json::parse(kept)));
  CHECK_FALSE(contains(baked.messages, "left out"));
  CHECK(baked.root().at("extensionsUsed").array().size() == 5);
}

TEST_CASE("gltf: an extension that holds an index is left out everywhere, with one warning") {
  const Baked baked = through_mrm(document_glb(R"({
    "extensionsRequired": ["ACME_sound"],
    "extensions": {"ACME_sound": {"clips": [{"bufferView": 0}]}},
    "nodes": [{"mesh": 0, "extensions": {"ACME_sound": {"clip": 0}, "ACME_aim": {"targetNodes": [0]},
                                         "ACME_mass": {"kilograms": 3, "grid": 4}}}]})"));
  CHECK(baked.root().at("extensionsUsed").dump() == R"(["ACME_mass","KILN_mrm"])");
  CHECK(baked.root().find("extensionsRequired") == nullptr);
  CHECK(contains(baked.messages, "what its extension ACME_sound adds is left out"));
  CHECK(contains(baked.messages, "ACME_aim"));
}

TEST_CASE("gltf: every texture still names its own image, sampler and mapping") {
  const std::vector<Bytes> images{picture_file("png", 2), picture_file("png", 3),
                                  picture_file("jpg")};
  const Bytes source = document_glb(R"({
    "extensionsRequired": ["KHR_texture_transform"],
    "samplers": [{"magFilter": 9728, "minFilter": 9985, "wrapT": 33648}],
    "textures": [{"source": 0}, {"source": 1}, {"source": 2, "sampler": 0}],
    "materials": [{
      "normalTexture": {"index": 2, "scale": 0.5, "extensions": {"KHR_texture_transform":
          {"offset": [0.5, 0], "rotation": 1, "scale": [16, 8], "texCoord": 1}}},
      "extensions": {"MOZ_lightmap": {"index": 0, "texCoord": 2, "intensity": 3},
                     "KHR_materials_sheen": {"sheenColorTexture": {"index": 1}}}}]})",
                                    images);
  const Baked baked = through_mrm(source);
  const Json material = baked.root().at("materials").at(0);
  CHECK(includes(material, Json::parse(R"({
      "normalTexture": {"scale": 0.5, "texCoord": 1, "extensions": {"KHR_texture_transform":
          {"offset": [0.5, 0], "rotation": 1, "scale": [16, 8]}}},
      "extensions": {"MOZ_lightmap": {"texCoord": 2, "intensity": 3}}})")));
  const Json& more = material.at("extensions");
  CHECK((baked.image(baked.texture(more.at("MOZ_lightmap"))) == images[0]));
  CHECK((baked.image(baked.texture(more.at("KHR_materials_sheen").at("sheenColorTexture"))) ==
         images[1]));
  const Json bumps = baked.texture(material.at("normalTexture"));
  CHECK((baked.image(bumps) == images[2]));
  CHECK(baked.root().at("samplers").at(static_cast<size_t>(bumps.at("sampler").integer())).dump() ==
        R"({"magFilter":9728,"minFilter":9985,"wrapT":33648})");
  CHECK(baked.root().at("extensionsRequired").dump() == R"(["KHR_texture_transform"])");
  CHECK(contains(baked.root().at("meshes").dump(), "TEXCOORD_2"));

  using enum scene::Role;
  std::vector<scene::Role> roles;
  const Scene model = load_glb(source).model;
  for (const scene::TextureUse& use : model.materials.at(0).textures) roles.push_back(use.role());
  CHECK(roles == std::vector{normal, light, color});
}

TEST_CASE("gltf: WebP, KTX2 and AVIF pass through, and are required unless they have a fallback") {
  const Bytes plain = picture_file("png");
  const std::string_view avif("\0\0\0\14ftypavif", 12);
  for (const auto& [extension, file] :
       {std::pair("EXT_texture_webp", picture_file("webp")),
        std::pair("KHR_texture_basisu", picture_file("ktx2")),
        std::pair("EXT_texture_avif", Bytes(avif.begin(), avif.end()))}) {
    for (const bool has_fallback : {false, true}) {
      CAPTURE(extension, has_fallback);
      const Baked baked = through_mrm(document_glb(
          fmt::format(R"({{"textures": [{{{} "extensions": {{"{}": {{"source": 0}}}}}}],
                          "materials": [{{"emissiveTexture": {{"index": 0}}}}]}})",
                      has_fallback ? R"("source": 1,)" : "", extension),
          {file, plain}));
      const Json texture = baked.root().at("textures").at(0);
      CHECK((baked.image(texture.at("extensions").at(extension)) == file));
      CHECK((baked.root().find("extensionsRequired") == nullptr) == has_fallback);
      if (has_fallback) CHECK((baked.image(texture) == plain));
    }
  }
}

TEST_CASE("gltf: a GLB's images are files below it") {
  const Sandbox box;
  const Bytes picture = picture_file("png", 6);
  box.write(
      "wall.glb",
      document_glb(
          R"({"textures": [{"source": 1}], "materials": [{"emissiveTexture": {"index": 0}}]})",
          {picture_file("png"), picture}));
  box.write("wall.png", picture);
  box.must_run("kiln texture wall.glb/images/1.png -o a.ktx2 && kiln texture wall.png -o b.ktx2");
  CHECK((box.bytes("a.ktx2") == box.bytes("b.ktx2")));
  box.must_run("kiln texture wall.glb/ -o all");
  CHECK(box.image("all/images/0.ktx2").width() == 4);
  const Json stats = box.must_run("kiln inspect wall.glb --json").job().at("stats");
  CHECK(stats.at("images").at(0).at("source") == Json("wall.glb/images/1.png"));
}

TEST_CASE("gltf: a wrong value in a material is left out, and the rest is kept") {
  const ImportedModel read = load_glb(document_glb(
      R"({"materials": [{"name": "m", "alphaMode": "blend", "emissiveFactor": [1], "doubleSided": true}]})"));
  CHECK(read.model.materials.at(0) == scene::Material{.name = "m", .double_sided = true});
  CHECK(read.warnings.size() == 2);
}

TEST_CASE("gltf: variants keep their materials, also when files are joined") {
  const auto shoe = [](std::string_view variants, std::string_view material) {
    return edited_glb(document_glb(R"({"materials": [{"name": "plain"}]})"), [&](Json& root) {
      root["extensions"]["KHR_materials_variants"]["variants"] = Json::parse(variants);
      root["materials"].push_back(Json::Object{{"name", "unused"}});
      root["materials"].push_back(Json::Object{{"name", material}});
      Json primitive = root.at("meshes").at(0).at("primitives").at(0);
      primitive["extensions"] = Json::parse(
          R"({"KHR_materials_variants": {"mappings": [{"material": 2, "variants": [1]}]}})");
      root["meshes"] = Json::Array{Json::Object{{"primitives", Json::Array{primitive}}}};
    });
  };
  const Sandbox box;
  box.write("a.glb", shoe(R"([{"name": "day"}, {"name": "night"}])", "dark"));
  box.write("b.glb", shoe(R"([{"name": "night"}, {"name": "day"}])", "bright"));
  box.must_run("kiln mrm a.glb b.glb --join -o out.glb --levels 1 --lod-out lods.glb");
  for (const char* file : {"out.glb", "lods.glb"}) {
    const Scene model = load_model(box / file).model;
    std::vector<std::string> choices;
    for (const scene::Mesh& part : model.meshes) {
      const auto [variant, material] = part.primitives.at(0).variants.at(0);
      choices.push_back(model.variants.at(variant) + " " + model.materials.at(material).name);
    }
    CHECK(choices == std::vector<std::string>{"night dark", "day bright"});
  }
}

TEST_CASE("gltf: a joined node keeps its light, and a level of detail its node's extensions") {
  const Sandbox box;
  box.write("bare.glb", document_glb(R"({"nodes": [{"name": "Spot"}, {"mesh": 0}]})"));
  box.write("lit.glb", document_glb(R"({
    "extensions": {"KHR_lights_punctual": {"lights": [{"type": "spot", "spot": {"outerConeAngle": 1.5707963267948966}}]}},
    "nodes": [{"name": "Spot", "extensions": {"KHR_lights_punctual": {"light": 0}}},
              {"name": "H", "mesh": 0, "extensions": {"KHR_node_visibility": {"visible": false}}}]})"));
  box.must_run("kiln mrm bare.glb lit.glb --join --levels 2 -o out.glb --lod-out lods.glb");
  const Json root = Baked{box.bytes("lods.glb")}.root();
  const Json light = root.at("extensions").at("KHR_lights_punctual").at("lights").at(0);
  CHECK(light.at("spot").at("outerConeAngle").number() == 1.5707963267948966);
  const Json last = root.at("nodes").array().back();
  CHECK(last.at("name") == Json("H LOD1"));
  CHECK(contains(last.dump(), "KHR_node_visibility"));
  CHECK(contains(box.must_run("kiln crowd lit.glb -o far.glb").err, "KHR_node_visibility"));
}

TEST_CASE("gltf: a shared mesh without a name goes by its last node") {
  const Bytes file =
      document_glb(R"({"nodes": [{"name": "L", "mesh": 0}, {"name": "R", "mesh": 0}]})");
  CHECK(load_glb(file).model.meshes.at(0).name == "R");
}

TEST_CASE("gltf: every instance is drawn, in levels of detail and in a crowd") {
  const Sandbox box;
  box.write("in.glb", triangle_glb([](GlbBuilder& glb, Json&) {
              Json node = Json::parse(R"({"mesh": 0, "translation": [0, 0, 5], "children": [1]})");
              node["extensions"]["EXT_mesh_gpu_instancing"]["attributes"] = Json::Object{
                  {"TRANSLATION", glb.add_accessor(bytes_of(std::array<float, 6>{0, 0, 0, 7, 0, 0}),
                                                   {.shape = gltf::Shape::vec3})},
                  {"ROTATION",
                   glb.add_accessor(bytes_of(std::array<int8_t, 8>{0, 0, 0, 127, 0, 0, 127, 0}),
                                    {Component::i8, gltf::Shape::vec4, {}, true})}};
              glb.root()["nodes"] = Json::Array{node, Json::Object()};
            }));
  const std::vector<Corners> expected{{{{0, 0, 5}, {1, 0, 5}, {0, 1, 5}}},
                                      {{{7, 0, 5}, {6, 0, 5}, {7, -1, 5}}}};
  box.must_run("kiln mrm in.glb -o mrm.glb --lod-out lods.glb && kiln crowd in.glb -o crowd.glb");
  CHECK(corner_distance(at_rest(load_model(box / "mrm.glb").model), expected) < 1e-6F);
  CHECK(corner_distance(at_rest(load_model(box / "lods.glb").model), expected) < 1e-6F);
  CHECK(corner_distance(draw(load_crowd(box / "crowd.glb"), 0, 0), expected) < 1e-3F);
}

TEST_CASE("gltf: the scene keeps cubic keys, and mrm writes them as linear ones") {
  Scene model = samples::model_of({samples::sphere(4, 2)});
  // x = t^3 + t, whose slopes at the keys are 1 and 13.
  const scene::Channel spline{
      1,      scene::Property::translation, scene::Interpolation::cubic,
      {0, 2}, {0, 0, 0, 10, 0, 0},          {9, 0, 0, 1, 0, 0, 13, 0, 0, 9, 0, 0}};
  model.clips = {{"rise", {spline}}};
  CHECK(load_glb(samples::glb_of(model)).model.clips.at(0).channels.at(0) == spline);

  const Baked baked = through_mrm(samples::glb_of(model));
  CHECK(contains(baked.messages, "cubic-spline keys become linear"));
  const Scene read = load_glb(baked.file).model;
  CHECK(read.clips.at(0).channels.at(0).interpolation == scene::Interpolation::linear);
  for (const double t : {0.0, 0.71, 1.5, 2.0}) {
    CHECK(pose_at(read, read.clips[0], t).locals.at(1).translation.x ==
          Approx(t * t * t + t).margin(1e-3));
  }
}

TEST_CASE("gltf: strips and fans face as lists do, and what has no place is warned of") {
  for (const auto& [mode, order] :
       {std::pair(5, Bytes{0, 1, 3, 2}), std::pair(6, Bytes{0, 1, 2, 3})}) {
    const int kind = mode;
    const Bytes& indices = order;
    const ImportedModel read = load_glb(triangle_glb([&](GlbBuilder& glb, Json& primitive) {
      const int square =
          glb.add_accessor(bytes_of(std::array<float, 12>{0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0}),
                           {.shape = gltf::Shape::vec3});
      primitive =
          Json::Object{{"attributes", Json::Object{{"POSITION", square}, {"_HEAT", square}}},
                       {"targets", Json::Array{Json::Object{{"COLOR_0", square}}}},
                       {"indices", glb.add_accessor(indices, {Component::u8})},
                       {"mode", kind}};
    }));
    const std::vector<Corners> triangles = at_rest(read.model);
    CHECK(triangles.size() == 2);
    for (const Corners& each : triangles) CHECK(scene::area_normal(each) == vec3(0, 0, 1));
    CHECK(read.warnings ==
          Warnings{"its attribute _HEAT is left out", "its morph targets' COLOR_0 is left out"});
  }
}

TEST_CASE("gltf: a skeleton outside the scene still moves its skin") {
  const Scene model = load_glb(triangle_glb([](GlbBuilder& glb, Json& primitive) {
                        primitive["attributes"]["JOINTS_0"] =
                            glb.add_accessor(Bytes(12), {Component::u8, gltf::Shape::vec4});
                        primitive["attributes"]["WEIGHTS_0"] =
                            glb.add_accessor(Bytes{255, 0, 0, 0, 255, 0, 0, 0, 255, 0, 0, 0},
                                             {Component::u8, gltf::Shape::vec4, {}, true});
                        glb.root()["nodes"] =
                            Json::parse(R"([{"mesh": 0, "skin": 0}, {"translation": [0, 0, 1]},
        {"mesh": 0, "children": [1], "translation": [0, 0, 2]}])");
                        glb.root()["skins"] = Json::parse(R"([{"joints": [1]}])");
                        glb.root()["scenes"] = Json::parse(R"([{"nodes": [0]}])");
                      })).model;
  CHECK(at_rest(model) == std::vector<Corners>{{{{0, 0, 3}, {1, 0, 3}, {0, 1, 3}}}});
}

TEST_CASE("gltf: a node's matrix may mirror or flatten, and only shear is lost") {
  const auto read_with = [](std::string_view matrix) {
    return load_glb(
        document_glb(fmt::format(R"({{"nodes": [{{"mesh": 0, "matrix": [{}]}}]}})", matrix)));
  };
  const ImportedModel mirrored = read_with("0,2,0,0, 3,0,0,0, 0,0,1,0, 0,0,5,1");
  CHECK(corner_distance(at_rest(mirrored.model), {{{{0, 0, 5}, {0, 2, 5}, {3, 0, 5}}}}) < 1e-6F);
  const ImportedModel flat = read_with("0,0,2,0, 0,3,0,0, 0,0,0,0, 0,0,0,1");
  CHECK(corner_distance(at_rest(flat.model), {{{{0, 0, 0}, {0, 0, 2}, {0, 3, 0}}}}) < 1e-6F);
  CHECK(mirrored.warnings.size() + flat.warnings.size() == 0);
  CHECK(read_with("1,0,0,0, 1,1,0,0, 0,0,1,0, 0,0,0,1").warnings.size() == 1);
}

TEST_CASE("gltf: a UV transform for the other origin shows the same texel") {
  const scene::UvTransform bottom_up{{0.25F, 0.5F}, 0.7F, {2, 3}};
  for (const scene::vec2 uv : {scene::vec2(0), scene::vec2(1, 0), scene::vec2(0.3F, 0.9F)}) {
    const scene::vec2 theirs = bottom_up.matrix() * vec3(uv, 1);
    const scene::vec2 ours = bottom_up.with_v_flipped().matrix() * vec3(uv.x, 1 - uv.y, 1);
    CHECK(distance(ours, scene::vec2(theirs.x, 1 - theirs.y)) < 1e-6F);
  }
}

}  // namespace kiln::test
