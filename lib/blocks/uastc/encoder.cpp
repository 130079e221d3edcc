// Each step of the search estimates what some modes would lose, lists the blocks that they may
// improve, and fits their lines in bulk.
#include <limits>
#include <vector>

#include "kiln/blocks/chunks.hpp"
#include "kiln/blocks/survey.hpp"
#include "kiln/blocks/uastc.hpp"
#include "kiln/blocks/uastc/hints.hpp"
#include "kiln/blocks/uastc/lines.hpp"

namespace kiln {
namespace uastc {
namespace {

/// Errors are squared, and summed over a block.
struct Plan {
  Effort trial;
  Effort polish;  ///< For each block's winner, if it has rounds.
  int shapes;     ///< The most to try in a mode.
  float hope;     ///< A trial's estimate is under the least error so far, times this.
  float breadth;  ///< It is also under the least estimate among its rivals, times this.
  /// The errors above which to go on to the usual shapes, and to those of modes 7 and 3.
  float for_shapes, for_rare_shapes;

  /// Estimates do not see what the rule for alpha costs, and so are trusted less.
  Plan for_alpha() const {
    return {trial, polish, 2 * shapes, 2 * hope, 2 * breadth, for_shapes, for_rare_shapes};
  }
};

constexpr std::array<Plan, 3> plans{{
    {{{3}, 0}, {}, 1, 1.0F, 1.1F, 100, 1000},
    {{{3}, 0}, {{9, 1}, 1}, 2, 1.2F, 1.4F, 30, 200},
    {{{7}, 1}, {{16, 2}, 2}, 4, 2.0F, 2.0F, 0, 30},
}};

/// The share of the scatter along a line that its levels lose, by their bits.
constexpr std::array<float, 6> coarseness{0, 0.3F, 0.04F, 0.011F, 0.003F, 0.0015F};
/// What each mode's endpoints lose to their rounding, as ASTC and as BC7.
constexpr std::array<float, modes.size()> rounding{6,  3,  300, 500, 50, 4, 8,  100, 0,  300,
                                                   50, 50, 8,   3,   5,  3, 20, 3,   150};

/// What a block loses if it turns gray.
float colorfulness(const Tile<Rgba8>& tile) {
  int sum = 0;
  for (const auto& [r, g, b, a] : tile)
    sum += (r - g) * (r - g) + (g - b) * (g - b) + (b - r) * (b - r);
  return static_cast<float>(sum) / 3;
}

bool has_two_colors(const Tile<Rgba8>& tile) {
  const auto texels = std::bit_cast<Tile<uint32_t>>(tile);
  const auto [low, high] = std::ranges::minmax(texels);
  int others = 0;
  for (const uint32_t texel : texels) others += texel != low && texel != high ? 1 : 0;
  return others == 0;
}

/// Blocks with and without alpha have different modes, so they are searched apart.
class Search {
 public:
  Search(const Plan& plan, const AlphaRule& rule, const AlphaLimits& limits,
         std::span<const Tile<Rgba8>* const> tiles)
      : plan_(plan),
        rule_(rule),
        limits_(limits),
        tiles_(tiles),
        blocks_(tiles.size()),
        errors_(tiles.size(), std::numeric_limits<float>::max()),
        surveys_(tiles.size()) {
    for (const Tile<Rgba8>* tile : tiles) {
      jobs_.push_back({tile});
      colorfulness_.push_back(colorfulness(*tile));
    }
    survey_tiles(jobs_, surveys_);
    for (size_t block = 0; block < tiles.size(); ++block) {
      // Flat art and lettering lie at a line's ends, so that coarse levels lose nothing.
      if (has_two_colors(*tiles[block])) surveys_[block].whole = {};
    }
  }

  std::vector<Block> run(bool opaque) {
    if (opaque) {
      try_whole({{0}, {15}});
      try_whole({{5}, {1}, {18}});
      try_whole({{6, 0}, {6, 1}, {6, 2}});
      try_shapes({4, 2}, 3, plan_.for_shapes);

      try_shapes({7}, 3, plan_.for_rare_shapes);
      try_shapes({3}, 3, plan_.for_rare_shapes);
    } else {
      try_whole({{10}, {12}, {14}, {15}});
      try_whole({{11, 0}, {11, 1}, {11, 2}, {11, 3}, {13, 0}, {13, 1}, {13, 2}, {13, 3}, {17, 3}});
      try_shapes({9, 16}, 4, plan_.for_shapes);
    }
    for (uint32_t block = 0; block < tiles_.size() && plan_.polish.rounds > 0; ++block) {
      if (errors_[block] > 0) list(block, {blocks_[block].mode, blocks_[block].variant});
    }
    fit_listed(plan_.polish);
    return std::move(blocks_);
  }

