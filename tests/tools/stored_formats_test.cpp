#include "kiln/tests/support/baked_map.hpp"
#include "kiln/tests/support/block_trials.hpp"
#include "kiln/tests/support/map_scene.hpp"
#include "kiln/tests/support/mesh_invariants.hpp"
#include "kiln/tests/support/models.hpp"
#include "kiln/tests/support/project.hpp"
#include "kiln/tests/support/shipped.hpp"
#include "kiln/tests/support/test.hpp"

// What users stored with a release opens in every later one. Never write the files in
// testdata/version-1 or testdata/release-0.2 anew; a release with new forms gets a folder of its
// own.
namespace kiln::test {
namespace {

struct Stored : Sandbox {
  Stored() {
    for (const char* release : {"version-1", "release-0.2"}) {
      must_run(fmt::format("cp -r '{}'/* .", (source_dir() / "testdata" / release).string()));
    }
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

TEST_CASE("stored formats: a manifest with platforms runs") {
  const Stored box;
  box.must_run("kiln build platforms.json");
  CHECK(box.files("baked/pc") == Names{"figure.glb", "wall.ktx2"});
  CHECK(box.files("baked/web") == Names{"figure.glb"});
  CHECK(box.inspect("baked/pc/wall.ktx2").at("format").string() == "bc7");
  CHECK(contains(box.text("baked/web/figure.glb"), "EXT_texture_webp"));
  CHECK(contains(box.text("baked/scenes/depot/depot.glb"), "MOZ_lightmap"));
}

TEST_CASE("stored formats: compressed textures show their source") {
  const Stored box;
  const std::string format = GENERATE("bc7", "bc6h", "etc2", "astc4x4", "uastc");
  CAPTURE(format);
  CHECK(box.inspect("wall_" + format + ".ktx2").at("format").string() == format);
  box.must_run("kiln texture wall_" + format + ".ktx2 -o opened.tga");
  CHECK(psnr_of(box.image("wall.png"), box.image("opened.tga")) > 30);
}

TEST_CASE("stored formats: compressed models, levels and crowds open") {
  const Stored box;
  const scene::Scene source = load_model(box / "figure.glb").model;
  CHECK(posed_error(source, load_model(box / "figure_web.glb").model) < 1e-3);

  // Version 2 of KILN_mrm.
  const std::vector<BakedPart> parts = read_baked(box.bytes("figure_mrm2.glb"));
  REQUIRE(parts.size() == source.meshes.size());
  CHECK(most_open_edges(parts) == 0);
  for (const BakedPart& part : parts) {
    CHECK(part.levels.size() == 2);
    CHECK(broken_invariants(part).empty());
  }

  const mesh::Crowd crowd = load_crowd(box / "figure_crowd_meshopt.glb");
  CHECK(draw(crowd, 0, 0.3).size() == 100);
  CHECK(corner_distance(draw(crowd, 0, 0.3), draw(crowd, 0, 0.8)) > 0.05F);
}

TEST_CASE("stored formats: scenes and lightmaps with spawn points open") {
  const Stored box;
  const LoadedMap by_vertex(box / "depot_vertex.glb");
  const LoadedMap by_lightmap(box / "depot_lightmap.glb");
  const glm::vec3 paving(400, 196, 0);
  CHECK(by_vertex.seen_at(paving).r > 40);
  CHECK(gap(by_vertex.seen_at(paving), by_lightmap.seen_at(paving)) < 8);
  CHECK(by_lightmap.material("depot/stain").alpha_mode == scene::AlphaMode::blend);

  CHECK(box.inspect("yard/lightmaps.json").at("pages").array().size() == 1);
  const BakedMap yard(box / "yard");
  CHECK(yard.index.at("spawns").array().size() == 2);
  CHECK(yard.layer_names() == Names{"a", "b", "c", "d", "sun_mask"});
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
