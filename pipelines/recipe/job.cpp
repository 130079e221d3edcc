#include "kiln/pipelines/recipe/job.hpp"

#include <algorithm>

namespace kiln {

bool Job::waits_for(const Path& path) const {
  return std::ranges::count(needs, path, &Need::path) > 0;
}

std::vector<Path> Job::main_outputs() const {
  return outputs.empty() && !output.empty() ? std::vector{output} : outputs;
}

Job expansion_of(std::vector<Job> batch) {
  const Job& first = batch.front();
  Job job{.tool = first.tool, .name = first.name, .output = first.output, .request = first.request};
  job.inputs.assign(first.inputs.begin(), first.inputs.begin() + (first.inputs.empty() ? 0 : 1));
  job.batch = std::move(batch);
  return job;
}

}  // namespace kiln
