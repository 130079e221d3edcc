// What lies at the points of a lattice, for the kernels that sample it. See simd-inl.hpp for the
// guard.
#if defined(KILN_FOG_LATTICE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KILN_FOG_LATTICE_INL
#undef KILN_FOG_LATTICE_INL
#else
#define KILN_FOG_LATTICE_INL
#endif

#include "kiln/core/simd-inl.hpp"
#include "kiln/fog/noise.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::fog::HWY_NAMESPACE {

using namespace kiln::HWY_NAMESPACE;

using BitsTag = hn::RebindToUnsigned<FloatTag>;
using Bits = hn::Vec<BitsTag>;

HWY_INLINE Bits bits_of(uint32_t value) { return hn::Set(BitsTag(), value); }

/// A cell's index along one axis, wrapped and spread over a word. The keys of the three axes add
/// up.
HWY_INLINE Bits axis_key(Floats cell, const Lattice& lattice, size_t axis) {
  constexpr std::array<uint32_t, 3> spread{0x9E3779B1U, 0x85EBCA77U, 0xC2B2AE3DU};
  const Floats period = splat(static_cast<float>(lattice.cells[axis]));
  const Floats wrapped = cell - hn::Floor(cell / period) * period;
  return hn::BitCast(BitsTag(), hn::ConvertTo(ints, wrapped)) * bits_of(spread[axis]);
}

/// Three numbers in 0..1 for a cell, from ten bits each of its hash.
HWY_INLINE void random_point(Bits keys, const Lattice& lattice, Floats& x, Floats& y, Floats& z) {
  Bits bits = keys + bits_of(lattice.seed);
  bits = (bits ^ hn::ShiftRight<16>(bits)) * bits_of(0x7FEB352DU);
  bits = (bits ^ hn::ShiftRight<15>(bits)) * bits_of(0x846CA68BU);
  bits = bits ^ hn::ShiftRight<16>(bits);
  const auto unit = [](Bits field) HWY_ATTR {
    return (hn::ConvertTo(floats, hn::BitCast(ints, field & bits_of(1023))) + splat(0.5F)) *
           splat(1.0F / 1024);
  };
  x = unit(bits);
  y = unit(hn::ShiftRight<10>(bits));
  z = unit(hn::ShiftRight<20>(bits));
}

/// The plane level + (x, y, z) . offset that a lattice point contributes: level for value noise,
/// and for Perlin noise a slope of the length that makes its range -1..1.
HWY_INLINE void random_plane(Bits keys, const Lattice& lattice, bool sloped, Floats& level,
                             Floats& x, Floats& y, Floats& z) {
  random_point(keys, lattice, x, y, z);
  x = x - splat(0.5F);
  y = y - splat(0.5F);
  z = z - splat(0.5F);
  level = x * splat(sloped ? 0 : 2);
  const Floats scale = sloped ? splat(1.1547005F) / hn::Sqrt(x * x + y * y + z * z) : splat(0);
  x = x * scale;
  y = y * scale;
  z = z * scale;
}

/// Perlin's quintic, whose first two derivatives vanish at both ends.
HWY_INLINE Floats fade(Floats t) {
  return t * t * t * (t * (t * splat(6) - splat(15)) + splat(10));
}

HWY_INLINE Floats mix(Floats a, Floats b, Floats t) { return a + (b - a) * t; }

/// Keeps the two least squared distances. Start both at 1: no point outside the 27 cells around a
/// sample is nearer than one cell, so with that cap those cells give the exact answer.
HWY_INLINE void keep_nearest(Floats squared, Floats& first, Floats& second) {
  second = hn::Min(second, hn::Max(first, squared));
  first = hn::Min(first, squared);
}

HWY_INLINE Floats worley_value(Floats first, Floats second, Distance distance) {
  Floats value = hn::Sqrt(distance == Distance::f1 ? first : second);
  if (distance == Distance::f2_minus_f1) value = value - hn::Sqrt(first);
  return value * splat(2) - splat(1);
}

}  // namespace kiln::fog::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
