#pragma once

#include <glm/mat3x3.hpp>
#include <glm/vec3.hpp>
#include <vector>

#include "kiln/core/texture.hpp"

// Texels on the sphere. The world is right-handed, with +Y up.
namespace kiln {

enum class Projection {
  cube,      ///< Faces +X -X +Y -Y +Z -Z, as every graphics API lays them out.
  equirect,  ///< Row 0 at +Y, and u = 0.5 + atan2(z, x) / 2 pi.
};

/// Turns +Z towards +X.
glm::dmat3 turn_about_y(double degrees);

/// The directions of a cube face's right, its down and its centre, as columns.
glm::dmat3 cube_face_axes(int face);

struct Texel {
  int face = 0;
  int x = 0;
  int y = 0;
};

/// A place on a face, in texels from its top left corner.
struct FacePoint {
  int face = 0;
  double x = 0;
  double y = 0;
};

struct SphereGrid {
  Projection projection = Projection::cube;
  int width = 0;
  int height = 0;
  /// From the projection's own axes to the world's. It may turn and mirror, but must keep Y.
  glm::dmat3 frame{1};

  /// `size` is a cube's side or an equirect's height.
  static SphereGrid of(Projection projection, int size, const glm::dmat3& frame = glm::dmat3(1));

  bool is_cube() const { return projection == Projection::cube; }
  int face_count() const { return is_cube() ? 6 : 1; }
  SphereGrid mip(int level) const;
  /// With each texel cut into `parts` by `parts`.
  SphereGrid refined(int parts) const { return {projection, width * parts, height * parts, frame}; }

  /// The side of the largest texel, in radians.
  double texel_angle() const;
  double solid_angle(int x, int y) const;

  /// A unit vector of the world. The point may lie outside its face.
  glm::dvec3 direction(const FacePoint& point) const;
  glm::dvec3 centre(const Texel& at) const { return direction({at.face, at.x + 0.5, at.y + 0.5}); }
  FacePoint locate(const glm::dvec3& direction) const;
  /// The texel itself, or the one that lies there beyond an edge, the seam or a pole.
  Texel wrapped(const Texel& at) const;
};

inline constexpr Layout radiance_layout{Channels::rgb, Sample::f32, Content::linear_color};

/// The light that arrives from every direction. A texel is a patch of even radiance.
struct Environment {
  SphereGrid grid;
  Texture::Level faces;  ///< In `radiance_layout`.

  static Environment black(const SphereGrid& grid);

  glm::vec3& operator[](const Texel& at) { return *faces[at.face].texel<glm::vec3>(at.x, at.y); }
  const glm::vec3& operator[](const Texel& at) const {
    return *faces[at.face].texel<glm::vec3>(at.x, at.y);
  }

  /// Bilinear, and seamless.
  glm::vec3 sample(const glm::dvec3& direction) const;
};

/// Those with a channel that is NaN, negative or above `limit`, in the order stored.
std::vector<Texel> texels_outside(const Environment& environment, float limit);

/// Calls `visit(texel)` for each texel of the grid, in the order stored.
template <class Visit>
void for_each_texel(const SphereGrid& grid, Visit visit) {
  for (int face = 0; face < grid.face_count(); ++face) {
    for (int y = 0; y < grid.height; ++y) {
      for (int x = 0; x < grid.width; ++x) visit(Texel{face, x, y});
    }
  }
}

}  // namespace kiln
