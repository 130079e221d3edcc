#pragma once

#include <memory>

#include "kiln/formats/os/child_process.hpp"
#include "kiln/pipelines/engine/task.hpp"

// A worker is a process that does one task after another. It is sent whether the task may wait, and
// the task, each sealed. It answers with the outcome, or with nothing for "ask again later". A
// notice tells it how many threads it may use from now on.
namespace kiln {

/// `threads` is the most that the worker will ever be granted.
using StartWorker = std::function<std::unique_ptr<ChildProcess>(int threads)>;

/// For a command: forks, which start in no time. The process must not have run a parallel loop.
StartWorker forked_workers(RecipeList recipes, const FileSource& source);

/// For someone else's program, which may have threads: `kiln-worker`, from beside libkiln.
StartWorker spawned_workers();

/// In the worker. It returns when the channel is closed.
void serve_tasks(const Descriptor& channel, int threads, RecipeList recipes,
                 const FileSource& source);

}  // namespace kiln
