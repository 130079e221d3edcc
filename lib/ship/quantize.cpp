#include "kiln/ship/quantize.hpp"

#include <set>

#include "kiln/scene/rounding.hpp"

namespace kiln::ship {
namespace {

using namespace scene;

/// To multiples of 1 / `unit` that sum to 1: all are rounded down, and those that lose most get
/// what is left. The joints' numbers play no part, since two sides of a junction may differ in
/// them.
void round_weights(PointView from, PointRow to, const PointFormat& format, double unit) {
  const auto exact = [&](int i) { return from[format.weight(i)] * unit; };
  auto left = static_cast<int>(unit);
  for (int i = 0; i < format.influences; ++i) {
    to[format.weight(i)] = static_cast<float>(std::floor(exact(i)));
    left -= static_cast<int>(to[format.weight(i)]);
  }
  // The source's sum may be a little off, either way.
  for (; left > 0; --left) {
    const auto loss = [&](int i) { return exact(i) - to[format.weight(i)]; };
    int most = 0;
    for (int i = 1; i < format.influences; ++i) {
      if (loss(i) > loss(most)) most = i;
    }
    ++to[format.weight(most)];
  }
  to[format.weight(0)] += static_cast<float>(left);
  for (int i = 0; i < format.influences; ++i) {
    to[format.joint(i)] = to[format.weight(i)] > 0 ? from[format.joint(i)] : 0;
    to[format.weight(i)] /= static_cast<float>(unit);
  }
}

std::vector<bool> points_at(const Points& points, std::span<const vec3> positions) {
  std::set<std::array<float, 3>> wanted;
  for (const vec3 position : positions) wanted.insert({position.x, position.y, position.z});
  std::vector<bool> found(points.size());
  for (size_t i = 0; i < found.size() && !wanted.empty(); ++i) {
    found[i] = wanted.contains({points[i][0], points[i][1], points[i][2]});
  }
  return found;
}

/// Squared, in the pose that makes most of it.
float skinned_shift(PointView before, PointView after, const PointFormat& format,
                    std::span<const SkinMatrices> poses) {
  float largest = 0;
  for (const SkinMatrices& skin : poses) {
    vec4 shift(0);
    for (int i = 0; i < format.influences && before[format.weight(i)] > 0; ++i) {
      shift += skin[static_cast<size_t>(before[format.joint(i)])] *
               (vec4(load(after, 0), 1) * after[format.weight(i)] -
                vec4(load(before, 0), 1) * before[format.weight(i)]);
    }
    largest = std::max(largest, length2(vec3(shift)));
  }
  return largest;
}

/// With the one morph target at work whose offset has changed most.
float largest_shift(const Points& before, const Points& after, const Rounding& rounding) {
  const PointFormat& format = before.format();
  float largest = 0;
  for (size_t i = 0, count = before.size(); i < count; ++i) {
    const auto shift_at = [&](size_t at) {
      return length2(load(after[i], at) - load(before[i], at));
    };
    const bool is_blended = format.influences > 1 && before[i][format.weight(1)] > 0;
    const float shift = is_blended ? skinned_shift(before[i], after[i], format, rounding.poses)
                                   : shift_at(0) * rounding.scale * rounding.scale;
    float morph = 0;
    for (int target = 0; target < format.targets; ++target) {
      morph = std::max(morph, shift_at(PointFormat::offset(target)));
    }
    largest = std::max(largest, std::sqrt(shift) + std::sqrt(morph) * rounding.scale);
  }
  return largest;
}

}  // namespace

float quantize(Points& points, Grid& grid, const Rounding& rounding) {
  const Points source = points;
  const PointFormat& format = source.format();
  const std::vector<bool> on_junction = points_at(source, rounding.junction_vertices);
  for (size_t i = 0; i < on_junction.size(); ++i) {
    const PointRow row = points[i];
    for (float& value : row.first(format.joint(0))) {
      value = round_to(value, on_junction[i] ? 0 : grid.position);
    }
    for (int k = 0; k < 2 * format.uv_sets; ++k) {
      row[format.uv(0) + k] = round_to(row[format.uv(0) + k], grid.uv[k % 2]);
    }
  }
  if (format.influences == 0) return largest_shift(source, points, rounding);
  const auto round_all_weights = [&](int bits) {
    grid.weight_bits = bits;
    for (size_t i = 0; i < on_junction.size(); ++i) {
      // Any fraction of 255 is one of 65535 too.
      round_weights(source[i], points[i], format, bits == 8 || on_junction[i] ? 255 : 65535);
    }
    return largest_shift(source, points, rounding);
  };
  const float shift = round_all_weights(8);
  return shift <= rounding.weight_tolerance ? shift : round_all_weights(16);
}

float quantize_instances(Node& node, const Grid& grid, float radius) {
  float smallest = std::numeric_limits<float>::infinity();
  float largest = 0;
  for (const Transform& instance : node.instances) {
    const float size = std::max(
        {std::abs(instance.scale.x), std::abs(instance.scale.y), std::abs(instance.scale.z)});
    if (size > 0) smallest = std::min(smallest, size);
    largest = std::max(largest, size);
  }
  if (largest == 0) return 0;
  const float step = step_below(grid.position * smallest);
  const float scale_step = step_below(step / radius);
  for (Transform& instance : node.instances) {
    for (int axis = 0; axis < 3; ++axis) {
      instance.translation[axis] = round_to(instance.translation[axis], step);
      // An axis that is all but flat must not become flat.
      if (const float scale = round_to(instance.scale[axis], scale_step); scale != 0) {
        instance.scale[axis] = scale;
      }
    }
  }
  return step + radius * (scale_step / 2 + 2 * instance_rotation_step * largest);
}

}  // namespace kiln::ship
