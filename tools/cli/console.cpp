#include "kiln/tools/cli/console.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_color_sinks.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <set>
#include <utility>

#include "kiln/core/text.hpp"
#include "kiln/formats/os/process.hpp"
#include "kiln/pipelines/engine/reports/totals.hpp"
#include "kiln/pipelines/recipe/sizes.hpp"

namespace kiln {
namespace {

bool can_redraw() {
  const char* terminal = std::getenv("TERM");
  return errors_go_to_a_terminal() && (terminal == nullptr || std::string_view(terminal) != "dumb");
}

std::string in_words(const Json& value) {
  if (value.is_string()) return printable(value.string());
  if (value.is_number() && !value.is_integer()) return fmt::format("{:.4g}", value.number());
  std::string text;
  const auto add = [&](const std::string& part) {
    text.append(text.empty() ? "" : ", ").append(part);
  };
  if (value.is_array()) {
    for (const Json& item : value.array()) {
      add(item.is_array() || item.is_object() ? fmt::format("({})", in_words(item))
                                              : in_words(item));
    }
  } else if (value.is_object()) {
    for (const auto& [key, item] : value.object())
      add(fmt::format("{} {}", printable(key), in_words(item)));
  } else {
    text = value.dump();
  }
  return text;
}

void describe_members(const Json& object, size_t indent, std::string& text) {
  for (const auto& [key, value] : object.object()) {
    text.append(indent, ' ');
    if (value.is_object()) {
      text += fmt::format("{}:\n", printable(key));
      describe_members(value, indent + 2, text);
    } else {
      text += fmt::format("{:12} {}\n", printable(key) + ":", in_words(value));
    }
  }
}

/// "3.0 MiB in 4 files: env 1.0 MiB, texture 2.0 MiB".
std::string in_words(const ToolTotals& totals) {
  std::string text =
      fmt::format("{} in {}", size_in_words(totals.all.bytes), counted(totals.all.files, "file"));
  std::string_view before = ": ";
  for (const auto& [tool, total] : totals.tools) {
    text += fmt::format("{}{} {}", std::exchange(before, ", "), tool, size_in_words(total.bytes));
  }
  return text;
}

/// What a failure says past its input's name, if the fault lies outside that input: in what is
/// missing, or in a file that an option names. Empty otherwise.
std::string shared_cause(const Job& job, const JobResult::Failure& failure) {
  const std::string subject = job.inputs.empty() ? "" : job.inputs.front().string() + ": ";
  if (!failure.message.starts_with(subject)) return failure.message;
  const std::string cause = failure.message.substr(subject.size());
  const bool names_an_option = std::ranges::any_of(job.options.given(), [&](const auto& option) {
    return option.second.is_string() && cause.starts_with(option.second.string() + ": ");
  });
  return failure.kind == ErrorKind::io || names_an_option ? cause : "";
}

}  // namespace

Console::Console(std::string program)
    : log_(std::make_shared<spdlog::logger>(
          std::move(program), std::make_shared<spdlog::sinks::stderr_color_sink_st>())),
      wants_bar_(can_redraw()) {
  log_->set_pattern("%n: %^%v%$");
}

void Console::set_verbosity(Verbosity verbosity) {
  if (verbosity == Verbosity::verbose) log_->set_level(spdlog::level::debug);
  if (verbosity == Verbosity::quiet) {
    log_->set_level(spdlog::level::err);
    wants_bar_ = false;
  }
}

void Console::note(std::string_view text) {
  erase_bar();
  log_->info("{}", printable(text));
}

void Console::warn(std::string_view text) {
  const std::string& kept = *warned_.emplace(text).first;
  if (warned_before_.contains(kept) || !shown_.insert(kept).second) return;
  erase_bar();
  log_->warn("warning: {}", printable(text));
}

void Console::error(std::string_view text) {
  erase_bar();
  log_->error("error: {}", printable(text));
}

void Console::begin(bool explains) {
  explains_ = explains;
  start_ = Clock::now();
  total_ = ended_ = 0;
  shown_.clear();
  warned_before_ = std::exchange(warned_, {});
}

void Console::set_total(size_t jobs) {
  total_ = jobs;
  draw_bar();
}

void Console::job_ended(const Job& job, const JobResult& result) {
  ended_ = std::min(ended_ + 1, total_);  // A helper that fails was not counted.
  const bool has_reason = !result.reason.empty();
  if (log_->should_log(spdlog::level::debug) || (explains_ && has_reason)) {
    note(fmt::format("{} {} ({}, {:.0f} ms){}{}", name_of(result.status), job.title(), job.tool,
                     result.seconds * 1000, has_reason ? ": " : "", result.reason));
  }
  for (const std::string& warning : result.warnings) {
    if (has_reason) warned_before_.erase(warning);
    warn(warning);
  }
  if (result.error) report_failure(job, *result.error);
  draw_bar();
}

void Console::report_failure(const Job& job, const JobResult::Failure& failure) {
  const std::string cause =
      log_->should_log(spdlog::level::debug) ? "" : shared_cause(job, failure);
  if (!cause.empty()) {
    std::vector<std::string>& jobs = failed_by_cause_[cause];
    jobs.push_back(job.inputs.empty() ? job.title() : job.inputs.front().string());
    if (jobs.size() > 1) return;
  }
  if (shown_.insert(failure.message).second) error(failure.message);
}

void Console::report_repeated_failures() {
  constexpr size_t most_named = 5;
  for (const auto& [cause, jobs] : std::exchange(failed_by_cause_, {})) {
    std::set<std::string> others(jobs.begin(), jobs.end());  // A file may have several jobs.
    others.erase(jobs.front());
    if (others.empty()) continue;
    std::vector<std::string> named(others.begin(), others.end());
    if (named.size() > most_named) {
      named.resize(most_named - 1);
      named.push_back(fmt::format("{} more, which -v lists", others.size() - named.size()));
    }
    error(fmt::format("what failed {} also failed {}", jobs.front(), list_in_words(named, "and")));
  }
}

void Console::end(const BuildResult& built) {
  const std::vector<Path>& removed = built.removed;
  if (log_->should_log(spdlog::level::debug) || explains_) {
    for (const Path& path : removed)
      note(fmt::format("removed {}: no job writes it any more", path.string()));
  }
  erase_bar();
  if (built.jobs.empty() && !built.summaries.empty()) {
    for (const std::string& summary : built.summaries) note(summary);
    return;
  }
  for (const std::string& name : built.platforms) {
    note(fmt::format("{} has {}", name, in_words(totals_of(built, name))));
  }
  if (const ToolTotals shared = totals_of(built, "");
      !built.platforms.empty() && shared.all.files > 0) {
    note("they share " + in_words(shared));
  }
  if (built.jobs.size() == 1 && removed.empty()) return;
  std::string text = fmt::format("{} of {} done in {:.2f} s",
                                 built.count(Status::baked) + built.count(Status::cached),
                                 counted(built.jobs.size(), "job"),
                                 std::chrono::duration<double>(Clock::now() - start_).count());
  for (const Status status : {Status::cached, Status::failed, Status::skipped}) {
    const auto count = built.count(status);
    if (count > 0) text += fmt::format(", {} {}", count, name_of(status));
  }
  if (!removed.empty()) text += fmt::format(", {} removed", counted(removed.size(), "old output"));
  if (!warned_.empty()) text += fmt::format(", {}", counted(warned_.size(), "warning"));
  note(text);
}

void Console::draw_bar() {
  constexpr size_t cells = 30;
  constexpr std::chrono::milliseconds interval(50);
  if (!wants_bar_ || total_ < 2 || (bar_is_drawn_ && Clock::now() - last_drawn_ < interval)) return;
  const std::string filled(cells * ended_ / total_, '#');
  fmt::print(stderr, "\r[{:.<{}}] {}/{}", filled, cells, ended_, total_);
  bar_is_drawn_ = true;
  last_drawn_ = Clock::now();
}

void Console::erase_bar() {
  if (bar_is_drawn_) std::fputs("\r\x1B[K", stderr);
  bar_is_drawn_ = false;
}

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    fail(ErrorKind::io, "standard output cannot be written: {}", describe_errno(errno));
  }
}

std::string describe_findings(const BuildResult& built) {
  std::string text;
  for (const auto& [job, recipe, result, platform] : built.jobs) {
    if (recipe->output != Recipe::Output::none || !result.is_done()) continue;
    text += fmt::format("{}\n", printable(job.name));
    describe_members(result.stats(), 2, text);
  }
  return text;
}

}  // namespace kiln
