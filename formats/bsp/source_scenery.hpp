#pragma once

#include "kiln/core/error.hpp"
#include "kiln/formats/bsp/map_decals.hpp"
#include "kiln/formats/bsp/source_lamps.hpp"
#include "kiln/formats/bsp/source_leaves.hpp"
#include "kiln/formats/bsp/source_props.hpp"

// What a Source map shows besides its faces, in its own units and axes.
namespace kiln::bsp {

struct Cubemap {
  glm::vec3 origin{};
  /// To try in order, in lower case. They are embedded in materials/maps/NAME, where NAME is what
  /// the map was called when it was compiled.
  std::vector<std::string> file_names;
};

/// The 3D sky is a miniature in a room of its own. Its point p is seen at (p - origin) * scale.
struct SkyCamera {
  glm::vec3 origin{};
  float scale = 1;
  int area = 0;     ///< Of the room's leaves...
  scene::Box room;  ///< ...and their bounds.
};

struct FaceTraits {
  bool is_in_3d_sky = false;
  bool lets_light_through = false;
};

struct Scenery {
  std::vector<Prop> props;  ///< The static ones first.
  std::vector<lightmap::Overlay> overlays;
  std::vector<lightmap::Decal> decals;
  std::vector<Cubemap> cubemaps;
  std::optional<SkyCamera> sky_camera;
  std::vector<lightmap::Lamp> lamps;  ///< For relighting. Those in the 3D sky are left out.

  bool is_lit = false;  ///< The engine draws a map without lightmaps at full brightness.
  std::vector<WorldLight> world_lights;
  LeafTree tree;
  AmbientLight ambient;
  std::vector<FaceTraits> faces;
  Warnings warnings;

  bool in_3d_sky(glm::vec3 point) const;
  FaceTraits traits_of(int face) const;
  bool is_face_in_3d_sky(int face) const { return traits_of(face).is_in_3d_sky; }
};

/// `set` is that of the map's lighting, by default the best. A part that cannot be read is left
/// out with a warning. The result keeps no reference to `file`.
Scenery read_scenery(ByteView file, std::optional<lightmap::Set> set = {});

}  // namespace kiln::bsp
