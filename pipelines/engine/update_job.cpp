#include "kiln/pipelines/engine/update_job.hpp"

#include <algorithm>
#include <chrono>
#include <new>

#include "kiln/pipelines/engine/store/build_log.hpp"
#include "kiln/pipelines/engine/store/cache.hpp"
#include "kiln/pipelines/engine/store/replaced_files.hpp"
#include "kiln/pipelines/engine/store/witnesses.hpp"
#include "kiln/pipelines/recipe/expansion.hpp"

namespace kiln {
namespace {

class JobUpdate {
 public:
  JobUpdate(const Task& task, RecipeList recipes, const FileSource& source)
      : task_(task),
        job_(task.job),
        policy_(task.policy),
        recipes_(recipes),
        recipe_(find_any_recipe(recipes, job_.tool)),
        paths_(recipe_, job_, policy_.scratch),
        files_(source),
        probe_(files_) {
    if (!policy_.cache.empty()) cache_.emplace(policy_.cache);
    if (!policy_.passing_cache.empty()) passing_cache_.emplace(policy_.passing_cache);
    for (const Path& path : task.failed_needs) files_.hide(path);
  }

  std::optional<JobOutcome> run(bool can_wait) try {
    return job_.is_expansion() ? expand() : update(can_wait);
  } catch (const Error& error) {
    return failure(error.kind(), error.what());
  } catch (const UsageError& error) {
    if (!job_.is_expansion()) return failure(ErrorKind::invalid, error.what());
    return JobOutcome{.result = failed_with(ErrorKind::invalid, error.what()), .is_refusal = true};
  } catch (const std::bad_alloc&) {
    return failure(ErrorKind::limit, "out of memory");
  } catch (const std::exception& error) {
    return failure(ErrorKind::internal, error.what());
  }

 private:
  JobOutcome expand() {
    Expansion expansion{job_, files_, recipes_, policy_.folder, policy_.scratch};
    recipe_.expand(expansion);
    JobOutcome outcome{.result = with_reads({.status = Status::baked,
                                             .warnings = std::move(expansion.warnings),
                                             .stats_text = expansion.findings.dump()}),
                       .jobs = std::move(expansion.jobs),
                       .summary = std::move(expansion.summary)};
    outcome.witnesses = find_witnesses(files_.record(), probe_);
    return outcome;
  }

  std::optional<JobOutcome> update(bool can_wait) {
    key_ = JobKey::of(recipe_, job_, paths_);
    reason_ = policy_.force ? "--force was given" : "it had no record";
    if (const std::optional<JobOutcome>& last = task_.last; last && !policy_.force) {
      BakeTrace trace = last->trace;
      reason_ = last->key == key_ ? find_change(trace) : key_.describe_change(last->key, recipe_);
      if (reason_.empty()) return keep(trace, last->cache_key);
    }
    std::optional<Descriptor> claim;
    if (const Cache* cache = cache_to_ask()) {
      const Cache::Key key = cache_key(job_.inputs.empty() ? nullptr : probe_.find(job_.subject()));
      if (policy_.mode == Mode::bake) {
        claim = cache->claim(key);
        if (!claim && can_wait) return std::nullopt;
      }
      if (const std::optional<Cache::Entry> entry = cache->find(key, paths_, probe_)) {
        if (std::optional<JobOutcome> restored = restore(*entry, key)) return restored;
      }
    }
    if (policy_.mode == Mode::bake) return bake();
    if (policy_.mode == Mode::check && !has_own_outputs()) return bake_aside();
    return pending();
  }

  const Cache* cache_to_ask() const {
    if (passing_cache_) return &*passing_cache_;
    return cache_ && !policy_.force ? &*cache_ : nullptr;
  }

