#include "kiln/mesh/junctions/find.hpp"

#include <tuple>

namespace kiln::mesh {
namespace {

auto key_of(vec3 vector) { return std::tuple(vector.x, vector.y, vector.z); }

bool precedes(const NamedVertex& a, const NamedVertex& b) {
  if (a.position != b.position) return key_of(a.position) < key_of(b.position);
  if (a.weights != b.weights) return a.weights < b.weights;
  return std::ranges::lexicographical_compare(
      a.offsets, b.offsets, {},
      [](const auto& each) { return std::pair(each.first, key_of(each.second)); },
      [](const auto& each) { return std::pair(each.first, key_of(each.second)); });
}

/// One border's vertex, or with no border a given junction's.
struct Member {
  const NamedVertex* vertex;
  const std::string* space;
  float tolerance;
  const Border* border;
  bool is_fixed = true;  ///< No given schedule removes it.
};

/// The members that lie in one place.
struct Place {
  std::vector<const Member*> members;
  NamedVertex vertex;
  float tolerance = 0;
  bool is_given = false;
  bool is_fixed = true;
};

/// Normals that differ by less than 30 degrees are taken to be meant as one.
vec3 common_normal(const Place& place) {
  std::set<std::tuple<float, float, float>> normals;
  for (const Member* member : place.members) normals.insert(key_of(member->vertex->normal));
  if (normals.size() == 1) return place.members.front()->vertex->normal;
  vec3 sum(0);
  for (const auto& [x, y, z] : normals) sum += vec3(x, y, z);
  const vec3 mean = unit_or(sum, vec3(0));
  constexpr float cosine_of_15_degrees = 0.966F;
  const bool is_smooth = std::ranges::all_of(place.members, [&](const Member* member) {
    return dot(member->vertex->normal, mean) >= cosine_of_15_degrees;
  });
  return is_smooth ? mean + 0.0F : vec3(0);
}

void settle(Place& place) {
  const Member* first =
      *std::ranges::min_element(place.members, [](const Member* a, const Member* b) {
        if ((a->border == nullptr) != (b->border == nullptr)) return a->border == nullptr;
        return precedes(*a->vertex, *b->vertex);
      });
  place.vertex = *first->vertex;
  place.is_given = first->border == nullptr;
  for (const Member* member : place.members) {
    const float gap = distance(member->vertex->position, place.vertex.position);
    place.tolerance = std::max({place.tolerance, member->tolerance, gap * 1.01F});
    place.is_fixed = place.is_fixed && member->is_fixed;
    if (place.is_given) continue;
    // A target that one side lacks would tear the junction open.
    std::erase_if(place.vertex.offsets, [&](const auto& offset) {
      return !member->border->targets.contains(offset.first);
    });
  }
  if (!place.is_given) place.vertex.normal = common_normal(place);
}

/// In the order of their positions.
std::vector<Place> gather_places(const std::vector<Member>& members) {
  std::vector<vec3> positions;
  float widest = 0;
  for (const Member& member : members) {
    positions.push_back(member.vertex->position);
    widest = std::max(widest, member.tolerance);
  }
  Forest forest(members.size());
  for_each_near_pair(positions, widest, [&](uint32_t i, uint32_t j) {
    const Member& a = members[i];
    const Member& b = members[j];
    if (*a.space == *b.space && (a.border != b.border || a.border == nullptr) &&
        distance(positions[i], positions[j]) <= std::max(a.tolerance, b.tolerance)) {
      forest.attach(i, j);
    }
  });
  std::vector<Place> places(members.size());
  for (uint32_t i = 0; i < members.size(); ++i)
    places[forest.root(i)].members.push_back(&members[i]);
  std::erase_if(places, [](const Place& place) { return place.members.empty(); });
  for (Place& place : places) settle(place);
  std::ranges::sort(places, [](const Place& a, const Place& b) {
    if (precedes(a.vertex, b.vertex) || precedes(b.vertex, a.vertex))
      return precedes(a.vertex, b.vertex);
    return std::tie(*a.members[0]->space, a.members[0]) <
           std::tie(*b.members[0]->space, b.members[0]);
  });
  return places;
}

/// The edges between places, each with the borders that have it.
using SharedEdges = std::map<Edge, std::set<const Border*>>;

SharedEdges gather_edges(std::span<const Border> borders, std::span<const Junction> given,
                         const std::vector<Place>& places, bool keeps_stacked) {
  std::map<const NamedVertex*, uint32_t> place_of;
  for (uint32_t i = 0; i < places.size(); ++i) {
    for (const Member* member : places[i].members) place_of[member->vertex] = i;
  }
  const auto between = [&](const std::vector<NamedVertex>& vertices, Edge edge) {
    const auto [low, high] =
        std::minmax(place_of[&vertices[edge.from]], place_of[&vertices[edge.to]]);
    return Edge{low, high};
  };
  SharedEdges edges;
  std::set<Edge> directed;
  for (const Border& border : borders) {
    for (const Edge own : border.edges) {
      const Edge edge = between(border.vertices, own);
      if (edge.from != edge.to && places[edge.from].is_fixed && places[edge.to].is_fixed) {
        edges[edge].insert(&border);
        directed.insert({place_of[&border.vertices[own.from]], place_of[&border.vertices[own.to]]});
      }
    }
  }
  // Spare props lie on one another and do not meet, which is no reason to move their origins.
  std::erase_if(edges, [&](const auto& entry) {
    const auto& [edge, owners] = entry;
    return !keeps_stacked &&
           !(directed.contains(edge) && directed.contains({edge.to, edge.from})) &&
           std::ranges::none_of(owners,
                                [](const Border* owner) { return owner->placement == mat4(1); });
  });
  for (const Junction& junction : given) {
    for (uint32_t i = 0; i < junction.edge_count(); ++i) {
      edges.erase(between(junction.vertices, junction.edge(i)));
    }
  }
  return edges;
}

/// A vertex stays wherever the set of parts changes, or a part only touches.
std::vector<std::vector<uint32_t>> shared_runs(const SharedEdges& all,
                                               const std::vector<Place>& places) {
  std::vector<Edge> edges;
  std::vector<bool> pinned(places.size());
  for (const auto& [edge, borders] : all) {
    if (borders.size() < 2) continue;
    edges.push_back(edge);
    for (const uint32_t end : {edge.from, edge.to}) {
      if (places[end].members.size() != borders.size()) pinned[end] = true;
    }
  }
  return trace_runs(edges, pinned);
}

std::vector<std::vector<uint32_t>> lone_loops(const SharedEdges& all,
                                              const std::vector<Place>& places) {
  std::vector<Edge> edges;
  for (const auto& [edge, borders] : all) {
    if (places[edge.from].members.size() + places[edge.to].members.size() == 2)
      edges.push_back(edge);
  }
  std::vector<std::vector<uint32_t>> runs = trace_runs(edges, std::vector<bool>(places.size()));
  std::erase_if(runs, [](const auto& run) { return run.front() != run.back(); });
  return runs;
}

}  // namespace

std::vector<Junction> find_junctions(std::span<const Border> borders,
                                     std::span<const Junction> given,
                                     std::span<const double> ratios, bool open_loops) {
  std::vector<Junction> junctions(given.begin(), given.end());
  if (borders.size() < 2 && !open_loops) return junctions;
  std::vector<Member> members;
  for (const Junction& junction : given) {
    const size_t first = members.size();
    for (const NamedVertex& vertex : junction.vertices) {
      members.push_back({&vertex, &junction.space, junction.tolerance, nullptr});
    }
    for (const Edge collapse : junction.collapses) members[first + collapse.from].is_fixed = false;
  }
  for (const Border& border : borders) {
    for (const NamedVertex& vertex : border.vertices) {
      members.push_back({&vertex, &border.space, border.tolerance, &border});
    }
  }
  const std::vector<Place> places = gather_places(members);
  const SharedEdges edges = gather_edges(borders, given, places, open_loops);
  std::vector<std::vector<uint32_t>> runs = shared_runs(edges, places);
  if (open_loops) std::ranges::move(lone_loops(edges, places), std::back_inserter(runs));
  for (std::vector<uint32_t>& run : runs) {
    Junction& junction = junctions.emplace_back();
    junction.space = *places[run.front()].members.front()->space;
    junction.closed = run.front() == run.back();
    if (junction.closed) run.pop_back();
    for (const uint32_t place : run) {
      junction.vertices.push_back(places[place].vertex);
      junction.tolerance = std::max(junction.tolerance, places[place].tolerance);
    }
    schedule(junction, ratios);
  }
  return junctions;
}

}  // namespace kiln::mesh
