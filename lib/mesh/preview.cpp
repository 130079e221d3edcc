#include "kiln/mesh/preview.hpp"

#include <cmath>
#include <glm/gtc/matrix_transform.hpp>

#include "kiln/core/parallel.hpp"
#include "kiln/texture/preview.hpp"

namespace kiln::mesh {
namespace {

constexpr int samples = 2;  // Along each side of a pixel.
constexpr vec3 backdrop(0.045F, 0.05F, 0.06F);

/// Without perspective, from the front and a little to the side and above.
struct Camera {
  glm::mat3 turn = rotate(rotate(mat4(1), 0.25F, vec3(1, 0, 0)), -0.5F, vec3(0, 1, 0));
  vec3 center{0};
  float zoom = 1;  ///< Samples to a unit.
  int width = 0;   ///< In pixels.
  int height = 0;

  explicit Camera(std::span<const Exhibit> exhibits) {
    constexpr float longest_side = 300;
    constexpr int margin = 8;
    Box box;
    for (const Exhibit& exhibit : exhibits) {
      for (const Mesh& mesh : exhibit.meshes) {
        for (size_t i = 0; i < mesh.points.size(); ++i) box.add(turn * mesh.points.position(i));
      }
    }
    const vec3 size = box.high - box.low;
    const float longest = std::max(size.x, size.y);
    const bool has_size = std::isnormal(longest) && longest > 0;
    center = has_size ? box.center() : vec3(0);
    zoom = has_size ? samples * longest_side / longest : 1;
    width = 2 * margin + (has_size ? static_cast<int>(longest_side * (size.x / longest)) : 0);
    height = 2 * margin + (has_size ? static_cast<int>(longest_side * (size.y / longest)) : 0);
  }

  /// In samples from the top left; z grows towards the viewer.
  vec3 project(vec3 point) const {
    return (turn * point - center) * vec3(zoom, -zoom, zoom) +
           vec3(width, height, 0) * (samples / 2.0F);
  }
};

struct Fragment {
  float depth = -std::numeric_limits<float>::infinity();
  vec3 painted = backdrop;
  vec3 wired = backdrop;
};

/// `edge_distance` is in samples.
Fragment shade(vec3 color, vec3 normal, float edge_distance, float depth) {
  constexpr vec3 to_light(-0.35F, 0.5F, 0.79F);
  const float light = 0.18F + 0.8F * std::max(0.0F, dot(unit_or(normal, vec3(0, 0, 1)), to_light));
  const float ink = std::clamp(1 - edge_distance, 0.0F, 1.0F);
  return {depth, color * light, vec3(0.62F, 0.68F, 0.75F) * light * (1 - 0.97F * ink)};
}

void draw_triangle(const Camera& camera, const Points& points, const Triangle& triangle,
                   const Paint& paint, std::vector<Fragment>& canvas) {
  Corners at;
  Corners normals;
  Box box;
  for (int i = 0; i < 3; ++i) {
    box.add(at[i] = camera.project(points.position(triangle[i])));
    normals[i] = camera.turn * load(points[triangle[i]], points.format().normal());
  }
  const float area = area_normal(at).z;
  if (!std::isnormal(area)) return;
  const vec3 heights =
      std::abs(area) /
      vec3(length(vec2(at[2] - at[1])), length(vec2(at[0] - at[2])), length(vec2(at[1] - at[0])));
  const vec2 size(camera.width * samples, camera.height * samples);
  const glm::ivec2 low = clamp(vec2(box.low), vec2(0), size);
  const glm::ivec2 high = clamp(vec2(box.high) + 1.0F, vec2(0), size);
  for (int y = low.y; y < high.y; ++y) {
    for (int x = low.x; x < high.x; ++x) {
      const vec3 sample(static_cast<float>(x) + 0.5F, static_cast<float>(y) + 0.5F, 0);
      vec3 shares;
      for (int i = 0; i < 3; ++i) {
        shares[i] = cross(at[(i + 1) % 3] - sample, at[(i + 2) % 3] - sample).z / area;
      }
      const vec3 gaps = shares * heights;
      const float gap = std::min({gaps.x, gaps.y, gaps.z});
      const float depth = point_at(at, shares).z;
      Fragment& fragment = canvas[static_cast<size_t>(y) * camera.width * samples + x];
      if (gap < 0 || depth <= fragment.depth) continue;
      const vec4 color = color_at(points, triangle, shares, paint);
      if (color.a < paint.alpha_cutoff) continue;
      // Rows run downwards, so it is the back of a face that has a positive area.
      fragment = shade(color, point_at(normals, area < 0 ? shares : -shares), gap, depth);
    }
  }
}

Image draw(const Camera& camera, const Exhibit& exhibit, const Paints& paints) {
  std::vector<Fragment> canvas(static_cast<size_t>(camera.width) * camera.height * samples *
                               samples);
  for (const Mesh& mesh : exhibit.meshes) {
    for (const Primitive& primitive : mesh.primitives) {
      for (const Triangle& triangle : primitive.triangles) {
        draw_triangle(camera, mesh.points, triangle, paint_of(primitive, paints), canvas);
      }
    }
  }
  Image image(camera.width, 2 * camera.height, {Channels::rgb, Sample::f32, Content::linear_color});
  const auto add = [&](int x, int y, vec3 color) {
    for (int c = 0; c < 3; ++c) {
      image.texel<float>(x, y)[c] += std::clamp(color[c], 0.0F, 1.0F) / (samples * samples);
    }
  };
  auto fragment = canvas.begin();
  for (int y = 0; y < camera.height * samples; ++y) {
    for (int x = 0; x < camera.width * samples; ++x, ++fragment) {
      add(x / samples, y / samples, fragment->painted);
      add(x / samples, y / samples + camera.height, fragment->wired);
    }
  }
  return image;
}

}  // namespace

Image draw_exhibits(std::span<const Exhibit> exhibits, const Paints& paints, int columns) {
  const Camera camera(exhibits);
  std::vector<Panel> panels(exhibits.size());
  parallel_for(panels.size(), [&](size_t i) {
    panels[i] = {exhibits[i].label, draw(camera, exhibits[i], paints)};
  });
  return contact_sheet(panels, std::min(columns, static_cast<int>(panels.size())));
}

}  // namespace kiln::mesh