  /// Why the trace no longer holds. If it does, this is empty, and its stamps are renewed.
  std::string find_change(BakeTrace& trace) {
    if (!trace.is_complete) return "it reads only a part of its input";
    std::vector<Path> found;
    for (BakeTrace::File& read : trace.reads) {
      const Path& path = found.emplace_back(paths_.path_of(read.name));
      if (std::string change = probe_.compare(path, read); !change.empty()) return change;
    }
    for (const std::string& name : trace.misses) {
      const Path path = paths_.path_of(name);
      if (!probe_.is_still_missing(path, found)) return "'" + path.string() + "' has appeared";
    }
    return find_change_in_outputs(trace);
  }

  std::string find_change_in_outputs(BakeTrace& trace) const {
    for (BakeTrace::File& output : trace.outputs) {
      const std::string change =
          compare_output(files_.source(), paths_.path_of(output.name), output);
      if (!change.empty()) return "the output " + change;
    }
    return {};
  }

  Cache::Key cache_key(const ReadRecord::File* first_input) const {
    return Cache::key_of(key_, first_input != nullptr ? first_input->hash : ContentHash());
  }

  /// Outputs that are up to date also fill a cache that is new, or has lost them.
  JobOutcome keep(const BakeTrace& trace, const Cache::Key& key) {
    if (cache_ && policy_.mode >= Mode::restore && !cache_->touch(key, trace)) {
      store(key, trace, [&](const std::string& name) { return paths_.path_of(name); });
    }
    return with_witnesses(success(Status::cached, trace, key));
  }

  std::optional<JobOutcome> restore(const Cache::Entry& entry, const Cache::Key& key) {
    if (policy_.mode < Mode::restore) return compare(entry.trace, "the cache has the result");
    OutputSet outputs(policy_.staging);
    if (!Cache::stage(entry, paths_, outputs)) {
      reason_ += ", and its cache entry is damaged";
      return std::nullopt;
    }
    if (cache_) cache_->touch(key, entry.trace);
    return commit(outputs, success(Status::cached, entry.trace, key));
  }

  BakeTrace run_recipe(OutputSet& outputs) {
    Bake bake{job_, job_.options, files_, outputs};
    try {
      recipe_.bake(bake);
    } catch (...) {
      warnings_ = std::move(bake.warnings);
      throw;
    }
    return trace_of(bake, paths_);
  }

  JobOutcome bake() {
    OutputSet outputs(policy_.staging);
    const BakeTrace trace = run_recipe(outputs);
    // By the first input as the bake read it, which may have changed since it was looked up.
    const std::vector<ReadRecord::File>& reads = files_.record().files;
    const auto read = std::ranges::find(reads, job_.subject(), &ReadRecord::File::path);
    const Cache::Key key =
        cache_key(read != reads.end() && !job_.inputs.empty() ? &*read : nullptr);
    std::unordered_map<std::string, Path> temporaries;
    for (const OutputSet::Staged& file : outputs.staged()) {
      temporaries[paths_.name_of(file.path)] = file.temporary;
    }
    store(key, trace, [&](const std::string& name) { return temporaries.at(name); });
    return commit(outputs, success(Status::baked, trace, key));
  }

  bool has_own_outputs() const {
    if (!task_.last || task_.last->key != key_) return false;
    BakeTrace trace = task_.last->trace;
    return find_change_in_outputs(trace).empty();
  }

  /// For outputs that came with a checkout.
  JobOutcome bake_aside() {
    for (const Path& path : planned_writes(recipe_, job_)) {
      if (!files_.source().exists(path)) return pending();
    }
    OutputSet outputs(std::filesystem::temp_directory_path());
    return compare(run_recipe(outputs), "a new bake gives other bytes");
  }

  /// For a run that changes nothing: the job is done if the outputs of `trace` are in place.
  JobOutcome compare(BakeTrace trace, std::string_view otherwise) {
    if (!find_change_in_outputs(trace).empty()) return pending(fmt::format(", and {}", otherwise));
    reason_.clear();
    return success(Status::cached, trace, {});
  }

  void store(const Cache::Key& key, const BakeTrace& trace, const Cache::Contents& contents) {
    try {
      if (!trace.is_complete) return;
      if (passing_cache_) passing_cache_->store(key, trace, contents);
      if (cache_) cache_->store(key, trace, contents);
    } catch (const Error& error) {
      cache_trouble_ = error.what();
    }
  }

