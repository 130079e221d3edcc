#include "kiln/tests/support/sandbox.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {

TEST_CASE("demo: it bakes without a warning, to the same bytes on one thread and on many") {
  const Sandbox box;
  std::filesystem::create_directory_symlink(source_dir() / "testdata/demo", box / "demo");
  const Outcome one = box.must_run("kiln build demo/kiln.json -o one -j 1");
  box.must_run("kiln build demo/kiln.json -o many -j 5");
  CHECK_FALSE(contains(one.err, "warning"));
  REQUIRE(box.files("one").size() >= 14);
  for (const char* folder : {"one", "one/pc", "one/phone", "one/web"}) {
    CHECK(exists(box / folder / "textures/brick.ktx2"));
  }
  REQUIRE(box.files("one") == box.files("many"));
  for (const std::string& name : box.files("one")) {
    CAPTURE(name);
    CHECK((box.bytes(Path("one") / name) == box.bytes(Path("many") / name)));
  }
}

TEST_CASE("demo: its pack converts without a warning for every target") {
  const Sandbox box;
  std::filesystem::copy(source_dir() / "testdata/demo/packs/yard.pk3", box / "yard.pk3");
  for (const auto& [target, result] : {std::pair("modern", "yard/materials.json"),
                                       {"daemon", "yard-kiln_1.dpk"},
                                       {"darkplaces", "yard-kiln-dp.pk3"},
                                       {"ioq3", "yard-kiln.pk3"}}) {
    const Outcome run = box.must_run(fmt::format("kiln pack yard.pk3 --target {0} -o {0}", target));
    CHECK_FALSE(contains(run.err, "warning"));
    CHECK(exists(box / target / result));
  }
}

}  // namespace kiln::test
