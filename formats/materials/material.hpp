#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What Quake 3's shaders, Source's VMT files and the flags in maps say about a surface, in one
// form.
namespace kiln::materials {

enum class Kind { solid, sky, liquid, fog, tool };

/// How a material meets what lies behind it.
enum class Blend { opaque, alpha, add, multiply };

/// What a material uses an image for.
enum class Slot {
  albedo,  ///< The first of these is the albedo itself, and the others are its further frames.
  second_albedo,  ///< Blended in by vertex alpha, as on terrain.
  normal,
  height,
  specular,
  glow,
  layer,  ///< Any other colour: detail, a reflection, a side of a sky box.
  mask,   ///< Any other data.
  light,  ///< A page of a map's baked light.
};

struct ImageUse {
  Slot slot = Slot::albedo;
  std::string name;  ///< From the game's root. Its extension, if any, need not be the file's.
  bool clamps = false;
  bool reads_alpha = false;
};

struct Material {
  std::string name;
  Kind kind = Kind::solid;
  std::string surface;  ///< What it is made of, if that is said: "metal", "dirt".
  std::vector<ImageUse> images;

  Blend blend = Blend::opaque;
  std::optional<float> alpha_test;  ///< Texels with less alpha are holes...
  bool inverts_alpha_test = false;  ///< ...or, with this, all the others are.
  bool is_two_sided = false;
  bool glows_by_alpha = false;  ///< The albedo's alpha marks what glows.
  /// The artist put the specular mask into another image's alpha.
  std::optional<Slot> specular_in_alpha_of;
  bool has_directx_green = true;
  float light = 0;       ///< What it gave off when the map was compiled, in the compiler's units.
  float frame_rate = 0;  ///< Of the albedo's frames, a second.
  std::vector<std::string> tc_mods;  ///< The albedo's, as written: "scale 2 2".

  /// The first image in that slot, or null.
  const ImageUse* find(Slot slot) const;
};

std::string_view name_of(Kind kind);
std::string_view name_of(Blend blend);

/// A name as scripts and maps give it, with single forward slashes and none in front.
std::string tidy_name(std::string_view name);

/// Without its extension, if that is an image's. Other dots are part of the name.
std::string_view without_image_extension(std::string_view name);

/// The same for any two names that an engine takes for one material or image.
std::string key_of(std::string_view name);

/// As engines read numbers: 0 for what is none.
float to_number(std::string_view text);

}  // namespace kiln::materials
