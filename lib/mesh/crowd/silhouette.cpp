#include "kiln/mesh/crowd/silhouette.hpp"

#include <bit>
#include <cmath>
#include <numbers>

#include "kiln/core/parallel.hpp"

namespace kiln::mesh {
namespace {

constexpr int words = Mask::side / 64;

/// Row n has its first n pixels set.
constexpr auto prefixes = [] {
  std::array<std::array<uint64_t, words>, Mask::side + 1> rows{};
  for (int n = 0; n < Mask::side; ++n) {
    rows[n + 1] = rows[n];
    rows[n + 1][n / 64] |= uint64_t{1} << (n % 64);
  }
  return rows;
}();

/// How many pixels of a row or column lie at or before the coordinate. None if it is no number.
int pixels_to(float coordinate) {
  return static_cast<int>(std::min(float{Mask::side}, std::max(0.0F, coordinate + 1)));
}

/// The pose at a share of all the clips' time. Each clip is padded, so that short ones count too.
Pose pose_along(const Scene& model, double share) {
  if (model.clips.empty()) return rest_pose(model);
  double total = 0;
  for (const Clip& clip : model.clips) total += clip.duration();
  const auto count = static_cast<double>(model.clips.size());
  const double padding = total > 0 ? total / count / 2 : 1;
  double time = share * (total + count * padding);
  for (const Clip& clip : model.clips) {
    const double length = clip.duration() + padding;
    if (time <= length) return pose_at(model, clip, time / length * clip.duration());
    time -= length;
  }
  return rest_pose(model);
}

/// `index` runs along Roberts's R2 sequence, any stretch of which is evenly spread.
Sight look_at(std::span<const vec3> positions, std::span<const Triangle> triangles, double index,
              bool backs) {
  constexpr float span = 128;  // Pixels. The rest is room for a stand-in that is too large.
  constexpr size_t rim_points = 64;
  const double azimuth = 2 * std::numbers::pi * glm::fract(index * 0.7548776662466927);
  const double elevation = 1.2 * std::pow(glm::fract(index * 0.5698402909980532), 3);
  const vec3 to_eye(std::sin(azimuth) * std::cos(elevation), std::sin(elevation),
                    std::cos(azimuth) * std::cos(elevation));
  Sight sight{.right = vec3(std::cos(azimuth), 0, -std::sin(azimuth))};
  sight.up = cross(to_eye, sight.right);
  Box box;
  for (const vec3 at : positions) box.add({dot(at, sight.right), dot(at, sight.up), 0});
  sight.center = sight.right * box.center().x + sight.up * box.center().y;
  sight.zoom = span / std::max(box.high.x - box.low.x, box.high.y - box.low.y);
  if (!std::isnormal(sight.zoom)) return sight;
  std::vector<vec2> points;
  sight.project(positions, points);
  sight.mask.draw(points, triangles, backs);
  sight.area = static_cast<float>(sight.mask.area());
  sight.pieces = sight.mask.grown(1).pieces();
  const std::vector<vec2> rim = sight.mask.rim();
  sight.rim.resize(std::min(rim_points, rim.size()));
  for (size_t i = 0; i < sight.rim.size(); ++i)
    sight.rim[i] = rim[(2 * i + 1) * rim.size() / (2 * sight.rim.size())];
  return sight;
}

}  // namespace

void Mask::fill(vec2 a, vec2 b, vec2 c) {
  if (b.y < a.y) std::swap(a, b);
  if (c.y < b.y) std::swap(b, c);
  if (b.y < a.y) std::swap(a, b);
  const float long_slope = (c.x - a.x) / (c.y - a.y);
  for (const auto& [from, to] : {std::pair(a, b), std::pair(b, c)}) {
    const float slope = (to.x - from.x) / (to.y - from.y);
    for (int y = pixels_to(from.y), end = pixels_to(to.y); y < end; ++y) {
      const auto height = static_cast<float>(y);
      const Row& one = prefixes[pixels_to(a.x + (height - a.y) * long_slope)];
      const Row& other = prefixes[pixels_to(from.x + (height - from.y) * slope)];
      for (int word = 0; word < words; ++word) rows_[y][word] |= one[word] ^ other[word];
    }
  }
}

void Mask::draw(std::span<const vec2> points, std::span<const Triangle> triangles, bool backs) {
  // Most faces of a detailed source lie between two rows or two columns.
  std::vector<uint16_t> cells(points.size());
  std::ranges::transform(points, cells.begin(), [](vec2 point) {
    return static_cast<uint16_t>(pixels_to(point.y) << 8 | pixels_to(point.x));
  });
  for (const auto [a, b, c] : triangles) {
    const int crossed = (cells[a] ^ cells[b]) | (cells[a] ^ cells[c]);
    if (crossed >> 8 == 0 || (crossed & 255) == 0) continue;
    const vec2 u = points[b] - points[a];
    const vec2 v = points[c] - points[a];
    if (backs || u.x * v.y > u.y * v.x) fill(points[a], points[b], points[c]);
  }
}

int Mask::overlap(const Mask& other) const {
  int count = 0;
  for (int y = 0; y < side; ++y) {
    for (int word = 0; word < words; ++word) {
      if (const uint64_t both = rows_[y][word] & other.rows_[y][word]; both != 0)
        count += std::popcount(both);
    }
  }
  return count;
}

int Mask::pieces() const {
  struct Run {
    int y;
    int first;
    int end = side;
  };
  std::vector<Run> runs;
  for (int y = 0; y < side; ++y) {
    const Row& row = rows_[y];
    for (int word = 0; word < words; ++word) {
      const uint64_t changes = row[word] ^ (row[word] << 1 | (word > 0 ? row[word - 1] >> 63 : 0));
      for (uint64_t bits = changes; bits != 0; bits &= bits - 1) {
        const int bit = std::countr_zero(bits);
        if ((row[word] >> bit & 1) != 0) {
          runs.push_back({y, 64 * word + bit});
        } else {
          runs.back().end = 64 * word + bit;
        }
      }
    }
  }
  Forest joined(runs.size());
  auto count = static_cast<int>(runs.size());
  for (uint32_t a = 0; a < runs.size(); ++a) {
    for (uint32_t b = a + 1; b < runs.size() && runs[b].y <= runs[a].y + 1; ++b) {
      const bool touch = runs[b].first <= runs[a].end && runs[a].first <= runs[b].end;
      if (!touch || joined.root(a) == joined.root(b)) continue;
      joined.attach(b, a);
      --count;
    }
  }
  return count;
}

Mask Mask::grown(int pixels) const {
  Mask mask = *this;
  // Crosses and squares in turn make an octagon.
  for (int step = 0; step < pixels; ++step) {
    const Mask before = mask;
    for (int y = 1; y + 1 < side; ++y) {
      Row tall;
      for (int word = 0; word < words; ++word)
        tall[word] = before.rows_[y - 1][word] | before.rows_[y][word] | before.rows_[y + 1][word];
      const Row& row = step % 2 == 0 ? before.rows_[y] : tall;
      for (int word = 0; word < words; ++word) {
        mask.rows_[y][word] = tall[word] | row[word] << 1 | row[word] >> 1 |
                              (word > 0 ? row[word - 1] >> 63 : 0) |
                              (word + 1 < words ? row[word + 1] << 63 : 0);
      }
    }
  }
  return mask;
}

std::vector<vec2> Mask::rim() const {
  std::vector<vec2> pixels;
  for (int y = 1; y + 1 < side; ++y) {
    const Row& row = rows_[y];
    for (int word = 0; word < words; ++word) {
      const uint64_t inner = rows_[y - 1][word] & rows_[y + 1][word] &
                             (row[word] << 1 | (word > 0 ? row[word - 1] >> 63 : 0)) &
                             (row[word] >> 1 | (word + 1 < words ? row[word + 1] << 63 : 0));
      for (uint64_t bits = row[word] & ~inner; bits != 0; bits &= bits - 1)
        pixels.emplace_back(64 * word + std::countr_zero(bits), y);
    }
  }
  return pixels;
}

void Sight::project(std::span<const vec3> positions, std::vector<vec2>& points) const {
  points.resize(positions.size());
  std::ranges::transform(positions, points.begin(), [&](vec3 at) {
    return vec2(dot(at - center, right), dot(at - center, up)) * zoom + Mask::side / 2.0F;
  });
}

Album::Album(const Scene& model, const Figure& source, const Plan& plan)
    : backs(plan.backs), sittings(plan.moments) {
  constexpr float least_area = 64;  // Pixels.
  parallel_for(sittings.size(), [&](size_t i) {
    Sitting& sitting = sittings[i];
    const double share = glm::fract(plan.phase + static_cast<double>(i) * std::numbers::phi);
    sitting.moment = source.moment(model, pose_along(model, share));
    const std::vector<vec3> positions = sitting.moment.positions_of(source.mesh.points);
    for (size_t view = 0; view < plan.views; ++view) {
      Sight sight = look_at(positions, source.mesh.primitives[0].triangles,
                            plan.phase + static_cast<double>(i * plan.views + view), backs);
      if (sight.area >= least_area) sitting.sights.push_back(std::move(sight));
    }
  });
  std::erase_if(sittings, [](const Sitting& sitting) { return sitting.sights.empty(); });
}

OutlineMatch Album::match(const Mesh& mesh) const {
  OutlineMatch sum{.iou = 0};
  double count = 0;
  std::vector<vec2> points;
  for (const Sitting& sitting : sittings) {
    const std::vector<vec3> positions = sitting.moment.positions_of(mesh.points);
    for (const Sight& sight : sitting.sights) {
      sight.project(positions, points);
      Mask mask;
      mask.draw(points, mesh.primitives[0].triangles, backs);
      const double area = sight.area;
      const double both = mask.overlap(sight.mask);
      sum.iou += both / (area + mask.area() - both);
      sum.breaks += std::max(0, mask.grown(1).pieces() - sight.pieces);
      sum.lost +=
          1 - mask.grown(static_cast<int>(std::lround(sight.reach()))).overlap(sight.mask) / area;
      ++count;
    }
  }
  return count > 0 ? OutlineMatch{sum.iou / count, sum.lost / count, sum.breaks / count}
                   : OutlineMatch();
}

}  // namespace kiln::mesh
