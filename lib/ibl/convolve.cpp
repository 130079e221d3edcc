// Blurred light is smooth almost everywhere. So it is first found on a lattice of half the density,
// in the same way, and interpolated. Lobes are summed anew only where the sixth differences, which
// the interpolation's error is in proportion to, say that it would not do.
#include "kiln/ibl/convolve.hpp"

#include <glm/geometric.hpp>

#include "kiln/core/parallel.hpp"
#include "kiln/ibl/lattice_sum.hpp"

namespace kiln {
namespace {

/// Lagrange's weights, a quarter of a step past the third of six samples.
constexpr std::array<float, 6> quarter_step{77.0F / 8192,   -693.0F / 8192, 6930.0F / 8192,
                                            2310.0F / 8192, -495.0F / 8192, 63.0F / 8192};
constexpr std::array<double, 7> sixth_difference{1, -6, 15, -20, 15, -6, 1};
/// How far both of them reach.
constexpr int margin = 3;

/// Against the value. The interpolation errs by a three-hundredth of this, or a tenth at a kink.
constexpr float largest_difference = 0.08F;

/// Its point `margin + i` lies midway between the fine lattice's points 2i and 2i + 1.
Lattice coarser(const Lattice& fine) {
  return {fine.face, divide_up(fine.width, 2) + 2 * margin, divide_up(fine.height, 2) + 2 * margin,
          fine.first + fine.step * (0.5 - 2 * margin), 2 * fine.step};
}

glm::vec3& at(Image& image, int x, int y) { return *image.texel<glm::vec3>(x, y); }
const glm::vec3& at(const Image& image, int x, int y) { return *image.texel<glm::vec3>(x, y); }

/// Fine point `index` of a line whose coarse points are `sample(i)`.
template <class Sample>
glm::vec3 interpolate(int index, Sample sample) {
  const int towards = index % 2 == 0 ? -1 : 1;
  glm::vec3 sum(0);
  for (int i = 0; i < 6; ++i)
    sum += sample(margin + index / 2 + (i - 2) * towards) * quarter_step[i];
  return sum;
}

bool is_smooth_at(const Image& coarse, int x, int y) {
  const auto squared_difference = [&](int dx, int dy) {
    glm::dvec3 sum(0);
    for (int i = -margin; i <= margin; ++i) {
      sum += glm::dvec3(at(coarse, x + i * dx, y + i * dy)) * sixth_difference[margin + i];
    }
    return glm::dot(sum, sum);
  };
  // The diagonals see a sun's light that reaches only a corner of the stencil. Their longer steps
  // make their differences eight times as large.
  const double squared = squared_difference(1, 0) + squared_difference(0, 1) +
                         (squared_difference(1, 1) + squared_difference(1, -1)) / 64;
  const glm::dvec3 allowed = at(coarse, x, y) * largest_difference;
  return squared <= glm::dot(allowed, allowed);
}

/// Whether the packet with this top left corner can be interpolated.
bool is_smooth_under(const Image& coarse, int left, int top) {
  const int right = std::min(margin + (left + packet_side) / 2, coarse.width() - margin);
  const int bottom = std::min(margin + (top + packet_side) / 2, coarse.height() - margin);
  for (int y = margin + top / 2; y < bottom; ++y) {
    for (int x = margin + left / 2; x < right; ++x) {
      if (!is_smooth_at(coarse, x, y)) return false;
    }
  }
  return true;
}

class Convolution {
 public:
  Convolution(const LightTree& light, const SphereGrid& grid, double alpha)
      : light_(light), grid_(grid), alpha_(alpha) {}

  Image on(const Lattice& lattice) const {
    // A small lattice would be mostly margin, and a sparse one seldom smooth.
    const bool halves = lattice.height >= 32 && 2 * lattice.step * grid_.texel_angle() <= alpha_;
    const Image coarse = halves ? on(coarser(lattice)) : Image();
    Image values(lattice.width, lattice.height, radiance_layout);
    if (halves) enlarge(coarse, values);

    const int columns = divide_up(lattice.width, tile_side);
    parallel_for(columns * divide_up(lattice.height, tile_side), [&](size_t index) {
      const int left = static_cast<int>(index) % columns * tile_side;
      const int top = static_cast<int>(index) / columns * tile_side;
      std::vector<glm::ivec2> corners;
      for (int y = top; y < std::min(top + tile_side, lattice.height); y += packet_side) {
        for (int x = left; x < std::min(left + tile_side, lattice.width); x += packet_side) {
          if (!halves || !is_smooth_under(coarse, x, y)) corners.emplace_back(x, y);
        }
      }
      sum_tile(light_, alpha_, grid_, lattice, corners, values);
    });
    return values;
  }

 private:
  void enlarge(const Image& coarse, Image& fine) const {
    parallel_rows(fine.height(), fine.width(), [&](int first, int end) {
      std::vector<glm::vec3> line(coarse.width());
      for (int y = first; y < end; ++y) {
        for (int x = 0; x < coarse.width(); ++x) {
          line[x] = interpolate(y, [&](int row) { return at(coarse, x, row); });
        }
        for (int x = 0; x < fine.width(); ++x) {
          at(fine, x, y) = light_.bounded(interpolate(x, [&](int column) { return line[column]; }));
        }
      }
    });
  }

  const LightTree& light_;
  const SphereGrid& grid_;
  double alpha_;
};

}  // namespace

Environment convolve(const LightTree& light, const SphereGrid& grid, double alpha) {
  const Convolution convolution(light, grid, alpha);
  Environment result{grid, Texture::Level(grid.face_count())};
  parallel_for(result.faces.size(), [&](size_t face) {
    result.faces[face] = convolution.on({static_cast<int>(face), grid.width, grid.height});
  });
  return result;
}

}  // namespace kiln
