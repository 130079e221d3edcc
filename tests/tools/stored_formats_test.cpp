#include "kiln/tests/support/baked_map.hpp"
#include "kiln/tests/support/mesh_invariants.hpp"
#include "kiln/tests/support/models.hpp"
#include "kiln/tests/support/project.hpp"
#include "kiln/tests/support/test.hpp"

// What users stored with the first release opens in every later one. Never write the files in
// testdata/version-1 anew; a new version of a format gets a folder of its own.
namespace kiln::test {
namespace {

struct Stored : Sandbox {
  Stored() {
    must_run(fmt::format("cp -r '{}'/* .", (source_dir() / "testdata/version-1").string()));
  }

  Json inspect(const std::string& name) const {
    return must_run("kiln inspect --json " + name).job().at("stats");
  }
};

}  // namespace

TEST_CASE("stored formats: the manifest runs, with its palette and junctions") {
  const Stored box;
  box.must_run("kiln build");
  CHECK(box.files("baked") == Names{"figure.glb", "wall_blue.png", "wall_gray.png", "wall_s.dds"});
  CHECK(box.inspect("kiln.json").at("jobs") == Json(Json::Array{"specular", "recolor", "mrm"}));
  CHECK(box.inspect("junctions.json").at("ratios") == Json(Json::Array{1.0, 0.5}));

  // Each part that is baked today fits all others that were baked then.
  const std::vector<BakedPart> today = read_baked(box.bytes("baked/figure.glb"));
  const std::vector<BakedPart> stored = read_baked(box.bytes("figure_mrm.glb"));
  REQUIRE(today.size() == stored.size());
  for (size_t i = 0; i < today.size(); ++i) {
    std::vector<BakedPart> mixed = stored;
    mixed[i] = today[i];
    CHECK(most_open_edges(mixed) == 0);
  }
}

TEST_CASE("stored formats: baked meshes and lightmaps open") {
  const Stored box;
  CHECK(box.inspect("figure_mrm.glb").at("kind").string() == "mrm");
  for (const BakedPart& part : read_baked(box.bytes("figure_mrm.glb"))) {
    CHECK(part.levels.size() == 2);
    CHECK(broken_invariants(part).empty());
  }
  CHECK(box.inspect("figure_crowd.glb").at("kind").string() == "crowd");
  CHECK(draw(load_crowd(box / "figure_crowd.glb"), 0, 0.3).size() == 100);
  CHECK(box.inspect("room/lightmaps.json").at("pages").array().size() == 1);
  CHECK(BakedMap(box / "room").bleeding_texels(1) == 0);
}

TEST_CASE("stored formats: a newer version is refused by its number") {
  const Stored box;
  const std::string name = GENERATE("kiln.json", "palette.json", "junctions.json",
                                    "room/lightmaps.json", "figure_mrm.glb", "figure_crowd.glb");
  CAPTURE(name);
  box.must_run(R"(LC_ALL=C sed -i -E 's/("version": ?)1/\17/g' )" + name);
  const Outcome outcome = box.run("kiln inspect --json " + name);
  REQUIRE(outcome.status == 1);
  const Json error = outcome.job().at("error");
  CHECK(error.at("kind").string() == "unsupported");
  CHECK(contains(error.at("message").string(), " 7"));
}

}  // namespace kiln::test
