#include "kiln/lightmap/vertex_light.hpp"

#include <cmath>
#include <map>
#include <unordered_map>

#include "kiln/scene/points.hpp"

namespace kiln::lightmap {
namespace {

using glm::vec2;
using glm::vec3;

// Viewers interpolate linear light, which is about the square of a display value. So a vertex holds
// that square while it is worked on.
vec3 squared(vec3 light) { return light * light; }

vec2 sides_of(const Image& page) { return {page.width(), page.height()}; }

/// Bilinear, in luxels from the page's corner.
vec3 sample(const Image& page, vec2 luxel) {
  const vec2 at = clamp(luxel - 0.5F, vec2(0), sides_of(page) - 1.0F);
  const glm::ivec2 low = at;
  const glm::ivec2 high = min(low + 1, glm::ivec2(sides_of(page)) - 1);
  const vec2 share = at - vec2(low);
  const auto row = [&](int y) {
    return mix(*page.texel<vec3>(low.x, y), *page.texel<vec3>(high.x, y), share.x);
  };
  return mix(row(low.y), row(high.y), share.y);
}

float longest_side(const std::array<vec2, 3>& at) {
  return std::max({distance(at[0], at[1]), distance(at[1], at[2]), distance(at[2], at[0])});
}

/// Calls `visit(shares, light, luxels)` for points that are spread evenly over the triangle, about
/// one to a luxel, each with the area that it stands for.
void for_each_sample(const SurfaceToCut& lit, const Triangle& triangle, const auto& visit) {
  std::array<vec2, 3> at{};
  for (int i = 0; i < 3; ++i)
    at[i] = lit.surface->vertices[triangle[i]].lightmap * sides_of(*lit.light);
  const vec2 u = at[1] - at[0];
  const vec2 v = at[2] - at[0];
  const float area = std::abs(u.x * v.y - u.y * v.x) / 2;
  const int rows = static_cast<int>(std::clamp(longest_side(at) * 0.7F, 2.0F, 24.0F));
  const float each = 2 * area / static_cast<float>(rows * (rows + 1));
  for (int i = 0; i < rows; ++i) {
    for (int k = 0; i + k < rows; ++k) {
      const vec2 share = (vec2(i, k) + 0.5F) / (static_cast<float>(rows) + 0.5F);
      visit(vec3(1 - share.x - share.y, share),
            sample(*lit.light, at[0] + u * share.x + v * share.y), each);
    }
  }
}

vec3 interpolated(const Surface& surface, const Triangle& triangle, vec3 shares) {
  vec3 light(0);
  for (int i = 0; i < 3; ++i) light += surface.vertices[triangle[i]].light * shares[i];
  return light;
}

Vertex midpoint(const Vertex& a, const Vertex& b) {
  Vertex middle = a;
  middle.position = (a.position + b.position) / 2.0F;
  middle.normal = scene::unit_or(a.normal + b.normal, a.normal);
  middle.texture = (a.texture + b.texture) / 2.0F;
  middle.lightmap = (a.lightmap + b.lightmap) / 2.0F;
  middle.light = (a.light + b.light) / 2.0F;
  middle.alpha = (a.alpha + b.alpha) / 2;
  return middle;
}

/// Halves the longest edge of whichever triangle errs most.
class Cutter {
 public:
  Cutter(std::span<const SurfaceToCut> surfaces, const CutSettings& settings)
      : surfaces_(surfaces), settings_(settings), places_(surfaces.size()) {
    scene::Points positions;
    std::vector<float> row(positions.format().size());
    for (const SurfaceToCut& each : surfaces) {
      for (Vertex& vertex : each.surface->vertices) {
        vertex.position += 0.0F;
        scene::store(row, 0, vertex.position);
        positions.append(row);
        if (each.light != nullptr) light_up(each, vertex);
      }
    }
    const std::vector<uint32_t> firsts = first_equal(positions, 3);
    place_count_ = firsts.size();
    auto next = firsts.begin();
    for (uint32_t index = 0; index < surfaces.size(); ++index) {
      const Surface& surface = *surfaces[index].surface;
      places_[index].assign(next, next + std::ssize(surface.vertices));
      next += std::ssize(surface.vertices);
      for (uint32_t triangle = 0; triangle < surface.triangles.size(); ++triangle) {
        enter({index, triangle}, {0, 1, 2});
        ++triangle_count_;
      }
    }
  }

