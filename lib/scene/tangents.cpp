#include "kiln/scene/tangents.hpp"

#include <cmath>

// Corner c is of triangle c / 3, and also stands for the edge that leaves it.
namespace kiln::scene {
namespace {

uint32_t next(uint32_t corner) { return corner % 3 == 2 ? corner - 2 : corner + 1; }
uint32_t previous(uint32_t corner) { return next(next(corner)); }

/// The direction of `vector` in the plane across the unit `normal`, or zero.
dvec3 across(dvec3 normal, dvec3 vector) {
  const dvec3 flat = vector - normal * dot(normal, vector);
  constexpr double rounding = 1e-24;
  return length2(flat) > rounding * length2(vector) ? normalize(flat) : dvec3(0);
}

/// Where the UVs give no direction.
vec4 any_tangent(vec3 normal) {
  const dvec3 unit = unit_or(dvec3(normal), dvec3(0));
  return {across(unit, std::abs(unit.x) < 0.9 ? dvec3(1, 0, 0) : dvec3(0, 0, 1)), 1};
}

/// A stable counting sort, by keys below `count`.
void sort_by(std::vector<uint32_t>& items, size_t count, const auto& key) {
  std::vector<uint32_t> starts(count + 1);
  for (const uint32_t item : items) ++starts[key(item) + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<uint32_t> sorted(items.size());
  for (const uint32_t item : items) sorted[starts[key(item)]++] = item;
  items = std::move(sorted);
}

/// Finds the tangent of each corner of one primitive. Corners share one if they have the same
/// position, normal and UV, and their triangles form a fan on which the image is not mirrored.
class TangentSolver {
 public:
  TangentSolver(const Points& points, std::span<const Triangle> triangles, int uv_set)
      : corners_(format, 3 * triangles.size()),
        twins_(corners_.size(), none),
        is_in_fan_(corners_.size()),
        tangents_(corners_.size(), vec4(0)) {
    for (uint32_t corner = 0; corner < tangents_.size(); ++corner) {
      const PointView row = points[triangles[corner / 3][corner % 3]];
      // -0 and 0 are one value, and welding goes by bits.
      store(corners_[corner], 0, load(row, 0) + 0.0F);
      store(corners_[corner], format.normal(), load(row, points.format().normal()) + 0.0F);
      store(corners_[corner], format.uv(0), load<vec2>(row, points.format().uv(uv_set)) + 0.0F);
    }
    welded_ = first_equal(corners_, format.size());
    faces_.reserve(triangles.size());
    for (uint32_t first = 0; first < tangents_.size(); first += 3) faces_.push_back(face_at(first));
  }

  std::vector<vec4> solve() && {
    pair_edges();
    for (uint32_t corner = 0; corner < tangents_.size(); ++corner) {
      if (!is_in_fan_[corner] && faces_[corner / 3].has_direction()) blend(fan_around(corner));
    }
    fill_gaps();
    return std::move(tangents_);
  }

 private:
  static constexpr PointFormat format{.uv_sets = 1};

  struct Face {
    vec3 along_u{0};       ///< Zero if the UVs have no area.
    float handedness = 0;  ///< A face without a direction takes that of the first fan to reach it.
    bool is_degenerate = false;

    bool has_direction() const { return along_u != vec3(0); }
  };

  dvec3 position(uint32_t corner) const { return corners_.position(corner); }
  vec3 normal(uint32_t corner) const { return load(corners_[corner], format.normal()); }
  glm::dvec2 uv(uint32_t corner) const { return load<vec2>(corners_[corner], format.uv(0)); }

  Face face_at(uint32_t first) const {
    const dvec3 a = position(first + 1) - position(first);
    const dvec3 b = position(first + 2) - position(first);
    if (a == dvec3(0) || b == dvec3(0) || a == b) return {.is_degenerate = true};
    const glm::dvec2 s = uv(first + 1) - uv(first);
    const glm::dvec2 t = uv(first + 2) - uv(first);
    const double area = s.x * t.y - s.y * t.x;
    const dvec3 along_u = a * t.y - b * s.y;
    const dvec3 along_v = b * s.x - a * t.x;
    if (area == 0 || along_u == dvec3(0) || along_v == dvec3(0)) return {};
    // V points down, so an image that is not mirrored has a negative area.
    return {normalize(along_u / area), area < 0 ? 1.0F : -1.0F};
  }

  /// Pairs each edge with one that runs the other way. Where more than two triangles meet, the
  /// earliest ones pair.
  void pair_edges() {
    const auto low = [&](uint32_t edge) { return std::min(welded_[edge], welded_[next(edge)]); };
    const auto high = [&](uint32_t edge) { return std::max(welded_[edge], welded_[next(edge)]); };
    std::vector<uint32_t> edges(twins_.size());
    std::iota(edges.begin(), edges.end(), 0);
    std::erase_if(edges, [&](uint32_t edge) { return faces_[edge / 3].is_degenerate; });
    sort_by(edges, twins_.size(), high);
    sort_by(edges, twins_.size(), low);
    auto waiting = edges.begin();  // The earliest unpaired edge between the same two ends.
    for (auto edge = edges.begin(); edge != edges.end(); ++edge) {
      if (low(*edge) != low(*waiting) || high(*edge) != high(*waiting)) waiting = edge;
      while (twins_[*waiting] != none) ++waiting;
      if (welded_[*edge] == welded_[*waiting]) continue;
      twins_[*edge] = *waiting;
      twins_[*waiting] = *edge;
    }
  }

  /// Claims the corners that can be reached by turning either way from `start`, which comes first.
  std::span<const uint32_t> fan_around(uint32_t start) {
    const float handedness = faces_[start / 3].handedness;
    fan_.clear();
    const auto claim = [&](uint32_t corner) {
      if (is_in_fan_[corner]) return false;
      Face& face = faces_[corner / 3];
      if (face.handedness == -handedness) return false;
      face.handedness = handedness;
      is_in_fan_[corner] = true;
      fan_.push_back(corner);
      return true;
    };
    claim(start);
    uint32_t edge = twins_[start];
    while (edge != none && claim(next(edge))) edge = twins_[next(edge)];
    edge = twins_[previous(start)];
    while (edge != none && claim(edge)) edge = twins_[previous(edge)];
    return fan_;
  }

  /// Each face counts by its angle, so that it does not matter how a polygon was cut.
  void blend(std::span<const uint32_t> fan) {
    const dvec3 up = unit_or(dvec3(normal(fan.front())), dvec3(0));
    const auto own = [&](uint32_t corner) { return across(up, faces_[corner / 3].along_u); };
    dvec3 sum(0);
    for (const uint32_t corner : fan) {
      const double cosine = dot(across(up, position(next(corner)) - position(corner)),
                                across(up, position(previous(corner)) - position(corner)));
      sum += own(corner) * std::acos(std::clamp(cosine, -1.0, 1.0));
    }
    // Around a pole the faces may cancel, and then each keeps its own.
    constexpr double cancelled = 1e-18;
    for (const uint32_t corner : fan) {
      const dvec3 tangent = length2(sum) > cancelled ? normalize(sum) : own(corner);
      if (tangent != dvec3(0)) tangents_[corner] = vec4(tangent, faces_[corner / 3].handedness);
    }
  }

  /// A corner that has no tangent yet takes that of the first equal corner that has one.
  void fill_gaps() {
    std::vector<uint32_t> donors(tangents_.size(), none);
    for (uint32_t corner = 0; corner < donors.size(); ++corner) {
      uint32_t& donor = donors[welded_[corner]];
      if (donor == none && tangents_[corner].w != 0) donor = corner;
    }
    for (uint32_t corner = 0; corner < donors.size(); ++corner) {
      if (tangents_[corner].w != 0) continue;
      const uint32_t donor = donors[welded_[corner]];
      tangents_[corner] = donor == none ? any_tangent(normal(corner)) : tangents_[donor];
    }
  }

  Points corners_;
  std::vector<uint32_t> welded_;  ///< For each corner, the first equal one.
  std::vector<Face> faces_;
  std::vector<uint32_t> twins_;
  std::vector<bool> is_in_fan_;
  std::vector<uint32_t> fan_;
  std::vector<vec4> tangents_;  ///< Zero until found.
};

/// Stores corners' tangents in their points. The first corner to ask gets the point itself.
class PointSplitter {
 public:
  explicit PointSplitter(Points& points)
      : points_(points), copies_(points.format()), is_taken_(points.size()) {}

  void keep(uint32_t point) { is_taken_[point] = true; }

  /// `point` is the corner's index, which `finish` may change.
  void assign(uint32_t& point, vec4 tangent) {
    const size_t at = points_.format().tangent();
    if (!is_taken_[point]) {
      store(points_[point], at, tangent);
      keep(point);
    } else if (load<vec4>(points_[point], at) != tangent) {
      store(copies_[copies_.append(points_[point])], at, tangent);
      movers_.push_back(&point);
    }
  }

  void finish() {
    const std::vector<uint32_t> firsts = first_equal(copies_, copies_.format().size());
    for (uint32_t copy = 0; copy < firsts.size(); ++copy) {
      *movers_[copy] =
          firsts[copy] == copy ? points_.append(copies_[copy]) : *movers_[firsts[copy]];
    }
  }

 private:
  Points& points_;
  Points copies_;
  std::vector<uint32_t*> movers_;  ///< The corner that wants each copy.
  std::vector<bool> is_taken_;
};

void make_room_for_tangents(Mesh& mesh) {
  PointFormat format = mesh.points.format();
  format.tangents = true;
  mesh.points = reformatted(mesh.points, format);
  for (size_t point = 0; point < mesh.points.size(); ++point) {
    const PointRow row = mesh.points[point];
    store(row, format.tangent(), any_tangent(load(row, format.normal())));
  }
  for (Primitive& primitive : mesh.primitives) primitive.attributes.tangents = false;
}

}  // namespace

void make_tangents(Mesh& mesh, std::span<const int> uv_sets) {
  std::vector<size_t> chosen;
  std::vector<size_t> others;
  for (size_t i = 0; i < mesh.primitives.size(); ++i) {
    const int sets = std::min(mesh.points.format().uv_sets, mesh.primitives[i].attributes.uv_sets);
    (uv_sets[i] >= 0 && uv_sets[i] < sets ? chosen : others).push_back(i);
  }
  if (chosen.empty()) return;
  if (!mesh.points.format().tangents) make_room_for_tangents(mesh);

  PointSplitter splitter(mesh.points);
  for (const size_t i : others) {
    if (!mesh.primitives[i].attributes.tangents) continue;
    for (const Triangle& triangle : mesh.primitives[i].triangles) {
      for (const uint32_t point : triangle) splitter.keep(point);
    }
  }
  for (const size_t i : chosen) {
    std::vector<Triangle>& triangles = mesh.primitives[i].triangles;
    const std::vector<vec4> tangents = TangentSolver(mesh.points, triangles, uv_sets[i]).solve();
    for (size_t corner = 0; corner < tangents.size(); ++corner) {
      splitter.assign(triangles[corner / 3][corner % 3], tangents[corner] + 0.0F);
    }
    mesh.primitives[i].attributes.tangents = true;
  }
  splitter.finish();
}

}  // namespace kiln::scene
