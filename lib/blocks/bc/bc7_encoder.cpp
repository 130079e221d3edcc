// Each step of the search lists the blocks that it may improve, and fits their lines in bulk. Which
// those are follows from estimates, so most blocks try only a few of BC7's 285 modes and variants.
#include <limits>
#include <vector>

#include "kiln/blocks/alpha_rule.hpp"
#include "kiln/blocks/bc.hpp"
#include "kiln/blocks/bc/bc7_block.hpp"
#include "kiln/blocks/bc/bptc.hpp"
#include "kiln/blocks/chunks.hpp"
#include "kiln/blocks/survey.hpp"

namespace kiln {
namespace {

/// Errors are squared, and summed over a block.
struct Plan {
  LineEffort trial;
  LineEffort polish;  ///< For each block's winner.
  int shapes;         ///< The most to try in a mode.
  float hope;         ///< A trial's estimate is under the least error so far, times this.
  float breadth;      ///< It is also under the least estimate among its rivals, times this.
  /// The errors above which to go on to two planes, two subsets, three subsets and the polish.
  float for_planes, for_two, for_three, for_polish;
};

constexpr std::array<Plan, 3> plans{{
    {{1, 0, 0}, {2, 1, 0, true}, 1, 1.0F, 1.1F, 16, 32, 400, 1e9F},
    {{1, 1, 0}, {5, 1, 1, true}, 2, 1.2F, 1.4F, 4, 8, 60, 0},
    {{5, 1, 0, true}, {16, 2, 3, true}, 6, 2.0F, 3.0F, 0, 0, 16, 0},
}};

/// The share of the scatter along a line that levels of 2, 3 and 4 bits lose.
constexpr std::array<float, 5> coarseness{0, 0, 0.05F, 0.011F, 0.003F};
/// What each mode's endpoints lose to their rounding.
constexpr std::array<float, 8> rounding{160, 12, 100, 2, 90, 8, 4, 130};

constexpr float unfitted = std::numeric_limits<float>::max();

/// Blocks with and without alpha have different modes, so they are searched apart.
class Search {
 public:
  Search(const Plan& plan, const AlphaRule& rule, bool opaque,
         std::vector<const Tile<Rgba8>*> tiles)
      : plan_(plan),
        rule_(rule),
        opaque_(opaque),
        tiles_(std::move(tiles)),
        best_(tiles_.size()),
        errors_(tiles_.size(), unfitted) {
    try_one_subset();
    if (opaque_) {
      try_shapes({3, 1}, plan_.for_two);
      try_shapes({2, 0}, plan_.for_three);
    } else {
      try_shapes({7, 7}, plan_.for_two);
    }
    polish();
  }

  const Bc7Block& best(size_t block) const { return best_[block]; }

 private:
  struct Trial {
    uint32_t block;
    uint8_t variant;
  };

  /// A mode of two planes with one of its variants.
  struct Planes {
    uint8_t mode;
    uint8_t variant;
  };
  static constexpr std::array<Planes, 12> all_planes{{{5, 0},
                                                      {5, 1},
                                                      {5, 2},
                                                      {5, 3},
                                                      {4, 0},
                                                      {4, 1},
                                                      {4, 2},
                                                      {4, 3},
                                                      {4, 4},
                                                      {4, 5},
                                                      {4, 6},
                                                      {4, 7}}};

  /// Lists the blocks whose error is above `least` as trials, and their whole tiles as jobs.
  void list_blocks(float least) {
    trials_.clear();
    jobs_.clear();
    for (uint32_t block = 0; block < tiles_.size(); ++block) {
      if (errors_[block] <= least) continue;
      trials_.push_back({block});
      jobs_.push_back({tiles_[block]});
    }
  }

