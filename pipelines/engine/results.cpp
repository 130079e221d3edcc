#include "kiln/pipelines/engine/results.hpp"

namespace kiln {

bool Results::is_private(const Job& job) const {
  return job.output.native().starts_with(helpers_prefix_);
}

JobResult Results::skipped_for(size_t index, size_t writer) const {
  const Job& job = graph_[index].job;
  const Graph::Node& other = graph_[writer];
  if (writes_) {
    const std::string reason = fmt::format("'{}' was not baked", other.job.title());
    return {.reason = reason,
            .warnings = {fmt::format("{}: skipped, because {}", job.title(), reason)}};
  }
  if (!is_private(other.job)) {
    return {.reason = fmt::format("it waits for '{}', which is out of date", other.job.title())};
  }
  return {.reason = (is_private(job) ? "" : "a part of it is out of date: ") + other.result.reason};
}

void Results::warn(const std::string& warning) {
  // What is wrong with a source is so for every platform.
  if (!plan_.platforms.empty() && !said_.insert(warning).second) return;
  observer_.warned(result_.warnings.emplace_back(warning));
}

void Results::add_plan() {
  result_.platforms = plan_.platforms;
  result_.unlisted.push_back({.listings = plan_.sources});
  for (const std::string& warning : plan_.warnings) warn(warning);
}

void Results::add_expansion(const JobOutcome& outcome) {
  result_.unlisted.push_back(outcome.result);
  for (const std::string& warning : outcome.result.warnings) warn(warning);
  result_.findings.push_back(outcome.result.stats_text);
  if (!outcome.summary.empty()) result_.summaries.push_back(outcome.summary);
}

void Results::count_from(size_t first) {
  if (!roots_) roots_ = graph_.size();
  for (size_t index = first; index < graph_.size(); ++index) {
    const Job& job = graph_[index].job;
    if (!is_helper(recipes_, job.tool)) total_ += std::max<size_t>(job.batch.size(), 1);
  }
  observer_.planned(total_);
}

void Results::job_ended(size_t index) {
  const Graph::Node& node = graph_[index];
  const bool is_hidden = is_helper(recipes_, node.job.tool);
  if (node.result.is_done() && node.job.is_expansion()) {
    if (!is_hidden) observer_.planned(total_ -= node.job.batch.size());
  } else if (node.result.is_done() && is_hidden) {
    for (const std::string& warning : node.result.warnings) warn(warning);
  } else if (!is_hidden || node.result.status == Status::failed) {
    if (!node.job.is_expansion()) observer_.job_ended(node.job, node.result);
    for (const Job& member : node.job.batch) observer_.job_ended(member, node.result);
  }
}

bool Results::skip_the_rest(bool was_cancelled, bool has_failed_fast) {
  bool any = false;
  for (size_t index = 0; index < graph_.size(); ++index) {
    Graph::Node& node = graph_[index];
    if (node.has_ended()) continue;
    node.result = {.reason =
                       was_cancelled ? "the build was cancelled" : "--fail-fast stopped the run"};
    if (!was_cancelled && !has_failed_fast) {
      node.result = failed_with(
          ErrorKind::invalid, node.job.title() + ": jobs wait for each other's outputs in a cycle");
    }
    job_ended(index);
    any = true;
  }
  return any;
}

void Results::list(size_t index) {
  Graph::Node& node = graph_[index];
  const std::string platform(plan_.platform_of(node.job));
  // In a run that only looks, a helper's output that users see counts like any other.
  const bool is_amiss = node.result.status == Status::failed ||
                        (!writes_ && !node.result.is_done() && !is_private(node.job));
  if (node.job.is_expansion() && node.result.is_done()) {
    for (const size_t child : node.children) list(child);
  } else if (is_helper(recipes_, node.job.tool) && !is_amiss) {
    result_.unlisted.push_back(std::move(node.result));
  } else if (node.job.is_expansion()) {
    for (Job& member : node.job.batch)
      result_.jobs.push_back({std::move(member), node.recipe, node.result, platform});
  } else {
    result_.jobs.push_back({std::move(node.job), node.recipe, std::move(node.result), platform});
  }
}

BuildResult Results::finish(const std::set<Path>& removed, bool was_cancelled) && {
  result_.jobs.reserve(total_);
  for (size_t index = 0; index < roots_.value_or(0); ++index) list(index);
  result_.removed.assign(removed.begin(), removed.end());
  result_.was_cancelled = was_cancelled;
  return std::move(result_);
}

}  // namespace kiln
