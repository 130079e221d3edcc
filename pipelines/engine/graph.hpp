#pragma once

#include <deque>
#include <unordered_map>
#include <unordered_set>

#include "kiln/pipelines/engine/job_result.hpp"
#include "kiln/pipelines/engine/plan/plan.hpp"
#include "kiln/pipelines/engine/real_paths.hpp"

namespace kiln {

/// The jobs of a build, which of them writes each file, and which waits for which. It can grow
/// while they run.
class Graph {
 public:
  struct Edge {
    size_t writer = 0;
    /// Which of the job's needs it stands for. Null for a file that the job turned out to use.
    const Need* need = nullptr;
    Path side_file;  ///< That file, which is an optional need.
  };

  struct Node {
    Job job;
    const Recipe* recipe = nullptr;
    std::string id;  ///< What makes it the same job in the next run: platform, tool and output.
    std::vector<Edge> edges;
    std::vector<size_t> dependents;
    size_t open_edges = 0;         ///< Those whose writers have not ended.
    std::vector<size_t> children;  ///< What it has expanded into.

    // The builder's.
    JobResult result;
    ContentHash job_hash{};
    size_t started_at = 0;  ///< By a clock that ticks at each start and end, from 1.
    size_t ended_at = 0;

    bool has_ended() const { return ended_at > 0; }
    bool writes_folder(const Path& output) const;
  };

  Graph(const Plan& plan, RecipeList recipes, const FileSource& source)
      : plan_(plan), recipes_(recipes), source_(source), real_(source) {}

  /// These throw a usage error if two jobs would write one file (or two that differ only in letter
  /// case), if an output would replace an input, or if jobs wait for each other.
  void add(std::vector<Job> jobs, std::span<const Path> reports = {});
  /// The jobs take over the files that the expansion stood in for, and its dependents.
  void expand(size_t expansion, std::vector<Job> jobs);
  void refuse_if_replaced(const Path& input);

  /// The job that writes this file, or a folder that it lies in.
  std::optional<size_t> writer_of(const Path& path);
  /// Whether `reader` cannot run before `writer` has ended.
  bool waits_for(size_t reader, size_t writer) const;
  void connect(size_t reader, const Edge& edge);

  size_t size() const { return nodes_.size(); }
  Node& operator[](size_t index) { return nodes_[index]; }
  const std::deque<Node>& nodes() const { return nodes_; }
  const FileSource& source() const { return source_; }
  RealPaths& real_paths() { return real_; }

 private:
  static constexpr size_t no_job = SIZE_MAX;  ///< The writer of reports.

  struct Writer {
    size_t node = no_job;
    std::string path;
  };

  std::string key_of(const Path& path);
  bool is_folder(const Writer& writer) const;
  const Writer* find_above(std::string_view key) const;
  void add_writer(size_t node, const Path& path);
  void tell_namesakes_apart(size_t first);
  void refuse_files_as_folders() const;
  void check_reads(const Node& node);
  void connect_needs(size_t reader);
  void refuse_cycles(size_t first) const;
  std::string describe(const Writer& writer) const;

  const Plan& plan_;
  RecipeList recipes_;
  const FileSource& source_;
  RealPaths real_;
  std::deque<Node> nodes_;
  std::unordered_map<std::string, Writer> writers_;  ///< By `key_of`.
  std::unordered_set<std::string> checked_folders_;
  std::unordered_set<std::string> helper_ids_;
};

/// See `Graph::Node::id`.
std::string id_of(const Job& job, const Plan& plan);
/// What the ids of a platform's jobs start with, and no others.
std::string id_prefix(std::string_view platform);

}  // namespace kiln
