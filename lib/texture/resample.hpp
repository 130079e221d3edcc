#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "kiln/core/planes.hpp"

namespace kiln {

enum class Wrap { repeat, clamp };

/// A smaller texel is the exact mean, over its area, of the surface that the larger ones make:
/// interpolated as a GPU does (`linear`), or flat (`box`). So any ratio of sizes keeps the mean,
/// and no weight is negative: nothing rings or overshoots.
enum class Filter { linear, box };

struct Sampling {
  Wrap wrap = Wrap::repeat;
  Filter filter = Filter::linear;
  std::optional<Wrap> vertical_wrap;  ///< If it differs.

  Wrap wrap_down() const { return vertical_wrap.value_or(wrap); }
};

/// The texel that an index stands for, which may lie beyond the edges.
inline int address(int index, int size, Wrap wrap) {
  return wrap == Wrap::clamp ? std::clamp(index, 0, size - 1) : (index % size + size) % size;
}

/// An image that yields its rows on demand, so that a large one is never held in floats.
struct RowSource {
  int width = 0;
  int height = 0;
  int channels = 0;
  /// Fills a row that has four channels; the spare ones are scratch. Called from many threads.
  std::function<void(int y, Row row)> load;
};

/// `planes` must outlive the result.
RowSource rows_of(const Planes& planes);

/// An axis that grows takes `Filter::box`, which blurs least.
Planes resample(const RowSource& source, int width, int height, Sampling sampling);

/// The same rows, made on demand. That takes no memory, but loads each of the source's several
/// times.
RowSource resampled(const RowSource& source, int width, int height, Sampling sampling);

/// `resample` along the third axis of a volume, to no greater depth.
std::vector<Planes> shrink_depth(std::span<const Planes> slices, int depth, Sampling sampling);

}  // namespace kiln
