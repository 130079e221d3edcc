#include "kiln/ibl/source.hpp"

#include <array>
#include <cmath>
#include <limits>

#include "kiln/core/convert.hpp"
#include "kiln/core/error.hpp"

namespace kiln {
namespace {

/// Six faces in one picture.
struct Net {
  struct Cell {
    int column = 0;
    int row = 0;
    bool upside_down = false;
  };

  std::string_view name;
  int columns = 0;
  int rows = 0;
  std::array<Cell, 6> faces;
};

constexpr std::array<Net, 4> nets{{
    {"cross", 4, 3, {{{2, 1}, {0, 1}, {1, 0}, {1, 2}, {1, 1}, {3, 1}}}},
    {"cross", 3, 4, {{{2, 1}, {0, 1}, {1, 0}, {1, 2}, {1, 1}, {1, 3, true}}}},
    {"strip", 6, 1, {{{0, 0}, {1, 0}, {2, 0}, {3, 0}, {4, 0}, {5, 0}}}},
    {"strip", 1, 6, {{{0, 0}, {0, 1}, {0, 2}, {0, 3}, {0, 4}, {0, 5}}}},
}};

Image as_radiance(Image image) {
  if (image.layout() == radiance_layout) return image;
  return convert(image, radiance_layout);
}

Environment cut_faces(const Image& picture, const Net& net) {
  const int side = picture.width() / net.columns;
  Environment cube{SphereGrid::of(Projection::cube, side)};
  for (const Net::Cell& cell : net.faces) {
    Image face(side, side, picture.layout());
    for (int y = 0; y < side; ++y) {
      std::copy_n(picture.texel(cell.column * side, cell.row * side + y), face.row_bytes(),
                  face.row(y));
    }
    if (cell.upside_down) {
      flip_horizontally(face);
      flip_vertically(face);
    }
    cube.faces.push_back(as_radiance(std::move(face)));
  }
  return cube;
}

bool is_sound(float value) { return value >= 0 && value <= std::numeric_limits<float>::max(); }

float brightest_finite(const Environment& environment) {
  float brightest = 0;
  for_each_texel(environment.grid, [&](const Texel& at) {
    for (int c = 0; c < 3; ++c) {
      if (is_sound(environment[at][c])) brightest = std::max(brightest, environment[at][c]);
    }
  });
  return brightest;
}

float mean_of_neighbours(const Environment& environment, const Texel& at, int channel) {
  double sum = 0;
  int count = 0;
  for (const auto& [dx, dy] : {std::pair{-1, 0}, {1, 0}, {0, -1}, {0, 1}}) {
    const float value =
        environment[environment.grid.wrapped({at.face, at.x + dx, at.y + dy})][channel];
    if (!is_sound(value)) continue;
    sum += value;
    ++count;
  }
  return static_cast<float>(sum / std::max(count, 1));
}

}  // namespace

EnvironmentSource unfold_environment(Texture texture) {
  const int width = texture.base().width();
  const int height = texture.base().height();
  const auto whole = [&](Projection projection) {
    Environment environment{{projection, width, height}};
    for (Image& face : texture.levels[0]) environment.faces.push_back(as_radiance(std::move(face)));
    return environment;
  };
  if (texture.shape == Shape::cube && width == height) return {whole(Projection::cube), "cube"};
  if (texture.shape == Shape::flat) {
    // Halving an odd width leaves it one texel off.
    if (width > height && std::abs(width - 2 * height) <= 1) {
      return {whole(Projection::equirect), "equirect"};
    }
    for (const Net& net : nets) {
      if (width % net.columns == 0 && width / net.columns * net.rows == height) {
        return {cut_faces(texture.base(), net), net.name};
      }
    }
  }
  fail(ErrorKind::invalid, "a {}x{} {} texture is no known layout; {}", width, height,
       name_of(texture.shape), known_layouts);
}

void decode_rgbm(Texture& texture, float range) {
  for (Image& image : texture.levels[0]) {
    if (image.layout().channels != Channels::rgba || image.layout().sample != Sample::u8) continue;
    Image light(image.width(), image.height(), radiance_layout);
    for (size_t i = 0; i < image.texel_count(); ++i) {
      const uint8_t* texel = image.row(0) + 4 * i;
      const float gain = range * static_cast<float>(texel[3]) / (255 * 255);
      light.row<glm::vec3>(0)[i] = glm::vec3(texel[0], texel[1], texel[2]) * gain;
    }
    image = std::move(light);
  }
}

Environment from_z_up(const Environment& cube) {
  Environment turned = Environment::black(cube.grid);
  for_each_texel(cube.grid, [&](const Texel& at) {
    const glm::dvec3 way = cube.grid.centre(at);
    const FacePoint from = cube.grid.locate({way.x, -way.z, way.y});
    turned[at] = cube[{from.face, static_cast<int>(from.x), static_cast<int>(from.y)}];
  });
  return turned;
}

RadianceRepairs repair_radiance(Environment& environment) {
  const std::vector<Texel> faulty = texels_outside(environment, std::numeric_limits<float>::max());
  if (faulty.empty()) return {};

  const float brightest = brightest_finite(environment);
  RadianceRepairs repairs;
  for (const Texel& at : faulty) {
    bool nan = false;
    bool infinite = false;
    bool negative = false;
    for (int c = 0; c < 3; ++c) {
      float& value = environment[at][c];
      nan |= std::isnan(value);
      infinite |= std::isinf(value);
      negative |= std::isfinite(value) && value < 0;
      value = std::isnan(value) ? mean_of_neighbours(environment, at, c)
                                : std::clamp(value, 0.0F, brightest);
    }
    repairs.nan += nan ? 1 : 0;
    repairs.infinite += infinite ? 1 : 0;
    repairs.negative += negative ? 1 : 0;
  }
  return repairs;
}

}  // namespace kiln
