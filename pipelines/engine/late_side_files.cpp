#include "kiln/pipelines/engine/late_side_files.hpp"

#include <unordered_set>

#include "kiln/formats/files/spelling.hpp"
#include "kiln/pipelines/engine/real_paths.hpp"

namespace kiln {

std::optional<Path> find_late_side_file(const Plan& plan, const RunResult& run) {
  RealPaths real;
  std::unordered_multimap<std::string, size_t> readers;
  for (size_t job = 0; job < run.jobs.size(); ++job) {
    const JobResult& result = run.jobs[job];
    if (result.reads.size() < 2 && result.misses.empty()) continue;
    std::unordered_set<std::string> planned;
    for (const Path& path : planned_reads(plan.jobs[job])) planned.insert(path);
    for (const std::vector<Path>* paths : {&result.reads, &result.misses}) {
      for (const Path& path : *paths) {
        if (!planned.contains(path)) readers.emplace(plain_spelling(real.of(path)), job);
      }
    }
  }
  for (size_t job = 0; job < run.jobs.size() && !readers.empty(); ++job) {
    if (run.jobs[job].reason.empty()) continue;  // Its outputs were up to date.
    for (const JobResult::Output& output : run.jobs[job].outputs) {
      auto [reader, end] = readers.equal_range(plain_spelling(real.of(output.path)));
      for (; reader != end; ++reader) {
        if (reader->second != job) return output.path;
      }
    }
  }
  return std::nullopt;
}

}  // namespace kiln
