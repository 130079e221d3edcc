#include "kiln/recolor/color_match.hpp"

#include <glm/geometric.hpp>
#include <glm/vec3.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

#include "kiln/core/rows.hpp"

namespace kiln {
namespace {

/// How far the mean may stay from its target where reaching it would cost more than it gives.
constexpr double slack = 3.0 / 255;

glm::vec3 to_vector(const Rgb& rgb) { return {rgb[0], rgb[1], rgb[2]}; }

/// The part across the gray axis.
glm::vec3 tint_of(glm::vec3 color) { return color - (color.r + color.g + color.b) / 3; }

/// Keeps luma. The tint turns about the gray axis from `from`'s hue to `to`'s, and fades if `to` is
/// the paler. Between equal colours it is the identity.
std::array<Rgb, 3> shading_matrix(const Rgb& from, const Rgb& to, float gain) {
  const glm::vec3 axis(std::sqrt(1.0F / 3));
  const glm::vec3 old_tint = tint_of(to_vector(from));
  const glm::vec3 new_tint = tint_of(to_vector(to));
  const float angle =
      std::atan2(glm::dot(axis, glm::cross(old_tint, new_tint)), glm::dot(old_tint, new_tint));
  const float fade = std::min(1.0F, glm::length(new_tint) / std::max(glm::length(old_tint), 1e-6F));
  std::array<Rgb, 3> rows{};
  for (int column = 0; column < 3; ++column) {
    glm::vec3 primary(0);
    primary[column] = 1;
    const glm::vec3 tint =
        fade * (std::cos(angle) * tint_of(primary) + std::sin(angle) * glm::cross(axis, primary));
    const glm::vec3 mapped = tint + gray_weights[column] - glm::dot(tint, to_vector(gray_weights));
    for (int row = 0; row < 3; ++row) rows[row][column] = gain * mapped[row];
  }
  return rows;
}

/// One channel over a zone, enough to tell its mean after any offset. In whole numbers, so that the
/// order of the texels cannot matter.
class ChannelSpread {
 public:
  void add(float source, float painted, int64_t mask, int64_t weight) {
    const int64_t of_painted = mask * weight / 65535;
    bins_[static_cast<size_t>(
        std::clamp((painted + reach) * steps + 0.5F, 0.0F, 2 * reach * steps))] += of_painted;
    unpainted_ += static_cast<int64_t>(source * 65535 + 0.25F) * (weight - of_painted);
    painted_weight_ += of_painted;
    weight_ += weight;
  }

  /// The offset that brings the zone's mean to `target`.
  float offset_for(double target) const {
    // A mean on the very edge of the range would leave no shading at all.
    const double unshifted = painted_mean(0);
    const auto off_the_edge = [&](double mean, double margin) {
      return std::clamp(mean, std::min(margin, unshifted), std::max(1 - margin, unshifted));
    };
    // Soft edges keep some of the old colour. Beyond the slack, the paint must make up for that.
    const auto paint_for = [&](double wanted) {
      return (wanted * static_cast<double>(weight_) - static_cast<double>(unpainted_) / 65535) /
             static_cast<double>(std::max<int64_t>(painted_weight_, 1));
    };
    const double reachable =
        off_the_edge(std::clamp(off_the_edge(target, slack), paint_for(target - slack),
                                paint_for(target + slack)),
                     slack / 6);
    double low = -reach;
    double high = reach;
    for (int step = 0; step < 20; ++step) {
      const double middle = (low + high) / 2;
      const double mean = painted_mean(middle);
      (mean < reachable || (mean == reachable && middle < 0) ? low : high) = middle;
    }
    return static_cast<float>(high);
  }

  float zone_mean(double offset) const {
    return static_cast<float>((painted_mean(offset) * static_cast<double>(painted_weight_) +
                               static_cast<double>(unpainted_) / 65535) /
                              static_cast<double>(weight_));
  }

 private:
  static constexpr float reach = 4;
  static constexpr float steps = 4 * 255;

  double painted_mean(double offset) const {
    double sum = 0;
    for (size_t i = 0; i < bins_.size(); ++i) {
      if (bins_[i] == 0) continue;
      sum += static_cast<double>(bins_[i]) *
             std::clamp(static_cast<double>(i) / steps - reach + offset, 0.0, 1.0);
    }
    return sum / static_cast<double>(std::max<int64_t>(painted_weight_, 1));
  }

  std::vector<int64_t> bins_ = std::vector<int64_t>(static_cast<size_t>(2 * reach * steps) + 1);
  int64_t unpainted_ = 0;
  int64_t painted_weight_ = 0;
  int64_t weight_ = 0;
};

}  // namespace

ColorMatch match_color(const Image& texture, const Image& mask, const Image& weights,
                       const ZoneStats& zone, const Rgb& target, float gain) {
  ColorMatrix matrix{shading_matrix(zone.mean, target, gain)};
  for (int c = 0; c < 3; ++c)
    matrix.offset[c] = target[c] - glm::dot(to_vector(matrix.rows[c]), to_vector(zone.mean));

  std::array<ChannelSpread, 3> spreads;
  Planes rows(texture.width(), 2, 4);
  for (int y = 0; y < texture.height(); ++y) {
    load_row(texture, y, rows.row(0));
    load_row(texture, y, rows.row(1));
    apply_matrix(rows.row(1), matrix);
    for (int x = 0; x < texture.width(); ++x) {
      const uint16_t weight = weights.row<uint16_t>(y)[x];
      for (int c = 0; c < 3 && weight != 0; ++c)
        spreads[c].add(rows.row(0)[c][x], rows.row(1)[c][x], mask.row<uint16_t>(y)[x], weight);
    }
  }
  float miss = 0;
  for (int c = 0; c < 3 && zone.coverage > 0; ++c) {
    const float offset = spreads[c].offset_for(target[c]);
    matrix.offset[c] += offset;
    miss = std::max(miss, std::abs(spreads[c].zone_mean(offset) - target[c]));
  }
  return {matrix, miss};
}

}  // namespace kiln
