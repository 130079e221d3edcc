#include "kiln/pipelines/engine/workers/crew.hpp"

#include <set>

#include "kiln/pipelines/engine/request.hpp"
#include "kiln/pipelines/engine/wire.hpp"

namespace kiln {

Pool make_pool(const Crew& crew, const Budget& budget) {
  const auto work = [&](const Worker::Task& task) {
    const std::optional<Settlement> settlement =
        settle(crew.jobs[task.number], crew.last_record(task.number), crew.policy, task.can_wait);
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
