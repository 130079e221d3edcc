#include <random>

#include "kiln/tests/samples/archives.hpp"
#include "kiln/tests/samples/maps.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/project.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

constexpr std::string_view entries = "find cache -type f -path '*/[0-9a-f][0-9a-f]/*'";

void write_tiles(const Sandbox& box, int count) {
  for (int i = 0; i < count; ++i)
    box.write(fmt::format("{}.tga", i), tile(static_cast<float>(i) / 8));
  box.write("kiln.json", manifest(R"({"tool": "texture", "inputs": "*.tga"})"));
}

/// Chains and jobs of several files, enough to take a moment.
void write_busy_project(const Sandbox& box) {
  for (int i = 0; i < 40; ++i) box.write(fmt::format("in/{}.tga", i), noise_image(64 + i, 64, {}));
  box.write("kiln.json", manifest(R"(
      {"tool": "specular", "inputs": "in", "output": "s/{stem}.png", "options": {"albedo-out": "d/{stem}.png"}},
      {"tool": "texture", "inputs": "{out}/d"})"));
  box.must_run("kiln build -o clean --cache off");
}

}  // namespace

TEST_CASE("cache: a checkout elsewhere gets every tool's results, and holds no path of the first") {
  const Sandbox box;
  const std::string demo = (source_dir() / "testdata/demo").string();
  box.must_run(
      fmt::format("mkdir -p deep/er && cp -r '{}' first_home && rm -rf first_home/baked && cp -r "
                  "first_home deep/er/second",
                  demo));
  const Outcome first =
      box.must_run(R"(kiln build "$PWD/first_home" -o "$PWD/first_out" --cache cache --json)");
  const Outcome second =
      box.must_run("cd deep/er/second && KILN_CACHE=../../../cache kiln build --json");
  const size_t jobs = statuses(first).size();
  CHECK(statuses(second) == Names(jobs, "cached"));
  CHECK(differences(box, "first_out", "deep/er/second/baked") == none);
  for (size_t i = 0; i < jobs; ++i) CHECK(first.job(i).at("stats") == second.job(i).at("stats"));
  CHECK(box.run("grep -rlE 'first_home|first_out' cache").out.empty());
}

TEST_CASE("cache: warnings come back under the file's name of today") {
  const Sandbox box;
  box.write("old/a.tga", solid_image(4, 4, {}, {1, 0, 0, 0}));  // Its alpha is all zero.
  const Outcome first = box.must_run("kiln texture old/a.tga -o a.dds --cache cache --json");
  const std::string warning = first.job().at("warnings").at(0).string();
  REQUIRE(warning.starts_with("old/a.tga: "));
  const Outcome second =
      box.must_run("mv old/a.tga b.tga && kiln texture b.tga -o b.dds --cache cache --json");
  CHECK(statuses(second) == Names{"cached"});
  CHECK(second.job().at("warnings").at(0).string() == "b.tga" + warning.substr(warning.find(':')));
  CHECK(contains(second.err, "warning: b.tga: "));
}

TEST_CASE("cache: it keeps a result for each state of the side files") {
  const Sandbox box;
  const samples::MapScene room = samples::test_room();
  box.write("m.bsp", quake_map(room, samples::QuakeVariant::quake));
  box.write("aside.lit", lit_file(room, false));
  const auto bake = [&](const std::string& out) {
    return statuses(box.must_run("kiln lightmap m.bsp --cache cache --json -o " + out)).at(0);
  };
  CHECK(bake("gray") == "baked");
  box.must_run("cp aside.lit m.lit");
  CHECK(bake("lit") == "baked");
  CHECK(bake("lit2") == "cached");
  box.must_run("rm m.lit");
  CHECK(bake("gray2") == "cached");
  CHECK(differences(box, "gray", "gray2").empty());
  CHECK(differences(box, "lit", "lit2").empty());
  CHECK_FALSE(differences(box, "gray", "lit").empty());
}

TEST_CASE("cache: a file that a model names by an absolute path does not move with the model") {
  const Sandbox box;
  box.write("a/m.gltf", triangle_gltf((box / "a/m.bin").string()));
  box.write("a/m.bin", triangle_buffer(1));
  box.must_run(R"(kiln mrm "$PWD/a/m.gltf" -o m.glb --cache cache && cp -r a b)");
  box.write("a/m.bin", triangle_buffer(2));
  CHECK(statuses(box.must_run(R"(kiln mrm "$PWD/b/m.gltf" -o m.glb --cache cache --json)")) ==
        Names{"baked"});
}