  /// Returns, for each vertex of each surface, a number that is the same at the same place.
  std::vector<std::vector<uint32_t>> cut() && {
    while (!queue_.empty() && triangle_count_ < settings_.most_triangles) {
      std::vector<Candidate>& worst_ones = queue_.rbegin()->second;
      const Candidate worst = worst_ones.back();
      worst_ones.pop_back();
      if (worst_ones.empty()) queue_.erase(std::prev(queue_.end()));
      if (corners_of(worst.piece) == worst.corners) halve(worst.piece);
    }
    return std::move(places_);
  }

 private:
  struct Piece {
    uint32_t surface;
    uint32_t triangle;
    auto operator<=>(const Piece&) const = default;
  };
  struct Candidate {
    Piece piece;
    Triangle corners;  ///< As they were: it may since have been cut for a neighbour.
  };

  static void light_up(const SurfaceToCut& lit, Vertex& vertex) {
    vertex.light = squared(sample(*lit.light, vertex.lightmap * sides_of(*lit.light)));
  }

  Triangle& corners_of(Piece piece) const {
    return surfaces_[piece.surface].surface->triangles[piece.triangle];
  }

  uint64_t edge_of(Piece piece, int side) const {
    const Triangle& corners = corners_of(piece);
    const auto [a, b] = std::minmax(places_[piece.surface][corners[side]],
                                    places_[piece.surface][corners[(side + 1) % 3]]);
    return uint64_t{a} << 32U | b;
  }

  /// Notes those of its sides that are new to it, and whether it needs cutting.
  void enter(Piece piece, std::initializer_list<int> sides) {
    for (const int side : sides) edges_.emplace(edge_of(piece, side), piece);
    const SurfaceToCut& lit = surfaces_[piece.surface];
    if (lit.light == nullptr) return;
    const Triangle& corners = corners_of(piece);
    float error = 0;
    float area = 0;
    for_each_sample(lit, corners, [&](vec3 shares, vec3 light, float luxels) {
      const vec3 miss = sqrt(interpolated(*lit.surface, corners, shares)) - light;
      error += dot(miss, miss) / 3 * luxels;
      area += luxels;
    });
    error *= lit.brightness * lit.brightness;
    constexpr float least_area = 0.4F;
    if (error > settings_.tolerance && area > least_area)
      queue_[std::ilogb(error) / 3].push_back({piece, corners});
  }

  void halve(Piece worst) {
    const std::vector<Vertex>& vertices = surfaces_[worst.surface].surface->vertices;
    const auto length_of = [&, corners = corners_of(worst)](int side) {
      return distance(vertices[corners[side]].position, vertices[corners[(side + 1) % 3]].position);
    };
    const uint64_t edge = edge_of(worst, std::ranges::max({0, 1, 2}, {}, length_of));
    // Entries stay behind when a triangle loses a side, so each is checked.
    const auto [first, last] = edges_.equal_range(edge);
    std::vector<Piece> pieces;
    for (auto entry = first; entry != last; ++entry) pieces.push_back(entry->second);
    edges_.erase(first, last);
    std::ranges::sort(pieces);
    middles_.clear();
    for (const Piece piece : pieces) {
      for (int side = 0; side < 3; ++side) {
        if (edge_of(piece, side) == edge) split(piece, side);
      }
    }
    ++place_count_;
  }

