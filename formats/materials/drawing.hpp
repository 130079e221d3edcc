#pragma once

#include <optional>

#include "kiln/formats/materials/key_values.hpp"
#include "kiln/formats/materials/shader_script.hpp"
#include "kiln/multipass/sky.hpp"

// How an engine draws a material. material.hpp says what its images are for.
namespace kiln::materials {

/// What a stage takes of an image.
enum class ImagePart {
  whole,
  colors,      ///< Without its alpha.
  glowing,     ///< Quake's full-bright colours, with all others clear.
  sky_front,   ///< The left half of a Quake sky, with its first colour clear.
  sky_back,    ///< The right half.
  decal_mask,  ///< A GoldSrc decal: its last colour, as opaque as each texel's index is high.
};

struct Drawing {
  struct Image {
    std::string name;  ///< As `ImageUse` has it.
    ImagePart part = ImagePart::whole;
  };

  std::vector<Image> images;
  multipass::Stages stages;  ///< None if nothing is drawn.
  std::optional<multipass::Sky> sky;
  bool is_decal = false;       ///< It lies on another surface, and is drawn in front of that.
  bool shows_back = false;     ///< And not its front.
  bool faces_the_eye = false;  ///< As a sprite does.
  float decal_scale = 1;       ///< Map units to a texel.
  /// The lines of its script that say more than glTF can, such as how it moves.
  std::vector<std::string> rules;

  /// Its index, for a stage.
  int add_image(std::string name, ImagePart part = ImagePart::whole);

  /// Whether it is drawn, and baked light plays no part.
  bool is_unlit() const;
  /// Whether it multiplies what lies behind it by more than 1.
  bool brightens() const;
};

Drawing drawing_of(const Shader& shader);
Drawing drawing_of(const Vmt& vmt);

/// A material that is just its image.
Drawing plain_drawing(std::string image, bool is_lit);

/// A texture of Quake or GoldSrc, whose name `material` says how it is drawn.
Drawing mip_drawing(const Material& material, bool is_quake);

/// The numbers among the words, whatever brackets stand round them.
std::vector<float> numbers_in(std::string_view text);

}  // namespace kiln::materials
