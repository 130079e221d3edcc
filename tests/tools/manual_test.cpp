#include <regex>

#include "kiln/core/text.hpp"
#include "kiln/formats/archives/archive_source.hpp"
#include "kiln/pipelines/recipes/recipes.hpp"
#include "kiln/tests/samples/archives.hpp"
#include "kiln/tests/samples/legacy_textures.hpp"
#include "kiln/tests/samples/meshes.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/manual.hpp"
#include "kiln/tests/support/project.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

/// The commands that stand before the page's first section.
Names opening_examples(std::string_view text) {
  Names commands;
  for (const std::string_view line : split(text, '\n')) {
    if (line.starts_with("## ")) break;
    if (line.starts_with("    kiln")) commands.emplace_back(line);
  }
  return commands;
}

/// The files that the examples name.
void furnish(const Sandbox& box) {
  box.must_run(fmt::format("cp -r '{}' demo", (source_dir() / "testdata/demo").string()));
  for (const std::string name : {"body", "boots", "clogs"}) {
    box.write(name + ".glb", samples::glb_of(samples::character(600, {name})));
  }
  box.write("knight.glb", samples::glb_of(samples::character(600)));
  box.write("rock.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  box.write("leaves.tga", box.image("demo/cutouts/fence.png"));
  box.write("old/base.shader",
            "textures/base/grate\n{\n{\nmap textures/base/grate\n}\n{\nmap $lightmap\nblendFunc "
            "filter\n}\n}\n");
  const Bytes pack = box.bytes("demo/packs/yard.pk3");
  box.write("download.zip", samples::zip_archive({{"pack.pk3", pack}}));
  const samples::Members wall{{"textures/base/wall.tga", box.bytes("leaves.tga")}};
  box.write("pak0.pk3", samples::zip_archive(wall));
  box.write("pak0.pak", samples::pak_archive(wall));
  const Bytes mip = samples::mip_texture("WALL", 8, Bytes(64), samples::color_table(0));
  box.write("halflife.wad", samples::wad_archive({{"WALL.mip", mip}}, 3));
  const std::vector<std::pair<std::string, Names>> copies{
      {"demo/textures/brick.png",
       {"wall.png", "shirt.png", "height.png", "textures/a.png", "mymod/a.png", "px.png", "nx.png",
        "py.png", "ny.png", "pz.png", "nz.png"}},
      {"demo/textures/brick_n.png", {"wall_n.png"}},
      {"demo/textures/brick_r.png", {"wall_r.png"}},
      {"demo/masks/brick_face.png", {"shirt_cloth.png", "shirt_face.png"}},
      {"demo/palette.json", {"palette.json"}},
      {"demo/skies/noon.hdr", {"sky.hdr", "skies/sky.hdr"}},
      {"demo/maps/courtyard.bsp", {"de_dust2.bsp", "maps/a.bsp"}},
      {"demo/packs/yard.pk3", {"mymap.pk3", "downloads/yard.pk3"}},
      {"demo/packs/yard.pk3/maps/yard.bsp", {"q3dm1.bsp"}},
      {"pak0.pk3", {"baseq3/pak0.pk3", "baseoa/pak0.pk3"}},
      {"knight.glb", {"fox.glb"}},
      {"old/base.shader", {"scripts/base.shader"}}};
  for (const auto& [source, names] : copies) {
    for (const std::string& name : names) box.write(name, box.bytes(source));
  }
}

}  // namespace

TEST_CASE("manual: the examples that open each tool's page work") {
  Names topics{"archives", "compression", "pack", "scenes"};
  for (const Recipe& recipe : all_recipes()) topics.emplace_back(recipe.name);
  std::vector<std::pair<std::string, std::string>> pages{{"README", page_text("README.md")}};
  for (const std::string& topic : topics) pages.emplace_back(topic, manual_of(topic));
  const Sandbox box;
  furnish(box);
  for (const auto& page : pages) {
    const Names commands = opening_examples(page.second);
    CAPTURE(page.first);
    CHECK_FALSE(commands.empty());
    box.must_run("rm -rf ../copy && cp -r . ../copy");
    for (const std::string& command : commands) {
      const Outcome outcome = box.run("cd ../copy &&" + command);
      CAPTURE(command, outcome.err);
      CHECK(outcome.status == 0);
    }
  }
}

TEST_CASE("manual: every link leads to a file, and to a heading in it") {
  std::vector<Path> pages{"README.md"};
  for (const FileSource::Entry& entry : disk().list(source_dir() / "docs")) {
    if (!entry.is_folder) pages.push_back(Path("docs") / entry.name);
  }
  const std::regex link(R"(\]\(([^)#:]*)(#([^)]*))?\))");
  for (const Path& page : pages) {
    const std::string text = page_text(page);
    for (std::sregex_iterator at(text.begin(), text.end(), link), end; at != end; ++at) {
      CAPTURE(page, at->str());
      const Path target = at->length(1) == 0 ? page : page.parent_path() / at->str(1);
      REQUIRE(disk().exists(source_dir() / target));
      if (at->length(3) == 0) continue;
      std::string folded = fold_case(page_text(target));
      std::ranges::replace(folded, ' ', '-');
      std::erase_if(folded, [](char letter) { return contains("'`,.:", {&letter, 1}); });
      CHECK(contains(folded, "#-" + at->str(3) + '\n'));
    }
  }
}

}  // namespace kiln::test