  void try_one_subset() {
    list_blocks(0);
    std::vector<Survey> surveys(tiles_.size());
    survey_tiles(jobs_, surveys);
    fit_subsets(6, plan_.trial);

    std::array<std::vector<Trial>, all_planes.size()> lists;
    for (uint32_t block = 0; block < tiles_.size(); ++block) {
      if (errors_[block] <= plan_.for_planes) continue;
      std::array<float, all_planes.size()> estimates;
      for (size_t i = 0; i < all_planes.size(); ++i) {
        const auto [number, variant] = all_planes[i];
        const int lone = lone_channel(variant);
        const Bc7Mode& mode = bc7_modes[number];
        const int three_bits = variant < 4 ? mode.level_bits : mode.second_level_bits;
        const int one_bits = variant < 4 ? mode.second_level_bits : mode.level_bits;
        estimates[i] = surveys[block].without[lone].error(coarseness[three_bits]) +
                       surveys[block].variance[lone] * coarseness[one_bits] + rounding[number];
      }
      const float limit =
          std::min(std::ranges::min(estimates) * plan_.breadth, errors_[block] * plan_.hope);
      for (size_t i = 0; i < all_planes.size(); ++i) {
        if (estimates[i] <= limit) lists[i].push_back({block, all_planes[i].variant});
      }
    }
    for (size_t i = 0; i < all_planes.size(); ++i) {
      trials_ = std::move(lists[i]);
      fit_planes(all_planes[i], plan_.trial);
    }
    // Only these planes can keep to the rule for any alpha.
    list_blocks(unfitted / 2);
    fit_planes({5, 0}, plan_.trial);
  }

  /// The modes have equally many subsets.
  void try_shapes(std::array<int, 2> modes, float least_error) {
    RankingRequest request{bptc_shapes(bc7_modes[modes[0]].subsets), opaque_ ? 3 : 4, plan_.shapes};
    const int count = modes[0] == modes[1] ? 1 : 2;
    for (int i = 0; i < 2; ++i) {
      request.coarseness[i] = coarseness[bc7_modes[modes[i]].level_bits];
      request.shape_counts[i] = i < count ? 1 << bc7_modes[modes[i]].variant_bits : 0;
    }
    list_blocks(least_error);
    const std::vector<Trial> ranked = trials_;
    std::vector<std::array<Ranking, 2>> rankings(ranked.size());
    rank_shapes(request, jobs_, rankings);

    for (int i = 0; i < count; ++i) {
      trials_.clear();
      for (size_t k = 0; k < ranked.size(); ++k) {
        const uint32_t block = ranked[k].block;
        const float least = std::min(rankings[k][0][0].error + rounding[modes[0]],
                                     rankings[k][count - 1][0].error + rounding[modes[1]]);
        const float limit = std::min(least * plan_.breadth, errors_[block] * plan_.hope);
        for (const RankedShape& entry : std::span(rankings[k][i]).first(plan_.shapes)) {
          if (entry.error + rounding[modes[i]] > limit) break;
          trials_.push_back({block, static_cast<uint8_t>(entry.shape())});
        }
      }
      fit_subsets(modes[i], plan_.trial);
    }
  }

  void polish() {
    std::array<std::array<std::vector<Trial>, 8>, 8> lists;
    for (uint32_t block = 0; block < tiles_.size(); ++block) {
      if (errors_[block] <= plan_.for_polish) continue;
      const Bc7Block& best = best_[block];
      const bool has_planes = bc7_modes[best.mode].has_planes();
      lists[best.mode][has_planes ? best.variant : 0].push_back({block, best.variant});
    }
    for (uint8_t mode = 0; mode < 8; ++mode) {
      for (uint8_t variant = 0; variant < 8; ++variant) {
        trials_ = std::move(lists[mode][variant]);
        if (trials_.empty()) continue;
        if (bc7_modes[mode].has_planes()) {
          fit_planes({mode, variant}, plan_.polish);
        } else {
          fit_subsets(mode, plan_.polish);
        }
      }
    }
  }

  void fit_subsets(int number, const LineEffort& effort) {
    const Bc7Mode& mode = bc7_modes[number];
    const std::span<const Shape> shapes = bptc_shapes(mode.subsets);
    // P-bits are alpha's lowest bit too, so mode 6 is opaque only if both are set.
    const Bc7Line line{opaque_ ? 3 : 4, in_order, mode.color_bits,
                       opaque_ && number == 6 ? PBits::ones : mode.p_bits, mode.level_bits};
    jobs_.clear();
    for (const auto [block, variant] : trials_) {
      for (int subset = 0; subset < mode.subsets; ++subset) {
        const auto texels = shapes[variant].texels(subset);
        jobs_.push_back(
            {tiles_[block], texels, opaque_ ? Reach{} : rule_.reach(*tiles_[block], texels)});
      }
    }
    fits_.resize(jobs_.size());
    fit_bc7_lines(line, effort, jobs_, fits_);
    for (size_t i = 0; i < trials_.size(); ++i) {
      const auto lines = std::span(fits_).subspan(i * mode.subsets, mode.subsets);
      if (!improves(trials_[i], lines)) continue;
      for (size_t subset = 0; subset < lines.size(); ++subset) {
        if (opaque_) {
          lines[subset].ends[0][3] = lines[subset].ends[1][3] = 255;
        } else {
          enforce_rule(line, jobs_[i * mode.subsets + subset], lines[subset]);
        }
      }
      offer(number, trials_[i], lines);
    }
  }

