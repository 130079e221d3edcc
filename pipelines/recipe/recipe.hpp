#pragma once

#include <any>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kiln/core/error.hpp"
#include "kiln/formats/files/file_reader.hpp"
#include "kiln/formats/files/output_set.hpp"
#include "kiln/formats/text/json.hpp"
#include "kiln/pipelines/recipe/option.hpp"

namespace kiln {

struct Recipe;

/// The inputs of one request, for a recipe whose jobs depend on each other's.
struct Company {
  std::vector<Path> inputs;
  /// What a job found out about them all, to spare the others the work.
  std::any findings;
  std::mutex mutex;
};

/// One run of a recipe, with every path settled.
struct Job {
  const Recipe* recipe = nullptr;
  std::vector<Path> inputs;
  /// The first input as the user named it, for rules that go by name.
  std::string name;
  /// A file or a folder, as the recipe's `Output` says.
  Path output;
  /// The output's extension in lower case, or what `--to` picked for the files of a folder.
  std::string extension;
  OptionValues options;
  /// The files among its inputs and options that other jobs write.
  std::vector<Path> awaited;

  // What a recipe's `plan` adds.
  /// All that it writes in place of `output`, which then only lends them its name.
  std::vector<Path> output_files;
  /// Files that were found by their names, and the folders that were searched for them.
  std::vector<Path> side_inputs;
  std::vector<Path> searched;
  /// Shared by jobs that read each other's inputs.
  std::shared_ptr<Company> company;
  /// The output options whose file an earlier job of the company writes.
  OptionList left_to_others;
};

/// Whether it falls to this job to write the file that the option names.
bool writes(const Job& job, const OptionSpec& option);

/// What a recipe works with while it bakes one job.
struct Bake {
  const Job& job;
  const OptionValues& options;
  FileReader& files;
  OutputSet& outputs;
  Warnings warnings;
  Json stats = Json::Object();

  const Path& input() const { return job.inputs.front(); }

  /// A warning about `file`.
  void warn(const Path& file, std::string_view text);
  void warn(const Path& file, const Warnings& texts);
};

/// One tool. The engine knows tools only through this.
struct Recipe {
  enum class Inputs {
    none,
    each,      ///< Every input is a job.
    joinable,  ///< Likewise, unless `--join` makes one job of all.
  };
  enum class Output {
    file,
    folder,  ///< OUT/<stem>/, whose files the recipe names.
    none,    ///< Only findings, in `stats`.
  };

  std::string_view name;
  std::string_view summary;
  std::vector<std::string_view> examples;  ///< The arguments of whole command lines.
  Inputs inputs = Inputs::each;
  std::span<const std::string_view> input_extensions;  ///< What a search of a folder picks up.
  Output output = Output::file;
  std::span<const std::string_view> output_extensions;  ///< The default first.
  OptionList options;
  /// Optional. The extension in an output folder, unless `--to` is given.
  std::string_view (*default_extension)(const OptionValues& options) = nullptr;
  /// Optional. Throws a usage error for options that do not go together. It reads no file.
  void (*check)(const Job& job) = nullptr;
  /// Optional. Sees all the jobs of one request before any runs, and may drop or complete them.
  void (*plan)(std::vector<Job>& jobs) = nullptr;
  void (*bake)(Bake& bake) = nullptr;
  /// Part of the cache's keys. Raise it with every change to what the recipe writes or reports.
  int version = 1;
  /// True if no file's stem changes anything, so that a cached result serves under any name.
  bool ignores_names = false;
  /// The options that mean something by being given, even at their default. Any other that is
  /// given at its default counts as left out, once `check` has seen it.
  OptionList overrides;
  /// True if it makes do with what there is, when a job that it waits for has failed.
  bool runs_after_failures = false;
  bool draws_preview = true;
};

using RecipeList = std::span<const Recipe>;

/// Throws a usage error with the nearest name if there is no such recipe.
const Recipe& find_recipe(RecipeList recipes, std::string_view name);

/// The options that the engine adds to recipes.
extern const Option<Path> preview_option;
extern const Option<std::string> to_option;
extern const Option<bool> join_option;

/// The recipe's own options, and those of the engine that apply to it.
OptionList options_of(const Recipe& recipe);

}  // namespace kiln
