#include <map>

#include "kiln/pipelines/recipes/recipes.hpp"
#include "kiln/tests/samples/maps.hpp"
#include "kiln/tests/samples/meshes.hpp"
#include "kiln/tests/samples/packs.hpp"
#include "kiln/tests/samples/skies.hpp"
#include "kiln/tests/samples/textures.hpp"
#include "kiln/tests/support/project.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

/// A call of each tool, with one job, which then has all threads. `kiln-build` bakes the demo.
const std::map<std::string, std::string, std::less<>> calls{
    {"texture", "fence.png -o a.ktx2 --format bc3 --alpha-test 0.5 --zstd --preview p.png"},
    {"specular", "brick.png -o a.dds --format bc4 --albedo-out albedo.png --preview p.png"},
    {"normal",
     "brick_n.png -o a.ktx2 --format bc5 --input-green auto --roughness ../brick_r.png "
     "--roughness-out r.ktx2 --preview p.png"},
    {"lightmap", "yard.bsp -o . --preview p.png"},
    {"env", "sky.hdr -o a.ktx2 --size 64 --irradiance d.ktx2 --sh sh.json --preview p.png"},
    {"brdf", "-o a.ktx2 --preview p.png"},
    {"recolor", "brick.png -o a.png --zone mask=../mask.png,color=#2060c0 --preview p.png"},
    {"fog", "-o a.ktx2 --preset smoke --size 64 --mips"},
    {"model", "figure.glb -o a.glb --profile web --simplify 0.5 --tangents --preview p.png"},
    {"mrm", "figure.glb -o a.glb --lod-out lods.glb --save-junctions j.json --preview p.png"},
    {"crowd", "figure.glb -o a.glb --vat frames.ktx2 --preview p.png"},
    {"materials", "-o a.json --material map=maps/yard,name=brick,albedo=brick.ktx2"},
    {"shader", "-o a.shader --material name=brick,normal=brick_n"},
    {"addon", "brick.png ../yard.bsp -o a.pk3"},
    {"inspect", "brick_n.png --preview p.png"},
    {"pack", "yard.pk3 -o ."},
};

}  // namespace

TEST_CASE("threads: every tool writes the same bytes on one and on many") {
  for (const Recipe& recipe : all_recipes()) CHECK(calls.contains(recipe.name));

  const Sandbox box;
  // Large enough for several bands of rows.
  constexpr int size = 768;
  box.write("fence.png", samples::fence(size));
  box.write("brick.png", samples::brick_albedo(size));
  box.write("brick_n.png", samples::brick_normals(size));
  box.write("brick_r.png", samples::brick_roughness(size));
  box.write("mask.png", samples::brick_mask(size));
  box.write("sky.hdr", samples::sunny_sky(size));
  box.write("yard.bsp", source_map(samples::courtyard(300)));
  box.write("yard.pk3", samples::yard_pack());
  box.write("figure.glb", samples::glb_of(samples::character(2000)));
  for (const auto& [tool, arguments] : calls) {
    CAPTURE(tool);
    std::vector<std::string> printed;
    for (const int threads : {1, 7}) {
      printed.push_back(
          box.must_run(fmt::format("mkdir {0}{1} && cd {0}{1} && kiln {0} {2}{3} -j {1}", tool,
                                   threads, arguments.starts_with('-') ? "" : "../", arguments))
              .out);
    }
    CHECK_FALSE(box.files(tool + "1").empty());
    CHECK(differences(box, tool + "1", tool + "7") == none);
    CHECK(printed[0] == printed[1]);
  }
}

}  // namespace kiln::test
