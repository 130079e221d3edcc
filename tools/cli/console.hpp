#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "kiln/pipelines/engine/build_result.hpp"

namespace spdlog {
class logger;
}

namespace kiln {

enum class Verbosity { quiet, normal, verbose };

/// Standard error: messages, and on a terminal a progress bar below them.
class Console {
 public:
  explicit Console(std::string program);

  void set_verbosity(Verbosity verbosity);
  void note(std::string_view text);
  void warn(std::string_view text);
  void error(std::string_view text);

  /// If it `explains`, it says why each job runs. A warning of the batch before is not repeated,
  /// unless its job has run again.
  void begin(bool explains);
  void set_total(size_t jobs);
  void job_ended(const Job& job, const JobResult& result);
  /// Names the jobs whose message was held back, as another had given it.
  void report_repeated_failures();
  /// Sums up a batch.
  void end(const BuildResult& built);

 private:
  using Clock = std::chrono::steady_clock;

  /// Jobs that fail for one cause get one message, and a line at the end that names the others.
  void report_failure(const Job& job, const JobResult::Failure& failure);
  void draw_bar();
  void erase_bar();

  std::shared_ptr<spdlog::logger> log_;
  bool wants_bar_;
  bool explains_ = false;
  bool bar_is_drawn_ = false;
  Clock::time_point start_;
  Clock::time_point last_drawn_;
  size_t total_ = 0;
  size_t ended_ = 0;

  /// Of this batch. The jobs of one source, as for several platforms, say the same things.
  std::unordered_set<std::string> shown_;
  std::unordered_set<std::string> warned_;
  std::unordered_set<std::string> warned_before_;
  std::map<std::string, std::vector<std::string>> failed_by_cause_;
};

/// To standard output. Throws if that fails, as on a full disk.
void print(std::string_view text);

/// The stats of the jobs that write nothing else, as text.
std::string describe_findings(const BuildResult& built);

}  // namespace kiln
