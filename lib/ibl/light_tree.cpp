#include "kiln/ibl/light_tree.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <numbers>

#include "kiln/core/four.hpp"
#include "kiln/core/parallel.hpp"

namespace kiln {
namespace {

using std::numbers::pi;

/// In radians. Few lobes need finer clusters, and those only here and there.
constexpr float leaf_extent = 0.025F;
/// A region larger than this is worth sharing among threads.
constexpr float shared_extent = 0.3F;

/// Less than this counts as black. It is 10^-29 of the brightest texel, and keeps subnormals out.
constexpr float least_flux = 1e-20F;

/// Of an even spread over an interval of length 1.
constexpr double unit_deviation = 0.5 / std::numbers::sqrt3;

/// The mean fourth power of the distance from its middle, over the squared mean square.
constexpr float kurtosis_of_square = 1.4F;

/// The axes of the second moments, which start at index 4.
constexpr std::array<std::array<int, 2>, 6> axis_pairs{
    {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}}};

/// Fills in what follows from the moments, the skew and the fourth power.
void complete_spread(Cluster& cluster) {
  const Moments& moments = cluster.moments;
  std::array<float, 5>& spread = cluster.spread;
  spread[0] = moments[0].w;
  spread[2] = moments[4].w + moments[5].w + moments[6].w;
  if (spread[2] == 0) return;
  // The Cauchy-Schwarz inequality bounds the odd powers. The third matters far less than its bound
  // where light is as even as over a square, and most where it is lopsided or has a stray
  // highlight.
  spread[1] = std::sqrt(spread[0]) * std::sqrt(spread[2]);
  const float bound = std::sqrt(spread[2]) * std::sqrt(spread[4]);
  const float kurtosis = spread[4] / spread[2] * (spread[0] / spread[2]);
  const float unevenness = std::min(0.25F + std::abs(kurtosis - kurtosis_of_square), 1.0F);
  spread[3] = bound * unevenness + 3 * static_cast<float>(glm::length(glm::dvec3(cluster.skew)));
}

Four four_of(const glm::vec3& vector) { return Four{vector.x, vector.y, vector.z, 0}; }
glm::vec3 three_of(Four four) { return {four[0], four[1], four[2]}; }

/// A texel's light, drawn together in its mean direction.
struct Spark {
  Four flux;  ///< Red, green, blue and their sum.
  Four direction;
};

/// `nearby` is any direction among the sparks; offsets from it keep the sums precise. Of the
/// spread, only the fourth power is filled in.
Cluster cluster_of(std::span<const Spark> sparks, Four nearby) {
  Four weighted{};
  Four total{};
  for (const auto& [flux, direction] : sparks) {
    weighted += (direction - nearby) * flux[3];
    total += flux;
  }
  const Four centre = nearby + weighted / total[3];

  std::array<Four, std::tuple_size_v<Moments>> moments{total};
  Four skew{};
  float fourth = 0;
  float furthest = 0;
  for (const auto& [flux, direction] : sparks) {
    const Four offset = direction - centre;
    const std::array<Four, 3> first{flux * offset[0], flux * offset[1], flux * offset[2]};
    for (size_t axis = 0; axis < first.size(); ++axis) moments[1 + axis] += first[axis];
    for (size_t i = 0; i < axis_pairs.size(); ++i) {
      moments[4 + i] += first[axis_pairs[i][0]] * offset[axis_pairs[i][1]];
    }
    const Four squares = offset * offset;
    const float distance_squared = squares[0] + squares[1] + squares[2];
    skew += offset * (flux[3] * distance_squared);
    fourth += flux[3] * distance_squared * distance_squared;
    furthest = std::max(furthest, flux[3] > 0 ? distance_squared : 0);
  }
  return {three_of(centre),
          std::sqrt(furthest),
          {0, 0, 0, 0, fourth},
          {},
          std::bit_cast<Moments>(moments),
          three_of(skew)};
}

/// Spreads each of a cluster's sparks over a rectangle with these standard deviations.
void widen(Cluster& cluster, const glm::vec3& across, const glm::vec3& down) {
  Moments& moments = cluster.moments;
  const float second_power = moments[4].w + moments[5].w + moments[6].w;
  for (size_t i = 0; i < axis_pairs.size(); ++i) {
    const auto [a, b] = axis_pairs[i];
    const float covariance = across[a] * across[b] + down[a] * down[b];
    moments[4 + i] += moments[0] * covariance;
  }
  const float variance = glm::dot(across, across) + glm::dot(down, down);
  cluster.spread[4] += variance * (4 * second_power + kurtosis_of_square * variance * moments[0].w);
  cluster.radius += std::sqrt(3 * variance);
  complete_spread(cluster);
}

void drop_black(std::vector<Cluster>& clusters) {
  std::erase_if(clusters, [](const Cluster& cluster) { return cluster.brightness() == 0; });
}

Cluster merge(std::vector<Cluster> parts) {
  drop_black(parts);
  Cluster whole;
  float brightness = 0;
  for (const Cluster& part : parts) brightness += part.brightness();
  for (const Cluster& part : parts) whole.centre += part.centre * (part.brightness() / brightness);
  for (const Cluster& part : parts) {
    const glm::vec3 offset = part.centre - whole.centre;
    const Moments moved = shifted(part.moments, offset);
    for (size_t i = 0; i < moved.size(); ++i) whole.moments[i] += moved[i];
    whole.radius = std::max(whole.radius, glm::length(offset) + part.radius);
    const float squared = glm::dot(offset, offset);
    whole.skew += part.skew + 2.0F * (glm::mat3(second_moments(part.moments, 3)) * offset) +
                  offset * (part.spread[2] + squared * part.brightness());
    // Exact for a part that is round.
    whole.spread[4] +=
        part.spread[4] + squared * (4 * part.spread[2] + squared * part.brightness());
  }
  complete_spread(whole);
  whole.parts = std::move(parts);
  return whole;
}

/// Between texels as long as there are several.
float halfway(float from, float to) {
  return to - from > 1 ? std::floor((from + to) / 2) : (from + to) / 2;
}

}  // namespace

