#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

// Draws many meshes that have the glTF extension KILN_crowd in one call. This file stands alone:
// copy it into an engine.
namespace kiln::runtime {

using Float3 = std::array<float, 3>;

/// One vertex in one frame, as it lies in the extension's buffer view.
struct PackedVertex {
  std::array<uint16_t, 3> position{};
  std::array<uint8_t, 2> normal{};
};

struct CrowdClip {
  uint32_t first = 0;  ///< In frames.
  uint32_t frames = 1;
  double duration = 0;
  Float3 min{};
  Float3 max{};
};

/// Points into a loaded file.
struct CrowdMesh {
  double fps = 20;
  const PackedVertex* frames = nullptr;
  const Float3* colors = nullptr;  ///< COLOR_0, in linear light.
  size_t vertex_count = 0;
  const uint32_t* indices = nullptr;
  size_t index_count = 0;
};

inline Float3 unpack_position(const PackedVertex& vertex, const CrowdClip& clip) {
  Float3 position;
  for (size_t i = 0; i < 3; ++i) {
    const float share = static_cast<float>(vertex.position[i]) / 65535;
    position[i] = clip.min[i] + (clip.max[i] - clip.min[i]) * share;
  }
  return position;
}

inline Float3 normalized(const Float3& vector) {
  const float size =
      std::sqrt(vector[0] * vector[0] + vector[1] * vector[1] + vector[2] * vector[2]);
  return size > 0 ? Float3{vector[0] / size, vector[1] / size, vector[2] / size} : vector;
}

inline Float3 unpack_normal(const PackedVertex& vertex) {
  const float x = static_cast<float>(vertex.normal[0]) * 2 / 255 - 1;
  const float y = static_cast<float>(vertex.normal[1]) * 2 / 255 - 1;
  const float z = 1 - std::abs(x) - std::abs(y);
  if (z >= 0) return normalized({x, y, z});
  return normalized({std::copysign(1 - std::abs(y), x), std::copysign(1 - std::abs(x), y), z});
}

/// Two frames of the file, and how far a moment lies from the one to the other.
struct FramePair {
  uint32_t from = 0;
  uint32_t to = 0;
  float blend = 0;
};

/// The last frame is at the clip's very end, so the step to it may be short.
inline FramePair frames_at(const CrowdClip& clip, double fps, double time, bool loops) {
  if (loops && clip.duration > 0) time -= std::floor(time / clip.duration) * clip.duration;
  const uint32_t last = clip.frames - 1;
  if (!(time > 0) || last == 0) return {clip.first, clip.first, 0};
  if (time >= clip.duration || time * fps >= last) return {clip.first + last, clip.first + last, 0};
  const auto frame = static_cast<uint32_t>(time * fps);
  const double start = frame / fps;
  const double end = frame + 1 == last ? clip.duration : (frame + 1) / fps;
  return {clip.first + frame, clip.first + frame + 1,
          static_cast<float>((time - start) / (end - start))};
}

/// One far character.
struct Figure {
  double time = 0;
  bool loops = true;
  /// Where the scene's X, Y and Z axes point, all equally long, and then where its origin lies.
  std::array<Float3, 4> placement{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}}};
  Float3 tint{1, 1, 1};
};

/// One vertex buffer and one index buffer, for any number of characters of any meshes.
struct CrowdBatch {
  struct Vertex {
    Float3 position;
    Float3 normal;
    Float3 color;
  };
  std::vector<Vertex> vertices;
  std::vector<uint32_t> indices;

  /// Keeps the memory for the next frame.
  void clear() {
    vertices.clear();
    indices.clear();
  }

  void append(const CrowdMesh& mesh, const CrowdClip& clip, const Figure& figure) {
    const auto base = static_cast<uint32_t>(vertices.size());
    for (size_t i = 0; i < mesh.index_count; ++i) indices.push_back(base + mesh.indices[i]);
    const FramePair pair = frames_at(clip, mesh.fps, figure.time, figure.loops);
    const auto place = [&](const Float3& from, const Float3& to, Float3 sum) {
      for (size_t axis = 0; axis < 3; ++axis) {
        const float along = (1 - pair.blend) * from[axis] + pair.blend * to[axis];
        for (size_t i = 0; i < 3; ++i) sum[i] += along * figure.placement[axis][i];
      }
      return sum;
    };
    for (size_t i = 0; i < mesh.vertex_count; ++i) {
      const PackedVertex& from = mesh.frames[pair.from * mesh.vertex_count + i];
      const PackedVertex& to = mesh.frames[pair.to * mesh.vertex_count + i];
      const Float3& color = mesh.colors[i];
      vertices.push_back(
          {place(unpack_position(from, clip), unpack_position(to, clip), figure.placement[3]),
           normalized(place(unpack_normal(from), unpack_normal(to), {})),
           {color[0] * figure.tint[0], color[1] * figure.tint[1], color[2] * figure.tint[2]}});
    }
  }
};

}  // namespace kiln::runtime
