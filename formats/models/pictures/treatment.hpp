#pragma once

#include <span>
#include <tuple>

#include "kiln/blocks/blocks.hpp"
#include "kiln/core/error.hpp"
#include "kiln/scene/material.hpp"
#include "kiln/texture/resample.hpp"

// What is done to one picture of a model on its way to a GLB. It depends on nothing but the bytes
// of its sources, so models that ask for the same can share the result.
namespace kiln::pictures {

enum class Format { keep, png, jpeg, webp, uastc };

/// Empty for `keep`.
std::string_view mime_type_of(Format format);

/// That of a file which Kiln has encoded or kept.
std::string_view mime_type_of(ByteView file);

/// What users choose.
struct Settings {
  Format format = Format::keep;
  int max_size = 0;  ///< 0 for no limit.
  int lossy = 0;     ///< From 1 to 100, or 0 to go by the role.
  Quality quality = Quality::normal;

  static auto fields(auto& self) {
    return std::tie(self.format, self.max_size, self.lossy, self.quality);
  }
};

/// A set of channels, with a bit for each.
enum ChannelBits { red = 1, green = 2, blue = 4, alpha = 8, rgb = red | green | blue };

/// How materials read a picture.
struct Reading {
  scene::Role role = scene::Role::data;
  int channels = rgb;
  /// Whether colour counts only as far as alpha lets it be seen.
  bool alpha_is_opacity = false;
  float cutoff = 0;  ///< The least stored alpha that passes a mask's test. 0 for none.
  std::array<Wrap, 2> wrap{};
  bool shows_texels = false;  ///< It is magnified without filtering, as pixel art is.

  static auto fields(auto& self) {
    return std::tie(self.role, self.channels, self.alpha_is_opacity, self.cutoff, self.wrap,
                    self.shows_texels);
  }
};

/// One channel of a picture that is packed from several.
struct Pick {
  int to = 0;
  uint32_t source = 0;
  int from = 0;  ///< Alpha stands for red in a source that is opaque throughout.
  bool invert = false;

  static auto fields(auto& self) { return std::tie(self.to, self.source, self.from, self.invert); }
  auto operator<=>(const Pick&) const = default;
};

struct Treatment {
  Settings settings;  ///< Its format is never `keep`.
  bool is_lossless = false;
  Reading reading;
  /// If there are any, they fill a white picture. Otherwise there is one source, taken whole.
  std::vector<Pick> picks;

  static auto fields(auto& self) {
    return std::tie(self.settings, self.is_lossless, self.reading, self.picks);
  }
};

struct Treated {
  /// Empty if the work failed. It is a PNG if JPEG was asked to hold alpha.
  Bytes file;
  /// Each with the source that it concerns. After a failure, the last gives the cause.
  std::vector<std::pair<uint32_t, std::string>> warnings;

  static auto fields(auto& self) { return std::tie(self.file, self.warnings); }
};

/// `sources` are image files of any kind.
Treated treat(std::span<const ByteView> sources, const Treatment& treatment);

/// The file for a picture that is in memory already. The treatment has no picks.
Bytes treat(Image image, const Treatment& treatment);

}  // namespace kiln::pictures
