#include "kiln/pipelines/engine/runners/slurm/job_array.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <thread>

#include "kiln/core/text.hpp"
#include "kiln/formats/bytes/wire.hpp"

namespace kiln {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr size_t most_chunks = 1000;  // Slurm's default MaxArraySize allows no more.
constexpr auto poll_interval = 250ms;

/// Names reach it as arguments, so that none is ever read as shell.
constexpr std::string_view batch_script = R"(#!/bin/sh
folder=$1
shift
exec "$@" "$folder/$SLURM_ARRAY_TASK_ID"
)";

/// Starting a task of Slurm's costs about a second, and few leave nodes idle. By default, their
/// number and their size grow alike.
size_t count_chunks(size_t jobs, std::optional<int> chunk_size) {
  const size_t wanted =
      chunk_size ? divide_up<size_t>(jobs, *chunk_size) : static_cast<size_t>(2 * std::sqrt(jobs));
  return std::min({wanted, jobs, most_chunks});
}

std::string last_line_of(const Path& path) {
  const Bytes bytes = Descriptor(path).read_rest();
  std::string_view text = text_of(bytes);
  text = text.substr(0, text.find_last_not_of(" \r\n") + 1);
  return std::string(text.substr(text.rfind('\n') + 1));
}

}  // namespace

JobArray::JobArray(const Tasks& tasks, const SlurmSettings& settings)
    : settings_(settings),
      chunks_(count_chunks(tasks.size(), settings.chunk_size)),
      folder_(write_chunks(tasks)) {
  // An interrupt just after the start of sbatch must cancel too, so it waits for the start.
  const std::lock_guard lock(starting_);
  on_interrupt_.emplace([this] { cancel(); });
  sbatch_.emplace(command(), folder_ / "id", folder_ / "errors");
}

Path JobArray::write_chunks(const Tasks& tasks) {
  const Path& staging = tasks.front().second.policy.staging;
  if (staging.empty()) fail(ErrorKind::io, "Slurm's job files cannot be kept in the output folder");
  Path folder = fs::absolute(staging) / fmt::format("slurm-{:08x}", std::random_device()());
  fs::create_directories(results_folder(folder / "0"));
  write_file(folder / "run.sh", bytes_of(batch_script));
  // Neighbours tend to cost alike, so they are dealt out in turn.
  for (size_t chunk = 0; chunk < chunks_; ++chunk) {
    Tasks share;
    for (size_t i = chunk; i < tasks.size(); i += chunks_) {
      open_[tasks[i].first] = {chunk, share.emplace_back(tasks[i]).second.job.subject()};
    }
    write_file(folder / std::to_string(chunk), encode_chunk(share, settings_.budget));
  }
  return folder;
}

std::vector<std::string> JobArray::command() const {
  std::string log;
  for (const char letter : folder_.native()) log.append(letter == '%' ? 2 : 1, letter);
  // The user's arguments may override those before them.
  std::vector<std::string> words{"sbatch",
                                 "--job-name=kiln",
                                 "--requeue",
                                 "--open-mode=append",
                                 fmt::format("--array=0-{}", chunks_ - 1),
                                 fmt::format("--output={}/%a.log", log)};
  if (const int threads = settings_.budget.threads; threads > 0) {
    words.push_back(fmt::format("--cpus-per-task={}", threads));
  }
  words.insert(words.end(), settings_.sbatch_arguments.begin(), settings_.sbatch_arguments.end());
  words.insert(words.end(), {"--parsable", "--wait", folder_ / "run.sh", folder_});
  words.insert(words.end(), settings_.node_command.begin(), settings_.node_command.end());
  return words;
}

/// As "ID" or "ID;CLUSTER". Empty until Slurm has taken the array.
std::string JobArray::array_id() const { return last_line_of(folder_ / "id"); }

void JobArray::cancel() const {
  const std::lock_guard lock(starting_);
  if (!sbatch_) return;
  const std::string id = array_id();
  const std::vector<std::string_view> parts = split(id, ';');
  std::vector<std::string> words{"scancel", std::string(parts.front())};
  if (parts.size() > 1) words.push_back(fmt::format("--clusters={}", parts[1]));
  try {
    if (!id.empty()) Subprocess(words, "/dev/null", "/dev/null").await_end(10s);
  } catch (const Error& error) {
    settings_.note(error.what());
  }
  sbatch_->stop();
}

Runner::Outcomes JobArray::collect() {
  const auto now = std::chrono::steady_clock::now;
  if (ended_at_) {
    std::this_thread::sleep_for(poll_interval);
  } else if (sbatch_->await_end(poll_interval)) {
    ended_at_ = now();
  }
  if (!is_known_ && !array_id().empty()) {
    is_known_ = true;
    settings_.note(fmt::format("Slurm job {} bakes {} in {}", array_id(),
                               counted(open_.size(), "job"), counted(chunks_, "task")));
  }
  // sbatch asks ever more rarely whether the array has ended, so the results are not left to wait.
  Runner::Outcomes outcomes;
  read_results(outcomes);
  if (ended_at_ && !is_known_ && !is_over()) {
    fail(ErrorKind::io, "Slurm did not take the jobs: {}", last_line_of(folder_ / "errors"));
  }
  if (ended_at_ && now() - *ended_at_ >= settings_.patience) fail_the_rest(outcomes);
  return outcomes;
}

void JobArray::read_results(Runner::Outcomes& outcomes) {
  const Path folder = results_folder(folder_ / "0");
  if (!status_of(folder).exists()) return;
  for (const FolderEntry& entry : list_folder(folder)) {
    const Descriptor file(folder / entry.name);
    size_t& taken = bytes_taken_[entry.name];
    file.seek(taken);
    const Bytes bytes = file.read_rest();
    ByteReader reader(bytes, "a node's results");
    while (const std::optional<ByteView> message = wire::unseal(reader)) {
      auto ended = wire::decode<Runner::Outcomes::value_type>(*message);
      if (open_.erase(ended.first) > 0) outcomes.push_back(std::move(ended));  // It may run twice.
    }
    taken += reader.position();
  }
}

void JobArray::fail_the_rest(Runner::Outcomes& outcomes) {
  for (const auto& [ticket, open] : std::exchange(open_, {})) {
    std::string cause = last_line_of(folder_ / fmt::format("{}.log", open.chunk));
    if (cause.empty()) cause = last_line_of(folder_ / "errors");
    if (cause.empty()) cause = "was it cancelled, and do the nodes share this folder?";
    const std::string message =
        fmt::format("{}: task {} of Slurm job {} ended without its result: {}",
                    open.subject.string(), open.chunk, array_id(), cause);
    outcomes.emplace_back(ticket, JobOutcome{failed_with(ErrorKind::crash, message)});
  }
}

}  // namespace kiln
