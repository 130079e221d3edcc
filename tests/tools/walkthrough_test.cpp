// Follows the manual's walk-throughs with an installed Kiln. On their pages:
// - A fenced block after a line that ends in "as `NAME`:" is saved under that name.
// - Any other `sh` block is run, and must succeed.
// - A `text` block holds lines that the last `sh` block must have printed. "..." is any text.
#include <regex>

#include "kiln/core/text.hpp"
#include "kiln/tests/support/project.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

struct Block {
  std::string introduction;  ///< The line of text just before it, if any.
  std::string language;
  std::string text;
};

std::vector<Block> fenced_blocks(std::string_view page) {
  std::vector<Block> blocks;
  std::string_view introduction;
  bool is_inside = false;
  for (const std::string_view line : split(page, '\n')) {
    if (line.starts_with("```")) {
      is_inside = !is_inside;
      if (is_inside) blocks.push_back({std::string(introduction), std::string(line.substr(3))});
      introduction = {};
    } else if (is_inside) {
      blocks.back().text.append(line).push_back('\n');
    } else if (!line.empty()) {
      introduction = line;
    }
  }
  return blocks;
}

/// Runs of spaces count as one, and the order of the lines is free, since jobs run side by side.
bool has_line(const std::string& printed, std::string_view line) {
  std::string pattern = std::regex_replace(std::string(line), std::regex(R"([^\w\s])"), R"(\$&)");
  pattern = std::regex_replace(pattern, std::regex(R"(\\\.\\\.\\\.)"), ".*");
  const std::regex wanted(" *" + std::regex_replace(pattern, std::regex(" +"), " +") + " *");
  return std::ranges::any_of(split(printed, '\n'), [&](std::string_view each) {
    return std::regex_match(each.begin(), each.end(), wanted);
  });
}

/// Into ../prefix. Naming the component spares the user's install_manifest.txt.
void install(const Sandbox& box) {
  box.must_run(fmt::format("cmake --install '{}/..' --prefix ../prefix --component Unspecified",
                           bin_dir().string()));
}

void follow(const Sandbox& box, const std::string& page) {
  install(box);
  const std::regex saved_as("as `([^`]+)`:$");
  std::string printed;
  int checked = 0;
  for (const Block& block : fenced_blocks(box.text("../prefix/share/doc/kiln/docs/" + page))) {
    CAPTURE(block.text);
    if (std::smatch name; std::regex_search(block.introduction, name, saved_as)) {
      box.write(name.str(1), block.text);
    } else if (block.language == "sh") {
      const Outcome outcome = box.must_run(
          "set -e; PATH=$PWD/../prefix/bin:$PATH; DEMO=../prefix/share/kiln/demo\n" + block.text);
      printed = outcome.out + outcome.err;
    } else {
      REQUIRE(block.language == "text");
      for (const std::string_view line : split(block.text, '\n')) {
        if (line.empty()) continue;
        CAPTURE(line, printed);
        CHECK(has_line(printed, line));
        ++checked;
      }
    }
  }
  CHECK(checked > 0);
}

}  // namespace

TEST_CASE("walk-through: an art folder for three platforms, in CMake and CI") {
  const Sandbox box;
  follow(box, "walkthrough-art.md");
  for (const auto& [platform, format] :
       {std::pair("pc", "bc7"), {"phone", "astc4x4"}, {"web", "uastc"}}) {
    const Outcome facts =
        box.must_run(fmt::format("kiln inspect baked/{}/textures/brick.ktx2 --json", platform));
    CHECK(facts.job().at("stats").at("format").string() == format);
  }
  CHECK(differences(box, "baked/pc", "shipped/share/game") == none);
  CHECK(contains(box.text("kiln.xml"), "<testcase"));
  CHECK(contains(box.text("kiln.html"), "brick.png"));
}

TEST_CASE("walk-through: a character with its clips, to levels of detail and a crowd") {
  const Sandbox box;
  follow(box, "walkthrough-character.md");
  for (const std::string name : {"hero.glb", "hero_mrm.glb", "hero_far.glb"}) {
    CAPTURE(name);
    CHECK((box.bytes("out/" + name) == box.bytes("baked/" + name)));
  }
  CHECK(box.bytes("out/hero.glb").size() < box.bytes("hero/hero.glb").size() / 2);
}

TEST_CASE("walk-through: a map pack, to a scene") {
  const Sandbox box;
  follow(box, "walkthrough-map.md");
  CHECK(contains(box.text("engine/cloister/cloister.glb"), "MOZ_lightmap"));
  CHECK_FALSE(contains(box.text("scenes/cloister/cloister.glb"), "MOZ_lightmap"));
  CHECK(box.bytes("site/cloister/cloister.glb").size() <
        box.bytes("scenes/cloister/cloister.glb").size() / 2);
}

TEST_CASE("manual: once it is installed, every link leads to a file") {
  const Sandbox box;
  install(box);
  const Path folder = "../prefix/share/doc/kiln";
  const std::regex link(R"(\]\(([^)#:]+)[#)])");
  int links = 0;
  for (const Path page : box.files(folder)) {
    if (page.extension() != ".md") continue;
    const std::string text = box.text(folder / page);
    for (std::sregex_iterator at(text.begin(), text.end(), link), end; at != end; ++at, ++links) {
      CAPTURE(page, at->str(1));
      CHECK(exists(box / folder / page.parent_path() / at->str(1)));
    }
  }
  CHECK(links > 100);
}

}  // namespace kiln::test
