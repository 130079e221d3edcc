#include "kiln/texture/normal_packing.hpp"

#include "kiln/core/rows.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kiln/texture/normal_packing.cpp"
#include <hwy/foreach_target.h>

#include "kiln/core/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {
namespace {

void store_rgb(Floats r, Floats g, Floats b, Row row, int at) {
  store(r, row[0] + at);
  store(g, row[1] + at);
  store(b, row[2] + at);
}

Floats rebuilt_z(Floats x, Floats y) {
  return hn::Sqrt(hn::Max(splat(1) - x * x - y * y, splat(0)));
}

/// One coordinate of the fold that lays the octahedron's lower half around its upper half.
Floats folded(Floats own, Floats other, Floats z) {
  const Floats outer = splat(1) - hn::Abs(other);
  return hn::IfThenElse(z < splat(0), hn::IfThenElse(own < splat(0), hn::Neg(outer), outer), own);
}

void normalize(Floats& x, Floats& y, Floats& z) {
  const Floats squared = x * x + y * y + z * z;
  // Mid gray, the nearest that 8 bits come to no vector at all, is shorter than this.
  const auto has_length = squared > splat(1e-4F);
  const Floats length = hn::Sqrt(squared);
  x = hn::IfThenElseZero(has_length, x / length);
  y = hn::IfThenElseZero(has_length, y / length);
  z = hn::IfThenElse(has_length, z / length, splat(1));
}

}  // namespace

void unpack_vectors(Packing packing, bool is_signed, Row row) {
  for (int at = 0; at < row.width; at += lanes()) {
    const auto channel = [&](int index) HWY_ATTR {
      const Floats value = load(row[index] + at);
      return is_signed ? value : value * splat(2) - splat(1);
    };
    const Floats x = channel(packing == Packing::ag ? 3 : 0);
    const Floats y = channel(packing == Packing::rrrg ? 3 : 1);
    if (packing == Packing::oct) {
      Floats z = splat(1) - hn::Abs(x) - hn::Abs(y);
      Floats u = folded(x, y, z);
      Floats v = folded(y, x, z);
      normalize(u, v, z);
      store_rgb(u, v, z, row, at);
    } else {
      store_rgb(x, y, packing == Packing::xyz ? channel(2) : rebuilt_z(x, y), row, at);
    }
  }
}

void snap_to_flat(Row row) {
  for (float* values : {row[0], row[1]}) {
    for (int at = 0; at < row.width; at += lanes()) {
      const Floats value = load(values + at);
      store(hn::IfThenElseZero(hn::Abs(value) > splat(2.0F / 255), value), values + at);
    }
  }
}

void normalize_vectors(Row row, float strength, bool flip_y) {
  for (int at = 0; at < row.width; at += lanes()) {
    Floats x = load(row[0] + at);
    Floats y = load(row[1] + at);
    Floats z = load(row[2] + at);
    normalize(x, y, z);
    if (strength != 1) {
      x = x * splat(strength);
      y = y * splat(strength);
      z = z * splat(strength) + splat(1 - strength);
      normalize(x, y, z);
    }
    store_rgb(x, flip_y ? hn::Neg(y) : y, z, row, at);
  }
}

void pack_vectors(Packing packing, Row row) {
  const auto stored = [](Floats value) HWY_ATTR { return value * splat(0.5F) + splat(0.5F); };
  for (int at = 0; at < row.width; at += lanes()) {
    const Floats x = load(row[0] + at);
    const Floats y = load(row[1] + at);
    const Floats z = load(row[2] + at);
    switch (packing) {
      case Packing::xyz: store_rgb(stored(x), stored(y), stored(z), row, at); break;
      case Packing::rg: store_rgb(stored(x), stored(y), splat(0), row, at); break;
      case Packing::ag:
        store_rgb(splat(1), stored(y), splat(0), row, at);
        store(stored(x), row[3] + at);
        break;
      case Packing::rrrg:
        store_rgb(stored(x), stored(x), stored(x), row, at);
        store(stored(y), row[3] + at);
        break;
      case Packing::oct: {
        const Floats size = hn::Abs(x) + hn::Abs(y) + hn::Abs(z);
        const Floats u = x / size;
        const Floats v = y / size;
        store_rgb(stored(folded(u, v, z)), stored(folded(v, u, z)), splat(0), row, at);
        break;
      }
    }
  }
}

// The mean's length r gives a von Mises-Fisher lobe of sharpness k = r (3 - r^2) / (1 - r^2), which
// adds 2 / k to the square of GGX's alpha (Han et al. 2007; Karis, "Normal map filtering using
// vMF").
void widen_roughness(Row row) {
  for (int at = 0; at < row.width; at += lanes()) {
    const Floats x = load(row[0] + at);
    const Floats y = load(row[1] + at);
    const Floats z = load(row[2] + at);
    const Floats r2 = hn::Max(x * x + y * y + z * z, splat(1e-12F));
    // Two square roots follow, which would turn float rounding in r into visible roughness.
    const Floats lost = hn::IfThenElseZero(r2 < splat(1 - 4e-6F), splat(1) - r2);
    const Floats spread = splat(2) * lost / (hn::Sqrt(r2) * (splat(3) - r2));
    const Floats roughness = load(row[3] + at);
    const Floats alpha = roughness * roughness;
    store(hn::Sqrt(hn::Sqrt(hn::Min(alpha * alpha + spread, splat(1)))), row[0] + at);
  }
}

}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln {

HWY_EXPORT(unpack_vectors);
HWY_EXPORT(snap_to_flat);
HWY_EXPORT(normalize_vectors);
HWY_EXPORT(pack_vectors);
HWY_EXPORT(widen_roughness);

void load_vectors(const Image& image, int y, Packing packing, bool is_signed, Row row) {
  load_rgba_row(image, y, row);
  HWY_DYNAMIC_DISPATCH(unpack_vectors)(packing, is_signed, row);
}

void normalize_vectors(Row row, float strength, bool flip_y) {
  HWY_DYNAMIC_DISPATCH(normalize_vectors)(row, strength, flip_y);
}

void snap_to_flat(Row row) { HWY_DYNAMIC_DISPATCH(snap_to_flat)(row); }

void pack_vectors(Packing packing, Row row) { HWY_DYNAMIC_DISPATCH(pack_vectors)(packing, row); }

void widen_roughness(Row row) { HWY_DYNAMIC_DISPATCH(widen_roughness)(row); }

}  // namespace kiln
#endif
