#include "kiln/pipelines/recipes/recipes.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/manual.hpp"
#include "kiln/tests/support/sandbox.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

using Names = std::vector<std::string>;

Image some_image() { return noise_image(16, 8, {Channels::rgb}); }

}  // namespace

TEST_CASE("command line: every tool has its command and help that names all its options") {
  const Sandbox box;
  for (const Recipe& recipe : all_recipes()) {
    const std::string help = box.must_run(fmt::format("kiln-{} --help", recipe.name)).out;
    CHECK(box.must_run(fmt::format("kiln {} --help", recipe.name)).out == help);
    CHECK(contains(help, "Examples:\n  kiln-"));
    CHECK(contains(box.must_run("kiln --help").out, recipe.summary));
    const std::string manual = manual_of(recipe.name);
    std::string shared = page_text("docs/images.md");
    if (recipe.name == "pack") shared += page_text("docs/scenes.md");
    for (const OptionSpec* option : recipe.options) {
      CAPTURE(recipe.name, option->name);
      CHECK(contains(help, option->name));
      CHECK(contains(manual + shared, option->name));
    }
  }
  // A field that is named like --to has nothing to do with extensions.
  CHECK(contains(box.must_run("kiln texture --help").out, "The channel to replace.\n"));
  CHECK(box.must_run("kiln --version").out == box.must_run("kiln-build --version").out);
}

TEST_CASE("command line: a folder keeps its tree and names stay as they are") {
  const Sandbox box;
  for (const char* name :
       {"in/a b.png", "in/Été/X.TGA", "in/{stem} [1].v2.png", "in/.hidden.png", "-dash.png"}) {
    box.write(name, some_image());
  }
  box.write("in/notes.txt", "no image");
  std::filesystem::create_directory_symlink("..", box / "in/Été/loop");
  const Names expected{"-dash.dds", "a b.dds", "{stem} [1].v2.dds", "Été/X.dds"};
  for (int run = 0; run < 2; ++run) {
    box.must_run("kiln texture in -o in/out --to dds -- -dash.png");
    CHECK(box.files("in/out") == expected);
  }
}

TEST_CASE("command line: a glob that the shell left alone is explained") {
  const Sandbox box;
  box.write("a.png", some_image());
  CHECK(contains(box.run("kiln texture '*.png' -o out").err, "expand globs"));
}

TEST_CASE("command line: {base} is the stem without its last suffix") {
  const Sandbox box;
  for (const char* name : {"old_wall_ao.png", "floor.png", "_x.png", "a_b/c.d_e.png"}) {
    box.write(Path("in") / name, some_image());
  }
  box.must_run("kiln texture in -o 'out/{dir}/{base}.dds' --preview 'out/{base}_look.png'");
  CHECK(box.files("out") == Names{"_x.dds", "_x_look.png", "a_b/c.d.dds", "c.d_look.png",
                                  "floor.dds", "floor_look.png", "old_wall.dds",
                                  "old_wall_look.png"});

  box.write("in/old_wall_normal.png", some_image());
  CHECK(box.run("kiln texture in -o 'again/{base}.dds'").status == 2);
}

TEST_CASE("command line: placeholders name the outputs of a batch") {
  const Sandbox box;
  box.write("in/a.png", some_image());
  box.write("in/sub/a.tga", some_image());
  box.must_run("kiln specular in -o 'out/{stem}_{ext}.png' --preview '{dir}/{stem}_look.png'");
  CHECK(box.files() == Names{"a_look.png", "in/a.png", "in/sub/a.tga", "out/a_png.png",
                             "out/a_tga.png", "sub/a_look.png"});
}

