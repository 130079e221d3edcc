#include <cmath>

#include "kiln/tests/samples/meshes.hpp"
#include "kiln/tests/support/models.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

/// Open at both ends, and a unit high.
Bytes tube(int sides, float radius, float bottom) {
  return samples::glb_of(samples::model_of({samples::patch(sides, 8, [&](float u, float v) {
    const float angle = 6.2831853F * glm::fract(u);
    return vec3(radius * std::sin(angle), bottom + v, radius * std::cos(angle));
  })}));
}

}  // namespace

TEST_CASE("mrm: a garment that only overlaps a saved junction is baked with its levels") {
  const Sandbox box;
  box.write("body.glb", tube(16, 0.2F, 0));
  box.must_run("kiln-mrm body.glb -o out --save-junctions body.json --ratios 1,0.6,0.3");
  const auto bake = [&](const Bytes& garment) {
    box.write("garment.glb", garment);
    return box.run("kiln-mrm garment.glb -o out --junctions body.json");
  };
  // A loose shirt, a tight cuff and a lining.
  for (const Bytes& garment : {tube(16, 0.25F, 0.1F), tube(20, 0.21F, 0), tube(20, 0.19F, 0)}) {
    const Outcome outcome = bake(garment);
    REQUIRE(outcome.status == 0);
    CHECK(contains(outcome.err, "meets none of the saved junctions"));
    CHECK(read_baked(box.bytes("out/garment.glb")).at(0).levels.size() == 3);
  }
  // A neighbour that is a little wide, a little high, or finer.
  for (const Bytes& miss : {tube(16, 0.21F, 1), tube(16, 0.2F, 1.003F), tube(20, 0.2F, 1)}) {
    const Outcome outcome = bake(miss);
    CHECK(outcome.status == 1);
    CHECK(contains(outcome.err, "does not fit saved junction"));
  }
  box.write("cuff.glb", tube(20, 0.21F, 1));
  CHECK(box.run("kiln-mrm body.glb cuff.glb -o both").status == 0);
}

TEST_CASE("mrm: the report names the inputs that share a junction") {
  const Sandbox box;
  box.write("low.glb", tube(16, 0.2F, 0));
  box.write("far.glb", tube(16, 0.2F, 5));
  box.write("high.glb", tube(16, 0.2F, 1));
  const auto report = [&](const std::string& options) {
    return Json::parse(
        box.must_run("kiln-mrm low.glb far.glb high.glb -o out --json" + options).out);
  };
  const Json pair = Json::parse(R"([{"inputs": ["low.glb", "high.glb"], "junctions": 1}])");
  CHECK(report(" --save-junctions all.json").at("mrm").at("shared_junctions") == pair);
  CHECK(report("").at("mrm").at("shared_junctions") == pair);
  CHECK(report("").at("mrm").at("shared_junctions") == pair);
  // Each follows a saved junction with or without the other.
  CHECK(report(" --junctions all.json").find("mrm") == nullptr);
  CHECK(report(" --no-match-inputs").find("mrm") == nullptr);
}

}  // namespace kiln::test
