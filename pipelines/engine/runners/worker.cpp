#include "kiln/pipelines/engine/runners/worker.hpp"

#include "kiln/core/parallel.hpp"
#include "kiln/core/thread_limit.hpp"
#include "kiln/formats/bytes/wire.hpp"
#include "kiln/formats/os/load_module.hpp"
#include "kiln/formats/os/process.hpp"
#include "kiln/pipelines/engine/update_job.hpp"

namespace kiln {

StartWorker forked_workers(RecipeList recipes, const FileSource& source) {
  return [recipes, &source](int threads) {
    return std::make_unique<ChildProcess>(
        [&](const Descriptor& channel) { serve_tasks(channel, threads, recipes, source); });
  };
}

StartWorker spawned_workers() {
  return [](int threads) {
    return std::make_unique<ChildProcess>(library_folder() / "kiln-worker",
                                          std::to_string(threads));
  };
}

void serve_tasks(const Descriptor& channel, int threads, RecipeList recipes,
                 const FileSource& source) {
  with_threads(threads, [&] {
    listen_to_parent(
        [limit = limit_threads(1)](int granted) mutable { limit = limit_threads(granted); },
        OutputSet::abandon_all);
    Path own_staging;
    while (const std::optional<Bytes> can_wait = wire::unseal(channel)) {
      auto task = wire::decode<Task>(wire::unseal(channel).value_or(Bytes()));
      // Workers that made their temporaries in one folder would wait for its lock.
      if (Path& staging = task.policy.staging; !staging.empty()) {
        staging /= std::to_string(process_id());
        std::error_code ignored;
        if (std::exchange(own_staging, staging) != staging) create_directory(staging, ignored);
      }
      const auto outcome = update_job(task, recipes, source, wire::decode<bool>(*can_wait));
      if (!channel.write(wire::seal(outcome ? wire::encode(*outcome) : Bytes()))) break;
    }
    end_child(0);
  });
}

}  // namespace kiln
