#include "kiln/tools/cli/command.hpp"

#include <algorithm>

#include "kiln/core/parallel.hpp"
#include "kiln/core/text.hpp"
#include "kiln/pipelines/engine/depfile.hpp"

#include "kiln/pipelines/engine/report.hpp"

#include "kiln/tools/cli/console.hpp"
#include "kiln/tools/cli/front.hpp"
#include "kiln/tools/cli/process.hpp"

namespace kiln {
namespace {

constexpr int all_done = 0, job_failed = 1, wrong_usage = 2;
constexpr std::string_view version_line = "kiln " KILN_VERSION "\n";

const auto json = toggle_option("json", false, "Print the report as JSON on standard output.");
const auto depfile = output_option("depfile", {}, "Write what was read, for Make and Ninja.");
const auto threads =
    integer_option("jobs", std::nullopt, {1, 1024}, "Threads to use; by default all cores.")
        .with_letter('j');
const auto quiet = toggle_option("quiet", false, "Print only errors.").with_letter('q');
const auto verbose =
    toggle_option("verbose", false, "Print a line for every job.").with_letter('v');
const auto version = toggle_option("version", false, "Print Kiln's version.");
const auto help = toggle_option("help", false, "Print this help.").with_letter('h');
const OptionList general_options{&json, &depfile, &threads, &quiet, &verbose, &version, &help};

void write_depfile(const Path& path, const Plan& plan, std::span<const JobResult> results) {
  const std::string text =
      concerning(path.string(), [&] { return make_depfile(plan, results, path); });
  OutputSet outputs;
  outputs.write(path, bytes_of(text));
  outputs.commit();
}

int execute(const Plan& plan, const OptionValues& options, Console& console) {
  const Schedule schedule = make_schedule(plan, options.all(depfile));
  for (const std::string& warning : plan.warnings) console.warn(warning);
  std::vector<JobResult> results;
  console.begin(plan.jobs.size());
  with_threads(options.find(threads).value_or(0), [&] {
    results = run_jobs(plan.jobs, schedule, [&](const Job& job, const JobResult& result) {
      console.job_ended(job, result);
    });
  });
  console.end();

  if (options.get(json)) {
    print(make_report(plan, results).dump(2) + "\n");
  } else {
    print(describe_findings(plan.jobs, results));
  }
  if (std::ranges::count(results, Status::failed, &JobResult::status) > 0) return job_failed;
  if (options.has(depfile)) write_depfile(options.get(depfile), plan, results);
  return all_done;
}

int run_tool(const Front& front, const std::vector<std::string>& words, Console& console) {
  const Usage& usage = front.usage;
  OptionList known = usage.options;
  known.insert(known.end(), general_options.begin(), general_options.end());
  const Arguments arguments = parse_arguments(words, known);
  const OptionValues& options = arguments.options;
  if (options.get(help) || options.get(version)) {
    print(options.get(help) ? describe_tool(usage, general_options) : version_line);
    return all_done;
  }
  if (options.get(verbose)) console.set_verbosity(Verbosity::verbose);
  if (options.get(quiet)) console.set_verbosity(Verbosity::quiet);
  if (front.act_alone && front.act_alone(arguments)) return all_done;
  return execute(front.plan(arguments), options, console);
}

/// For a command line of `kiln` that does not start with a tool.
int run_without_tool(const std::vector<std::string>& words, std::span<const Front> fronts) {
  std::vector<Usage> tools;
  for (const Front& front : fronts) tools.push_back(front.usage);
  if (words.empty()) refuse("name a tool; 'kiln --help' lists them");
  const std::string& first = words[0];
  if (first == "--help" || first == "-h" || first == "help" || first == "--version") {
    print(first == "--version" ? version_line : describe_tools(tools));
    return all_done;
  }
  std::vector<std::string> names{"--help", "--version"};
  for (const Usage& tool : tools) names.emplace_back(tool.name);
  refuse_unknown("tool", first, names);
}

template <class Work>
int exit_status_of(std::string program, Work work) {
  prepare_process();
  Console console(std::move(program));
  try {
    return work(console);
  } catch (const UsageError& error) {
    console.error(error.what());
    return wrong_usage;
  } catch (const std::exception& error) {
    console.error(error.what());
    return job_failed;
  }
}

}  // namespace

int run_command(std::string_view tool, const std::vector<std::string>& arguments) {
  std::vector<std::string> words{std::string(tool)};
  words.insert(words.end(), arguments.begin(), arguments.end());
  return run_front(words);
}

int run_front(const std::vector<std::string>& arguments) {
  if (arguments.size() > 1 && arguments[0] == "help") return run_front({arguments[1], "--help"});
  const std::vector<Front> fronts = all_fronts();
  for (const Front& front : fronts) {
    if (arguments.empty() || arguments[0] != front.usage.name) continue;
    return exit_status_of("kiln-" + arguments[0], [&](Console& console) {
      return run_tool(front, {arguments.begin() + 1, arguments.end()}, console);
    });
  }
  return exit_status_of("kiln", [&](Console&) { return run_without_tool(arguments, fronts); });
}

}  // namespace kiln
