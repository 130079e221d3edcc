#pragma once

#include "kiln/core/texture.hpp"
#include "kiln/multipass/stage.hpp"

namespace kiln::multipass {

/// What an engine shows in each direction: a box, and layers of cloud over it.
struct Sky {
  enum class Dome { quake3, quake };

  /// For rt, lf, bk, ft, up and dn, or none.
  Stages box;
  Stages clouds;
  Dome dome = Dome::quake3;
  float cloud_height = 512;

  static auto fields(auto& self) {
    return std::tie(self.box, self.clouds, self.dome, self.cloud_height);
  }
};

/// The faces of a cube in glTF's axes, in which the map's (x, y, z) is (x, z, -y). `images` are in
/// `stage_layout`.
Texture::Level draw_sky(const Sky& sky, std::span<const Image> images);

}  // namespace kiln::multipass
