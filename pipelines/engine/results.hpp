#pragma once

#include <set>

#include "kiln/pipelines/engine/builder.hpp"
#include "kiln/pipelines/engine/graph.hpp"

namespace kiln {

/// Turns what happens in the graph into what users see: it tells the observer, and makes the
/// `BuildResult`. Helpers stay out of sight unless they fail, and an expansion that did not happen
/// shows as the jobs of its batch.
class Results {
 public:
  Results(const Plan& plan, RecipeList recipes, Graph& graph, const BuildObserver& observer,
          bool writes)
      : plan_(plan), recipes_(recipes), graph_(graph), observer_(observer), writes_(writes) {}

  /// The files there are Kiln's own, so a run that only looks tells of the jobs that need them.
  void set_helpers_folder(const Path& folder) { helpers_prefix_ = folder / ""; }

  void warn(const std::string& warning);
  void add_plan();
  void add_expansion(const JobOutcome& outcome);
  /// The nodes from `first` on are new.
  void count_from(size_t first);
  void job_ended(size_t index);
  /// Ends the jobs that never ran. Returns whether there were any.
  bool skip_the_rest(bool was_cancelled, bool has_failed_fast);

  /// For a job that cannot run, because `writer` has failed or, in a run that only looks, is out of
  /// date.
  JobResult skipped_for(size_t index, size_t writer) const;

  /// It takes the jobs out of the graph.
  BuildResult finish(const std::set<Path>& removed, bool was_cancelled) &&;

 private:
  bool is_private(const Job& job) const;
  void list(size_t index);

  const Plan& plan_;
  RecipeList recipes_;
  Graph& graph_;
  const BuildObserver& observer_;
  bool writes_;
  std::string helpers_prefix_;
  std::optional<size_t> roots_;
  size_t total_ = 0;
  std::unordered_set<std::string> said_;
  BuildResult result_;
};

}  // namespace kiln
