// kiln-shade RADIANCE IRRADIANCE HARMONICS TABLE
// Prints, as JSON, what lib/runtime/shading.hpp makes of those baked files for random surfaces.
#include <cstdio>
#include <glm/geometric.hpp>
#include <random>

#include "kiln/core/convert.hpp"
#include "kiln/core/json.hpp"
#include "kiln/formats/archives/archive_source.hpp"
#include "kiln/formats/files/file_reader.hpp"
#include "kiln/formats/textures/read_texture.hpp"
#include "kiln/ibl/spheres.hpp"

namespace kiln {
namespace {

Texture read_baked(const Path& path) {
  return decode_texture(FileReader(disk()).read(path)).texture;
}

std::vector<Environment> read_cubes(const Path& path) {
  std::vector<Environment> cubes;
  for (const Texture::Level& faces : read_baked(path).levels) {
    Environment cube{SphereGrid::of(Projection::cube, faces[0].width())};
    for (const Image& face : faces) cube.faces.push_back(convert(face, radiance_layout));
    cubes.push_back(std::move(cube));
  }
  return cubes;
}

shading::Harmonics read_harmonics(const Path& path) {
  const Json document = Json::parse(text_of(FileReader(disk()).read(path)));
  shading::Harmonics harmonics{};
  for (size_t i = 0; i < harmonics.size(); ++i) {
    for (size_t c = 0; c < 3; ++c) {
      harmonics[i][c] = static_cast<float>(document.at("coefficients").at(i).at(c).number());
    }
  }
  return harmonics;
}

Json shade_surfaces(const BakedLighting& lighting, const shading::Harmonics& harmonics) {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): every run takes the same cases.
  const auto unit = [&] { return static_cast<float>(random() % 1001) / 1000; };
  const auto direction = [&] {
    const glm::vec3 d = glm::normalize(glm::vec3{unit(), unit(), unit()} - 0.5005F);
    return shading::Direction{d.x, d.y, d.z};
  };
  Json surfaces;
  for (int i = 0; i < 200; ++i) {
    const shading::Material material{{unit(), unit(), unit()}, i % 3 / 2.0F, unit()};
    const shading::Direction normal = direction();
    const shading::Direction view = direction();
    surfaces.push_back(
        Json::Object{{"color", Json::array_of(material.color)},
                     {"metallic", material.metallic},
                     {"roughness", material.roughness},
                     {"normal", Json::array_of(normal)},
                     {"view", Json::array_of(view)},
                     {"shaded", Json::array_of(shading::shade(material, normal, view, lighting))},
                     {"irradiance", Json::array_of(shading::irradiance_from(harmonics, normal))}});
  }
  return surfaces;
}

}  // namespace
}  // namespace kiln

int main(int argc, char** argv) {
  using namespace kiln;
  try {
    if (argc != 5) refuse("usage: kiln-shade RADIANCE IRRADIANCE HARMONICS TABLE");
    const BakedLighting lighting{.levels = read_cubes(argv[1]),
                                 .diffuse = read_cubes(argv[2]).front(),
                                 .brdf = read_baked(argv[4]).base()};
    std::puts(shade_surfaces(lighting, read_harmonics(argv[3])).dump().c_str());
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}
