#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace kiln {

/// sRGB-encoded, in 0..1. All recolouring works on stored values.
using Rgb = std::array<float, 3>;

/// What to make of one zone. The default changes nothing.
struct ZoneColor {
  std::optional<float> hue;  ///< Degrees. It replaces the zone's mean hue.
  float lightness = 0;       ///< Added, in -1..1.
  float saturation = 0;      ///< Likewise.
  float luminosity = 0;      ///< Added to R, G and B, in 8-bit steps.
  float contrast = 0;        ///< Percent of gain about the zone's mean gray.
  /// The zone's new mean. Of the other fields only `contrast` then counts.
  std::optional<Rgb> mean;
};

/// `automatic` is luminance, unless alpha varies more.
enum class MaskChannel { r, g, b, a, luma, automatic };

struct MaskReading {
  MaskChannel channel = MaskChannel::automatic;
  bool invert = false;
};

struct Palette {
  struct Zone {
    std::string name;  ///< The mask of "tex" is "tex_<name>".
    MaskReading reading;
    std::vector<ZoneColor> colors;
    std::vector<std::string> ids;  ///< One for each colour, to name variants by.
  };

  std::vector<Zone> zones;  ///< Later ones are painted over earlier ones.
  std::string separator = "_";
  std::string output_format;              ///< An extension, or empty.
  std::vector<std::string> mask_folders;  ///< Relative to the palette's file.

  /// Saturates, rather than wrap around.
  size_t variant_count() const;
  /// The colour that each zone has in one variant. The first zone changes fastest.
  std::vector<size_t> choices(size_t variant) const;
  /// What the variant adds to its texture's name: "_FY_U3".
  std::string suffix(size_t variant) const;
};

}  // namespace kiln
