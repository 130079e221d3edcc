#include <map>

#include "kiln/pipelines/engine/reports/reports.hpp"

namespace kiln {
namespace {

struct Suite {
  size_t tests = 0;
  size_t failures = 0;
  size_t skipped = 0;
  double seconds = 0;
  std::string cases;

  void count(const JobResult& result) {
    ++tests;
    failures += result.status == Status::failed ? 1 : 0;
    skipped += result.status == Status::skipped ? 1 : 0;
    seconds += result.seconds;
  }

  std::string attributes(std::string_view name) const {
    return fmt::format(
        R"(name="{}" tests="{}" failures="{}" errors="0" skipped="{}" time="{:.3f}")", name, tests,
        failures, skipped, seconds);
  }
};

std::string test_case(const Job& job, const JobResult& result) {
  std::string text = fmt::format(R"(    <testcase classname="{}" name="{}" time="{:.3f}">)",
                                 job.tool, escape_markup(job.title()), result.seconds);
  if (result.error) {
    text +=
        fmt::format(R"(<failure type="{}" message="{}">{}</failure>)", name_of(result.error->kind),
                    escape_markup(result.error->message), escape_markup(result.error->message));
  } else if (result.status == Status::skipped) {
    text += fmt::format(R"(<skipped message="{}"/>)", escape_markup(result.reason));
  }
  if (!result.warnings.empty()) {
    text += "<system-err>";
    for (const std::string& warning : result.warnings) text += escape_markup(warning) + '\n';
    text += "</system-err>";
  }
  return text + "</testcase>\n";
}

}  // namespace

std::string make_junit_report(const BuildResult& built) {
  Suite all;
  std::map<std::string_view, Suite> by_tool;
  for (const EndedJob& ended : built.jobs) {
    Suite& suite = by_tool[ended.job.tool];
    suite.count(ended.result);
    suite.cases += test_case(ended.job, ended.result);
    all.count(ended.result);
  }
  std::string text = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";
  text += fmt::format("<testsuites {}>\n", all.attributes("kiln"));
  for (const auto& [tool, suite] : by_tool) {
    text +=
        fmt::format("  <testsuite {}>\n{}  </testsuite>\n", suite.attributes(tool), suite.cases);
  }
  return text + "</testsuites>\n";
}

}  // namespace kiln
