#include "kiln/pipelines/engine/builder.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "kiln/formats/bytes/wire.hpp"
#include "kiln/formats/os/scratch_folder.hpp"
#include "kiln/formats/versions/versions.hpp"
#include "kiln/pipelines/engine/plan/make_jobs.hpp"
#include "kiln/pipelines/engine/results.hpp"
#include "kiln/pipelines/engine/store/entries_in_use.hpp"
#include "kiln/pipelines/engine/store/replaced_files.hpp"
#include "kiln/pipelines/engine/store/stale_outputs.hpp"

namespace kiln::engine {

/// One call of `build`.
class Builder::Build {
 public:
  Build(Builder& builder, const Plan& plan, const BuildSettings& settings, std::stop_token stop)
      : recipes_(builder.recipes_),
        source_(builder.source_),
        runner_(builder.runner_),
        observer_(builder.observer_),
        plan_(plan),
        settings_(settings),
        stop_(std::move(stop)),
        graph_(plan, recipes_, source_),
        results_(plan, recipes_, graph_, observer_, writes()),
        log_(plan.project.folder.empty() ? builder.log_in_memory_ : open_log()),
        policy_{settings.mode,       settings.force, settings.cache,
                plan.project.folder, log_.staging(), helpers_folder()},
        stale_(plan, graph_, log_, !log_.staging().empty()) {
    results_.set_helpers_folder(policy_.scratch);
    if (writes() && !settings.cache.empty()) in_use_.emplace(settings.cache, plan.project);
    // Platforms share their equal work through a cache, if need be one that goes with the build.
    if (plan.platforms.size() > 1 && (settings.cache.empty() || settings.force) &&
        !policy_.staging.empty()) {
      policy_.passing_cache = policy_.staging / scratch_.path().filename();
    }
  }
  Build(const Build&) = delete;
  Build& operator=(const Build&) = delete;
  /// Forked workers share the log's lock, so they must end before it is closed.
  ~Build() { runner_.cancel(); }

  BuildResult run() && {
    MadeJobs made = make_jobs(plan_, recipes_, source_, [&](std::vector<Job>& jobs) {
      for (const Job& job : jobs) early_.erase(job.request);  // The request has changed.
      expand_early(jobs);
    });
    if (stop_.stop_requested()) return {.was_cancelled = true};
    graph_.add(std::move(made.jobs), settings_.reports);
    policy_.has_several_jobs = graph_.size() > 1;
    const std::vector<std::string> expansions = accept_plan(made.warnings);
    stale_.prepare(expansions);
    queue_from(0);
    run_loop([&](size_t node, JobOutcome outcome) { take(node, std::move(outcome)); });
    return wind_up(made.has_unmatched_pattern);
  }

 private:
  /// An expansion that ran before the graph was made.
  struct Early {
    std::string id;
    JobOutcome outcome;
  };

  bool writes() const { return settings_.mode >= Mode::restore; }

  /// A checkout of baked files comes without it, and a check must not make it.
  Path helpers_folder() const {
    if (!own_log_) return scratch_.path();
    const Path kept = own_prefix(plan_.project) += ".helpers";
    return settings_.mode != Mode::check || source_.exists(kept) ? kept : scratch_.path();
  }

  Policy policy_for(const Job& job) const {
    Policy policy = policy_;
    // The outputs to be checked are made from these, which go with the temporary folder.
    if (policy.mode == Mode::check &&
        job.output.native().starts_with((scratch_.path() / "").native())) {
      policy.mode = Mode::bake;
      policy.cache.clear();
    }
    if (!plan_.platform_of(job).empty()) policy.scratch /= plan_.platform_of(job);
    return policy;
  }

  BuildLog& open_log() {
    const auto on_wait = [&] {
      observer_.note(
          fmt::format("waiting for another build in '{}'", plan_.project.folder.string()));
    };
    try {
      return own_log_.emplace(plan_.project, writes(), on_wait);
    } catch (const Error& error) {
      results_.warn(fmt::format("{}; so no records are kept", error.what()));
      return own_log_.emplace(plan_.project, false, on_wait);
    }
  }

