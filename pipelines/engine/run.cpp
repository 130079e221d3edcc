#include "kiln/pipelines/engine/run.hpp"

#include <algorithm>
#include <unordered_set>

#include "kiln/pipelines/engine/late_side_files.hpp"
#include "kiln/pipelines/engine/runners/crew.hpp"
#include "kiln/pipelines/engine/store/leftovers.hpp"
#include "kiln/pipelines/engine/store/wire.hpp"

namespace kiln {
namespace {

using Mode = RunSettings::Mode;
using Reach = Policy::Reach;

Reach reach_of(const RunSettings& settings) {
  if (settings.mode == Mode::dry_run) return Reach::look;
  if (settings.mode == Mode::check) return Reach::check;
  return settings.slurm ? Reach::restore : Reach::bake;
}

class Run {
 public:
  Run(const Plan& plan, const Schedule& schedule, const RunSettings& settings,
      const RunObserver& observer)
      : plan_(plan),
        schedule_(schedule),
        settings_(settings),
        observer_(observer),
        result_{.jobs = std::vector<JobResult>(plan.jobs.size())},
        states_(plan.jobs.size()) {
    for (size_t job = 0; job < states_.size(); ++job) {
      states_[job].open_needs = schedule.needs[job].size();
      for (const size_t need : schedule.needs[job]) states_[need].dependents.push_back(job);
    }
  }

  RunResult run() && {
    open_ledger();
    find_old_jobs();
    const Crew crew{plan_.jobs, policy_, [&](size_t job) { return last_record(job); },
                    [&](size_t job, Settlement settlement) { take(job, std::move(settlement)); }};
    pass_over_unchanged_jobs();
    // With Slurm, each round ends in one job array of all that is ready and not in the cache.
    while (!ready_.empty() && !has_stopped_) {
      Pool pool = make_pool(crew, settings_.budget);
      pool_ = &pool;
      if (settings_.fail_fast) pool.never_hand_out_early();
      for (const size_t job : std::exchange(ready_, {})) pool.add(job);
      pool.run();
      pool_ = nullptr;
      if (!for_slurm_.empty() && !has_stopped_) bake_on_cluster();
    }
    for (size_t job = 0; job < states_.size(); ++job) {
      if (!states_[job].has_ended) note_end(job, {.reason = "--fail-fast stopped the run"});
    }
    if (leftovers_) remove_leftovers();
    return std::move(result_);
  }

 private:
  struct State {
    size_t open_needs = 0;
    std::vector<size_t> dependents;
    bool has_ended = false;
  };

  void open_ledger() {
    policy_ = {.reach = reach_of(settings_), .force = settings_.force, .cache = settings_.cache};
    if (plan_.folder.empty()) return;
    const auto on_wait = [&] {
      observer_.note(fmt::format("waiting for another build in '{}'", plan_.folder.string()));
    };
    bool may_write = settings_.mode == Mode::build;
    try {
      ledger_.emplace(plan_, may_write, on_wait);
    } catch (const Error& error) {
      if (settings_.slurm) throw;
      result_.warnings.push_back(fmt::format("{}; so no records are kept", error.what()));
      may_write = false;
      ledger_.emplace(plan_, may_write, on_wait);
    }
    leftovers_.emplace(plan_, *ledger_, may_write);
    ids_ = ids_of(plan_.jobs, plan_.folder);
    policy_.folder = plan_.folder;
    policy_.staging = ledger_->staging();
  }

  std::optional<Record> last_record(size_t job) const {
    return ledger_ ? ledger_->find(ids_[job]) : std::nullopt;
  }

  void find_old_jobs() {
    if (!ledger_ || !plan_.is_whole_project) return;
    const std::unordered_set<std::string_view> current(ids_.begin(), ids_.end());
    for (const std::string& id : ledger_->ids()) {
      if (current.contains(id)) continue;
      leftovers_->remove_obstacles(of_old_jobs_.emplace_back(ledger_->find(id).value_or(Record())));
    }
  }

  void remove_leftovers() {
    // A job may be missing only because what failed could not be read, such as a pack.
    const bool has_failed =
        std::ranges::count(result_.jobs, Status::failed, &JobResult::status) > 0;
    if (!of_old_jobs_.empty() && !has_failed) {
      for (const JobResult& result : result_.jobs) leftovers_->spare(result);
      for (const Record& old : of_old_jobs_) {
        leftovers_->remove_all(old);
        ledger_->forget(old.id);
      }
    }
    std::ranges::copy(leftovers_->removed(), std::back_inserter(result_.removed));
    std::ranges::copy(leftovers_->warnings(), std::back_inserter(result_.warnings));
  }

  /// Most runs have little to do, and need no worker to see it.
  void pass_over_unchanged_jobs() {
    FileReader files;
    Probe probe(files);
    for (const std::vector<size_t>& stage : schedule_.stages) {
      for (const size_t job : stage) {
        if (states_[job].open_needs > 0) continue;
        const std::optional<Record> last = last_record(job);
        auto result =
            last ? settle_by_stamps(plan_.jobs[job], *last, policy_, probe) : std::nullopt;
        if (!result) {
          ready_.push_back(job);
          continue;
        }
        note_end(job, std::move(*result));
        for (const size_t dependent : states_[job].dependents) --states_[dependent].open_needs;
      }
    }
  }

