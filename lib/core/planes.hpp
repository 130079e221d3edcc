#pragma once

#include <cstddef>
#include <vector>

#include "kiln/core/bytes.hpp"

namespace kiln {

/// One row of floats, each channel in an array of its own. The arrays are padded to whole vectors,
/// so kernels need no loop for a remainder.
template <class Float>
struct BasicRow {
  Float* data = nullptr;
  int stride = 0;  ///< Floats from one channel to the next.
  int width = 0;
  int channels = 0;

  Float* operator[](int channel) const { return data + static_cast<ptrdiff_t>(channel) * stride; }
  /// `count` channels, starting at `first`.
  BasicRow slice(int first, int count) const { return {(*this)[first], stride, width, count}; }
  // NOLINTNEXTLINE(google-explicit-constructor): as a span converts to a span of const.
  operator BasicRow<const Float>() const { return {data, stride, width, channels}; }
};

using Row = BasicRow<float>;
using ConstRow = BasicRow<const float>;

/// The float rows that kernels work on. With a height of 1, a scratch row.
class Planes {
 public:
  static constexpr int padding = 16;  ///< The most float lanes of any compiled target.

  Planes() = default;
  Planes(int width, int height, int channels)
      : width_(width),
        height_(height),
        channels_(channels),
        stride_(round_up(width, padding)),
        values_(offset(height)) {}

  int width() const { return width_; }
  int height() const { return height_; }
  int channels() const { return channels_; }

  Row row(int y = 0) { return {values_.data() + offset(y), stride_, width_, channels_}; }
  ConstRow row(int y = 0) const { return {values_.data() + offset(y), stride_, width_, channels_}; }

 private:
  size_t offset(int y) const { return static_cast<size_t>(y) * channels_ * stride_; }

  int width_ = 0;
  int height_ = 0;
  int channels_ = 0;
  int stride_ = 0;
  std::vector<float> values_;
};

}  // namespace kiln
