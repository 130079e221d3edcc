#include "kiln/builder.hpp"

#include <mutex>

#include "kiln/formats/archives/archive_source.hpp"
#include "kiln/pipelines/calls.hpp"
#include "kiln/pipelines/engine/builder.hpp"
#include "kiln/pipelines/engine/plan/manifest_plan.hpp"
#include "kiln/pipelines/engine/runners/worker_pool.hpp"
#include "kiln/pipelines/engine/store/cache.hpp"
#include "kiln/pipelines/recipes/recipes.hpp"

namespace kiln {

struct Builder::State {
  std::optional<std::string> cache;
  Budget budget;
  bool force = false;
  std::vector<std::string> platforms;
  std::function<void(const Progress&)> progress;
  std::mutex stop_mutex;
  std::stop_source stop;

  std::stop_token renew_stop() {
    const std::lock_guard lock(stop_mutex);
    stop = {};
    return stop.get_token();
  }

  ToolResult build(const std::function<Plan()>& make_plan) {
    const std::stop_token token = renew_stop();
    Progress now;
    const auto job_ended = [&](const Job& job, const JobResult& result) {
      now = {now.ended + 1,
             now.total,
             job.tool,
             job.title(),
             std::string(name_of(result.status)),
             result.error ? result.error->message : ""};
      if (progress) progress(now);
    };
    return result_of([&] {
      const Plan plan = make_plan();
      WorkerPool pool(budget, all_recipes(), spawned_workers());
      engine::Builder builder(all_recipes(), disk(), pool,
                              {[&](size_t total) { now.total = total; }, job_ended});
      return builder.build(plan, {.force = force, .cache = choose_cache(cache, plan.project)},
                           token);
    });
  }
};

Builder::Builder() : state_(std::make_unique<State>()) {}
Builder::~Builder() = default;

void Builder::set_cache(const std::string& folder) { state_->cache = folder; }
void Builder::set_threads(int threads) { state_->budget.threads = std::min(threads, most_threads); }
void Builder::set_force(bool force) { state_->force = force; }
void Builder::set_platforms(const std::vector<std::string>& names) { state_->platforms = names; }

void Builder::on_progress(std::function<void(const Progress&)> callback) {
  state_->progress = std::move(callback);
}

ToolResult Builder::build(const std::string& manifest, const std::string& output) {
  const ManifestCall call{manifest, output.empty() ? std::nullopt : std::optional<Path>(output),
                          state_->platforms};
  return state_->build([&] {
    FileReader files(disk());
    return plan_manifest(call, all_recipes(), files);
  });
}

ToolResult Builder::run(const std::vector<ToolCall>& calls) {
  return state_->build([&] { return plan_calls(calls); });
}

void Builder::cancel() {
  const std::lock_guard lock(state_->stop_mutex);
  state_->stop.request_stop();
}

}  // namespace kiln
