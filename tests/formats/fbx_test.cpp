#include "kiln/formats/models/fbx/fbx.hpp"

#include <limits>

#include "kiln/tests/samples/meshes.hpp"
#include "kiln/tests/support/fbx.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/sandbox.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

using Doubles = Fbx::Doubles;
using Ints = Fbx::Ints;

constexpr double nan = std::numeric_limits<double>::quiet_NaN();

Fbx arm() { return samples::fbx_arm(importing::png_of(noise_image(4, 4, {}))); }

std::string error_in(ByteView bytes) {
  return error_of([&] { import_fbx(bytes); });
}

std::string text_with(std::string_view objects) {
  return fmt::format(
      "; FBX 7.4.0 project file\r\nObjects: {{\r\n{}\r\n}}\r\nConnections: {{ C: \"OO\",2,1 }}",
      objects);
}

/// One triangle, to which a test adds one thing.
struct Plain : Fbx {
  Id part = model("part");
  Id geometry = triangle(part);

  Id slide(const std::vector<Key>& keys = {{0, 0}, {1, 1}}) {
    return animate(take("slide", 0, 1), part, "Lcl Translation", "X", keys);
  }
  Id skin() { return add("Deformer", "", "Skin", geometry); }
};

TEST_CASE("fbx: text and every binary form give the same scene") {
  const Fbx fbx = arm();
  const ImportedModel first = import_fbx(fbx);
  CHECK(first.warnings.empty());
  CHECK(first.model.meshes.at(0).name == "arm \"left\"");
  CHECK(first.model.meshes[0].targets.at(1).name == "full");
  CHECK(first.model.clips.size() == 2);
  CHECK(first.model.pictures.size() == 1);
  for (const int version : {7100, 7400, 7500, 7700}) {
    for (const Fbx::Form form : {Fbx::Form{version, true},
                                 {version},
                                 {version, false, true},
                                 {version, false, false, true},
                                 {version, false, true, true}}) {
      CAPTURE(version, form.is_text, form.is_deflated, form.is_big_endian);
      CHECK(importing::is_fbx(fbx.bytes(form)));
      CHECK((samples::glb_of(import_fbx(fbx.bytes(form)).model) == samples::glb_of(first.model)));
    }
  }
}

TEST_CASE("fbx: a binary record without children need not say where it ends") {
  Bytes bytes = Plain().bytes({});
  std::fill_n(&bytes.at(text_of(bytes).find("Vertices") - 13), 4, 0);
  CHECK(import_fbx(bytes).model.triangle_count() == 1);
}

TEST_CASE("fbx: text may have comments, odd numbers and any encoding") {
  const std::string text = text_with(
      "Model: 1, \"Model::caf\xC3\xA9\", \"Mesh\" { Shading: Y Limit: 1.#INF, -1.#IND, nan }\r\n"
      "Geometry: 2, \"\", \"Mesh\" { ; a brace {\r\n"
      "  Vertices: *9 { a: 0,0,1e-999, ; and another }\r\n +2.,0,0\r\n,0,.5E1,0, }\r\n"
      "  PolygonVertexIndex: 0,1,-3\r\n}");
  std::string latin = text;
  latin.replace(latin.find("\xC3\xA9"), 2, "\xE9");
  std::string wide = "\xFF\xFE";
  for (const char letter : latin) wide.append({letter, '\0'});
  for (const std::string& file : {text, "\xEF\xBB\xBF" + text, latin, wide}) {
    const scene::Mesh mesh = import_fbx(bytes_of(file)).model.meshes.at(0);
    CHECK(mesh.name == "caf\xC3\xA9");
    CHECK(mesh.points.bounds().high == scene::vec3(2, 5, 0));
  }
}

TEST_CASE("fbx: the commands know it by its contents, and refuse an older one by its version") {
  const Sandbox box;
  box.write("arm.obj", arm().bytes({}));
  box.must_run("kiln-mrm arm.obj -o arm.glb");
  for (const bool is_text : {false, true}) {
    box.write("old.fbx", arm().bytes({6100, is_text}));
    const Outcome outcome = box.run("kiln-mrm old.fbx -o old.glb");
    CHECK(outcome.status == 1);
    CHECK(contains(outcome.err, "FBX 6.1"));
  }
}