TEST_CASE("cache: twins are baked once, and failures are never stored") {
  const Sandbox box;
  write_tiles(box, 1);
  box.must_run("for name in a b c d e; do cp 0.tga $name.tga; done; echo broken >z.tga");
  CHECK(baked(box.run("kiln build --cache cache -j 4 --json")).size() == 1);
  CHECK(box.files("baked").size() == 6);
  CHECK(box.must_run(fmt::format("{} | wc -l", entries)).out == "1\n");
}

TEST_CASE("cache: a damaged entry is baked again, and mended") {
  const Sandbox box;
  write_tiles(box, 1);
  box.must_run("kiln build --cache cache -o clean");
  const std::string damage =
      GENERATE("truncate -s -1 $f", "truncate -s 40 $f", "truncate -s 0 $f",
               "printf X | dd of=$f conv=notrunc bs=1 seek=2",
               "printf X | dd of=$f conv=notrunc bs=1 seek=60",
               "printf X | dd of=$f conv=notrunc bs=1 seek=$(($(stat -c %s $f) - 9))");
  CAPTURE(damage);
  box.must_run(fmt::format("f=$({}) && {}", entries, damage));
  CHECK(statuses(box.must_run("kiln build --cache cache --json")) == Names{"baked"});
  CHECK(differences(box, "baked", "clean").empty());
  CHECK(statuses(box.must_run("kiln build --cache cache --json -o third")) == Names{"cached"});
}

TEST_CASE("cache: outputs that are up to date fill a new cache, and a broken one only warns") {
  const Sandbox box;
  write_tiles(box, 2);
  box.must_run("kiln build --cache off && kiln build --cache off && kiln build --cache cache");
  CHECK(baked(box.must_run("kiln build --cache cache -o other --json")).empty());
  box.write("blocked/kiln-1", "a file where the folder should be");
  CHECK(contains(box.must_run("kiln build --cache blocked -o third").err,
                 "results are not being cached"));
  CHECK(differences(box, "baked", "third").empty());
}

TEST_CASE("cache: pruning takes the least recently used, and only what is the cache's") {
  const Sandbox box;
  write_tiles(box, 3);
  box.write("cache/kiln-1/00/notes.txt", "mine");
  box.must_run("kiln build --cache cache && find cache -type f -exec touch -d '1 day ago' {} +");
  box.must_run("kiln texture 1.tga -o used.ktx2 --cache cache");
  const std::string one_entry =
      box.must_run(fmt::format("{} ! -name '*.txt' -printf '%s\\n' | sort -n | tail -1", entries))
          .out;
  box.must_run("kiln build --cache cache --prune 0 --dry-run");
  box.must_run("kiln build --cache cache --prune " + one_entry);
  CHECK(baked(box.must_run("kiln build --cache cache -o other --json")) ==
        Names{"0.ktx2", "2.ktx2"});
  const Outcome emptied = box.must_run("kiln build --cache cache --prune 0 --json");
  CHECK(Json::parse(emptied.out).at("cache").at("bytes_left").integer() == 0);
  CHECK(box.files("cache") == Names{"kiln-1/00/notes.txt", "kiln-1/claims"});
  CHECK(box.run("kiln build --prune lots").status == 2);
  box.must_run("kiln build --prune '1.5 GiB'");
}

TEST_CASE("cache: an idle build counts as a use, and puts back what pruning took") {
  const Sandbox box;
  write_tiles(box, 2);
  box.write("other/a.tga", tile(1));
  box.must_run("kiln build --cache cache && kiln texture other/a.tga -o a.ktx2 --cache cache");
  box.must_run(fmt::format(
      "{} -exec touch -d '2 days ago' {{}} + && touch -d '3 days ago' cache/*/in-use/*", entries));
  box.must_run(
      "kiln texture other/a.tga -o a.ktx2 --cache cache && sleep 0.02 && kiln build --cache cache");
  const auto count = [&] { return box.must_run(fmt::format("{} | wc -l", entries)).out; };
  const auto prune = [&] {
    box.must_run(fmt::format(
        "kiln build --cache cache --prune $((2 * $({} -printf '%s\\n' | head -1)))", entries));
  };
  prune();
  REQUIRE(count() == "2\n");
  CHECK(baked(box.must_run("kiln build --cache cache -o fresh --json")) == none);
  box.must_run(
      "kiln build --cache cache && kiln build --cache cache --prune 0 && kiln build --cache cache");
  CHECK(count() == "2\n");
}

