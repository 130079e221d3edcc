#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/project.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

Image white() { return solid_image(4, 4, {Channels::rgb}, {1, 1, 1}); }

}  // namespace

TEST_CASE("build: globs and excludes pick inputs relative to the manifest") {
  const Sandbox box;
  for (const char* name : {"p/textures/a.tga", "p/textures/e1/B.TGA", "p/textures/sky/c.tga",
                           "p/textures/d.png", "p/e.tga"}) {
    box.write(name, white());
  }
  box.write(
      "p/kiln.json",
      manifest(
          R"({"tool": "specular", "inputs": ["textures/**/*.tga", "textures/a.tga", "none/*.png"],
      "exclude": ["**/sky/*"], "output": "{dir}/{stem}_s.ktx2", "options": {"albedo-out": "d/{stem}.png"}})"));
  const Outcome outcome = box.must_run("kiln build p/kiln.json");
  const Names expected{"d/B.png", "d/a.png", "textures/a_s.ktx2", "textures/e1/B_s.ktx2"};
  CHECK(box.files("p/baked") == expected);
  CHECK(contains(outcome.err, "'none/*.png' matches no file"));
  box.must_run("cd p && kiln-build -o ../elsewhere");
  CHECK(box.files("elsewhere") == expected);
}

TEST_CASE("build: a second run does not take the first one's outputs for inputs") {
  const Sandbox box;
  box.write("a.png", white());
  box.write("kiln.json",
            manifest(R"({"tool": "texture", "inputs": ["**/*"], "options": {"to": "png"}})"));
  box.must_run("kiln build && kiln build");
  CHECK(box.files("baked") == Names{"a.png"});
}

