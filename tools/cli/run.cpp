#include "kiln/tools/cli/run.hpp"

#include <algorithm>

#include "kiln/core/text.hpp"
#include "kiln/formats/os/interrupts.hpp"
#include "kiln/formats/os/process.hpp"
#include "kiln/formats/versions/versions.hpp"
#include "kiln/tools/cli/command.hpp"
#include "kiln/tools/cli/execute.hpp"
#include "kiln/tools/cli/shared_options.hpp"

namespace kiln {
namespace {

constexpr int all_done = 0, job_failed = 1, wrong_usage = 2;

std::string describe_version(bool in_full) {
  std::string line = "kiln " KILN_VERSION "\n";
  if (!in_full) return line;
  return fmt::format("{}sources {}\nlibraries {}\n", line, source_hash(), library_versions());
}

int run_tool(const Command& command, const std::vector<std::string>& words, Console& console) {
  const Usage& usage = command.usage;
  OptionList known = usage.options;
  known.insert(known.end(), usage.unlisted.begin(), usage.unlisted.end());
  known.insert(known.end(), shared::options().begin(), shared::options().end());
  const Arguments arguments = parse_arguments(words, known);
  const OptionValues& options = arguments.options;
  if (options.get(shared::help) || options.get(shared::version)) {
    print(options.get(shared::help) ? describe_tool(usage, shared::options())
                                    : describe_version(options.get(shared::verbose)));
    return all_done;
  }
  if (options.get(shared::verbose)) console.set_verbosity(Verbosity::verbose);
  if (options.get(shared::quiet)) console.set_verbosity(Verbosity::quiet);
  if (command.act_alone && command.act_alone(arguments, console)) return all_done;
  return execute(command.plan(arguments), options, console) ? all_done : job_failed;
}

/// For a command line of `kiln` that does not start with a tool.
int run_without_tool(const std::vector<std::string>& words, std::span<const Command> commands) {
  std::vector<Usage> tools;
  for (const Command& command : commands) tools.push_back(command.usage);
  if (words.empty()) refuse("name a tool; 'kiln --help' lists them");
  const std::string& first = words[0];
  const auto has = [&](std::string_view word) { return std::ranges::count(words, word) > 0; };
  const bool asks_version = first.starts_with('-') && has("--version");
  if (first == "--help" || first == "-h" || first == "help" || asks_version) {
    print(asks_version ? describe_version(has("-v") || has("--verbose")) : describe_tools(tools));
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
  clean_up_on_interrupts(OutputSet::abandon_all);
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
  return run_kiln(words);
}

int run_kiln(const std::vector<std::string>& arguments) {
  if (arguments.size() > 1 && arguments[0] == "help") return run_kiln({arguments[1], "--help"});
  const std::vector<Command> commands = all_commands();
  for (const Command& command : commands) {
    if (arguments.empty() || arguments[0] != command.usage.name) continue;
    return exit_status_of("kiln-" + arguments[0], [&](Console& console) {
      return run_tool(command, {arguments.begin() + 1, arguments.end()}, console);
    });
  }
  return exit_status_of("kiln", [&](Console&) { return run_without_tool(arguments, commands); });
}

}  // namespace kiln
