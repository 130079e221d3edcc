#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kiln/pipelines/recipe/bake.hpp"

namespace kiln {

struct Expansion;

/// One tool. The engine knows tools only through this. All its functions but `bake` are optional,
/// and a tool that only expands has no `bake` either.
struct Recipe {
  enum class Inputs {
    none,
    each,      ///< Every input is a job.
    joinable,  ///< Likewise, unless `--join` makes one job of all.
    all,       ///< One job has them all.
    packs,     ///< Likewise, and a folder is an input itself and is not searched.
  };
  enum class Output {
    file,
    folder,  ///< OUT/<stem>/, whose files the recipe names.
    tree,    ///< OUT itself, for the jobs that it expands into. No path holds placeholders.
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
  /// Those that no user can give, in which an expansion hands a job what it has found.
  OptionList internal_options;
  /// The extension in an output folder, unless `--to` is given.
  std::string_view (*default_extension)(const OptionValues& options) = nullptr;
  /// Throws a usage error for options that do not go together. It reads no file.
  void (*check)(const Job& job) = nullptr;
  /// Works out what follows from a job's names and options, such as further outputs. It reads no
  /// file.
  void (*complete)(Job& job) = nullptr;
  /// Sees all the jobs of one request, reads what it must, and gives the jobs to bake instead.
  void (*expand)(Expansion& expansion) = nullptr;
  void (*bake)(Bake& bake) = nullptr;
  /// True if no file's stem changes anything, so that a cached result serves under any name.
  bool ignores_names = false;
  /// The options that mean something by being given, even at their default. Any other that is
  /// given at its default counts as left out, once `check` has seen it.
  OptionList overrides;
  bool draws_preview = true;
  /// Whether the file that lies in an output's place may be someone's work. Where no records tell,
  /// it is then kept as NAME.bak.
  bool (*needs_backup)(const Job& job, const Path& output) = nullptr;
  /// For an `Output::tree`, whose every call is a project of its own: what tells it from others in
  /// the same folder. Empty for a call that writes nothing there.
  std::string (*project_name)(const Job& job) = nullptr;
  /// Tools that only expansions use. Reports show their jobs only if they fail.
  std::vector<Recipe> helpers;
};

using RecipeList = std::span<const Recipe>;

/// Throws a usage error with the nearest name if there is no such tool.
const Recipe& find_recipe(RecipeList recipes, std::string_view name);
/// The same, among the helpers too.
const Recipe& find_any_recipe(RecipeList recipes, std::string_view name);
bool is_helper(RecipeList recipes, std::string_view name);

/// The options that the engine adds to recipes.
extern const Option<Path> preview_option;
extern const Option<std::string> to_option;
extern const Option<bool> join_option;

/// What users can give: the recipe's own options, and those of the engine that apply to it.
OptionList options_of(const Recipe& recipe);
/// With the internal ones.
OptionList all_options_of(const Recipe& recipe);

/// Calls the recipe's `complete`, and drops the options that are given at their defaults.
void complete_job(const Recipe& recipe, Job& job);

/// The files that a job is known to read, and to write, before it runs. An expansion stands in for
/// the writes of its batch.
std::vector<Path> planned_reads(const Recipe& recipe, const Job& job);
std::vector<Path> planned_writes(const Recipe& recipe, const Job& job);

}  // namespace kiln
