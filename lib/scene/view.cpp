#include "kiln/scene/view.hpp"

#include <glm/matrix.hpp>

#include "kiln/core/parallel.hpp"
#include "kiln/scene/paint.hpp"
#include "kiln/scene/pose.hpp"

namespace kiln::scene {
namespace {

constexpr int samples = 2;  // Along each side of a pixel.

/// A material's parts, each of which has its own texture.
struct Paintwork {
  Paint base, glow, light;
  bool is_unlit = false;
  bool blends = false;
};

Paintwork paintwork_of(const Material& material, std::span<const Image> pictures) {
  Paintwork work{.base = {.factor = material.base_color, .double_sided = material.double_sided},
                 .glow = {.factor = {material.emission, 1}},
                 .is_unlit = material.unlit,
                 .blends = material.alpha_mode == AlphaMode::blend};
  if (material.alpha_mode == AlphaMode::mask) work.base.alpha_cutoff = material.alpha_cutoff;
  for (const TextureUse& use : material.textures) {
    const bool is_light = use.role() == Role::light;
    const Image& picture = pictures[use.picture];
    if (picture.texel_count() == 0) continue;
    if (!is_light && use.slot != Slot::base_color && use.slot != Slot::emission) continue;
    Paint& paint = is_light ? work.light : (use.slot == Slot::emission ? work.glow : work.base);
    paint.texture = {std::shared_ptr<void>(), &picture};
    paint.uv_set = use.uv_set;
    paint.uv_transform = use.transform.matrix();
    paint.wrap = use.sampler.wrap;
    if (!is_light) continue;
    const Json* intensity = material.passthrough.extensions.at(use.place[0]).find("intensity");
    paint.factor = vec4(intensity != nullptr ? static_cast<float>(intensity->number()) : 1);
  }
  return work;
}

/// A triangle that may be seen. A sample's ray (x, y, 1) times `edges` gives its shares, but for a
/// factor; that needs no clipping at the eye (Olano and Greer, 1997).
struct Face {
  const Points* points;
  Triangle triangle;
  const Paintwork* work;
  glm::mat3 edges;
  vec3 normal;
  glm::ivec2 low, high;
  float depth;
};

class Canvas {
 public:
  Canvas(int width, int height, float field_of_view)
      : size_(width * samples, height * samples),
        zoom_(static_cast<float>(size_.y) / 2 / std::tan(field_of_view / 2)),
        colors_(static_cast<size_t>(size_.x) * size_.y),
        nearness_(colors_.size()) {}

  /// The points are in the camera's space.
  void add(const Points& points, const Triangle& triangle, const Paintwork& work) {
    const Corners at = points.corners(triangle);
    const vec3 normal = area_normal(at);
    if (dot(normal, at[0]) >= 0 && !work.base.double_sided) return;
    glm::dmat3 rays;
    Box box;
    int ahead = 0;
    for (int i = 0; i < 3; ++i) {
      rays[i] = {vec2(at[i].x, -at[i].y) * zoom_ - vec2(size_) / 2.0F * at[i].z, -at[i].z};
      ahead += at[i].z < 0 ? 1 : 0;
      box.add(rays[i] / rays[i].z);
    }
    if (ahead == 0 || !std::isnormal(determinant(rays))) return;
    if (ahead < 3) box = {vec3(0), vec3(size_, 0)};
    const glm::ivec2 low = clamp(vec2(box.low), vec2(0), vec2(size_));
    const glm::ivec2 high = clamp(vec2(box.high) + 1.0F, vec2(0), vec2(size_));
    if (low.x == high.x || low.y == high.y) return;
    faces_.push_back({&points, triangle, &work, inverse(rays), normalize(normal), low, high,
                      -(at[0].z + at[1].z + at[2].z)});
  }

