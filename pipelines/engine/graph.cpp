#include "kiln/pipelines/engine/graph.hpp"

#include <algorithm>
#include <set>

#include "kiln/core/text.hpp"
#include "kiln/formats/os/path_text.hpp"

namespace kiln {
namespace {

[[noreturn]] void refuse_replacing(std::string_view output) {
  refuse("the output '{}' would replace an input; write it elsewhere or under another name",
         output);
}

}  // namespace

std::string id_prefix(std::string_view platform) {
  return platform.empty() ? "" : fmt::format("/{}/", platform);
}

std::string id_of(const Job& job, const Plan& plan) {
  std::string id =
      job.tool + ' ' + (job.output.empty() ? job.name : name_in(plan.project.folder, job.output));
  if (job.is_expansion()) id = fmt::format("expand {} {} {}", job.needs.size(), id, job.name);
  return id_prefix(plan.platform_of(job)) + id;
}

bool Graph::Node::writes_folder(const Path& output) const {
  if (recipe->output == Recipe::Output::file) return false;
  return output == job.output || std::ranges::count(job.batch, output, &Job::output) > 0;
}

std::string Graph::key_of(const Path& path) { return fold_case(real_.through_link(path)); }

bool Graph::is_folder(const Writer& writer) const {
  return writer.node != no_job && nodes_[writer.node].writes_folder(writer.path);
}

const Graph::Writer* Graph::find_above(std::string_view key) const {
  while (!(key = key.substr(0, key.rfind('/'))).empty()) {
    if (const auto found = writers_.find(std::string(key)); found != writers_.end()) {
      return &found->second;
    }
  }
  return nullptr;
}

std::optional<size_t> Graph::writer_of(const Path& path) {
  const std::string key = key_of(path);
  const auto found = writers_.find(key);
  const Writer* writer = found != writers_.end() ? &found->second : find_above(key);
  return writer != nullptr && writer->node != no_job ? std::optional(writer->node) : std::nullopt;
}

std::string Graph::describe(const Writer& writer) const {
  if (writer.node == no_job) return "a report or depfile";
  const Job& job = nodes_[writer.node].job;
  const std::string label = plan_.label_of(job.request);
  const std::string& tool = label.empty() ? job.tool : label;
  return job.name.empty() ? tool : fmt::format("{} of '{}'", tool, job.name);
}

void Graph::add_writer(size_t node, const Path& path) {
  const auto [entry, is_new] = writers_.try_emplace(key_of(path), Writer{node, path});
  const Writer& other = entry->second;
  if (is_new || (other.node == node && node != no_job && nodes_[node].job.is_expansion())) return;
  if (other.node == node) {
    refuse("two outputs of {} are both named '{}'", describe(other), path.string());
  }
  refuse("{} and {} would both write '{}'{}; leave one out, or {}", describe(other),
         describe({node}), path.string(),
         source_.real(other.path) == source_.real(path) ? "" : " where letter case does not count",
         node != no_job && nodes_[node].job.inputs.empty()
             ? "give it another output"
             : "put {dir} or {ext} in the output's name");
}

void Graph::refuse_files_as_folders() const {
  std::unordered_set<std::string_view> folders;
  for (const auto& [key, writer] : writers_) {
    const Writer* above = folders.insert(folder_part(key)).second ? find_above(key) : nullptr;
    if (above == nullptr || is_folder(*above)) continue;
    refuse("'{}' would be both a file, of {}, and the folder of '{}', of {}", above->path,
           describe(*above), writer.path, describe(writer));
  }
}

void Graph::refuse_if_replaced(const Path& input) {
  // What an expansion has waited for is in place, and is an ordinary input to the jobs that it
  // adds.
  const auto replaces = [&](const Writer& writer) {
    return !is_folder(writer) && (writer.node == no_job || !nodes_[writer.node].has_ended());
  };
  const std::string key = key_of(input);
  if (const auto found = writers_.find(key); found != writers_.end()) {
    const std::string& output = found->second.path;
    std::error_code ignored;
    if (source_.real(input) == source_.real(output) || equivalent(input, output, ignored)) {
      if (replaces(found->second)) refuse_replacing(output);
    }
  }
  // An archive is an input too.
  if (!checked_folders_.emplace(folder_part(key)).second) return;
  const Writer* above = find_above(key);
  if (above != nullptr && replaces(*above) && !source_.holders(input).empty()) {
    refuse_replacing(above->path);
  }
}

void Graph::check_reads(const Node& node) {
  std::unordered_set<std::string_view> needed;
  for (const Need& need : node.job.needs) needed.insert(need.path.native());
  for (const Path& path : planned_reads(*node.recipe, node.job)) {
    if (!needed.contains(path.native())) refuse_if_replaced(path);
  }
}

void Graph::connect(size_t reader, const Edge& edge) {
  nodes_[reader].edges.push_back(edge);
  if (nodes_[edge.writer].has_ended()) return;
  nodes_[edge.writer].dependents.push_back(reader);
  ++nodes_[reader].open_edges;
}

void Graph::connect_needs(size_t reader) {
  for (const Need& need : nodes_[reader].job.needs) {
    const std::optional<size_t> writer = writer_of(need.path);
    if (!writer)
      refuse("no job writes '{}', which {} is to read", need.path.string(), describe({reader}));
    connect(reader, {*writer, &need});
  }
}

bool Graph::waits_for(size_t reader, size_t writer) const {
  std::unordered_set<size_t> seen;
  for (std::vector<size_t> open{writer}; !open.empty();) {
    const size_t node = open.back();
    open.pop_back();
    if (node == reader) return true;
    if (seen.insert(node).second)
      std::ranges::copy(nodes_[node].dependents, std::back_inserter(open));
  }
  return false;
}

/// Among the nodes from `first` on, by Kahn's algorithm.
void Graph::refuse_cycles(size_t first) const {
  std::vector<size_t> open(size() - first);
  std::vector<size_t> free;
  for (size_t node = first; node < size(); ++node) {
    open[node - first] = std::ranges::count_if(
        nodes_[node].edges, [&](const Edge& edge) { return edge.writer >= first; });
    if (open[node - first] == 0) free.push_back(node);
  }
  for (size_t next = 0; next < free.size(); ++next) {
    for (const size_t dependent : nodes_[free[next]].dependents) {
      if (dependent >= first && --open[dependent - first] == 0) free.push_back(dependent);
    }
  }
  if (free.size() == open.size()) return;
  const size_t stuck =
      std::ranges::find_if(open, [](size_t count) { return count > 0; }) - open.begin();
  refuse("jobs wait for each other's outputs in a cycle, so '{}' can never be written",
         nodes_[first + stuck].job.output.string());
}

/// Jobs may share an `output` that only lends its name, or have none.
void Graph::tell_namesakes_apart(size_t first) {
  std::unordered_map<std::string, std::vector<Node*>> by_id;
  for (size_t index = first; index < size(); ++index) {
    Node& node = nodes_[index];
    if (!node.job.outputs.empty() || node.job.output.empty() || node.job.is_expansion()) {
      by_id[node.id].push_back(&node);
    }
  }
  for (const auto& [id, namesakes] : by_id) {
    for (size_t i = 0; namesakes.size() > 1 && i < namesakes.size(); ++i) {
      const std::vector<Path> writes = planned_writes(*namesakes[i]->recipe, namesakes[i]->job);
      namesakes[i]->id += ' ' + (writes.empty() ? std::to_string(i)
                                                : name_in(plan_.project.folder, writes.front()));
    }
  }
}

void Graph::add(std::vector<Job> jobs, std::span<const Path> reports) {
  const size_t first = size();
  writers_.reserve(writers_.size() + jobs.size());
  for (Job& job : jobs) {
    const Recipe& recipe = find_any_recipe(recipes_, job.tool);
    std::string id = id_of(job, plan_);
    // A helper's output is named after all that it is made from, so one job serves all who ask.
    if (is_helper(recipes_, job.tool) && !helper_ids_.insert(id).second) continue;
    Node& node = nodes_.emplace_back(Node{std::move(job), &recipe, std::move(id)});
    for (const Path& path : planned_writes(recipe, node.job)) add_writer(size() - 1, path);
  }
  tell_namesakes_apart(first);
  for (const Path& path : reports) add_writer(no_job, path);
  refuse_files_as_folders();
  checked_folders_.clear();
  for (size_t node = first; node < size(); ++node) {
    if (!nodes_[node].job.is_expansion()) check_reads(nodes_[node]);
    connect_needs(node);
  }
  refuse_cycles(first);
}

void Graph::expand(size_t expansion, std::vector<Job> jobs) {
  Node& parent = nodes_[expansion];
  for (const Path& path : planned_writes(*parent.recipe, parent.job)) writers_.erase(key_of(path));
  for (Job& job : jobs) job.request = parent.job.request;
  const size_t first = size();
  add(std::move(jobs));
  for (const size_t reader : std::set(parent.dependents.begin(), parent.dependents.end())) {
    connect_needs(reader);
  }
  for (size_t child = first; child < size(); ++child) parent.children.push_back(child);
}

}  // namespace kiln
