#include "kiln/mesh/simplify/simplifier.hpp"

#include <queue>

namespace kiln::mesh {
namespace {

/// An edge goes ahead if it costs no more than this times the next, which saves it another turn.
constexpr double leeway = 1.5;

/// Pricing an edge takes a look at each face round it. At a hub, such as the tip of a fine cone,
/// that would be quadratic.
bool is_at_hub(const Surface& surface, uint32_t a, uint32_t b) {
  constexpr size_t most_faces = 64;
  return surface.vertex(a).faces.size() + surface.vertex(b).faces.size() > most_faces;
}

}  // namespace

Simplifier::Simplifier(Surface& surface, const Purpose& purpose)
    : surface_(surface), collapser_(surface, purpose), merge_times_(surface.vertices().size()) {
  for (uint32_t a = 0; a < merge_times_.size(); ++a) {
    surface.list_neighbors(a, neighbors_);
    for (const uint32_t b : neighbors_) {
      if (a < b) queue_.push_back({static_cast<float>(estimate(a, b)), a, b, 0});
    }
  }
  std::make_heap(queue_.begin(), queue_.end());
}

double Simplifier::estimate(uint32_t a, uint32_t b) {
  if (!is_at_hub(surface_, a, b)) return collapser_.estimate(a, b);
  // As if all that the lesser end stands for moved by the edge's length.
  return length2(surface_.position(a) - surface_.position(b)) *
         std::min(surface_.vertex(a).source_area, surface_.vertex(b).source_area);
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
    push(estimate(collapse.kept, other), collapse.kept, other);
  }
}

void Simplifier::try_next(size_t spare_faces, double rival_cost) {
  std::pop_heap(queue_.begin(), queue_.end());
  const Entry entry = queue_.back();
  queue_.pop_back();
  if (!is_current(entry)) return;
  const double next =
      queue_.empty() ? rival_cost : std::min<double>(rival_cost, queue_.front().cost);
  const auto must_wait = [&](double cost) {
    const bool waits = static_cast<float>(cost) > next * leeway;
    if (waits) push(cost, entry.a, entry.b);
    return waits;
  };
  if (entry.time != time_ && must_wait(estimate(entry.a, entry.b))) return;
  const std::optional<Collapse> collapse = collapser_.plan(entry.a, entry.b);
  if (!collapse || collapse->faces > spare_faces) {
    refused_.push_back(entry);
  } else if (is_at_hub(surface_, entry.a, entry.b) || !must_wait(collapse->cost)) {
    apply(*collapse);
  }
}

/// Goes from `faces` down to `goal`, or until every edge is refused. Returns how many are left.
size_t Simplifier::run_round(std::span<const Partner> partners, size_t faces, size_t goal,
                             size_t least) {
  // A cost is an area times a squared distance. Copies multiply it and the faces saved alike.
  const auto weight = [&](size_t i) {
    const double area = partners[i].unit * partners[i].unit;
    return area * area;
  };
  using Bid = std::pair<double, size_t>;
  std::priority_queue<Bid, std::vector<Bid>, std::greater<>> bids;
  const auto bid = [&](size_t i) {
    const std::vector<Entry>& queue = partners[i].simplifier->queue_;
    if (!queue.empty()) bids.emplace(queue.front().cost * weight(i), i);
  };
  for (size_t i = 0; i < partners.size(); ++i) {
    partners[i].simplifier->requeue();
    bid(i);
  }
  while (faces > goal && !bids.empty()) {
    const size_t i = bids.top().second;
    bids.pop();
    Simplifier& own = *partners[i].simplifier;
    const size_t before = own.surface_.live_faces();
    own.try_next(
        (faces - std::min(faces, least)) / partners[i].copies,
        bids.empty() ? std::numeric_limits<double>::infinity() : bids.top().first / weight(i));
    faces -= partners[i].copies * (before - own.surface_.live_faces());
    bid(i);
  }
  return faces;
}

void Simplifier::reduce_together(std::span<const Partner> partners, size_t target, size_t least,
                                 Strictness last_resort) {
  Strictness strictness = Strictness::careful;
  const auto set_strictness = [&](Strictness wanted) {
    strictness = wanted;
    for (const Partner& each : partners) each.simplifier->collapser_.rules().strictness = wanted;
  };
  size_t faces = 0;
  for (const Partner& each : partners)
    faces += each.copies * each.simplifier->surface_.live_faces();
  while (faces > target) {
    const size_t before = faces;
    faces = run_round(partners, faces, std::max(target, faces - faces / 8 - 1), least);
    if (faces < before) {
      set_strictness(Strictness::careful);
    } else if (strictness < last_resort) {
      set_strictness(static_cast<Strictness>(static_cast<int>(strictness) + 1));
    } else {
      break;
    }
  }
  set_strictness(Strictness::careful);
}

void Simplifier::reduce(size_t target, size_t least, Strictness last_resort) {
  reduce_together(std::array{Partner{this}}, target, least, last_resort);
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
  const Dent dent(surface_, removed);
  apply({.kept = kept, .removed = removed, .position = surface_.position(kept)});
  // One vertex that moves makes room for the next.
  constexpr int most_passes = 3;
  bool has_moved = true;
  for (int pass = 0; pass < most_passes && has_moved; ++pass) {
    has_moved = false;
    for (const uint32_t vertex : dent.rim()) has_moved |= collapser_.mend(dent, vertex);
  }
}

}  // namespace kiln::mesh
