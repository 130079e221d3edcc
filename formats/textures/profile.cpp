#include "kiln/formats/textures/profile.hpp"

namespace kiln {
namespace {

struct Formats {
  std::string_view usual;
  std::string_view one_channel;
  std::string_view two_channels;
  std::string_view light;
};

/// In the order of `Profile`. Many phones lack HDR ASTC, and no HDR format is in every browser.
constexpr auto profiles = std::to_array<Formats>({{"bc7", "bc4", "bc5", "bc6h"},
                                                  {"astc4x4", "eac-r", "eac-rg", "rgb9e5"},
                                                  {"uastc", "uastc", "uastc", "rgba16f"}});

}  // namespace

const PixelFormat& profile_format(Profile profile, const Layout& layout) {
  const Formats& formats = profiles[static_cast<size_t>(profile)];
  if (layout.is_color() && layout.sample == Sample::f32) return pixel_format(formats.light);
  // Shaders look for colour in RGB, and for opacity in alpha.
  if (layout.is_color() || layout.has_opacity() || layout.channel_count() > 2) {
    return pixel_format(formats.usual);
  }
  return pixel_format(layout.channel_count() == 1 ? formats.one_channel : formats.two_channels);
}

}  // namespace kiln