  /// The only place where a build waits.
  void run_loop(const std::function<void(size_t, JobOutcome)>& take_outcome) {
    while (true) {
      for (; !ready_.empty(); ready_.pop_front()) consider(ready_.front());
      if (stop_.stop_requested()) runner_.cancel();
      if (runner_.is_idle()) return;
      for (auto& [ticket, outcome] : runner_.wait()) take_outcome(ticket, std::move(outcome));
    }
  }

  /// Most jobs of most runs have nothing to do, and need no worker to see it.
  bool still_holds(const std::optional<JobOutcome>& last, const ContentHash& job_hash) {
    const auto is_unchanged = [&](const Witness& witness) {
      return source_.still_has(witness.path, witness.stamp);
    };
    return last && last->job_hash == job_hash &&
           std::ranges::all_of(last->witnesses, is_unchanged) &&
           (!in_use_ || in_use_->use(last->cache_files));
  }

  static ContentHash hash_of(const Job& job, const std::vector<Path>& failed_needs = {}) {
    return wire::hash(std::tie(build_identity(), job, failed_needs));
  }

  void log(const std::string& id, JobOutcome outcome) {
    outcome.result = {.status = Status::cached,
                      .reads = std::move(outcome.result.reads),
                      .listings = std::move(outcome.result.listings),
                      .misses = std::move(outcome.result.misses),
                      .outputs = std::move(outcome.result.outputs),
                      .warnings = std::move(outcome.result.warnings),
                      .stats_text = std::move(outcome.result.stats_text)};
    log_.add(id, outcome);
  }

  /// Replaces each expansion that waits for nothing with its jobs. One that fails stays, and fails
  /// in the graph, where others may be waiting for it.
  void expand_early(std::vector<Job>& jobs) {
    std::map<size_t, JobOutcome> outcomes;
    for (size_t i = 0; i < jobs.size(); ++i) {
      if (!jobs[i].is_expansion() || !jobs[i].needs.empty()) continue;
      std::optional<JobOutcome> last = log_.entries().find(id_of(jobs[i], plan_));
      if (!settings_.force && still_holds(last, hash_of(jobs[i]))) {
        outcomes[i] = std::move(*last);
      } else {
        runner_.start(i, {jobs[i], policy_for(jobs[i])});
      }
    }
    run_loop([&](size_t i, JobOutcome outcome) { outcomes[i] = std::move(outcome); });
    if (outcomes.empty()) return;
    std::vector<Job> expanded;
    for (size_t i = 0; i < jobs.size(); ++i) {
      const auto found = outcomes.find(i);
      if (found != outcomes.end() && found->second.is_refusal) {
        plan_.refuse_request(jobs[i].request, found->second.result.error->message);
      }
      if (found == outcomes.end() || !found->second.result.is_done()) {
        expanded.push_back(std::move(jobs[i]));
        continue;
      }
      JobOutcome& outcome = found->second;
      const bool is_new = outcome.result.status == Status::baked;
      std::vector<Job> added = is_new ? outcome.jobs : std::move(outcome.jobs);
      for (Job& job : added) job.request = jobs[i].request;
      if (is_new) outcome.job_hash = hash_of(jobs[i]);
      early_[jobs[i].request].push_back({id_of(jobs[i], plan_), std::move(outcome)});
      expand_early(added);
      std::ranges::move(added, std::back_inserter(expanded));
    }
    jobs = std::move(expanded);
  }

  /// The last refusals, and then all that planning has to say. Returns the early expansions' ids.
  std::vector<std::string> accept_plan(const Warnings& warnings) {
    std::vector<const Early*> all;
    for (const auto& request : early_) {
      for (const Early& early : request.second) all.push_back(&early);
    }
    if (!plan_.project.manifest.empty()) graph_.refuse_if_replaced(plan_.project.manifest);
    for (const Early* early : all) {
      for (const Path& path : early->outcome.result.reads) graph_.refuse_if_replaced(path);
    }
    results_.add_plan();
    for (const std::string& warning : warnings) results_.warn(warning);
    std::vector<std::string> ids;
    for (const Early* early : all) {
      results_.add_expansion(early->outcome);
      ids.push_back(early->id);
    }
    return ids;
  }

