#include <cmath>
#include <numbers>
#include <set>

#include "kiln/mesh/simplify/edge_queue.hpp"
#include "kiln/mesh/triangle_tree.hpp"
#include "kiln/tests/samples/meshes.hpp"
#include "kiln/tests/support/mesh_invariants.hpp"
#include "kiln/tests/support/models.hpp"
#include "kiln/tests/support/surface_error.hpp"
#include "kiln/tests/support/test.hpp"

// bake_levels checks the invariants between levels, so every case here does too.
namespace kiln::test {
namespace {

using samples::model_of;
using scene::load;
using scene::Mesh;
using scene::SkinBlend;

float flat(float /*x*/, float /*z*/) { return 0; }

Mesh moved(Mesh piece, vec3 by, float scale = 1) {
  transform(piece, scene::Transform{.translation = by, .scale = vec3(scale)}.matrix());
  return piece;
}

/// Calls `visit` with each point that the level draws.
void for_each_point(const BakedPart& part, size_t level, const std::function<void(size_t)>& visit) {
  const BakedPart::Level& shown = part.levels[level];
  for (const uint32_t index : shown.indices[0])
    visit(index < shown.pairs.size() ? shown.pairs[index].start : index);
}

double error_of_last(const BakedPart& part, const Stance& stance = {}) {
  return surface_error(draw(part, 0, 0, stance), draw(part, part.levels.size() - 1, 0, stance),
                       3000)
      .max;
}

}  // namespace

TEST_CASE("simplifier: a sphere keeps its volume with new points off the source's") {
  const BakedPart part = bake_levels(model_of({samples::sphere(48, 24)})).at(0);
  const auto volume = [&](size_t level) {
    double sum = 0;
    for (const Corners& at : draw(part, level, 0)) sum += dot(at[0], cross(at[1], at[2]));
    return sum / 6;
  };
  CHECK(missed_targets(part) == 0);
  // With its vertices on the sphere, a mesh of 220 triangles is at least 5% too small.
  CHECK(volume(9) == Approx(volume(0)).epsilon(1e-5));
  CHECK(part.point_count <= 2.2 * 49 * 25);
  CHECK(most_open_edges({part}) == 0);
}

TEST_CASE("simplifier: each level's error is its largest distance from the source") {
  const int triangles = GENERATE(400, 800, 1000, 1500, 3000, 5000);
  CAPTURE(triangles);
  const BakedPart part = bake_levels(model_of({moved(samples::wreath(triangles), vec3(0), 30)}),
                                     "--ratios 1,0.7,0.4,0.05")
                             .at(0);
  CHECK(part.levels[0].error == 0);
  for (const size_t level : {1, 2, 3}) {
    const double gap = largest_gap(draw(part, 0, 0), draw(part, level, 0), 20);
    CHECK(part.levels[level].error == Approx(gap).epsilon(0.1));
  }
}

TEST_CASE("simplifier: a level's error scales with a mesh too small to square") {
  const auto error_at = [](float scale) {
    const Mesh ball = moved(samples::sphere(24, 12), vec3(0), scale);
    return bake_levels(model_of({ball}), "--ratios 1,0.5").at(0).levels[1].error / scale;
  };
  CHECK(error_at(0x1p-70F) == Approx(error_at(1)).epsilon(0.2));
}

TEST_CASE("simplifier: the size of a mesh and its distance from the origin do not matter") {
  const double plain = error_of_last(bake_levels(model_of({samples::sphere(24, 12)})).at(0));
  for (const auto& [distance, scale] : {std::pair(0.0F, 1e-9F), {0.0F, 1e9F}, {3000.0F, 1.0F}}) {
    const BakedPart part =
        bake_levels(model_of({moved(samples::sphere(24, 12), vec3(distance), scale)})).at(0);
    CHECK(missed_targets(part) == 0);
    CHECK(error_of_last(part) < 1.5 * plain);
  }
}

TEST_CASE("simplifier: two bumpy grids that share a side do not crack") {
  const auto bumps = [](float x, float z) { return 0.05F * std::sin(9 * x) * std::cos(11 * z); };
  const std::vector<BakedPart> parts =
      bake_levels(model_of({samples::terrain(16, 0, bumps), samples::terrain(16, 1, bumps)}));
  const auto on_side = [&](size_t part, size_t level, float blend) {
    std::set<std::array<float, 4>> edges;
    for (const Corners& at : draw(parts[part], level, blend)) {
      for (int i = 0; i < 3; ++i) {
        const vec3 a = at[i];
        const vec3 b = at[(i + 1) % 3];
        if (std::abs(a.x - 1) + std::abs(b.x - 1) < 1e-6F && a.z != b.z) {
          edges.insert(a.z < b.z ? std::array{a.y, a.z, b.y, b.z} : std::array{b.y, b.z, a.y, a.z});
        }
      }
    }
    return edges;
  };
  for (size_t level = 0; level < 10; ++level)
    CHECK((on_side(0, level, 0.3F) == on_side(1, level, 0.3F)));
  const auto side_normals = [&](const BakedPart& part) {
    std::map<float, vec3> normals;
    for_each_point(part, 9, [&](size_t point) {
      const vec3 at = load(part.attributes.at("POSITION"), 3 * point);
      if (at.x == 1) normals[at.z] = load(part.attributes.at("NORMAL"), 3 * point);
    });
    return normals;
  };
  CHECK((side_normals(parts[0]) == side_normals(parts[1])));
  CHECK(on_side(0, 0, 0).size() == 16);
  CHECK(on_side(0, 9, 0).size() == 7);
  CHECK(missed_targets(parts[0]) + missed_targets(parts[1]) == 0);
}

TEST_CASE("simplifier: a flat-shaded sphere reaches its target without holes") {
  const BakedPart part =
      bake_levels(model_of({samples::flat_shaded(samples::sphere(16, 11))})).at(0);
  REQUIRE(part.levels[0].triangles() == 320);
  CHECK(missed_targets(part) == 0);
  CHECK(most_open_edges({part}) == 0);
  CHECK(part.point_count <= 3 * 960);
}

TEST_CASE("simplifier: loose leaves and beads and rings shrink away down to the target") {
  const auto [piece, count] =
      GENERATE(std::pair(samples::terrain(1, 0, flat), 200), std::pair(samples::sphere(4, 2), 100),
               std::pair(samples::wreath(100), 30));
  Mesh heap = moved(piece, vec3(0, -5, 0), 3);
  for (int i = 1; i < count; ++i)
    samples::append(heap, moved(piece, vec3(i % 10, i / 10, i % 7) * 3.0F, 0.5F));
  const BakedPart part = bake_levels(model_of({heap})).at(0);
  CHECK(missed_targets(part) == 0);
  const std::vector<Corners> last = draw(part, 9, 0);
  CHECK(std::ranges::any_of(last, [](const Corners& at) { return at[0].y < -1.5F; }));
}

TEST_CASE("simplifier: no face of a nearly flat field turns over at any blend") {
  const auto ripples = [](float x, float z) {
    return 0.002F * std::sin(917 * x * z + 131 * x) + 0.01F * std::sin(7 * z);
  };
  const std::string levels = GENERATE("", "--ratios 1,0.5,0.2");
  const BakedPart part = bake_levels(model_of({samples::terrain(32, 0, ripples)}), levels).at(0);
  for (size_t level = 0; level < part.levels.size(); ++level) {
    for (const float blend : {0.0F, 0.5F}) {
      CAPTURE(levels, level, blend);
      const std::vector<Corners> faces = draw(part, level, blend);
      CHECK(std::ranges::count_if(
                faces, [](const Corners& at) { return scene::area_normal(at).y < 0; }) == 0);
    }
  }
}

TEST_CASE("simplifier: a straight tube keeps the rings that it needs to bend") {
  Mesh tube = samples::patch(12, 40, [](float u, float v) {
    const float angle = 6.2831853F * glm::fract(u);
    return vec3(0.15F * std::sin(angle), 2 * v, 0.15F * std::cos(angle));
  });
  samples::add_skin(tube, samples::chain_joints(2), 2, [](vec3 at, SkinBlend& blend) {
    const float share = glm::smoothstep(0.8F, 1.2F, at.y);
    blend.add(0, 1 - share);
    blend.add(1, share);
  });
  const Stance bent{[](const std::string& bone) {
    return bone == "bone 0" ? scene::mat4(1)
                            : scene::mat4(0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 1, 1, 0, 1);
  }};
  // A tube without rings at the elbow would cut the corner by a quarter of the diagonal.
  CHECK(error_of_last(bake_levels(model_of({tube}, 2), "--ratios 1,0.15").at(0), bent) < 0.02);
}

TEST_CASE("simplifier: merged weights keep the strongest bones of both ends") {
  Mesh strip =
      samples::terrain(12, 0, [](float x, float z) { return std::sin(3 * x) * std::sin(3 * z); });
  // Every other column of vertices has the other four bones, and all bones turn about one point.
  std::vector<scene::Joint> joints = samples::chain_joints(8);
  for (scene::Joint& joint : joints) joint.inverse_bind = scene::mat4(1);
  samples::add_skin(strip, joints, 4, [](vec3 at, SkinBlend& blend) {
    const uint32_t first = std::lround(at.x * 12) % 2 * 4;
    for (uint32_t i = 0; i < 4; ++i) blend.add(first + i, i == 0 ? 0.85 : 0.05);
  });
  scene::Scene model = model_of({strip}, 8);
  for (const scene::Joint& joint : joints)
    model.nodes[joint.node] = {model.nodes[joint.node].name, 0};
  const BakedPart part = bake_levels(model).at(0);
  size_t mixed = 0;
  for (size_t point = 0; point < part.point_count; ++point) {
    const auto bones = load<scene::vec4>(part.attributes.at("JOINTS_0"), 4 * point);
    const auto weights = load<scene::vec4>(part.attributes.at("WEIGHTS_0"), 4 * point);
    REQUIRE(std::set{bones.x, bones.y, bones.z, bones.w}.size() == 4);
    REQUIRE((bones.x == 0 || bones.x == 4));
    REQUIRE(weights.w > 0);
    mixed += bones.x + bones.y == 4 ? 1 : 0;
  }
  CHECK(mixed > 10);
  CHECK_FALSE(part.attributes.contains("JOINTS_1"));
}

TEST_CASE("simplifier: a bump target across a UV seam neither tears nor flattens") {
  Mesh sheet = samples::terrain(16, -1, flat);
  samples::append(sheet, samples::terrain(16, 0, flat));
  samples::add_skin(sheet, samples::chain_joints(1), 1,
                    [](vec3, SkinBlend& blend) { blend.add(0, 1); });
  samples::add_target(sheet, "bump", [](vec3 at) {
    return vec3(0, 0.3F * (1 - glm::smoothstep(0.0F, 0.4F, distance(at, vec3(0, 0, 0.5F)))), 0);
  });
  const BakedPart part = bake_levels(model_of({sheet}, 1)).at(0);
  const Stance raised{.weight = [](const std::string&) { return 1.0F; }};
  CHECK(missed_targets(part) == 0);
  // The bump is 0.13 of the diagonal high.
  CHECK(error_of_last(part, raised) < 0.015);
  for (const Corners& at : draw(part, 9, 0))
    CHECK(std::min({at[0].x, at[1].x, at[2].x}) * std::max({at[0].x, at[1].x, at[2].x}) > -1e-2F);
}

TEST_CASE("simplifier: coincident vertices on different bones stay apart") {
  Mesh lips = samples::terrain(6, -1, flat);
  Mesh lower = samples::terrain(6, 0, flat);
  samples::add_skin(lips, samples::chain_joints(2), 1,
                    [](vec3, SkinBlend& blend) { blend.add(0, 1); });
  samples::add_skin(lower, {}, 1, [](vec3, SkinBlend& blend) { blend.add(1, 1); });
  samples::append(lips, lower);
  const BakedPart part = bake_levels(model_of({lips}, 2)).at(0);
  const Stance open{[](const std::string& bone) {
    return scene::Transform{vec3(0, bone == "bone 1" ? -1 : 0, 0)}.matrix();
  }};
  for (size_t level = 0; level < 10; ++level) {
    const std::vector<Corners> faces = draw(part, level, 0.5F, open);
    CHECK(std::ranges::all_of(
        faces, [](const Corners& at) { return at[0].y == at[1].y && at[1].y == at[2].y; }));
  }
}

TEST_CASE("simplifier: a strip with 300 bones stays one mesh with its target") {
  Mesh strip = samples::patch(1, 299, [](float u, float v) { return vec3(u, 299 * v, 0); });
  samples::add_skin(strip, samples::chain_joints(300), 1,
                    [](vec3 at, SkinBlend& blend) { blend.add(std::lround(at.y), 1); });
  samples::add_target(strip, "lean", [](vec3 at) { return vec3(0, 0, at.y / 100); });
  const std::vector<BakedPart> parts = bake_levels(model_of({strip}, 300), "--ratios 1,0.3");
  REQUIRE(parts.size() == 1);
  CHECK(parts[0].bones.size() == 300);
  CHECK(std::ranges::max(parts[0].attributes.at("JOINTS_0")) == 299);
  double worst = 0;
  for_each_point(parts[0], 1, [&](size_t point) {
    const float y = parts[0].attributes.at("POSITION")[3 * point + 1];
    worst = std::max<double>(
        worst, std::abs(parts[0].attributes.at("lean/POSITION")[3 * point + 2] - y / 100));
  });
  CHECK(worst < 1e-4);
}

TEST_CASE("simplifier: UVs and colours stay where they were on the surface") {
  Mesh hills = samples::terrain(
      24, 0, [](float x, float z) { return 0.08F * std::sin(6 * x) * std::sin(5 * z); });
  if (GENERATE(false, true)) hills = samples::flat_shaded(hills);
  const scene::PointFormat format{.uv_sets = 1, .color_sets = 1};
  hills.points = reformatted(hills.points, format);
  for (size_t i = 0; i < hills.points.size(); ++i)
    hills.points[i][format.color(0)] = hills.points.position(i).x;
  const BakedPart part = bake_levels(model_of({hills})).at(0);
  float worst = 0;
  std::set<std::array<float, 3>> positions;
  std::set<std::array<float, 5>> with_uvs;
  for_each_point(part, 9, [&](size_t point) {
    const vec3 at = load(part.attributes.at("POSITION"), 3 * point);
    const auto uv = load<scene::vec2>(part.attributes.at("TEXCOORD_0"), 2 * point);
    worst = std::max({worst, distance(uv, scene::vec2(at.z, at.x)),
                      std::abs(part.attributes.at("COLOR_0")[4 * point] - at.x)});
    positions.insert({at.x, at.y, at.z});
    with_uvs.insert({at.x, at.y, at.z, uv.x, uv.y});
  });
  // A source edge is 0.04 long.
  CHECK(worst < 0.005F);
  CHECK(with_uvs.size() == positions.size());
}

TEST_CASE("simplifier: a flat sheet keeps the vertices that its colours need") {
  const auto spot = [](vec3 at) {
    return 1 - glm::smoothstep(0.0F, 0.2F, distance(at, vec3(0.3F, 0, 0.6F)));
  };
  Mesh sheet = samples::terrain(32, 0, flat);
  const scene::PointFormat format{.color_sets = 1};
  sheet.points = reformatted(sheet.points, format);
  for (size_t i = 0; i < sheet.points.size(); ++i) {
    sheet.points[i][format.color(0)] = spot(sheet.points.position(i));
  }
  const BakedPart part = bake_levels(model_of({sheet})).at(0);
  const std::vector<uint32_t>& indices = part.levels[9].indices[0];
  float worst = 0;
  for (size_t first = 0; first < indices.size(); first += 3) {
    vec3 middle(0);
    float red = 0;
    for (const uint32_t point : std::span(indices).subspan(first, 3)) {
      middle += load(part.attributes.at("POSITION"), 3 * point) / 3.0F;
      red += part.attributes.at("COLOR_0")[4 * point] / 3;
    }
    worst = std::max(worst, std::abs(red - spot(middle)));
  }
  CHECK(worst < 0.05F);
}

TEST_CASE("simplifier: every level is ordered for the vertex cache") {
  const BakedPart part = bake_levels(model_of({samples::sphere(64, 32)}), "--levels 3").at(0);
  for (const BakedPart::Level& level : part.levels) {
    std::vector<uint32_t> loaded;
    for (const uint32_t index : level.indices[0]) {
      const auto cache = std::span(loaded).last(std::min<size_t>(loaded.size(), 16));
      if (std::ranges::count(cache, index) == 0) loaded.push_back(index);
    }
    // Row by row, each triangle would load one point.
    CHECK(10 * loaded.size() < 9 * level.triangles());
  }
}

TEST_CASE("simplifier: batches give the same bytes on any number of threads") {
  const Sandbox box;
  box.write("in.glb", samples::glb_of(model_of({samples::sphere(160, 80)})));
  box.must_run("kiln-mrm in.glb -o one.glb --jobs 1");
  box.must_run("kiln-mrm in.glb -o many.glb --jobs 5");
  CHECK(box.bytes("one.glb") == box.bytes("many.glb"));
}

TEST_CASE("edge queue: it gives back every edge by rising cost to within an eighth") {
  mesh::EdgeQueue queue;
  std::multiset<float> costs;
  const auto take = [&] {
    const float cost = queue.pop().cost;
    CHECK(cost <= *costs.begin() * 1.125F);
    REQUIRE(costs.extract(cost));
  };
  for (uint32_t i = 0; i < 2000; ++i) {
    const float cost = i % 97 == 96 ? 0 : std::exp(20 * std::sin(static_cast<float>(i)));
    queue.push({cost, i, i + 1, 0});
    costs.insert(cost);
    if (i % 3 == 0) take();
  }
  while (!queue.empty()) take();
  CHECK(costs.empty());
}

TEST_CASE("simplifier: a thin spike keeps its tip") {
  const int sides = GENERATE(5, 6, 8, 12);
  const int rings = GENERATE(60, 80, 120);
  CAPTURE(sides, rings);
  Mesh ball = samples::patch(sides, rings, [](float u, float v) {
    const float angle = 6.2831853F * glm::fract(u);
    const float radius =
        v < 0.5F ? std::sin(6.2F * v) : 0.02F * (1 - v) * (1.5F + std::sin(90 * v));
    return vec3(radius * std::sin(angle), v < 0.5F ? -std::cos(6.2F * v) : 6 * v - 2,
                radius * std::cos(angle));
  });
  const BakedPart part = bake_levels(model_of({ball})).at(0);
  float tip = 0;
  for (const Corners& at : draw(part, 9, 0)) tip = std::max({tip, at[0].y, at[1].y, at[2].y});
  CHECK(tip == Approx(4).margin(0.1));
}

TEST_CASE("triangle tree: it finds what a search of a fine lattice finds") {
  const Mesh ring = samples::wreath(100);
  const std::vector<scene::Triangle> triangles = ring.triangles();
  const mesh::TriangleTree tree(ring.points, triangles);
  for (int i = 0; i < 20; ++i) {
    const vec3 point = vec3(std::sin(i * 1.7), 0.5 * std::sin(i * 2.9), std::cos(i * 0.7)) * 1.6F;
    float least = 9;
    for (const scene::Triangle& triangle : triangles) {
      const Corners at = ring.points.corners(triangle);
      for (int a = 0; a <= 16; ++a) {
        for (int b = 0; a + b <= 16; ++b)
          least =
              std::min(least, distance(point, scene::point_at(at, vec3(a, b, 16 - a - b) / 16.0F)));
      }
    }
    const mesh::TriangleTree::Hit hit = tree.nearest(point);
    const float found = distance(
        point, scene::point_at(ring.points.corners(triangles[hit.triangle]), hit.foot.shares));
    CHECK(found <= least + 1e-6F);
    CHECK(found >= least - 0.03F);
    CHECK(std::sqrt(hit.foot.distance2) == Approx(found).margin(1e-6));
  }
}

}  // namespace kiln::test
