#include "kiln/pipelines/engine/settle.hpp"

#include <algorithm>
#include <chrono>
#include <new>

#include "kiln/pipelines/engine/plan/request.hpp"

namespace kiln {
namespace {

using Reach = Policy::Reach;

class Settler {
 public:
  Settler(const Job& job, const Policy& policy)
      : job_(job), policy_(policy), names_(job), probe_(files_) {
    if (!policy.cache.empty()) cache_.emplace(policy.cache);
  }

  std::optional<Settlement> settle(const std::optional<Record>& last, bool can_wait) {
    reason_ = policy_.force ? "--force was given" : "it had no record";
    if (last && !policy_.force) {
      Memo memo = last->memo;
      reason_ = last->settings == names_.settings()
                    ? find_change(memo)
                    : describe_change(last->settings, names_.settings());
      if (reason_.empty()) return keep(memo, last->key);
    }
    std::optional<Descriptor> claim;
    if (cache_ && !policy_.force) {
      const Cache::Key key = key_to_look_up();
      if (policy_.reach == Reach::bake) {
        claim = cache_->claim(key);
        if (!claim && can_wait) return std::nullopt;
      }
      if (const std::optional<Cache::Entry> entry = cache_->find(key, names_, probe_)) {
        if (std::optional<Settlement> restored = restore(*entry, key)) return restored;
      }
    }
    if (policy_.reach == Reach::bake) return bake();
    if (policy_.reach == Reach::check && !has_own_outputs(last)) return bake_aside();
    return pending();
  }

  /// Code that works in memory knows no file names, so its messages get the job's here.
  Settlement failure(ErrorKind kind, std::string_view message) const {
    const auto named = [&](const Path& path) { return message.starts_with(path.native()); };
    const ReadRecord& reads = files_.record();
    const bool names_a_file = std::ranges::any_of(names_.files(), named) ||
                              std::ranges::any_of(reads.files, named, &ReadRecord::File::path);
    JobResult result =
        failed_with(kind, names_a_file ? std::string(message)
                                       : fmt::format("{}: {}", subject_of(job_).string(), message));
    result.reason = reason_;
    result.warnings = warnings_;
    result.misses = reads.misses;
    for (const ReadRecord::File& file : reads.files) result.reads.push_back(file.path);
    return {result};
  }

 private:
  /// Why the memo no longer holds. If it does, this is empty, and its stamps are brought up to
  /// date.
  std::string find_change(Memo& memo) {
    std::vector<Path> found;
    for (Memo::File& read : memo.reads) {
      const Path& path = found.emplace_back(names_.path_of(read.name));
      if (std::string change = probe_.compare(path, read); !change.empty()) return change;
    }
    for (const std::string& name : memo.misses) {
      const Path path = names_.path_of(name);
      if (!probe_.is_still_missing(path, found))
        return fmt::format("'{}' has appeared", path.string());
    }
    return find_change_in_outputs(memo);
  }

  std::string find_change_in_outputs(Memo& memo) const {
    for (Memo::File& output : memo.outputs) {
      const std::string change = compare_output(names_.path_of(output.name), output);
      if (!change.empty()) return "the output " + change;
    }
    return {};
  }

  Cache::Key key_to_look_up() {
    const ReadRecord::File* file = job_.inputs.empty() ? nullptr : probe_.find(job_.inputs.front());
    return Cache::key_of(names_, file != nullptr ? file->hash : ContentHash());
  }

  /// By the first input as the bake read it, which may have changed since it was looked up.
  Cache::Key key_to_store() const {
    const std::vector<ReadRecord::File>& reads = files_.record().files;
    const auto read = job_.inputs.empty()
                          ? reads.end()
                          : std::ranges::find(reads, job_.inputs.front(), &ReadRecord::File::path);
    return Cache::key_of(names_, read != reads.end() ? read->hash : ContentHash());
  }

  /// Outputs that are up to date also fill a cache that is new, or has lost them.
  Settlement keep(const Memo& memo, const Cache::Key& key) {
    if (cache_ && policy_.reach >= Reach::restore && !cache_->touch(key, memo)) {
      std::vector<Path> contents;
      contents.reserve(memo.outputs.size());
      for (const Memo::File& file : memo.outputs) contents.push_back(names_.path_of(file.name));
      store(key, memo, contents);
    }
    return done(Status::cached, memo, key);
  }

  std::optional<Settlement> restore(const Cache::Entry& entry, const Cache::Key& key) {
    Memo memo = entry.memo;
    if (policy_.reach < Reach::restore) {
      if (!find_change_in_outputs(memo).empty()) return pending(", and the cache has the result");
      reason_.clear();
      return done(Status::cached, memo, key);
    }
    OutputSet outputs(policy_.staging);
    if (!Cache::stage(entry, names_, outputs)) {
      reason_ += ", and its cache entry is damaged";
      return std::nullopt;
    }
    cache_->touch(key, memo);
    commit(outputs, memo);
    return done(Status::cached, memo, key);
  }

