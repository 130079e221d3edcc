#include "kiln/tests/support/fbx.hpp"
#include "kiln/tests/support/models.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

using scene::dvec3;
using scene::Scene;
using scene::vec3;

/// What expected.json says of a pose. The README beside it defines these, and their tolerances.
struct Figures {
  double area = 0;
  double volume = 0;
  dvec3 centroid{0};
  scene::Box box;
};

Figures figures_of(const Scene& model, const scene::Pose& pose) {
  const std::vector<scene::Corners> triangles = drawn_triangles(model, pose);
  Figures figures;
  for (const auto& [a, b, c] : triangles) {
    const double area = length(scene::area_normal<dvec3>({a, b, c})) / 2;
    figures.area += area;
    figures.centroid += dvec3(a + b + c) / 3.0 * area;
    for (const vec3& corner : {a, b, c}) figures.box.add(corner);
  }
  figures.centroid /= figures.area;
  for (const auto& [a, b, c] : triangles) {
    figures.volume += dot(dvec3(a) - figures.centroid, scene::area_normal<dvec3>({a, b, c})) / 6;
  }
  return figures;
}

void check_pose(const Scene& model, const scene::Pose& pose, const Json& wanted) {
  const auto point = [&](const char* key) {
    const Json& list = wanted.at(key);
    return dvec3(list.at(size_t{0}).number(), list.at(1).number(), list.at(2).number());
  };
  const Figures found = figures_of(model, pose);
  const double diagonal = distance(point("min"), point("max"));
  const double area = wanted.at("area").number();
  CHECK(distance(found.centroid, point("centroid")) <= 0.01 * diagonal);
  CHECK(distance(dvec3(found.box.low), point("min")) <= 0.01 * diagonal);
  CHECK(distance(dvec3(found.box.high), point("max")) <= 0.01 * diagonal);
  CHECK(std::abs(found.area - area) <= 0.02 * area);
  CHECK(std::abs(found.volume - wanted.at("volume").number()) <= 0.005 * area * diagonal);
}

void check_targets(const Scene& model, const Json::Array& wanted) {
  std::string names;
  size_t count = 0;
  for (const scene::Mesh& mesh : model.meshes) {
    for (const scene::Target& target : mesh.targets) names += target.name + '\n';
    count += mesh.targets.size();
  }
  CHECK(count == wanted.size());
  for (const Json& name : wanted) {
    CHECK(contains(names, name.string().substr(name.string().rfind('.') + 1)));
  }
}

void check_take(const Scene& model, const Json& take) {
  const std::string name = take.at("name").string();
  CAPTURE(name);
  const auto clip = std::ranges::find(model.clips, name, &scene::Clip::name);
  REQUIRE(clip != model.clips.end());
  CHECK(clip->duration() >= take.at("last_change").number() - 0.02);
  CHECK(clip->duration() <= take.at("duration").number() + 0.02);
  for (const Json& pose : take.at("poses").array()) {
    const double time = pose.at("time").number();
    CAPTURE(time);
    check_pose(model, pose_at(model, *clip, time), pose);
  }
}

TEST_CASE("real FBX: files from five programs have the poses that ufbx finds") {
  REQUIRE_CORPUS();
  const Json expected = Json::parse(text_of(read_bytes(corpus() / "fbx/expected.json")));
  REQUIRE(expected.object().size() == corpus_files("fbx", "fbx").size());
  for (const auto& entry : expected.object()) {
    CAPTURE(entry.first);
    const Json& wanted = entry.second;
    const ImportedModel imported = load_model(corpus() / "fbx" / entry.first);
    const Scene& model = imported.model;
    CHECK(imported.metres_per_unit == Approx(wanted.at("metres_per_unit").number()));
    CHECK(model.triangle_count() >= wanted.at("fewest_triangles").number());
    CHECK(model.triangle_count() <= wanted.at("triangles").number());
    check_targets(model, wanted.at("targets").array());
    scene::Pose rest = rest_pose(model);
    for (std::vector<float>& weights : rest.weights) std::ranges::fill(weights, 0);
    check_pose(model, rest, wanted.at("rest"));
    for (const Json& take : wanted.at("takes").array()) check_take(model, take);
  }
}

TEST_CASE("real FBX: the small cases come out of kiln-mrm as they went in") {
  REQUIRE_CORPUS();
  const Sandbox box;
  const auto baked = [&](std::string_view name) {
    box.must_run(fmt::format("kiln-mrm \"$CORPUS/cases/models/{}.fbx\" -o out.glb", name));
    return load_model(box / "out.glb").model;
  };
  const auto box_at = [](const Scene& model, double time) {
    return figures_of(model,
                      model.clips.empty() ? rest_pose(model) : pose_at(model, model.clips[0], time))
        .box;
  };
  const auto is = [](const scene::Box& found, vec3 low, vec3 high) {
    return distance(found.low, low) + distance(found.high, high) < 1e-4F;
  };
  CHECK(is(box_at(baked("z_up"), 0), {0, 0, 0}, {1, 2, 0}));
  CHECK(box_at(baked("eased"), 0.25).low.y == Approx(1.25).margin(0.005));
  CHECK(box_at(baked("stepped"), 0.25).low.y == 0);
  CHECK(is(box_at(baked("pivot_clip"), 1), {1, 0, 0}, {3, 0, 1}));
  CHECK(baked("shape_without_normals").meshes.at(0).targets.size() == 1);
  const Scene offset = baked("geometric_offset");
  const std::vector<scene::Corners> triangles = drawn_triangles(offset, rest_pose(offset));
  CHECK(std::ranges::count(triangles, 10, [](const auto& each) { return each[0].y; }) == 1);
  CHECK(std::ranges::count(triangles, 0, [](const auto& each) { return each[0].y; }) == 1);
}

}  // namespace
}  // namespace kiln::test
