#pragma once

#include <string>
#include <vector>

#include "kiln/pipelines/recipe/recipe.hpp"

namespace kiln {

/// A path that starts with this is another job's output.
inline constexpr std::string_view chained_prefix = "{out}/";

struct Input {
  Path path;
  Path dir;          ///< What {dir} stands for: relative, and never leading upwards.
  std::string name;  ///< See `Job::name`.
  bool chained = false;

  bool operator==(const Input&) const = default;
};

/// What one command line, or one entry of a manifest, asks for.
struct Request {
  const Recipe* recipe = nullptr;
  std::vector<Input> inputs;
  /// A file or a folder. Like the options' paths it may hold {dir}, {stem}, {ext} and {tool}.
  std::string output;
  OptionValues options;
  Path read_base;   ///< What the options that name a file to read are relative to.
  Path write_base;  ///< What all that is written is relative to.
};

/// Whether `output` is the file itself, rather than a folder to write into.
bool names_a_file(const Recipe& recipe, std::string_view output);

/// Throws a usage error if the request contradicts itself.
std::vector<Job> make_jobs(const Request& request);

/// What `-o` stands for: a file, several or a folder.
std::vector<Path> main_outputs(const Job& job);

/// The files that a job is known to read, and to write, before it runs.
std::vector<Path> planned_reads(const Job& job);
std::vector<Path> planned_writes(const Job& job);

}  // namespace kiln
