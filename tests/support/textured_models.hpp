#pragma once

#include <string>
#include <vector>

#include "kiln/scene/scene.hpp"
#include "kiln/tests/support/sandbox.hpp"

// For the tests of the textures that kiln-model ships.
namespace kiln::test {

/// An OBJ with a triangle for each of the materials m0, m1 and so on of "model.mtl".
std::string triangles_obj(size_t materials);

/// A GLB with a triangle for each material, whose textures name these files by their index.
Bytes textured_glb(std::vector<scene::Material> materials, const std::vector<Bytes>& files);

/// What kiln-model has written.
struct ShippedModel {
  Outcome outcome;
  scene::Scene model;
  Json document;

  const scene::Picture& picture(scene::Slot slot, size_t material = 0) const;
  Texture texture(scene::Slot slot, size_t material = 0) const;
  Image image(scene::Slot slot, size_t material = 0) const {
    return texture(slot, material).base();
  }
  std::string warnings() const { return outcome.job().at("warnings").dump(); }
};

/// `arguments` are the input and any options.
ShippedModel ship_model(const Sandbox& box, const std::string& arguments);

}  // namespace kiln::test
