#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <mutex>

#include "kiln/formats/os/subprocess.hpp"
#include "kiln/pipelines/engine/runners/slurm/chunk.hpp"

namespace kiln {

struct SlurmSettings {
  /// The command that runs a chunk on a node, given the chunk's file as a further argument.
  std::vector<std::string> node_command;
  std::vector<std::string> sbatch_arguments;
  std::optional<int> chunk_size;  ///< In jobs.
  /// How long results may take to show here after the array has ended, as on NFS.
  std::chrono::duration<double> patience{};
  Budget budget;
  std::function<void(std::string_view)> note;
};

/// Tasks that Slurm runs as one job array. Each is judged by the outcome that its node wrote, and
/// fails if there is none.
class JobArray {
 public:
  JobArray(const Tasks& tasks, const SlurmSettings& settings);

  /// Waits a moment, and gives the outcomes that are new. Throws an `io` error if Slurm does not
  /// take the array.
  Runner::Outcomes collect();
  bool is_over() const { return open_.empty(); }
  void cancel() const;

 private:
  struct Open {
    size_t chunk = 0;
    Path subject;
  };

  Path write_chunks(const Tasks& tasks);
  std::vector<std::string> command() const;
  std::string array_id() const;
  void read_results(Runner::Outcomes& outcomes);
  void fail_the_rest(Runner::Outcomes& outcomes);

  const SlurmSettings& settings_;
  size_t chunks_;
  std::map<size_t, Open> open_;  ///< By ticket.
  Path folder_;
  mutable std::mutex starting_;
  std::optional<Subprocess> sbatch_;
  std::optional<OnInterrupt> on_interrupt_;
  bool is_known_ = false;
  std::optional<std::chrono::steady_clock::time_point> ended_at_;
  std::map<std::string, size_t> bytes_taken_;
};

}  // namespace kiln
