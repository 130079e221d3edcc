#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kiln {

/// Runs `kiln-TOOL`. Returns the exit status: 0 if all is done, 1 if a job failed, and 2 for a
/// wrong command line or manifest.
int run_command(std::string_view tool, const std::vector<std::string>& arguments);

/// Runs `kiln`, whose first argument is the tool.
int run_kiln(const std::vector<std::string>& arguments);

}  // namespace kiln
