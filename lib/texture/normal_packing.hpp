#pragma once

#include "kiln/core/image.hpp"
#include "kiln/core/planes.hpp"

// Between stored texels and rows of vectors, which have four channels: x, y, z and height.
namespace kiln {

/// What R, G, B and A hold.
enum class Packing {
  xyz,   ///< x y z height
  rg,    ///< x y 0 height
  ag,    ///< 1 y 0 x, for BC3, whose alpha and green are its best channels
  rrrg,  ///< x x x y, for ASTC and Basis
  oct,   ///< u v 0 height: octahedral, the whole sphere (Cigolle et al., JCGT 2014)
};

inline bool has_room_for_height(Packing packing) {
  return packing != Packing::ag && packing != Packing::rrrg;
}

inline Channels packed_channels(Packing packing, bool with_height) {
  if (with_height || !has_room_for_height(packing)) return Channels::rgba;
  return packing == Packing::xyz ? Channels::rgb : Channels::rg;
}

/// The vectors as stored, at whatever length. Z is rebuilt where the packing leaves it out. Floats
/// that go negative need `is_signed`; all others are 0..1 for -1..1.
void load_vectors(const Image& image, int y, Packing packing, bool is_signed, Row row);

/// Bytes have no code for 0. This makes x and y zero where they have one of the two nearest.
void snap_to_flat(Row row);

/// Makes vectors unit length, then blends them from flat by `strength` and makes them unit again.
/// One without length becomes flat.
void normalize_vectors(Row row, float strength = 1, bool flip_y = false);

/// Unit vectors to stored RGBA.
void pack_vectors(Packing packing, Row row);

/// `row` holds means of unit vectors, and perceptual roughness as its fourth channel. Widens the
/// roughness by the spread that a mean's shortness shows, and leaves it in the first channel.
void widen_roughness(Row row);

}  // namespace kiln
