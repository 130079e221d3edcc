#pragma once

#include <functional>
#include <span>
#include <vector>

#include "kiln/scene/geometry.hpp"

// A vertex is a position with its morph offsets and skin weights. A point is a vertex with one set
// of corner attributes, so a vertex on a seam has several. Each point is one row of floats.
namespace kiln::scene {

using PointRow = std::span<float>;
using PointView = std::span<const float>;

/// Of UVs, and of colours.
inline constexpr int most_attribute_sets = 8;

/// What a row holds, and where. It starts with the position.
struct PointFormat {
  int targets = 0;
  int influences = 0;  ///< Pairs of joint and weight, the strongest first; spare ones are zero.
  int uv_sets = 0;
  int color_sets = 0;
  bool tangents = false;
  bool normal_offsets = false;

  static size_t offset(int target) { return 3 + 3 * target; }
  size_t joint(int influence) const { return offset(targets) + 2 * influence; }
  size_t weight(int influence) const { return joint(influence) + 1; }
  size_t vertex_size() const { return joint(influences); }
  size_t normal() const { return vertex_size(); }
  size_t uv(int set) const { return normal() + 3 + 2 * set; }
  size_t color(int set) const { return uv(uv_sets) + 4 * set; }
  size_t tangent() const { return color(color_sets); }
  size_t normal_offset(int target) const { return tangent() + (tangents ? 4 : 0) + 3 * target; }
  size_t size() const { return normal_offset(normal_offsets ? targets : 0); }
};

template <class Vector = vec3>
Vector load(PointView row, size_t at) {
  Vector value;
  for (int i = 0; i < Vector::length(); ++i) value[i] = row[at + i];
  return value;
}

template <class Vector>
void store(PointRow row, size_t at, const Vector& value) {
  for (int i = 0; i < Vector::length(); ++i) row[at + i] = value[i];
}

class Points {
 public:
  Points() : Points(PointFormat()) {}
  /// All zero.
  explicit Points(const PointFormat& format, size_t count = 0)
      : format_(format), stride_(format.size()), values_(stride_ * count) {}

  const PointFormat& format() const { return format_; }
  size_t size() const { return values_.size() / stride_; }
  std::span<float> values() { return values_; }
  std::span<const float> values() const { return values_; }

  PointRow operator[](size_t point) { return {values_.data() + point * stride_, stride_}; }
  PointView operator[](size_t point) const { return {values_.data() + point * stride_, stride_}; }
  vec3 position(size_t point) const { return load((*this)[point], 0); }
  Corners corners(const Triangle& triangle) const {
    return {position(triangle[0]), position(triangle[1]), position(triangle[2])};
  }
  Box bounds() const;

  /// Adds whole rows from elsewhere, and returns the index of the first.
  uint32_t append(PointView rows);

 private:
  PointFormat format_;
  size_t stride_;
  std::vector<float> values_;
};

/// For each point, the first one whose leading `floats` have the same bits: 3 for its position,
/// `vertex_size()` for its vertex.
std::vector<uint32_t> first_equal(const Points& points, size_t floats);

/// Calls `visit(i, j)` for every two positions that are no more than `tolerance` apart.
void for_each_near_pair(std::span<const vec3> positions, float tolerance,
                        const std::function<void(uint32_t, uint32_t)>& visit);

/// Gathers skin weights for one vertex.
class SkinBlend {
 public:
  /// Ignores a weight that is not positive.
  void add(uint32_t joint, double weight);
  void add(PointView row, const PointFormat& format, double share = 1);

  size_t size() const { return weights_.size(); }
  double sum() const;

  /// Stores as many of the strongest as fit, summing to 1, and starts afresh.
  void flush(PointRow row, const PointFormat& format);

 private:
  std::vector<std::pair<double, uint32_t>> weights_;
};

/// The same points with more or less room. What is new is zero, but for colours, which are white.
Points reformatted(const Points& points, const PointFormat& format);

/// Keeps each vertex's `most` strongest joints. Returns how many points had more.
size_t limit_influences(Points& points, int most);

/// Moves positions, and turns directions and offsets with them.
void transform(Points& points, const mat4& matrix);

}  // namespace kiln::scene