TEST_CASE("fbx: a file that is cut short anywhere is invalid") {
  for (const Fbx::Form form : {Fbx::Form{7400}, {7700, false, true}, {7700, true}}) {
    const Bytes whole = arm().bytes(form);
    for (size_t size = 0; size + 1 < whole.size(); size += size + 64 < whole.size() ? 13 : 1) {
      CAPTURE(form.is_text, size);
      const std::string error = error_in(ByteView(whole).first(size));
      // Cut within its version, a text file names another.
      REQUIRE((error.starts_with("invalid") || contains(error, "only FBX 7")));
    }
  }
}

TEST_CASE("fbx: damage to any byte is survived") {
  Bytes bytes = arm().bytes({7500, false, true});
  for (size_t i = 0; i < bytes.size(); i += 5) {
    bytes[i] ^= 0x84;
    REQUIRE_FALSE(error_in(bytes).starts_with("internal"));
    bytes[i] ^= 0x84;
  }
}

TEST_CASE("fbx: a file that contradicts itself is refused with the cause") {
  const auto refuses = [](std::string_view cause, const std::function<void(Plain&)>& spoil) {
    Plain fbx;
    spoil(fbx);
    for (const bool is_text : {false, true}) {
      const std::string error = error_in(fbx.bytes({.is_text = is_text}));
      CAPTURE(cause, error);
      CHECK((error.starts_with("invalid") && contains(error, cause)));
    }
  };
  const auto in_mesh = [&](std::string_view cause, const std::string& record, Fbx::Value value) {
    refuses(cause, [&](Plain& fbx) { fbx.record(fbx.geometry, record).values = {value}; });
  };
  in_mesh("mesh 'part': it has a face with vertex 7", "PolygonVertexIndex", Ints{0, 7, -3});
  in_mesh("has no end", "PolygonVertexIndex", Ints{0, 1, 2});
  in_mesh("not three to a vertex", "Vertices", Doubles(10));
  in_mesh("NaN", "Vertices", Doubles(9, nan));
  const auto in_curve = [&](std::string_view cause, const std::string& record, Fbx::Value value) {
    refuses(cause, [&](Plain& fbx) { fbx.record(fbx.slide(), record).values = {value}; });
  };
  in_curve("2 times, but 1 values", "KeyValueFloat", Doubles{0});
  in_curve("take 'slide': it has a key that is NaN", "KeyValueFloat", Doubles{0, nan});
  in_curve("back in time", "KeyTime", Ints{1, 0});
  in_curve("attributes for 1", "KeyAttrRefCount", Ints{1, 0});
  in_curve("differ in length", "KeyAttrFlags", Ints{4});

  refuses("item 1 of UV,", [](Plain& fbx) {
    fbx.triangle(fbx.part, {Fbx::layer("UV", "ByVertice", {{"UV", {Doubles{0, 0}}}})});
  });
  refuses("bone 'part': it moves vertex 3",
          [](Plain& fbx) { fbx.cluster(fbx.skin(), fbx.part, {3}, {1}, {}); });
  refuses("1 vertices, but 2 weights",
          [](Plain& fbx) { fbx.cluster(fbx.skin(), fbx.part, {0}, {1, 1}, {}); });
  refuses("no 4 by 4", [](Plain& fbx) { fbx.cluster(fbx.skin(), fbx.part, {0}, {1}, {1}); });
  refuses("shape 'grin': it has not one offset", [](Plain& fbx) {
    fbx.shape(fbx.blend_channel(fbx.geometry, "grin", {100}), "", {0}, {1});
  });
  refuses("form a loop", [](Plain& fbx) {
    const Fbx::Id egg = fbx.add("Model", "egg", "Null", {});
    fbx.connect(egg, fbx.model("hen", egg));
  });
  refuses("unit of length", [](Plain& fbx) { fbx.settings = {{"UnitScaleFactor", {0}}}; });

  CHECK(contains(error_in(bytes_of(text_with("Model: 1 {\n = }"))), "line 4: expected a name"));
  const auto with_vertices = [](std::string_view array) {
    return error_in(bytes_of(text_with(
        fmt::format(R"(Model: 1 {{}} Geometry: 2, "", "Mesh" {{ Vertices: {} }})", array))));
  };
  CHECK(contains(with_vertices("*3 { a: 1,2 }"), "declares 3 numbers, but has 2"));
  CHECK(contains(with_vertices("*3 { a: 1,2,3x }"), "'3x ' is no number"));
  CHECK(contains(with_vertices("*4000000000 { a: 1 }"), "expected 4000000000 numbers"));
}

