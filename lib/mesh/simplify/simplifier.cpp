#include "kiln/mesh/simplify/simplifier.hpp"

#include <queue>
#include <utility>

#include "kiln/core/bytes.hpp"
#include "kiln/mesh/bands.hpp"

namespace kiln::mesh {
namespace {

/// The bar is raised to this times the cheapest edge.
constexpr double bar_step = 1.15;
/// An edge goes ahead if its whole cost is no more than this times the bar, which saves it a turn.
constexpr double leeway = 1.2;
/// The whole cost is seldom less than this times the error in shape, so most edges take one turn.
constexpr double markup = 1.5;
/// What a batch touches should stay in the processor's cache.
constexpr size_t most_turns = 128;
constexpr size_t turns_per_task = 16;

/// An edge with more faces round it gets one turn, late, instead of several to find its price.
constexpr size_t crowd_of_faces = 64;

bool is_crowded(const Surface& surface, uint32_t a, uint32_t b) {
  return surface.valence(a) + surface.valence(b) > crowd_of_faces;
}

}  // namespace

Simplifier::Simplifier(Surface& surface, const Purpose& purpose)
    : surface_(surface),
      deformation_(surface, purpose.poses, purpose.pose_weight),
      witnesses_(surface),
      shells_(surface, witnesses_, purpose.geomorphs),
      collapsers_{Collapser(surface, deformation_, witnesses_, purpose.geomorphs)},
      stars_(surface.vertices().size()),
      histories_(surface.vertices().size()) {
  parallel_indices(stars_.size(), [&](uint32_t vertex) { update_star(vertex); });
  struct alignas(64) Band {  // Threads would otherwise share lines of the cache.
    std::vector<uint32_t> neighbors;
    std::vector<Entry> edges;
  };
  std::vector<Band> bands(divide_up(stars_.size(), band_size));
  parallel_bands(stars_.size(), band_size, [&](size_t band, uint32_t a) {
    auto& [neighbors, edges] = bands[band];
    surface.list_neighbors(a, neighbors);
    for (const uint32_t b : neighbors) {
      if (a < b) edges.push_back({static_cast<float>(estimate(a, b)), a, b, time_});
    }
  });
  for (Band& band : bands) {
    for (const Entry& edge : std::exchange(band.edges, {})) queue_.push(edge);
  }
}

/// From the shape alone, which is quick.
double Simplifier::estimate(uint32_t a, uint32_t b) const {
  const dvec3 along = dvec3(surface_.position(a)) - dvec3(surface_.position(b));
  // As if all that the lesser end stands for moved by the edge's length.
  if (is_crowded(surface_, a, b))
    return length2(along) *
           std::min(surface_.vertex(a).source_area, surface_.vertex(b).source_area);
  const ShapeError shape(stars_[a], stars_[b], along / 2.0);
  return markup * shape.quadric.at(shape.optimum());
}

void Simplifier::update_star(uint32_t vertex) {
  if (surface_.valence(vertex) <= crowd_of_faces) stars_[vertex] = Star(surface_, vertex);
}

/// Keeps the edge's neighbours out of this batch. Returns how many faces would die of it.
size_t Simplifier::claim(const Entry& edge) {
  const auto claim_corners = [&](uint32_t face) {
    // The turn would otherwise wait for these, one after another.
    __builtin_prefetch(&surface_.level_corners(face));
    for (const uint32_t vertex : surface_.face(face).vertices) {
      histories_[vertex].claimed = time_;
      __builtin_prefetch(&surface_.vertex(vertex));
      __builtin_prefetch(&stars_[vertex]);
    }
  };
  for (const uint32_t end : {edge.a, edge.b}) {
    std::ranges::for_each(surface_.vertex(end).faces, claim_corners);
    std::ranges::for_each(surface_.vertex(end).dead_faces, claim_corners);
  }
  return std::ranges::count_if(surface_.vertex(edge.a).faces, [&](uint32_t face) {
    return surface_.face(face).corner_of(edge.b) >= 0;
  });
}

void Simplifier::draw_batch(size_t wanted_faces, size_t spare_faces) {
  // The edges of a vertex are all in one another's way, and the search must not go through many.
  constexpr size_t most_clashes_per_turn = 16;
  bar_ = std::max(bar_, bar_step * queue_.top().cost);
  batch_.clear();
  std::vector<Entry> clashes;
  size_t dying = 0;
  while (!queue_.empty() && !(queue_.top().cost > bar_) && dying < wanted_faces &&
         batch_.size() < most_turns && clashes.size() <= most_clashes_per_turn * batch_.size()) {
    const Entry edge = queue_.pop();
    if (!is_current(edge)) continue;
    if (collapsers_.front().rules().waits_for_hub(edge.a, edge.b)) {
      torn_.push_back(edge);
      continue;
    }
    if (histories_[edge.a].claimed == time_ || histories_[edge.b].claimed == time_) {
      clashes.push_back(edge);
      continue;
    }
    batch_.push_back({edge, spare_faces - std::min(spare_faces, dying)});
    dying += claim(edge);
  }
  for (const Entry& edge : clashes) queue_.push(edge);
}

void Simplifier::take_turn(Collapser& collapser, Turn& turn) {
  const uint32_t a = turn.edge.a;
  const uint32_t b = turn.edge.b;
  const double limit = leeway * bar_;
  update_star(a);
  update_star(b);
  turn.collapse.cost = estimate(a, b);
  turn.outcome = Outcome::waits;
  if (turn.collapse.cost > limit) return;
  const Prospect prospect = collapser.take_up(a, b);
  turn.outcome = prospect == Prospect::tears ? Outcome::tears : Outcome::refused;
  if (prospect != Prospect::open) return;
  const bool is_rough = is_crowded(surface_, a, b);
  const std::optional<Collapse> collapse = collapser.plan(is_rough ? Collapser::unlimited : limit);
  if (!collapse || collapse->faces > turn.spare_faces) return;
  turn.collapse = *collapse;
  turn.outcome = !is_rough && collapse->cost > limit ? Outcome::waits : Outcome::made;
  if (turn.outcome == Outcome::made) collapser.prepare(*collapse);
}

/// Finishes collapses that are prepared, and queues the edges that they make.
void Simplifier::merge(std::span<const Collapse> collapses) {
  for (const Collapse& collapse : collapses) {
    surface_.merge_vertices(collapse.removed, collapse.kept);
    histories_[collapse.removed].merged = histories_[collapse.kept].merged = time_;
  }
  rings_.resize(std::max(rings_.size(), collapses.size()));
  parallel_bands(collapses.size(), turns_per_task, [&](size_t, size_t i) {
    const uint32_t kept = collapses[i].kept;
    Ring& ring = rings_[i];
    surface_.refresh(kept);
    update_star(kept);
    surface_.list_neighbors(kept, ring.vertices);
    ring.costs.clear();
    for (const uint32_t other : ring.vertices) ring.costs.push_back(estimate(kept, other));
  });
  for (size_t i = 0; i < collapses.size(); ++i) {
    const auto& [vertices, costs] = rings_[i];
    for (size_t j = 0; j < vertices.size(); ++j) push(costs[j], collapses[i].kept, vertices[j]);
  }
}

/// Removes the edge's shell, or has it wait. Returns false if neither can be done.
bool Simplifier::try_shell(const Entry& edge, size_t spare_faces) {
  if (!is_current(edge)) return true;
  const std::optional<Shells::Removal> removal =
      shells_.plan(surface_.is_hub(edge.a) ? edge.b : edge.a);
  if (!removal || removal->shell.faces > spare_faces) return false;
  if (removal->cost > leeway * bar_) {
    push(removal->cost, edge.a, edge.b);
    return true;
  }
  shells_.apply(*removal);
  ++time_;
  for (const uint32_t member : removal->shell.vertices) histories_[member].merged = time_;
  return true;
}

void Simplifier::run_batch(size_t wanted_faces, size_t spare_faces) {
  ++time_;
  draw_batch(wanted_faces, spare_faces);
  while (collapsers_.size() * turns_per_task < batch_.size())
    collapsers_.push_back(collapsers_.front());
  parallel_bands(batch_.size(), turns_per_task,
                 [&](size_t task, size_t i) { take_turn(collapsers_[task], batch_[i]); });
  const size_t faces_before = surface_.live_faces();
  std::vector<Collapse> made;
  for (const Turn& turn : batch_) {
    if (turn.outcome == Outcome::made) made.push_back(turn.collapse);
    if (turn.outcome == Outcome::waits) push(turn.collapse.cost, turn.edge.a, turn.edge.b);
    if (turn.outcome == Outcome::tears) torn_.push_back(turn.edge);
    if (turn.outcome == Outcome::refused) refused_.push_back(turn.edge);
  }
  merge(made);
  // Shells stand in for one another, so they go one at a time.
  for (const Entry& edge : std::exchange(torn_, {})) {
    const size_t gone = faces_before - surface_.live_faces();
    if (gone >= wanted_faces || !try_shell(edge, spare_faces - gone)) refused_.push_back(edge);
  }
}

/// The edges that were refused get another chance.
void Simplifier::begin_round(Strictness strictness) {
  for (const Entry& edge : std::exchange(refused_, {})) queue_.push(edge);
  for (Collapser& collapser : collapsers_) collapser.rules().strictness = strictness;
  bar_ = std::numeric_limits<float>::min();  // The queue rounds lower costs to zero.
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
    const EdgeQueue& queue = partners[i].simplifier->queue_;
    if (!queue.empty()) bids.emplace(queue.top().cost * weight(i), i);
  };
  for (size_t i = 0; i < partners.size(); ++i) bid(i);
  while (faces > goal && !bids.empty()) {
    const size_t i = bids.top().second;
    bids.pop();
    Simplifier& own = *partners[i].simplifier;
    const size_t before = own.surface_.live_faces();
    const size_t copies = partners[i].copies;
    own.run_batch(divide_up(faces - goal, copies), (faces - std::min(faces, least)) / copies);
    faces -= copies * (before - own.surface_.live_faces());
    bid(i);
  }
  return faces;
}

