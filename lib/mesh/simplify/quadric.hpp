#pragma once

#include "kiln/mesh/simplify/surface.hpp"

// The error of a collapse as a function of where the new vertex goes. It is taken from the faces as
// they are now, with no memory of the source: Lindstrom and Turk, "Fast and Memory Efficient
// Polygonal Simplification", 1998. Every cost in the simplifier is an area times a squared
// distance.
namespace kiln::mesh {

/// A symmetric matrix, given as in a Quadric, times a vector.
inline dvec3 symmetric_product(dvec3 diagonal, dvec3 mixed, dvec3 p) {
  return diagonal * p + mixed * dvec3(p.y, p.z, p.x) +
         dvec3(mixed.z, mixed.x, mixed.y) * dvec3(p.z, p.x, p.y);
}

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

  Quadric& operator+=(const Quadric& other) {
    return *this = {diagonal + other.diagonal, mixed + other.mixed, b + other.b, c + other.c};
  }

  double trace() const { return diagonal.x + diagonal.y + diagonal.z; }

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

/// Adds the plane that stands on a seam, rim or border, relative to `origin`.
inline void add_feature(const Surface& surface, const Face& face, int edge, dvec3 origin,
                        Quadric& quadric) {
  const dvec3 from = dvec3(surface.position(face.vertices[edge])) - origin;
  const dvec3 to = dvec3(surface.position(face.vertices[corner_after(edge)])) - origin;
  const dvec3 outward = cross(to - from, dvec3(face.normal));
  quadric.add_square(outward, -dot(outward, from), feature_weight(face, edge));
}

inline void add_features(const Surface& surface, const Fan& fan, Quadric& quadric) {
  fan.for_each_feature(
      [&](const Face& face, int edge) { add_feature(surface, face, edge, fan.origin, quadric); });
}

/// The planes of the faces and features at one vertex. All pass through it, so relative to it they
/// have no offsets.
struct Star {
  vec3 diagonal{0};
  vec3 mixed{0};
  vec3 volume_normal{0};
  float area = 0;

  Star() = default;
  Star(const Surface& surface, uint32_t vertex) {
    Quadric planes;
    for (const uint32_t index : surface.vertex(vertex).faces) {
      const Face& face = surface.face(index);
      planes.add_square(face.normal, 0, face.area);
      volume_normal += face.normal * face.area;
      area += face.area;
      if (face.is_smooth()) continue;
      const int corner = face.corner_of(vertex);
      for (const int edge : {corner, corner_after(corner, 2)}) {
        if (face.edges[edge] != EdgeKind::smooth)
          add_feature(surface, face, edge, surface.position(vertex), planes);
      }
    }
    diagonal = planes.diagonal;
    mixed = planes.mixed;
  }
};

/// The error in shape, relative to the middle of an edge.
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
    add_length(to_a);
  }

  /// Much quicker, and a little too large, since the faces on the edge count twice.
  ShapeError(const Star& a, const Star& b, dvec3 to_a)
      : quadric{dvec3(a.diagonal) + dvec3(b.diagonal), dvec3(a.mixed) + dvec3(b.mixed),
                symmetric_product(dvec3(b.diagonal) - dvec3(a.diagonal),
                                  dvec3(b.mixed) - dvec3(a.mixed), to_a)},
        volume_normal(a.volume_normal + b.volume_normal),
        volume_offset(dot(dvec3(b.volume_normal - a.volume_normal), to_a)),
        area(a.area + b.area) {
    quadric.c = dot(to_a, symmetric_product(quadric.diagonal, quadric.mixed, to_a));
    add_length(to_a);
  }

  /// Where all is flat, short edges go first.
  void add_length(dvec3 to_a) {
    constexpr double length_weight = 1e-8;
    quadric.c += length_weight * area * 4 * length2(to_a);
  }

  /// The least error that keeps the volume. A weak pull to the origin settles what is left open.
  dvec3 optimum() const {
    const double trace = quadric.trace();
    if (!(trace > 0)) return dvec3(0);
    constexpr double pull = 1e-4;
    const dvec3 d = quadric.diagonal + pull * trace;
    const dvec3 m = quadric.mixed;
    // The adjugate, which is the inverse times the determinant.
    const dvec3 diagonal(d.y * d.z - m.y * m.y, d.z * d.x - m.z * m.z, d.x * d.y - m.x * m.x);
    const dvec3 mixed(m.y * m.z - m.x * d.z, m.z * m.x - m.y * d.x, m.x * m.y - m.z * d.y);
    const double determinant = d.x * diagonal.x + m.x * mixed.x + m.z * mixed.z;
    const dvec3 free = symmetric_product(diagonal, mixed, quadric.b) * (-1 / determinant);
    // Round a tip or a thin plate the normals cancel, and the volume says nothing of the place.
    constexpr double least_agreement = 0.1;
    if (length2(volume_normal) <= least_agreement * least_agreement * area * area) return free;
    const dvec3 step = symmetric_product(diagonal, mixed, volume_normal);
    return free - step * ((dot(volume_normal, free) + volume_offset) / dot(volume_normal, step));
  }
};

}  // namespace kiln::mesh