  void take(size_t job, Settlement settlement) {
    if (settlement.result.status == Status::skipped && policy_.reach == Reach::restore) {
      for_slurm_.push_back(job);
      result_.jobs[job].reason = settlement.result.reason;
      return;
    }
    if (!settlement.cache_trouble.empty() && !std::exchange(has_cache_trouble_, true)) {
      result_.warnings.push_back("results are not being cached: " + settlement.cache_trouble);
    }
    if (std::optional<Record>& record = settlement.record; record && ledger_) {
      record->id = ids_[job];
      if (const std::optional<Record> last = last_record(job)) {
        leftovers_->remove_replaced(plan_.jobs[job], *last, *record);
      }
      ledger_->add(wire::encode(*record));
    }
    if (settlement.result.status == Status::failed && settings_.fail_fast) {
      has_stopped_ = true;
      if (pool_ != nullptr) pool_->drop_waiting();
    }
    note_end(job, std::move(settlement.result));
    release_dependents(job);
  }

  void note_end(size_t job, JobResult result) {
    states_[job].has_ended = true;
    result_.jobs[job] = std::move(result);
    observer_.job_ended(plan_.jobs[job], result_.jobs[job]);
  }

  void release_dependents(size_t job) {
    for (const size_t dependent : states_[job].dependents) {
      if (states_[dependent].has_ended) continue;
      const bool makes_do =
          plan_.jobs[dependent].recipe->runs_after_failures && settings_.mode == Mode::build;
      if (!result_.jobs[job].is_done() && !makes_do) {
        note_end(dependent, skipped(plan_.jobs[dependent], plan_.jobs[job]));
        release_dependents(dependent);
      } else if (--states_[dependent].open_needs == 0) {
        start(dependent);
      }
    }
  }

  void start(size_t job) {
    if (pool_ != nullptr) return pool_->add(job);
    ready_.push_back(job);
  }

  JobResult skipped(const Job& job, const Job& need) const {
    if (settings_.mode != Mode::build) {
      return {.reason =
                  fmt::format("it waits for '{}', which is out of date", need.output.string())};
    }
    const std::string reason = fmt::format("'{}' was not baked", need.output.string());
    const Path& subject = job.output.empty() ? subject_of(job) : job.output;
    return {.reason = reason,
            .warnings = {fmt::format("{}: skipped, because {}", subject.string(), reason)}};
  }

  void bake_on_cluster() {
    const auto settled = [&](size_t job, Settlement settlement) {
      settlement.result.reason = result_.jobs[job].reason;
      take(job, std::move(settlement));
      return !has_stopped_;
    };
    std::vector<size_t> jobs = std::exchange(for_slurm_, {});
    std::ranges::sort(jobs);
    bake_with_slurm({plan_.jobs, jobs, policy_, settings_.budget, settled, observer_.note},
                    settings_.slurm.value_or(SlurmSettings()));
  }

  const Plan& plan_;
  const Schedule& schedule_;
  const RunSettings& settings_;
  const RunObserver& observer_;
  std::optional<Ledger> ledger_;
  std::vector<std::string> ids_;
  Policy policy_;
  std::optional<Leftovers> leftovers_;
  std::vector<Record> of_old_jobs_;
  RunResult result_;
  std::vector<State> states_;
  std::vector<size_t> ready_;  ///< While there is no pool.
  std::vector<size_t> for_slurm_;
  Pool* pool_ = nullptr;
  bool has_stopped_ = false;
  bool has_cache_trouble_ = false;
};

constexpr int most_repeats = 8;

bool is_news(const JobResult& now, const JobResult& before) {
  return now.is_done() ? !now.reason.empty() || !before.is_done() : now.status != before.status;
}

}  // namespace

RunResult run_plan(const Plan& plan, const Schedule& schedule, const RunSettings& settings,
                   const RunObserver& observer) {
  RunResult result = Run(plan, schedule, settings, observer).run();
  if (settings.mode != Mode::build) return result;

  // That a side file is another job's output shows only when it has been read, perhaps too early.
  RunSettings again = settings;
  again.force = false;
  const RunObserver of_changes{[&](const Job& job, const JobResult& now) {
                                 if (is_news(now, result.jobs[&job - plan.jobs.data()]))
                                   observer.job_ended(job, now);
                               },
                               observer.note};
  std::optional<Path> late = find_late_side_file(plan, result);
  for (int round = 0; late && round < most_repeats && !plan.folder.empty(); ++round) {
    RunResult next = Run(plan, schedule, again, of_changes).run();
    late = find_late_side_file(plan, next);
    for (size_t job = 0; job < next.jobs.size(); ++job) {
      if (is_news(next.jobs[job], result.jobs[job])) result.jobs[job] = std::move(next.jobs[job]);
    }
    std::ranges::move(next.removed, std::back_inserter(result.removed));
  }
  if (late) {
    result.warnings.push_back(fmt::format(
        "{}: one job wrote it while another looked for it, so run again", late->string()));
  }
  return result;
}

}  // namespace kiln
