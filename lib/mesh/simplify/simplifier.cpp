#include "kiln/mesh/simplify/simplifier.hpp"

namespace kiln::mesh {
namespace {

/// An edge goes ahead if it costs no more than this times the next, which saves it another turn.
constexpr double leeway = 1.5;

}  // namespace

Simplifier::Simplifier(Surface& surface, const Purpose& purpose)
    : surface_(surface), collapser_(surface, purpose), merge_times_(surface.vertices().size()) {
  for (uint32_t a = 0; a < merge_times_.size(); ++a) {
    surface.list_neighbors(a, neighbors_);
    for (const uint32_t b : neighbors_) {
      if (a < b) queue_.push_back({static_cast<float>(collapser_.estimate(a, b)), a, b, 0});
    }
  }
  std::make_heap(queue_.begin(), queue_.end());
}

void Simplifier::push(double cost, uint32_t a, uint32_t b) {
  queue_.push_back({static_cast<float>(cost), a, b, time_});
  std::push_heap(queue_.begin(), queue_.end());
}

/// Gives the refused edges another chance, and clears out those that are gone.
void Simplifier::requeue() {
  queue_.insert(queue_.end(), refused_.begin(), refused_.end());
  refused_.clear();
  std::erase_if(queue_, [&](const Entry& entry) { return !is_current(entry); });
  std::make_heap(queue_.begin(), queue_.end());
}

void Simplifier::apply(const Collapse& collapse) {
  collapser_.apply(collapse);
  merge_times_[collapse.kept] = ++time_;
  if (collapse.removed != none) merge_times_[collapse.removed] = time_;
  for (const uint32_t member : collapse.shell) merge_times_[member] = time_;
  surface_.list_neighbors(collapse.kept, neighbors_);
  for (const uint32_t other : neighbors_) {
    push(collapser_.estimate(collapse.kept, other), collapse.kept, other);
  }
}

void Simplifier::try_next(size_t least) {
  std::pop_heap(queue_.begin(), queue_.end());
  const Entry entry = queue_.back();
  queue_.pop_back();
  if (!is_current(entry)) return;
  const float next = queue_.empty() ? std::numeric_limits<float>::infinity() : queue_.front().cost;
  const auto must_wait = [&](double cost) {
    const bool waits = static_cast<float>(cost) > next * leeway;
    if (waits) push(cost, entry.a, entry.b);
    return waits;
  };
  if (entry.time != time_ && must_wait(collapser_.estimate(entry.a, entry.b))) return;
  const std::optional<Collapse> collapse = collapser_.plan(entry.a, entry.b);
  if (!collapse || surface_.live_faces() < least + collapse->faces) {
    refused_.push_back(entry);
  } else if (!must_wait(collapse->cost)) {
    apply(*collapse);
  }
}

void Simplifier::reduce(size_t target, size_t least, Strictness last_resort) {
  Strictness& strictness = collapser_.rules().strictness;
  while (surface_.live_faces() > target) {
    requeue();
    const size_t before = surface_.live_faces();
    const size_t goal = std::max(target, before - before / 8 - 1);
    while (surface_.live_faces() > goal && !queue_.empty()) try_next(least);
    if (surface_.live_faces() < before) {
      strictness = Strictness::careful;
    } else if (strictness < last_resort) {
      strictness = static_cast<Strictness>(static_cast<int>(strictness) + 1);
    } else {
      break;
    }
  }
  strictness = Strictness::careful;
}

void Simplifier::force(uint32_t removed, uint32_t kept) {
  std::vector<uint32_t> around;
  // Where a junction zigzags, no amount of clearing may help, and it must not eat the part.
  constexpr int most_steps = 12;
  for (int step = 0; step < most_steps; ++step) {
    std::optional<Collapse> best;
    for (const uint32_t obstacle : collapser_.obstacles(removed, kept)) {
      surface_.list_neighbors(obstacle, around);
      for (const uint32_t other : around) {
        std::optional<Collapse> collapse = collapser_.plan(obstacle, other);
        if (collapse && (!best || collapse->cost < best->cost)) best = std::move(collapse);
      }
    }
    if (!best) break;
    apply(*best);
  }
  apply({.kept = kept, .removed = removed, .position = surface_.position(kept)});
}

}  // namespace kiln::mesh
