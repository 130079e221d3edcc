#include <algorithm>

#include "kiln/builder.hpp"
#include "kiln/pipelines/engine/store/portable_paths.hpp"
#include "kiln/tests/samples/meshes.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/project.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

constexpr std::string_view three = R"("pc": {"profile": "desktop"}, "phone": {"profile": "mobile"},
                                      "web": {"profile": "web"})";
constexpr std::string_view png_job = R"({"tool": "texture", "inputs": "*.png"})";

/// A project with a.png and b.png.
struct Studio : Sandbox {
  Studio() {
    write("a.png", tile(0));
    write("b.png", tile(1));
  }

  /// Each is what stands between its brackets.
  void plan(std::string_view platforms, std::string_view jobs,
            std::string_view defaults = "") const {
    write("kiln.json",
          fmt::format(R"({{"version": 1, "platforms": {{{}}}, "defaults": {{{}}}, "jobs": [{}]}})",
                      platforms, defaults, jobs));
  }

  Outcome build(std::string_view options = "") const {
    return must_run(fmt::format("kiln build --json {}", options));
  }

  /// Whether the output has the bytes that this call of a tool gives.
  bool equals(const Path& output, std::string_view call) const {
    const std::string direct = "direct" + output.extension().string();
    must_run(fmt::format("kiln {} -o {}", call, direct));
    return bytes("baked" / output) == bytes(direct);
  }
};

Names sorted(Names names) {
  std::ranges::sort(names);
  return names;
}

size_t count_of(std::string_view text, std::string_view part) {
  size_t count = 0;
  for (size_t at = 0; (at = text.find(part, at)) != std::string_view::npos; ++at) ++count;
  return count;
}

TEST_CASE("platforms: a source's warning or error is printed once, and reported for each job") {
  const Studio box;
  box.write("b.png", "no picture");
  box.plan(three, R"({"tool": "normal", "inputs": "*.png"})");
  const Outcome run = box.run("kiln build --json");
  CAPTURE(run.err);
  for (const std::string_view start : {"warning: a.png", "error: b.png"}) {
    CHECK(contains(run.err, start));
    CHECK(run.err.find(start) == run.err.rfind(start));
  }
  CHECK(contains(run.err, "3 failed, 1 warning\n"));
  const Json report = Json::parse(run.out);
  const auto has_warning = [](const Json& job) { return !job.at("warnings").array().empty(); };
  CHECK(std::ranges::count_if(report.at("jobs").array(), has_warning) == 3);
}

TEST_CASE("platforms: each has its folder, its profile and the jobs that name it") {
  const Studio box;
  box.plan(three, R"({"tool": "texture", "inputs": "a.png"}, {"tool": "inspect", "inputs": "a.png"},
      {"tool": "fog", "output": "fog.ktx2", "options": {"size": 32}, "platforms": ["pc", "web"]},
      {"tool": "texture", "inputs": "b.png", "shared": true})");
  CHECK_FALSE(contains(box.build().err, "warning"));
  CHECK(box.files("baked") ==
        Names{"b.ktx2", "pc/a.ktx2", "pc/fog.ktx2", "phone/a.ktx2", "web/a.ktx2", "web/fog.ktx2"});
  CHECK(box.equals("pc/a.ktx2", "texture a.png --profile desktop"));
  CHECK(box.equals("phone/a.ktx2", "texture a.png --profile mobile"));
  CHECK(box.equals("web/a.ktx2", "texture a.png --profile web"));
  CHECK(box.equals("b.ktx2", "texture b.png"));
  CHECK(baked(box.build()) == none);
}

TEST_CASE("platforms: options come before its defaults, the manifest's, and the profile") {
  const Studio box;
  box.plan(R"("pc": {"profile": "desktop"},
              "web": {"profile": "web", "defaults": {"texture": {"max-size": 4, "format": null}}})",
           R"({"tool": "texture", "inputs": "a.png"},
              {"tool": "texture", "inputs": "a.png", "output": "own.ktx2",
               "options": {"max-size": 8, "profile": "mobile"}},
              {"tool": "texture", "inputs": "a.png", "output": "plain.ktx2", "options": {"profile": null}})",
           R"("texture": {"format": "bc1", "max-size": 2, "mips": false})");
  box.build();
  CHECK(box.equals("pc/a.ktx2",
                   "texture a.png --no-mips --format bc1 --max-size 2 --fit-blocks resize"));
  CHECK(box.equals("web/a.ktx2", "texture a.png --no-mips --max-size 4 --format uastc --zstd"));
  CHECK(box.equals("web/own.ktx2", "texture a.png --no-mips --format astc4x4"));
  CHECK(box.equals("web/plain.ktx2", "texture a.png --no-mips --max-size 4"));
}

