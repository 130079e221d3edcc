#include "kiln/tests/samples/textures.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "kiln/core/convert.hpp"

namespace kiln::samples {
namespace {

using Color = std::array<double, 4>;

double random_at(int x, int y) {
  uint32_t bits = static_cast<uint32_t>(x) * 0x9E3779B1U + static_cast<uint32_t>(y) * 0x85EBCA77U;
  bits = (bits ^ bits >> 15) * 0x2C1B3C6DU;
  return (bits ^ bits >> 13) / 0x1p32;
}

double smoothstep(double from, double to, double x) {
  const double t = std::clamp((x - from) / (to - from), 0.0, 1.0);
  return t * t * (3 - 2 * t);
}

double fraction(double x) { return x - std::floor(x); }

/// Four octaves of value noise, in about 0..1.
double grain(double u, double v) {
  double sum = 0;
  for (int cells = 8; cells <= 64; cells *= 2) {
    const double x = fraction(u) * cells;
    const double y = fraction(v) * cells;
    const auto along = [&](int row) {
      const auto corner = [&](int column) {
        return random_at((static_cast<int>(x) + column) % cells + cells,
                         (static_cast<int>(y) + row) % cells);
      };
      return std::lerp(corner(0), corner(1), smoothstep(0, 1, fraction(x)));
    };
    sum += std::lerp(along(0), along(1), smoothstep(0, 1, fraction(y))) * 4 / cells;
  }
  return sum;
}

struct Brick {
  Brick(double u, double v) {
    const double y = fraction(v) * 8;
    const double x = fraction(u + 0.125 * std::floor(y)) * 4;
    const double from_edge =
        std::min(1 - 2 * std::abs(fraction(x) - 0.5), 0.5 - std::abs(fraction(y) - 0.5));
    face = smoothstep(0.04, 0.14, from_edge);
    shade = random_at(static_cast<int>(x), static_cast<int>(y));
    height = 0.1 + 0.6 * face + 0.3 * grain(u, v);
  }

  double face;  ///< 0 in the mortar, 1 on a brick.
  double shade;
  double height;
};

template <class Paint>
Image paint(int size, Layout layout, Paint color_at) {
  return generate_image(size, size, layout, [&](int y, Row row) {
    for (int x = 0; x < size; ++x) {
      const Color color = color_at((x + 0.5) / size, (y + 0.5) / size);
      for (int c = 0; c < 4; ++c) row[c][x] = static_cast<float>(color[c]);
    }
  });
}

}  // namespace

Image brick_albedo(int size) {
  return paint(size, {Channels::rgb}, [](double u, double v) {
    const Brick brick(u, v);
    const double light = 0.6 + 0.25 * brick.shade + 0.4 * grain(u, v);
    return Color{light * std::lerp(0.42, 0.7, brick.face), light * std::lerp(0.4, 0.33, brick.face),
                 light * std::lerp(0.37, 0.24, brick.face)};
  });
}

Image brick_normals(int size) {
  return paint(
      size, {Channels::rgba, Sample::u8, Content::normals, Alpha::data}, [&](double u, double v) {
        constexpr double depth = 0.015;
        const double step = 1.0 / size;
        const double x = depth * (Brick(u - step, v).height - Brick(u + step, v).height);
        const double y = depth * (Brick(u, v + step).height - Brick(u, v - step).height);
        const double scale = 0.5 / std::hypot(x, y, 2 * step);
        return Color{0.5 + x * scale, 0.5 + y * scale, 0.5 + 2 * step * scale, Brick(u, v).height};
      });
}

Image brick_roughness(int size) {
  return paint(size, {Channels::gray, Sample::u8, Content::data},
               [](double u, double v) { return Color{std::lerp(0.8, 0.25, Brick(u, v).face)}; });
}

Image brick_mask(int size) {
  return paint(size, {Channels::gray}, [](double u, double v) { return Color{Brick(u, v).face}; });
}

Image mortar_mask(int size) {
  return paint(size, {Channels::gray},
               [](double u, double v) { return Color{1 - Brick(u, v).face}; });
}

Image dirt(int size) {
  return paint(size, {Channels::gray},
               [](double u, double v) { return Color{0.2 + 0.6 * grain(u, v)}; });
}

Image fence(int size) {
  return paint(size, {Channels::rgba}, [](double u, double v) {
    const double bend = 0.25 * grain(u, v);
    const double from_wire = std::min(std::abs(fraction(6 * (u + v) + bend) - 0.5),
                                      std::abs(fraction(6 * (u - v) + bend) - 0.5));
    const double steel = 0.55 + 0.4 * grain(v, u);
    return Color{steel, steel, 1.05 * steel, smoothstep(0.08, 0.02, from_wire)};
  });
}

}  // namespace kiln::samples
