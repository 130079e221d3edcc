#include "kiln/pipelines/engine/run.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <mutex>
#include <new>

#include "kiln/core/parallel.hpp"

namespace kiln {
namespace {

/// Code that works in memory knows no file names, so its messages get the job's here.
Error naming_a_file(const Job& job, const ReadRecord& reads, const Error& error) {
  const std::string_view message = error.what();
  const auto named = [&](const Path& path) { return message.starts_with(path.string()); };
  if (std::ranges::any_of(planned_reads(job), named) ||
      std::ranges::any_of(planned_writes(job), named) ||
      std::ranges::any_of(reads.files, named, &ReadRecord::File::path)) {
    return error;
  }
  const Path& subject = job.inputs.empty() ? job.output : job.inputs.front();
  return {error.kind(), fmt::format("{}: {}", subject.string(), message)};
}

std::optional<Error> try_to_bake(Bake& bake) {
  try {
    bake.job.recipe->bake(bake);
    bake.outputs.commit();
    return std::nullopt;
  } catch (const Error& error) {
    return error;
  } catch (const UsageError& error) {
    return Error(ErrorKind::invalid, error.what());
  } catch (const std::bad_alloc&) {
    return Error(ErrorKind::limit, "out of memory; run fewer jobs at once, with -j");
  } catch (const std::exception& error) {
    return Error(ErrorKind::internal, error.what());
  }
}

JobResult skipped(const Job& job, const Job& missing) {
  return {.warnings = {fmt::format("{}: skipped, because '{}' was not baked",
                                   (job.output.empty() ? job.inputs.front() : job.output).string(),
                                   missing.output.string())}};
}

}  // namespace

JobResult run_job(const Job& job, const FileSource& source) {
  const auto start = std::chrono::steady_clock::now();
  FileReader files(source);
  OutputSet outputs;
  Bake bake{job, job.options, files, outputs};
  const std::optional<Error> error = try_to_bake(bake);
  JobResult result{error ? Status::failed : Status::baked, files.record()};
  result.warnings = std::move(bake.warnings);
  if (error) {
    result.error = naming_a_file(job, result.reads, *error);
  } else {
    result.outputs = outputs.paths();
    // These may be staged by several threads, in any order.
    if (!job.output_files.empty()) std::ranges::sort(result.outputs);
    result.stats = std::move(bake.stats);
  }
  result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return result;
}

std::vector<JobResult> run_jobs(std::span<const Job> jobs, const Schedule& schedule,
                                const JobObserver& observe) {
  std::vector<JobResult> results(jobs.size());
  std::mutex observing;
  const auto run = [&](size_t index) {
    const std::vector<size_t>& needs = schedule.needs[index];
    const auto missing = std::ranges::find_if(
        needs, [&](size_t need) { return results[need].status != Status::baked; });
    results[index] =
        missing == needs.end() ? run_job(jobs[index]) : skipped(jobs[index], jobs[*missing]);
    const std::lock_guard lock(observing);
    observe(jobs[index], results[index]);
  };
  for (const std::vector<size_t>& stage : schedule.stages) {
    // Each thread takes the next job. One that finds none left helps with the others' rows.
    std::atomic<size_t> next = 0;
    parallel_for(stage.size() == 1 ? 1 : thread_count(), [&](size_t /*thread*/) {
      for (size_t at = next++; at < stage.size(); at = next++) run(stage[at]);
    });
  }
  return results;
}

}  // namespace kiln