  Memo run_recipe(OutputSet& outputs) {
    Bake bake{job_, job_.options, files_, outputs};
    try {
      job_.recipe->bake(bake);
    } catch (...) {
      warnings_ = std::move(bake.warnings);
      throw;
    }
    return make_memo(bake, names_);
  }

  Settlement bake() {
    OutputSet outputs(policy_.staging);
    Memo memo = run_recipe(outputs);
    const Cache::Key key = key_to_store();
    if (cache_) {
      std::unordered_map<std::string, Path> temporaries;
      for (const OutputSet::Staged& file : outputs.staged()) {
        temporaries[names_.name_of(file.path)] = file.temporary;
      }
      std::vector<Path> contents;
      contents.reserve(memo.outputs.size());
      for (const Memo::File& file : memo.outputs) contents.push_back(temporaries.at(file.name));
      store(key, memo, contents);
    }
    commit(outputs, memo);
    return done(Status::baked, memo, key);
  }

  bool has_own_outputs(std::optional<Record> last) const {
    return last && last->settings == names_.settings() &&
           find_change_in_outputs(last->memo).empty();
  }

  /// For outputs that came with a checkout.
  Settlement bake_aside() {
    for (const Path& path : planned_writes(job_)) {
      if (!disk().exists(path)) return pending();
    }
    OutputSet outputs(std::filesystem::temp_directory_path());
    Memo memo = run_recipe(outputs);
    if (!find_change_in_outputs(memo).empty()) return pending(", and a new bake gives other bytes");
    reason_.clear();
    return done(Status::cached, memo, {});
  }

  void store(const Cache::Key& key, const Memo& memo, std::span<const Path> contents) {
    try {
      if (cache_) cache_->store(key, memo, contents);
    } catch (const Error& error) {
      cache_trouble_ = error.what();
    }
  }

  void commit(OutputSet& outputs, Memo& memo) const {
    outputs.commit();
    for (Memo::File& file : memo.outputs) file.stamp = stamp_of_new_file(names_.path_of(file.name));
  }

  Settlement pending(std::string_view remark = "") const {
    return {{.status = Status::skipped, .reason = reason_ + std::string(remark)}};
  }

  Settlement done(Status status, const Memo& memo, const Cache::Key& key) const {
    Settlement settlement{replay(memo, names_, status), std::nullopt, cache_trouble_};
    settlement.result.reason = reason_;
    if (policy_.folder.empty()) return settlement;
    Record record{.settings = names_.settings(), .key = key, .memo = memo};
    for (const JobResult::Output& output : settlement.result.outputs) {
      record.written.push_back(name_in(policy_.folder, output.path));
    }
    settlement.record = std::move(record);
    return settlement;
  }

  const Job& job_;
  const Policy& policy_;
  JobNames names_;
  FileReader files_;
  Probe probe_;
  std::optional<Cache> cache_;
  std::string reason_;
  std::string cache_trouble_;
  Warnings warnings_;  ///< Of a bake that failed.
};

std::optional<Settlement> try_to_settle(Settler& settler, const std::optional<Record>& last,
                                        bool can_wait) try {
  return settler.settle(last, can_wait);
} catch (const Error& error) {
  return settler.failure(error.kind(), error.what());
} catch (const UsageError& error) {
  return settler.failure(ErrorKind::invalid, error.what());
} catch (const std::bad_alloc&) {
  return settler.failure(ErrorKind::limit, "out of memory");
} catch (const std::exception& error) {
  return settler.failure(ErrorKind::internal, error.what());
}

}  // namespace

const Path& subject_of(const Job& job) {
  return job.inputs.empty() ? job.output : job.inputs.front();
}

std::optional<JobResult> settle_by_stamps(const Job& job, const Record& last, const Policy& policy,
                                          Probe& probe) {
  const JobNames names(job);
  if (policy.force || last.settings != names.settings()) return std::nullopt;
  JobResult result = replay(last.memo, names, Status::cached);
  for (size_t i = 0; i < result.reads.size(); ++i) {
    if (!still_has(result.reads[i], last.memo.reads[i].stamp)) return std::nullopt;
  }
  for (const Path& path : result.misses) {
    if (!probe.is_still_missing(path, result.reads)) return std::nullopt;
  }
  for (size_t i = 0; i < result.outputs.size(); ++i) {
    if (!still_has(result.outputs[i].path, last.memo.outputs[i].stamp)) return std::nullopt;
  }
  const bool fills_cache = !policy.cache.empty() && policy.reach >= Reach::restore;
  if (fills_cache && !Cache(policy.cache).touch(last.key, last.memo)) return std::nullopt;
  return result;
}

std::optional<Settlement> settle(const Job& job, const std::optional<Record>& last,
                                 const Policy& policy, bool can_wait) {
  const auto start = std::chrono::steady_clock::now();
  Settler settler(job, policy);
  std::optional<Settlement> settlement = try_to_settle(settler, last, can_wait);
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  if (settlement) settlement->result.seconds = taken.count();
  return settlement;
}

JobResult settle_here(const Job& job) {
  return settle(job, std::nullopt, {}, false).value_or(Settlement()).result;
}

}  // namespace kiln
