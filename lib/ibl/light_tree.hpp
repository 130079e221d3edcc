#pragma once

#include <array>
#include <glm/common.hpp>
#include <glm/vec4.hpp>
#include <span>
#include <vector>

#include "kiln/ibl/sphere.hpp"

namespace kiln {

/// Integrals of radiance times 1, x, y, z, xx, yy, zz, xy, xz and yz, where (x, y, z) is a
/// direction less some centre. Each holds red, green, blue and their sum, the brightness.
using Moments = std::array<glm::vec4, 10>;

/// The same light's moments about a centre that lies `offset` before the old one.
Moments shifted(const Moments& moments, const glm::vec3& offset);

glm::dmat3 second_moments(const Moments& moments, int channel);

/// A rectangle of one face, in texels. Each side spans whole texels or lies within one.
struct Region {
  int face = 0;
  float left = 0;
  float top = 0;
  float right = 0;
  float bottom = 0;
};

/// The light of one region, as seen from afar.
struct Cluster {
  glm::vec3 centre{0};  ///< The mean direction by brightness, so a little inside the sphere.
  float radius = 0;     ///< No light lies further from the centre.
  /// Integrals of brightness times the powers 0 to 4 of the distance from the centre. They tell how
  /// much the moments leave out. The odd ones are estimates.
  std::array<float, 5> spread{};
  std::vector<Cluster> parts;  ///< Empty in a leaf.
  Moments moments{};
  glm::vec3 skew{0};  ///< The integral of brightness times the offset times its squared length.
  Region region;

  float brightness() const { return spread[0]; }
};

/// An environment as a hierarchy of clusters, in the axes of its own projection. Black regions are
/// left out. The source must outlive the tree, and hold nothing negative or non-finite.
class LightTree {
 public:
  explicit LightTree(const Environment& source);

  const Environment& source() const { return source_; }
  std::span<const Cluster> roots() const { return roots_; }
  /// The parts of a leaf, made from the source's texels. They can be split in turn without end.
  std::vector<Cluster> split(const Cluster& leaf) const;

  /// The radiance that 1 stands for in moments, which keeps them in range whatever the source.
  float unit() const { return unit_; }
  /// A mean lies between the source's extremes, in each channel.
  glm::vec3 bounded(const glm::vec3& mean) const { return glm::clamp(mean, darkest_, brightest_); }

 private:
  /// A column or row, or a part of one.
  struct Band {
    glm::vec2 mean;   ///< On a cube, its coordinate. On an equirect, its angle's cosine and sine.
    float deviation;  ///< The standard deviation of the coordinate or the angle.
    float measure;    ///< Its factor of the solid angle.
  };
  struct Patch;
  struct Parts;

  Band column_between(double left, double right) const;
  Band row_between(double top, double bottom) const;
  Patch patch_at(const Band& column, const Band& row, const glm::mat3& face_axes) const;
  glm::vec2 extent_of(const Region& region) const;
  static Parts parts_of(const Region& region, const glm::vec2& extent);
  Cluster gather(const Region& region) const;
  Cluster build(const Region& region) const;

  const Environment& source_;
  glm::vec3 darkest_;
  glm::vec3 brightest_;
  float unit_ = 1;
  std::vector<Band> columns_;
  std::vector<Band> rows_;
  std::vector<Cluster> roots_;
};

}  // namespace kiln
