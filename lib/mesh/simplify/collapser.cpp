#include "kiln/mesh/simplify/collapser.hpp"

namespace kiln::mesh {
namespace {

/// The largest distance from the source counts as if it held over this many faces of mean size.
constexpr double stray_weight = 2;
/// A place other than the optimum loses volume, which adds up, so its quadric counts this much
/// more.
constexpr double second_choice = 1;
/// High enough to rule a fold out between levels that are a factor of two or three apart.
constexpr double fold_penalty = 100;
/// The mean squared distance that a shell leaves behind, as a share of its squared radius.
constexpr double shell_weight = 0.1;

/// A gap in the outline shows more than a surface that is as far off.
constexpr double exposure_weight = 4;
/// So few that searching them all is quick.
constexpr size_t few_faces = 300;

}  // namespace

Collapser::Collapser(Surface& surface, const Purpose& purpose)
    : surface_(surface),
      geomorphs_(purpose.geomorphs),
      rules_(surface),
      attributes_(surface),
      deformation_(surface, purpose.poses, purpose.pose_weight),
      witnesses_(surface),
      row_(surface.format().vertex_size()) {}

double Collapser::estimate(uint32_t a, uint32_t b) {
  fan_.gather(surface_, a, b);
  const ShapeError shape(surface_, fan_);
  return shape.quadric.at(shape.optimum());
}

double Collapser::stray_cost(double distance2) const {
  return stray_weight * distance2 * surface_.source_area() /
         static_cast<double>(surface_.live_faces());
}

/// The mean squared distance from the source of a shell to the faces that would be left.
double Collapser::exposure(const Shell& shell) {
  if (last_faces_.empty()) {
    for (const Face& face : surface_.faces()) {
      if (face.alive) last_faces_.push_back(&face);
    }
  }
  std::vector<Corners> others;
  for (const Face* face : last_faces_) {
    if (face->alive && std::ranges::count(shell.vertices, face->vertices[0]) == 0)
      others.push_back(surface_.corners(*face));
  }
  double sum = 0;
  for (const uint32_t member : shell.vertices) {
    float least = std::numeric_limits<float>::infinity();
    for (const Corners& at : others)
      least = std::min(least, foot_on(at, surface_.position(member)).distance2);
    sum += least;
  }
  return sum / static_cast<double>(shell.vertices.size());
}

std::optional<Collapse> Collapser::plan_shell(uint32_t vertex) {
  Shell shell = small_shell(surface_, vertex);
  if (shell.vertices.empty() || shell.faces >= surface_.live_faces()) return std::nullopt;
  Box box;
  double area = 0;
  for (const uint32_t member : shell.vertices) {
    for (const vec3 witness : witnesses_.of(member)) box.add(witness);
    area += surface_.vertex(member).source_area;
  }
  double distance2 = shell_weight * length2(box.high - box.low) / 4;
  // Among the last faces a shell may be a whole limb, or a plate that lies on another.
  if (surface_.live_faces() <= few_faces)
    distance2 = distance2 / 5 + exposure_weight * exposure(shell);
  // An ordinary collapse takes two faces.
  const double cost =
      (area * distance2 + stray_cost(distance2)) * 2 / static_cast<double>(shell.faces);
  return Collapse{cost, shell.faces, vertex, none, true, box.center(), std::move(shell.vertices)};
}

std::optional<Collapse> Collapser::plan_at(vec3 position, uint32_t unmoved, double error) {
  if (rules_.flipped_blade(fan_, position) != nullptr) return std::nullopt;
  const bool moves = unmoved == none;
  const float lift = moves ? deformation_.blend_vertex(fan_, position, row_) : 0;
  double cost = error +
                deformation_.extra_error(fan_, moves ? row_ : surface_.vertex_row(unmoved)) +
                stray_cost(witnesses_.farthest(fan_, position, lift));
  if (geomorphs_ && rules_.folds_midway(fan_, position)) cost *= fold_penalty;
  const uint32_t kept = moves ? fan_.a : unmoved;
  return Collapse{cost, fan_.dying, kept, kept == fan_.a ? fan_.b : fan_.a, moves, position};
}

std::optional<Collapse> Collapser::plan(uint32_t a, uint32_t b) {
  if (surface_.vertex(b).junction != none) std::swap(a, b);
  const bool is_pinned = surface_.vertex(a).junction != none;
  if (is_pinned && (surface_.vertex(b).junction != none || rules_.makes_chord(b, a))) return {};
  fan_.gather(surface_, a, b);
  if (fan_.dying == 0) return std::nullopt;
  if (!rules_.keeps_topology(fan_)) return plan_shell(a);

  ShapeError shape(surface_, fan_);
  attributes_.add_error(fan_, shape.quadric);
  const auto error_at = [&](vec3 place) { return shape.quadric.at(dvec3(place) - fan_.origin); };
  if (is_pinned) return plan_at(surface_.position(a), a, error_at(surface_.position(a)));

  const vec3 optimum = fan_.origin + shape.optimum();
  std::optional<Collapse> best = plan_at(optimum, none, error_at(optimum));
  double to_beat = best ? best->cost : std::numeric_limits<double>::infinity();
  for (const uint32_t end : {a, b, none}) {
    const vec3 position = end == none ? vec3(fan_.origin) : surface_.position(end);
    const double error = error_at(position);
    const double handicap = second_choice * error;
    if (error + handicap >= to_beat) continue;
    std::optional<Collapse> other = plan_at(position, end, error);
    if (!other || other->cost + handicap >= to_beat) continue;
    to_beat = other->cost + handicap;
    best = std::move(other);
  }
  return best;
}

std::vector<uint32_t> Collapser::obstacles(uint32_t removed, uint32_t kept) {
  fan_.gather(surface_, removed, kept);
  std::vector<uint32_t> found;
  if (fan_.dying == 0) return found;
  if (!rules_.keeps_topology(fan_)) {
    // Three edges enclose a pocket. It is emptied from the face that lies on the junction.
    const Fan::Blade& base = *std::ranges::find(fan_.blades, true, &Fan::Blade::dies);
    found = {base.ahead(1), base.ahead(2)};
  } else if (const Fan::Blade* blade = rules_.flipped_blade(fan_, surface_.position(kept))) {
    found = {blade->ahead(1), blade->ahead(2)};
  }
  std::erase_if(found, [&](uint32_t vertex) { return surface_.vertex(vertex).junction != none; });
  return found;
}

void Collapser::apply(const Collapse& collapse) {
  const uint32_t kept = collapse.kept;
  if (!collapse.shell.empty()) {
    std::ranges::copy(surface_.vertex_row(kept), row_.begin());
    store(row_, 0, collapse.position / surface_.scale() + 0.0F);
    for (const uint32_t member : collapse.shell) {
      if (member != kept) surface_.merge_vertices(member, kept);
    }
    surface_.move(kept, row_);
    return;
  }
  fan_.gather(surface_, kept, collapse.removed);
  if (collapse.moves) deformation_.blend_vertex(fan_, collapse.position, row_);
  witnesses_.collapse(fan_, collapse.position, kept);
  attributes_.collapse(fan_, collapse.position, collapse.moves ? none : kept);
  surface_.merge_vertices(collapse.removed, kept);
  if (collapse.moves) {
    surface_.move(kept, row_);
    deformation_.update(kept);
  }
  surface_.refresh(kept);
}

}  // namespace kiln::mesh
