#include "kiln/fog/samplers.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kiln/fog/point_sampler.cpp"
#include <hwy/foreach_target.h>

#include "kiln/fog/lattice-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::fog::HWY_NAMESPACE {
namespace {

/// Where points lie in the lattice, along one axis.
class Axis {
 public:
  Axis(const Lattice& lattice, size_t axis, const float* coordinates) {
    const Floats position = load(coordinates) * splat(static_cast<float>(lattice.cells[axis])) +
                            splat(lattice.shift[axis]);
    const Floats cell = hn::Floor(position);
    store(position - cell, fraction_.data());
    for (int step = -1; step <= 1; ++step) {
      hn::StoreU(axis_key(cell + splat(static_cast<float>(step)), lattice, axis), BitsTag(),
                 keys_[step + 1].data());
    }
  }

  /// Of the cell `step` from the points' own, and from its start to them.
  Bits key(int step) const { return hn::LoadU(BitsTag(), keys_[step + 1].data()); }
  Floats offset(int step) const { return load(fraction_.data()) - splat(static_cast<float>(step)); }

 private:
  std::array<float, Planes::padding> fraction_;
  std::array<std::array<uint32_t, Planes::padding>, 3> keys_;
};

Floats blend_planes(const Basis& basis, const Axis& x, const Axis& y, const Axis& z) {
  const auto corner = [&](int i, int j, int k) HWY_ATTR {
    Floats level;
    Floats gx;
    Floats gy;
    Floats gz;
    random_plane(x.key(i) + y.key(j) + z.key(k), basis.lattice, basis.noise == Noise::perlin, level,
                 gx, gy, gz);
    return level + gx * x.offset(i) + gy * y.offset(j) + gz * z.offset(k);
  };
  const auto edge = [&](int j, int k) HWY_ATTR {
    return mix(corner(0, j, k), corner(1, j, k), fade(x.offset(0)));
  };
  const auto face = [&](int k) HWY_ATTR { return mix(edge(0, k), edge(1, k), fade(y.offset(0))); };
  return mix(face(0), face(1), fade(z.offset(0)));
}

Floats nearest_points(const Basis& basis, const Axis& x, const Axis& y, const Axis& z) {
  Floats first = splat(1);
  Floats second = first;
  for (int k = -1; k <= 1; ++k) {
    for (int j = -1; j <= 1; ++j) {
      for (int i = -1; i <= 1; ++i) {
        Floats dx;
        Floats dy;
        Floats dz;
        random_point(x.key(i) + y.key(j) + z.key(k), basis.lattice, dx, dy, dz);
        dx = dx - x.offset(i);
        dy = dy - y.offset(j);
        dz = dz - z.offset(k);
        keep_nearest(dx * dx + dy * dy + dz * dz, first, second);
      }
    }
  }
  return worley_value(first, second, basis.distance);
}

}  // namespace

void sample_points(const Basis& basis, ConstRow points, float* values) {
  for (int at = 0; at < points.width; at += lanes()) {
    const Axis x(basis.lattice, 0, points[0] + at);
    const Axis y(basis.lattice, 1, points[1] + at);
    const Axis z(basis.lattice, 2, points[2] + at);
    store(basis.noise == Noise::worley ? nearest_points(basis, x, y, z)
                                       : blend_planes(basis, x, y, z),
          values + at);
  }
}

}  // namespace kiln::fog::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln::fog {

HWY_EXPORT(sample_points);

void sample_points(const Basis& basis, ConstRow points, float* values) {
  HWY_DYNAMIC_DISPATCH(sample_points)(basis, points, values);
}

}  // namespace kiln::fog
#endif
