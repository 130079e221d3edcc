#include "kiln/fog/field.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kiln/fog/field.cpp"
#include <hwy/foreach_target.h>

#include "kiln/fog/lattice-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::fog::HWY_NAMESPACE {

/// `octave` has one channel, or Perlin and Worley.
void add_octave(ConstRow octave, Fractal fractal, float amplitude, float* total) {
  for (int x = 0; x < octave.width; x += lanes()) {
    Floats value = load(octave[0] + x);
    if (octave.channels == 2) {
      // Perlin noise, lifted towards 1 near the Worley points (Schneider, SIGGRAPH 2015).
      value = mix(splat(1), value, load(octave[1] + x) * splat(0.5F) + splat(0.5F));
    }
    if (fractal != Fractal::fbm) value = hn::Abs(value);
    if (fractal == Fractal::ridged) value = (splat(1) - value) * (splat(1) - value);
    store(load(total + x) + value * splat(amplitude), total + x);
  }
}

void shape_row(Row row, float scale, float offset, float strength) {
  for (int x = 0; x < row.width; x += lanes()) {
    const Floats density = saturate(load(row[0] + x) * splat(scale) + splat(offset));
    store(mix(splat(1), density, splat(strength)), row[0] + x);
  }
}

}  // namespace kiln::fog::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln::fog {

HWY_EXPORT(add_octave);
HWY_EXPORT(shape_row);

Field::Field(const NoiseSettings& settings, std::span<const Octave> octaves, Int3 size)
    : settings_(settings),
      size_(size),
      points_(size[0], 1, 3),
      octave_(size[0], 1, settings.noise == Noise::perlin_worley ? 2 : 1) {
  for (const auto& [lattice, amplitude] : octaves) {
    amplitudes_.push_back(amplitude);
    if (settings.noise != Noise::perlin_worley) {
      bases_.emplace_back(Basis{settings.noise, settings.distance, lattice}, size);
      continue;
    }
    bases_.emplace_back(Basis{Noise::perlin, settings.distance, lattice}, size);
    bases_.emplace_back(
        Basis{Noise::worley, settings.distance, {lattice.cells, lattice.shift, ~lattice.seed}},
        size);
  }
  if (settings.warp == 0) return;
  for (const Lattice& lattice : plan_warp(settings))
    warp_.emplace_back(Basis{.lattice = lattice}, size);
}

void Field::warp_points(int y, int z) {
  for (int axis = 0; axis < 3; ++axis) {
    float* coordinates = points_.row()[axis];
    warp_[axis].sample_row(y, z, coordinates);
    const float reach = settings_.warp / static_cast<float>(settings_.cells[axis]);
    const float step = 1.0F / static_cast<float>(size_[axis]);
    const float start = (static_cast<float>(Int3{0, y, z}[axis]) + 0.5F) * step;
    const float along = axis == 0 ? step : 0;
    for (int x = 0; x < size_[0]; ++x)
      coordinates[x] = start + static_cast<float>(x) * along + coordinates[x] * reach;
  }
}

void Field::sample_row(int y, int z, float* values) {
  if (!warp_.empty()) warp_points(y, z);
  std::fill_n(values, size_[0], 0.0F);
  const Row octave = octave_.row();
  auto sampler = bases_.begin();
  for (const float amplitude : amplitudes_) {
    for (int channel = 0; channel < octave.channels; ++channel, ++sampler) {
      if (warp_.empty()) {
        sampler->sample_row(y, z, octave[channel]);
      } else {
        sample_points(sampler->basis, points_.row(), octave[channel]);
      }
    }
    HWY_DYNAMIC_DISPATCH(add_octave)(octave, settings_.fractal, amplitude, values);
  }
}

void shape_row(Row row, float scale, float offset, float strength) {
  HWY_DYNAMIC_DISPATCH(shape_row)(row, scale, offset, strength);
}

}  // namespace kiln::fog
#endif
