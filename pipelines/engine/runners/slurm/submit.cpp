#include "kiln/pipelines/engine/runners/slurm/submit.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <random>

#include "kiln/core/text.hpp"
#include "kiln/pipelines/engine/runners/slurm/chunk.hpp"
#include "kiln/pipelines/engine/runners/slurm/subprocess.hpp"
#include "kiln/pipelines/engine/store/wire.hpp"

namespace kiln {
namespace {

namespace fs = std::filesystem;

constexpr size_t most_tasks = 1000;  // Slurm's default MaxArraySize allows no more.

/// Names reach it as arguments, so that none is ever read as shell.
constexpr std::string_view batch_script = R"(#!/bin/sh
folder=$1
shift
exec "$@" "$folder/$SLURM_ARRAY_TASK_ID"
)";

/// Starting a task costs about a second, and few tasks leave nodes idle. By default, their number
/// and their size grow alike.
size_t count_tasks(size_t jobs, std::optional<int> chunk_size) {
  const size_t wanted =
      chunk_size ? divide_up<size_t>(jobs, *chunk_size) : static_cast<size_t>(2 * std::sqrt(jobs));
  return std::min({wanted, jobs, most_tasks});
}

std::string last_line_of(const Path& path) {
  const Bytes bytes = Descriptor(path, O_RDONLY).read_rest();
  std::string_view text = text_of(bytes);
  text = text.substr(0, text.find_last_not_of(" \r\n") + 1);
  return std::string(text.substr(text.rfind('\n') + 1));
}

class JobArray {
 public:
  JobArray(const Stage& stage, const SlurmSettings& settings)
      : stage_(stage),
        settings_(settings),
        folder_(fs::absolute(stage.policy.staging) /
                fmt::format("slurm-{:08x}", std::random_device()())),
        tasks_(count_tasks(stage.jobs.size(), settings.chunk_size)) {}

  void run() {
    write_chunks();
    Subprocess sbatch(command(), folder_ / "id", folder_ / "errors");
    const auto cancel = [&] {
      cancel_array();
      sbatch.stop();
    };
    const OnInterrupt on_interrupt(cancel);
    bool is_known = false;
    for (bool has_ended = false; !has_ended;) {
      has_ended = sbatch.await_end(250);
      if (!is_known && !array_id().empty()) {
        is_known = true;
        stage_.note(fmt::format("Slurm job {} bakes {} in {}", array_id(),
                                counted(stage_.jobs.size(), "job"), counted(tasks_, "task")));
      }
      if (!collect()) return cancel();
      // sbatch asks ever more rarely whether the array has ended, in the end every 32 s.
      if (task_by_open_job_.empty()) return;
    }
    if (!is_known) {
      fail(ErrorKind::io, "Slurm did not take the jobs: {}", last_line_of(folder_ / "errors"));
    }
    fail_the_rest();
  }

 private:
  void write_chunks() {
    fs::create_directories(results_folder(folder_ / "0"));
    write_file(folder_ / "run.sh", bytes_of(batch_script));
    // Neighbours tend to cost alike, so they are dealt out in turn.
    std::vector<std::vector<size_t>> chunks(tasks_);
    for (size_t i = 0; i < stage_.jobs.size(); ++i) {
      chunks[i % tasks_].push_back(stage_.jobs[i]);
      task_by_open_job_[stage_.jobs[i]] = i % tasks_;
    }
    for (size_t task = 0; task < tasks_; ++task) {
      write_file(folder_ / std::to_string(task), encode_chunk(stage_, chunks[task]));
    }
  }

  std::vector<std::string> command() const {
    std::string log;
    for (const char letter : folder_.native()) log.append(letter == '%' ? 2 : 1, letter);
    // The user's arguments may override those before them.
    std::vector<std::string> words{"sbatch",
                                   "--job-name=kiln",
                                   "--requeue",
                                   "--open-mode=append",
                                   fmt::format("--array=0-{}", tasks_ - 1),
                                   fmt::format("--output={}/%a.log", log)};
    if (stage_.budget.threads > 0)
      words.push_back(fmt::format("--cpus-per-task={}", stage_.budget.threads));
    words.insert(words.end(), settings_.sbatch_arguments.begin(), settings_.sbatch_arguments.end());
    words.insert(words.end(), {"--parsable", "--wait", folder_ / "run.sh", folder_});
    words.insert(words.end(), settings_.node_command.begin(), settings_.node_command.end());
    return words;
  }

  /// As "ID" or "ID;CLUSTER". Empty until Slurm has taken the array.
  std::string array_id() const { return last_line_of(folder_ / "id"); }

  void cancel_array() const try {
    const std::string id = array_id();
    const std::vector<std::string_view> parts = split(id, ';');
    if (id.empty()) return;
    std::vector<std::string> words{"scancel", std::string(parts.front())};
    if (parts.size() > 1) words.push_back(fmt::format("--clusters={}", parts[1]));
    Subprocess(words, "/dev/null", "/dev/null").await_end(10'000);
  } catch (const Error& error) {
    stage_.note(error.what());
  }

  /// Takes the records that are new. Returns whether to go on.
  bool collect() {
    bool goes_on = true;
    for (const FileSource::Entry& entry : disk().list(results_folder(folder_ / "0"))) {
      const Descriptor file(results_folder(folder_ / "0") / entry.name, O_RDONLY);
      off_t& taken = bytes_taken_[entry.name];
      lseek(file.number(), taken, SEEK_SET);
      while (const std::optional<Bytes> message = wire::unseal(file)) {
        taken = lseek(file.number(), 0, SEEK_CUR);
        auto [job, settlement] = wire::decode<std::pair<uint64_t, Settlement>>(*message);
        if (task_by_open_job_.erase(job) == 0) continue;  // A chunk may run twice.
        goes_on &= stage_.settled(job, as_seen_here(std::move(settlement)));
      }
    }
    return goes_on;
  }

  static Settlement as_seen_here(Settlement settlement) {
    // It was not in the cache when it was submitted, so an earlier attempt or a twin has baked it.
    if (settlement.result.is_done()) settlement.result.status = Status::baked;
    if (!settlement.record) return settlement;
    // Another machine's clock and inodes prove nothing.
    for (Memo::File& file : settlement.record->memo.reads) file.stamp = no_stamp;
    for (Memo::File& file : settlement.record->memo.outputs) file.stamp = no_stamp;
    return settlement;
  }

  void fail_the_rest() {
    for (const auto& [job, task] : task_by_open_job_) {
      std::string cause = last_line_of(folder_ / fmt::format("{}.log", task));
      if (cause.empty()) cause = last_line_of(folder_ / "errors");
      if (cause.empty()) cause = "was it cancelled, and do the nodes share this folder?";
      stage_.settled(
          job, {failed_with(ErrorKind::crash,
                            fmt::format("{}: task {} of Slurm job {} ended without its result: {}",
                                        subject_of(stage_.all_jobs[job]).string(), task, array_id(),
                                        cause))});
    }
  }

  const Stage& stage_;
  const SlurmSettings& settings_;
  Path folder_;
  size_t tasks_;
  std::map<size_t, size_t> task_by_open_job_;
  std::map<std::string, off_t> bytes_taken_;
};

}  // namespace

void bake_with_slurm(const Stage& stage, const SlurmSettings& settings) {
  JobArray(stage, settings).run();
}

}  // namespace kiln
