#pragma once

#include <string>
#include <vector>

#include "kiln/core/bytes.hpp"
#include "kiln/scene/points.hpp"

// A scene in memory, with glTF's conventions: UV (0, 0) is an image's top left, times are seconds.
namespace kiln::scene {

struct Primitive {
  uint32_t material = none;
  std::vector<Triangle> triangles;
};

struct Target {
  std::string name;
  float weight = 0;  ///< Where no clip sets it.
};

struct Joint {
  uint32_t node = 0;
  mat4 inverse_bind{1};

  bool operator==(const Joint&) const = default;
};

/// One part.
struct Mesh {
  std::string name;
  Points points;
  std::vector<Primitive> primitives;  ///< One for each material.
  std::vector<Target> targets;
  std::vector<Joint> joints;  ///< Empty unless it is skinned.

  size_t triangle_count() const;
  /// Of all primitives, in their order.
  std::vector<Triangle> triangles() const;
};

struct Transform {
  vec3 translation{0};
  vec4 rotation{0, 0, 0, 1};  ///< A unit quaternion, x y z w.
  vec3 scale{1};

  mat4 matrix() const;
  bool operator==(const Transform&) const = default;
};

struct Node {
  std::string name;
  uint32_t parent = none;  ///< It comes before its children.
  Transform transform;
  uint32_t mesh = none;
};

enum class Property { translation, rotation, scale, weights };

struct Channel {
  uint32_t node = 0;
  Property property = Property::translation;
  bool steps = false;        ///< Each key holds until the next; otherwise they are blended.
  std::vector<float> times;  ///< Rising, and not empty.
  std::vector<float> values;

  size_t width() const { return values.size() / times.size(); }
};

struct Clip {
  std::string name;
  std::vector<Channel> channels;

  float duration() const;
};

/// An image file, PNG, JPEG or whatever an extension of glTF allows, as it will be embedded.
struct Picture {
  std::string name;
  std::string mime_type;
  Bytes bytes;

  bool operator==(const Picture&) const = default;
};

struct TextureUse {
  std::string slot;  ///< Where the material names it: "pbrMetallicRoughness/baseColorTexture".
  uint32_t picture = 0;
  std::string sampler;  ///< A glTF sampler, as JSON.

  bool operator==(const TextureUse&) const = default;
};

/// Baking only passes materials on, so they stay in glTF's words and lose nothing.
struct Material {
  std::string json;
  std::vector<TextureUse> textures;

  bool operator==(const Material&) const = default;
};

struct Scene {
  std::vector<Node> nodes;
  std::vector<Mesh> meshes;
  std::vector<Material> materials;
  std::vector<Picture> pictures;
  std::vector<Clip> clips;
  std::string copyright;

  /// As drawn: a mesh counts once for each node that shows it.
  size_t triangle_count() const;
  std::vector<uint32_t> nodes_showing(uint32_t mesh) const;
};

/// Drops the points that no triangle uses, and puts the rest in the order of first use.
void compact(Mesh& mesh);

/// Moves the mesh into another space. A skinned one still poses as before.
void transform(Mesh& mesh, const mat4& matrix);

}  // namespace kiln::scene
