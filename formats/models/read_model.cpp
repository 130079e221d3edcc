#include "kiln/formats/models/read_model.hpp"

#include <cmath>
#include <set>

#include "kiln/core/text.hpp"
#include "kiln/formats/bytes/byte_reader.hpp"
#include "kiln/formats/models/import.hpp"
#include "kiln/formats/text/text_file.hpp"
#include "kiln/scene/assemble.hpp"

namespace kiln {
namespace {

using importing::Import;
using scene::none;
using scene::Scene;

constexpr auto extensions = std::to_array<std::string_view>(
    {"glb",   "gltf", "vrm",  "fbx", "dae", "obj", "md5mesh", "x",   "3ds", "ply", "stl", "iqm",
     "blend", "lwo",  "ms3d", "md2", "md3", "smd", "b3d",     "off", "ac",  "ase", "3mf", "pmx"});

void warn_of_iqm_losses(ByteView bytes, Import& import) {
  const ByteReader header(bytes, "the IQM file");
  const auto joints = header.at<uint32_t>(68);
  const auto clips = header.at<uint32_t>(84);
  if (header.at<uint32_t>(36) == 0) fail(ErrorKind::invalid, "it holds no mesh");
  if (joints + clips == 0) return;
  import.warn(
      fmt::format("its skeleton ({}) and {} are lost, as Assimp reads neither from IQM; convert it "
                  "to glTF to keep them",
                  counted(joints, "joint"), counted(clips, "clip")));
}

/// Assimp 5.2 refuses Collada in which a colour's numbers start after a space.
std::string without_leading_spaces(std::string_view xml) {
  std::string tight;
  tight.reserve(xml.size());
  for (const char letter : xml) {
    const bool is_space = letter == ' ' || letter == '\t' || letter == '\r' || letter == '\n';
    if (!is_space || !tight.ends_with('>')) tight += letter;
  }
  return tight;
}

void import_any(ByteView bytes, Import& import) {
  const std::string extension = extension_of(import.path);
  if (bytes.empty()) fail(ErrorKind::invalid, "the file is empty");
  if (gltf::is_glb(bytes) || extension == "gltf" || extension == "glb") {
    return import_gltf(bytes, import);
  }
  if (extension == "md5anim") {
    fail(ErrorKind::invalid, "it holds no mesh; name the .md5mesh, and this clip is read with it");
  }
  const bool has_bom = has_magic(bytes, "\xFF\xFE") || has_magic(bytes, "\xFE\xFF") ||
                       has_magic(bytes, "\xEF\xBB\xBF");
  if (extension == "dae" || has_bom) {
    const std::string text = decode_text(bytes);
    return import_with_assimp(bytes_of(extension == "dae" ? without_leading_spaces(text) : text),
                              import.path, import);
  }
  if (has_magic(bytes, "INTERQUAKEMODEL")) warn_of_iqm_losses(bytes, import);
  import_with_assimp(bytes, import.path, import);
  const std::string_view header = text_of(bytes).substr(0, text_of(bytes).find("end_header"));
  if (header.starts_with("ply") && header.find("element tristrips") != std::string_view::npos &&
      import.model.triangle_count() <= 1) {
    fail(ErrorKind::unsupported,
         "this Assimp cannot read triangle strips in PLY; save it with plain faces");
  }
}

void drop_empty_meshes(Scene& model) {
  std::vector<uint32_t> places;
  uint32_t next = 0;
  places.reserve(model.meshes.size());
  for (const scene::Mesh& each : model.meshes)
    places.push_back(each.primitives.empty() ? none : next++);
  std::erase_if(model.meshes, [](const scene::Mesh& each) { return each.primitives.empty(); });
  for (scene::Node& node : model.nodes) {
    if (node.mesh != none) node.mesh = places[node.mesh];
  }
}

/// Keeps the keys that rise in time, counts that from `start`, and makes rotations of unit length.
void tidy_keys(scene::Channel& channel, float start) {
  const size_t width = channel.width();
  scene::Channel tidy{channel.node, channel.property, channel.steps};
  for (size_t key = 0; key < channel.times.size(); ++key) {
    const float time = channel.times[key] - start;
    if (!tidy.times.empty() && time < tidy.times.back()) continue;
    if (tidy.times.empty() || time > tidy.times.back()) tidy.times.push_back(time);
    tidy.values.resize(tidy.times.size() * width);
    const scene::PointRow value = std::span(tidy.values).last(width);
    std::copy_n(&channel.values[key * width], width, value.begin());
    if (channel.property != scene::Property::rotation) continue;
    const auto rotation = scene::load<scene::vec4>(value, 0);
    if (const float size = length(rotation); std::abs(size - 1) > 1e-6F) {
      scene::store(value, 0, size > 0 ? rotation / size : scene::Transform().rotation);
    }
  }
  channel = std::move(tidy);
}

bool are_finite(std::span<const float> values) {
  return std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
}

void tidy_clips(Scene& model) {
  std::set<std::string> names;
  for (scene::Clip& clip : model.clips) {
    std::set<std::pair<uint32_t, scene::Property>> seen;
    std::erase_if(clip.channels, [&](const scene::Channel& channel) {
      const bool is_idle =
          channel.values.empty() ||
          (channel.property == scene::Property::weights && model.nodes[channel.node].mesh == none);
      return is_idle || !seen.emplace(channel.node, channel.property).second;
    });
    const std::string stem =
        clip.name.empty() ? fmt::format("clip {}", &clip - model.clips.data()) : clip.name;
    clip.name = stem;
    for (int copy = 2; !names.insert(clip.name).second; ++copy)
      clip.name = fmt::format("{} {}", stem, copy);
    float start = 0;  // glTF has no time before 0, so a clip that begins earlier is put off.
    for (const scene::Channel& channel : clip.channels) {
      if (!are_finite(channel.times) || !are_finite(channel.values)) {
        fail(ErrorKind::invalid, "clip '{}' has a key that is NaN or infinite", clip.name);
      }
      start = std::min(start, std::ranges::min(channel.times));
    }
    for (scene::Channel& channel : clip.channels) tidy_keys(channel, start);
  }
  std::erase_if(model.clips, [](const scene::Clip& clip) { return clip.channels.empty(); });
}

void check_transforms(const Scene& model) {
  const auto is_finite = [](const scene::mat4& matrix) { return are_finite({&matrix[0][0], 16}); };
  for (const scene::Node& node : model.nodes) {
    if (!is_finite(node.transform.matrix())) {
      fail(ErrorKind::invalid, "node '{}' has a transform that is NaN or infinite", node.name);
    }
  }
  for (const scene::Mesh& each : model.meshes) {
    if (!std::ranges::all_of(each.joints, is_finite, &scene::Joint::inverse_bind)) {
      fail(ErrorKind::invalid, "mesh '{}' has a bind pose that is NaN or infinite", each.name);
    }
  }
}

/// glTF allows no texture on a mesh without UVs.
void add_missing_uvs(const Scene& model, scene::Mesh& part) {
  scene::PointFormat format = part.points.format();
  for (const scene::Primitive& primitive : part.primitives) {
    if (format.uv_sets > 0 || primitive.material == none) continue;
    if (model.materials[primitive.material].textures.empty()) continue;
    format.uv_sets = 1;
    part.points = reformatted(part.points, format);
  }
}

}  // namespace

ImportedModel read_model(ByteView bytes, const Path& path, FileReader& files, Textures textures) {
  Import import;
  import.textures = textures;
  import.path = path;
  import.files = &files;
  import_any(bytes, import);
  Scene& model = import.model;
  check_transforms(model);
  share_skins(model);
  for (scene::Mesh& part : model.meshes) {
    add_missing_uvs(model, part);
    mend(part, import.repairs);
  }
  drop_empty_meshes(model);
  if (model.meshes.empty()) {
    fail(ErrorKind::invalid, "it holds no mesh{}",
         import.repairs.degenerate_triangles > 0 ? ": all its triangles are degenerate"
                                                 : " of triangles");
  }
  tidy_clips(model);
  return std::move(static_cast<ImportedModel&>(import));
}

std::span<const std::string_view> model_extensions() { return extensions; }

}  // namespace kiln
