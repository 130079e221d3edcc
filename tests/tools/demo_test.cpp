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
  REQUIRE(box.files("one") == box.files("many"));
  for (const std::string& name : box.files("one")) {
    CAPTURE(name);
    CHECK((box.bytes(Path("one") / name) == box.bytes(Path("many") / name)));
  }
}

}  // namespace kiln::test