Moments shifted(const Moments& moments, const glm::vec3& offset) {
  Moments moved = moments;
  for (int axis = 0; axis < 3; ++axis) moved[1 + axis] += moments[0] * offset[axis];
  for (size_t i = 0; i < axis_pairs.size(); ++i) {
    const auto [a, b] = axis_pairs[i];
    moved[4 + i] += moved[1 + a] * offset[b] + moments[1 + b] * offset[a];
  }
  return moved;
}

glm::dmat3 second_moments(const Moments& moments, int channel) {
  const auto at = [&](size_t index) { return moments[index][channel]; };
  return {{at(4), at(7), at(8)}, {at(7), at(5), at(9)}, {at(8), at(9), at(6)}};
}

/// Where a column and a row cross: its mean direction, and its standard deviation along each.
struct LightTree::Patch {
  glm::vec3 centre;
  glm::vec3 across;
  glm::vec3 down;
  float solid_angle;
};

LightTree::Band LightTree::column_between(double left, double right) const {
  const double middle = (left + right) / source_.grid.width - 1;
  const double length = 2 * (right - left) / source_.grid.width;
  if (source_.grid.is_cube()) {
    return {{middle, 0}, static_cast<float>(length * unit_deviation), static_cast<float>(length)};
  }
  const double angle = length * pi;
  return {
      glm::dvec2(std::cos(middle * pi), std::sin(middle * pi)) * std::sin(angle / 2) * 2.0 / angle,
      static_cast<float>(angle * unit_deviation), static_cast<float>(angle)};
}

