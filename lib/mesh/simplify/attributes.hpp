#pragma once

#include "kiln/core/four.hpp"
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

  /// Makes this the fan at hand, which the calls below must be given. Its patch must be laid.
  void survey(const Fan& fan);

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
  /// Four numbers of a row as linear functions of the place: their gradients along x, y and z, and
  /// their offsets at the fan's origin. Those are from the side's root, which keeps them precise.
  using Fields = std::array<Four, 4>;
  /// What the attribute at hand needs of a blade.
  struct Vote {
    uint32_t end;
    vec2 shares;  ///< The face's barycentric coordinates 1 and 2 at the fan's origin.
    uint32_t side = 0;
    float weight = 0;
    Fields fields{};
  };
  /// Of the votes on one side.
  struct Mean {
    Fields fields{};
    Four low = Four{} + std::numeric_limits<float>::infinity();
    Four high = -low;
    float weight = 0;
  };
  struct End {
    uint32_t point;
    uint32_t vertex;
  };

  uint32_t end_of(const Face& face, int corner);
  void find_sides(const Attribute* attribute);
  void count_votes(const Fan& fan, const Attribute& attribute);
  void average_fields(const Fan& fan, size_t end);
  Quadric variance_of(size_t lanes, double weight) const;
  void solve(const Fan& fan, const Attribute& attribute, vec3 place, uint32_t unmoved);
  PointRow solved(uint32_t end);
  static void normalize(PointRow row, PointView before, const Attribute& attribute);
  void find_leaders(uint32_t unmoved);
  void merge_points(uint32_t unmoved);

  Surface& surface_;
  std::vector<Attribute> attributes_;
  // Of the fan at hand:
  std::vector<Vote> votes_;
  std::vector<End> ends_;
  std::vector<std::pair<uint32_t, uint32_t>> dying_ends_;
  std::vector<double> digests_;
  Forest sides_;
  std::vector<uint32_t> leaders_;
  std::vector<Mean> means_;  ///< For each end that is the root of a side.
  std::vector<float> solved_;
};

}  // namespace kiln::mesh
