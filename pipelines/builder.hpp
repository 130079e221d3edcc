#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "kiln/kiln.hpp"

// Installed as <kiln/builder.hpp>.
namespace kiln {

/// Given after each job.
struct Progress {
  std::size_t ended = 0;
  std::size_t total = 0;  ///< It can grow during a build.
  std::string tool;
  std::string title;   ///< The job's output, or else its input.
  std::string status;  ///< "baked", "cached", "failed" or "skipped", as in the report.
  std::string error;   ///< Empty unless it failed.
};

/// Gives a program what the commands have: only what has changed is baked, results are cached, and
/// jobs run in worker processes, where a crash fails one job and nothing else.
///
/// It prints nothing, and returns failures rather than throwing them. One builder does one build at
/// a time. Only `cancel` may be called from another thread meanwhile.
class Builder {
 public:
  Builder();
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;
  ~Builder();

  /// As `--cache`: a folder, or "off". By default it is as for the commands, KILN_CACHE included.
  void set_cache(const std::string& folder);
  /// As `-j`. The default, 0, is one for each core.
  void set_threads(int threads);
  /// As `--force`.
  void set_force(bool force);
  /// As `--platform` for each. The default, none, builds all of a manifest's.
  void set_platforms(const std::vector<std::string>& names);
  /// It is called on the thread that builds, and must not throw.
  void on_progress(std::function<void(const Progress&)> callback);

  /// As `kiln build MANIFEST -o OUTPUT`. An empty `output` is `baked` beside the manifest.
  ToolResult build(const std::string& manifest, const std::string& output = "");
  /// As a command for each call, with all their jobs side by side. Records are kept if all write
  /// into one folder.
  ToolResult run(const std::vector<ToolCall>& calls);

  /// Ends the build under way, if there is one, which then returns without having succeeded. Every
  /// output is whole, and the next build resumes.
  void cancel();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kiln