  void queue_from(size_t first) {
    results_.count_from(first);
    for (size_t node = first; node < graph_.size(); ++node) {
      if (graph_[node].open_edges == 0) ready_.push_back(node);
    }
  }

  /// For a job whose writers have all ended.
  void consider(size_t index) {
    Graph::Node& node = graph_[index];
    std::vector<Path> failed_needs;
    for (const Graph::Edge& edge : node.edges) {
      const Graph::Node& writer = graph_[edge.writer];
      if (writer.result.is_done()) continue;
      if (!writes() || (edge.need != nullptr && !edge.need->is_optional)) {
        return end(index, results_.skipped_for(index, edge.writer));
      }
      failed_needs.push_back(edge.need != nullptr ? edge.need->path : edge.side_file);
    }
    const bool force = settings_.force && node.started_at == 0;
    node.started_at = ++clock_;
    node.job_hash = hash_of(node.job, failed_needs);
    using Part = LogEntries::Part;
    std::optional<JobOutcome> last =
        log_.entries().find(node.id, node.job.is_expansion() ? Part::all : Part::first_fields);
    if (!force && still_holds(last, node.job_hash)) return finish(index, std::move(*last));
    if (has_failed_fast_) return;
    Task task{node.job, policy_for(node.job), log_.entries().find(node.id),
              std::move(failed_needs)};
    task.policy.force = force;
    runner_.start(index, std::move(task));
  }

  void take(size_t index, JobOutcome outcome) {
    const Graph::Node& node = graph_[index];
    std::ranges::move(std::exchange(outcome.replaced, {}), std::back_inserter(replaced_));
    if (const std::string trouble = std::exchange(outcome.cache_trouble, {});
        !trouble.empty() && !std::exchange(has_cache_trouble_, true)) {
      results_.warn("results are not being cached: " + trouble);
    }
    if (outcome.result.is_done()) {
      if (const std::optional<JobOutcome> last = log_.entries().find(node.id)) {
        stale_.remove_replaced(node, *last, outcome);
      }
      outcome.job_hash = node.job_hash;
      if (writes()) log(node.id, outcome);
      if (in_use_) in_use_->use(outcome.cache_files);
    }
    finish(index, std::move(outcome));
  }

  void finish(size_t index, JobOutcome outcome) {
    Graph::Node& node = graph_[index];
    if (node.job.is_expansion()) {
      return end(index, outcome.result.is_done() ? grow(index, outcome) : outcome.result);
    }
    // A second run that finds nothing to do leaves the word to the first.
    const bool is_news =
        !node.result.is_done() || !outcome.result.is_done() || !outcome.result.reason.empty();
    if (is_news) node.result = std::move(outcome.result);
    if (!add_late_edges(index)) return end(index, std::move(node.result));
    if (node.open_edges == 0) ready_.push_back(index);
  }

  JobResult grow(size_t expansion, JobOutcome& outcome) {
    const size_t first = graph_.size();
    try {
      graph_.expand(expansion, std::move(outcome.jobs));
    } catch (const UsageError& error) {
      // It is too late to refuse the call, so the expansion fails, and none of its jobs runs.
      for (size_t node = first; node < graph_.size(); ++node) release(node);
      return failed_with(ErrorKind::invalid, error.what());
    }
    results_.add_expansion(outcome);
    queue_from(first);
    return {.status = Status::cached};
  }

