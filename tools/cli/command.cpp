#include "kiln/tools/cli/command.hpp"

#include <algorithm>

#include "kiln/core/parallel.hpp"
#include "kiln/core/text.hpp"
#include "kiln/pipelines/engine/depfile.hpp"
#include "kiln/pipelines/engine/manifest_plan.hpp"
#include "kiln/pipelines/engine/report.hpp"
#include "kiln/pipelines/recipes/recipes.hpp"
#include "kiln/tools/cli/arguments.hpp"
#include "kiln/tools/cli/console.hpp"
#include "kiln/tools/cli/help.hpp"
#include "kiln/tools/cli/process.hpp"

namespace kiln {
namespace {

constexpr int all_done = 0, job_failed = 1, wrong_usage = 2;
constexpr std::string_view version_line = "kiln " KILN_VERSION "\n";

Option<Path> make_output_option(std::string value_name, std::string help) {
  Option<Path> option = output_option("output", {}, std::move(help)).with_letter('o');
  option.value_name = std::move(value_name);
  return option;
}

const auto output =
    make_output_option("OUT", "A folder for any number of outputs, or the one file to write.");
const auto build_output =
    make_output_option("DIR", "Where outputs go; by default baked/ beside the manifest.");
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

Usage usage_of(const Recipe& recipe) {
  const bool writes = recipe.output != Recipe::Output::none;
  Usage usage{recipe.name,
              recipe.summary,
              recipe.inputs == Recipe::Inputs::none ? "" : "INPUT... ",
              recipe.examples,
              options_of(recipe),
              general_options,
              recipe.output_extensions};
  usage.arguments += writes ? "-o OUT [options]" : "[options]";
  if (writes) usage.options.insert(usage.options.begin(), &output);
  return usage;
}

Usage build_usage() {
  return {"build",
          "Run all the jobs of a manifest",
          "[MANIFEST] [-o DIR] [options]",
          {"kiln.json", "kiln.json -o out --json",
           "kiln.json --preview 'look/{tool}/{dir}/{stem}.png'"},
          {&build_output, &preview_option},
          general_options};
}

Plan plan_tool(const Recipe& recipe, const Arguments& arguments) {
  Request request{.recipe = &recipe, .options = arguments.options};
  if (recipe.output != Recipe::Output::none) {
    if (!arguments.options.has(output)) refuse("name the output with -o; --help has examples");
    request.output = arguments.options.text(output);
  }
  for (const OptionSpec* option : general_options) request.options.unset(*option);
  request.options.unset(output);
  return plan_command(std::move(request), arguments.positional);
}

Plan plan_build(const Arguments& arguments) {
  const std::vector<std::string>& names = arguments.positional;
  if (names.size() > 1) refuse("it takes one manifest, but was given {}", names.size());
  return plan_manifest(
      {names.empty() ? "kiln.json" : names[0], arguments.options.find(build_output),
       arguments.options.find(preview_option)},
      all_recipes());
}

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
    print(make_report(plan.jobs, results, plan.warnings).dump(2) + "\n");
  } else {
    print(describe_findings(plan.jobs, results));
  }
  if (std::ranges::count(results, Status::failed, &JobResult::status) > 0) return job_failed;
  if (options.has(depfile)) write_depfile(options.get(depfile), plan, results);
  return all_done;
}

int run_tool(std::string_view tool, const std::vector<std::string>& words, Console& console) {
  const Recipe* recipe = tool == "build" ? nullptr : &find_recipe(all_recipes(), tool);
  const Usage usage = recipe != nullptr ? usage_of(*recipe) : build_usage();
  OptionList known = usage.options;
  known.insert(known.end(), general_options.begin(), general_options.end());
  const Arguments arguments = parse_arguments(words, known);
  const OptionValues& options = arguments.options;
  if (options.get(help) || options.get(version)) {
    print(options.get(help) ? describe_tool(usage) : version_line);
    return all_done;
  }
  if (options.get(verbose)) console.set_verbosity(Verbosity::verbose);
  if (options.get(quiet)) console.set_verbosity(Verbosity::quiet);
  return execute(recipe != nullptr ? plan_tool(*recipe, arguments) : plan_build(arguments), options,
                 console);
}

std::vector<Usage> all_usages() {
  std::vector<Usage> tools;
  for (const Recipe& recipe : all_recipes()) tools.push_back(usage_of(recipe));
  tools.push_back(build_usage());
  return tools;
}

/// For a command line of `kiln` that does not start with a tool.
int run_without_tool(const std::vector<std::string>& words, std::span<const Usage> tools) {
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
  return exit_status_of(fmt::format("kiln-{}", tool),
                        [&](Console& console) { return run_tool(tool, arguments, console); });
}

int run_front(const std::vector<std::string>& arguments) {
  if (arguments.size() > 1 && arguments[0] == "help") return run_front({arguments[1], "--help"});
  const std::vector<Usage> tools = all_usages();
  if (!arguments.empty() && std::ranges::count(tools, arguments[0], &Usage::name) > 0) {
    return run_command(arguments[0], {arguments.begin() + 1, arguments.end()});
  }
  return exit_status_of("kiln", [&](Console&) { return run_without_tool(arguments, tools); });
}

}  // namespace kiln