  void split(Piece piece, int side) {
    const SurfaceToCut& lit = surfaces_[piece.surface];
    Surface& surface = *lit.surface;
    Triangle corners = corners_of(piece);
    std::ranges::rotate(corners, corners.begin() + side);
    const auto [a, b, apex] = corners;
    const auto [middle, is_new] = middles_.try_emplace(
        {piece.surface, std::min(a, b), std::max(a, b)}, surface.vertices.size());
    if (is_new) {
      surface.vertices.push_back(midpoint(surface.vertices[a], surface.vertices[b]));
      if (lit.light != nullptr) light_up(lit, surface.vertices.back());
      places_[piece.surface].push_back(place_count_);
    }
    corners_of(piece) = {a, middle->second, apex};
    enter(piece, {0, 1});
    surface.triangles.push_back({middle->second, b, apex});
    enter({piece.surface, static_cast<uint32_t>(surface.triangles.size() - 1)}, {0, 1, 2});
    ++triangle_count_;
  }

  std::span<const SurfaceToCut> surfaces_;
  CutSettings settings_;
  std::vector<std::vector<uint32_t>> places_;
  uint32_t place_count_ = 0;
  size_t triangle_count_ = 0;
  std::unordered_multimap<uint64_t, Piece> edges_;
  /// By the rough size of their error. A finer order would jump all over the map, and the caches.
  std::map<int, std::vector<Candidate>> queue_;
  std::map<std::array<uint32_t, 3>, uint32_t> middles_;  ///< Of the edge at hand, in each surface.
};

/// The light of all corners that must agree.
struct Unknown {
  vec3 light;
  vec3 residual{0};
  vec3 weight{1e-9F};
};

void add_residuals(const SurfaceToCut& lit, std::span<const uint32_t> unknowns,
                   std::span<Unknown> all) {
  for (const Triangle& triangle : lit.surface->triangles) {
    for_each_sample(lit, triangle, [&](vec3 shares, vec3 light, float luxels) {
      const vec3 found = interpolated(*lit.surface, triangle, shares);
      // The same error in the square shows more in the dark.
      const vec3 weight = luxels / squared(light + sqrt(found) + 0.2F);
      for (int i = 0; i < 3; ++i) {
        Unknown& unknown = all[unknowns[triangle[i]]];
        unknown.residual += (squared(light) - found) * weight * shares[i];
        unknown.weight += weight * shares[i];
      }
    });
  }
}

/// A corner's own luxel may be unlike all round it, as under a wall. So the corners are moved
/// towards the least squares. Those of one place and direction share their light, or seams would
/// show.
void fit_corners(std::span<const SurfaceToCut> surfaces,
                 std::vector<std::vector<uint32_t>> unknowns) {
  constexpr int rounds = 3;
  std::vector<Unknown> all;
  std::unordered_map<uint64_t, uint32_t> known;
  for (size_t s = 0; s < surfaces.size(); ++s) {
    for (size_t i = 0; surfaces[s].light != nullptr && i < unknowns[s].size(); ++i) {
      const Vertex& vertex = surfaces[s].surface->vertices[i];
      uint64_t key = unknowns[s][i];
      for (int axis = 0; axis < 3; ++axis)
        key = key << 8U | std::lrint(vertex.normal[axis] * 4 + 8);
      const auto [entry, is_new] = known.try_emplace(key, all.size());
      if (is_new) all.push_back({vertex.light});
      unknowns[s][i] = entry->second;
    }
  }
  for (int round = 0; round <= rounds; ++round) {
    for (size_t s = 0; s < surfaces.size(); ++s) {
      if (surfaces[s].light == nullptr) continue;
      Surface& surface = *surfaces[s].surface;
      for (size_t i = 0; i < surface.vertices.size(); ++i) {
        const vec3 light = all[unknowns[s][i]].light;
        surface.vertices[i].light = round < rounds ? light : sqrt(light);
      }
      if (round == rounds) continue;
      add_residuals(surfaces[s], unknowns[s], all);
    }
    for (Unknown& each : all) each = {max(each.light + each.residual / each.weight, 0.0F)};
  }
}

}  // namespace

void cut_for_light(std::span<const SurfaceToCut> surfaces, const CutSettings& settings) {
  fit_corners(surfaces, Cutter(surfaces, settings).cut());
}

}  // namespace kiln::lightmap
