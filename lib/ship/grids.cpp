#include "kiln/ship/grids.hpp"

#include "kiln/scene/rounding.hpp"

namespace kiln::ship {
namespace {

using namespace scene;

/// The length that a quarter of the edges fall short of, from a sample.
float short_edge(const Mesh& mesh) {
  constexpr size_t samples = 1000;
  const size_t stride = 1 + mesh.triangle_count() / samples;
  std::vector<float> lengths;
  for (const Primitive& primitive : mesh.primitives) {
    for (size_t i = 0; i < primitive.triangles.size(); i += stride) {
      const Corners at = mesh.points.corners(primitive.triangles[i]);
      for (int k = 0; k < 3; ++k) lengths.push_back(distance(at[k], at[(k + 1) % 3]));
    }
  }
  std::erase(lengths, 0.0F);
  if (lengths.empty()) return std::numeric_limits<float>::infinity();
  const auto quartile = lengths.begin() + std::ssize(lengths) / 4;
  std::ranges::nth_element(lengths, quartile);
  return *quartile;
}

float position_step(const Mesh& mesh, float scale, float tolerance) {
  constexpr float steps_across = 1024;
  constexpr float steps_along_edge = 4;
  constexpr float half_diagonal = 0.8661F;  // Of a cube: the farthest that rounding moves.
  const float own_size = mesh.points.bounds().diagonal();
  // What has no size at rest may get one in a clip, so it goes by its own.
  const float allowed = scale > 0 && tolerance > 0 ? tolerance / scale : own_size * 1e-4F;
  // The offsets of targets that play together add their errors.
  const float targets = std::min(4.0F, std::sqrt(1 + static_cast<float>(mesh.targets.size()) / 2));
  return step_below(std::min({allowed / half_diagonal / targets, own_size / steps_across,
                              short_edge(mesh) / steps_along_edge}));
}

/// A border that two meshes share would open if its sides were rounded differently.
void share_steps(std::vector<Mesh>& meshes) {
  const auto step_of = [](const Mesh& mesh) { return mesh.grid.position; };
  if (std::ranges::count(meshes, step_of(meshes.front()), step_of) == std::ssize(meshes)) return;
  size_t count = 0;
  for (const Mesh& mesh : meshes) count += mesh.points.size();
  Points positions({}, count);
  std::vector<uint32_t> owners;
  for (uint32_t mesh = 0; mesh < meshes.size(); ++mesh) {
    for (size_t i = 0, own = meshes[mesh].points.size(); i < own; ++i) {
      store(positions[owners.size()], 0, meshes[mesh].points.position(i));
      owners.push_back(mesh);
    }
  }
  Forest touching(meshes.size());
  const std::vector<uint32_t> firsts = first_equal(positions, 3);
  for (size_t i = 0; i < count; ++i) touching.attach(owners[i], owners[firsts[i]]);
  for (uint32_t mesh = 0; mesh < meshes.size(); ++mesh) {
    float& shared = meshes[touching.root(mesh)].grid.position;
    shared = std::min(shared, meshes[mesh].grid.position);
  }
  for (uint32_t mesh = 0; mesh < meshes.size(); ++mesh) {
    meshes[mesh].grid.position = meshes[touching.root(mesh)].grid.position;
  }
}

/// For each material, and last for none, the UVs that it is drawn with.
std::vector<Box> uv_ranges(const Scene& model) {
  std::vector<Box> ranges(model.materials.size() + 1);
  for (const Mesh& mesh : model.meshes) {
    const PointFormat& format = mesh.points.format();
    for (const Primitive& primitive : mesh.primitives) {
      Box& range = ranges[std::min<size_t>(primitive.material, model.materials.size())];
      for (int set = 0; set < std::min(format.uv_sets, primitive.attributes.uv_sets); ++set) {
        for (const Triangle& triangle : primitive.triangles) {
          for (const uint32_t point : triangle) {
            range.add({load<vec2>(mesh.points[point], format.uv(set)), 0});
          }
        }
      }
    }
  }
  return ranges;
}

void choose_uv_steps(Scene& model, int bits) {
  constexpr float finest = 0x1p-16F;
  const std::vector<Box> ranges = uv_ranges(model);
  const float steps = std::ldexp(1.0F, bits) - 1;
  for (Mesh& mesh : model.meshes) {
    vec2 span(1);  // However often a texture repeats, one copy gets all the steps.
    for (Primitive& primitive : mesh.primitives) {
      const Box& range = ranges[std::min<size_t>(primitive.material, model.materials.size())];
      if (range.diagonal() > 0) span = min(span, vec2(range.high - range.low));
      for_each_material_index(primitive, [&](uint32_t material) {
        for (const TextureUse& use : model.materials[material].textures) {
          span = min(span, 1.0F / max(abs(use.transform.scale), 1.0F));
        }
      });
    }
    // An atlas that leaves a margin is not worth a whole bit more.
    constexpr float margin = 1.1F;
    const vec2 step = max(span * margin / steps, finest);
    mesh.grid.uv = {step_below(step.x), step_below(step.y)};
  }
}

}  // namespace

void choose_grids(Scene& model, const Extents& extents, float tolerance, int uv_bits) {
  for (size_t i = 0; i < model.meshes.size(); ++i) {
    model.meshes[i].grid.position = position_step(model.meshes[i], extents.scales[i], tolerance);
  }
  share_steps(model.meshes);
  choose_uv_steps(model, uv_bits);
}

}  // namespace kiln::ship
