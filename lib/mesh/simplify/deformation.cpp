#include "kiln/mesh/simplify/deformation.hpp"

#include "kiln/mesh/simplify/quadric.hpp"

namespace kiln::mesh {
namespace {

/// Of the error with one target at full weight, against that at rest.
constexpr double target_weight = 0.5;

/// As ShapeError, for vertices that lie where `position_of` says. A face that would turn over
/// leaves a hole, which counts as far off as it is wide.
template <class PositionOf>
double shape_error(const Fan& fan, vec3 place, PositionOf position_of) {
  double sum = 0;
  for (const Fan::Blade& blade : fan.blades) {
    const Triangle& vertices = blade.face->vertices;
    Corners at{position_of(vertices[0]), position_of(vertices[1]), position_of(vertices[2])};
    const vec3 normal = area_normal(at);
    const double size = length2(normal);
    if (!(size > 0)) continue;
    const double height = dot(normal, place - at[0]);
    at[blade.corner] = place;
    const double overturned = blade.dies ? 0 : std::min(0.0F, dot(normal, area_normal(at)));
    sum += (blade.face->area * height * height + overturned * overturned) / size;
  }
  fan.for_each_feature([&](const Face& face, int edge) {
    const vec3 from = position_of(face.vertices[edge]);
    const vec3 to = position_of(face.vertices[(edge + 1) % 3]);
    sum += feature_weight(face, edge) * length2(cross(to - from, place - from));
  });
  return sum;
}

uint64_t target_bit(int target) { return uint64_t{1} << (target % 64); }

}  // namespace

Deformation::Deformation(const Surface& surface, std::span<const SkinMatrices> poses,
                         double pose_weight)
    : surface_(surface),
      poses_(poses),
      pose_weight_(pose_weight),
      posed_(surface.vertices().size() * poses.size()),
      morphed_by_(surface.vertices().size()) {
  for (uint32_t vertex = 0; vertex < morphed_by_.size(); ++vertex) update(vertex);
}

void Deformation::update(uint32_t vertex) {
  const PointView row = surface_.vertex_row(vertex);
  for (size_t pose = 0; pose < poses_.size(); ++pose) {
    posed_[vertex * poses_.size() + pose] =
        posed_position(row, surface_.format(), {}, poses_[pose]) * surface_.scale();
  }
  morphed_by_[vertex] = 0;
  for (int target = 0; target < surface_.format().targets; ++target) {
    if (load(row, PointFormat::offset(target)) != vec3(0))
      morphed_by_[vertex] |= target_bit(target);
  }
}

float Deformation::blend_vertex(const Fan& fan, vec3 position, SkinBlend& skin,
                                PointRow row) const {
  const PointFormat& format = surface_.format();
  const auto [blade, foot] = fan.patch.nearest(position);
  const Face* nearest = fan.blades[blade].face;
  std::ranges::fill(row, 0.0F);
  store(row, 0, position / surface_.scale() + 0.0F);
  if (format.targets == 0 && format.influences == 0) return foot.distance2;
  for (int corner = 0; corner < 3; ++corner) {
    const PointView from = surface_.vertex_row(nearest->vertices[corner]);
    for (size_t at = PointFormat::offset(0); at < format.joint(0); ++at) {
      row[at] += from[at] * foot.shares[corner];
    }
    skin.add(from, format, foot.shares[corner]);
  }
  skin.flush(row, format);
  return foot.distance2;
}

double Deformation::extra_error(const Fan& fan, PointView row) const {
  const PointFormat& format = surface_.format();
  if (poses_.empty() && format.targets == 0) return 0;
  const float scale = surface_.scale();
  const vec3 place = load(row, 0) * scale;
  const double at_rest =
      shape_error(fan, place, [&](uint32_t vertex) { return surface_.position(vertex); });
  double extra = 0;
  for (size_t pose = 0; pose < poses_.size(); ++pose) {
    const double error =
        shape_error(fan, posed_position(row, format, {}, poses_[pose]) * scale,
                    [&](uint32_t vertex) { return posed_[vertex * poses_.size() + pose]; });
    extra += pose_weight_ * std::max(0.0, error - at_rest) / static_cast<double>(poses_.size());
  }
  uint64_t active = 0;
  for (const Fan::Blade& blade : fan.blades) {
    for (const uint32_t vertex : blade.face->vertices) active |= morphed_by_[vertex];
  }
  for (int target = 0; target < format.targets; ++target) {
    if ((active & target_bit(target)) == 0) continue;
    const size_t at = PointFormat::offset(target);
    const double error = shape_error(fan, place + load(row, at) * scale, [&](uint32_t vertex) {
      return surface_.position(vertex) + load(surface_.vertex_row(vertex), at) * scale;
    });
    extra += target_weight * std::max(0.0, error - at_rest);
  }
  return extra;
}

}  // namespace kiln::mesh
