#pragma once

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "kiln/core/bytes.hpp"
#include "kiln/core/error.hpp"

// Source's models. NAME.mdl has the parts and bones, NAME.vvd the vertices, and NAME.dx90.vtx the
// triangles.
namespace kiln::studio {

/// All finite, and the normal of unit length.
struct Vertex {
  glm::vec3 position{};
  glm::vec3 normal{};
  glm::vec2 uv{};
};

/// A strip group of the finest level of detail.
struct Part {
  int slot = 0;                                    ///< An index into `Materials::candidates`.
  std::vector<Vertex> vertices;                    ///< In the group's order, as its light is.
  std::vector<std::array<uint32_t, 3>> triangles;  ///< Counter-clockwise.
  size_t group = 0;  ///< Its place among the level's groups, with those that are not drawn.
};

struct Materials {
  std::vector<std::string> names;
  std::vector<std::string> folders;
  std::vector<std::vector<uint16_t>> skins;  ///< For each slot, an index into `names`.

  /// For each slot, the "materials/FOLDER/NAME.vmt" to try, in order. A skin that the model lacks
  /// is its first.
  std::vector<std::vector<std::string>> candidates(int skin) const;
};

/// In a map's units and axes, as it stands when a prop is at rest.
struct Model {
  uint32_t checksum = 0;
  std::vector<Part> parts;
  Materials materials;
  glm::vec3 lighting_origin{};  ///< Where the engine looks for its light.
  Warnings warnings;
};

/// What a `Model` does not hold.
struct Extras {
  size_t bones = 0;  ///< 0 if the model has just one.
  size_t clips = 0;  ///< Likewise, if it has just one still pose.
  size_t morph_targets = 0;
  size_t other_bodies = 0;
};

/// GoldSrc's models have the same signature, and are none.
bool is_source_model(ByteView mdl);

Materials read_materials(ByteView mdl);
Extras count_extras(ByteView mdl);

/// Versions 44 to 49. `body` chooses a model for each body part, as an entity's key does.
Model read_model(ByteView mdl, ByteView vvd, ByteView vtx, int body = 0);

}  // namespace kiln::studio
