#include "kiln/mesh/crowd.hpp"

#include <cmath>

#include "kiln/core/error.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/mesh/crowd/stand_in.hpp"

namespace kiln::mesh {
namespace {

/// Key times are rounded floats. A duration that was meant as a whole number of frames is made
/// one, so that a hair's breadth does not cost a further frame.
double tidy_duration(double duration, double fps) {
  const double whole = std::round(duration * fps);
  if (std::abs(duration * fps - whole) > 1e-6 * whole) return duration;
  duration = whole / fps;
  return duration * fps > whole ? std::nextafter(duration, 0.0) : duration;
}

std::array<uint8_t, 2> pack_normal(dvec3 normal) {
  normal /= std::abs(normal.x) + std::abs(normal.y) + std::abs(normal.z);
  glm::dvec2 folded(normal);
  if (normal.z < 0) {
    folded = {std::copysign(1 - std::abs(normal.y), normal.x),
              std::copysign(1 - std::abs(normal.x), normal.y)};
  }
  folded = round((folded + 1.0) * 127.5);
  return {static_cast<uint8_t>(folded.x), static_cast<uint8_t>(folded.y)};
}

/// Vertices that differ only in colour share their normal.
void pack_frame(std::span<const vec3> positions, const StandIn& stand_in, const Box& box,
                std::span<runtime::PackedVertex> packed) {
  std::vector<dvec3> normals(positions.size(), dvec3(0));
  for (const auto [a, b, c] : stand_in.figure.mesh.primitives[0].triangles) {
    const dvec3 normal = area_normal<dvec3>({positions[a], positions[b], positions[c]});
    for (const uint32_t vertex : {a, b, c}) normals[vertex] += normal;
  }
  for (size_t i = 0; i < packed.size(); ++i) {
    const uint32_t point = stand_in.coloring.points[i];
    for (int axis = 0; axis < 3; ++axis) {
      const double low = box.low[axis];
      const double size = box.high[axis] - low;
      const double share = size > 0 ? (positions[point][axis] - low) / size : 0;
      packed[i].position[axis] = static_cast<uint16_t>(std::lround(share * 65535));
    }
    packed[i].normal = pack_normal(unit_or(normals[point], dvec3(0, 1, 0)));
  }
}

double frame_count(const Clip& clip, double fps) {
  return std::ceil(tidy_duration(clip.duration(), fps) * fps) + 1;
}

void add_clip(const Scene& model, const Clip& clip, const StandIn& stand_in, Crowd& crowd) {
  const double duration = tidy_duration(clip.duration(), crowd.fps);
  const double count = frame_count(clip, crowd.fps);
  const size_t vertices = crowd.colors.size();
  std::vector<std::vector<vec3>> frames(static_cast<size_t>(count));
  parallel_for(frames.size(), [&](size_t frame) {
    const double time = std::min(static_cast<double>(frame) / crowd.fps, duration);
    const Moment moment = stand_in.figure.moment(model, pose_at(model, clip, time));
    frames[frame] = moment.positions_of(stand_in.figure.mesh.points);
  });
  Box box;
  for (const std::vector<vec3>& positions : frames) {
    for (const vec3 position : positions) {
      if (!std::isfinite(position.x + position.y + position.z)) {
        fail(ErrorKind::invalid, "clip '{}' moves a vertex to infinity", clip.name);
      }
      box.add(position);
    }
  }
  crowd.clips.push_back({{static_cast<uint32_t>(crowd.frame_count()),
                          static_cast<uint32_t>(count),
                          duration,
                          {box.low.x, box.low.y, box.low.z},
                          {box.high.x, box.high.y, box.high.z}},
                         clip.name});
  for (const std::vector<vec3>& positions : frames) {
    crowd.frames.resize(crowd.frames.size() + vertices);
    pack_frame(positions, stand_in, box, std::span(crowd.frames).last(vertices));
  }
}

}  // namespace

Mesh Crowd::frame_mesh(const Clip& clip, size_t frame) const {
  const PointFormat format{.color_sets = 1};
  Mesh mesh{.points = Points(format, colors.size()), .primitives = {{none, triangles}}};
  for (size_t i = 0; i < colors.size(); ++i) {
    const runtime::PackedVertex& vertex = frames[(clip.first + frame) * colors.size() + i];
    store(mesh.points[i], 0, load(unpack_position(vertex, clip), 0));
    store(mesh.points[i], format.normal(), load(unpack_normal(vertex), 0));
    store(mesh.points[i], format.color(0), vec4(colors[i], 1));
  }
  return mesh;
}

double count_crowd_frames(const Scene& model, double fps) {
  double count = 0;
  for (const Clip& clip : model.clips) count += frame_count(clip, fps);
  return std::max(count, 1.0);
}

Crowd build_crowd(const Scene& model, const Paints& paints, size_t triangles, double fps) {
  const StandIn stand_in = make_stand_in(model, paints, triangles);
  Crowd crowd{fps, std::ranges::any_of(paints, &Paint::double_sided), stand_in.coloring.triangles,
              stand_in.coloring.colors};
  crowd.outline_iou = stand_in.outline.iou;
  crowd.outline_lost = stand_in.outline.lost;
  constexpr double most_stored_vertices = 1 << 27;
  const double frames = count_crowd_frames(model, fps);
  if (frames * static_cast<double>(crowd.colors.size()) > most_stored_vertices) {
    fail(ErrorKind::limit,
         "its clips have {:.0f} frames, which would take more than 1 GiB; lower --fps, or choose "
         "with --clip",
         frames);
  }
  for (const Clip& clip : model.clips) add_clip(model, clip, stand_in, crowd);
  if (model.clips.empty()) add_clip(model, {"rest"}, stand_in, crowd);
  return crowd;
}

Image vertex_animation_texture(const Crowd& crowd) {
  Image image(static_cast<int>(crowd.colors.size()), static_cast<int>(crowd.frame_count()),
              {Channels::rgba, Sample::u16, Content::data, Alpha::data});
  std::ranges::copy(bytes_of(crowd.frames), image.bytes().begin());
  return image;
}

}  // namespace kiln::mesh
