#include "kiln/texture/normal_survey.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "kiln/core/measure.hpp"
#include "kiln/core/parallel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kiln/texture/normal_survey.cpp"
#include <hwy/foreach_target.h>

#include "kiln/core/simd-inl.hpp"

#ifndef KILN_NORMAL_SURVEY_SUMS
#define KILN_NORMAL_SURVEY_SUMS
namespace kiln {

/// Over the texels of a row that are not black, which is how bakers mark unused space.
struct VectorSums {
  double used = 0;
  double x = 0;
  double y = 0;
  double z = 0;
  double length = 0;

  double backward = 0;
  double curl_product = 0;
  double curl_squares = 0;
};

}  // namespace kiln
#endif

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {

/// Adds up a row of vectors, and replaces x and y with the slopes that they stand for.
void sum_vectors(Row row, VectorSums& sums) {
  const Floats one = splat(1);
  Floats used = splat(0);
  Floats sum_x = used;
  Floats sum_y = used;
  Floats sum_z = used;
  Floats lengths = used;

  Floats backward = used;
  for (int at = 0; at < row.width; at += lanes()) {
    const Floats x = load(row[0] + at);
    const Floats y = load(row[1] + at);
    const Floats z = load(row[2] + at);
    const auto inside = hn::FirstN(floats, row.width - at);
    const Floats weight = hn::IfThenElseZero(hn::And(inside, x + y + z > splat(-2.95F)), one);
    const auto weighted = [&](Floats v) HWY_ATTR { return hn::IfThenElseZero(weight == one, v); };
    const Floats length = hn::Sqrt(x * x + y * y + z * z);
    used = used + weight;
    sum_x = sum_x + weighted(x);
    sum_y = sum_y + weighted(y);
    sum_z = sum_z + weighted(z);
    lengths = lengths + weighted(length);

    backward = backward + hn::IfThenElseZero(z < splat(-0.1F), weight);
    store(x / hn::Max(z, splat(0.2F)), row[0] + at);
    store(y / hn::Max(z, splat(0.2F)), row[1] + at);
  }
  sums = {sum(used), sum(sum_x), sum(sum_y), sum(sum_z), sum(lengths), sum(backward)};
}

/// On three rows of slopes, for the inner texels of the middle one.
void sum_curl(ConstRow above, ConstRow here, ConstRow below, VectorSums& sums) {
  // Limited, so that the seams of an atlas do not outvote its surfaces.
  const auto limited = [](Floats change) HWY_ATTR {
    return hn::Min(hn::Max(change, splat(-0.25F)), splat(0.25F));
  };
  Floats product = splat(0);
  Floats squares = product;
  for (int at = 1; at < here.width - 1; at += lanes()) {
    const auto inside = hn::FirstN(floats, here.width - 1 - at);
    const Floats a = limited(load(below[0] + at) - load(above[0] + at));
    const Floats b = limited(load(here[1] + at + 1) - load(here[1] + at - 1));
    product = product + hn::IfThenElseZero(inside, a * b);
    squares = squares + hn::IfThenElseZero(inside, a * a + b * b);
  }
  sums.curl_product = sum(product);
  sums.curl_squares = sum(squares);
}

}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln {

HWY_EXPORT(sum_vectors);
HWY_EXPORT(sum_curl);

namespace {

std::vector<VectorSums> sum_rows(const Image& image, Packing packing) {
  const bool is_signed = holds_signed_vectors(image);
  const int height = image.height();
  std::vector<VectorSums> sums(height);
  parallel_rows(height, image.width(), [&](int first, int end) {
    Planes recent(image.width(), 3, 4);
    for (int y = std::max(first - 1, 0); y < std::min(end + 1, height); ++y) {
      VectorSums of_other_band;
      load_vectors(image, y, packing, is_signed, recent.row(y % 3));
      HWY_DYNAMIC_DISPATCH(sum_vectors)(recent.row(y % 3),
                                        y >= first && y < end ? sums[y] : of_other_band);
      if (y < 2 || y <= first) continue;
      HWY_DYNAMIC_DISPATCH(sum_curl)(recent.row((y - 2) % 3), recent.row((y - 1) % 3),
                                     recent.row(y % 3), sums[y - 1]);
    }
  });
  return sums;
}

}  // namespace

std::optional<Green> NormalSurvey::green() const {
  constexpr double least_sure = 0.2;
  if (!doubt.empty() || std::abs(green_score) <= least_sure) return std::nullopt;
  return green_score > 0 ? Green::directx : Green::opengl;
}

std::string_view NormalSurvey::green_name() const {
  if (!green()) return "undecided";
  return green() == Green::opengl ? "opengl" : "directx";
}

bool holds_signed_vectors(const Image& image) {
  if (image.layout().sample != Sample::f32) return false;
  const std::vector<ChannelRange> ranges = measure_channels(image);
  // Lossy compression leaves unsigned maps a little under 0, and a flat signed one has only zeros.
  const bool flat =
      ranges.size() > 2 && ranges[0].max == 0 && ranges[1].max == 0 && ranges[2].min > 0;
  return flat || (ranges.size() > 1 && std::min(ranges[0].min, ranges[1].min) < -0.02F);
}

NormalSurvey survey_normals(const Image& image, Packing packing) {
  const std::vector<VectorSums> rows = sum_rows(image, packing);
  const auto total = [&](double VectorSums::* field) {
    double sum = 0;
    for (const VectorSums& row : rows) sum += row.*field;
    return sum;
  };
  const double used = std::max(total(&VectorSums::used), 1.0);
  const auto mean = [&](double VectorSums::* field) { return total(field) / used; };

  NormalSurvey survey;
  survey.mean_length = mean(&VectorSums::length);
  survey.green_score =
      2 * total(&VectorSums::curl_product) / std::max(total(&VectorSums::curl_squares), 1e-9);
  const double lean = std::hypot(mean(&VectorSums::x), mean(&VectorSums::y));
  if (image.layout().is_gray() && packing != Packing::rrrg) {
    survey.doubt = "it is gray, like a height map";

  } else if (mean(&VectorSums::backward) > 0.1) {
    survey.doubt = "many of its vectors point into the surface, as in object space";
  } else if (lean > 0.6 * mean(&VectorSums::z)) {
    survey.doubt = "its vectors all lean to one side";
  } else if (survey.mean_length > 1.25) {  // Short ones are no sign: whole games ship with those.
    survey.doubt = "its vectors are far longer than 1";
  }
  return survey;
}

}  // namespace kiln
#endif
