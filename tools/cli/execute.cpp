#include "kiln/tools/cli/execute.hpp"

#include <algorithm>

#include "kiln/core/text.hpp"
#include "kiln/pipelines/engine/reports/depfile.hpp"
#include "kiln/pipelines/engine/reports/reports.hpp"
#include "kiln/pipelines/recipes/thumbnails.hpp"
#include "kiln/tools/cli/shared_options.hpp"

namespace kiln {
namespace {

using Mode = RunSettings::Mode;

/// A line for each thing that a build would now change.
std::vector<std::string> list_out_of_date(const Plan& plan, const RunResult& run) {
  std::vector<std::string> lines;
  for (size_t i = 0; i < run.jobs.size(); ++i) {
    if (run.jobs[i].status != Status::skipped || planned_writes(plan.jobs[i]).empty()) continue;
    lines.push_back(fmt::format("{}: {}", title_of(plan.jobs[i]), run.jobs[i].reason));
  }
  for (const Path& path : run.removed)
    lines.push_back(path.string() + ": no job writes it any more");
  return lines;
}

void write_reports(const Plan& plan, const RunResult& run, const RunSettings& settings,
                   const OptionValues& options) {
  if (options.get(shared::json)) {
    print(make_json_report(plan, run));
  } else {
    print(describe_findings(plan.jobs, run.jobs));
  }
  if (const std::optional<Path> path = options.find(shared::junit)) {
    write_file(*path, bytes_of(make_junit_report(plan, run)));
  }
  if (const std::optional<Path> path = options.find(shared::report)) {
    write_file(*path, bytes_of(make_html_report(plan, run, make_thumbnails(plan, run, settings))));
  }
}

/// Returns whether nothing is out of date, or that was only asked.
bool tell_out_of_date(const Plan& plan, const RunResult& run, Mode mode, bool prints_json,
                      Console& console) {
  const std::vector<std::string> lines = list_out_of_date(plan, run);
  for (const std::string& line : lines) {
    if (mode == Mode::check) {
      console.error("out of date: " + line);
    } else if (!prints_json) {
      print(printable(line) + '\n');
    }
  }
  console.note(lines.empty() ? "all is up to date"
                             : counted(lines.size(), "output") + " out of date");
  return lines.empty() || mode != Mode::check;
}

}  // namespace

bool execute(const Plan& plan, const OptionValues& options, Console& console) {
  const RunSettings settings = shared::run_settings(options, plan);
  std::vector<Path> own_files;
  for (const Option<Path>* option : {&shared::depfile, &shared::junit, &shared::report}) {
    if (options.has(*option)) own_files.push_back(options.get(*option));
  }
  const Schedule schedule = make_schedule(plan, own_files);
  const bool builds = settings.mode == Mode::build;

  for (const std::string& warning : plan.warnings) console.warn(warning);
  console.begin(plan.jobs.size(), options.get(shared::explain) && builds);
  RunResult run =
      run_plan(plan, schedule, settings,
               {[&](const Job& job, const JobResult& result) { console.job_ended(job, result); },
                [&](std::string_view text) { console.note(text); }});
  for (const std::string& warning : run.warnings) console.warn(warning);
  run.warnings.insert(run.warnings.begin(), plan.warnings.begin(), plan.warnings.end());

  bool is_well = std::ranges::count(run.jobs, Status::failed, &JobResult::status) == 0;
  if (!plan.outcome.empty()) {
    console.note(plan.outcome);
  } else if (builds) {
    console.end(run.jobs, run.removed);
  } else {
    is_well &= tell_out_of_date(plan, run, settings.mode, options.get(shared::json), console);
  }
  write_reports(plan, run, settings, options);
  if (const std::optional<Path> path = options.find(shared::depfile); path && is_well && builds) {
    write_file(*path, bytes_of(concerning(path->string(),
                                          [&] { return make_depfile(plan, run.jobs, *path); })));
  }
  return is_well;
}

}  // namespace kiln