LightTree::Band LightTree::row_between(double top, double bottom) const {
  if (source_.grid.is_cube()) return column_between(top, bottom);
  const double middle = (top + bottom) / 2 * pi / source_.grid.height;
  const double angle = (bottom - top) * pi / source_.grid.height;
  // Solid angle goes with the sine, which leans a row away from its pole.
  const double measure = 2 * std::sin(middle) * std::sin(angle / 2);
  const double lean = angle / std::tan(middle);
  return {{std::cos(middle) * std::cos(angle / 2),
           (angle - std::cos(2 * middle) * std::sin(angle)) / (2 * measure)},
          static_cast<float>(angle * unit_deviation * std::sqrt(1 - lean * lean / 12)),
          static_cast<float>(measure)};
}

inline LightTree::Patch LightTree::patch_at(const Band& column, const Band& row,
                                            const glm::mat3& face_axes) const {
  const float measure = column.measure * row.measure;
  if (!source_.grid.is_cube()) {
    const glm::vec3 outward(column.mean.x, 0, column.mean.y);
    const glm::vec3 up(0, 1, 0);
    return {outward * row.mean.y + up * row.mean.x,
            glm::vec3(-outward.z, 0, outward.x) * (row.mean.y * column.deviation),
            (outward * row.mean.x - up * row.mean.y) * row.deviation, measure};
  }
  const glm::vec3 on_face(column.mean.x, row.mean.x, 1);
  const float nearness = 1 / glm::length(on_face);
  const glm::vec3 centre = face_axes * on_face * nearness;
  const auto tangent = [&](int axis, float deviation) {
    return (face_axes[axis] - centre * (on_face[axis] * nearness)) * (nearness * deviation);
  };
  const glm::vec3 across = tangent(0, column.deviation);
  const glm::vec3 down = tangent(1, row.deviation);
  return {centre * (1 - (glm::dot(across, across) + glm::dot(down, down)) / 2), across, down,
          measure * nearness * nearness * nearness};
}

glm::vec2 LightTree::extent_of(const Region& region) const {
  const auto texel = static_cast<float>(source_.grid.texel_angle());
  glm::vec2 extent = glm::vec2(region.right - region.left, region.bottom - region.top) * texel;
  if (!source_.grid.is_cube()) {
    const float widest = std::clamp(0.5F * source_.grid.height, region.top, region.bottom);
    // A leaf must not curl around the pole, however small it is.
    const bool curls = extent.x > 0.2F;
    extent.x = std::max(extent.x * std::sin(widest * texel), curls ? 2 * leaf_extent : 0);
  }
  return extent;
}

struct LightTree::Parts {
  size_t count;
  std::array<Region, 4> regions;
};

/// Halves each side that is not much the shorter, so that regions stay about square.
LightTree::Parts LightTree::parts_of(const Region& region, const glm::vec2& extent) {
  const auto& [face, left, top, right, bottom] = region;
  const float x = halfway(left, right);
  const float y = halfway(top, bottom);
  if (extent.y < 0.6F * extent.x) {
    return {2, {{{face, left, top, x, bottom}, {face, x, top, right, bottom}}}};
  }
  if (extent.x < 0.6F * extent.y) {
    return {2, {{{face, left, top, right, y}, {face, left, y, right, bottom}}}};
  }
  return {4,
          {{{face, left, top, x, y},
            {face, x, top, right, y},
            {face, left, y, x, bottom},
            {face, x, y, right, bottom}}}};
}

