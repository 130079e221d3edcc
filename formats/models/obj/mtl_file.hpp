#pragma once

#include "kiln/formats/models/import.hpp"
#include "kiln/formats/models/phong.hpp"

namespace kiln::obj {

/// A statement that names an image.
struct TextureMap {
  /// A bump map is of heights by the format, and of normals by Blender's habit.
  enum class Kind {
    color,
    emission,
    normal,
    bump,
    occlusion,
    opacity,
    roughness,
    glossiness,
    metallic,
    ambient,
    other
  };

  Kind kind = Kind::other;
  std::string keyword;
  std::string file;
  scene::UvTransform transform;  ///< For OBJ's own UVs.
  bool clamps = false;
  float bump_strength = 1;
  std::optional<int> channel;             ///< Of a map of one value, from R (0) to A (3).
  std::vector<std::string> lost_options;  ///< Those that would change the picture.
};

struct MtlMaterial {
  importing::PhongMaterial phong;  ///< Without its textures.
  std::vector<TextureMap> maps;
  std::vector<std::string_view> lost;  ///< What it has that Kiln does not keep, in words.
};

/// For a material that gives no colour.
inline constexpr float default_gray = 0.6F;

/// `name` is the file's, for warnings.
std::vector<MtlMaterial> read_mtl(ByteView bytes, std::string_view name, importing::Import& import);

}  // namespace kiln::obj
