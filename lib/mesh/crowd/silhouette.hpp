#pragma once

#include "kiln/mesh/crowd/figure.hpp"

namespace kiln::mesh {

/// A square picture of one bit a pixel. Pixels have their centres at whole coordinates.
class Mask {
 public:
  static constexpr int side = 192;

  /// Without `backs`, faces that run clockwise are left out.
  void draw(std::span<const vec2> points, std::span<const Triangle> triangles, bool backs);

  /// At the nearest pixel. Nothing lies beyond the picture.
  bool covers(vec2 point) const {
    point += 0.5F;
    const bool is_inside = point.x >= 0 && point.y >= 0 && point.x < side && point.y < side;
    if (!is_inside) return false;
    const glm::uvec2 pixel(point);
    return ((rows_[pixel.y][pixel.x / 64] >> (pixel.x % 64)) & 1) != 0;
  }

  int area() const { return overlap(*this); }
  int overlap(const Mask& other) const;
  /// How many separate pieces it has. Pixels that touch at a corner hang together.
  int pieces() const;
  /// With all that lies within about that many pixels of it.
  Mask grown(int pixels) const;
  /// The pixels at which a row or a column enters or leaves it.
  std::vector<vec2> rim() const;

 private:
  using Row = std::array<uint64_t, side / 64>;

  void fill(vec2 a, vec2 b, vec2 c);

  std::array<Row, side> rows_{};
};

/// The source's silhouette from one direction, without perspective.
struct Sight {
  vec3 right{1, 0, 0};
  vec3 up{0, 1, 0};
  vec3 center{0};
  float zoom = 1;  ///< Pixels to a unit.
  Mask mask;
  float area = 0;  ///< In pixels.
  int pieces = 0;
  std::vector<vec2> rim;  ///< Some of the mask's.

  void project(std::span<const vec3> positions, std::vector<vec2>& points) const;
  /// What lies more pixels than this from a stand-in is lost: about 4% of a person's height.
  float reach() const { return 0.1F * std::sqrt(area); }
};

struct Sitting {
  Moment moment;
  std::vector<Sight> sights;
};

/// How well a mesh keeps the source's outline, as means over an album's pictures.
struct OutlineMatch {
  double iou = 1;     ///< The silhouettes' intersection over their union.
  double lost = 0;    ///< The share of the source's that is out of the mesh's reach.
  double breaks = 0;  ///< How many more pieces the mesh's silhouette has.
};

/// Silhouettes of a figure, spread evenly over the time of its clips and the directions from which
/// a crowd is seen: all round, and mostly from near the ground.
struct Album {
  struct Plan {
    size_t moments = 1;
    size_t views = 1;   ///< Of each moment.
    bool backs = true;  ///< Whether the backs of faces are drawn.
    double phase = 0;   ///< From 0 to 1. Albums that differ in it have no picture in common.
  };

  Album(const Scene& model, const Figure& source, const Plan& plan);

  /// `mesh` has the source's joints and targets.
  OutlineMatch match(const Mesh& mesh) const;

  bool backs;
  /// Neighbours are far apart in time. Moments at which next to nothing shows are left out.
  std::vector<Sitting> sittings;
};

}  // namespace kiln::mesh
