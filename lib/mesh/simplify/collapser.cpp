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
/// Of its cost, for a shell that lies wholly on another.
constexpr double covered_share = 0.2;
/// A shell that leaves a wider gap is a limb. In roots of the area: about 5 cm on a person.
constexpr double limb_gap = 0.035;
constexpr double limb_penalty = 10;

}  // namespace

Collapser::Collapser(Surface& surface, const Purpose& purpose)
    : surface_(surface),
      geomorphs_(purpose.geomorphs),
      rules_(surface),
      attributes_(surface),
      deformation_(surface, purpose.poses, purpose.pose_weight),
      witnesses_(surface),
      cover_(surface),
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

std::optional<Collapse> Collapser::plan_shell(uint32_t vertex) {
  Shell shell = small_shell(surface_, vertex);
  if (shell.vertices.empty() || shell.faces >= surface_.live_faces()) return std::nullopt;
  Box box;
  double area = 0;
  for (const uint32_t member : shell.vertices) {
    for (const vec3 witness : witnesses_.of(member)) box.add(witness);
    area += surface_.vertex(member).source_area;
  }
  const double distance2 = shell_weight * length2(box.high - box.low) / 4;
  double cost = area * distance2 + stray_cost(distance2);
  if (cover_.is_ready()) {
    const Cover::Exposure exposure = cover_.exposure(shell);
    // Between levels that are far apart most collapses fold, and a limb must not go in their place.
    const bool is_limb = exposure.farthest2 > limb_gap * limb_gap * surface_.source_area();
    const double weight = exposure_weight * (geomorphs_ && is_limb ? limb_penalty : 1);
    cost = covered_share * cost + weight * exposure.error + stray_cost(exposure.farthest2);
  }
  // An ordinary collapse takes two faces.
  cost *= 2 / static_cast<double>(shell.faces);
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

bool Collapser::mend(const Dent& dent, uint32_t vertex) {
  // A quadric takes the error at the vertex for the whole fan, which is six times its integral.
  constexpr double to_integral = 1.0 / 6;
  constexpr double least_gain = 0.1;
  constexpr double rounding = 1e-14;
  fan_.gather_star(surface_, vertex);
  if (!(fan_.area > 0)) return false;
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
    deformation_.blend_vertex(fan_, position, row_);
    cost += to_integral * deformation_.extra_error(fan_, row_);
    if (cost >= to_beat) continue;
    to_beat = cost;
    best = position;
  }
  if (!best) return false;
  deformation_.blend_vertex(fan_, *best, row_);
  attributes_.collapse(fan_, *best, none);
  surface_.move(vertex, row_);
  deformation_.update(vertex);
  surface_.refresh(vertex);
  return true;
}

void Collapser::apply(const Collapse& collapse) {
  const uint32_t kept = collapse.kept;
  if (!collapse.shell.empty()) {
    if (cover_.is_ready()) cover_.bequeath(collapse.shell);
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
