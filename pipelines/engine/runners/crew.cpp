#include "kiln/pipelines/engine/runners/crew.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <set>

#include "kiln/pipelines/engine/plan/request.hpp"
#include "kiln/pipelines/engine/store/wire.hpp"

namespace kiln {

namespace {

/// Workers that made their temporaries in one folder would wait for its lock.
Policy with_own_staging(Policy policy) {
  const Path own = policy.staging / std::to_string(getpid());
  if (!policy.staging.empty() && mkdir(own.c_str(), 0777) == 0) policy.staging = own;
  return policy;
}

}  // namespace

Pool make_pool(const Crew& crew, const Budget& budget) {
  const auto work = [&crew, policy = std::optional<Policy>()](const Worker::Task& task) mutable {
    if (!policy) policy = with_own_staging(crew.policy);
    const std::optional<Settlement> settlement =
        settle(crew.jobs[task.number], crew.last_record(task.number), *policy, task.can_wait);
    return settlement ? wire::encode(*settlement) : Bytes();
  };
  const auto answered = [&](size_t job, ByteView answer) {
    crew.settled(job, wire::decode<Settlement>(answer));
  };
  const auto abandoned = [&](size_t job, pid_t worker) {
    if (!crew.policy.staging.empty()) return;  // That is emptied as a whole.
    std::set<Path> folders;
    for (const Path& path : planned_writes(crew.jobs[job]))
      folders.insert(path.parent_path() / ".");
    for (const Path& folder : folders) OutputSet::clean_up_after(worker, folder);
  };
  const auto lost = [&](size_t job, const Error& cause) {
    const std::string message =
        fmt::format("{}: {}", subject_of(crew.jobs[job]).string(), cause.what());
    crew.settled(job, {failed_with(cause.kind(), message)});
  };
  return {budget, work, {answered, abandoned, lost}};
}

}  // namespace kiln
