#include "kiln/mesh/simplify/attributes.hpp"

#include <cmath>

namespace kiln::mesh {
namespace {

/// In lengths of an edge nearby, for an error of 1.
constexpr double normal_reach = 0.08;
constexpr double color_reach = 0.5;
/// A texture that slides along the surface shows less than a surface that moves as far.
constexpr double slide_weight = 0.2;
/// Unless it has an edge from black to white: then its squared slide counts this many times.
constexpr double contrast_weight = 2;

/// The distance on the surface that one unit of a UV set spans. A palette's islands are tiny and
/// hold one colour, so the span is taken as no more than the mesh is large.
double uv_span(const Surface& surface, int set) {
  double uv_area = 0;
  for (const Face& face : surface.faces()) {
    Corners uvs;
    for (int i = 0; i < 3; ++i) {
      uvs[i] = vec3(load<vec2>(surface.points()[face.points[i]], surface.format().uv(set)), 0);
    }
    uv_area += std::abs(area_normal(uvs).z) / 2;
  }
  constexpr double least_uv_area = 0.25;
  return std::sqrt(surface.source_area() / std::max(uv_area, least_uv_area));
}

}  // namespace

Attributes::Attributes(Surface& surface) : surface_(surface) {
  const PointFormat& format = surface.format();
  const auto add = [&](size_t at, size_t size, double reach, double local_reach) -> Attribute& {
    return attributes_.emplace_back(Attribute{at, size, at, size, reach, local_reach});
  };
  add(format.normal(), 3, 0, normal_reach).is_direction = true;
  for (int set = 0; set < format.uv_sets; ++set) {
    add(format.uv(set), 2, slide_weight * uv_span(surface, set), 0).uv_set = set;
  }
  for (int set = 0; set < format.color_sets; ++set) add(format.color(set), 4, 0, color_reach);
  if (format.tangents) add(format.tangent(), 4, 0, 0).is_direction = true;
  if (const size_t first = format.normal_offset(0); first < format.size()) {
    attributes_.push_back({first, format.size() - first, format.normal(), 3});
  }
}

uint32_t Attributes::end_of(const Face& face, int corner) {
  const auto known = std::ranges::find(ends_, face.points[corner], &End::point);
  const auto index = static_cast<uint32_t>(known - ends_.begin());
  if (known == ends_.end()) ends_.push_back({face.points[corner], face.vertices[corner]});
  return index;
}

void Attributes::survey(const Fan& fan) {
  frames_.clear();
  ends_.clear();
  blade_ends_.clear();
  dying_ends_.clear();
  for (const Fan::Blade& blade : fan.blades) {
    const Face& face = *blade.face;
    blade_ends_.push_back(end_of(face, blade.corner));
    if (blade.dies)
      dying_ends_.emplace_back(blade_ends_.back(), end_of(face, face.corner_of(fan.b)));
    Frame& frame = frames_.emplace_back();
    frame.share = face.area;
    if (face.area == 0) continue;
    const Corners at = surface_.corners(face);
    const dvec3 normal = dvec3(face.normal) / (2.0 * face.area);
    frame.gradients = {cross(dvec3(at[2]) - dvec3(at[0]), normal),
                       cross(normal, dvec3(at[1]) - dvec3(at[0]))};
    const dvec3 origin = fan.origin - dvec3(at[0]);
    frame.offsets = {dot(frame.gradients[0], origin), dot(frame.gradients[1], origin)};
  }
}

/// Without an attribute, the sides are those of whole points.
void Attributes::find_sides(const Attribute* attribute) {
  sides_.reset(ends_.size());
  for (const auto& [at_a, at_b] : dying_ends_) sides_.attach(at_b, at_a);
  if (attribute == nullptr || (ends_.size() == 2 && !dying_ends_.empty())) return;
  const auto key = [&](uint32_t end) {
    return surface_.points()[ends_[end].point].subspan(attribute->key_at, attribute->key_size);
  };
  for (uint32_t i = 1; i < ends_.size(); ++i) {
    for (uint32_t j = 0; j < i; ++j) {
      if (ends_[i].vertex != ends_[j].vertex || !std::ranges::equal(key(i), key(j))) continue;
      sides_.attach(i, j);
      break;
    }
  }
}

/// By area, and more where a texture has contrast.
void Attributes::weigh_blades(const Fan& fan, const Attribute& attribute) {
  if (surface_.format().uv_sets == 0) return;
  for (size_t i = 0; i < fan.blades.size(); ++i) {
    const Face& face = *fan.blades[i].face;
    frames_[i].share = face.area;
    if (face.steepness == 0 || surface_.paint(face).uv_set != attribute.uv_set) continue;
    frames_[i].share *=
        1 + contrast_weight * face.steepness * face.area / (attribute.reach * attribute.reach);
  }
}

void Attributes::add_variance(const Fan& fan, uint32_t side, size_t at, double weight,
                              Quadric& quadric) {
  const Points& points = surface_.points();
  const double reference = points[ends_[side].point][at];
  dvec3 gradient_sum(0);
  double offset_sum = 0;
  double area = 0;
  for (size_t i = 0; i < fan.blades.size(); ++i) {
    if (sides_.root(blade_ends_[i]) != side) continue;
    const Face& face = *fan.blades[i].face;
    const double base = points[face.points[0]][at];
    const glm::dvec2 rises(points[face.points[1]][at] - base, points[face.points[2]][at] - base);
    const dvec3 gradient = frames_[i].gradients[0] * rises[0] + frames_[i].gradients[1] * rises[1];
    const double offset = base - reference + dot(frames_[i].offsets, rises);
    const double share = frames_[i].share;
    quadric.add_square(gradient, offset, weight * share);
    gradient_sum += gradient * share;
    offset_sum += offset * share;
    area += share;
  }
  if (area > 0) quadric.add_square(gradient_sum, offset_sum, -weight / area);
}

void Attributes::add_error(const Fan& fan, Quadric& quadric) {
  survey(fan);
  const double edge_length = std::sqrt(2 * fan.area / static_cast<double>(fan.blades.size()));
  for (const Attribute& attribute : attributes_) {
    const double reach = attribute.reach + attribute.local_reach * edge_length;
    if (reach == 0) continue;
    find_sides(&attribute);
    weigh_blades(fan, attribute);
    for (uint32_t side = 0; side < ends_.size(); ++side) {
      for (size_t i = 0; i < attribute.size && sides_.root(side) == side; ++i) {
        add_variance(fan, side, attribute.at + i, reach * reach, quadric);
      }
    }
  }
}

/// Writes to the side's row of `solved_`. Values stay within the range of those around them, so a
/// UV does not leave its island's box, nor a colour 0..1.
void Attributes::solve(const Fan& fan, uint32_t side, const Attribute& attribute, dvec3 place) {
  const Points& points = surface_.points();
  for (size_t at = attribute.at; at < attribute.at + attribute.size; ++at) {
    float& value = solved_[side * points.format().size() + at];
    float low = value;
    float high = value;
    double sum = 0;
    double area = 0;
    for (size_t i = 0; i < fan.blades.size(); ++i) {
      if (sides_.root(blade_ends_[i]) != side) continue;
      const Face& face = *fan.blades[i].face;
      const float base = points[face.points[0]][at];
      double field = base;
      for (int k = 0; k < 2; ++k) {
        const float other = points[face.points[k + 1]][at];
        field += (other - base) * (dot(frames_[i].gradients[k], place) + frames_[i].offsets[k]);
        low = std::min({low, base, other});
        high = std::max({high, base, other});
      }
      sum += field * frames_[i].share;
      area += frames_[i].share;
    }
    if (area > 0) value = std::clamp(static_cast<float>(sum / area), low, high);
  }
}

void Attributes::merge_points(uint32_t unmoved) {
  find_sides(nullptr);
  for (uint32_t end = 0; end < ends_.size(); ++end) {
    if (ends_[end].vertex == unmoved) continue;
    surface_.merge_points(ends_[end].point, ends_[leader(end, unmoved)].point);
  }
}

/// The end that speaks for this one's side: one that must not change, if there is any.
uint32_t Attributes::leader(uint32_t end, uint32_t unmoved) {
  const uint32_t side = sides_.root(end);
  for (uint32_t other = 0; other < ends_.size() && unmoved != none; ++other) {
    if (ends_[other].vertex == unmoved && sides_.root(other) == side) return other;
  }
  return side;
}

void Attributes::collapse(const Fan& fan, vec3 position, uint32_t unmoved) {
  survey(fan);
  const size_t stride = surface_.format().size();
  const auto solved = [&](uint32_t end) { return PointRow(solved_).subspan(end * stride, stride); };
  solved_.resize(ends_.size() * stride);
  for (uint32_t end = 0; end < ends_.size(); ++end) {
    std::ranges::copy(surface_.points()[ends_[end].point], solved(end).begin());
  }
  for (const Attribute& attribute : attributes_) {
    find_sides(&attribute);
    weigh_blades(fan, attribute);
    for (uint32_t end = 0; end < ends_.size(); ++end) {
      if (ends_[end].vertex == unmoved || leader(end, unmoved) != end) continue;
      solve(fan, end, attribute, dvec3(position) - fan.origin);
      if (attribute.is_direction) {
        normalize(solved(end), surface_.points()[ends_[end].point], attribute);
      }
    }
    for (uint32_t end = 0; end < ends_.size(); ++end) {
      const uint32_t from = leader(end, unmoved);
      if (ends_[end].vertex == unmoved || from == end) continue;
      std::copy_n(&solved(from)[attribute.at], attribute.size, &solved(end)[attribute.at]);
    }
  }
  for (uint32_t end = 0; end < ends_.size(); ++end) {
    std::ranges::copy(solved(end), surface_.point_row(ends_[end].point).begin());
  }
  merge_points(unmoved);
}

void Attributes::normalize(PointRow row, PointView before, const Attribute& attribute) {
  store(row, attribute.at, unit_or(load(row, attribute.at), load(before, attribute.at)));
  // A tangent's fourth number is a sign.
  if (attribute.size == 4) row[attribute.at + 3] = row[attribute.at + 3] < 0 ? -1 : 1;
}

}  // namespace kiln::mesh