TEST_CASE("fbx: a small file cannot ask for much work") {
  const auto is_past_a_limit = [](const Fbx& fbx) {
    return error_in(fbx.bytes({7400, false, true})).starts_with("limit") &&
           error_in(fbx.bytes({7400, true})).starts_with("limit");
  };
  Plain nested;
  Fbx::Record* record = &nested.record(nested.part, "Nest");
  for (int i = 0; i < 64; ++i) record = &record->children.emplace_back(Fbx::Record{"Nest"});
  CHECK(is_past_a_limit(nested));

  Plain chain;
  for (int i = 0; i < 1024; ++i) chain.part = chain.model("link", chain.part);
  CHECK(is_past_a_limit(chain));

  Plain flicker;
  flicker.record(flicker.slide({{0, 0}, {1e-9, 1}}), "Post-Extrapolation").children = {
      {"Type", {"R"}}};
  CHECK(is_past_a_limit(flicker));

  Plain spin;
  spin.animate(spin.take("spin", 0, 1e6), spin.part, "Lcl Rotation", "X", {{0, 0}, {1e6, 1e12F}});
  CHECK(is_past_a_limit(spin));
}

TEST_CASE("fbx: what is left out or approximated has one warning") {
  const auto warns = [](std::string_view words, const std::function<void(Plain&)>& add) {
    Plain fbx;
    add(fbx);
    add(fbx);
    const ImportedModel imported = import_fbx(fbx);
    CAPTURE(words, imported.warnings);
    CHECK(imported.warnings.size() == 1);
    CHECK(count_warnings(imported, words) == 1);
  };
  const auto object = [&](std::string_view words, const std::string& type,
                          const std::string& subtype, const Fbx::Properties& properties = {}) {
    warns(words, [&](Plain& fbx) { fbx.add(type, "", subtype, fbx.part, properties); });
  };
  object("cameras and lights", "NodeAttribute", "Camera");
  object("cameras and lights", "NodeAttribute", "Light");
  object("LOD groups", "NodeAttribute", "LodGroup");
  object("NURBS", "Geometry", "NurbsSurface");
  object("constraints", "Constraint", "Aim");
  object("vertex caches", "Deformer", "VertexCacheDeformer");
  object("sounds", "Audio", "Clip");
  object("hidden meshes", "Model", "Mesh", {{"Visibility", {0}}});
  object("custom properties", "Model", "Null", {{"health", {9}, "A+U"}});
  warns("lines and points", [](Plain& fbx) { fbx.mesh(fbx.part, {0, 0, 0, 1, 1, 1}, {{0, 1}}); });
  warns("not subdivided", [](Plain& fbx) { fbx.record(fbx.geometry, "Smoothness").values = {2}; });
  warns("missing or share an ID", [](Plain& fbx) { fbx.connect(7, fbx.part); });
  warns("several parents", [](Plain& fbx) { fbx.connect(fbx.part, fbx.model("other")); });
  warns("three different axes", [](Plain& fbx) { fbx.settings = {{"UpAxis", {2}}}; });
  warns("unknown mapping", [](Plain& fbx) {
    fbx.triangle(fbx.part, {Fbx::layer("UV", "ByEdge", {{"UV", {Doubles{0, 0}}}})});
  });
  warns("dual-quaternion",
        [](Plain& fbx) { fbx.record(fbx.skin(), "SkinningType").values = {"DualQuaternion"}; });
  warns("several skins", [](Plain& fbx) { fbx.cluster(fbx.skin(), fbx.part, {0}, {1}, {}); });
  warns("show and hide", [](Plain& fbx) {
    fbx.animate(fbx.take("blink", 0, 1), fbx.part, "Visibility", "Visibility", {{0, 1}, {1, 0}});
  });
}

}  // namespace
}  // namespace kiln::test