  /// That a side file is another job's output shows only when it has been read or missed, perhaps
  /// too early. Returns whether the job must run again.
  bool add_late_edges(size_t index) {
    const Graph::Node& node = graph_[index];
    if (node.result.reads.size() <= node.job.inputs.size() && node.result.misses.empty())
      return false;
    std::unordered_set<size_t> known{index};
    for (const Graph::Edge& edge : node.edges) known.insert(edge.writer);
    bool is_too_early = false;
    for (const std::vector<Path>* paths : {&node.result.reads, &node.result.misses}) {
      for (const Path& path : *paths) {
        const std::optional<size_t> writer = graph_.writer_of(path);
        if (!writer || !known.insert(*writer).second) continue;
        const Graph::Node& other = graph_[*writer];
        const bool was_read = paths == &node.result.reads;
        if (was_read) side_files_read_.insert(graph_.real_paths().of(path));
        // What a failed job wrote earlier would not be there in a fresh build.
        const bool is_stale = was_read && writes() && !other.result.is_done();
        if (!other.has_ended() && graph_.waits_for(*writer, index)) {
          in_a_circle_.emplace_back(path, *writer);
        } else if (!other.has_ended() || is_stale ||
                   (other.ended_at > node.started_at && !other.result.reason.empty())) {
          graph_.connect(index, {.writer = *writer, .side_file = path});
          is_too_early = true;
        }
      }
    }
    return is_too_early;
  }

  void end(size_t index, JobResult result) {
    if (result.status == Status::failed && settings_.fail_fast) {
      has_failed_fast_ = true;
      runner_.drop_waiting();
    }
    graph_[index].result = std::move(result);
    results_.job_ended(index);
    release(index);
  }

  void release(size_t index) {
    graph_[index].ended_at = ++clock_;
    for (const size_t dependent : graph_[index].dependents) {
      Graph::Node& node = graph_[dependent];
      if (--node.open_edges == 0 && !node.has_ended()) ready_.push_back(dependent);
    }
  }

  BuildResult wind_up(bool has_unmatched_pattern) {
    runner_.cancel();
    const bool was_cut_short = results_.skip_the_rest(stop_.stop_requested(), has_failed_fast_);
    const auto any = [&](const auto& test) { return std::ranges::any_of(graph_.nodes(), test); };
    // A job may be missing only because what would have given it could not be read, such as a pack.
    if (was_cut_short || any([](const Graph::Node& node) {
          return node.result.status == Status::failed ||
                 (node.job.is_expansion() && !node.result.is_done());
        })) {
      log_.recover();
    } else {
      stale_.remove_former(has_unmatched_pattern);
    }
    // A call that has written nothing leaves nothing.
    if (writes() && any([](const Graph::Node& node) { return node.result.is_done(); })) {
      for (auto& request : early_) {
        for (Early& early : request.second) {
          if (early.outcome.result.status == Status::baked) log(early.id, std::move(early.outcome));
        }
      }
    }
    if (in_use_) in_use_->save();
    stale_.warn_of_rivals();
    for (const std::string& warning : stale_.warnings()) results_.warn(warning);
    const auto was_read = [&](const Path& path) {
      return side_files_read_.contains(graph_.real_paths().of(path));
    };
    for (const std::string& warning : review_replaced_files(replaced_, policy_, log_, was_read)) {
      results_.warn(warning);
    }
    for (const auto& [path, writer] : in_a_circle_) {
      if (graph_[writer].result.reason.empty() || !source_.exists(path)) continue;
      results_.warn(path.string() + ": one job wrote it while another looked for it, so run again");
    }
    return std::move(results_).finish(stale_.removed(), stop_.stop_requested());
  }

  RecipeList recipes_;
  const FileSource& source_;
  Runner& runner_;
  const BuildObserver& observer_;
  const Plan& plan_;
  const BuildSettings& settings_;
  std::stop_token stop_;
  Graph graph_;
  Results results_;
  ScratchFolder scratch_;
  std::optional<BuildLog> own_log_;
  BuildLog& log_;
  Policy policy_;
  StaleOutputs stale_;
  std::optional<EntriesInUse> in_use_;
  std::map<size_t, std::vector<Early>> early_;  ///< By request.
  std::deque<size_t> ready_;
  size_t clock_ = 0;
  std::vector<ReplacedFile> replaced_;
  std::set<Path> side_files_read_;  ///< Those that another job writes.
  /// Side files whose writers wait for their readers.
  std::vector<std::pair<Path, size_t>> in_a_circle_;
  bool has_failed_fast_ = false;
  bool has_cache_trouble_ = false;
};

BuildResult Builder::build(const Plan& plan, const BuildSettings& settings,
                           const std::stop_token& stop) {
  return Build(*this, plan, settings, stop).run();
}

}  // namespace kiln::engine
