#include <thread>

#include "kiln/core/text.hpp"
#include "kiln/formats/os/descriptor.hpp"
#include "kiln/formats/os/subprocess.hpp"
#include "kiln/tests/samples/archives.hpp"
#include "kiln/tests/support/project.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view deep_art_job = R"({"tool": "texture", "inputs": ["art/**/*.tga"]})";

bool soon(const std::function<bool()>& holds) {
  const auto end = std::chrono::steady_clock::now() + 20s;
  while (!holds()) {
    if (std::chrono::steady_clock::now() > end) return false;
    std::this_thread::sleep_for(5ms);
  }
  return true;
}

/// `kiln build --watch`, running in a sandbox.
class Watch {
 public:
  explicit Watch(const Sandbox& box, const std::string& options = "")
      : box_(box),
        process_({"env", "--default-signal", "--unset=KILN_CACHE", "--chdir", box / ".", "sh", "-c",
                  "echo $$ >../pid; exec \"$0\" --watch " + options, bin_dir() / "kiln-build"},
                 box / "../watch.out", box / "../watch.err") {}
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch() { process_.stop(); }

  std::string messages() const {
    return std::string(text_of(Descriptor(box_ / "../watch.err").read_rest()));
  }

  int count(std::string_view text) const {
    const std::string all = messages();
    int found = 0;
    for (size_t at = all.find(text); at != std::string::npos; at = all.find(text, at + 1)) ++found;
    return found;
  }

  int builds() const { return count("waiting for changes"); }
  bool has_built(int times = 1) const {
    return soon([&] { return builds() >= times; });
  }
  bool says(std::string_view text) const {
    return soon([&] { return count(text) > 0; });
  }

  /// Runs the command. The outputs must then become those of a fresh build, and not as they were.
  void follows(const std::string& command) const {
    box_.must_run(
        "rm -rf ../before ../fresh; mkdir ../before ../fresh; cp -r baked/* ../before || true");
    box_.must_run(command);
    box_.must_run("kiln build -o ../fresh");
    const bool has_followed = soon([&] {
      return box_.run("diff -r -x .kiln baked ../fresh").status == 0 &&
             messages().ends_with("waiting for changes\n");
    });
    CAPTURE(command, messages());
    REQUIRE(has_followed);
    CHECK(differences(box_, "../before", "../fresh") != none);
  }

  /// Whether there comes a time in which it is not once woken.
  bool sleeps() const {
    const auto switches = [&] { return box_.must_run("grep ctxt /proc/$(cat ../pid)/status").out; };
    return soon([&] {
      const std::string before = switches();
      std::this_thread::sleep_for(400ms);
      return switches() == before;
    });
  }

  bool ends() { return process_.await_end(20s); }

 private:
  const Sandbox& box_;
  Subprocess process_;
};

void furnish_watched(const Sandbox& box, std::string_view jobs = deep_art_job) {
  box.write("kiln.json", manifest(jobs));
  box.write("art/wall.tga", tile(0));
  for (int i = 1; i < 9; ++i)
    box.write(fmt::format("../{}.tga", i), tile(0.1F * static_cast<float>(i)));
}

}  // namespace

TEST_CASE("watch: saves, renames, new folders and deletions are followed") {
  const Sandbox box;
  furnish_watched(box);
  const Watch watch(box);
  REQUIRE(watch.has_built());
  watch.follows("cp ../1.tga art/wall.tga");
  CHECK(watch.says("'art/wall.tga' has changed"));
  watch.follows("cp ../2.tga art/.save && mv art/.save art/wall.tga");
  watch.follows("mv art/wall.tga art/wall.tga~ && cp ../3.tga art/wall.tga");
  watch.follows("mkdir -p art/a/b && cp ../4.tga art/a/b/new.tga");
  watch.follows("cp ../5.tga art/a/b/new.tga");
  watch.follows("mv art/a art/c");
  watch.follows("cp ../6.tga art/c/b/new.tga");
  watch.follows("rm -r art/c");
  watch.follows("mv art ../old && mkdir art && cp ../7.tga art/wall.tga");
  watch.follows("cp ../8.tga art/wall.tga");
  watch.follows("rm -r art");
  watch.follows("mv ../old Art");
}

