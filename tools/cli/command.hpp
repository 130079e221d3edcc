#pragma once

#include <functional>
#include <string>
#include <vector>

#include "kiln/pipelines/engine/plan/plan.hpp"
#include "kiln/tools/cli/arguments.hpp"
#include "kiln/tools/cli/console.hpp"
#include "kiln/tools/cli/help.hpp"

namespace kiln {

/// What one command has of its own. Running the jobs and reporting on them is the same for all.
struct Command {
  Usage usage;
  /// Throws a usage error for a wrong command line. The arguments hold the shared options too.
  std::function<Plan(const Arguments&)> plan;
  /// Optional. Does what the arguments ask for in place of any jobs, if so, and returns true.
  std::function<bool(const Arguments&, Console&)> act_alone;
};

/// `-o`.
Option<Path> make_output_option(std::string value_name, std::string help);

Command recipe_command(const Recipe& recipe);
Command build_command();

/// Every command, in the order of the help.
std::vector<Command> all_commands();

}  // namespace kiln