  Image finish() && {
    // What is opaque from near to far, and then what blends from far to near.
    std::ranges::stable_sort(faces_, {}, [](const Face& face) {
      return std::pair(face.work->blends, face.work->blends ? -face.depth : face.depth);
    });
    parallel_rows(size_.y, 64 * size_.x, [&](int first, int end) {
      for (const Face& face : faces_) {
        for (int y = std::max(first, face.low.y); y < std::min(end, face.high.y); ++y)
          draw_row(face, y);
      }
    });
    Image image(size_.x / samples, size_.y / samples,
                {Channels::rgb, Sample::f32, Content::linear_color});
    for (int y = 0; y < size_.y; ++y) {
      for (int x = 0; x < size_.x; ++x) {
        *image.texel<vec3>(x / samples, y / samples) +=
            clamp(colors_[static_cast<size_t>(y) * size_.x + x], 0.0F, 1.0F) /
            float{samples * samples};
      }
    }
    return image;
  }

 private:
  void draw_row(const Face& face, int y) {
    const vec3 start = face.edges * vec3(0.5F, static_cast<float>(y) + 0.5F, 1);
    auto from = static_cast<float>(face.low.x);
    auto to = static_cast<float>(face.high.x - 1);
    for (int i = 0; i < 3; ++i) {
      const float slope = face.edges[0][i];
      if (slope > 0) from = std::max(from, std::ceil(-start[i] / slope - 1e-3F));
      if (slope < 0) to = std::min(to, std::floor(-start[i] / slope + 1e-3F));
      if (slope == 0 && start[i] < 0) return;
    }
    if (from > to) return;
    for (auto x = static_cast<int>(from); x <= static_cast<int>(to); ++x) {
      const vec3 shares = start + face.edges[0] * static_cast<float>(x);
      const float nearness = shares[0] + shares[1] + shares[2];
      const size_t at = static_cast<size_t>(y) * size_.x + x;
      if (nearness <= nearness_[at] * (face.work->blends ? 0.9999F : 1)) continue;
      const vec4 color = shade(face, shares / nearness);
      if (color.a < face.work->base.alpha_cutoff) continue;
      colors_[at] = mix(colors_[at], vec3(color), face.work->blends ? color.a : 1);
      if (!face.work->blends) nearness_[at] = nearness;
    }
  }

  static vec4 shade(const Face& face, vec3 shares) {
    const Paintwork& work = *face.work;
    const vec4 base = color_at(*face.points, face.triangle, shares, work.base);
    if (work.is_unlit) return base;
    const vec3 light = work.light.texture
                           ? texture_at(*face.points, face.triangle, shares, work.light)
                           : vec3(0.3F + 0.7F * std::abs(face.normal.z));
    return {vec3(base) * light + vec3(texture_at(*face.points, face.triangle, shares, work.glow)),
            base.a};
  }

  glm::ivec2 size_;
  float zoom_;
  std::vector<vec3> colors_;
  std::vector<float> nearness_;  ///< One over the depth.
  std::vector<Face> faces_;
};

}  // namespace

Image draw_view(const Scene& model, const View& view, std::span<const Image> pictures) {
  std::vector<Paintwork> works;
  works.reserve(model.materials.size() + 1);
  for (const Material& material : model.materials)
    works.push_back(paintwork_of(material, pictures));
  works.emplace_back();
  mat4 eye = view.eye;
  for (int axis = 0; axis < 3; ++axis) eye[axis] = vec4(unit_or(vec3(eye[axis]), vec3(0)), 0);
  Canvas canvas(view.width, view.height, view.field_of_view);
  std::vector<Mesh> meshes = posed_meshes(model, rest_pose(model));
  for (Mesh& mesh : meshes) {
    transform(mesh.points, inverse(eye));
    for (const Primitive& primitive : mesh.primitives) {
      const Paintwork& work = works[std::min<size_t>(primitive.material, works.size() - 1)];
      for (const Triangle& triangle : primitive.triangles) canvas.add(mesh.points, triangle, work);
    }
  }
  return std::move(canvas).finish();
}

}  // namespace kiln::scene
