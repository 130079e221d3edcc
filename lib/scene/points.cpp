#include "kiln/scene/points.hpp"

#include <bit>
#include <cstring>
#include <glm/matrix.hpp>

namespace kiln::scene {

Box Points::bounds() const {
  Box box;
  for (size_t i = 0, count = size(); i < count; ++i) box.add(position(i));
  return box;
}

uint32_t Points::append(PointView rows) {
  const auto first = static_cast<uint32_t>(size());
  values_.insert(values_.end(), rows.begin(), rows.end());
  return first;
}

std::vector<uint32_t> first_equal(const Points& points, size_t floats) {
  std::vector<uint32_t> firsts(points.size());
  std::vector<uint32_t> table(std::bit_ceil(2 * firsts.size() + 1), none);
  for (uint32_t point = 0; point < firsts.size(); ++point) {
    const PointView key = points[point].first(floats);
    uint64_t hash = 0;
    for (const float value : key) {
      hash = (std::rotl(hash, 23) ^ std::bit_cast<uint32_t>(value)) * 0x9E3779B97F4A7C15;
    }
    size_t slot = (hash >> 32) & (table.size() - 1);
    while (table[slot] != none &&
           std::memcmp(points[table[slot]].data(), key.data(), key.size_bytes()) != 0) {
      slot = (slot + 1) & (table.size() - 1);
    }
    if (table[slot] == none) table[slot] = point;
    firsts[point] = table[slot];
  }
  return firsts;
}

void for_each_near_pair(std::span<const vec3> positions, float tolerance,
                        const std::function<void(uint32_t, uint32_t)>& visit) {
  // Borders often lie in a plane of the axes, so the sweep runs askew.
  const dvec3 sweep = normalize(dvec3(1, 0.618, 0.377));
  std::vector<std::pair<double, uint32_t>> order(positions.size());
  for (uint32_t i = 0; i < order.size(); ++i) order[i] = {dot(sweep, dvec3(positions[i])), i};
  std::ranges::sort(order);
  for (auto a = order.begin(); a != order.end(); ++a) {
    for (auto b = a + 1; b != order.end() && b->first - a->first <= tolerance; ++b) {
      if (distance(dvec3(positions[a->second]), dvec3(positions[b->second])) <= tolerance) {
        visit(a->second, b->second);
      }
    }
  }
}

void SkinBlend::add(uint32_t joint, double weight) {
  constexpr double negligible = 1e-12;
  if (!(weight > negligible)) return;
  for (auto& [sum, known] : weights_) {
    if (known != joint) continue;
    sum += weight;
    return;
  }
  weights_.emplace_back(weight, joint);
}

void SkinBlend::add(PointView row, const PointFormat& format, double share) {
  for (int i = 0; i < format.influences; ++i) {
    add(static_cast<uint32_t>(row[format.joint(i)]), share * row[format.weight(i)]);
  }
}

double SkinBlend::sum() const {
  double total = 0;
  for (const auto& [weight, joint] : weights_) total += weight;
  return total;
}

void SkinBlend::flush(PointRow row, const PointFormat& format) {
  std::ranges::sort(weights_, [](const auto& a, const auto& b) {
    return a.first != b.first ? a.first > b.first : a.second < b.second;
  });
  weights_.resize(format.influences);
  const double total = sum();
  for (int i = 0; i < format.influences; ++i) {
    row[format.joint(i)] = static_cast<float>(weights_[i].second);
    row[format.weight(i)] = static_cast<float>(weights_[i].first / total);
  }
  weights_.clear();
}

Points reformatted(const Points& points, const PointFormat& format) {
  const PointFormat& old = points.format();
  const size_t targets = std::min(old.targets, format.targets);
  Points result(format, points.size());
  for (size_t i = 0; i < points.size(); ++i) {
    const auto copy = [&](size_t from, size_t to, size_t count) {
      std::copy_n(points[i].begin() + from, count, result[i].begin() + to);
    };
    std::ranges::fill(result[i].subspan(format.color(0), 4 * format.color_sets), 1.0F);
    copy(0, 0, 3 + 3 * targets);
    copy(old.joint(0), format.joint(0), 2 * std::min(old.influences, format.influences));
    copy(old.normal(), format.normal(), 3 + 2 * std::min(old.uv_sets, format.uv_sets));
    copy(old.color(0), format.color(0), 4 * std::min(old.color_sets, format.color_sets));
    if (old.tangents && format.tangents) copy(old.tangent(), format.tangent(), 4);
    if (old.normal_offsets && format.normal_offsets) {
      copy(old.normal_offset(0), format.normal_offset(0), 3 * targets);
    }
  }
  return result;
}

size_t limit_influences(Points& points, int most) {
  PointFormat narrow = points.format();
  if (narrow.influences <= most) return 0;
  narrow.influences = most;
  Points limited = reformatted(points, narrow);
  SkinBlend blend;
  size_t cut = 0;
  for (size_t i = 0; i < points.size(); ++i) {
    if (points[i][points.format().weight(most)] == 0) continue;
    ++cut;
    blend.add(limited[i], narrow);
    blend.flush(limited[i], narrow);
  }
  points = std::move(limited);
  return cut;
}

void transform(Points& points, const mat4& matrix) {
  const PointFormat& format = points.format();
  const glm::mat3 linear(matrix);
  const glm::mat3 for_normals = transpose(inverse(linear));
  const float handedness = determinant(linear) < 0 ? -1 : 1;
  for (size_t i = 0; i < points.size(); ++i) {
    const PointRow row = points[i];
    store(row, 0, vec3(matrix * vec4(load(row, 0), 1)));
    const vec3 normal = for_normals * load(row, format.normal());
    const float shrink = length(normal) > 0 ? 1 / length(normal) : 0;
    store(row, format.normal(), normal * shrink);
    for (int target = 0; target < format.targets; ++target) {
      store(row, PointFormat::offset(target), linear * load(row, PointFormat::offset(target)));
      if (!format.normal_offsets) continue;
      const size_t at = format.normal_offset(target);
      store(row, at, for_normals * load(row, at) * shrink);
    }
    if (format.tangents) {
      store(row, format.tangent(), unit_or(linear * load(row, format.tangent()), vec3(1, 0, 0)));
      row[format.tangent() + 3] *= handedness;
    }
  }
  // -0 and 0 are one place, and welding goes by bits.
  for (float& value : points.values()) value += 0.0F;
}

}  // namespace kiln::scene
