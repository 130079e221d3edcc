// A line with exact ends shows how far a block reaches, and so which mode is the finest to hold it.
// It is then fitted again, for that mode's endpoints.
#include <cmath>
#include <vector>

#include "kiln/blocks/bc.hpp"
#include "kiln/blocks/bc/bc6h_flux.hpp"
#include "kiln/blocks/bc/bc_lines.hpp"
#include "kiln/blocks/bc/bptc.hpp"
#include "kiln/blocks/chunks.hpp"
#include "kiln/blocks/survey.hpp"

namespace kiln {
namespace {

struct Bc6hPlan {
  LineEffort effort;
  int shapes;     ///< The most to try.
  float hope;     ///< A shape's estimate is under the error of one subset, times this.
  float breadth;  ///< It is also under the best shape's estimate, times this.
  int squeeze;    ///< A finer mode is tried too if it falls short by at most so many of its steps.
};

constexpr std::array<Bc6hPlan, 3> bc6h_plans{{
    {{2}, 1, 0.7F, 1, 0},
    {{4}, 1, 0.8F, 1, 0},
    {{10, 1, 1}, 5, 1.2F, 1.5F, 4},
}};

struct Trial {
  uint32_t block;
  int shape;
  const Bc6hMode* mode = nullptr;
};

Tile<Rgba16> numbers_of(const Tile<std::array<float, 3>>& light) {
  Tile<Rgba16> tile;
  for (int i = 0; i < 16; ++i) {
    tile[i] = {bc6h_number(light[i][0]), bc6h_number(light[i][1]), bc6h_number(light[i][2])};
  }
  return tile;
}

Bc6hBlock block_of(const Bc6hMode& mode, int shape, std::span<const LineFit> fits) {
  std::array<LineFit, 2> lines{fits.front(), fits.back()};
  Bc6hBlock block{&mode, shape};
  block.levels = anchor_lines(block.shape(), mode.level_bits(), lines);
  block.ends = {lines[0].ends[0], lines[0].ends[1], lines[1].ends[0], lines[1].ends[1]};
  return block;
}

/// The endpoint that a block stores in full, and the bounds of all.
struct Extent {
  Rgba16 base;
  Rgba16 low;
  Rgba16 high;
};

Extent extent_of(std::span<const LineFit> lines, int level_bits) {
  const Rgba16& base = lines[0].ends[lines[0].levels[0] >> (level_bits - 1)];
  Extent extent{base, base, base};
  for (const LineFit& line : lines) {
    for (int c = 0; c < 3; ++c) {
      extent.low[c] = std::min({extent.low[c], line.ends[0][c], line.ends[1][c]});
      extent.high[c] = std::max({extent.high[c], line.ends[0][c], line.ends[1][c]});
    }
  }
  return extent;
}

/// By how many of its steps a mode's differences fail to reach.
int shortfall_of(const Bc6hMode& mode, const Extent& extent) {
  int most = 0;
  for (int c = 0; c < 3 && mode.has_deltas(); ++c) {
    const int base = mode.code_of(extent.base[c]);
    const int far =
        std::max(base - mode.code_of(extent.low[c]), mode.code_of(extent.high[c]) - base + 1);
    most = std::max(most, far - (1 << (mode.delta_bits[c] - 1)));
  }
  return most;
}

class Bc6hSearch {
 public:
  Bc6hSearch(const Bc6hPlan& plan, std::span<const Tile<Rgba16>> tiles)
      : plan_(plan), tiles_(tiles), best_(tiles.size()), errors_(tiles.size(), INFINITY) {}

  std::span<Bc6hBlock> best() { return best_; }

  void try_one_subset() {
    std::vector<Trial> trials(tiles_.size());
    for (uint32_t block = 0; block < tiles_.size(); ++block) trials[block] = {block, 0};
    try_lines(1, trials);
  }

  void try_two_subsets() {
    std::vector<LineJob<Rgba16>> jobs;
    for (size_t block = 0; block < tiles_.size(); ++block) {
      if (errors_[block] > least_for_two) jobs.push_back({&tiles_[block]});
    }
    std::vector<std::array<Ranking, 2>> rankings(jobs.size());
    rank_shapes({bptc_shapes(2).first(32), 3, plan_.shapes, {0.011F}, {32, 0}}, jobs, rankings);
    std::vector<Trial> trials;
    for (size_t i = 0; i < jobs.size(); ++i) {
      const auto block = static_cast<uint32_t>(jobs[i].tile - tiles_.data());
      const Ranking& ranking = rankings[i][0];
      const float limit = std::min(ranking[0].error * plan_.breadth, errors_[block] * plan_.hope);
      for (const RankedShape& entry : std::span(ranking).first(plan_.shapes)) {
        if (entry.error <= limit) trials.push_back({block, entry.shape()});
      }
    }
    try_lines(2, trials);
  }

