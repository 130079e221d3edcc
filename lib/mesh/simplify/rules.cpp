#include "kiln/mesh/simplify/rules.hpp"

#include <cmath>
#include <iterator>

namespace kiln::mesh {
namespace {

/// The cosine of the most that a face may turn in one collapse, or in half a geomorph.
constexpr double least_cosine = 0.2;

bool is_lone_triangle(const Fan::Blade& blade) {
  return blade.dies && std::ranges::count(blade.face->edges, EdgeKind::border) == 3;
}

/// The usual case, which is quick to see: the faces that stay form a ring that meets no vertex
/// twice.
bool leaves_disc(const Fan& fan) {
  constexpr size_t most_blades = 24;
  if (!fan.is_smooth || fan.dying != 2 || fan.blades.size() > most_blades) return false;
  std::array<uint32_t, most_blades> ring;
  std::array<uint32_t, most_blades> next;
  size_t count = 0;
  for (const Fan::Blade& blade : fan.blades) {
    ring[count] = blade.ahead(1);
    next[count] = blade.ahead(2);
    count += blade.dies ? 0 : 1;
  }
  size_t meetings = 0;
  for (size_t i = 0; i < count; ++i) {
    for (size_t j = 0; j < i; ++j) {
      const bool is_twin = ((ring[i] ^ next[j]) | (next[i] ^ ring[j])) == 0;
      meetings += size_t{ring[i] == ring[j]} + size_t{is_twin};
    }
  }
  return count >= 3 && meetings == 0;
}

}  // namespace

/// Whether exactly one face has this edge.
bool Rules::is_open(const Fan& fan, uint32_t from, uint32_t to) {
  return std::ranges::count_if(fan.blades, [&](const Fan::Blade& blade) {
           return blade.face->corner_of(from) >= 0 && blade.face->corner_of(to) >= 0;
         }) == 1;
}

/// As the collapse of a tetrahedron's edge would.
bool Rules::makes_twin_faces(const Fan& fan) const {
  for (const Fan::Blade& first : fan.blades) {
    const uint32_t x = first.ahead(1);
    const uint32_t y = first.ahead(2);
    if (first.dies || first.ahead(0) != fan.a || std::ranges::count(common_, x) == 0) continue;
    for (const Fan::Blade& second : fan.blades) {
      const Face& face = *second.face;
      if (second.ahead(0) == fan.b && face.corner_of(x) >= 0 && face.corner_of(y) >= 0) return true;
    }
  }
  return false;
}

bool Rules::keeps_topology(const Fan& fan) {
  if (fan.dying >= surface_.live_faces()) return false;
  if (leaves_disc(fan)) return true;
  const auto is_free = [&](uint32_t vertex) { return surface_.vertex(vertex).junction == none; };
  const bool are_free = is_free(fan.a) && is_free(fan.b);
  const bool joins_borders = surface_.is_on_border(fan.a) && surface_.is_on_border(fan.b);
  const bool is_manifold = fan.dying <= 2;
  const Strictness waived =
      joins_borders || !is_manifold ? Strictness::loose : Strictness::reckless;
  if (are_free && strictness >= waived) return true;
  if (fan.dying == fan.blades.size() || std::ranges::any_of(fan.blades, is_lone_triangle)) {
    return false;
  }
  const Fan::Blade& along = *std::ranges::find(fan.blades, true, &Fan::Blade::dies);
  const int edge = along.ahead(1) == fan.b ? along.corner : (along.corner + 2) % 3;
  if (joins_borders && along.face->edges[edge] != EdgeKind::border) return false;

  surface_.list_neighbors(fan.a, around_a_);
  surface_.list_neighbors(fan.b, around_b_);
  common_.clear();
  std::ranges::set_intersection(around_a_, around_b_, std::back_inserter(common_));
  const auto is_harmless = [&](uint32_t vertex) {
    const bool is_opposite = std::ranges::any_of(fan.blades, [&](const Fan::Blade& blade) {
      return blade.dies && blade.face->corner_of(vertex) >= 0;
    });
    return is_opposite || (are_free && fan.dying == 1 && is_open(fan, fan.a, vertex) &&
                           is_open(fan, fan.b, vertex));
  };
  // A quad whose back is cut along the other diagonal is a flat tetrahedron, and may become twins.
  return std::ranges::all_of(common_, is_harmless) && !(is_manifold && makes_twin_faces(fan));
}

bool Rules::makes_chord(uint32_t free, uint32_t pinned) {
  surface_.list_neighbors(free, around_a_);
  surface_.list_neighbors(pinned, around_b_);
  return std::ranges::any_of(around_a_, [&](uint32_t other) {
    return other != pinned && surface_.vertex(other).junction == surface_.vertex(pinned).junction &&
           !std::ranges::binary_search(around_b_, other);
  });
}

/// Small turns add up. Where the source that a face stands for looks one way, so must the face.
bool Rules::leaves_source(const Fan& fan, const Fan::Blade& blade, dvec3 normal) const {
  constexpr double least_agreement = 0.8;
  dvec3 source(0);
  double area = 0;
  for (const uint32_t index : {fan.a, fan.b, blade.ahead(1), blade.ahead(2)}) {
    source += surface_.vertex(index).source_normal;
    area += surface_.vertex(index).source_area;
  }
  const double facing = dot(normal, source);
  if (facing >= least_cosine * area) return false;
  const double size = length(source);
  return size > least_agreement * area && facing < least_cosine * size &&
         facing < dot(dvec3(blade.face->normal), source);
}

const Fan::Blade* Rules::flipped_blade(const Fan& fan, vec3 position) const {
  constexpr double thinnest = 1e-6;
  const bool is_careful = strictness == Strictness::careful;
  for (const Fan::Blade& blade : fan.blades) {
    if (blade.dies || position == surface_.position(blade.ahead(0))) continue;
    const dvec3 u = dvec3(surface_.position(blade.ahead(1))) - dvec3(position);
    const dvec3 v = dvec3(surface_.position(blade.ahead(2))) - dvec3(position);
    const double size = length(cross(u, v));
    if (size <= thinnest * (length2(u) + length2(v))) return &blade;
    if (blade.face->area == 0 || strictness == Strictness::reckless) continue;
    const dvec3 normal = cross(u, v) * (1 / size);
    if (dot(normal, dvec3(blade.face->normal)) <= (is_careful ? least_cosine : 0)) return &blade;
    if (is_careful && leaves_source(fan, blade, normal)) return &blade;
  }
  return nullptr;
}

bool Rules::folds_midway(const Fan& fan, vec3 position) const {
  const auto folds = [&](uint32_t face) {
    const Corners& start = surface_.level_corners(face);
    Corners middle;
    for (int i = 0; i < 3; ++i) {
      const uint32_t vertex = surface_.face(face).vertices[i];
      middle[i] = (start[i] + (fan.has(vertex) ? position : surface_.position(vertex))) * 0.5F;
    }
    const dvec3 before = area_normal(start);
    const dvec3 after = area_normal(middle);
    return dot(before, after) < least_cosine * std::sqrt(length2(before) * length2(after));
  };
  return std::ranges::any_of(fan.blades, folds, &Fan::Blade::index) ||
         std::ranges::any_of(surface_.vertex(fan.a).dead_faces, folds) ||
         std::ranges::any_of(surface_.vertex(fan.b).dead_faces, folds);
}

}  // namespace kiln::mesh