TEST_CASE("build: inputs from outside the project are baked inside the output folder") {
  const Sandbox box;
  box.write("art/a.png", white());
  box.write("other/b.png", white());
  box.write("p/kiln.json",
            manifest(fmt::format(R"({{"tool": "texture", "inputs": ["../art/*.png", "{}"]}})",
                                 (box / "other").string())));
  box.must_run("kiln build p");
  CHECK(box.files("p/baked") == Names{"art/a.ktx2", "other/b.ktx2"});
}

TEST_CASE("build: a job's options replace the defaults key by key") {
  const Sandbox box;
  box.write("dirt.png", white());
  box.write(
      "kiln.json",
      manifest(R"(
      {"tool": "specular", "inputs": "dirt.png", "output": "plain.ktx2"},
      {"tool": "specular", "inputs": "dirt.png", "output": "own.ktx2", "options": {"rule": ["x=0"], "mips": true}},
      {"tool": "specular", "inputs": "dirt.png", "output": "reset.png", "options": {"format": null}})",
               R"("specular": {"format": "r8", "mips": false, "rule": ["*=0", "dirt=0.5"]})"));
  box.must_run("kiln build");
  CHECK(box.texture("baked/plain.ktx2").texture.levels.size() == 1);
  CHECK(texel_of(box.image("baked/plain.ktx2"), 0, 0) == std::vector{32});
  CHECK(box.texture("baked/own.ktx2").texture.levels.size() == 3);
  CHECK(texel_of(box.image("baked/own.ktx2"), 0, 0) == std::vector{64});
  CHECK(texel_of(box.image("baked/reset.png"), 0, 0) == std::vector{32});
}

TEST_CASE("build: chained jobs run in order wherever they stand and are skipped after a failure") {
  const Sandbox box;
  box.write("in/good.png", white());
  box.write("in/bad.png", "broken");
  box.write("baked/one/stale.png", white());
  box.write("kiln.json", manifest(R"(
      {"tool": "texture", "inputs": ["{out}/two"], "output": "{dir}/{stem}.dds", "options": {"role": "data"}},
      {"tool": "specular", "inputs": ["{out}/one/*.png"], "output": "two/{dir}/{stem}.png"},
      {"tool": "normal", "inputs": ["in/good.png"], "output": "n.png",
       "options": {"roughness": "{out}/one/good.png", "roughness-out": "r.png"}},
      {"tool": "specular", "inputs": ["in/*.png"], "output": "one/{stem}.png"})"));
  const Outcome outcome = box.run("kiln build --json");
  CHECK(outcome.status == 1);
  CHECK(statuses(outcome) ==
        Names{"skipped", "baked", "skipped", "baked", "baked", "failed", "baked"});
  CHECK(texel_of(box.image("baked/two/one/good.dds"), 0, 0) == std::vector{6});  // 255, 64, 6.
  CHECK(texel_of(box.image("baked/r.png"), 0, 0) == std::vector{64});
}

TEST_CASE("build: a manifest as Windows saves it just works") {
  const Sandbox box;
  for (const char* name : {"Mes Textures/Été.PNG", "Mes Textures/new/tile.png"})
    box.write(name, white());
  box.write(
      "kiln.json",
      "\xEF\xBB\xBF// comment\r\n{\"version\": 1, /* another */\r\n\"jobs\": [{\"tool\": "
      "\"texture\",\r\n"
      R"("inputs": ["mes textures\\été.png", ".\Mes Textures\new\tile.png",], "output": "out\\{stem}.dds"}]})");
  box.must_run("kiln build");
  CHECK(box.files("baked") == Names{"out/tile.dds", "out/Été.dds"});
}

TEST_CASE("build: a rule may be written with backslashes too") {
  const Sandbox box;
  box.write("tex/new/a.png", white());
  box.write(
      "kiln.json",
      manifest(R"({"tool": "specular", "inputs": "tex", "options": {"rule": "tex\new\*=0"}})"));
  CHECK(box.must_run("kiln build --json").job().at("stats").at("strength").number() == 0);
}

TEST_CASE("build: a text that is no path stays as it is written") {
  const Sandbox box;
  box.write("a.png", white());
  box.write("kiln.json", manifest(R"(
      {"tool": "addon", "inputs": "a.png", "options": {"comment": "a\nb\\c", "prefix": "x\new"}},
      {"tool": "materials", "options": {"material": [
          {"name": "a\tb", "surface": "a\tb", "tc-mods": ["x|y", "z"]}, "name=c\nd,surface=c\nd"]}})"));
  box.must_run("kiln build");
  CHECK(box.text("baked/a.pk3").ends_with("a\nb\\c"));
  CHECK(box.must_run("unzip -Z1 baked/a.pk3").out == "x/new/a.png\n");
  const Json materials =
      Json::parse(box.text("baked/materials.json")).at("maps").at(0).at("materials");
  CHECK(materials.at(0).at("name") == Json("a/tb"));
  CHECK(materials.at(0).at("surface") == Json("a\tb"));
  CHECK(materials.at(0).at("tc_mods") == Json(Json::Array{"x|y", "z"}));
  CHECK(materials.at(1).at("name") == Json("c/nd"));
  CHECK(materials.at(1).at("surface") == Json("c\nd"));
}

TEST_CASE("build: previews that would collide are named after their outputs") {
  const Sandbox box;
  for (const char* name : {"in/once.png", "in/twice.png"}) box.write(name, white());
  box.write("kiln.json", manifest(R"(
      {"tool": "fog", "output": "air/mist.ktx2"}, {"tool": "fog", "output": "air/smoke.ktx2"},
      {"tool": "brdf", "output": "table.dds", "options": {"size": 8}},
      {"tool": "texture", "inputs": "in", "output": "t/{stem}.ktx2"},
      {"tool": "texture", "inputs": "in/twice.png", "output": "t/twice.dds"})",
                                  R"("fog": {"size": 8})"));
  box.must_run("kiln build --preview 'look/{tool}/{dir}/{stem}.png'");
  CHECK(box.files("baked/look") == Names{"brdf/brdf.png", "fog/air/mist.png", "fog/air/smoke.png",
                                         "texture/in/once.png", "texture/t/twice.dds.png",
                                         "texture/t/twice.ktx2.png"});
  box.write("kiln.json", manifest(R"({"tool": "fog"}, {"tool": "brdf"}, {"tool": "fog"})"));
  CHECK(contains(box.run("kiln build").err, "job 1 (fog) and job 3 (fog) would both write"));
}

TEST_CASE("build: whatever a name holds, Make and Ninja come to rest or Kiln has warned") {
  const Sandbox box;
  const std::string name = GENERATE("art (old)/a.png", "R&/a.png", "it's/a.png", "a/b (1)",
                                    "a/<^`>.png", "a/\"q\"?.png", "a/{b}+!@,~[c].png");
  const std::string folder = Path(name).parent_path();
  box.write("a.png", white());
  box.write(Path("in") / name, box.bytes("a.png"));
  box.write("kiln.json",
            manifest(fmt::format(R"({{"tool": "texture", "inputs": {}, "output": "x.dds"}})",
                                 Json("in/**/" + Path(name).filename().string()).dump())));
  const std::string bake = "kiln build --depfile baked/d && touch baked/x.dds";
  box.write("Makefile", "baked/x.dds:\n\t" + bake + "\n-include baked/d\n");
  box.write("build.ninja",
            "rule bake\n  command = " + bake + "\n  depfile = baked/d\nbuild baked/x.dds: bake\n");
  const std::string said = box.must_run("find . -exec touch -d yesterday {} + && ninja").out;
  CAPTURE(name, said);
  CHECK((box.run("make -q").status == 0) == !contains(said, "Make cannot"));
  CHECK(contains(said, "Make cannot") == name.ends_with(')'));
  const bool rests = contains(box.run("ninja -n").out, "no work");
  CHECK((rests || contains(said, "Ninja")));
  if (!contains(said, "before 1.13")) CHECK(rests == !contains(said, "Ninja cannot"));
  std::filesystem::last_write_time(
      box / "in" / folder, std::filesystem::file_time_type::clock::now() + std::chrono::hours(1));
  CHECK(box.run("make -q").status != 0);
}

TEST_CASE("build: a wrong manifest is refused whole with status 2") {
  const Sandbox box;
  box.write("a.png", white());
  const auto after_good_job = [](const std::string& job) {
    return manifest(R"({"tool": "texture", "inputs": ["a.png"]}, )" + job);
  };
  const auto with_options = [&](const std::string& options) {
    return after_good_job(
        R"({"tool": "specular", "inputs": ["a.png"], "output": "s.dds", "options": {)" + options +
        "}}");
  };
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "line 1"},
      {"{\"version\": 1,\n\"jobs\": [}", "line 2"},
      {"[]", "expected an object"},
      {R"({"jobs": []})", "'version' is missing"},
      {R"({"version": 2, "later": 1})", "reads version 1"},
      {R"({"version": "1"})", "version: expected a number"},
      {after_good_job(R"({"tool": "build"})"), "unknown tool 'build'; expected texture, "},
      {after_good_job(R"({"tool": "normal", "format": "bc5"})"), "'format' belongs inside"},
      {R"({"version": 1, "job": []})", "did you mean 'jobs'"},
      {manifest("", R"("textures": {})"), "did you mean 'texture'"},
      {manifest("", R"("normal": {"grean": 1})"), "did you mean 'green'"},
      {after_good_job(R"({"tool": "normals", "inputs": []})"),
       "job 2: unknown tool 'normals'; did you mean 'normal'"},
      {after_good_job(R"({"tool": "normal", "input": []})"), "did you mean 'inputs'"},
      {after_good_job(R"({"tool": "normal", "inputs": "none/*", "output": "{stme}.dds"})"),
       "'{stem}'"},
      {after_good_job(R"({"tool": "normal"})"), "'inputs' is missing"},
      {with_options(R"("no-mips": true)"), "did you mean 'mips'"},
      {with_options(R"("qqqqqq": 1)"), "'qqqqqq'; 'kiln specular --help' lists them"},
      {manifest("", R"("texture": {"qqqqqq": 1})"), "'kiln texture --help' lists them"},
      {with_options(R"("mips": "no")"), "mips: expected true or false"},
      {with_options(R"("gloss": 7)"), "gloss: expected a number from 0 to 1"},
      {with_options(R"("zstd": true)"), "job 2 (specular): --zstd needs"},
      {after_good_job(R"({"tool": "normal", "inputs": ["a.png"]})"), "would both write"},
      {after_good_job(R"({"tool": "normal", "inputs": ["{out}/b.png"]})"), "no job writes"},
      {manifest(R"({"tool": "texture", "inputs": ["{out}/x.png"], "output": "y.png"},
                   {"tool": "texture", "inputs": ["{out}/y.png"], "output": "x.png"})"),
       "cycle"},
      {after_good_job(R"({"tool": "texture", "inputs": ["{out}/*.ktx2"], "output": "{stem}1.dds"},
                         {"tool": "texture", "inputs": ["{out}/*.dds"], "output": "{stem}2.ktx2"})"),
       "cycle"},
  };
  for (const auto& each : cases) {
    box.write("kiln.json", each.first);
    const Outcome outcome = box.run("kiln build kiln.json");
    CAPTURE(each.first, outcome.err);
    CHECK(outcome.status == 2);
    CHECK(contains(outcome.err, each.second));
  }
  CHECK(box.run("kiln build missing.json").status == 2);
  CHECK(box.files() == Names{"a.png", "kiln.json"});
}

TEST_CASE("build: the depfile names the manifest and the folders that were searched") {
  const Sandbox box;
  box.write("in/a.png", white());
  box.write("kiln.json",
            manifest(R"({"tool": "texture", "inputs": ["in/*.png"], "output": "{stem}.png"},
                                     {"tool": "texture", "inputs": ["{out}/a.png"]})"));
  box.must_run("kiln build --depfile deps.d");
  CHECK(box.text("deps.d") ==
        "baked/a.png \\\n  baked/a.ktx2: \\\n  in \\\n  in/a.png \\\n  "
        "kiln.json\nin:\nin/a.png:\nkiln.json:\n");
}

TEST_CASE("build: Make sees a name with brackets, and a folder that is yet to be made") {
  const Sandbox box;
  for (const char* name : {"art/in/a[1].png", "art/in/a1.png"}) box.write(name, white());
  box.write(
      "kiln.json",
      manifest(
          R"({"tool": "texture", "inputs": ["art/in/a[1].png", "art/new/*"], "output": "{stem}.dds"})"));
  box.write("Makefile", "-include deps.d\nbaked/%.dds:\n\tfalse\n");
  const std::string change = GENERATE("touch art/in/a[[]*", "mkdir art/new");
  box.must_run(
      "kiln build --depfile deps.d && find art kiln.json -exec touch -d '1 hour ago' {} +");
  box.must_run("touch -d '1 minute ago' baked/*.dds && make -q baked/*.dds");
  CHECK(box.run(change + " && make -q baked/*.dds").status == 1);
}

TEST_CASE("build: every real texture becomes KTX2 and DDS") {
  REQUIRE_CORPUS();
  const Sandbox box;
  std::filesystem::create_directory_symlink(corpus() / "textures", box / "textures");
  box.write("kiln.json", manifest(R"(
      {"tool": "texture", "inputs": ["textures"], "output": "{dir}/{stem}.{ext}.ktx2", "options": {"zstd": true}},
      {"tool": "texture", "inputs": ["textures"], "output": "{dir}/{stem}.{ext}.dds", "options": {"format": "bc3"}})"));
  box.must_run("kiln build");
  size_t images = 0;
  for (const Path& file : corpus_files("textures")) {
    if (extension_of(file) == "txt" || extension_of(file) == "tsv") continue;
    CAPTURE(file);
    ++images;
    const Image source = load_image(file);
    const std::string baked = Path("baked") / file.lexically_relative(corpus());
    CHECK(max_difference(box.image(baked + ".ktx2"), source) <=
          (source.layout().sample == Sample::u8 ? 0 : 0.5 / 255));
    CHECK(box.image(baked + ".dds").texel_count() == source.texel_count());
  }
  CHECK(box.files("baked").size() == 2 * images);
}

}  // namespace kiln::test