TEST_CASE(
    "platforms: a profile gives way to a job that cannot use it, unless the job asks for it") {
  const Studio box;
  box.plan(three, R"({"tool": "texture", "inputs": "a.png", "output": "a.dds"})");
  const Outcome run = box.build();
  CHECK(count_of(run.err, "warning:") == 2);
  CHECK(contains(run.err, "job 1 (texture) for 'phone': it goes without the platform's profile"));
  CHECK(box.equals("pc/a.dds", "texture a.png --format bc7"));
  CHECK(box.equals("web/a.dds", "texture a.png"));

  box.plan(
      three,
      R"({"tool": "texture", "inputs": "a.png", "output": "a.dds", "options": {"profile": "web"}})");
  CHECK(box.run("kiln build").status == 2);
}

TEST_CASE("platforms: equal work is done once, whatever the cache and the workers") {
  const std::string options = GENERATE("-j 1", "-j 6", "-j 6 --cache off", "-j 6 --force");
  CAPTURE(options);
  const Studio box;
  box.write("hero.glb", samples::glb_of(samples::character(500)));
  box.write("n.png", solid_image(8, 8, {Channels::rgb}, {0.5F, 0.5F, 1}));
  box.plan(three, R"({"tool": "brdf", "output": "brdf.ktx2", "options": {"size": 16}},
      {"tool": "fog", "output": "fog.ktx2", "options": {"size": 8}},
      {"tool": "specular", "inputs": "a.png", "output": "rough.png"},
      {"tool": "normal", "inputs": "n.png", "output": "n.png",
       "options": {"roughness": "{out}/rough.png", "roughness-out": "r.png"}},
      {"tool": "texture", "inputs": "b.png", "options": {"format": "bc1", "zstd": false},
       "platforms": ["pc", "phone"]},
      {"tool": "model", "inputs": "hero.glb", "platforms": ["pc", "phone"]},
      {"tool": "texture", "inputs": "a.png"})");
  if (contains(options, "force")) box.build();
  CHECK(sorted(baked(box.build(options))) == Names{"a.ktx2", "a.ktx2", "a.ktx2", "b.ktx2",
                                                   "brdf.ktx2", "fog.ktx2", "hero.glb", "n.png",
                                                   "rough.png"});
  CHECK(differences(box, "baked/pc", "baked/phone") == Names{"a.ktx2"});
  CHECK(box.equals("web/brdf.ktx2", "brdf --size 16"));
  for (const std::string& name : box.files("baked/.kiln")) {
    CHECK(
        (!contains(name, "kiln-1/") || (name.starts_with("cache/") && !contains(options, "off"))));
  }
}

TEST_CASE("platforms: {out} is the platform's own folder") {
  const Studio box;
  box.plan(R"("big": {}, "small": {"defaults": {"texture": {"max-size": 2}}})",
           R"({"tool": "specular", "inputs": "{out}/**/*.tga", "output": "{dir}/{stem}_s.png"},
              {"tool": "texture", "inputs": "a.png", "output": "x/a.tga"},
              {"tool": "texture", "inputs": "b.png", "output": "x/b.tga", "platforms": "big"})");
  box.build("--preview 'look/{stem}.png'");
  box.build();
  CHECK(box.files("baked/small") == Names{"x/a.tga", "x/a_s.png"});
  CHECK(box.files("baked/big").size() == 4);
  CHECK(box.image("baked/small/x/a_s.png").width() == 2);
  CHECK(box.image("baked/big/x/a_s.png").width() == 8);

  box.plan(three, R"({"tool": "texture", "inputs": "a.png", "output": "a.tga", "platforms": "pc"},
                     {"tool": "texture", "inputs": "{out}/a.tga"})");
  const Outcome run = box.run("kiln build");
  CHECK(run.status == 2);
  CHECK(contains(run.err, "no job writes 'baked/phone/a.tga'"));
}

TEST_CASE("platforms: a file found beside another job's output is the platform's own") {
  const Recipe recipe{.name = "any"};
  const auto job_for = [](const Path& folder) {
    const Path model = folder / "models/a.gltf";
    return Job{.inputs = {model, "art/clips.glb"}, .output = folder / "a.glb", .needs = {{model}}};
  };
  const PortablePaths pc(recipe, job_for("baked/pc"), "");
  const PortablePaths web(recipe, job_for("baked/web"), "");
  REQUIRE(pc.layout() == web.layout());
  const std::string name = pc.name_among_outputs("baked/pc/images/a.png").value_or("");
  CHECK(web.path_of(name) == "baked/web/images/a.png");
  CHECK_FALSE(pc.name_among_outputs("art/images/a.png"));
}