 private:
  struct Choice {
    uint8_t mode;
    uint8_t variant = 0;
  };

  struct Trial {
    uint32_t block;
    uint8_t variant;
  };

  /// `lines` is what lines of the mode's levels would lose if their ends were free.
  float estimate(uint32_t block, int mode, float lines) const {
    const bool is_gray = modes[mode].color == Color::gray_alpha;
    return rounding[mode] + (is_gray ? std::max(lines, colorfulness_[block]) : lines);
  }

  /// Trials that share a list are fitted together, so they have the same channels in each plane.
  void list(uint32_t block, Choice choice) {
    lists_[choice.mode][modes[choice.mode].planes == 2 ? choice.variant : 0].push_back(
        {block, choice.variant});
  }

  void list_likely(uint32_t block, std::span<const Choice> rivals,
                   std::span<const float> estimates) {
    const float limit =
        std::min(std::ranges::min(estimates) * plan_.breadth, errors_[block] * plan_.hope);
    for (size_t i = 0; i < rivals.size(); ++i) {
      if (estimates[i] <= limit) list(block, rivals[i]);
    }
  }

  /// The modes have one subset.
  void try_whole(std::initializer_list<Choice> rivals) {
    std::vector<float> estimates(rivals.size());
    for (uint32_t block = 0; block < tiles_.size(); ++block) {
      const Survey& survey = surveys_[block];
      std::ranges::transform(rivals, estimates.begin(), [&](Choice choice) {
        const float share = coarseness[modes[choice.mode].level_bits];
        return estimate(block, choice.mode,
                        modes[choice.mode].planes == 1
                            ? survey.whole.error(share)
                            : survey.without[choice.variant].error(share) +
                                  survey.variance[choice.variant] * share);
      });
      list_likely(block, rivals, estimates);
    }
    fit_listed(plan_.trial);
  }

  /// One mode, or two with the same shapes.
  void try_shapes(std::initializer_list<uint8_t> numbers, int channels, float least_error) {
    const std::span<const uint8_t> both = numbers;
    RankingRequest request{shapes_of(both[0]), channels, plan_.shapes, {}, {}};
    for (size_t i = 0; i < both.size(); ++i) {
      request.coarseness[i] = coarseness[modes[both[i]].level_bits];
      request.shape_counts[i] = static_cast<int>(request.shapes.size());
    }
    std::vector<uint32_t> ranked;
    jobs_.clear();
    for (uint32_t block = 0; block < tiles_.size(); ++block) {
      const float floor =
          std::min(estimate(block, both.front(), 0), estimate(block, both.back(), 0));
      if (errors_[block] <= least_error || errors_[block] * plan_.hope < floor) continue;
      ranked.push_back(block);
      jobs_.push_back({tiles_[block]});
    }
    std::vector<std::array<Ranking, 2>> rankings(ranked.size());
    rank_shapes(request, jobs_, rankings);

    std::vector<Choice> rivals(both.size() * plan_.shapes);
    std::vector<float> estimates(rivals.size());
    for (size_t k = 0; k < ranked.size(); ++k) {
      for (size_t i = 0; i < rivals.size(); ++i) {
        const RankedShape entry = rankings[k][i % both.size()][i / both.size()];
        rivals[i] = {both[i % both.size()], static_cast<uint8_t>(entry.shape())};
        estimates[i] = estimate(ranked[k], rivals[i].mode, entry.error);
      }
      list_likely(ranked[k], rivals, estimates);
    }
    fit_listed(plan_.trial);
  }

  void fit_listed(const Effort& effort) {
    for (size_t mode = 0; mode < modes.size(); ++mode) {
      for (std::vector<Trial>& trials : lists_[mode]) {
        if (!trials.empty()) fit(mode, trials, effort);
        trials.clear();
      }
    }
  }

