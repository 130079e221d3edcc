#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string_view>
#include <vector>

#include "kiln/core/bytes.hpp"
#include "kiln/core/json.hpp"
#include "kiln/formats/bytes/byte_sink.hpp"

/// The binary container of glTF 2.0, and the typed arrays in it. What a scene means is left to
/// the callers, who write and read its JSON themselves.
namespace kiln::gltf {

/// The values are glTF's own.
enum class Component { i8 = 5120, u8 = 5121, i16 = 5122, u16 = 5123, u32 = 5125, f32 = 5126 };
enum class Target { none = 0, vertices = 34962, indices = 34963 };
enum class Shape { scalar, vec2, vec3, vec4, mat2, mat3, mat4 };

size_t size_of(Component component);
size_t component_count(Shape shape);

/// How a file stores its arrays: as they are given, each in a view of its own; in few views, and
/// with KHR_mesh_quantization; or that with EXT_meshopt_compression too.
enum class Geometry { plain, quantized, meshopt };

/// EXT_meshopt_compression's forms of numbers that compress better than what they stand for.
enum class Filter { none, octahedral, quaternion, exponential };

struct AccessorLayout {
  Component component = Component::f32;
  Shape shape = Shape::scalar;
  Target target = Target::none;
  bool normalized = false;
  /// Stores the data's `min` and `max`, as positions and animation times require.
  bool bounds = false;
  /// The form that the elements are given in. They are then padded already.
  Filter filter = Filter::none;
  /// Whether only the elements that are not zero may be stored, if they are few.
  bool may_be_sparse = false;
  bool is_of_clip = false;
  /// So many elements on lies the one that an element most resembles.
  size_t period = 1;
};

/// What a file's bytes go to.
struct GlbSizes {
  size_t json = 0;
  size_t images = 0;
  size_t clips = 0;
  size_t geometry = 0;      ///< All the rest of the buffer.
  size_t gpu_geometry = 0;  ///< Vertices and indices once they are decoded.
};

/// Collects a document and its one buffer. Each `add` returns the index of what it added.
///
///     GlbBuilder glb;
///     const AccessorLayout layout{.shape = Shape::vec3, .bounds = true};
///     const int points = glb.add_accessor(bytes_of(positions), layout);
///     const Json primitive = Json::Object{{"attributes", Json::Object{{"POSITION", points}}}};
///     glb.add("meshes", Json::Object{{"primitives", Json::Array{primitive}}});
///     glb.write(sink);
class GlbBuilder {
 public:
  explicit GlbBuilder(Geometry geometry = Geometry::plain);

  Geometry geometry() const { return geometry_; }

  /// The document, which starts with its `asset`. `buffers` is filled in by `write`.
  Json& root() { return root_; }

  /// Appends to a top-level array, such as "nodes".
  int add(std::string_view array, Json item);
  /// The same, unless its like has been added by this before.
  int add_once(std::string_view array, Json item);

  /// The view starts at a multiple of four bytes. glTF allows no empty one.
  int add_view(ByteView bytes, Target target = Target::none);
  /// The same for records of `size` bytes, a multiple of four, which `Geometry::meshopt`
  /// compresses.
  int add_records(ByteView bytes, size_t size, bool are_of_clip = false);

  /// `elements` are tightly packed. Those that glTF wants aligned to four bytes (vertex attributes,
  /// the columns of matrices) are padded here. Compression may turn a triangle's corners round.
  int add_accessor(ByteView elements, const AccessorLayout& layout);
  /// The same, unless its like has been added by this before.
  int add_accessor_once(ByteView elements, const AccessorLayout& layout);

  /// Embeds an image file.
  int add_image(ByteView file, std::string_view mime_type, std::string_view name = {});

  /// These list the extension in `extensionsUsed` and `extensionsRequired`.
  void use_extension(std::string_view name) { add_once("extensionsUsed", name); }
  void require_extension(std::string_view name) { add_once("extensionsRequired", name); }

  /// Throws a `limit` error beyond the 4 GiB that the container can hold.
  GlbSizes write(ByteSink& sink);

 private:
  /// A view that grows until the file is written.
  struct Stream {
    Target target;
    size_t stride;
    Filter filter;
    bool is_of_clip;
    bool is_shared;  ///< By all accessors that agree in the above.
    int view = 0;
    Bytes bytes;
  };

  Json store(ByteView bytes, Target target, size_t stride);
  Json store(Stream& stream);
  Stream& stream_like(Stream wanted);
  Json add_sparse(ByteView elements, size_t size, size_t stride);

  Geometry geometry_;
  Json root_;
  Bytes buffer_;
  std::vector<Stream> streams_;
  size_t decoded_size_ = 0;  ///< Of all compressed views.
  GlbSizes sizes_;
  std::map<std::string, int> added_once_;
};

bool is_glb(ByteView file);

/// Turns the integers of a normalized accessor into fractions, and leaves any other's alone.
void normalize_as(const Json& accessor, std::span<float> values);

/// A glTF document and its buffers. Whatever points outside them gets an `invalid` error.
class GlbReader {
 public:
  /// Gives the bytes behind a buffer's `uri`, when they are first needed.
  using UriLoader = std::function<Bytes(const std::string& uri)>;

  /// A GLB file, which must outlive the reader.
  explicit GlbReader(ByteView file, UriLoader load = {});
  /// The JSON of a .gltf file.
  static GlbReader of_document(Json root, UriLoader load);

  const Json& root() const { return root_; }
  ByteView binary() const { return binary_; }

  /// An item of a top-level array.
  const Json& item(std::string_view array, int64_t index) const;
  /// The length of a top-level array; 0 if there is none.
  size_t count(std::string_view array) const;

  /// Decoded, if it has EXT_meshopt_compression.
  ByteView view(int64_t index) const;

  /// An accessor's components, element after element, with sparse values applied. Normalized
  /// integers become fractions.
  std::vector<float> floats(int64_t accessor) const;
  /// The same for an accessor of unsigned integers, as they are stored.
  std::vector<uint32_t> integers(int64_t accessor) const;

 private:
  GlbReader() = default;

  ByteView buffer(int64_t index) const;
  /// What an object's `buffer`, `byteOffset` and `byteLength` point at.
  ByteView slice(const Json& range) const;
  template <class Number>
  std::vector<Number> components(int64_t accessor) const;

  Json root_;
  ByteView binary_;
  UriLoader load_;
  mutable std::map<int64_t, Bytes> loaded_buffers_, decoded_views_;
};

}  // namespace kiln::gltf
