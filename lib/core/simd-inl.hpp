// Shorthand for Highway kernels. Include it after <hwy/foreach_target.h>: it is compiled once for
// each target, hence the toggled guard.
#if defined(KILN_CORE_SIMD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KILN_CORE_SIMD_INL
#undef KILN_CORE_SIMD_INL
#else
#define KILN_CORE_SIMD_INL
#endif

#include <hwy/highway.h>

#include "kiln/core/planes.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::CappedTag<float, Planes::padding>;
using IntTag = hn::RebindToSigned<FloatTag>;
using Floats = hn::Vec<FloatTag>;
using Ints = hn::Vec<IntTag>;

inline constexpr FloatTag floats;
inline constexpr IntTag ints;

HWY_INLINE int lanes() { return static_cast<int>(hn::Lanes(floats)); }
HWY_INLINE Floats splat(float value) { return hn::Set(floats, value); }
HWY_INLINE Floats load(const float* from) { return hn::LoadU(floats, from); }
HWY_INLINE void store(Floats values, float* to) { hn::StoreU(values, floats, to); }
HWY_INLINE float sum(Floats values) { return hn::GetLane(hn::SumOfLanes(floats, values)); }

/// Clamps to 0..1. NaN gives 0 on every target, which Min and Max alone do not promise.
HWY_INLINE Floats saturate(Floats values) {
  return hn::IfThenElseZero(values > splat(0), hn::Min(values, splat(1)));
}

}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
