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
  // A fan can have hundreds of ends. A digest tells most of them apart at a glance.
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
    votes_[i].weight *= static_cast<float>(1 + contrast_weight * face.steepness * face.area /
                                                   (attribute.reach * attribute.reach));
  }
}

/// For the four floats of a row that come before `end`. A shorter attribute has the last lanes.
void Attributes::average_fields(const Fan& fan, size_t end) {
  const Points& points = surface_.points();
  const auto values_of = [&](uint32_t point) { return four_at(&points[point][end - 4]); };
  means_.assign(ends_.size(), {});
  for (size_t i = 0; i < fan.blades.size(); ++i) {
    Vote& vote = votes_[i];
    const Triangle& corners = fan.blades[i].face->points;
    const Four a = values_of(corners[0]);
    const Four b = values_of(corners[1]);
    const Four c = values_of(corners[2]);
    const auto rise = [&](float to_b, float to_c) { return (b - a) * to_b + (c - a) * to_c; };
    const auto& [u, v] = fan.patch[i].gradients;
    vote.fields = {rise(u.x, v.x), rise(u.y, v.y), rise(u.z, v.z),
                   a - values_of(ends_[vote.side].point) + rise(vote.shares.x, vote.shares.y)};
    Mean& mean = means_[vote.side];
    for (size_t k = 0; k < 4; ++k) mean.fields[k] += vote.fields[k] * vote.weight;
    mean.weight += vote.weight;
    mean.low = lesser(lesser(mean.low, a), lesser(b, c));
    mean.high = greater(greater(mean.high, a), greater(b, c));
  }
  for (Mean& mean : means_) {
    if (!(mean.weight > 0)) continue;
    for (Four& sum : mean.fields) sum /= mean.weight;
  }
}

/// How far the votes in the last `lanes` are from their means, squared and times `weight`.
Quadric Attributes::variance_of(size_t lanes, double weight) const {
  std::array<Four, 3> diagonal{};
  std::array<Four, 3> mixed{};
  std::array<Four, 4> by_offset{};
  for (const Vote& vote : votes_) {
    Fields apart;
    for (size_t k = 0; k < 4; ++k) apart[k] = vote.fields[k] - means_[vote.side].fields[k];
    for (size_t k = 0; k < 3; ++k) {
      diagonal[k] += apart[k] * vote.weight * apart[k];
      mixed[k] += apart[k] * vote.weight * apart[(k + 1) % 3];
    }
    for (size_t k = 0; k < 4; ++k) by_offset[k] += apart[k] * vote.weight * apart[3];
  }
  const auto total = [&](Four sums) {
    float sum = 0;
    for (size_t lane = 0; lane < 4; ++lane) sum += lane + lanes >= 4 ? sums[lane] : 0;
    return sum * weight;
  };
  const auto totals = [&](const auto& sums) {
    return dvec3(total(sums[0]), total(sums[1]), total(sums[2]));
  };
  return {totals(diagonal), totals(mixed), totals(by_offset), total(by_offset[3])};
}

void Attributes::add_error(const Fan& fan, Quadric& quadric) {
  const double edge_length = std::sqrt(2 * fan.area / static_cast<double>(fan.blades.size()));
  for (const Attribute& attribute : attributes_) {
    const double reach = attribute.reach + attribute.local_reach * edge_length;
    if (reach == 0) continue;
    count_votes(fan, attribute);
    average_fields(fan, attribute.at + attribute.size);
    const Quadric variance = variance_of(attribute.size, reach * reach);
    // Values that are too large to square have no say.
    if (std::isfinite(variance.trace() + variance.c)) quadric += variance;
  }
}

PointRow Attributes::solved(uint32_t end) {
  const size_t stride = surface_.format().size();
  return PointRow(solved_).subspan(end * stride, stride);
}

/// Writes to the rows of the ends that lead their sides. Values stay within the range of those
/// around them, so a UV does not leave its island's box, nor a colour 0..1.
void Attributes::solve(const Fan& fan, const Attribute& attribute, vec3 place, uint32_t unmoved) {
  const auto is_solved = [&](uint32_t end) {
    return ends_[end].vertex != unmoved && leaders_[end] == end;
  };
  for (size_t first = attribute.at; first < attribute.at + attribute.size; first += 4) {
    const size_t past = std::min(first + 4, attribute.at + attribute.size);
    average_fields(fan, past);
    for (uint32_t end = 0; end < ends_.size(); ++end) {
      const auto& [fields, low, high, weight] = means_[end];
      if (!is_solved(end) || !(weight > 0)) continue;
      const Four change =
          fields[0] * place.x + fields[1] * place.y + fields[2] * place.z + fields[3];
      const Four values = lesser(greater(four_at(&solved(end)[past - 4]) + change, low), high);
      for (size_t at = first; at < past; ++at) solved(end)[at] = values[at + 4 - past];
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
