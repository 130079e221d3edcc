#pragma once

#include <string>
#include <utility>
#include <vector>

// With builder.hpp, all that libkiln promises to other programs. Installed as <kiln/kiln.hpp>.
namespace kiln {

/// Of the library that is loaded, such as "0.2.0".
std::string version();

/// As `kiln TOOL INPUTS -o OUTPUT --NAME VALUE...`, for any tool but `build`.
struct ToolCall {
  std::string tool;
  // NOLINTBEGIN(readability-redundant-member-init): callers may leave these out under -Wextra.
  std::vector<std::string> inputs = {};
  std::string output = {};
  /// The tool's own long flags without their dashes, and values as typed. A switch is "true" or
  /// "false" under its positive name. A repeatable option may be named several times.
  std::vector<std::pair<std::string, std::string>> options = {};
  // NOLINTEND(readability-redundant-member-init)
};

struct ToolResult {
  bool succeeded = false;
  /// One for each job that failed, or the one reason why the call was refused.
  std::vector<std::string> errors;
  /// What `--json` prints. It has no jobs if the call was refused.
  std::string report;
};

/// Bakes in the caller's process, with no records and no cache, and prints nothing. Failures are
/// returned and not thrown. Several threads may call it at once, for different outputs.
ToolResult run_tool(const ToolCall& call);

}  // namespace kiln
