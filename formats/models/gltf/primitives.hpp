#pragma once

#include <map>
#include <memory>

#include "kiln/formats/models/draco/draco.hpp"
#include "kiln/formats/models/gltf/source.hpp"

namespace kiln::importing {

/// Decodes accessors, and keeps those of the last mesh: a whole scene's may share one.
class AccessorCache {
 public:
  explicit AccessorCache(const gltf::GlbReader& glb) : glb_(glb) {}

  /// It stays valid until the next mesh.
  std::span<const float> floats(int64_t accessor);
  void start_mesh() { earlier_ = std::exchange(current_, {}); }

 private:
  const gltf::GlbReader& glb_;
  std::map<int64_t, std::vector<float>> current_, earlier_;
};

/// An attribute's values, a few for each vertex.
struct Column {
  std::span<const float> values;
  size_t width = 0;

  bool is_empty() const { return width == 0; }
  scene::PointView operator[](size_t vertex) const { return values.subspan(vertex * width, width); }
};

/// The vertices that one or more primitives index, decoded and checked.
struct VertexArray {
  struct Target {
    Column positions, normals;
  };
  struct Influences {
    Column joints, weights;
  };

  size_t count = 0;
  Column positions, normals, tangents;
  std::vector<Column> uvs, colors;
  std::vector<Influences> influences;
  std::vector<Target> targets;
  DracoMesh draco;  ///< What the columns lie in, if the primitive is compressed.
};

/// The primitive must have positions. Warns of what is left out.
VertexArray read_vertices(const Json& primitive, AccessorCache& accessors, GltfSource& source);

/// Indices into `vertices`, whether the primitive is a list, a strip or a fan.
std::vector<scene::Triangle> read_triangles(const Json& primitive, const VertexArray& vertices,
                                            GltfSource& source);

}  // namespace kiln::importing
