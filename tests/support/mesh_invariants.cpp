#include "kiln/tests/support/mesh_invariants.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>
#include <utility>

namespace kiln::test {
namespace {

using Level = BakedPart::Level;
using Ids = std::vector<uint32_t>;

/// Gives equal numbers to the points whose chosen attributes are equal.
Ids identify(const BakedPart& part, bool whole_points) {
  std::vector<std::vector<float>> keys(part.point_count);
  for (const auto& [name, values] : part.attributes) {
    if (!whole_points && !name.ends_with("POSITION") && !name.starts_with("JOINTS") &&
        !name.starts_with("WEIGHTS"))
      continue;
    const size_t width = values.size() / part.point_count;
    for (size_t i = 0; i < values.size(); ++i) keys[i / width].push_back(values[i]);
  }
  std::map<std::vector<float>, uint32_t> known;
  Ids ids;
  for (std::vector<float>& key : keys)
    ids.push_back(known.try_emplace(std::move(key), known.size()).first->second);
  return ids;
}

/// The triangles, each turned to start at its least corner, in order.
template <class Corner>
std::vector<std::array<Corner, 3>> canonical(std::vector<std::array<Corner, 3>> triangles) {
  for (auto& triangle : triangles)
    std::ranges::rotate(triangle, std::ranges::min_element(triangle));
  std::ranges::sort(triangles);
  return triangles;
}

uint32_t resolve(const Level& level, uint32_t index, bool at_end) {
  if (index >= level.pairs.size()) return index;
  return at_end ? level.pairs[index].end : level.pairs[index].start;
}

/// One primitive by `ids`, without the triangles that have a vertex twice.
std::vector<scene::Triangle> surviving(const Level& level, size_t primitive, bool at_end,
                                       const Ids& ids, const Ids& vertices) {
  std::vector<scene::Triangle> triangles;
  const Ids& indices = level.indices[primitive];
  for (size_t i = 0; i < indices.size(); i += 3) {
    const auto [a, b, c] =
        std::array{resolve(level, indices[i], at_end), resolve(level, indices[i + 1], at_end),
                   resolve(level, indices[i + 2], at_end)};
    if (at_end &&
        (vertices[a] == vertices[b] || vertices[b] == vertices[c] || vertices[c] == vertices[a]))
      continue;
    triangles.push_back({ids[a], ids[b], ids[c]});
  }
  return canonical(std::move(triangles));
}

bool is_in_range(const BakedPart& part, const Level& level) {
  const auto is_point = [&](uint32_t index) { return index >= part.slots && index < level.points; };
  bool holds = level.points <= part.point_count && level.pairs.size() <= part.slots;
  for (const auto [start, end] : level.pairs) holds = holds && is_point(start) && is_point(end);
  for (const Ids& indices : level.indices) {
    for (const uint32_t index : indices)
      holds = holds && (index < level.pairs.size() || is_point(index));
  }
  return holds;
}

/// They hold the points that the level uses and no others, in one run at most from each block.
bool has_tight_ranges(const BakedPart& part, size_t index) {
  const Level& level = part.levels[index];
  std::set<size_t> used;
  for (const Ids& indices : level.indices) {
    for (const uint32_t point : indices) used.insert(resolve(level, point, false));
  }
  for (const auto [start, end] : level.pairs) used.insert({start, end});
  std::vector<size_t> held;
  runtime::for_each_point(level.ranges.data(), level.ranges.size(),
                          [&](size_t point) { held.push_back(point); });
  return std::ranges::equal(held, used) && level.ranges.size() <= index + 2;
}

/// Whether all corners at a vertex go to one vertex, and all through slots or none.
bool vertices_stay_whole(const Level& level, const Ids& vertices) {
  std::map<uint32_t, std::pair<uint32_t, bool>> fates;
  for (const Ids& indices : level.indices) {
    for (const uint32_t index : indices) {
      const std::pair fate(vertices[resolve(level, index, true)], index < level.pairs.size());
      if (fates.try_emplace(vertices[resolve(level, index, false)], fate).first->second != fate)
        return false;
    }
  }
  return true;
}

bool is_closed_manifold(const Level& level, const Ids& vertices) {
  // Round each vertex, the faces must link up into one ring.
  std::map<uint32_t, std::map<uint32_t, uint32_t>> rings;
  for (size_t primitive = 0; primitive < level.indices.size(); ++primitive) {
    for (const scene::Triangle& triangle : surviving(level, primitive, false, vertices, vertices)) {
      for (int i = 0; i < 3; ++i) {
        if (!rings[triangle[i]].emplace(triangle[(i + 1) % 3], triangle[(i + 2) % 3]).second)
          return false;
      }
    }
  }
  for (auto& [vertex, ring] : rings) {
    const uint32_t first = ring.begin()->first;
    uint32_t at = first;
    if (ring.size() < 3) return false;
    while (ring.contains(at)) at = ring.extract(at).mapped();
    if (at != first || !ring.empty()) return false;
  }
  return true;
}

bool has_sound_values(const BakedPart& part) {
  bool holds = true;
  for (const auto& [name, values] : part.attributes) {
    holds = holds && std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
  }
  for (size_t point = 0; point < part.point_count; ++point) {
    double sum = part.bones.empty() ? 1 : 0;
    for_each_influence(part, point, [&](size_t bone, float weight) {
      holds = holds && weight >= 0 && bone < part.bones.size();
      sum += weight;
    });
    holds = holds && std::abs(sum - 1) < 1e-6 &&
            std::abs(length(scene::load(part.attributes.at("NORMAL"), 3 * point)) - 1) < 1e-3F;
  }
  return holds;
}

using Place = std::array<float, 3>;

Place place_of(vec3 point) { return {point.x, point.y, point.z}; }

std::vector<std::array<Place, 3>> visible(const std::vector<Corners>& triangles) {
  std::vector<std::array<Place, 3>> kept;
  for (const auto& [a, b, c] : triangles) {
    if (a != b && b != c && c != a) kept.push_back({place_of(a), place_of(b), place_of(c)});
  }
  return canonical(std::move(kept));
}

std::string broken_step(const BakedPart& part, size_t index, const Ids& points,
                        const Ids& vertices) {
  const Level& level = part.levels[index];
  for (size_t primitive = 0; primitive < level.indices.size(); ++primitive) {
    if (surviving(level, primitive, true, points, vertices) !=
        surviving(part.levels[index + 1], primitive, false, points, vertices)) {
      return "it does not end as the next begins";
    }
  }
  if (!vertices_stay_whole(level, vertices)) return "a vertex splits";
  for (const Stance& stance : stances()) {
    if (visible(draw(part, index, 1, stance)) != visible(draw(part, index + 1, 0, stance)))
      return "it pops";
  }
  return {};
}

}  // namespace

std::string broken_invariants(const BakedPart& part) {
  const auto say = [&](size_t level, std::string_view what) {
    return fmt::format("{}, level {}: {}", part.name, level, what);
  };
  if (!has_sound_values(part)) return say(0, "a value is unsound");
  const Ids points = identify(part, true);
  const Ids vertices = identify(part, false);
  const Level& first = part.levels.front();
  Ids all;
  for (const Ids& indices : first.indices) all.insert(all.end(), indices.begin(), indices.end());
  if (all != part.own_indices) return say(0, "the primitives have other indices");
  for (size_t level = 0; level < part.levels.size(); ++level) {
    if (!is_in_range(part, part.levels[level])) return say(level, "an index is out of range");
    if (first.ranges.empty()) continue;
    if (!has_tight_ranges(part, level)) return say(level, "its ranges are not its points");
    const std::vector<runtime::Geomorph>& pairs = part.levels[level].pairs;
    if (std::ranges::adjacent_find(pairs, std::greater_equal(), &runtime::Geomorph::start) !=
        pairs.end()) {
      return say(level, "the starts of its pairs do not rise");
    }
  }
  for (size_t slot = 0; slot < first.pairs.size(); ++slot) {
    if (points[slot] != points[first.pairs[slot].start]) return say(0, "a slot is not filled");
  }
  const bool is_closed = is_closed_manifold(first, vertices);
  for (size_t level = 0; level + 1 < part.levels.size(); ++level) {
    if (const std::string what = broken_step(part, level, points, vertices); !what.empty())
      return say(level, what);
    if (is_closed && !is_closed_manifold(part.levels[level + 1], vertices))
      return say(level + 1, "it is no closed manifold");
  }
  return part.levels.back().pairs.empty() ? "" : say(part.levels.size() - 1, "it has pairs");
}

bool has_source(const BakedPart& part, const scene::Scene& model, size_t mesh, bool wholly) {
  const scene::Mesh& source = model.meshes[mesh];
  const scene::PointFormat& format = source.points.format();
  using Key = std::pair<std::vector<float>, std::map<std::string, float>>;
  std::vector<std::pair<std::string, size_t>> columns{{"POSITION", 0}};
  if (format.uv_sets > 0) columns.emplace_back("TEXCOORD_0", format.uv(0));
  if (wholly) columns.emplace_back("NORMAL", format.normal());
  for (int i = 0; i < format.targets && wholly; ++i)
    columns.emplace_back(source.targets[i].name + "/POSITION", scene::PointFormat::offset(i));
  const std::vector<scene::Triangle> triangles = source.triangles();
  if (part.own_indices.size() != 3 * triangles.size()) return false;
  std::vector<std::array<Key, 3>> wanted(triangles.size());
  std::vector<std::array<Key, 3>> found(triangles.size());
  for (size_t corner = 0; corner < part.own_indices.size(); ++corner) {
    const scene::PointView row = source.points[triangles[corner / 3][corner % 3]];
    const uint32_t point = part.own_indices[corner];
    Key& want = wanted[corner / 3][corner % 3];
    Key& have = found[corner / 3][corner % 3];
    for (const auto& [name, at] : columns) {
      const std::vector<float>& values = part.attributes.at(name);
      const size_t width = values.size() / part.point_count;
      std::copy_n(&row[at], width, std::back_inserter(want.first));
      std::copy_n(&values[point * width], width, std::back_inserter(have.first));
    }
    for (int i = 0; i < format.influences && wholly && row[format.weight(i)] > 0; ++i) {
      want.second[model.nodes[source.joints[static_cast<size_t>(row[format.joint(i)])].node].name] =
          row[format.weight(i)];
    }
    for_each_influence(part, point, [&](size_t bone, float weight) {
      if (wholly && weight > 0) have.second[part.bones[bone]] = weight;
    });
  }
  return canonical(std::move(wanted)) == canonical(std::move(found));
}

size_t open_edges(const std::vector<Corners>& triangles) {
  std::vector<std::pair<std::array<Place, 2>, int>> edges;
  for (const Corners& at : triangles) {
    for (int i = 0; i < 3; ++i) {
      const Place from = place_of(at[i]);
      const Place to = place_of(at[(i + 1) % 3]);
      if (from != to)
        edges.push_back({{std::min(from, to), std::max(from, to)}, from < to ? 1 : -1});
    }
  }
  std::ranges::sort(edges);
  size_t open = 0;
  int balance = 0;
  for (size_t i = 0; i < edges.size(); ++i) {
    balance += edges[i].second;
    if (i + 1 < edges.size() && edges[i + 1].first == edges[i].first) continue;
    open += std::abs(std::exchange(balance, 0));
  }
  return open;
}

size_t most_open_edges(const std::vector<BakedPart>& parts) {
  size_t most = 0;
  for (const Stance& stance : stances()) {
    for (size_t level = 0; level < parts.front().levels.size(); ++level) {
      for (const float blend : {0.0F, 0.37F, 1.0F}) {
        std::vector<Corners> all;
        for (const BakedPart& part : parts)
          std::ranges::copy(draw(part, level, blend, stance), std::back_inserter(all));
        most = std::max(most, open_edges(all));
      }
    }
  }
  return most;
}

size_t missed_targets(const BakedPart& part, const std::vector<double>& ratios) {
  size_t missed = ratios.size() == part.levels.size() ? 0 : ratios.size();
  for (size_t level = 0; level < std::min(ratios.size(), part.levels.size()); ++level) {
    const double target = ratios[level] * static_cast<double>(part.levels[0].triangles());
    const double gap = std::abs(static_cast<double>(part.levels[level].triangles()) - target);
    missed += gap > std::max(2.0, 0.02 * target) + 1e-9 ? 1 : 0;
  }
  return missed;
}

}  // namespace kiln::test
