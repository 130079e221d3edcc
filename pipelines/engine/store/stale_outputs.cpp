#include "kiln/pipelines/engine/store/stale_outputs.hpp"

#include <algorithm>

#include "kiln/core/text.hpp"

namespace kiln {
namespace {

namespace fs = std::filesystem;

bool stays_inside(const Path& relative) {
  return relative.is_relative() &&
         std::find(relative.begin(), relative.end(), "..") == relative.end();
}

/// Those that its project still lays claim to.
std::vector<std::string> files_of(const LogEntries& entries) {
  std::vector<std::string> names;
  for (const auto& entry : entries.latest()) {
    const JobOutcome outcome = *entries.find(entry.first);
    if (!outcome.is_inherited) std::ranges::copy(outcome.written, std::back_inserter(names));
  }
  return names;
}

}  // namespace

std::unordered_set<std::string_view> StaleOutputs::current_ids() const {
  std::unordered_set<std::string_view> ids(graph_.size());
  for (const Graph::Node& node : graph_.nodes()) ids.insert(node.id);
  return ids;
}

bool StaleOutputs::is_of_platform_left_out(std::string_view id) const {
  const auto has_id = [&](const std::string& name) { return id.starts_with(id_prefix(name)); };
  if (platforms_left_out_.empty()) return false;
  if (std::ranges::any_of(platforms_left_out_, has_id)) return true;
  // A killed build leaves files of no job.
  return std::ranges::any_of(log_.entries().find(id)->written, [&](const std::string& name) {
    return std::ranges::count(platforms_left_out_, name.substr(0, name.find('/'))) > 0;
  });
}

Path StaleOutputs::beside_outputs(const std::string& way) const {
  return (graph_.source().real(project_.folder) / way).lexically_normal();
}

void StaleOutputs::prepare(std::span<const std::string> expansions) {
  if (!project_.is_whole) return;
  for (size_t i = 0; !project_.manifest.empty() && i < log_.neighbours().size(); ++i) {
    BuildLog::Neighbour& other = log_.neighbours()[i];
    const Path manifest = beside_outputs(other.manifest);
    if (graph_.source().exists(manifest)) continue;
    // If its whole checkout is gone and it had other jobs, it is another project that is just away.
    const std::unordered_set<std::string_view> ids = current_ids();
    const auto is_ours = [&](const auto& entry) { return ids.contains(entry.first); };
    if (graph_.source().exists(manifest.parent_path()) ||
        std::ranges::any_of(other.entries.latest(), is_ours)) {
      log_.inherit(other);
    }
  }
  // Mostly, every entry is still a job's.
  const auto& entries = log_.entries().latest();
  const auto is_logged = [&](const std::string& id) { return entries.contains(id); };
  const std::set<std::string> others = [&] {
    std::set<std::string> ids(expansions.begin(), expansions.end());
    ids.insert(manifest_id);
    return ids;
  }();
  const auto known = std::ranges::count_if(graph_.nodes(), is_logged, &Graph::Node::id) +
                     std::ranges::count_if(others, is_logged);
  if (std::cmp_equal(known, entries.size())) return;
  std::unordered_set<std::string_view> ids = current_ids();
  ids.insert(expansions.begin(), expansions.end());
  for (const auto& entry : log_.entries().latest()) {
    const std::string_view id = entry.first;
    if (id != manifest_id && !ids.contains(id) && !is_of_platform_left_out(id))
      former_.emplace_back(id);
  }
  for (const std::string& id : former_) {
    remove_if(*log_.entries().find(id),
              [&](const std::string& name) { return is_in_the_way(name); });
  }
}

void StaleOutputs::survey() {
  RealPaths& real = graph_.real_paths();
  if (spared_.empty()) {
    for (const BuildLog::Neighbour& other : log_.neighbours()) {
      for (const std::string& name : files_of(other.entries)) {
        spared_.insert(real.of(project_.folder / name));
      }
    }
  }
  for (; nodes_surveyed_ < graph_.size(); ++nodes_surveyed_) {
    const Graph::Node& node = graph_[nodes_surveyed_];
    for (const Path& path : planned_reads(*node.recipe, node.job)) spared_.insert(real.of(path));
    for (const Path& path : planned_writes(*node.recipe, node.job)) {
      const Path folded = fold_case(*spared_.insert(real.of(path)).first);
      const bool is_folder = node.writes_folder(path);
      if (!is_folder) planned_files_.insert(folded);
      Path folder = is_folder ? folded : folded.parent_path();
      while (planned_folders_.insert(folder).second) folder = folder.parent_path();
    }
  }
}

bool StaleOutputs::is_in_the_way(const std::string& name) {
  Path path = fold_case(graph_.real_paths().of(project_.folder / name));
  if (planned_folders_.contains(path)) return true;
  while (path.has_relative_path() && !planned_files_.contains(path)) path = path.parent_path();
  return path.has_relative_path();
}

void StaleOutputs::remove_if(const JobOutcome& old,
                             const std::function<bool(const std::string&)>& is_picked) {
  survey();
  for (size_t i = 0; i < old.written.size(); ++i) {
    const std::string& name = old.written[i];
    if (!stays_inside(name) || !is_picked(name)) continue;
    const Path path = tidy_path(project_.folder / name);
    std::error_code error;
    // A link in an output's place is the user's.
    if (!fs::is_regular_file(fs::symlink_status(path, error)) ||
        spared_.contains(graph_.real_paths().of(path))) {
      continue;
    }
    if (BakeTrace::File written = old.trace.outputs.at(i);
        !compare_output(graph_.source(), path, written).empty()) {
      warnings_.insert(fmt::format(
          "{}: no job writes it any more, but it has been edited, so it stays", path.string()));
    } else if (may_remove_ && !fs::remove(path, error)) {
      warnings_.insert(fmt::format("{}: cannot be removed: {}", path.string(), error.message()));
    } else {
      if (!name.starts_with(".kiln/")) removed_.insert(path);
      if (may_remove_) remove_empty_folders(project_.folder, Path(name).parent_path());
    }
  }
}

void StaleOutputs::remove_replaced(const Graph::Node& node, const JobOutcome& last,
                                   const JobOutcome& now) {
  if (project_.folder.empty() || last.written == now.written) return;
  if (!project_.is_whole && !node.writes_folder(node.job.output)) return;
  const std::unordered_set<std::string_view> kept(now.written.begin(), now.written.end());
  const std::string within =
      project_.is_whole ? "" : name_in(project_.folder, node.job.output) + '/';
  remove_if(last, [&](const std::string& name) {
    return name.starts_with(within) && !kept.contains(name);
  });
}

void StaleOutputs::remove_former(bool is_in_doubt) {
  if (former_.empty()) return;
  const std::unordered_set<std::string_view> ids = current_ids();  // The graph may have grown.
  std::erase_if(former_, [&](const std::string& id) { return ids.contains(id); });
  survey();
  RealPaths& real = graph_.real_paths();
  for (const Graph::Node& node : graph_.nodes()) {
    for (const Path& path : node.result.reads) spared_.insert(real.of(path));
    for (const JobResult::Output& output : node.result.outputs)
      spared_.insert(real.of(output.path));
  }
  size_t doubted = 0;
  const auto try_to_remove = [&](const std::string& id) {
    const JobOutcome old = *log_.entries().find(id);
    const bool stays = old.source.empty() ? old.is_inherited
                                          : (is_in_doubt || old.is_inherited) &&
                                                graph_.source().exists(beside_outputs(old.source));
    doubted += stays && !old.is_inherited ? old.written.size() : 0;
    if (stays) return false;
    remove_if(old, [](const std::string&) { return true; });
    log_.forget(id);
    return true;
  };
  // An old output may be the source of another.
  while (std::erase_if(former_, try_to_remove) > 0) doubted = 0;
  if (doubted == 0) return;
  warnings_.insert(
      fmt::format("kept {} of sources that still exist, since a pattern matches nothing",
                  counted(doubted, "old output")));
}

void StaleOutputs::warn_of_rivals() {
  for (size_t i = 0; !project_.manifest.empty() && i < log_.neighbours().size(); ++i) {
    const BuildLog::Neighbour& other = log_.neighbours()[i];
    const Path manifest = beside_outputs(other.manifest);
    if (other.manifest.empty() || !graph_.source().exists(manifest)) continue;
    std::set<Path> shared;
    for (const std::string& name : files_of(other.entries)) {
      const Path path = tidy_path(project_.folder / name);
      if (graph_.writer_of(path)) shared.insert(path);
    }
    if (shared.empty()) continue;
    warnings_.insert(fmt::format(
        "'{}' and '{}' both write '{}'{}, and replace each other's; leave it to one of them",
        project_.manifest.string(), way_to(manifest, ".", graph_.source()),
        shared.begin()->string(),
        shared.size() > 1 ? " and " + counted(shared.size() - 1, "more file") : ""));
  }
}

}  // namespace kiln