void Simplifier::reduce_together(std::span<const Partner> partners, size_t target, size_t least,
                                 Strictness last_resort) {
  Strictness strictness = Strictness::careful;
  size_t faces = 0;
  for (const Partner& each : partners)
    faces += each.copies * each.simplifier->surface_.live_faces();
  while (faces > target) {
    const size_t before = faces;
    for (const Partner& each : partners) each.simplifier->begin_round(strictness);
    faces = run_round(partners, faces, std::max(target, faces - faces / 8 - 1), least);
    if (faces < before) {
      strictness = Strictness::careful;
    } else if (strictness < last_resort) {
      strictness = static_cast<Strictness>(static_cast<int>(strictness) + 1);
    } else {
      break;
    }
  }
}

void Simplifier::reduce(size_t target, size_t least, Strictness last_resort) {
  reduce_together(std::array{Partner{this}}, target, least, last_resort);
}

void Simplifier::force(uint32_t removed, uint32_t kept) {
  Collapser& collapser = collapsers_.front();
  collapser.rules().strictness = Strictness::careful;
  const auto apply = [&](const Collapse& collapse) {
    ++time_;
    collapser.prepare_anew(collapse);
    merge({&collapse, 1});
  };
  std::vector<uint32_t> around;
  // Where a junction zigzags, no amount of clearing may help, and it must not eat the part.
  constexpr int most_steps = 12;
  for (int step = 0; step < most_steps; ++step) {
    std::optional<Collapse> best;
    for (const uint32_t obstacle : collapser.obstacles(removed, kept)) {
      surface_.list_neighbors(obstacle, around);
      for (const uint32_t other : around) {
        if (collapser.take_up(obstacle, other) != Prospect::open) continue;
        const std::optional<Collapse> collapse = collapser.plan(Collapser::unlimited);
        if (collapse && (!best || collapse->cost < best->cost)) best = collapse;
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
    for (const uint32_t vertex : dent.rim()) has_moved |= collapser.mend(dent, vertex);
  }
}

}  // namespace kiln::mesh
