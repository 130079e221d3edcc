#include "kiln/multipass/sky.hpp"

#include <cmath>
#include <glm/geometric.hpp>

#include "kiln/core/convert.hpp"
#include "kiln/ibl/sphere.hpp"
#include "kiln/multipass/blending.hpp"

namespace kiln::multipass {
namespace {

using glm::vec2;
using glm::vec3;
using glm::vec4;

vec4 texel_of(const Stage& stage, std::span<const Image> images, vec2 uv) {
  if (stage.image < 0) return vec4(1);
  return sample(images[stage.image], matrix_of(stage.uvs) * vec3(uv, 1), stage.clamps);
}

/// Which side of the box a direction meets, and where: s runs to the right and t upwards.
std::pair<size_t, vec2> place_on_box(vec3 d) {
  const vec3 size = abs(d);
  if (size.x >= size.y && size.x >= size.z) {
    return {d.x > 0 ? 0 : 1, vec2(d.x > 0 ? -d.y : d.y, d.z) / size.x};
  }
  if (size.y >= size.z) return {d.y > 0 ? 2 : 3, vec2(d.y > 0 ? d.x : -d.x, d.z) / size.y};
  return {d.z > 0 ? 4 : 5, vec2(-d.y, d.z > 0 ? -d.x : d.x) / size.z};
}

/// Quake 3's clouds lie on a sphere whose centre is far below the eye, and Quake's on a flattened
/// one.
vec2 place_on_dome(const Sky& sky, vec3 d) {
  if (sky.dome == Sky::Dome::quake) return vec2(normalize(d * vec3(1, 1, 3))) * (378.0F / 128);
  constexpr float world = 4096;
  const float radius = world + sky.cloud_height;
  const float reach = std::sqrt(radius * radius - world * world * (1 - d.z * d.z)) - world * d.z;
  const vec2 on_sphere = clamp(vec2(d) * reach / radius, -1.0F, 1.0F);
  return {std::acos(on_sphere.x), std::acos(on_sphere.y)};
}

int side_for(const Sky& sky, std::span<const Image> images) {
  int side = sky.clouds.empty() ? 1 : 256;
  for (const Stage& stage : sky.box) {
    if (stage.image >= 0) side = std::max(side, images[stage.image].width());
  }
  return std::min(side, 2048);
}

}  // namespace

Texture::Level draw_sky(const Sky& sky, std::span<const Image> images) {
  const int side = side_for(sky, images);
  // The box is the first stage, of the very colour that the clouds are drawn on.
  Stages stages{Stage{}};
  stages.insert(stages.end(), sky.clouds.begin(), sky.clouds.end());
  Texture::Level faces;
  for (int face = 0; face < 6; ++face) {
    const glm::mat3 axes = cube_face_axes(face);
    faces.push_back(generate_image(side, side, {Channels::rgb}, [&](int y, Row row) {
      std::vector<vec4> texels(stages.size(), vec4(0, 0, 0, 1));
      for (int x = 0; x < side; ++x) {
        const vec3 up =
            axes * vec3((vec2(x, y) + 0.5F) * 2.0F / static_cast<float>(side) - 1.0F, 1);
        const vec3 direction(up.x, -up.z, up.y);
        if (const auto [index, at] = place_on_box(direction); !sky.box.empty()) {
          const auto& [r, g, b, a] = sky.box[index].color;
          texels[0] =
              texel_of(sky.box[index], images, vec2(1 + at.x, 1 - at.y) / 2.0F) * vec4(r, g, b, a);
        }
        const vec2 uv = sky.clouds.empty() ? vec2(0) : place_on_dome(sky, normalize(direction));
        for (size_t i = 1; i < stages.size(); ++i) texels[i] = texel_of(stages[i], images, uv);
        const vec3 color = sky.clouds.empty() ? vec3(texels[0]) : draw(stages, {texels});
        for (int c = 0; c < 3; ++c) row[c][x] = std::clamp(color[c], 0.0F, 1.0F);
      }
    }));
  }
  return faces;
}

}  // namespace kiln::multipass