  void fit(uint8_t number, std::span<const Trial> trials, const Effort& effort) {
    const Mode& mode = modes[number];
    const std::span<const BlockShape> shapes = shapes_of(number);
    std::array<Plane, 2> planes;
    for (int p = 0; p < mode.planes; ++p) {
      planes[p] = plane_of(mode, p, trials[0].variant);
      jobs_.clear();
      for (const auto [block, variant] : trials) {
        for (int subset = 0; subset < mode.subsets; ++subset) {
          const auto texels = shapes[mode.subsets > 1 ? variant : 0].texels(subset);
          const Reach reach = planes[p].has_alpha() ? rule_.reach(*tiles_[block], texels) : Reach{};
          jobs_.push_back({tiles_[block], texels, reach});
        }
      }
      fits_[p].resize(jobs_.size());
      fit_lines(planes[p], effort, limits_, jobs_, fits_[p]);
    }
    for (size_t t = 0; t < trials.size(); ++t) {
      const size_t first = t * mode.subsets;
      float error = mode.planes == 2 ? fits_[1][first].error : 0;
      for (int subset = 0; subset < mode.subsets; ++subset) error += fits_[0][first + subset].error;
      if (error >= errors_[trials[t].block]) continue;
      errors_[trials[t].block] = error;
      Block& block = blocks_[trials[t].block];
      block.mode = number;
      block.variant = trials[t].variant;
      for (int p = 0; p < mode.planes; ++p) {
        for (int subset = 0; subset < mode.subsets; ++subset) {
          adopt(planes[p], subset, jobs_[first + subset].texels, fits_[p][first + subset], block);
        }
      }
    }
  }

  static void adopt(const Plane& plane, int subset, std::span<const uint8_t> texels,
                    const LineFit& fit, Block& block) {
    for (int end = 0; end < 2; ++end) {
      Rgba8& color = block.ends[subset][end];
      if (!plane.second) color[3] = 255;
      for (int c = 0; c < plane.channels; ++c) color[plane.picked[c]] = fit.ends[end][c];
    }
    for (size_t i = 0; i < texels.size(); ++i)
      block.levels[plane.second ? 1 : 0][texels[i]] = fit.levels[i];
  }

  const Plan plan_;
  const AlphaRule& rule_;
  const AlphaLimits& limits_;
  const std::span<const Tile<Rgba8>* const> tiles_;
  std::vector<Block> blocks_;
  std::vector<float> errors_;
  std::vector<Survey> surveys_;
  std::vector<float> colorfulness_;
  std::array<std::array<std::vector<Trial>, 4>, modes.size()> lists_;
  std::vector<LineJob<Rgba8>> jobs_;
  std::array<std::vector<LineFit>, 2> fits_;
};

}  // namespace
}  // namespace uastc

void encode_uastc(const Image& image, const BlockSettings& settings, std::span<uint8_t> blocks) {
  const uastc::Plan& plan = uastc::plans[static_cast<int>(settings.quality)];
  const AlphaRule rule(image.layout(), settings);
  const AlphaLimits limits(image.layout(), settings);
  encode_chunks(image, blocks, [&](std::span<const Tile<Rgba8>> tiles, std::span<uint8_t> bytes) {
    std::array<std::vector<const Tile<Rgba8>*>, 2> groups;
    for (size_t i = 0; i < tiles.size(); ++i) {
      if (!is_solid(tiles[i])) {
        groups[is_opaque(tiles[i]) ? 1 : 0].push_back(&tiles[i]);
      } else if (i > 0 && tiles[i] == tiles[i - 1]) {
        std::copy_n(&bytes[16 * (i - 1)], 16, &bytes[16 * i]);
      } else {
        pack(uastc::solid_block(tiles[i][0]), &bytes[16 * i]);
      }
    }
    for (const bool opaque : {false, true}) {
      const auto& group = groups[opaque ? 1 : 0];
      std::vector<uastc::Block> found =
          uastc::Search(opaque ? plan : plan.for_alpha(), rule, limits, group).run(opaque);
      choose_hints(group, settings.quality, limits, found);
      for (size_t i = 0; i < group.size(); ++i)
        pack(found[i], &bytes[16 * (group[i] - tiles.data())]);
    }
  });
}

}  // namespace kiln
