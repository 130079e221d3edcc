// kiln-worker THREADS: the process in which `kiln::Builder` bakes. It is no command for users.
#include <cstdio>

#include "kiln/formats/archives/archive_source.hpp"
#include "kiln/formats/os/process.hpp"
#include "kiln/pipelines/engine/runners/worker.hpp"
#include "kiln/pipelines/recipes/recipes.hpp"

int main(int argc, char** argv) try {
  using namespace kiln;
  if (argc != 2) refuse("only libkiln starts this program");
  prepare_process();
  const Descriptor channel(ChildProcess::inherited_channel);
  serve_tasks(channel, parse_integer(argv[1], {1, 1 << 16}), all_recipes(), disk());
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "kiln-worker: %s\n", error.what());
  return 1;
}