TEST_CASE("platforms: a pack is converted, or its plan written, for each") {
  const Studio box;
  std::filesystem::copy(source_dir() / "testdata/demo/packs/yard.pk3", box / "yard.pk3");
  box.plan(R"("pc": {"profile": "desktop"}, "web": {"profile": "web"})",
           R"({"tool": "pack", "inputs": "yard.pk3", "options": {"max-size": 16},
               "platforms": "pc"},
              {"tool": "pack", "inputs": "yard.pk3", "options": {"emit-manifest": "plan.json"}})");
  box.build();
  CHECK(exists(box / "baked/pc/yard/materials.json"));
  CHECK(box.files("baked/web") == Names{"plan.json"});
  CHECK(contains(box.text("baked/pc/plan.json"), "desktop"));
  CHECK_FALSE(contains(box.text("baked/web/plan.json"), "desktop"));
  box.must_run("kiln build baked/web/plan.json -o planned --dry-run");
  box.build("--platform web");
  CHECK(baked(box.build()) == none);
}

TEST_CASE("platforms: --platform leaves the others alone, and they stay fresh") {
  const std::string cache = GENERATE("", " --cache off");
  const Studio box;
  const std::string jobs = R"({"tool": "inspect", "inputs": "a.png"},
      {"tool": "mrm", "inputs": "*.glb"}, )" +
                           std::string(png_job);
  box.write("hero.glb", samples::glb_of(samples::character(500)));
  box.plan(three, jobs);
  box.build("--platform web --platform pc" + cache);
  CHECK_FALSE(exists(box / "baked/phone"));
  box.build(cache);
  const Names all = box.files("baked");
  CHECK(statuses(box.build("--platform pc" + cache)) == Names(4, "cached"));
  CHECK(box.files("baked") == all);
  CHECK(box.run("kiln build --check" + cache).status == 0);
  CHECK_FALSE(contains(box.build("--explain" + cache).err, "no record"));

  std::filesystem::remove(box / "b.png");
  box.write("a.png", tile(0.5F));
  const Bytes old = box.bytes("baked/web/a.ktx2");
  box.build("--platform pc --depfile pc.d" + cache);
  CHECK(box.files("baked/pc") == Names{"a.ktx2", "hero.glb"});
  CHECK(box.files("baked/web") == Names{"a.ktx2", "b.ktx2", "hero.glb"});
  CHECK((box.bytes("baked/web/a.ktx2") == old));
  CHECK(contains(box.text("pc.d"), "baked/pc/a.ktx2"));
  CHECK_FALSE(contains(box.text("pc.d"), "web"));
  CHECK(box.run("kiln build --check --platform pc" + cache).status == 0);
  CHECK(box.run("kiln build --check" + cache).status == 1);
  CHECK(box.must_run("kiln build --dry-run --platform web" + cache)
            .out.starts_with("baked/web/a.ktx2: 'a.png' has changed\nbaked/web/b.ktx2: no job "
                             "writes it any more\n"));
  box.build(cache);
  CHECK(box.files("baked/web") == Names{"a.ktx2", "hero.glb"});
}

TEST_CASE("platforms: outputs follow when platforms come, are renamed and go") {
  const Studio box;
  std::filesystem::remove(box / "b.png");
  box.write("kiln.json", manifest(png_job));
  box.build();
  box.plan(R"("pc": {}, "web": {"profile": "web"})", png_job);
  CHECK(baked(box.build()) == Names{"a.ktx2"});
  CHECK(box.files("baked") == Names{"pc/a.ktx2", "web/a.ktx2"});

  box.plan(R"("pc": {}, "browser": {"profile": "web"})", png_job);
  CHECK(baked(box.build("--platform browser")) == none);
  CHECK(box.files("baked") == Names{"browser/a.ktx2", "pc/a.ktx2"});
  CHECK_FALSE(exists(box / "baked/web"));

  box.write("baked/pc/a.ktx2", "edited");
  box.write("kiln.json", manifest(png_job));
  CHECK(contains(box.build().err, "has been edited"));
  CHECK(box.files("baked") == Names{"a.ktx2", "pc/a.ktx2"});
}

