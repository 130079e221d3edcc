#pragma once

#include "kiln/formats/bsp/source_scenery.hpp"
#include "kiln/formats/models/mdl/studio_model.hpp"
#include "kiln/lightmap/surface_tree.hpp"

namespace kiln::bsp {

/// Linear light on the scale of decoded luxels, for each vertex of each part of a model.
using PropLight = std::vector<std::vector<glm::vec3>>;

/// The light that the compiler baked for one static prop. Throws if it was for another model.
PropLight read_vhv(ByteView file, const studio::Model& model);

/// Lights props as the engine does.
class PropLighter {
 public:
  /// `scenery` must outlive this. `world` casts the shadows, and is not kept.
  PropLighter(const Scenery& scenery, const lightmap::Mesh& world);

  /// From `vhv`, unless that is empty or gets a warning. Otherwise from the ambient cube at the
  /// prop's lighting origin, and the lamps that reach that point.
  PropLight light(const Prop& prop, const studio::Model& model, ByteView vhv,
                  Warnings& warnings) const;

 private:
  glm::vec3 lighting_origin(const Prop& prop, const studio::Model& model) const;
  bool reaches(const WorldLight& lamp, glm::vec3 point) const;
  /// The strongest first.
  std::vector<const WorldLight*> lamps_at(glm::vec3 point) const;

  const Scenery& scenery_;
  lightmap::SurfaceTree obstacles_;
  size_t sky_faces_;  ///< So many of the first obstacles let the sun in.
};

}  // namespace kiln::bsp
