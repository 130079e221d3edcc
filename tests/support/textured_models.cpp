#include "kiln/tests/support/textured_models.hpp"

#include "kiln/formats/gltf/glb.hpp"
#include "kiln/formats/models/import.hpp"
#include "kiln/formats/textures/read_texture.hpp"
#include "kiln/tests/samples/meshes.hpp"
#include "kiln/tests/support/models.hpp"

namespace kiln::test {

std::string triangles_obj(size_t materials) {
  std::string text = "mtllib model.mtl\nvt 0 0\nvt 1 0\nvt 0 1\nvn 0 0 1\n";
  for (size_t i = 0; i < materials; ++i) {
    text +=
        fmt::format("v 0 0 {0}\nv 1 0 {0}\nv 0 1 {0}\nusemtl m{0}\nf -3/1/1 -2/2/1 -1/3/1\n", i);
  }
  return text;
}

Bytes textured_glb(std::vector<scene::Material> materials, const std::vector<Bytes>& files) {
  const Sandbox box;
  box.write("model.obj", triangles_obj(materials.size()));
  scene::Scene model = load_model(box / "model.obj").model;
  model.materials = std::move(materials);
  for (const Bytes& file : files) {
    const std::string_view plain = importing::plain_mime_type(file);
    model.pictures.push_back({fmt::format("image{}", model.pictures.size()),
                              std::string(plain.empty() ? "image/webp" : plain), file});
  }
  return samples::glb_of(model);
}

const scene::Picture& ShippedModel::picture(scene::Slot slot, size_t material) const {
  const scene::TextureUse* use = model.materials.at(material).texture(slot);
  if (use == nullptr) fail(ErrorKind::invalid, "the material has no such texture");
  return model.pictures.at(use->picture);
}

Texture ShippedModel::texture(scene::Slot slot, size_t material) const {
  return decode_texture(picture(slot, material).bytes).texture;
}

ShippedModel ship_model(const Sandbox& box, const std::string& arguments) {
  Outcome outcome = box.must_run("kiln model -o shipped.glb --json " + arguments);
  const Bytes file = box.bytes("shipped.glb");
  return {std::move(outcome), load_model(box / "shipped.glb").model, gltf::GlbReader(file).root()};
}

}  // namespace kiln::test
