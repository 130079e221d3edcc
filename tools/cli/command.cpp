#include "kiln/tools/cli/command.hpp"

#include "kiln/core/text.hpp"
#include "kiln/tools/cli/execute.hpp"
#include "kiln/tools/cli/front.hpp"
#include "kiln/tools/cli/process.hpp"
#include "kiln/tools/cli/shared_options.hpp"

namespace kiln {
namespace {

constexpr int all_done = 0, job_failed = 1, wrong_usage = 2;
constexpr std::string_view version_line = "kiln " KILN_VERSION "\n";

int run_tool(const Front& front, const std::vector<std::string>& words, Console& console) {
  const Usage& usage = front.usage;
  OptionList known = usage.options;
  known.insert(known.end(), shared::options().begin(), shared::options().end());
  const Arguments arguments = parse_arguments(words, known);
  const OptionValues& options = arguments.options;
  if (options.get(shared::help) || options.get(shared::version)) {
    print(options.get(shared::help) ? describe_tool(usage, shared::options()) : version_line);
    return all_done;
  }
  if (options.get(shared::verbose)) console.set_verbosity(Verbosity::verbose);
  if (options.get(shared::quiet)) console.set_verbosity(Verbosity::quiet);
  if (front.act_alone && front.act_alone(arguments)) return all_done;
  return execute(front.plan(arguments), options, console) ? all_done : job_failed;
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
  if (first.starts_with('-')) {
    refuse_unknown("option", first, std::vector<std::string>{"--help", "--version"});
  }
  std::vector<std::string> names;
  names.reserve(tools.size());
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
