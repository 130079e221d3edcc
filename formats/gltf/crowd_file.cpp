#include "kiln/formats/gltf/crowd_file.hpp"

#include <cmath>
#include <cstring>

#include "kiln/formats/gltf/members.hpp"
#include "kiln/formats/gltf/scene_writer.hpp"

namespace kiln::gltf {
namespace {

using mesh::Crowd;
using scene::vec3;

static_assert(sizeof(runtime::PackedVertex) == 8);

Crowd::Clip read_clip(const Json& json, size_t frame_count) {
  Crowd::Clip clip;
  clip.name = json.at("name").string();
  clip.first = index_below(json.at("first"), frame_count);
  clip.frames = index_below(json.at("frames"), frame_count - clip.first + 1);
  clip.duration = json.at("duration").number();
  if (clip.frames == 0) fail(ErrorKind::invalid, "clip '{}' has no frame", clip.name);
  scene::store(clip.min, 0, vector_or(json, "min", vec3(0)));
  scene::store(clip.max, 0, vector_or(json, "max", vec3(0)));
  return clip;
}

Crowd read_crowd_extension(const GlbReader& glb, const Json& primitive, const Json& extension) {
  if (const int64_t version = extension.at("version").integer(); version != 1) {
    fail(ErrorKind::unsupported, "version {} is not known; this Kiln reads 1", version);
  }
  Crowd crowd{extension.at("fps").number()};
  const std::vector<float> colors = glb.floats(primitive.at("attributes").at("COLOR_0").integer());
  for (size_t at = 0; at + 3 <= colors.size(); at += 3)
    crowd.colors.push_back(scene::load(colors, at));
  const std::vector<uint32_t> indices = glb.integers(primitive.at("indices").integer());
  crowd.triangles.resize(indices.size() / 3);
  for (size_t i = 0; i < 3 * crowd.triangles.size(); ++i) {
    crowd.triangles[i / 3][i % 3] = index_below(indices[i], crowd.colors.size());
  }
  const ByteView frames = glb.view(extension.at("bufferView").integer());
  crowd.frames.resize(frames.size() / sizeof(runtime::PackedVertex));
  if (crowd.triangles.empty() || crowd.frames.empty())
    fail(ErrorKind::invalid, "the mesh is empty");
  std::memcpy(crowd.frames.data(), frames.data(), bytes_of(crowd.frames).size());
  for (const Json& clip : extension.at("clips").array()) {
    crowd.clips.push_back(read_clip(clip, crowd.frame_count()));
  }
  if (crowd.clips.empty()) fail(ErrorKind::invalid, "there is no clip");
  return crowd;
}

}  // namespace

Json describe_clips(const Crowd& crowd) {
  Json clips;
  for (const Crowd::Clip& clip : crowd.clips) {
    clips.push_back(Json::Object{{"name", clip.name},
                                 {"first", clip.first},
                                 {"frames", clip.frames},
                                 {"duration", clip.duration},
                                 {"min", Json::array_of(clip.min)},
                                 {"max", Json::array_of(clip.max)}});
  }
  return clips;
}

GlbSizes write_crowd(const Crowd& crowd, std::string_view copyright, ByteSink& sink,
                     Geometry geometry) {
  scene::Scene model{.nodes = {{.name = "crowd", .mesh = 0}},
                     .meshes = {crowd.frame_mesh(crowd.clips.front(), 0)},
                     .materials = {{.metallic = 0, .double_sided = crowd.double_sided}},
                     .copyright = std::string(copyright)};
  scene::Mesh& first_frame = model.meshes.front();
  first_frame.name = "crowd";
  first_frame.primitives.front().material = 0;
  SceneWriter writer(model, geometry);
  GlbBuilder& glb = writer.glb();
  // Players of plain files have been promised indices of 32 bits.
  const int indices = geometry == Geometry::plain
                          ? glb.add_accessor(bytes_of(crowd.triangles),
                                             {Component::u32, Shape::scalar, Target::indices})
                          : add_triangles(glb, crowd.triangles, crowd.colors.size());
  const ByteView frames = bytes_of(crowd.frames);
  const Json extension = Json::Object{
      {"version", 1},
      {"fps", crowd.fps == std::floor(crowd.fps) ? Json(std::lround(crowd.fps)) : Json(crowd.fps)},
      {"bufferView", glb.add_records(frames, sizeof(runtime::PackedVertex), true)},
      {"clips", describe_clips(crowd)}};
  writer.add_mesh(
      first_frame,
      {first_frame.points, {.color_alpha = false}, {indices}, crowd_extension, extension});
  GlbSizes sizes = std::move(writer).write(sink);
  sizes.gpu_geometry += frames.size();
  return sizes;
}

std::optional<Crowd> read_crowd(const GlbReader& glb) {
  if (glb.count("meshes") == 0) return std::nullopt;
  const Json& json = glb.item("meshes", 0);
  const Json* extension = find_path(json, {"extensions", crowd_extension});
  if (extension == nullptr) return std::nullopt;
  return concerning(crowd_extension, [&] {
    return read_crowd_extension(glb, json.at("primitives").at(0), *extension);
  });
}

}  // namespace kiln::gltf
