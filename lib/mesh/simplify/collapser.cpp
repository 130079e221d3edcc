#include "kiln/mesh/simplify/collapser.hpp"

namespace kiln::mesh {
namespace {

/// A place other than the optimum loses volume, which adds up, so its quadric counts this much
/// more.
constexpr double second_choice = 1;
/// High enough to rule a fold out between levels that are a factor of two or three apart.
constexpr double fold_penalty = 100;

}  // namespace

Collapser::Collapser(Surface& surface, Deformation& deformation, Witnesses& witnesses,
                     bool geomorphs)
    : surface_(surface),
      deformation_(deformation),
      witnesses_(witnesses),
      geomorphs_(geomorphs),
      rules_(surface),
      attributes_(surface),
      row_(surface.format().vertex_size()) {}

Prospect Collapser::take_up(uint32_t a, uint32_t b) {
  if (rules_.waits_for_hub(a, b)) return Prospect::barred;
  if (surface_.vertex(b).junction != none) std::swap(a, b);
  const bool is_pinned = surface_.vertex(a).junction != none;
  if (is_pinned && (surface_.vertex(b).junction != none || rules_.makes_chord(b, a)))
    return Prospect::barred;
  fan_.gather(surface_, a, b);
  if (fan_.dying == 0) return Prospect::barred;
  if (!rules_.keeps_topology(fan_)) return Prospect::tears;
  survey();
  return Prospect::open;
}

void Collapser::survey() {
  fan_.lay_patch(surface_);
  attributes_.survey(fan_);
  tried_.reset();
}

void Collapser::try_place(vec3 position, uint32_t unmoved) {
  tried_ = {position, unmoved};
  after_.clear();
  for (const Fan::Blade& blade : fan_.blades) {
    if (blade.dies) continue;
    after_.add({position, surface_.position(blade.ahead(1)), surface_.position(blade.ahead(2))});
  }
  lift_ = unmoved == none ? deformation_.blend_vertex(fan_, position, skin_, row_) : 0;
  strays_ = witnesses_.strays(fan_, position, after_);
}

std::optional<Collapse> Collapser::plan_at(vec3 position, uint32_t unmoved, double error,
                                           double limit) {
  const bool moves = unmoved == none;
  const uint32_t kept = moves ? fan_.a : unmoved;
  Collapse collapse{error, fan_.dying, kept, kept == fan_.a ? fan_.b : fan_.a, moves, position};
  if (collapse.cost > limit) return collapse;
  if (rules_.flipped_blade(fan_, position) != nullptr) return std::nullopt;
  try_place(position, unmoved);
  collapse.cost += witnesses_.stray_cost(std::max(lift_, strays_.farthest2()));
  collapse.cost += deformation_.extra_error(fan_, moves ? row_ : surface_.vertex_row(unmoved));
  if (collapse.cost <= limit && geomorphs_ && rules_.folds_midway(fan_, position))
    collapse.cost *= fold_penalty;
  return collapse;
}

std::optional<Collapse> Collapser::plan(double limit) {
  ShapeError shape(surface_, fan_);
  attributes_.add_error(fan_, shape.quadric);
  const auto error_at = [&](vec3 place) { return shape.quadric.at(dvec3(place) - fan_.origin); };
  if (const Vertex& a = surface_.vertex(fan_.a); a.junction != none)
    return plan_at(a.position, fan_.a, error_at(a.position), limit);

  const vec3 optimum = fan_.origin + shape.optimum();
  std::optional<Collapse> best = plan_at(optimum, none, error_at(optimum), limit);
  double to_beat = best ? best->cost : unlimited;
  for (const uint32_t end : {fan_.a, fan_.b, none}) {
    const vec3 position = end == none ? vec3(fan_.origin) : surface_.position(end);
    const double error = error_at(position);
    const double handicap = second_choice * error;
    if (error + handicap >= to_beat) continue;
    const std::optional<Collapse> other = plan_at(position, end, error, limit);
    if (!other || other->cost + handicap >= to_beat) continue;
    to_beat = other->cost + handicap;
    best = other;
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
  std::erase_if(found, [&](uint32_t vertex) { return !surface_.is_free(vertex); });
  return found;
}

bool Collapser::mend(const Dent& dent, uint32_t vertex) {
  // A quadric takes the error at the vertex for the whole fan, which is six times its integral.
  constexpr double to_integral = 1.0 / 6;
  constexpr double least_gain = 0.1;
  constexpr double rounding = 1e-14;
  fan_.gather_star(surface_, vertex);
  if (!(fan_.area > 0)) return false;
  survey();
  const std::vector<Dent::Fit> fits = dent.fits(fan_);
  Quadric slide;
  add_features(surface_, fan_, slide);
  attributes_.add_error(fan_, slide);
  double to_beat = (1 - least_gain) * fits.front().error - rounding * fan_.area;
  std::optional<vec3> best;
  for (const auto& [position, error] : std::span(fits).subspan(1)) {
    double cost = error + to_integral * slide.at(dvec3(position) - fan_.origin);
    if (cost >= to_beat || rules_.flipped_blade(fan_, position) != nullptr) continue;
    if (geomorphs_ && rules_.folds_midway(fan_, position)) continue;
    deformation_.blend_vertex(fan_, position, skin_, row_);
    cost += to_integral * deformation_.extra_error(fan_, row_);
    if (cost >= to_beat) continue;
    to_beat = cost;
    best = position;
  }
  if (!best) return false;
  deformation_.blend_vertex(fan_, *best, skin_, row_);
  attributes_.collapse(fan_, *best, none);
  surface_.move(vertex, row_);
  deformation_.update(vertex);
  surface_.refresh(vertex);
  return true;
}

void Collapser::prepare(const Collapse& collapse) {
  const uint32_t unmoved = collapse.moves ? none : collapse.kept;
  if (tried_ != std::pair(collapse.position, unmoved)) try_place(collapse.position, unmoved);
  witnesses_.keep(collapse.kept, collapse.position, strays_);
  attributes_.collapse(fan_, collapse.position, unmoved);
  if (!collapse.moves) return;
  surface_.move(collapse.kept, row_);
  deformation_.update(collapse.kept);
}

void Collapser::prepare_anew(const Collapse& collapse) {
  fan_.gather(surface_, collapse.kept, collapse.removed);
  survey();
  prepare(collapse);
}

}  // namespace kiln::mesh
