#include "kiln/tests/support/shipped.hpp"

#include <zlib.h>

#include <cmath>
#include <glm/trigonometric.hpp>

#include "kiln/formats/gltf/glb.hpp"
#include "kiln/formats/gltf/members.hpp"
#include "kiln/scene/pose.hpp"
#include "kiln/tests/support/surface_error.hpp"

namespace kiln::test {
namespace {

using namespace scene;

struct Corner {
  vec3 position;
  vec3 normal;
  vec2 uv;
};

std::vector<Corner> corners_at_rest(const Scene& model) {
  std::vector<Corner> corners;
  for (const Mesh& mesh : posed_meshes(model, rest_pose(model))) {
    const PointFormat& format = mesh.points.format();
    for (const Primitive& primitive : mesh.primitives) {
      const bool has_uvs = std::min(format.uv_sets, primitive.attributes.uv_sets) > 0;
      std::vector<bool> seen(mesh.points.size());
      for (const Triangle& triangle : primitive.triangles) {
        for (const uint32_t point : triangle) {
          if (seen[point]) continue;
          seen[point] = true;
          const PointView row = mesh.points[point];
          corners.push_back({load(row, 0),
                             primitive.attributes.normals ? load(row, format.normal()) : vec3(0),
                             has_uvs ? load<vec2>(row, format.uv(0)) : vec2(NAN)});
        }
      }
    }
  }
  return corners;
}

}  // namespace

double posed_error(const Scene& source, const Scene& shipped, int samples) {
  double largest = 0;
  const auto compare = [&](const auto& pose_of) {
    const auto surface = [&](const Scene& model) {
      return triangles_of(posed_meshes(model, pose_of(model)));
    };
    largest = std::max(largest, surface_error(surface(source), surface(shipped), samples).max);
  };
  compare(rest_pose);
  if (std::ranges::any_of(source.meshes, [](const Mesh& mesh) { return !mesh.targets.empty(); })) {
    compare([](const Scene& model) {
      Pose pose = rest_pose(model);
      for (std::vector<float>& weights : pose.weights) std::ranges::fill(weights, 0.5F);
      return pose;
    });
  }
  if (source.clips.empty()) return largest;
  double total = 0;
  for (const Clip& clip : source.clips) total += clip.duration();
  for (const double share : {0.17, 0.51, 0.87}) {
    size_t clip = 0;
    double time = share * total;
    while (time > source.clips[clip].duration()) time -= source.clips[clip++].duration();
    compare([&](const Scene& model) { return pose_at(model, model.clips.at(clip), time); });
  }
  return largest;
}

CornerErrors corner_errors(const Scene& source, const Scene& shipped, float reach) {
  std::vector<Corner> corners = corners_at_rest(source);
  const size_t first_shipped = corners.size();
  std::ranges::copy(corners_at_rest(shipped), std::back_inserter(corners));
  std::vector<vec3> positions(corners.size());
  std::ranges::transform(corners, positions.begin(), &Corner::position);
  std::vector<CornerErrors> nearest(corners.size() - first_shipped, {INFINITY, INFINITY});
  for_each_near_pair(positions, reach, [&](uint32_t a, uint32_t b) {
    if (a > b) std::swap(a, b);
    if (a >= first_shipped || b < first_shipped) return;
    CornerErrors& best = nearest[b - first_shipped];
    const float turn = glm::degrees(distance(corners[a].normal, corners[b].normal));
    const vec2 slide = abs(corners[a].uv - corners[b].uv);
    best.degrees = std::min(best.degrees, corners[b].normal == vec3(0) ? 0 : turn);
    best.uv = std::min(best.uv, std::isnan(corners[b].uv.x) ? 0 : std::max(slide.x, slide.y));
  });
  return {std::ranges::max(nearest, {}, &CornerErrors::degrees).degrees,
          std::ranges::max(nearest, {}, &CornerErrors::uv).uv};
}

Bytes without_images(ByteView glb) {
  const gltf::GlbReader reader(glb);
  std::vector<bool> is_image(glb.size());
  for (const Json& image : gltf::items_of(reader.root(), "images")) {
    const ByteView view = reader.view(image.at("bufferView").integer());
    std::fill_n(is_image.begin() + (view.data() - glb.data()), view.size(), true);
  }
  Bytes rest;
  for (size_t i = 0; i < glb.size(); ++i) {
    if (!is_image[i]) rest.push_back(glb[i]);
  }
  return rest;
}

size_t gzipped_size(ByteView bytes) {
  constexpr size_t larger_frame = 12;  // gzip's header and trailer, against zlib's.
  Bytes packed(compressBound(bytes.size()));
  uLongf size = packed.size();
  compress2(packed.data(), &size, bytes.data(), bytes.size(), 9);
  return size + larger_frame;
}

}  // namespace kiln::test
