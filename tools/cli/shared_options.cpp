#include "kiln/tools/cli/shared_options.hpp"

#include "kiln/formats/os/process.hpp"
#include "kiln/pipelines/engine/store/cache.hpp"
#include "kiln/pipelines/recipe/sizes.hpp"

namespace kiln::shared {

const Option<bool> json =
    toggle_option("json", false, "Print the report as JSON on standard output.");
const Option<Path> junit = output_option("junit", {}, "Write the report as JUnit XML.");
const Option<Path> report =
    output_option("report", {}, "Write the report as one HTML page, with pictures.");
const Option<Path> depfile =
    output_option("depfile", {}, "Write what was read, for Make and Ninja.");
const Option<bool> force =
    toggle_option("force", false, "Bake every job, even if it is up to date.");
const Option<bool> explain = toggle_option("explain", false, "Say why each job runs.");
const Option<bool> quiet = toggle_option("quiet", false, "Print only errors.").with_letter('q');
const Option<bool> verbose =
    toggle_option("verbose", false, "Print a line for every job.").with_letter('v');
const Option<bool> version =
    toggle_option("version", false, "Print Kiln's version; with -v, what it was built from.");
const Option<bool> help = toggle_option("help", false, "Print this help.").with_letter('h');

namespace {

Option<std::string> word_option(OptionSpec spec) {
  return {std::move(spec), [](std::string_view text) {
            if (text.empty()) refuse("the value is empty");
            return std::string(text);
          }};
}

const auto cache = word_option({.name = "cache",
                                .value_name = "DIR",
                                .help = "Keep results by content in this folder, which builds may "
                                        "share; or 'off'. KILN_CACHE names it too."});
const auto dry_run =
    toggle_option("dry-run", false, "List what would be done, and change nothing.");
const auto check =
    toggle_option("check", false, "Change nothing, and exit with 1 if an output is out of date.");
const auto fail_fast = toggle_option("fail-fast", false, "Start no job after one has failed.");
const auto threads =
    integer_option("jobs", std::nullopt, {1, most_threads}, "Threads to use; by default all cores.")
        .with_letter('j');
const auto memory = size_option(
    "memory", "For all jobs together, such as 4G; by default three quarters of the machine's.");
const auto timeout =
    number_option("timeout", std::nullopt, {0.001, 1e6}, "Fail a job that takes more seconds.");
const auto slurm =
    toggle_option("slurm", false, "Bake on a Slurm cluster that shares these folders.");
const auto sbatch = word_option({.name = "sbatch",
                                 .value_name = "ARGUMENT",
                                 .help = "Passed on to sbatch, as in --sbatch=--partition=art.",
                                 .repeatable = true});
const auto slurm_chunk =
    integer_option("slurm-chunk", std::nullopt, {1, 1'000'000}, "Jobs in one Slurm task.");
const auto slurm_wait =
    number_option("slurm-wait", 60, {0, 86400},
                  "Seconds to wait for the nodes' results to show, once they have ended.");

}  // namespace

const OptionList& options() {
  static const OptionList list{&cache,      &force,   &dry_run, &check,  &explain, &fail_fast,
                               &threads,    &memory,  &timeout, &slurm,  &sbatch,  &slurm_chunk,
                               &slurm_wait, &json,    &junit,   &report, &depfile, &quiet,
                               &verbose,    &version, &help};
  return list;
}

BuildSettings build_settings(const OptionValues& given, const Project& project) {
  BuildSettings settings{.force = given.get(force),
                         .fail_fast = given.get(fail_fast),
                         .cache = choose_cache(given.find(cache), project)};
  if (given.get(dry_run)) settings.mode = Mode::dry_run;
  if (given.get(check)) settings.mode = Mode::check;
  if (given.get(check) && given.get(force)) refuse("--check and --force contradict each other");
  for (const Option<Path>* option : {&depfile, &junit, &report}) {
    if (given.has(*option)) settings.reports.push_back(given.get(*option));
  }
  return settings;
}

Budget budget(const OptionValues& given) {
  return {given.find(threads).value_or(0), given.find(memory), given.find(timeout),
          !given.get(fail_fast)};
}

std::optional<SlurmSettings> slurm_settings(const OptionValues& given, const Project& project) {
  if (!given.get(slurm)) {
    if (!given.has(sbatch) && !given.has(slurm_chunk) && !given.has(slurm_wait))
      return std::nullopt;
    refuse("--sbatch, --slurm-chunk and --slurm-wait need --slurm");
  }
  if (project.folder.empty()) refuse("--slurm needs an output folder, to keep its job files in");
  return SlurmSettings{{program_folder() / "kiln-build", "--run-chunk"},
                       given.all(sbatch),
                       given.find(slurm_chunk),
                       std::chrono::duration<double>(given.get(slurm_wait)),
                       budget(given)};
}

}  // namespace kiln::shared
