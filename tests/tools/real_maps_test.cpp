#include <glm/geometric.hpp>

#include "kiln/core/error.hpp"
#include "kiln/core/text.hpp"
#include "kiln/tests/support/baked_map.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/sandbox.hpp"
#include "kiln/tests/support/test.hpp"

// Real maps, held to the figures of an independent reader.
namespace kiln::test {
namespace {

/// A half float's rounding, and that of the seven digits in the figures.
Approx as_half(const Json& value) { return Approx(value.number()).epsilon(0x1p-11 + 1e-6); }

void check_color(glm::dvec3 color, const Json& expected) {
  for (int c = 0; c < 3; ++c) CHECK(color[c] == as_half(expected.at(c % expected.array().size())));
}

void check_face(const BakedMap& map, const Json& expected) {
  const Json::Array& faces = map.index.at("faces").array();
  const auto face = std::ranges::find_if(
      faces, [&](const Json& each) { return each.at("index") == expected.at("index"); });
  REQUIRE(face != faces.end());
  REQUIRE(face->at("width") == expected.at("width"));
  REQUIRE(face->at("height") == expected.at("height"));
  CHECK(std::ssize(face->at("styles").array()) == expected.at("styles").integer());
  check_color(map.summarise({*face}).mean, expected.at("mean"));
  check_color(map.luxel(*face, 0, 0), expected.at("first_luxel"));
  check_color(map.luxel(*face, face->at("width").integer() - 1, face->at("height").integer() - 1),
              expected.at("last_luxel"));
}

void check_set(const Path& file, const std::string& name, const Json& expected) {
  CAPTURE(name);
  const Sandbox box;
  box.write("map.bsp", read_bytes(file));
  if (name == "lit") box.write("map.lit", read_bytes(Path(file).replace_extension("lit")));
  const std::string set = name == "hdr" ? "hdr" : "ldr";
  const Json job = box.must_run("kiln-lightmap map.bsp -o . --json --set " + set).job();
  const bool has_props =
      is_one_of(file.stem().string(), "bumped_bright", "tf2_test2", "x360_shack.360");
  REQUIRE(job.at("warnings").array().size() == (has_props ? 1 : 0));
  if (has_props) CHECK(contains(job.at("warnings").at(0).string(), "the mesh lacks its "));
  const BakedMap map(box / "map");
  const Json::Array& faces = map.index.at("faces").array();
  const BakedMap::Summary summary = map.summarise(faces);
  CHECK(std::ssize(faces) == expected.at("lit_faces").integer());
  CHECK(summary.luxels == expected.at("luxels").integer());
  CHECK(summary.max == as_half(expected.at("max")));
  check_color(summary.mean, expected.at("mean"));
  check_face(map, expected.at("face"));

  CHECK(map.bleeding_texels(1) == 0);
  CHECK(map.straying_triangles() == 0);
  if (faces.size() > 1000) CHECK(map.occupancy(1) >= 0.85);

  const Json stats = box.must_run("kiln-inspect map.bsp --json").job().at("stats");
  const Json& seen = stats.at("sets").at(set);
  CHECK(stats.at("faces") == expected.at("faces"));
  CHECK(seen.at("multi_style_faces") == expected.at("multi_style_faces"));
  if (const Json* bumped = expected.find("bumped_faces")) CHECK(seen.at("bumped_faces") == *bumped);
  for (const char* key : {"exact", "gap_bytes", "overlap_bytes", "pad_bytes"}) {
    CHECK(seen.at("tiling").at(key) == expected.at("tiling").at(key));
  }
}

glm::dvec3 mean_color(const Image& image) {
  return {mean_of(image, 0), mean_of(image, 1), mean_of(image, 2)};
}

void check_quake3(const BakedMap& map, const std::string& name, const Json& all) {
  std::vector<glm::dvec3> means;
  for (const auto& page : map.pages) {
    for (const char* layer : {"light", "direction"}) {
      if (page.contains(layer)) means.push_back(mean_color(page.at(layer)));
    }
  }
  const Json& expected = all.at(name);
  if (expected.at("external").boolean()) {
    REQUIRE(map.layer_names() == std::vector<std::string>{"light", "direction"});
    for (size_t i = 0; i < 2; ++i) {
      const Path page = Path(name).replace_extension() / fmt::format("lm_000{}.tga", i);
      check_color(means[i], all.at(page.string()).at("mean"));
    }
    return;
  }
  REQUIRE(std::ssize(means) == expected.at("pages").integer());
  CHECK(map.pages[0].contains("direction") == expected.at("deluxe").boolean());
  glm::dvec3 sum(0);
  for (const glm::dvec3 mean : means) sum += mean;
  check_color(sum / static_cast<double>(means.size()), expected.at("mean"));
  for (size_t i = 0; i < 2; ++i) check_color(means[i], expected.at("page_means").at(i));
}

void check_pages(const Path& file, const std::string& name, const Json& all) {
  const Sandbox box;
  const Json job = box.must_run(fmt::format("kiln-lightmap '{}' -o . --json", file.string())).job();
  const BakedMap map(box / file.stem());
  const Json& expected = all.at(name);
  if (name.starts_with("quake3")) {
    CHECK(job.at("stats").at("faces") == expected.at("faces"));
    CHECK(job.at("stats").at("lit_faces") == expected.at("lit_faces"));
    check_quake3(map, name, all);
  } else if (name.starts_with("titanfall")) {
    CHECK(job.at("stats").at("luxels") == expected.at("luxels"));
    CHECK(map.layer_names() == std::vector<std::string>{"sky_a", "sky_b"});
    CHECK(map.index.at("pages").at(0).at("width") == expected.at("pages").at(0).at(1));
  } else {
    CHECK(contains(job.at("warnings").at(0).string(), "no lighting"));
    CHECK(map.pages.empty());
    CHECK_FALSE(map.triangles.empty());
  }
}

}  // namespace

TEST_CASE("kiln-lightmap: real maps give their known counts and luxels and do not bleed") {
  REQUIRE_CORPUS();
  const Json all = Json::parse(text_of(read_bytes(corpus() / "maps/expected.json")));
  for (const Path& file : corpus_files("maps", "bsp")) {
    const std::string name = file.lexically_relative(corpus() / "maps").string();
    CAPTURE(name);
    const Json* sets = all.at(name).find("sets");
    if (sets == nullptr || sets->object().empty()) {
      check_pages(file, name, all);
      continue;
    }
    for (const auto& [set, expected] : sets->object()) check_set(file, set, expected);
  }
}

TEST_CASE("kiln-lightmap: a guessed direction is nearer to a real deluxemap than the normal is") {
  REQUIRE_CORPUS();
  const Sandbox box;
  box.must_run(
      "cd \"$CORPUS/maps/quake3\" && cp --parents aggressor.bsp aggressor/lm_0000.tga \"$OLDPWD\"");
  box.must_run("kiln-lightmap aggressor.bsp -o out --guess-direction");
  const BakedMap map(box / "out/aggressor");
  const Image truth = load_image(corpus() / "maps/quake3/aggressor/lm_0001.tga");
  const Image& guess = map.pages.at(0).at("direction");
  double guess_error = 0;
  double normal_error = 0;
  for (const BakedMap::Triangle& triangle : map.triangles) {
    if (!triangle.page) continue;
    const auto& [a, b, c] = triangle.corners;
    const glm::ivec2 luxel =
        (a.lightmap + b.lightmap + c.lightmap) / 3.0F * glm::vec2(truth.width(), truth.height());
    const auto direction_in = [&](const Image& image) {
      const uint8_t* bytes = image.texel(luxel.x, luxel.y);
      return glm::vec3(bytes[0], bytes[1], bytes[2]) - 127.5F;
    };
    const auto error_of = [&](glm::vec3 direction) {
      return length(triangle.area()) *
             distance(normalize(direction), normalize(direction_in(truth)));
    };
    guess_error += error_of(direction_in(guess));
    normal_error += error_of(a.normal + b.normal + c.normal);
  }
  CHECK(guess_error < 0.85 * normal_error);
}

TEST_CASE("kiln-lightmap: real rooms face inwards and real tool faces are gone") {
  REQUIRE_CORPUS();
  const Sandbox box;
  box.must_run("kiln-lightmap \"$CORPUS/maps\" -o .");
  for (const char* name : {"source/tf2_lobby", "source/strata_lobby", "quake1/lobby",
                           "quake2/lobby", "quake3/lobby"}) {
    CAPTURE(name);
    double volume = 0;
    for (const BakedMap::Triangle& triangle : BakedMap(box / name).triangles) {
      volume += dot(triangle.area(), glm::dvec3(triangle.corners[0].position)) / 3;
    }
    CHECK(volume < -1e6);
  }
  for (const char* name :
       {"source/tf2_test2", "quake1/slipgate_test", "quake2/lq_e0m1", "quake3/oa_dm1"}) {
    for (const auto& [material, area] : BakedMap(box / name).areas()) {
      CAPTURE(name, material);
      CHECK(area > 0);
      for (const char* tool : {"TOOLS", "sky", "skies", "trigger"})
        CHECK_FALSE(contains(material, tool));
    }
  }
}

}  // namespace kiln::test
