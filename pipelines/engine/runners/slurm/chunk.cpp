#include "kiln/pipelines/engine/runners/slurm/chunk.hpp"

#include <cerrno>
#include <cstdlib>
#include <random>

#include "kiln/formats/bytes/wire.hpp"
#include "kiln/formats/versions/versions.hpp"

namespace kiln {
namespace {

/// What Slurm has allotted, which it does not always enforce.
int allotted_threads() {
  for (const char* name : {"SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE"}) {
    if (const char* text = std::getenv(name)) return parse_integer(text, {1, 1 << 16});
  }
  return 0;
}

}  // namespace

Bytes encode_chunk(const Tasks& tasks, const Budget& budget) {
  const Path working_folder = std::filesystem::current_path();
  return wire::seal(wire::encode(std::tie(build_identity(), working_folder, budget, tasks)));
}

bool run_chunk(const Path& chunk, RecipeList recipes, const FileSource& source) {
  const std::optional<Bytes> bytes = wire::unseal(Descriptor(chunk));
  if (!bytes) fail(ErrorKind::io, "{}: this node finds it missing or damaged", chunk.string());
  if (wire::decode<ContentHash>(*bytes) != build_identity()) {
    fail(ErrorKind::unsupported,
         "this node has another build of Kiln, or of a library, than the machine that submits; "
         "compare what 'kiln --version -v' says on both");
  }
  auto [identity, working_folder, budget, tasks] =
      wire::decode<std::tuple<ContentHash, Path, Budget, Tasks>>(*bytes);
  // A node that Slurm has given up may still be at work on the same chunk.
  std::random_device random;
  const Path path = results_folder(chunk) / fmt::format("{:08x}{:08x}", random(), random());
  const Descriptor results(path, Descriptor::Open::create);
  std::filesystem::current_path(working_folder);

  budget.threads = allotted_threads();
  WorkerPool pool(budget, recipes, forked_workers(recipes, source));
  for (auto& [ticket, task] : tasks) pool.start(ticket, std::move(task));
  bool all_done = true;
  while (!pool.is_idle()) {
    for (const auto& ended : pool.wait()) {
      all_done = all_done && ended.second.result.is_done();
      if (!results.write(wire::seal(wire::encode(ended)))) {
        fail(ErrorKind::io, "{}: cannot be written: {}", path.string(), describe_errno(errno));
      }
    }
  }
  return all_done;
}

}  // namespace kiln
