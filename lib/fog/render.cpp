#include "kiln/fog/render.hpp"

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/vec3.hpp>

#include <algorithm>

#include "kiln/core/convert.hpp"
#include "kiln/core/largest.hpp"
#include "kiln/core/rows.hpp"

namespace kiln::fog {
namespace {

using glm::vec3;

class Scene {
 public:
  Scene(const Texture::Level& slices, const Placement& placement)
      : slices_(slices),
        size_{slices[0].width(), slices[0].height(), static_cast<int>(slices.size())},
        placement_(placement) {}

  /// Single scattering, marched from the front. The ray points down.
  vec3 light_along(vec3 eye, vec3 ray) const {
    const vec3 to_low = (vec3(-half_width, 0, -half_width) - eye) / ray;
    const vec3 to_high = (vec3(half_width, fog_height, half_width) - eye) / ray;
    const vec3 entries = glm::min(to_low, to_high);
    const vec3 exits = glm::max(to_low, to_high);
    const float enter = largest(entries);
    const float step = (std::min({exits.x, exits.y, exits.z}) - enter) / steps;
    vec3 light(0);
    float transmitted = 1;
    for (int i = 0; i < steps && step > 0; ++i) {
      const vec3 at = eye + ray * (enter + (static_cast<float>(i) + 0.5F) * step);
      const float scattered = 1 - std::exp(-extinction * density(at) * step);
      // One sample towards the sun is shadow enough to show the shapes.
      const float sunlit = std::exp(-3 * density(at + vec3(-0.5F, 0.5F, 0.2F)));
      light +=
          transmitted * scattered * (vec3(0.12F, 0.15F, 0.2F) + sunlit * vec3(1.6F, 1.4F, 1.15F));
      transmitted *= 1 - scattered;
    }
    const vec3 floor = glm::floor((eye + ray * to_low.y) / 4.0F);
    return light + transmitted * vec3(static_cast<int>(floor.x + floor.z) % 2 == 0 ? 0.01F : 0.04F);
  }

 private:
  static constexpr float half_width = 16;
  static constexpr float fog_height = 4;
  static constexpr float extinction = 0.45F;
  static constexpr int steps = 24;

  float density(vec3 at) const {
    const auto voxel = [&](int x, int y, int z) { return slices_[z].value(x, y, 0); };
    return density_factor(voxel, size_, placement_, {at.x, at.y, at.z});
  }

  const Texture::Level& slices_;
  std::array<int, 3> size_;
  Placement placement_;
};

}  // namespace

Image render_fog(const Texture::Level& slices, const Placement& placement, int width, int height) {
  const Scene scene(slices, placement);
  const vec3 eye(10, 36, 30);
  const vec3 forward = glm::normalize(vec3(0.6F, 0, 1.8F) - eye);
  const vec3 right = glm::normalize(glm::cross(forward, vec3(0, 1, 0)));
  const vec3 down = glm::cross(forward, right);
  const float pixel = 0.76F / static_cast<float>(height);
  return generate_image(width, height, {Channels::rgb}, [&](int y, Row row) {
    for (int x = 0; x < width; ++x) {
      const vec3 offset = right * static_cast<float>(2 * x + 1 - width) +
                          down * static_cast<float>(2 * y + 1 - height);
      const vec3 light = scene.light_along(eye, glm::normalize(forward + offset * (pixel / 2)));
      for (int c = 0; c < 3; ++c) row[c][x] = light[c];
    }
    encode_srgb(row.slice(0, 3));
  });
}

Image tile_slice(const Image& slice) {
  Image tiled(2 * slice.width(), 2 * slice.height(), slice.layout());
  for (int y = 0; y < tiled.height(); ++y) {
    for (const int x : {0, slice.width()})
      std::copy_n(slice.row(y % slice.height()), slice.row_bytes(), tiled.texel(x, y));
  }
  return tiled;
}

}  // namespace kiln::fog
