#pragma once

#include <optional>

#include "kiln/core/image.hpp"

namespace kiln {

/// What images lose when they are stored, over all their texels.
class Distortion {
 public:
  /// Compares the first `channels` of `stored` with `source` in the same layout. Floats that hold
  /// colour count as light, of which alpha is left out.
  void add(const Image& source, const Image& stored, int channels);
  void add(const Distortion& other);

  /// Of all but light: 10 log10(1 / mean squared error) of the stored values, and at most 99.
  std::optional<double> psnr() const;
  /// Of light, in stops: the RMS difference of log2(x + 2^-10), with the source rounded to halves.
  std::optional<double> log_rmse() const;

 private:
  struct SquaredError {
    double sum = 0;
    double count = 0;

    void add(const SquaredError& other) { *this = {sum + other.sum, count + other.count}; }
  };

  SquaredError values_;
  SquaredError stops_;
};

/// Alpha counts only if `source` uses it, and it is stored in more than one bit.
int channels_to_measure(const Image& source, const Layout& stored, bool one_bit_alpha = false);

}  // namespace kiln
