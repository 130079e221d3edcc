#pragma once

#include <glm/matrix.hpp>

#include "kiln/mesh/simplify/surface.hpp"

// The error of a collapse as a function of where the new vertex goes. It is taken from the faces as
// they are now, with no memory of the source: Lindstrom and Turk, "Fast and Memory Efficient
// Polygonal Simplification", 1998. Every cost in the simplifier is an area times a squared
// distance.
namespace kiln::mesh {

/// p.A p + 2 b.p + c, with A symmetric.
struct Quadric {
  dvec3 diagonal{0};
  dvec3 mixed{0};  ///< xy, yz, zx.
  dvec3 b{0};
  double c = 0;

  /// Adds weight * (gradient.p + offset)^2.
  void add_square(dvec3 gradient, double offset, double weight) {
    const dvec3 weighted = gradient * weight;
    diagonal += weighted * gradient;
    mixed += weighted * dvec3(gradient.y, gradient.z, gradient.x);
    b += weighted * offset;
    c += weight * offset * offset;
  }

  double at(dvec3 p) const {
    const double across = dot(mixed, p * dvec3(p.y, p.z, p.x));
    return std::max(0.0, dot(diagonal, p * p) + 2 * (across + dot(b, p)) + c);
  }
};

/// How firmly a seam, rim or border holds its course, against a face of its length squared. A seam
/// between colours that differ by half their range is an outline as much as a border is.
inline double feature_weight(const Face& face, int edge) {
  constexpr double outline = 0.5;
  if (face.edges[edge] != EdgeKind::seam) return outline;
  return std::min(outline, 0.02 + 2.0 * face.contrasts[edge]);
}

/// Adds the planes that stand on the fan's seams, rims and borders.
inline void add_features(const Surface& surface, const Fan& fan, Quadric& quadric) {
  fan.for_each_feature([&](const Face& face, int edge) {
    const dvec3 from = dvec3(surface.position(face.vertices[edge])) - fan.origin;
    const dvec3 to = dvec3(surface.position(face.vertices[(edge + 1) % 3])) - fan.origin;
    const dvec3 outward = cross(to - from, dvec3(face.normal));
    quadric.add_square(outward, -dot(outward, from), feature_weight(face, edge));
  });
}

/// The error in shape, relative to the fan's origin.
struct ShapeError {
  Quadric quadric;
  /// The enclosed volume stays the same where volume_normal.p + volume_offset = 0.
  dvec3 volume_normal{0};
  double volume_offset = 0;
  double area = 0;

  ShapeError(const Surface& surface, const Fan& fan) : area(fan.area) {
    const dvec3 to_a = dvec3(surface.position(fan.a)) - fan.origin;
    for (const Fan::Blade& blade : fan.blades) {
      const dvec3 normal = blade.face->normal;
      const double weight = blade.face->area;
      const double offset = dot(normal, blade.ahead(0) == fan.a ? -to_a : to_a);
      quadric.add_square(normal, offset, weight);
      volume_normal += normal * weight;
      volume_offset += offset * weight;
    }
    add_features(surface, fan, quadric);
    // Where all is flat, short edges go first.
    constexpr double length_weight = 1e-8;
    quadric.c += length_weight * area * 4 * length2(to_a);
  }

  /// The least error that keeps the volume. A weak pull to the origin settles what is left open.
  dvec3 optimum() const {
    const double trace = quadric.diagonal.x + quadric.diagonal.y + quadric.diagonal.z;
    if (!(trace > 0)) return dvec3(0);
    constexpr double pull = 1e-4;
    const dvec3 d = quadric.diagonal + pull * trace;
    const dvec3 m = quadric.mixed;
    const glm::dmat3 inverse =
        glm::inverse(glm::dmat3(d.x, m.x, m.z, m.x, d.y, m.y, m.z, m.y, d.z));
    const dvec3 free = -(inverse * quadric.b);
    // Round a tip or a thin plate the normals cancel, and the volume says nothing of the place.
    constexpr double least_agreement = 0.1;
    if (length2(volume_normal) <= least_agreement * least_agreement * area * area) return free;
    const dvec3 step = inverse * volume_normal;
    return free - step * ((dot(volume_normal, free) + volume_offset) / dot(volume_normal, step));
  }
};

}  // namespace kiln::mesh
