#pragma once

#include "kiln/mesh/simplify/quadric.hpp"

namespace kiln::mesh {

/// Carries normals, UVs, colours and tangents through a collapse, after Hoppe, "New Quadric Metric
/// for Simplifying Meshes with Appearance Attributes", 1999. Each face extends an attribute as a
/// linear field. The new point takes the mean of the fields on its side of any seam, and their
/// variance is the error.
///
/// Sides are found for each attribute apart, so that a UV seam puts no crease in the normals and a
/// hard edge tears no texture.
class Attributes {
 public:
  explicit Attributes(Surface& surface);

  /// Adds the error, with the best values already put in, to that of the shape.
  void add_error(const Fan& fan, Quadric& quadric);

  /// Gives the points at both ends their values at `position`, and merges those that share a dying
  /// face. The points of `unmoved`, if that is a vertex, stay as they are.
  void collapse(const Fan& fan, vec3 position, uint32_t unmoved);

 private:
  struct Attribute {
    size_t at = 0;
    size_t size = 0;
    size_t key_at = 0;  ///< Points that are equal in these floats are on one side.
    size_t key_size = 0;
    double reach = 0;        ///< The distance that an error of 1 is as bad as,
    double local_reach = 0;  ///< and the same in lengths of an edge nearby.
    bool is_direction = false;
    int uv_set = -1;
  };
  /// A face's barycentric coordinates 1 and 2, as linear functions of the place.
  struct Frame {
    std::array<dvec3, 2> gradients{};
    glm::dvec2 offsets{0};
    double share = 0;  ///< The say that the face has in the attribute at hand.
  };
  struct End {
    uint32_t point;
    uint32_t vertex;
  };

  void survey(const Fan& fan);
  uint32_t end_of(const Face& face, int corner);
  void find_sides(const Attribute* attribute);
  void weigh_blades(const Fan& fan, const Attribute& attribute);
  void add_variance(const Fan& fan, uint32_t side, size_t at, double weight, Quadric& quadric);
  void solve(const Fan& fan, uint32_t side, const Attribute& attribute, dvec3 place);
  static void normalize(PointRow row, PointView before, const Attribute& attribute);
  uint32_t leader(uint32_t end, uint32_t unmoved);
  void merge_points(uint32_t unmoved);

  Surface& surface_;
  std::vector<Attribute> attributes_;
  // Of the fan at hand:
  std::vector<Frame> frames_;
  std::vector<End> ends_;
  std::vector<uint32_t> blade_ends_;
  std::vector<std::pair<uint32_t, uint32_t>> dying_ends_;
  Forest sides_;
  std::vector<float> solved_;
};

}  // namespace kiln::mesh