TEST_CASE("cache: pruning goes on past what it may not remove") {
  const Sandbox box;
  write_tiles(box, 6);
  box.must_run(
      "kiln build --cache cache && oldest=$(ls -d cache/*/?? | head -1) && "
      "touch -d '1 day ago' $oldest/* && chmod a-w $oldest && ls $oldest >locked");
  // Root may remove anything, unless it gives that right up.
  const Outcome outcome = box.run(
      "$([ $(id -u) != 0 ] || echo setpriv --bounding-set=-dac_override) kiln build --cache cache "
      "--prune 0");
  box.must_run("chmod -R u+w cache");
  CHECK(outcome.status == 0);
  CHECK(contains(outcome.err, "umask 002"));
  CHECK(box.must_run(fmt::format("{} -printf '%f\\n' | sort", entries)).out == box.text("locked"));
}

TEST_CASE("cache: builds at once end in the bytes of a clean one, and bake each job once") {
  const Sandbox box;
  write_busy_project(box);
  const std::string second_folder = GENERATE("one", "two");
  box.must_run(
      fmt::format("kiln build --cache cache --json -o one >1.json & "
                  "kiln build --cache cache --json -o {} >2.json && wait $!",
                  second_folder));
  CHECK(differences(box, "clean", "one") == none);
  CHECK(differences(box, "clean", second_folder) == none);
  CHECK(baked({.out = box.text("1.json")}).size() + baked({.out = box.text("2.json")}).size() ==
        80);
}

TEST_CASE("cache: after kills at random moments every output is whole, and the next run resumes") {
  const Sandbox box;
  write_busy_project(box);
  std::mt19937 random(GENERATE(1, 2, 3));
  size_t written = 0;
  for (int round = 0; round < 8; ++round) {
    // The signal goes to the whole group, or to the first process alone, once so many files exist.
    const std::array victims{"-KILL -$!", "-KILL $!", "-TERM -$!"};
    box.run(
        fmt::format("setsid kiln build -j 3 & while kill -0 $! && [ $(ls baked/? | wc -l) -lt {} "
                    "]; do :; done; kill {}; wait",
                    written + 1 + random() % 8, victims[round % victims.size()]));
    for (const std::string& name : box.files("baked")) {
      CHECK((box.bytes(Path("baked") / name) == box.bytes(Path("clean") / name)));
    }
    written = box.files("baked").size();
  }
  CHECK(baked(box.must_run("kiln build --json")).size() <= 120 - written);
  CHECK(differences(box, "clean", "baked") == none);
  CHECK(box.must_run("find baked -name '*.tmp' ! -path '*/cache/*'").out.empty());
}

TEST_CASE("cache: an output folder may span file systems") {
  const Sandbox box;
  write_tiles(box, 1);
  box.write("kiln.json", manifest(R"({"tool": "specular", "inputs": "0.tga", "output": "far/s.png",
                                      "options": {"albedo-out": "far/d.png"}})"));
  const Outcome outcome = box.must_run(
      "far=$(mktemp -d -p /dev/shm) && trap 'rm -r $far' EXIT && mkdir baked && ln -s $far "
      "baked/far && "
      "echo old >$far/s.png && kiln build && kiln build -o clean && diff -r $far clean/far && ls "
      "-A $far");
  CHECK(outcome.out == "d.png\ns.png\n");
}

TEST_CASE("cache: entries of one archive are told apart") {
  const Sandbox box;
  const auto tga = [](float shade) { return encode(Texture(tile(shade)), {Container::tga}); };
  box.write("p.zip", samples::zip_archive({{"a.tga", tga(0)}, {"b.tga", tga(1)}}));
  const auto build_from = [&](std::string_view entry) {
    box.write("kiln.json",
              manifest(fmt::format(
                  R"({{"tool": "texture", "inputs": "p.zip/{}", "output": "x.png"}})", entry)));
    box.must_run("kiln build && kiln build --depfile deps");
    return texel_of(box.image("baked/x.png"), 0, 0).at(0);
  };
  CHECK(build_from("a.tga") == 0);
  CHECK(build_from("b.tga") == 255);
  box.write("p.zip", samples::zip_archive({{"a.tga", tga(1)}, {"b.tga", tga(0)}}));
  CHECK(build_from("b.tga") == 0);
  CHECK(contains(box.text("deps"), "\np.zip:\n"));

  box.write("kiln.json", manifest(R"({"tool": "inspect", "inputs": "p.zip"})"));
  box.must_run("kiln build");
  box.write("p.zip", samples::zip_archive({{"a.tga", tga(1)}}));
  CHECK(box.must_run("kiln build --json").job().at("stats").at("files").integer() == 1);
  CHECK(box.run("kiln texture p.zip/a.tga -o a.png --junit p.zip").status == 2);
}

}  // namespace kiln::test
