#include "kiln/tests/support/gltf_files.hpp"

#include "kiln/formats/archives/archive_source.hpp"

namespace kiln::test {

Bytes triangle_glb(const std::function<void(gltf::GlbBuilder&, Json&)>& edit) {
  gltf::GlbBuilder glb;
  Json primitive;
  primitive["attributes"]["POSITION"] = glb.add_accessor(
      bytes_of(std::array<float, 9>{0, 0, 0, 1, 0, 0, 0, 1, 0}), {.shape = gltf::Shape::vec3});
  glb.add("nodes", Json::Object{{"mesh", 0}});
  edit(glb, primitive);
  Json part;
  part["primitives"].push_back(primitive);
  glb.add("meshes", part);
  MemorySink sink;
  glb.write(sink);
  return std::move(sink).take();
}

ImportedModel load_glb(ByteView glb) {
  FileReader files(disk());
  return read_model(glb, "model.glb", files);
}

}  // namespace kiln::test
