#include "kiln/tests/support/models.hpp"

#include "kiln/formats/archives/archive_source.hpp"
#include "kiln/formats/gltf/crowd_file.hpp"
#include "kiln/formats/gltf/members.hpp"
#include "kiln/tests/samples/meshes.hpp"
#include "kiln/tests/support/mesh_invariants.hpp"
#include "kiln/tests/support/paths.hpp"

namespace kiln::test {

ImportedModel load_model(const Path& path) {
  FileReader files(disk());
  return read_model(files.read(path), path, files);
}

mesh::Crowd load_crowd(const Path& path) {
  const Bytes bytes = read_bytes(path);
  return read_crowd(gltf::GlbReader(bytes)).value();
}

std::vector<BakedPart> bake_levels(const scene::Scene& model, const std::string& options) {
  const Sandbox box;
  box.write("in.glb", samples::glb_of(model));
  box.must_run("kiln-mrm in.glb -o out.glb " + options);
  std::vector<BakedPart> parts = read_baked(box.bytes("out.glb"));
  for (const BakedPart& part : parts) {
    if (const std::string broken = broken_invariants(part); !broken.empty())
      throw std::runtime_error(broken);
  }
  return parts;
}

Bytes edited_glb(ByteView glb, const std::function<void(Json&)>& edit) {
  const gltf::GlbReader reader(glb);
  gltf::GlbBuilder builder;
  builder.add_view(reader.binary());
  builder.root() = gltf::without(reader.root(), {"buffers"});
  edit(builder.root());
  MemorySink sink;
  builder.write(sink);
  return std::move(sink).take();
}

std::vector<Corners> draw(const mesh::Crowd& crowd, size_t clip, double time) {
  const std::vector<runtime::Float3> colors(crowd.colors.size());
  runtime::CrowdBatch batch;
  batch.append({crowd.fps, crowd.frames.data(), colors.data(), colors.size(),
                crowd.triangles[0].data(), 3 * crowd.triangles.size()},
               crowd.clips[clip], {time, false});
  std::vector<Corners> triangles(crowd.triangles.size());
  for (size_t i = 0; i < batch.indices.size(); ++i)
    triangles[i / 3][i % 3] = scene::load(batch.vertices[batch.indices[i]].position, 0);
  return triangles;
}

float corner_distance(const std::vector<Corners>& a, const std::vector<Corners>& b) {
  float farthest = 0;
  for (const auto& [from, to] : {std::pair(&a, &b), std::pair(&b, &a)}) {
    for (size_t corner = 0; corner < 3 * from->size(); ++corner) {
      float least = std::numeric_limits<float>::infinity();
      for (const Corners& others : *to) {
        for (const vec3 other : others)
          least = std::min(least, scene::length2((*from)[corner / 3][corner % 3] - other));
      }
      farthest = std::max(farthest, least);
    }
  }
  return std::sqrt(farthest);
}

}  // namespace kiln::test
