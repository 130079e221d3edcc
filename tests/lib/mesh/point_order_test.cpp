#include "kiln/formats/gltf/mrm_file.hpp"
#include "kiln/tests/samples/meshes.hpp"
#include "kiln/tests/support/models.hpp"
#include "kiln/tests/support/test.hpp"

// bake_levels checks that the ranges hold just the points that their level uses.
namespace kiln::test {
namespace {

size_t posed_points(const BakedPart::Level& level) {
  size_t count = 0;
  for (const runtime::Range range : level.ranges) count += range.count;
  return count;
}

}  // namespace

TEST_CASE("ranges: the last level poses under a quarter of the first one's points") {
  for (const BakedPart& part : bake_levels(samples::character(5000))) {
    CAPTURE(part.name);
    CHECK(part.levels[0].ranges.size() == 1);
    CHECK(posed_points(part.levels[9]) > 0);
    CHECK(4 * posed_points(part.levels[9]) <= posed_points(part.levels[0]));
  }
}

TEST_CASE("ranges: points that live as long come in the order of their first use") {
  const BakedPart part =
      bake_levels(samples::model_of({samples::wreath(900)}), "--ratios 1,0.7,0.3").at(0);
  std::vector<size_t> last_levels(part.point_count);
  for (size_t i = 0; i < part.levels.size(); ++i) {
    const std::vector<runtime::Range>& ranges = part.levels[i].ranges;
    runtime::for_each_point(ranges.data(), ranges.size(),
                            [&](size_t point) { last_levels[point] = i; });
  }
  std::set<uint32_t> seen;
  for (const BakedPart::Level& level : part.levels) {
    std::map<size_t, uint32_t> next;
    for (const uint32_t index : level.indices[0]) {
      const uint32_t point = index < level.pairs.size() ? level.pairs[index].start : index;
      if (!seen.insert(point).second) continue;
      REQUIRE(next.try_emplace(last_levels[point], point).first->second++ == point);
    }
  }
}

TEST_CASE("ranges: a file without them needs its prefix and wrong ones are refused") {
  const Sandbox box;
  box.write("in.glb", samples::glb_of(samples::model_of({samples::sphere(12, 8)})));
  box.must_run("kiln-mrm in.glb -o out.glb --levels 2");
  const Bytes bytes = box.bytes("out.glb");
  const BakedPart part = read_baked(bytes).at(0);
  const gltf::GlbReader glb(bytes);
  const auto read_with = [&](const Json& ranges) {
    Json mesh = glb.item("meshes", 0);
    Json& levels = mesh["extensions"]["KILN_mrm"]["levels"];
    Json::Object level;
    for (const auto& [key, value] : levels.at(1).object()) {
      if (key != "ranges") level.emplace_back(key, value);
    }
    if (!ranges.is_null()) level.emplace_back("ranges", ranges);
    levels = Json::Array{Json(level)};
    return gltf::read_levels(glb, mesh).at(0).ranges;
  };
  CHECK(read_with(Json()).at(0).first == part.slots);
  CHECK(read_with(Json()).at(0).count == part.point_count - part.slots);
  CHECK_THROWS_AS(read_with(Json::parse("[[0, 1]]")), Error);
  CHECK_THROWS_AS(read_with(Json::parse(fmt::format("[[{}, 9999]]", part.slots))), Error);
}

TEST_CASE("ranges: the runtime morphs and then skins their points and no others") {
  const std::array<float, 6> rest{9, 9, 9, 1, 0, 0};
  const std::array<float, 6> offsets{9, 9, 9, 2, 0, 0};
  const runtime::Morph morph{offsets.data(), 0.5F};
  const runtime::Range second{1, 1};
  // A quarter turn about Z, and a step along it.
  const std::array<scene::mat4, 2> matrices{
      scene::mat4(0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1),
      scene::Transform{vec3(0, 0, 4)}.matrix()};
  const std::array<uint16_t, 4> joints{0, 0, 1, 0};
  const std::array<float, 4> weights{1, 0, 0.25F, 0.75F};
  std::array<float, 6> positions{};
  std::array<float, 6> normals{};
  runtime::morph_points(positions.data(), rest.data(), &morph, 1, &second, 1);
  runtime::morph_points(normals.data(), rest.data(), nullptr, 0, &second, 1);
  runtime::skin_points(positions.data(), normals.data(),
                       {joints.data(), weights.data(), 2, &matrices[0][0][0]}, &second, 1);
  CHECK((positions == std::array<float, 6>{0, 0, 0, 0.5F, 1.5F, 1}));
  CHECK((normals == std::array<float, 6>{0, 0, 0, 0.25F, 0.75F, 0}));
}

}  // namespace kiln::test
