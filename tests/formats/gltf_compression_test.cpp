#include <draco/compression/encode.h>
#include <meshoptimizer.h>

#include "kiln/formats/gltf/members.hpp"
#include "kiln/tests/samples/meshes.hpp"
#include "kiln/tests/support/gltf_files.hpp"
#include "kiln/tests/support/models.hpp"
#include "kiln/tests/support/paths.hpp"
#include "kiln/tests/support/surface_error.hpp"
#include "kiln/tests/support/test.hpp"

// Geometry that Draco's and meshoptimizer's own encoders have packed.
namespace kiln::test {
namespace {

using gltf::GlbBuilder;

const scene::Mesh ball = samples::sphere(12, 8);

std::vector<vec3> positions_of(const scene::Mesh& part) {
  std::vector<vec3> positions(part.points.size());
  for (size_t i = 0; i < positions.size(); ++i) positions[i] = part.points.position(i);
  return positions;
}

Json accessor(size_t count, gltf::Component component, const char* type) {
  return Json::Object{
      {"count", count}, {"componentType", static_cast<int>(component)}, {"type", type}};
}

/// With a colour of three normalised bytes.
Bytes draco_ball() {
  draco::Mesh mesh;
  const auto count = static_cast<uint32_t>(ball.points.size());
  mesh.set_num_points(count);
  const auto add = [&](draco::GeometryAttribute::Type type, draco::DataType data,
                       const auto& values) {
    draco::GeometryAttribute layout;
    layout.Init(type, nullptr, 3, data, false, sizeof(values[0]), 0);
    draco::PointAttribute& attribute = *mesh.attribute(mesh.AddAttribute(layout, true, count));
    for (uint32_t i = 0; i < count; ++i)
      attribute.SetAttributeValue(draco::AttributeValueIndex(i), &values[i]);
  };
  add(draco::GeometryAttribute::POSITION, draco::DT_FLOAT32, positions_of(ball));
  add(draco::GeometryAttribute::COLOR, draco::DT_UINT8,
      std::vector<std::array<uint8_t, 3>>(count, {255, 51, 0}));
  for (const auto [a, b, c] : ball.triangles()) {
    mesh.AddFace({draco::PointIndex(a), draco::PointIndex(b), draco::PointIndex(c)});
  }
  draco::EncoderBuffer packed;
  REQUIRE(draco::Encoder().EncodeMeshToBuffer(mesh, &packed).ok());
  return {packed.data(), packed.data() + packed.size()};
}

Bytes draco_glb(ByteView packed) {
  return triangle_glb([&](GlbBuilder& glb, Json& primitive) {
    Json colors = accessor(ball.points.size(), gltf::Component::u8, "VEC3");
    colors["normalized"] = true;
    primitive["attributes"] = Json::Object{
        {"POSITION",
         glb.add("accessors", accessor(ball.points.size(), gltf::Component::f32, "VEC3"))},
        {"COLOR_0", glb.add("accessors", colors)}};
    primitive["indices"] =
        glb.add("accessors", accessor(3 * ball.triangle_count(), gltf::Component::u32, "SCALAR"));
    primitive["extensions"]["KHR_draco_mesh_compression"] =
        Json::Object{{"bufferView", glb.add_view(packed)},
                     {"attributes", Json::Object{{"POSITION", 0}, {"COLOR_0", 1}}}};
  });
}

/// `spoil` may change what the extension says of the positions.
Bytes meshopt_glb(const std::function<void(Json&)>& spoil = [](Json&) {}) {
  return triangle_glb([&](GlbBuilder& glb, Json& primitive) {
    const auto add = [&](ByteView packed, Json coding, Json described) {
      const Json place = glb.root().at("bufferViews").at(static_cast<size_t>(glb.add_view(packed)));
      for (const auto& [key, value] : place.object()) coding[key] = value;
      coding["count"] = described.at("count");
      if (coding.find("filter") != nullptr) spoil(coding);
      Json view = place;
      view["extensions"]["EXT_meshopt_compression"] = coding;
      described["bufferView"] = glb.add("bufferViews", view);
      return glb.add("accessors", described);
    };
    const size_t count = ball.points.size();
    std::vector<vec3> filtered(count);
    const std::vector<vec3> positions = positions_of(ball);
#if MESHOPTIMIZER_VERSION >= 200
    meshopt_encodeFilterExp(filtered.data(), count, 12, 20, &positions[0].x,
                            meshopt_EncodeExpSeparate);
#else
    meshopt_encodeFilterExp(filtered.data(), count, 12, 20, &positions[0].x);
#endif
    Bytes packed(1 << 16);
    size_t size =
        meshopt_encodeVertexBuffer(packed.data(), packed.size(), filtered.data(), count, 12);
    primitive["attributes"]["POSITION"] =
        add(ByteView(packed).first(size),
            Json::parse(R"({"mode": "ATTRIBUTES", "byteStride": 12, "filter": "EXPONENTIAL"})"),
            accessor(count, gltf::Component::f32, "VEC3"));
    const std::vector<scene::Triangle> triangles = ball.triangles();
    size = meshopt_encodeIndexBuffer(packed.data(), packed.size(), triangles[0].data(),
                                     3 * triangles.size());
    primitive["indices"] =
        add(ByteView(packed).first(size), Json::parse(R"({"mode": "TRIANGLES", "byteStride": 2})"),
            accessor(3 * triangles.size(), gltf::Component::u16, "SCALAR"));
  });
}

void check_is_ball(const scene::Scene& model) {
  CHECK(model.triangle_count() == ball.triangle_count());
  CHECK(corner_distance(triangles_of(model.meshes), triangles_of({ball})) < 1e-5F);
  for (const Corners& each : triangles_of(model.meshes))
    CHECK(dot(scene::area_normal(each), each[0]) > 0);
}

void check_refused(ByteView glb, std::string_view cause) {
  const Sandbox box;
  box.write("in.glb", glb);
  const Outcome outcome = box.run("kiln mrm in.glb -o out.glb");
  CAPTURE(outcome.err);
  CHECK(outcome.status == 1);
  CHECK(contains(outcome.err, cause));
}

}  // namespace

TEST_CASE("gltf compression: Draco, with 32-bit indices and colours that have no alpha") {
  const Bytes packed = draco_ball();
  const scene::Scene model = load_glb(draco_glb(packed)).model;
  check_is_ball(model);
  const scene::Points& points = model.meshes.at(0).points;
  CHECK(scene::load<scene::vec4>(points[0], points.format().color(0)) ==
        scene::vec4(1, 0.2F, 0, 1));
  check_refused(draco_glb(ByteView(packed).first(packed.size() / 2)), "Draco data cannot be read");
}

TEST_CASE("gltf compression: meshopt, with a filter") {
  check_is_ball(load_glb(meshopt_glb()).model);
  check_refused(meshopt_glb([](Json& coding) { coding["byteLength"] = 200; }), "damaged");
  check_refused(meshopt_glb([](Json& coding) { coding["byteStride"] = 6; }), "wrong stride");
  check_refused(meshopt_glb([](Json& coding) { coding["count"] = 1 << 30; }), "wrong count");
  check_refused(meshopt_glb([](Json& coding) { coding["filter"] = "QUATERNION"; }), "wrong stride");
}

TEST_CASE("gltf compression: a few bytes cannot ask for more than the limit") {
  check_refused(triangle_glb([](GlbBuilder& glb, Json& primitive) {
                  const int zeros =
                      glb.add("accessors", accessor(3 << 14, gltf::Component::f32, "VEC3"));
                  primitive["attributes"]["POSITION"] = zeros;
                  primitive["targets"] = Json::Array(1 << 13, Json::Object{{"POSITION", zeros}});
                }),
                "more than 2^30 numbers");
}

TEST_CASE("gltf compression: the corpus's packed files are read") {
  if (!has_corpus_or_skip()) return;
  const auto load = [](const char* name) {
    return load_model(corpus() / "cases/models" / name).model;
  };
  const scene::Points points = load("draco_rgb.glb").meshes.at(0).points;
  CHECK(distance(scene::load<scene::vec4>(points[0], points.format().color(0)),
                 scene::vec4(0.5F, 0.25F, 0.125F, 1)) < 0.01F);
  CHECK(load("draco_u32.glb").triangle_count() > 0);
  CHECK(load("meshopt.glb").triangle_count() > 0);
}

}  // namespace kiln::test
