#include "kiln/formats/versions/versions.hpp"
#include "kiln/tests/support/project.hpp"
#include "kiln/tests/support/test.hpp"

// A Kiln that is built from other sources trusts nothing of this one's.
namespace kiln::test {
namespace {

/// Makes other/bin/kiln, which differs in one digit of its sources' hash.
void copy_kiln_with_another_hash(const Sandbox& box) {
  box.must_run(fmt::format("mkdir other && cp -a '{0}' '{0}/../lib' other", bin_dir().string()));
  const Path library = real_path(box / "other/lib/libkiln.so");
  std::string bytes = box.text(library);
  char& digit = bytes.at(bytes.find(source_hash()));
  digit = digit == '0' ? '1' : '0';
  box.write(library, bytes);
}

}  // namespace

TEST_CASE("identity: the version shows the hash of the sources, wherever they lie") {
  const Sandbox box;
  const std::string expected =
      box.must_run(
             fmt::format("cd '{}' && find formats lib pipelines scripts/cmake/Compiler.cmake -name "
                         "'*.?pp' -o -name '*.cmake' | LC_ALL=C sort | xargs sha256sum | sha256sum",
                         source_dir().string()))
          .out.substr(0, 64);
  for (const char* command : {"kiln --version -v", "kiln -v --version", "kiln-env --version -v"}) {
    CHECK(contains(box.must_run(command).out, "\nsources " + expected + "\n"));
  }
  CHECK_FALSE(contains(box.must_run("kiln --version").out, "sources"));
}

TEST_CASE("identity: other sources make records, the cache and --check out of date") {
  const Sandbox box;
  copy_kiln_with_another_hash(box);
  box.write("a.tga", tile(1));
  box.write("kiln.json", manifest(R"({"tool": "texture", "inputs": "a.tga"})"));
  box.must_run("kiln build --cache cache");
  CHECK(contains(box.must_run("other/bin/kiln build --dry-run").out,
                 "Kiln or a library has changed"));
  CHECK(baked(box.must_run("other/bin/kiln build --cache cache -o fresh --json")) ==
        Names{"a.ktx2"});
  CHECK(baked(box.must_run("kiln build --cache cache -o same --json")) == none);
}

TEST_CASE("identity: a node with other sources refuses the work") {
  const Sandbox box;
  copy_kiln_with_another_hash(box);
  box.write("a.tga", tile(1));
  box.write("bin/sbatch",
            "#!/bin/sh\necho 7\nother/bin/kiln build --run-chunk out/.kiln/*/slurm-*/0\n");
  const Outcome outcome = box.run(
      "chmod +x bin/*; PATH=$PWD/bin:$PATH kiln texture a.tga -o out --slurm --slurm-wait 0");
  CHECK(outcome.status == 1);
  CHECK(contains(outcome.err, "this node has another build of Kiln"));
}

}  // namespace kiln::test
