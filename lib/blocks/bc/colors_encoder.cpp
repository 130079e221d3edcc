#include <cmath>
#include <vector>

#include "kiln/blocks/bc/colors.hpp"

namespace kiln {
namespace {

struct ColorsPlan {
  LineEffort four;
  LineEffort three;
  float for_three;  ///< The squared error above which a block without holes tries three colours.
};

constexpr std::array<ColorsPlan, 3> colors_plans{{
    {{4}, {4}, 1e9F},
    {{10, 1, 0}, {10, 1, 0}, 1e9F},
    {{28, 1, 2}, {10, 1, 1}, 0},
}};

constexpr std::array<int, 3> channel_bits{5, 6, 5};

/// For each byte, the ends whose level 1 is nearest to it.
using SolidEnds = std::array<std::array<uint8_t, 2>, 256>;

SolidEnds find_solid_ends(int bits, int levels) {
  SolidEnds table{};
  for (int value = 0; value < 256; ++value) {
    float least = 256;
    for (int pair = 0; pair < 1 << 2 * bits; ++pair) {
      const uint8_t first = widen(pair >> bits, bits);
      const uint8_t second = widen(pair & ((1 << bits) - 1), bits);
      const auto span = static_cast<float>(second - first);
      // Direct3D lets a GPU's mix be off by 3% of the span.
      const float cost = std::abs(first + span / (levels - 1) - value) + 0.03F * std::abs(span);
      if (cost < least) table[value] = {first, second};
      least = std::min(least, cost);
    }
  }
  return table;
}

/// The texels' mean as one mixed colour, which is finer than an endpoint. Least squares cannot find
/// this line, since its ends are far from any texel.
LineFit fit_mean(const LineJob<Rgba8>& job, int levels) {
  static const std::array tables{find_solid_ends(5, 3), find_solid_ends(6, 3),
                                 find_solid_ends(5, 4), find_solid_ends(6, 4)};
  const auto count = static_cast<int>(job.texels.size());
  LineFit fit;
  fit.levels.fill(1);
  for (int c = 0; c < 3; ++c) {
    int sum = 0;
    int squares = 0;
    for (const uint8_t i : job.texels) {
      sum += (*job.tile)[i][c];
      squares += (*job.tile)[i][c] * (*job.tile)[i][c];
    }
    const auto [first, second] = tables[2 * (levels - 3) + c % 2][(sum + count / 2) / count];
    fit.ends[0][c] = first;
    fit.ends[1][c] = second;
    const double mix = first + (second - first) / (levels - 1.0);
    fit.error += static_cast<float>(squares - 2 * mix * sum + count * mix * mix);
  }
  return fit;
}

std::vector<LineFit> fit_colors(std::span<const LineJob<Rgba8>> jobs, int levels,
                                const LineEffort& effort) {
  std::vector<LineFit> fits(jobs.size());
  fit_bc1_lines(levels, effort, jobs, fits);
  for (size_t i = 0; i < jobs.size(); ++i) {
    // Ends more than two steps apart hold texels that no one colour can stand for.
    const auto is_short = [&](int c) {
      return std::abs(fits[i].ends[0][c] - fits[i].ends[1][c]) < 18;
    };
    if (!is_short(0) || !is_short(1) || !is_short(2)) continue;
    const LineFit mean = fit_mean(jobs[i], levels);
    if (mean.error < fits[i].error) fits[i] = mean;
  }
  return fits;
}

uint16_t narrow_565(const Rgba16& color) {
  int packed = 0;
  for (int c = 0; c < 3; ++c)
    packed = packed << channel_bits[c] | color[c] >> (8 - channel_bits[c]);
  return packed;
}

/// `levels` are in reading order. With three colours, level 3 is a hole.
ColorBlock pack(const LineFit& fit, const Tile<uint8_t>& levels, int level_count) {
  ColorBlock block{narrow_565(fit.ends[0]), narrow_565(fit.ends[1])};
  const auto both_bits = static_cast<uint32_t>(squeeze(levels, 2));
  const uint32_t low = both_bits & 0x55555555;
  const uint32_t high = both_bits >> 1 & 0x55555555;
  if (level_count == 4) {
    // Levels 0 to 3 have the indices 0, 2, 3 and 1. Equal ends would make index 3 a hole.
    block.indices = block.first == block.second ? 0 : (low ^ high) << 1 | high;
    if (block.first < block.second) block = {block.second, block.first, block.indices ^ 0x55555555};
  } else {
    block.indices = low << 1 | high;
    if (block.first > block.second) {
      block = {block.second, block.first, block.indices ^ (~low & 0x55555555)};
    }
  }
  return block;
}

}  // namespace

void encode_colors(std::span<const Tile<Rgba8>> tiles, const ColorSettings& settings,
                   uint8_t* bytes, size_t stride) {
  const ColorsPlan& plan = colors_plans[static_cast<int>(settings.quality)];
  const auto index_of = [&](const LineJob<Rgba8>& job) { return job.tile - tiles.data(); };
  const auto store = [&](size_t index, const ColorBlock& block) {
    std::memcpy(bytes + index * stride, &block, sizeof block);
  };

  std::vector<LineJob<Rgba8>> fours;
  std::vector<LineJob<Rgba8>> threes;
  fours.reserve(tiles.size());
  threes.reserve(tiles.size());
  std::vector<Tile<uint8_t>> shown(settings.least_alpha > 0 ? tiles.size() : 0);
  for (size_t index = 0; index < tiles.size(); ++index) {
    size_t count = shown.empty() ? 16 : 0;
    for (uint8_t i = 0; i < 16 && !shown.empty(); ++i) {
      if (tiles[index][i][3] >= settings.least_alpha) shown[index][count++] = i;
    }
    if (count == 16) {
      fours.push_back({&tiles[index]});
    } else if (count > 0) {
      threes.push_back({&tiles[index], std::span(shown[index]).first(count)});
    } else {
      store(index, {0, 0, ~0U});
    }
  }

  std::vector<float> errors(tiles.size(), INFINITY);
  std::vector<LineFit> fits = fit_colors(fours, 4, plan.four);
  for (size_t i = 0; i < fours.size(); ++i) {
    errors[index_of(fours[i])] = fits[i].error;
    store(index_of(fours[i]), pack(fits[i], fits[i].levels, 4));
    if (settings.is_bc1 && fits[i].error > plan.for_three) threes.push_back(fours[i]);
  }

  fits = fit_colors(threes, 3, plan.three);
  for (size_t i = 0; i < threes.size(); ++i) {
    if (fits[i].error >= errors[index_of(threes[i])]) continue;
    store(index_of(threes[i]), pack(fits[i], levels_in_tile(threes[i], fits[i], 3), 3));
  }
}

}  // namespace kiln
