#include "kiln/mesh/simplify/shells.hpp"

namespace kiln::mesh {
namespace {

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

std::optional<Shells::Removal> Shells::plan(uint32_t vertex) {
  Shell shell = small_shell(surface_, vertex);
  if (shell.vertices.empty() || shell.faces >= surface_.live_faces()) return std::nullopt;
  Box box;
  double area = 0;
  for (const uint32_t member : shell.vertices) {
    for (const vec3 witness : witnesses_.of(member)) box.add(witness);
    area += surface_.vertex(member).source_area;
  }
  if (!shell.hubs.empty()) box.add(surface_.position(shell.hubs.front()));
  const double distance2 = shell_weight * length2(box.high - box.low) / 4;
  double cost = area * distance2 + witnesses_.stray_cost(distance2);
  if (cover_.is_ready() && shell.hubs.empty()) {
    const Cover::Exposure exposure = cover_.exposure(shell);
    // Between levels that are far apart most collapses fold, and a limb must not go in their place.
    const bool is_limb = exposure.farthest2 > limb_gap * limb_gap * surface_.source_area();
    const double weight = exposure_weight * (geomorphs_ && is_limb ? limb_penalty : 1);
    cost =
        covered_share * cost + weight * exposure.error + witnesses_.stray_cost(exposure.farthest2);
  }
  // An ordinary collapse takes two faces.
  cost *= 2 / static_cast<double>(shell.faces);
  return Removal{cost, std::move(shell), box.center()};
}

void Shells::apply(const Removal& removal) {
  const std::span<const uint32_t> members = removal.shell.vertices;
  if (const std::span<const uint32_t> hubs = removal.shell.hubs; !hubs.empty()) {
    for (const uint32_t member : members) surface_.merge_vertices(member, hubs.front());
    for (const uint32_t hub : hubs) {
      if (!surface_.is_hub(hub)) surface_.refresh(hub);
    }
    return;
  }
  if (cover_.is_ready()) cover_.bequeath(members);
  const PointView before = surface_.vertex_row(members.front());
  std::vector<float> row(before.begin(), before.end());
  store(row, 0, removal.position / surface_.scale() + 0.0F);
  for (const uint32_t member : members.subspan(1)) surface_.merge_vertices(member, members.front());
  surface_.move(members.front(), row);
}

}  // namespace kiln::mesh