TEST_CASE("platforms: the reports total the bytes of each platform and tool") {
  const Studio box;
  box.plan(R"("pc": {"profile": "desktop"}, "R&D": {})",
           std::string(png_job) +
               R"(, {"tool": "fog", "output": "fog/a.ktx2", "options": {"size": 8}})");
  for (const char* run_name : {"baked", "up to date"}) {
    CAPTURE(run_name);
    const Outcome run = box.build("--report page.html");
    const Json report = Json::parse(run.out);
    int64_t whole = 0;
    for (const std::string platform : {"pc", "R&D"}) {
      const auto size = [&](const char* name) -> int64_t {
        return file_size(box / "baked" / platform / name);
      };
      const Json& totals = report.at("platforms").at(platform);
      CHECK(totals.at("tools").at("texture").at("bytes") == Json(size("a.ktx2") + size("b.ktx2")));
      CHECK(totals.at("tools").at("fog").at("bytes") == Json(size("fog/a.ktx2")));
      CHECK(totals.at("files") == Json(3));
      whole += size("a.ktx2") + size("b.ktx2") + size("fog/a.ktx2");
    }
    CHECK(report.at("totals").at("bytes") == Json(whole));
    CHECK(run.job(3).at("platform").string() == "R&D");
    const std::string pair = fmt::format("{} B", 2 * file_size(box / "baked/pc/a.ktx2"));
    CHECK(contains(run.err, ", texture " + pair + "\nkiln-build: R&D has "));
    CHECK(contains(box.text("page.html"), "<th>pc</th><th>R&amp;D</th>"));
    CHECK(contains(box.text("page.html"), "<th>texture</th><td>" + pair));
  }
}

TEST_CASE("platforms: a warning about a source or a pattern is given once") {
  const Studio box;
  box.plan(three, R"({"tool": "texture", "inputs": "*.tga"})");
  CHECK(count_of(box.build().err, "matches no file") == 1);
}

TEST_CASE("platforms: Kiln and its schema refuse the same mistakes") {
  const Studio box;
  box.must_run("kiln build --schema >schema.json");
  const auto refusal = [&](std::string_view platforms, std::string_view more, bool schema_knows) {
    CAPTURE(platforms, more);
    box.plan(platforms, fmt::format(R"({{"tool": "texture", "inputs": "a.png"{}}})", more));
    const Outcome run = box.run("kiln build --dry-run");
    if (schema_knows) {
      const Outcome schema = box.run("/usr/bin/python3 -m jsonschema -i kiln.json schema.json");
      CHECK((schema.status == 0) == (run.status == 0));
    }
    return run.status == 2 ? run.err : "";
  };
  CHECK(refusal(R"("Steam Deck": {}, "é": {"defaults": {"fog": {"size": 8}}})",
                R"(, "platforms": "é")", true)
            .empty());
  CHECK(contains(refusal(R"("pc": {"profile": "desktp"})", "", true), "did you mean 'desktop'"));
  CHECK(contains(refusal(R"("pc": {"profil": "web"})", "", true), "did you mean 'profile'"));
  CHECK(contains(refusal(three, R"(, "platforms": ["wbe"])", false), "did you mean 'web'"));
  CHECK(contains(refusal(three, R"(, "platforms": [])", true), "at least one"));
  CHECK(contains(refusal(three, R"(, "platforms": "pc", "shared": true)", true), "shared"));
  CHECK(contains(refusal("", "", true), "at least one"));
  CHECK(contains(refusal(R"("pc": {}, "PC": {})", "", false), "letter case"));
  for (const std::string name : {"", "..", ".kiln", "a/b", "-x", "c:", "pc.", "a\\u0000"}) {
    CHECK(contains(refusal('"' + name + "\": {}", "", true), "platform's"));
  }

  box.plan(three, png_job);
  const Outcome typo = box.run("kiln build --platform phon");
  CHECK(typo.status == 2);
  CHECK(contains(typo.err, "did you mean 'phone'"));
  box.write("kiln.json", manifest(png_job));
  CHECK(box.run("kiln build --platform pc").status == 2);
  CHECK_FALSE(exists(box / "baked"));
}

TEST_CASE("platforms: the library's builder picks them too") {
  const Studio box;
  box.plan(three, png_job);
  Builder builder;
  builder.set_platforms({"web"});
  CHECK(builder.build(box / "kiln.json").succeeded);
  CHECK(box.files("baked") == Names{"web/a.ktx2", "web/b.ktx2"});
  builder.set_platforms({"wbe"});
  CHECK(contains(builder.build(box / "kiln.json").errors.at(0), "did you mean 'web'"));
}

}  // namespace
}  // namespace kiln::test
