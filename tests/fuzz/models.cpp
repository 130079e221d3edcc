#include "kiln/formats/gltf/crowd_file.hpp"
#include "kiln/formats/gltf/members.hpp"
#include "kiln/formats/gltf/mrm_file.hpp"
#include "kiln/formats/gltf/scene_writer.hpp"
#include "kiln/formats/models/junction_file.hpp"
#include "kiln/formats/models/tidy.hpp"
#include "kiln/tests/fuzz/targets.hpp"
#include "kiln/tests/samples/meshes.hpp"

namespace kiln::fuzz {
namespace {

using gltf::GlbReader;

// A GLB's chunks travel as a pair of files, so that the JSON may change its length.

Bytes chunks_of(ByteView file) {
  const GlbReader glb(file);
  return FilePair::join(bytes_of(glb.root().dump()), glb.binary());
}

Bytes glb_from_chunks(ByteView input) {
  FilePair chunks(input);
  chunks.first.resize(round_up(chunks.first.size(), size_t{4}), ' ');
  MemorySink file;
  file.text("glTF");
  file.u32(2);
  file.u32(28 + chunks.first.size() + chunks.second.size());
  file.u32(chunks.first.size());
  file.text("JSON");
  file.write(chunks.first);
  file.u32(chunks.second.size());
  file.text({"BIN\0", 4});
  file.write(chunks.second);
  return std::move(file).take();
}

/// Small, with a skin and a morph target.
scene::Scene flag() {
  scene::Mesh cloth = samples::terrain(3, 0, [](float x, float z) { return x * z; });
  samples::add_skin(
      cloth, samples::chain_joints(2), 4,
      [](scene::vec3 at, scene::SkinBlend& blend) { blend.add(at.x > 0.5F ? 1 : 0, 1); });
  samples::add_target(cloth, "gust", [](scene::vec3 at) { return at * 0.1F; });
  return samples::model_of({cloth}, 2);
}

void parse_glb(ByteView input) {
  const GlbReader glb(input);
  for (int64_t i = 0; std::cmp_less(i, glb.count("accessors")); ++i) glb.floats(i);
}

/// All the way to a scene, and back to a file. As .gltf, the second file is every buffer.
void import_gltf(ByteView input) {
  const FilePair pair(input);
  const PairSource source(pair, "a.gltf");
  FileReader files(source);
  importing::Import import;
  import.path = "a.gltf";
  import.files = &files;
  const bool is_binary = text_of(pair.first).find("uri") == std::string_view::npos;
  if (!importing::import_gltf(is_binary ? glb_from_chunks(input) : pair.first, import)) return;
  tidy(import);
  MemorySink sink;
  gltf::write_scene(import.model, sink);
}

Seeds gltf_files() {
  const Bytes file = samples::glb_of(flag());
  const GlbReader glb(file);
  Json root = glb.root();
  root["buffers"] =
      Json::Array{Json::Object{{"uri", "a%20b.bin"}, {"byteLength", glb.binary().size()}},
                  Json::Object{{"uri", "data:;base64,AAAA"}, {"byteLength", 3}}};
  root["accessors"] = [&] {
    Json::Array accessors = root.at("accessors").array();
    accessors.front()["sparse"] = Json::parse(R"({"count": 1, "values": {"bufferView": 0},
        "indices": {"bufferView": 0, "componentType": 5121}})");
    return accessors;
  }();
  return {chunks_of(file), FilePair::join(bytes_of(root.dump()), glb.binary())};
}

void parse_mrm(ByteView input) {
  const Bytes file = glb_from_chunks(input);
  const GlbReader glb(file);
  for (const Json& part : gltf::items_of(glb.root(), "meshes")) read_levels(glb, part);
  select_level(glb, 1);
}

Seeds mrm_files() {
  const scene::Scene model = samples::model_of({samples::sphere(6, 4)});
  MemorySink sink;
  const std::vector<std::vector<mesh::Seal>> seals(1);
  gltf::write_mrm(
      model,
      mesh::build_multi_meshes(model, std::array{1.0, 0.5}, seals, mesh::Budget::per_part, {}),
      sink);
  return {chunks_of(sink.bytes())};
}

void parse_crowd(ByteView input) {
  const Bytes file = glb_from_chunks(input);
  const std::optional<mesh::Crowd> crowd = read_crowd(GlbReader(file));
  if (!crowd) return;
  gltf::describe_clips(*crowd);
  for (const mesh::Crowd::Clip& clip : crowd->clips) crowd->frame_mesh(clip, 0);
}

Seeds crowd_files() {
  const scene::Scene model = flag();
  Warnings warnings;
  MemorySink sink;
  gltf::write_crowd(mesh::build_crowd(model, read_paints(model, warnings), 20, 20), "", sink);
  return {chunks_of(sink.bytes())};
}

Seeds junction_files() {
  mesh::Junction junction{"bind", true, 0.001F};
  for (const float x : {0.F, 1.F, 2.F, 3.F}) {
    junction.vertices.push_back({{x, x * x, 0}, {0, 0, 1}, {{"hip", 1}}, {{"gust", {0, 1, 0}}}});
  }
  junction.collapses = {{1, 0}};
  junction.counts = {4, 3};
  MemorySink sink;
  write_junction_file({{1, 0.5}, {junction}}, sink);
  return {sink.bytes()};
}

}  // namespace

Targets model_targets() {
  return {
      {"glb", parse_glb, [] { return Seeds{samples::glb_of(flag())}; }},
      {"gltf", import_gltf, gltf_files, true},
      {"mrm", parse_mrm, mrm_files, true},
      {"crowd", parse_crowd, crowd_files, true},
      {"junctions", read_junction_file, junction_files, true},
  };
}

}  // namespace kiln::fuzz
