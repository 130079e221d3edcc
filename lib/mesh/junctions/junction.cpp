#include "kiln/mesh/junctions/junction.hpp"

#include <cmath>
#include <set>

#include "kiln/core/error.hpp"

namespace kiln::mesh {
namespace {

constexpr uint32_t least_vertices = 3;

/// The vertices that are left, linked in a ring. That of an open chain closes between its ends.
struct Ring {
  std::vector<uint32_t> before;
  std::vector<uint32_t> after;
  bool closed;

  explicit Ring(const Junction& junction) : closed(junction.closed) {
    const auto count = static_cast<uint32_t>(junction.vertices.size());
    for (uint32_t i = 0; i < count; ++i) {
      before.push_back((i + count - 1) % count);
      after.push_back((i + 1) % count);
    }
  }

  bool can_remove(uint32_t vertex) const {
    return vertex > 0 && vertex < after.size() - (closed ? 0 : 1) && after[vertex] != none;
  }

  void remove(uint32_t vertex) {
    after[before[vertex]] = after[vertex];
    before[after[vertex]] = before[vertex];
    after[vertex] = none;
  }
};

/// How far a vertex can be from the point at `share` of the chord, at rest or deformed.
double deviation(const NamedVertex& vertex, const NamedVertex& from, const NamedVertex& to) {
  constexpr double bend_per_weight = 0.25;
  const float share = nearest_share(vertex.position, from.position, to.position);
  std::map<std::string_view, double> weights;
  std::map<std::string_view, dvec3> offsets;
  for (const auto& [each, factor] : {std::pair{&vertex, -1.0F}, {&from, 1 - share}, {&to, share}}) {
    for (const auto& [bone, weight] : each->weights) weights[bone] += factor * weight;
    for (const auto& [target, offset] : each->offsets) {
      offsets.try_emplace(target, 0).first->second += offset * factor;
    }
  }
  double deformed = 0;
  for (const auto& [bone, gap] : weights) {
    deformed =
        std::max(deformed, bend_per_weight * std::abs(gap) * distance(from.position, to.position));
  }
  for (const auto& [target, gap] : offsets) deformed = std::max(deformed, length(gap));
  return distance(vertex.position, mix(from.position, to.position, share)) + deformed;
}

double removal_cost(const Junction& junction, const Ring& ring, uint32_t vertex) {
  constexpr double straight = 1e-3;  // On a straight line, short edges go first.
  const std::vector<NamedVertex>& vertices = junction.vertices;
  const NamedVertex& from = vertices[ring.before[vertex]];
  const NamedVertex& to = vertices[ring.after[vertex]];
  const double span = distance(from.position, vertices[vertex].position) +
                      distance(vertices[vertex].position, to.position);
  double worst = straight * span;
  for (size_t i = ring.before[vertex] + 1; i % vertices.size() != ring.after[vertex]; ++i) {
    worst = std::max(worst, deviation(vertices[i], from, to));
  }
  return worst * worst * span;
}

}  // namespace

void schedule(Junction& junction, std::span<const double> ratios) {
  const auto count = static_cast<uint32_t>(junction.vertices.size());
  for (const double ratio : ratios) {
    const auto wanted = static_cast<uint32_t>(std::lround(count * std::cbrt(ratio)));
    junction.counts.push_back(std::max(wanted, std::min(count, least_vertices)));
  }
  Ring ring(junction);
  std::vector<double> costs(count);
  std::set<std::pair<double, uint32_t>> queue;
  const auto price = [&](uint32_t vertex) {
    if (!ring.can_remove(vertex)) return;
    queue.erase({costs[vertex], vertex});
    queue.emplace(costs[vertex] = removal_cost(junction, ring, vertex), vertex);
  };
  for (uint32_t vertex = 0; vertex < count; ++vertex) price(vertex);
  while (junction.collapses.size() < count - junction.counts.back()) {
    const uint32_t vertex = queue.extract(queue.begin()).value().second;
    const uint32_t before = ring.before[vertex];
    const uint32_t after = ring.after[vertex];
    const auto gap = [&](uint32_t other) {
      return distance(junction.vertices[vertex].position, junction.vertices[other].position);
    };
    junction.collapses.push_back({vertex, gap(before) <= gap(after) ? before : after});
    ring.remove(vertex);
    price(before);
    price(after);
  }
}

void check_schedule(const Junction& junction, size_t levels) {
  const size_t count = junction.vertices.size();
  const std::vector<uint32_t>& counts = junction.counts;
  if (count < (junction.closed ? least_vertices : 2))
    fail(ErrorKind::invalid, "it has too few vertices");
  if (counts.size() != levels || counts.front() != count ||
      !std::ranges::is_sorted(counts, std::greater()) ||
      counts.back() < std::min<size_t>(count, least_vertices) ||
      counts.back() + junction.collapses.size() != count) {
    fail(ErrorKind::invalid, "its counts do not go with its vertices, collapses and levels");
  }
  Ring ring(junction);
  for (const auto [from, to] : junction.collapses) {
    if (!ring.can_remove(from) || (to != ring.before[from] && to != ring.after[from])) {
      fail(ErrorKind::invalid, "vertex {} cannot move onto vertex {}", from, to);
    }
    ring.remove(from);
  }
}

}  // namespace kiln::mesh
