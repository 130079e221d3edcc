#include "kiln/tests/samples/meshes.hpp"

#include <cmath>
#include <numbers>
#include <utility>

#include "kiln/core/error.hpp"
#include "kiln/formats/gltf/scene_writer.hpp"
#include "kiln/scene/mend.hpp"

namespace kiln::samples {

using namespace scene;

namespace {

/// Exactly the same at 0 and at 1.
vec2 on_circle(float turns) {
  const float angle = 2 * std::numbers::pi_v<float> * glm::fract(turns);
  return {std::cos(angle), std::sin(angle)};
}

}  // namespace

Mesh patch(int columns, int rows, const std::function<vec3(float, float)>& place) {
  const PointFormat format{.uv_sets = 1};
  Mesh made{"patch", Points(format, static_cast<size_t>(columns + 1) * (rows + 1)), {{}}};
  for (int row = 0; row <= rows; ++row) {
    for (int column = 0; column <= columns; ++column) {
      const uint32_t at = row * (columns + 1) + column;
      const vec2 uv = vec2(column, row) / vec2(columns, rows);
      store(made.points[at], 0, place(uv.x, uv.y));
      store(made.points[at], format.uv(0), uv);
      if (row == rows || column == columns) continue;
      const uint32_t above = at + columns + 1;
      made.primitives[0].triangles.push_back({at, at + 1, above + 1});
      made.primitives[0].triangles.push_back({at, above + 1, above});
    }
  }
  Repairs poles_and_normals;
  mend(made, poles_and_normals);
  return made;
}

Mesh terrain(int cells, float left, const std::function<float(float, float)>& height) {
  return patch(cells, cells,
               [&](float z, float x) { return vec3(left + x, height(left + x, z), z); });
}

Mesh sphere(int columns, int rows) {
  return patch(columns, rows, [](float u, float v) {
    const vec2 meridian = on_circle(v / 2);
    const vec2 around = on_circle(u) * (v == 1 ? 0 : meridian.y);
    return vec3(around.y, -meridian.x, around.x);
  });
}

Mesh wreath(int triangles) {
  const int rows = std::max(3, static_cast<int>(std::sqrt(triangles / 8.0)));
  return patch(4 * rows, rows, [](float along, float across) {
    // So that the sums below round alike on both sides of a seam.
    const float u = glm::fract(along);
    const float v = glm::fract(across);
    const float lumps =
        on_circle(7 * u + 2 * v).x * on_circle(3 * v).y + 0.2F * on_circle(41 * u - 13 * v).y;
    const vec2 tube = on_circle(v) * (0.3F + 0.05F * lumps);
    const vec2 around = on_circle(u) * (1 + tube.x);
    return vec3(around.y, tube.y, around.x);
  });
}

Mesh flat_shaded(const Mesh& smooth) {
  Mesh flat = smooth;
  for (Triangle& triangle : flat.primitives[0].triangles) {
    const vec3 normal = normalize(area_normal(smooth.points.corners(triangle)));
    for (uint32_t& point : triangle) {
      point = flat.points.append(smooth.points[point]);
      store(flat.points[point], flat.points.format().normal(), normal);
    }
  }
  compact(flat);
  return flat;
}

void append(Mesh& whole, const Mesh& piece) {
  const uint32_t first = whole.points.append(piece.points.values());
  for (const auto [a, b, c] : piece.triangles()) {
    whole.primitives[0].triangles.push_back({first + a, first + b, first + c});
  }
}

void add_skin(Mesh& part, std::vector<Joint> joints, int influences,
              const std::function<void(vec3, SkinBlend&)>& weigh) {
  PointFormat format = part.points.format();
  format.influences = influences;
  part.points = reformatted(part.points, format);
  part.joints = std::move(joints);
  SkinBlend blend;
  for (size_t i = 0; i < part.points.size(); ++i) {
    weigh(part.points.position(i), blend);
    blend.flush(part.points[i], format);
  }
}

void add_target(Mesh& part, const std::string& name, const std::function<vec3(vec3)>& offset) {
  PointFormat format = part.points.format();
  const size_t at = PointFormat::offset(format.targets++);
  part.points = reformatted(part.points, format);
  part.targets.push_back({name});
  for (size_t i = 0; i < part.points.size(); ++i)
    store(part.points[i], at, offset(part.points.position(i)));
}

Scene model_of(std::vector<Mesh> meshes, int bones) {
  Scene model{{{"root"}}, std::move(meshes)};
  for (uint32_t bone = 0; std::cmp_less(bone, bones); ++bone) {
    model.nodes.push_back({fmt::format("bone {}", bone), bone, {vec3(0, bone > 0 ? 1 : 0, 0)}});
  }
  for (uint32_t i = 0; i < model.meshes.size(); ++i)
    model.nodes.push_back({model.meshes[i].name, 0, {}, i});
  return model;
}

std::vector<Joint> chain_joints(int bones) {
  std::vector<Joint> joints(bones);
  for (int bone = 0; bone < bones; ++bone) {
    joints[bone] = {static_cast<uint32_t>(bone + 1), Transform{vec3(0, -bone, 0)}.matrix()};
  }
  return joints;
}

Bytes glb_of(const Scene& model) {
  MemorySink sink;
  gltf::write_scene(model, sink);
  return std::move(sink).take();
}

}  // namespace kiln::samples