TEST_CASE("watch: side files, links, archives and chains are followed") {
  const Sandbox box;
  furnish_watched(box, R"({"tool": "model", "inputs": ["shape.gltf"]},
      {"tool": "texture", "inputs": ["art/wall.tga"], "output": "first.png",
       "options": {"channel": ["to=r,file=masks/red/wall.tga,default=1"]}},
      {"tool": "texture", "inputs": ["{out}/first.png", "link.tga", "old.zip/*.tga"]})");
  box.write("shape.gltf", triangle_gltf("data/shape.bin"));
  box.write("data/shape.bin", triangle_buffer(1));
  box.write("../wide.bin", triangle_buffer(2));
  box.write("old.zip", samples::zip_archive({{"a.tga", box.bytes("../1.tga")}}));
  box.write("../new.zip", samples::zip_archive({{"b.tga", box.bytes("../2.tga")}}));
  box.must_run("mkdir ../far && cp ../1.tga ../far && ln -s ../far/1.tga link.tga");
  const Watch watch(box);
  REQUIRE(watch.has_built());
  watch.follows("cp ../wide.bin data/shape.bin");
  box.must_run("mkdir -p Masks/red");
  REQUIRE(watch.says("'Masks' has changed"));
  watch.follows("cp ../3.tga Masks/red/WALL.tga");
  watch.follows("cp ../4.tga ../far/1.tga");
  watch.follows("ln -sf ../5.tga link.tga");
  watch.follows("cp ../6.tga ../5.tga");
  watch.follows("cp ../new.zip old.zip");
}

TEST_CASE("watch: what is broken gets a message, and the next save mends it") {
  const Sandbox box;
  furnish_watched(box);
  box.must_run("mv kiln.json ../whole.json && head -c 30 ../whole.json >kiln.json");
  const Watch watch(box);
  CHECK(watch.says("error: kiln.json"));
  watch.follows("cp ../whole.json kiln.json");

  const Bytes good = box.bytes("baked/art/wall.ktx2");
  box.must_run("head -c 40 ../1.tga >art/wall.tga");
  CHECK(watch.says("error: art/wall.tga"));
  CHECK(box.bytes("baked/art/wall.ktx2") == good);
  watch.follows("cp ../1.tga art/wall.tga");

  box.must_run("rm kiln.json");
  CHECK(watch.says("kiln.json: no such file"));
  box.write("../more.json", manifest(R"({"tool": "texture", "inputs": ["art", "late/one.tga"]})"));
  box.must_run("cp ../2.tga art/wall.png && cp ../more.json kiln.json");
  CHECK(watch.says("would both write"));
  box.must_run("rm art/wall.png");
  CHECK(watch.says("late/one.tga: no such file"));
  watch.follows("mkdir late && cp ../3.tga late/one.tga");
}