TEST_CASE("command line: what cannot work is refused before any work with status 2") {
  const Sandbox box;
  for (const char* name : {"a.png", "a.tga", "b.png", "B.tga"}) box.write(name, some_image());
  std::filesystem::create_directory_symlink(".", box / "here");
  const Names before = box.files();
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "name a tool"},
      {"textur a.png", "did you mean 'texture'"},
      {"texture a.png -o x.ktx2 --fromat bc1", "did you mean '--format'"},
      {"texture a.png -o x.ktx2 --no-mip", "did you mean '--no-mips'"},
      {"texture a.png -o x.ktx2 --role colour", "did you mean 'color'"},
      {"texture a.png -o x.ktx2 --alpha-test 2", "0.001 to 1"},
      {"texture a.png -o x.ktx2 --max-size 1.5", "whole number"},
      {"specular a.png -o x.png --scale nan", "--scale"},
      {"specular a.png -o x.png --rule dirt", "GLOB=STRENGTH"},
      {"texture a.png -o x.ktx2 --format", "--format"},
      {"texture a.png", "-o"},
      {"texture -o out", "input"},
      {"texture a.png -o x.dds --format astc4x4", "cannot hold"},
      {"texture a.png -o x.dds --zstd", "needs a ktx2"},
      {"texture a.png -o x.png --format bc1", "needs a ktx2"},
      {"env a.png -o x.ktx2 --irradiance i.png --irradiance-format rgba8",
       "--irradiance-format rgba8 needs"},
      {"texture a.png -o x.png --mips", "needs a ktx2"},
      {"texture a.png -o x.png --to dds", "contradicts"},
      {"texture a.png -o out --to gif", "ktx2"},
      {"texture a.png -o x.png --preview p.jpg", "png"},
      {"normal a.png -o x.dds --packing ag --format bc1", "needs alpha"},
      {"normal a.png -o x.dds --roughness b.png", "--roughness-out"},
      {"texture a.png b.png -o x.ktx2", "one file"},
      {"texture a.png b.png -o out --preview p.png", "{stem}"},
      {"texture a.png -o '{stme}.dds'", "did you mean '{stem}'"},
      {"texture a.png a.tga -o out", "would both write"},
      {"texture b.png B.tga -o out", "letter case"},
      {"texture a.png -o x.png --preview x.png", "both named"},
      {"texture a.png -o here/a.png", "replace an input"},
      {"texture a.png -o x.png --depfile a.png", "replace an input"},
      {"normal a.png -o x.dds --roughness b.png --roughness-out b.png", "replace an input"},
  };
  for (const auto& each : cases) {
    const Outcome outcome = box.run("kiln " + each.first);
    CAPTURE(each.first, outcome.err);
    CHECK(outcome.status == 2);
    CHECK(contains(outcome.err, each.second));
    CHECK(outcome.out.empty());
  }
  CHECK(box.files() == before);
}

TEST_CASE("command line: bad files fail alone and leave older outputs intact") {
  const Sandbox box;
  box.write("good.png", some_image());
  box.write("whole.dds", some_image());
  box.write("cut.dds", ByteView(box.bytes("whole.dds")).first(300));
  box.write("empty.png", "");
  box.write("text.png", "This is not an image, whatever its name says.");
  box.write("huge.tga", Bytes{0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 255, 255, 255, 255, 32, 8});
  box.write("out/cut.ktx2", "older");
  const Outcome outcome = box.run(
      "kiln texture missing.png cut.dds empty.png text.png huge.tga good.png -o out --json "
      "--depfile d");
  CHECK(outcome.status == 1);
  const std::vector<std::pair<std::string, std::string>> failures{
      {"io", "missing.png: no such file"},
      {"invalid", "cut.dds: the DDS file is truncated"},
      {"invalid", "empty.png: the file is empty"},
      {"unsupported", "text.png: this is no image"},
      {"limit", "huge.tga: an image of 65535x65535"}};
  for (size_t i = 0; i < failures.size(); ++i) {
    const Json job = outcome.job(i);
    CHECK(job.at("status").string() == "failed");
    CHECK(job.at("outputs").array().empty());
    CHECK(job.at("error").at("kind").string() == failures[i].first);
    CHECK(job.at("error").at("message").string().starts_with(failures[i].second));
    CHECK(contains(outcome.err, failures[i].second));
  }
  CHECK(box.files("out") == Names{"cut.ktx2", "good.ktx2"});
  CHECK(box.text("out/cut.ktx2") == "older");
  CHECK_FALSE(std::filesystem::exists(box / "d"));
}