  JobOutcome commit(OutputSet& outputs, JobOutcome outcome) {
    fail_if_reads_are_replaced(outputs, outcome.result.reads, files_.source());
    if (!policy_.staging.empty()) BuildLog::announce(policy_.staging, outcome);
    outcome.replaced = commit_keeping_replaced_files(outputs, task_, recipe_, files_.source());
    for (size_t i = 0; i < outcome.trace.outputs.size(); ++i) {
      outcome.trace.outputs[i].stamp = stamp_of_new_file(status_of(outcome.result.outputs[i].path));
    }
    return with_witnesses(std::move(outcome));
  }

  JobOutcome with_witnesses(JobOutcome outcome) {
    ReadRecord reads{.listings = files_.record().listings, .misses = outcome.result.misses};
    for (size_t i = 0; i < outcome.trace.reads.size(); ++i) {
      reads.files.push_back(
          {.path = outcome.result.reads[i], .stamp = outcome.trace.reads[i].stamp});
    }
    outcome.witnesses = find_witnesses(reads, probe_);
    for (size_t i = 0; i < outcome.trace.outputs.size(); ++i) {
      outcome.witnesses.push_back({outcome.result.outputs[i].path, outcome.trace.outputs[i].stamp});
    }
    return outcome;
  }

  JobOutcome success(Status status, const BakeTrace& trace, const Cache::Key& key) const {
    JobOutcome outcome{.result = replay(trace, paths_, status),
                       .key = key_,
                       .cache_key = key,
                       .trace = trace,
                       .cache_trouble = cache_trouble_};
    outcome.result.reason = reason_;
    if (trace.is_complete) outcome.cache_files = Cache::files_of(key, trace);
    for (const JobResult::Output& output : outcome.result.outputs) {
      outcome.written.push_back(name_in(policy_.folder, output.path));
    }
    if (!policy_.staging.empty() && job_.inputs.size() + job_.needs.size() > 0) {
      const Path& source = job_.inputs.empty() ? job_.needs.front().path : job_.inputs.front();
      outcome.source = way_to(source, policy_.folder, files_.source());
    }
    return outcome;
  }

  JobOutcome pending(std::string_view remark = "") const {
    return {{.status = Status::skipped, .reason = reason_ + std::string(remark)}};
  }

  /// Code that works in memory knows no file names, so its messages get the job's here.
  JobOutcome failure(ErrorKind kind, std::string_view message) const {
    JobResult result = with_reads(failed_with(kind, std::string(message)));
    const auto named = [&](const Path& path) { return message.starts_with(path.native()); };
    if (std::ranges::none_of(paths_.files(), named) && std::ranges::none_of(result.reads, named)) {
      result.error->message.insert(0, job_.subject().string() + ": ");
    }
    result.reason = reason_;
    result.warnings = warnings_;
    return {result};
  }

  JobResult with_reads(JobResult result) const {
    const ReadRecord& record = files_.record();
    for (const ReadRecord::File& file : record.files) result.reads.push_back(file.path);
    for (const ReadRecord::File& file : record.listings) result.listings.push_back(file.path);
    result.misses = record.misses;
    return result;
  }

  const Task& task_;
  const Job& job_;
  const Policy& policy_;
  RecipeList recipes_;
  const Recipe& recipe_;
  PortablePaths paths_;
  JobKey key_;
  FileReader files_;
  Probe probe_;
  std::optional<Cache> cache_;
  std::optional<Cache> passing_cache_;
  std::string reason_;
  std::string cache_trouble_;
  Warnings warnings_;  ///< Of a bake that failed.
};

}  // namespace

std::optional<JobOutcome> update_job(const Task& task, RecipeList recipes, const FileSource& source,
                                     bool can_wait) {
  const auto start = std::chrono::steady_clock::now();
  std::optional<JobOutcome> outcome = JobUpdate(task, recipes, source).run(can_wait);
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  if (outcome) outcome->result.seconds = taken.count();
  return outcome;
}

}  // namespace kiln
