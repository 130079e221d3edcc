#pragma once

#include <functional>
#include <span>

#include "kiln/pipelines/engine/runners/pool.hpp"
#include "kiln/pipelines/engine/settle.hpp"

namespace kiln {

/// A pool whose tasks are to settle jobs, by their indices.
struct Crew {
  std::span<const Job> jobs;
  Policy policy;
  /// Called in a worker.
  std::function<std::optional<Record>(size_t job)> last_record;
  /// Also for a job that lost its worker.
  std::function<void(size_t job, Settlement)> settled;
};

/// `crew` must outlive the pool.
Pool make_pool(const Crew& crew, const Budget& budget);

}  // namespace kiln
