#include "kiln/texture/distortion.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kiln/core/convert.hpp"
#include "kiln/core/measure.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/core/rows.hpp"
#include "kiln/core/small_floats.hpp"

namespace kiln {
namespace {

double value_error(float source, float stored) { return double{stored} - source; }

double stops_error(float source, float stored) {
  // Without a floor, black would be infinitely far from the dimmest light.
  const auto raised = [](float light) {
    return (light > 0 ? std::min(light, max_half) : 0) + 0x1p-10;
  };
  return std::log2(raised(stored) / raised(unpack_half(pack_half(source))));
}

template <double (*error)(float, float)>
double squared_error(const Image& source, const Image& stored, int channels) {
  const int width = stored.width();
  // Summed row by row, so that the number of threads changes nothing.
  std::vector<double> sums(stored.height());
  parallel_rows(stored.height(), size_t{4} * width, [&](int first, int end) {
    const Image expected = convert_rows(source, first, end - first, stored.layout());
    Planes rows(width, 2, 4);
    for (int y = first; y < end; ++y) {
      load_row(expected, y - first, rows.row(0));
      load_row(stored, y, rows.row(1));
      double sum = 0;
      for (int c = 0; c < channels; ++c) {
        for (int x = 0; x < width; ++x) {
          const double difference = error(rows.row(0)[c][x], rows.row(1)[c][x]);
          sum += difference * difference;
        }
      }
      sums[y] = sum;
    }
  });
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

}  // namespace

void Distortion::add(const Image& source, const Image& stored, int channels) {
  const Layout& layout = stored.layout();
  const auto texels = static_cast<double>(stored.texel_count());
  if (layout.sample == Sample::f32 && layout.is_color()) {
    const int colors = layout.color_count();
    stops_.add({squared_error<stops_error>(source, stored, colors), texels * colors});
  } else {
    values_.add({squared_error<value_error>(source, stored, channels), texels * channels});
  }
}

void Distortion::add(const Distortion& other) {
  values_.add(other.values_);
  stops_.add(other.stops_);
}

std::optional<double> Distortion::psnr() const {
  if (values_.count == 0) return std::nullopt;
  return values_.sum > 0 ? std::min(99.0, 10 * std::log10(values_.count / values_.sum)) : 99;
}

std::optional<double> Distortion::log_rmse() const {
  if (stops_.count == 0) return std::nullopt;
  return std::sqrt(stops_.sum / stops_.count);
}

int channels_to_measure(const Image& source, const Layout& stored, bool one_bit_alpha) {
  const bool counts_alpha = stored.has_alpha() && !one_bit_alpha && !is_opaque(source);
  return counts_alpha ? stored.channel_count() : stored.color_count();
}

}  // namespace kiln
