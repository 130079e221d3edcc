#pragma once

#include <set>
#include <unordered_set>

#include "kiln/pipelines/engine/graph.hpp"
#include "kiln/pipelines/engine/store/build_log.hpp"

namespace kiln {

/// Removes outputs that no job writes any more. It takes only files inside the output folder that
/// are just as Kiln wrote them, that the build neither reads nor writes, and that no other project
/// has recorded. It passes over the platforms that the build leaves out.
class StaleOutputs {
 public:
  StaleOutputs(const Plan& plan, Graph& graph, BuildLog& log, bool may_remove)
      : project_(plan.project),
        platforms_left_out_(plan.platforms_left_out),
        graph_(graph),
        log_(log),
        may_remove_(may_remove) {}

  /// Before any job runs. It takes over the logs of manifests that are gone, as after a renaming,
  /// and removes the old outputs that are in the way of new ones. `expansions` are the ids of those
  /// that the graph does not hold.
  void prepare(std::span<const std::string> expansions);

  /// What the job wrote last time, and not now. Outside a whole project that counts only within the
  /// job's own folder, since leaving out a flag is no wish to lose its file.
  void remove_replaced(const Graph::Node& node, const JobOutcome& last, const JobOutcome& now);

  /// After a build that has shown all that the project has. If that `is_in_doubt`, as when a
  /// pattern matches nothing, outputs stay while their sources exist.
  void remove_former(bool is_in_doubt);

  /// Of the files that another manifest of the folder writes too.
  void warn_of_rivals();

  /// What it has removed, or would have.
  const std::set<Path>& removed() const { return removed_; }
  const std::set<std::string>& warnings() const { return warnings_; }

 private:
  std::unordered_set<std::string_view> current_ids() const;
  bool is_of_platform_left_out(std::string_view id) const;
  Path beside_outputs(const std::string& way) const;
  void remove_if(const JobOutcome& old, const std::function<bool(const std::string&)>& is_picked);
  void survey();
  bool is_in_the_way(const std::string& name);

  const Project& project_;
  std::span<const std::string> platforms_left_out_;
  Graph& graph_;
  BuildLog& log_;
  bool may_remove_;
  std::vector<std::string> former_;  ///< Ids.
  size_t nodes_surveyed_ = 0;
  std::unordered_set<std::string> spared_;
  std::unordered_set<std::string> planned_files_;  ///< In lower case, like the next.
  std::unordered_set<std::string> planned_folders_;
  std::set<Path> removed_;
  std::set<std::string> warnings_;
};

}  // namespace kiln