Cluster LightTree::gather(const Region& region) const {
  const auto left = static_cast<int>(region.left);
  const auto top = static_cast<int>(region.top);
  const auto width = static_cast<size_t>(region.right - region.left);
  const auto height = static_cast<size_t>(region.bottom - region.top);
  const Band part_column = width > 0 ? Band{} : column_between(region.left, region.right);
  const Band part_row = height > 0 ? Band{} : row_between(region.top, region.bottom);
  const auto columns = width > 0 ? std::span(&columns_[left], width) : std::span(&part_column, 1);
  const auto rows = height > 0 ? std::span(&rows_[top], height) : std::span(&part_row, 1);
  const bool is_cube = source_.grid.is_cube();
  const glm::mat3 face_axes = is_cube ? glm::mat3(cube_face_axes(region.face)) : glm::mat3(1);
  const float scale = 1 / unit_;

  // Most regions have a few texels, and an allocation would cost as much as they do.
  std::array<Spark, 64> few;
  const size_t count = columns.size() * rows.size();
  std::vector<Spark> many(count > few.size() ? count : 0);
  const std::span sparks(many.empty() ? few.data() : many.data(), count);

  // The patches of a region are so alike that the strongest can stand for the shape of all.
  size_t strongest = 0;
  float most = 0;
  size_t index = 0;
  for (int y = 0; y < std::ssize(rows); ++y) {
    const glm::vec3* texel = &source_[{region.face, left, top + y}];
    __builtin_prefetch(texel + 12);  // For the regions to the right, which come soon.
    for (const Band& column : columns) {
      const Patch patch = patch_at(column, rows[y], face_axes);
      const glm::vec3 flux = *texel++ * scale * patch.solid_angle;
      const float brightness = flux.r + flux.g + flux.b;
      strongest = brightness > most ? index : strongest;
      most = std::max(most, brightness);
      sparks[index++] = {Four{flux.r, flux.g, flux.b, brightness}, four_of(patch.centre)};
    }
  }
  if (most < least_flux) return {};
  const Patch shape =
      patch_at(columns[strongest % columns.size()], rows[strongest / columns.size()], face_axes);
  Cluster cluster = cluster_of(sparks, sparks[strongest].direction);
  widen(cluster, shape.across, shape.down);
  cluster.region = region;
  return cluster;
}

Cluster LightTree::build(const Region& region) const {
  const glm::vec2 extent = extent_of(region);
  const float longer = std::max(extent.x, extent.y);
  if (longer <= leaf_extent) return gather(region);
  const Parts cut = parts_of(region, extent);
  std::vector<Cluster> parts;
  if (longer > shared_extent) {
    parts.resize(cut.count);
    parallel_for(cut.count, [&](size_t i) { parts[i] = build(cut.regions[i]); });
  } else {
    parts.reserve(cut.count);
    for (size_t i = 0; i < cut.count; ++i) parts.push_back(build(cut.regions[i]));
  }
  return merge(std::move(parts));
}

LightTree::LightTree(const Environment& source) : source_(source) {
  const SphereGrid& grid = source.grid;
  Four darkest = four_of(source[{}]);
  Four brightest = darkest;
  for (const Image& face : source.faces) {
    for (const glm::vec3& texel : std::span(face.row<glm::vec3>(0), face.texel_count())) {
      const Four color = four_of(texel);
      darkest = lesser(color, darkest);
      brightest = greater(color, brightest);
    }
  }
  darkest_ = three_of(darkest);
  brightest_ = three_of(brightest);
  // The brightest texel counts about 2^30: far from overflow, and further from underflow.
  const float peak = std::max({brightest_.r, brightest_.g, brightest_.b, 0x1p-90F});
  unit_ = std::ldexp(1.0F, std::ilogb(peak) - 30);

  for (int x = 0; x < grid.width; ++x) columns_.push_back(column_between(x, x + 1));
  for (int y = 0; y < grid.height; ++y) rows_.push_back(row_between(y, y + 1));
  for (int face = 0; face < grid.face_count(); ++face) {
    roots_.push_back(
        build({face, 0, 0, static_cast<float>(grid.width), static_cast<float>(grid.height)}));
  }
  drop_black(roots_);
}

std::vector<Cluster> LightTree::split(const Cluster& leaf) const {
  std::vector<Cluster> parts;
  const Parts cut = parts_of(leaf.region, extent_of(leaf.region));
  parts.reserve(cut.count);
  for (size_t i = 0; i < cut.count; ++i) parts.push_back(gather(cut.regions[i]));
  drop_black(parts);
  return parts;
}

}  // namespace kiln