TEST_CASE("watch: a pack that made the first build be refused can be mended in place") {
  const Sandbox box;
  furnish_watched(box,
                  R"({"tool": "pack", "inputs": ["packs/*.pk3"], "options": {"target": "gltf"}})");
  for (const std::string name : {"packs/a.pk3", "packs/b.pk3"}) {
    box.write(name, samples::zip_archive({{"readme.txt", Bytes(1)}}));
  }
  const Watch watch(box);
  REQUIRE(watch.has_built());
  CHECK(watch.count("error: kiln.json") == 1);
  box.must_run(fmt::format("cat '{}' >packs/b.pk3",
                           (source_dir() / "testdata/demo/packs/yard.pk3").string()));
  CHECK(soon([&] { return exists(box / "baked/b/yard.glb"); }));
}

TEST_CASE("watch: an archive that was too short to be searched can be finished") {
  const Sandbox box;
  const std::string pattern = GENERATE("in/old.zip/*.tga", "in/old.zip/sub/*.tga", "in/old.zip/");
  CAPTURE(pattern);
  furnish_watched(box, fmt::format(R"({{"tool": "texture", "inputs": ["{}"]}})", pattern));
  const Bytes picture = box.bytes("../1.tga");
  box.write("../old.zip", samples::zip_archive({{"a.tga", picture}, {"sub/b.tga", picture}}));
  box.must_run("mkdir in && head -c 100 ../old.zip >in/old.zip");
  const Watch watch(box);
  REQUIRE(watch.has_built());
  CHECK(watch.count("truncated") == 1);
  watch.follows("cp ../old.zip in/old.zip");
}

TEST_CASE("watch: a folder that was refused as a pack can be filled at any depth") {
  const Sandbox box;
  furnish_watched(box, R"({"tool": "pack", "inputs": ["yard"], "options": {"target": "gltf"}})");
  box.must_run("mkdir -p yard/maps");
  const Watch watch(box);
  REQUIRE(watch.has_built());
  CHECK(watch.count("holds no maps") == 1);
  box.must_run(fmt::format("unzip -q '{}' 'maps/*' -d yard",
                           (source_dir() / "testdata/demo/packs/yard.pk3").string()));
  CHECK(soon([&] { return exists(box / "baked/yard/yard.glb"); }));
}

TEST_CASE("watch: a link in a searched folder may come before what it leads to") {
  const Sandbox box;
  furnish_watched(box);
  box.must_run("mkdir ../far && ln -s ../../far/more art/more");
  const Watch watch(box);
  REQUIRE(watch.has_built());
  watch.follows("mkdir ../far/more && cp ../1.tga ../far/more");
}

TEST_CASE("watch: a change during the first build is not lost") {
  const Sandbox box;
  furnish_watched(box, R"({"tool": "model", "inputs": ["shape.gltf"]})");
  box.write("shape.gltf", triangle_gltf("data/shape.bin"));
  box.write("data/shape.bin", triangle_buffer(1));
  box.write("../wide.bin", triangle_buffer(2));
  // Its messages go to a pipe that is full, which holds it up just after the bake.
  box.must_run("mkfifo ../pipe");
  const Descriptor pipe(box / "../pipe", Descriptor::Open::append);
  box.must_run("! dd if=/dev/zero of=../pipe oflag=nonblock bs=1");
  const Watch watch(box, "--verbose 2>../pipe");
  REQUIRE(soon([&] { return exists(box / "baked/shape.glb"); }));
  box.must_run("cp ../wide.bin data/shape.bin && kiln build -o ../fresh");
  CHECK(differences(box, "baked", "../fresh") == Names{"shape.glb"});
  box.must_run("head -c 4096 ../pipe");
  CHECK(soon([&] { return differences(box, "baked", "../fresh").empty(); }));
}

TEST_CASE("watch: it sleeps, whatever it has written among its sources, until Ctrl-C") {
  const Sandbox box;
  const bool fails = GENERATE(false, true);
  const std::string output = GENERATE(".", "out/deep");
  CAPTURE(fails, output);
  furnish_watched(box, R"({"tool": "texture", "inputs": ["**/*.tga"]})");
  if (fails) box.write("art/wall.tga", "no picture");
  Watch watch(box, "--report report.html --junit art/junit.xml --cache store -o " + output);
  REQUIRE(watch.has_built());
  CHECK(watch.sleeps());
  box.must_run("touch art/.wall.tga.swp && echo more >>report.html");
  box.write("art/floor.tga", fails ? Bytes(3) : box.bytes("../1.tga"));
  REQUIRE(watch.has_built(2));
  CHECK(watch.sleeps());
  CAPTURE(watch.messages());
  CHECK(watch.builds() == 2);
  box.must_run("kill -INT $(cat ../pid)");
  CHECK(watch.ends());
}

TEST_CASE("watch: later builds force nothing, and repeat no warning of a job that did not run") {
  const Sandbox box;
  furnish_watched(
      box,
      R"({"tool": "normal", "inputs": ["art/*.tga"]}, {"tool": "texture", "inputs": ["*.png"]})");
  const Watch watch(box, "--force --explain");
  REQUIRE(watch.has_built());
  box.write("art/floor.tga", tile(0.1F));
  REQUIRE(watch.has_built(2));
  CAPTURE(watch.messages());
  CHECK(watch.count("--force was given") == 1);
  CHECK(watch.count("matches no file") == 1);
  CHECK(watch.count("warning: art/wall.tga") == 1);
  box.write("art/wall.tga", tile(0.05F));
  REQUIRE(watch.has_built(3));
  CHECK(watch.count("warning: art/wall.tga") == 2);
}

TEST_CASE("watch: a wrong command line ends it at once") {
  const Sandbox box;
  furnish_watched(box);
  for (const std::string words :
       {"--check", "--dry-run", "--schema", "--prune 1G", "--sbatch=-N1", "typo.json"}) {
    CAPTURE(words);
    CHECK(box.run("timeout 20 kiln build --watch " + words).status == 2);
  }
}

}  // namespace kiln::test