TEST_CASE("command line: when the disk takes no more the job leaves no trace") {
  const Sandbox box;
  box.write("large.png", noise_image(128, 128, {Channels::rgb}));
  box.write("small.png", some_image());
  box.write("out/large.png", "older");
  // The specular map fits under the limit, and the albedo that follows it does not.
  const Outcome outcome = box.run(
      "ulimit -f 64; kiln specular large.png small.png -o out --to png --albedo-out "
      "'out/{stem}_d.ktx2'");
  CHECK(outcome.status == 1);
  CHECK(contains(outcome.err, "out/large_d.ktx2: cannot be written: File too large"));
  CHECK(box.files("out") == Names{"large.png", "small.png", "small_d.ktx2"});
  CHECK(box.text("out/large.png") == "older");
}

TEST_CASE("command line: a kill leaves no temporary file") {
  const Sandbox box;
  box.write("a.tga", noise_image(2048, 2048, {}));
  const Outcome outcome = box.run(
      "kiln texture a.tga -o a.ktx2 --format astc4x4 -j 1 & "
      "while kill -0 $! && ! ls -a | grep -q tmp; do sleep 0.01; done; kill $!; wait $!");
  CHECK(outcome.status == 128 + 15);
  CHECK(box.files() == Names{"a.tga"});
}

TEST_CASE("command line: the report has its fields and standard output nothing else") {
  const Sandbox box;
  box.write("a.png", some_image());
  const Outcome outcome = box.must_run("kiln texture a.png -o x.ktx2 --preview p.png --json -v");
  Json job = outcome.job();
  CHECK(job.at("seconds").number() >= 0);
  job["seconds"] = 0;
  CHECK(job.dump() ==
        R"({"tool":"texture","status":"baked","reason":"it had no record",)"
        R"("inputs":["a.png"],"outputs":["x.ktx2","p.png"],)"
        R"("warnings":[],"error":null,"stats":{"width":16,"height":8,"levels":5},"seconds":0})");
  CHECK(Json::parse(outcome.out).at("version").integer() == 1);
  CHECK(contains(outcome.err, "baked x.ktx2"));
  CHECK(box.files() == Names{"a.png", "p.png", "x.ktx2"});
  CHECK(box.must_run("kiln texture a.png -o x.ktx2 --format bc4 -q -j 3").err.empty());
  CHECK(contains(box.must_run("kiln texture a.png -o x.ktx2 --format bc4").err, "warning"));
}

TEST_CASE("command line: the progress bar shows only on a terminal") {
  const Sandbox box;
  box.write("a.png", some_image());
  box.write("b.png", some_image());
  CHECK(contains(
      box.must_run("TERM=xterm script -qec 'kiln texture a.png b.png -o out' /dev/null").out,
      "...] 0/2"));
  CHECK_FALSE(contains(box.must_run("TERM=xterm kiln texture a.png b.png -o out").err, "\r"));
}

TEST_CASE("command line: Make and Ninja follow the depfile whatever the names") {
  const Sandbox box;
  const std::string name = GENERATE("a b#c$d:é.png", "100%=$(shell touch ran).png");
  box.write("n.png", some_image());
  box.write("in/" + name, some_image());
  const std::string bake =
      "kiln normal n.png -o n.ktx2 -q --roughness in/* --roughness-out r.ktx2 --depfile n.d && "
      "touch n.ktx2";
  box.write("Makefile", "n.ktx2:\n\t" + bake + "\n-include n.d\n");
  box.write("build.ninja",
            "rule bake\n  command = " + bake + "\n  depfile = n.d\nbuild n.ktx2: bake\n");
  box.must_run("touch -d yesterday n.png in/* && ninja");
  CHECK(box.run("make -q n.ktx2").status == 0);
  // Ninja has no way to spell '=' that Make also takes, so there it rebuilds every time.
  CHECK(contains(box.must_run("ninja -n").out, "no work") == !contains(name, "="));
  box.must_run("touch -d tomorrow in/*");
  CHECK(box.run("make -q n.ktx2").status == 1);
  CHECK_FALSE(contains(box.must_run("ninja -n").out, "no work"));
  CHECK_FALSE(std::filesystem::exists(box / "ran"));
}

TEST_CASE("command line: a name that would become a command is kept out of the depfile") {
  const Sandbox box;
  box.write("a;touch ran.png", some_image());
  const Outcome outcome = box.run("kiln texture a* -o x.ktx2 --depfile x.d");
  CHECK(outcome.status == 1);
  CHECK(contains(outcome.err, "rename the file"));
  CHECK_FALSE(std::filesystem::exists(box / "x.d"));
}

}  // namespace kiln::test
