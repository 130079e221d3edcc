#pragma once

#include <string>
#include <tuple>
#include <vector>

#include "kiln/pipelines/recipe/option_values.hpp"

namespace kiln {

/// A file that another job writes, and that this one waits for.
struct Need {
  Path path;
  /// Whether to run even if its writer has failed. The file is then missing, whatever lies there.
  bool is_optional = false;

  static auto fields(auto& self) { return std::tie(self.path, self.is_optional); }
};

/// One run of a tool, with every path filled in. It is plain data: the same bytes go to a worker,
/// to a node of a cluster and into the build log.
struct Job {
  std::string tool;
  /// The first input as the user named it, for rules that go by name.
  std::string name;
  std::vector<Path> inputs;
  /// What `-o` stands for: a file or a folder, as the recipe's `Output` says.
  Path output;
  /// The output's extension in lower case, or what `--to` picked for the files of a folder.
  std::string extension;
  /// If there are any, the job writes these in place of `output`, which only lends them its name.
  std::vector<Path> outputs;
  OptionValues options;
  std::vector<Need> needs;
  /// If there are any, this job is an expansion: it bakes nothing, and gives the jobs that take the
  /// place of these.
  std::vector<Job> batch;
  /// The request that it came from, counted from 0. It is for messages, and no part of the job.
  size_t request = 0;

  static auto fields(auto& self) {
    return std::tie(self.tool, self.name, self.inputs, self.output, self.extension, self.outputs,
                    self.options, self.needs, self.batch);
  }

  bool is_expansion() const { return !batch.empty(); }
  bool waits_for(const Path& path) const;
  std::vector<Path> main_outputs() const;

  /// What stands for the job in messages: its first input, or else its output.
  const Path& subject() const { return inputs.empty() ? output : inputs.front(); }
  /// What it goes by in reports: its output, or else its input.
  const std::string& title() const { return output.empty() ? name : output.native(); }
};

/// The job that expands `batch`, whose jobs are of one tool. It waits for nothing.
Job expansion_of(std::vector<Job> batch);

}  // namespace kiln
