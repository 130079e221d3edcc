#include "kiln/tools/cli/execute.hpp"

#include <algorithm>

#include "kiln/core/text.hpp"
#include "kiln/formats/archives/archive_source.hpp"
#include "kiln/pipelines/engine/reports/depfile.hpp"
#include "kiln/pipelines/engine/reports/reports.hpp"
#include "kiln/pipelines/engine/runners/slurm/slurm_runner.hpp"
#include "kiln/pipelines/engine/store/replaced_files.hpp"
#include "kiln/pipelines/recipes/recipes.hpp"
#include "kiln/pipelines/recipes/thumbnails.hpp"
#include "kiln/tools/cli/shared_options.hpp"

namespace kiln {
namespace {

/// A line for each thing that a build would now change.
std::vector<std::string> list_out_of_date(const BuildResult& built) {
  std::vector<std::string> lines;
  for (const auto& [job, recipe, result, platform] : built.jobs) {
    if (result.status != Status::skipped || planned_writes(*recipe, job).empty()) continue;
    lines.push_back(fmt::format("{}: {}", job.title(), result.reason));
  }
  for (const Path& path : built.removed) {
    lines.push_back(path.string() + ": no job writes it any more");
  }
  return lines;
}

/// Returns whether nothing is out of date, or that was only asked.
bool tell_out_of_date(const BuildResult& built, Mode mode, bool prints_json, Console& console) {
  const std::vector<std::string> lines = list_out_of_date(built);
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

/// Only now is it known which side files the jobs have read.
void write_report(const Path& path, const std::string& text, const BuildResult& built) {
  OutputSet outputs;
  outputs.write(path, bytes_of(text));
  for (const EndedJob& ended : built.jobs) {
    if (ended.result.reads.size() <= ended.job.inputs.size()) continue;
    fail_if_reads_are_replaced(outputs, ended.result.reads, disk());
  }
  outputs.commit();
}

/// Its warnings go into the reports, and its error waits until those are written.
struct Depfile {
  std::string text;
  std::exception_ptr error;
};

Depfile draft_depfile(const Path& path, BuildResult& built, Console& console) {
  Depfile draft;
  Warnings warnings;
  try {
    draft.text =
        concerning(path.string(), [&] { return make_depfile(built, path, disk(), warnings); });
  } catch (const Error&) {
    draft.error = std::current_exception();
  }
  for (const std::string& warning : warnings) console.warn(built.warnings.emplace_back(warning));
  return draft;
}

}  // namespace

bool execute(const Plan& plan, const OptionValues& options, Console& console,
             const std::function<void(const BuildResult&)>& look) {
  const BuildSettings settings = shared::build_settings(options, plan.project);
  const bool builds = settings.mode == Mode::bake;
  const auto note = [&](std::string_view text) { console.note(text); };
  WorkerPool pool(shared::budget(options), all_recipes(), forked_workers(all_recipes(), disk()));
  std::optional<SlurmRunner> cluster;
  if (std::optional<SlurmSettings> slurm = shared::slurm_settings(options, plan.project)) {
    slurm->note = note;
    cluster.emplace(pool, std::move(*slurm));
  }
  console.begin(options.get(shared::explain) && builds);
  const BuildObserver observer{
      [&](size_t jobs) { console.set_total(jobs); },
      [&](const Job& job, const JobResult& result) { console.job_ended(job, result); },
      [&](std::string_view text) { console.warn(text); }, note};
  Runner& runner = cluster ? static_cast<Runner&>(*cluster) : pool;
  BuildResult built =
      engine::Builder(all_recipes(), disk(), runner, observer).build(plan, settings);

  bool is_well = built.count(Status::failed) == 0;
  const bool wants_depfile = options.has(shared::depfile) && is_well && builds;
  const Depfile depfile =
      wants_depfile ? draft_depfile(options.get(shared::depfile), built, console) : Depfile();
  console.report_repeated_failures();
  if (builds) {
    console.end(built);
  } else {
    is_well &= tell_out_of_date(built, settings.mode, options.get(shared::json), console);
  }
  if (look) look(built);
  print(options.get(shared::json) ? make_json_report(built) : describe_findings(built));
  if (const std::optional<Path> path = options.find(shared::junit)) {
    write_report(*path, make_junit_report(built), built);
  }
  if (const std::optional<Path> path = options.find(shared::report)) {
    const std::vector<Bytes> pictures = make_thumbnails(built, plan.project, settings, pool);
    write_report(*path, make_html_report(built, pictures), built);
  }
  if (depfile.error) std::rethrow_exception(depfile.error);
  if (wants_depfile) write_report(options.get(shared::depfile), depfile.text, built);
  return is_well;
}

}  // namespace kiln