  void fit_planes(Planes planes, const LineEffort& effort) {
    const std::array<Bc7Line, 2> lines = plane_lines(bc7_modes[planes.mode], planes.variant);
    const int alpha_plane = lone_channel(planes.variant) == 3 ? 1 : 0;
    const size_t count = trials_.size();
    fits_.resize(2 * count);
    for (int plane = 0; plane < 2; ++plane) {
      jobs_.clear();
      for (const Trial& trial : trials_) {
        const Tile<Rgba8>& tile = *tiles_[trial.block];
        jobs_.push_back(
            {&tile, all_texels, plane == alpha_plane && !opaque_ ? rule_.reach(tile) : Reach{}});
      }
      fit_bc7_lines(lines[plane], effort, jobs_, std::span(fits_).subspan(plane * count));
    }
    for (size_t i = 0; i < count; ++i) {
      std::array fits{fits_[i], fits_[count + i]};
      if (!improves(trials_[i], fits)) continue;
      if (!opaque_) enforce_rule(lines[alpha_plane], jobs_[i], fits[alpha_plane]);
      offer(planes.mode, trials_[i], fits);
    }
  }

  void enforce_rule(const Bc7Line& line, const LineJob<Rgba8>& job, LineFit& fit) const {
    const auto mix = [&](int first, int second, int level) {
      return bptc_mix(first, second, line.level_bits, level);
    };
    rule_.enforce(job, std::span(line.picked).first(line.channels), 1 << line.level_bits, mix, fit);
  }

  bool improves(Trial trial, std::span<const LineFit> lines) const {
    return error_of(lines) < errors_[trial.block];
  }

  void offer(int mode, Trial trial, std::span<const LineFit> lines) {
    if (!improves(trial, lines)) return;
    errors_[trial.block] = error_of(lines);
    Bc7Block& best = best_[trial.block];
    best.mode = mode;
    best.variant = trial.variant;
    std::ranges::copy(lines, best.lines.begin());
  }

  const Plan& plan_;
  const AlphaRule& rule_;
  const bool opaque_;
  const std::vector<const Tile<Rgba8>*> tiles_;
  std::vector<Bc7Block> best_;
  std::vector<float> errors_;
  std::vector<Trial> trials_;
  std::vector<LineJob<Rgba8>> jobs_;
  std::vector<LineFit> fits_;
};

}  // namespace

void encode_bc7(const Image& image, const BlockSettings& settings, std::span<uint8_t> blocks) {
  const Plan& plan = plans[static_cast<int>(settings.quality)];
  const AlphaRule rule(image.layout(), settings);
  encode_chunks(image, blocks, [&](std::span<const Tile<Rgba8>> tiles, std::span<uint8_t> bytes) {
    const auto bytes_for = [&](const Tile<Rgba8>* tile) {
      return &bytes[16 * (tile - tiles.data())];
    };
    std::array<std::vector<const Tile<Rgba8>*>, 2> groups;
    for (const Tile<Rgba8>& tile : tiles) {
      if (is_solid(tile)) {
        pack_bc7(solid_bc7(tile[0]), bytes_for(&tile));
      } else {
        groups[is_opaque(tile) ? 1 : 0].push_back(&tile);
      }
    }
    for (const bool opaque : {false, true}) {
      const auto& group = groups[opaque ? 1 : 0];
      if (group.empty()) continue;
      const Search search(plan, rule, opaque, group);
      for (size_t i = 0; i < group.size(); ++i) pack_bc7(search.best(i), bytes_for(group[i]));
    }
  });
}

}  // namespace kiln
