#pragma once

#include <string>
#include <vector>

#include "kiln/pipelines/recipe/recipe.hpp"

namespace kiln {

/// A path that starts with this is another job's output.
inline constexpr std::string_view chained_prefix = "{out}/";

struct Input {
  Path path;
  std::string dir;   ///< What {dir} stands for: relative, and never leading upwards.
  std::string name;  ///< See `Job::name`.
  bool chained = false;

  bool operator==(const Input&) const = default;
};

/// The input at `path`, which the user knows as `name`.
Input input_named(Path path, const Path& name, bool chained = false);

/// What one command line, or one entry of a manifest, asks for.
struct Request {
  struct Pattern {
    std::string text;
    std::vector<Input> found;  ///< On disk. Other jobs' outputs are found as those are made.

    bool is_chained() const { return text.starts_with(chained_prefix); }
  };

  const Recipe* recipe = nullptr;
  std::string label;  ///< For messages: "job 2 (normal)". Empty for a command line.
  std::vector<Pattern> inputs;
  std::vector<std::string> excludes;
  /// A file or a folder. Like the options' paths it may hold {dir}, {stem}, {ext} and {tool}.
  std::string output;
  OptionValues options;
  Path read_base;   ///< What the options that name a file to read are relative to.
  Path write_base;  ///< What all that is written is relative to.
  /// Empty if it has none. An entry of a manifest is a request for each of its platforms.
  std::string platform;
  /// Whether its profile is only the platform's, which gives way if its jobs cannot use it.
  bool has_implied_profile = false;
};

/// Whether it holds a word in braces, which a request cannot take as text.
bool has_placeholder(std::string_view pattern);

/// Whether `output` is the file itself, rather than a folder to write into.
bool names_a_file(const Recipe& recipe, std::string_view output);

/// The request's jobs for these inputs, or the expansion that gives them. Throws a usage error if
/// it contradicts itself.
std::vector<Job> jobs_for(const Request& request, std::span<const Input> inputs,
                          const FileSource& source);

/// Throws a usage error unless each of so many jobs gets outputs of its own.
void require_own_outputs(const Request& request, size_t jobs);

/// What an output's `pattern` gives for this input.
Path fill_output(const Request& request, const Input& input, std::string_view pattern);

}  // namespace kiln
