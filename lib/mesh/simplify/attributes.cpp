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
  votes_.clear();
  ends_.clear();
  dying_ends_.clear();
  for (size_t i = 0; i < fan.blades.size(); ++i) {
    const Face& face = *fan.blades[i].face;
    const uint32_t end = end_of(face, fan.blades[i].corner);
    if (fan.blades[i].dies) dying_ends_.emplace_back(end, end_of(face, face.corner_of(fan.b)));
    votes_.push_back({end, fan.patch[i].shares_at(fan.origin - dvec3(fan.patch[i].corners[0]))});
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
  // A hub can have hundreds of ends. A digest tells most of them apart at a glance.
  digests_.clear();
  for (uint32_t i = 0; i < ends_.size(); ++i) {
    double digest = ends_[i].vertex;
    for (const float value : key(i)) digest = 3 * digest + value;
    for (uint32_t j = 0; j < i; ++j) {
      if (digests_[j] != digest || ends_[i].vertex != ends_[j].vertex ||
          !std::ranges::equal(key(i), key(j)))
        continue;
      sides_.attach(i, j);
      break;
    }
    digests_.push_back(digest);
  }
}

/// A face has a say on its own side: by its area, and more where a texture has contrast.
void Attributes::count_votes(const Fan& fan, const Attribute& attribute) {
  find_sides(&attribute);
  for (size_t i = 0; i < fan.blades.size(); ++i) {
    const Face& face = *fan.blades[i].face;
    votes_[i].side = sides_.root(votes_[i].end);
    votes_[i].weight = face.area;
    if (face.steepness == 0 || surface_.paint(face).uv_set != attribute.uv_set) continue;
    votes_[i].weight *=
        1 + contrast_weight * face.steepness * face.area / (attribute.reach * attribute.reach);
  }
}

/// Fills `sums_` for one float of a row, and calls `visit(gradient, offset, weight)` for each
/// face's field. Offsets are relative to the value at the side's root, which keeps them precise.
void Attributes::sum_fields(const Fan& fan, size_t at, const auto& visit) {
  const Points& points = surface_.points();
  sums_.assign(ends_.size(), {});
  for (size_t i = 0; i < fan.blades.size(); ++i) {
    const Vote& vote = votes_[i];
    const auto [a, b, c] = fan.blades[i].face->points;
    const vec3 values(points[a][at], points[b][at], points[c][at]);
    const vec2 rises(values[1] - values[0], values[2] - values[0]);
    const dvec3 gradient =
        fan.patch[i].gradients[0] * rises[0] + fan.patch[i].gradients[1] * rises[1];
    const double offset = values[0] - points[ends_[vote.side].point][at] + dot(vote.shares, rises);
    visit(gradient, offset, vote.weight);
    Sum& sum = sums_[vote.side];
    sum.gradient += gradient * vote.weight;
    sum.offset += offset * vote.weight;
    sum.weight += vote.weight;
    sum.low = std::min(std::min(sum.low, values[0]), std::min(values[1], values[2]));
    sum.high = std::max(std::max(sum.high, values[0]), std::max(values[1], values[2]));
  }
}

void Attributes::add_error(const Fan& fan, Quadric& quadric) {
  const double edge_length = std::sqrt(2 * fan.area / static_cast<double>(fan.blades.size()));
  Quadric variance = quadric;
  for (const Attribute& attribute : attributes_) {
    const double reach = attribute.reach + attribute.local_reach * edge_length;
    if (reach == 0) continue;
    count_votes(fan, attribute);
    const auto add = [&](dvec3 gradient, double offset, double weight) {
      variance.add_square(gradient, offset, reach * reach * weight);
    };
    // The sum of the squares, less the square of the sum.
    for (size_t at = attribute.at; at < attribute.at + attribute.size; ++at) {
      sum_fields(fan, at, add);
      for (const Sum& sum : sums_) {
        if (sum.weight > 0) add(sum.gradient, sum.offset, -1 / sum.weight);
      }
    }
  }
  quadric = variance;
}

PointRow Attributes::solved(uint32_t end) {
  const size_t stride = surface_.format().size();
  return PointRow(solved_).subspan(end * stride, stride);
}

/// Writes to the rows of the ends that lead their sides. Values stay within the range of those
/// around them, so a UV does not leave its island's box, nor a colour 0..1.
void Attributes::solve(const Fan& fan, const Attribute& attribute, dvec3 place, uint32_t unmoved) {
  const auto is_solved = [&](uint32_t end) {
    return ends_[end].vertex != unmoved && leaders_[end] == end;
  };
  for (size_t at = attribute.at; at < attribute.at + attribute.size; ++at) {
    sum_fields(fan, at, [](dvec3, double, double) {});
    for (uint32_t end = 0; end < ends_.size(); ++end) {
      const Sum& sum = sums_[end];
      if (!is_solved(end) || !(sum.weight > 0)) continue;
      float& value = solved(end)[at];
      const double mean = value + (dot(sum.gradient, place) + sum.offset) / sum.weight;
      value = std::clamp(static_cast<float>(mean), sum.low, sum.high);
    }
  }
  for (uint32_t end = 0; end < ends_.size() && attribute.is_direction; ++end) {
    if (is_solved(end)) normalize(solved(end), surface_.points()[ends_[end].point], attribute);
  }
}

void Attributes::merge_points(uint32_t unmoved) {
  find_sides(nullptr);
  find_leaders(unmoved);
  for (uint32_t end = 0; end < ends_.size(); ++end) {
    if (ends_[end].vertex == unmoved) continue;
    surface_.merge_points(ends_[end].point, ends_[leaders_[end]].point);
  }
}

/// One end speaks for each side: the first that must not change, if there is any.
void Attributes::find_leaders(uint32_t unmoved) {
  leaders_.resize(ends_.size());
  std::iota(leaders_.begin(), leaders_.end(), 0);
  for (auto end = static_cast<uint32_t>(ends_.size()); end-- > 0;) {
    if (ends_[end].vertex == unmoved) leaders_[sides_.root(end)] = end;
  }
  for (uint32_t end = 0; end < ends_.size(); ++end) leaders_[end] = leaders_[sides_.root(end)];
}

void Attributes::collapse(const Fan& fan, vec3 position, uint32_t unmoved) {
  solved_.resize(ends_.size() * surface_.format().size());
  for (uint32_t end = 0; end < ends_.size(); ++end) {
    std::ranges::copy(surface_.points()[ends_[end].point], solved(end).begin());
  }
  for (const Attribute& attribute : attributes_) {
    count_votes(fan, attribute);
    find_leaders(unmoved);
    solve(fan, attribute, dvec3(position) - fan.origin, unmoved);
    for (uint32_t end = 0; end < ends_.size(); ++end) {
      const uint32_t from = leaders_[end];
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
