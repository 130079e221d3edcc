#include "kiln/tests/samples/packs.hpp"
#include "kiln/tests/support/project.hpp"
#include "kiln/tests/support/test.hpp"

// With a stand-in for sbatch. scripts/test-cluster.sh has the real one.
namespace kiln::test {
namespace {

/// Runs `task`, which may call `attempt`, for each number of the array. It always exits with 0.
void write_sbatch(const Sandbox& box, std::string_view task) {
  box.write("bin/sbatch", fmt::format(R"(#!/bin/sh
echo "$*" >>submitted
while [ "$1" != --wait ]; do case $1 in --array=*) last=${{1#*-*-*-}};; esac; shift; done
shift
echo 77
cd /
attempt() {{ sh "$@"; }}
for SLURM_ARRAY_TASK_ID in $(seq 0 "$last"); do export SLURM_ARRAY_TASK_ID; {}; done
exit 0
)",
                                      task));
  box.write("bin/scancel", "#!/bin/sh\necho \"$*\" >cancelled\n");
  box.must_run("chmod +x bin/*");
}

const std::string on_slurm = "PATH=$PWD/bin:$PATH kiln build --slurm --json ";

void write_project(const Sandbox& box) {
  for (int i = 0; i < 4; ++i)
    box.write(fmt::format("{} $(x).tga", i), tile(0.6F + static_cast<float>(i) / 10));
  box.write("kiln.json",
            manifest(R"({"tool": "specular", "inputs": "*.tga", "output": "{stem}.png"},
                                     {"tool": "texture", "inputs": "{out}/*.png"})"));
}

}  // namespace

TEST_CASE("slurm: every tool's job survives the journey to a node") {
  const Sandbox box;
  write_sbatch(box, R"(attempt "$@")");
  std::filesystem::create_directory_symlink(source_dir() / "testdata/demo", box / "demo");
  box.must_run(on_slurm + "demo -o far && kiln build demo -o near");
  CHECK(differences(box, "far", "near") == none);
}

TEST_CASE("slurm: only misses are submitted, stage by stage, and a task may run twice") {
  const Sandbox box;
  write_project(box);
  write_sbatch(box, R"(attempt "$@"; attempt "$@")");
  CHECK(statuses(box.must_run(on_slurm + "--slurm-chunk 2 '--sbatch=--comment=a b'")) ==
        Names(8, "baked"));
  CHECK(box.must_run("grep -c -- '--array=0-1 .* --comment=a b ' submitted").out == "2\n");

  box.must_run("rm submitted baked/*.png");
  CHECK(statuses(box.must_run(on_slurm)) == Names(8, "cached"));
  CHECK_FALSE(std::filesystem::exists(box / "submitted"));
  box.write("0 $(x).tga", tile(1));
  CHECK(baked(box.must_run(on_slurm)) == Names{"0 $(x).png", "0 $(x).ktx2"});
}

TEST_CASE("slurm: jobs are judged by their own records, whatever sbatch says") {
  const Sandbox box;
  write_project(box);
  box.write("0 $(x).tga", "broken");
  write_sbatch(box, R"([ "$SLURM_ARRAY_TASK_ID" = 3 ] || attempt "$@")");
  const Outcome outcome = box.run(on_slurm + "--slurm-chunk 1 --slurm-wait 0.5");
  CHECK(outcome.status == 1);
  CHECK(statuses(outcome) ==
        Names{"failed", "baked", "baked", "failed", "skipped", "baked", "baked", "skipped"});
  CHECK(outcome.job(0).at("error").at("kind").string() != "crash");
  CHECK(contains(outcome.job(3).at("error").at("message").string(), "task 3 of Slurm job 77"));
}

TEST_CASE("slurm: results that show only after sbatch has ended still count") {
  const Sandbox box;
  write_project(box);
  write_sbatch(box, R"((sleep 1; attempt "$@") & true)");
  CHECK(statuses(box.must_run(on_slurm)) == Names(8, "baked"));
}

TEST_CASE("slurm: a pack's jobs go to the nodes, and its survey stays here") {
  const Sandbox box;
  write_sbatch(box, R"(attempt "$@")");
  box.write("yard.pk3", samples::yard_pack());
  box.write("kiln.json",
            manifest(R"({"tool": "pack", "inputs": "yard.pk3", "options": {"target": "daemon"}})"));
  box.must_run(on_slurm + "-o far && kiln build -o near");
  CHECK(differences(box, "far", "near") == none);
}

TEST_CASE("slurm: a refusal is passed on, and an interrupt cancels the array") {
  const Sandbox box;
  write_project(box);
  write_sbatch(box, "touch \"$OLDPWD/started\"; exec sleep 60");
  const Outcome stopped = box.run(
      on_slurm + "& while kill -0 $! && [ ! -e started ]; do sleep 0.01; done; kill $!; wait $!");
  CHECK(stopped.status == 128 + 15);
  CHECK(box.text("cancelled") == "77\n");

  box.write("bin/sbatch", "#!/bin/sh\necho 'sbatch: error: no such partition' >&2\nexit 1\n");
  const Outcome refused = box.run("chmod +x bin/sbatch; " + on_slurm);
  CHECK(refused.status == 1);
  CHECK(contains(refused.err, "no such partition"));
  CHECK(box.run("kiln build --sbatch=-N1").status == 2);
}

}  // namespace kiln::test