 private:
  /// About what the finest endpoints of two subsets lose to their rounding.
  static constexpr float least_for_two = 1000;

  std::vector<LineFit> fit(int subsets, int endpoint_bits, const LineEffort& effort,
                           std::span<const Trial> trials) const {
    const std::span<const BlockShape> shapes = bptc_shapes(subsets);
    std::vector<LineJob<Rgba16>> jobs;
    jobs.reserve(subsets * trials.size());
    for (const Trial& trial : trials) {
      for (int subset = 0; subset < subsets; ++subset) {
        jobs.push_back({&tiles_[trial.block], shapes[trial.shape].texels(subset)});
      }
    }
    std::vector<LineFit> fits(jobs.size());
    fit_bc6h_lines(endpoint_bits, bc6h_modes(subsets)[0].level_bits(), effort, jobs, fits);
    return fits;
  }

  void try_lines(int subsets, std::span<const Trial> trials) {
    const std::span<const Bc6hMode> modes = bc6h_modes(subsets);
    const std::vector<LineFit> exact = fit(subsets, 16, {}, trials);
    std::array<std::vector<Trial>, 17> by_precision;
    for (size_t i = 0; i < trials.size(); ++i) {
      const auto lines = std::span(exact).subspan(i * subsets, subsets);
      if (error_of(lines) > errors_[trials[i].block] * plan_.hope * 1.25F) continue;
      const Extent extent = extent_of(lines, modes[0].level_bits());
      for (const Bc6hMode& mode : modes) {
        const int shortfall = shortfall_of(mode, extent);
        if (shortfall > plan_.squeeze) continue;
        by_precision[mode.endpoint_bits].push_back({trials[i].block, trials[i].shape, &mode});
        if (shortfall == 0) break;
      }
    }
    for (int bits = 0; bits <= 16; ++bits) {
      const std::vector<Trial>& chosen = by_precision[bits];
      if (chosen.empty()) continue;
      const std::vector<LineFit> fits = fit(subsets, bits, plan_.effort, chosen);
      for (size_t i = 0; i < chosen.size(); ++i) {
        offer(chosen[i], std::span(fits).subspan(i * subsets, subsets));
      }
    }
  }

  void offer(const Trial& trial, std::span<const LineFit> lines) {
    float error = error_of(lines);
    if (error >= errors_[trial.block]) return;
    Bc6hBlock block = block_of(*trial.mode, trial.shape, lines);
    if (block.clamp_ends() > 0) error = block.assign_levels(tiles_[trial.block]);
    if (error >= errors_[trial.block]) return;
    errors_[trial.block] = error;
    best_[trial.block] = block;
  }

  const Bc6hPlan& plan_;
  const std::span<const Tile<Rgba16>> tiles_;
  std::vector<Bc6hBlock> best_;
  std::vector<float> errors_;
};

}  // namespace

void encode_bc6h(const Image& image, const BlockSettings& settings, std::span<uint8_t> blocks) {
  const int columns = block_columns(image);
  const Flux mean_flux = mean_block_flux(image);
  parallel_chunks(image, [&](size_t first, size_t count) {
    std::vector<Tile<Rgba16>> tiles(count);
    for (size_t i = 0; i < count; ++i) {
      const auto block = static_cast<int>(first + i);
      tiles[i] =
          numbers_of(read_tile<std::array<float, 3>>(image, block % columns, block / columns));
    }
    Bc6hSearch search(bc6h_plans[static_cast<int>(settings.quality)], tiles);
    search.try_one_subset();
    const std::vector<Bc6hBlock> plain(search.best().begin(), search.best().end());
    search.try_two_subsets();
    keep_flux(tiles, plain, mean_flux, search.best());
    for (size_t k = 0; k < count; ++k) pack_bc6h(search.best()[k], &blocks[16 * (first + k)]);
  });
}

}  // namespace kiln
