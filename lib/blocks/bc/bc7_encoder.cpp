// Each step of the search lists the blocks that it may improve, and fits their lines in bulk. Which
// those are follows from estimates, so most blocks try only a few of BC7's 285 modes and variants.
#include <limits>
#include <vector>

#include "kiln/blocks/bc.hpp"
#include "kiln/blocks/bc/bc7_plans.hpp"
#include "kiln/blocks/bc/bc7_trials.hpp"
#include "kiln/blocks/chunks.hpp"
#include "kiln/blocks/survey.hpp"

namespace kiln {
namespace {

/// The share of the scatter along a line that levels of 2, 3 and 4 bits lose.
constexpr std::array<float, 5> coarseness{0, 0, 0.05F, 0.009F, 0.003F};
/// What each mode's endpoints lose to their rounding.
constexpr std::array<float, 8> rounding{300, 6.5F, 100, 2, 90, 40, 4, 87};

/// Modes 4 and 5 have 12 variants together, numbered in that order.
constexpr int plane_choices = 12;
int plane_mode(int choice) { return 4 + choice / 8; }
uint8_t plane_variant(int choice) { return choice % 8; }

TileKind kind_of(const Tile<Rgba8>& tile) {
  uint32_t all = ~0U;
  uint32_t differences = 0;
  for (const uint32_t texel : std::bit_cast<Tile<uint32_t>>(tile)) {
    all &= texel;
    differences |= texel ^ texel >> 8;
  }
  if (all >> 24 != 255) return TileKind::with_alpha;
  return (differences & 0xFFFF) == 0 ? TileKind::gray : TileKind::opaque;
}

class Bc7Search {
 public:
  Bc7Search(std::span<const Tile<Rgba8>* const> tiles, TileKind kind, Quality quality,
            const AlphaRule& rule)
      : plan_(
            (kind == TileKind::gray ? bc7_gray_plans : bc7_color_plans)[static_cast<int>(quality)]),
        tiles_(tiles),
        trials_(tiles, kind, rule) {
    trials_.run(6, blocks_above(0), plan_.first);
    if (kind != TileKind::gray) try_planes();
    if (kind == TileKind::with_alpha) {
      // Only this variant can keep to the rule for any alpha.
      trials_.run(5, blocks_above(std::numeric_limits<float>::max()), plan_.trial);
      try_shapes(std::array{7}, plan_.floors.two_subsets);
    } else {
      try_shapes(std::array{1, 3}, plan_.floors.two_subsets);
      try_shapes(std::array{2, 0}, plan_.floors.three_subsets);
    }
    polish();
  }

  const Bc7Block& best(size_t block) const { return trials_.best(block); }

 private:
  using List = std::vector<Bc7Trial>;

  /// Those whose error is above `floor`, with variant 0.
  List blocks_above(float floor) const {
    List list(tiles_.size());
    size_t count = 0;
    for (uint32_t block = 0; block < tiles_.size(); ++block) {
      list[count].block = block;
      count += trials_.error(block) > floor ? 1 : 0;
    }
    list.resize(count);
    return list;
  }

  std::vector<LineJob<Rgba8>> tiles_of(const List& list) const {
    std::vector<LineJob<Rgba8>> jobs(list.size());
    for (size_t i = 0; i < list.size(); ++i) jobs[i].tile = tiles_[list[i].block];
    return jobs;
  }

  float rounding_of(int mode) const { return rounding[mode] * plan_.endpoint_luck; }

  /// The highest estimate that is worth a trial.
  float limit_of(const Bc7Gate& gate, size_t block, float least_estimate) const {
    return std::min(trials_.error(block) * gate.hope, least_estimate * gate.breadth);
  }

  float estimate_planes(const Survey& survey, int choice) const {
    const Bc7Mode& mode = bc7_modes[plane_mode(choice)];
    const int lone = lone_channel(plane_variant(choice));
    const auto [three_bits, one_bits] = mode.plane_level_bits(plane_variant(choice));
    return survey.without[lone].error(coarseness[three_bits]) +
           survey.variance[lone] * coarseness[one_bits] + rounding_of(plane_mode(choice));
  }

  void try_planes() {
    const List open = blocks_above(plan_.floors.planes);
    std::vector<Survey> surveys(open.size());
    survey_tiles(tiles_of(open), surveys);
    std::array<List, plane_choices> lists;
    for (size_t k = 0; k < open.size(); ++k) {
      std::array<float, plane_choices> estimates;
      for (int i = 0; i < plane_choices; ++i) estimates[i] = estimate_planes(surveys[k], i);
      const float least = std::ranges::min(estimates);
      const float limit = limit_of(plan_.plane_gate, open[k].block, least);
      for (int i = 0; i < plane_choices && least <= limit; ++i) {
        if (estimates[i] <= limit) lists[i].push_back({open[k].block, plane_variant(i)});
      }
    }
    for (int i = 0; i < plane_choices; ++i) trials_.run(plane_mode(i), lists[i], plan_.trial);
  }

  /// One or two modes, with equally many subsets.
  void try_shapes(std::span<const int> modes, float floor) {
    const Bc7Mode& any = bc7_modes[modes[0]];
    RankingRequest request{
        bptc_shapes(any.subsets), any.alpha_bits > 0 ? 4 : 3, plan_.shapes, {}, {}};
    for (size_t i = 0; i < modes.size(); ++i) {
      request.coarseness[i] = plan_.level_luck * coarseness[bc7_modes[modes[i]].level_bits];
      request.shape_counts[i] = 1 << bc7_modes[modes[i]].variant_bits;
    }
    const List open = blocks_above(floor);
    std::vector<std::array<Ranking, 2>> rankings(open.size());
    rank_shapes(request, tiles_of(open), rankings);

    List list;
    const auto try_places = [&](size_t i, int first, int end) {
      list.clear();
      for (size_t k = 0; k < open.size(); ++k) {
        const auto estimate = [&](size_t which, int place) {
          return rankings[k][which][place].error + rounding_of(modes[which]);
        };
        const float least = std::min(estimate(0, 0), estimate(modes.size() - 1, 0));
        const float limit = limit_of(plan_.shape_gate, open[k].block, least);
        for (int place = first; place < end && estimate(i, place) <= limit; ++place) {
          list.push_back({open[k].block, static_cast<uint8_t>(rankings[k][i][place].shape())});
        }
      }
      trials_.run(modes[i], list, plan_.trial);
    };
    // What the favourites achieve rules out many of the others.
    for (size_t i = 0; i < modes.size(); ++i) try_places(i, 0, 1);
    for (size_t i = 0; i < modes.size() && plan_.shapes > 1; ++i) try_places(i, 1, plan_.shapes);
  }

  void polish() {
    std::array<std::array<List, 8>, 8> lists;
    for (const Bc7Trial& open : blocks_above(plan_.floors.polish)) {
      const Bc7Block& winner = best(open.block);
      const int planes = bc7_modes[winner.mode].has_planes() ? winner.variant : 0;
      lists[winner.mode][planes].push_back({open.block, winner.variant});
    }
    for (int mode = 0; mode < 8; ++mode) {
      for (const List& list : lists[mode]) trials_.run(mode, list, plan_.polish);
    }
  }

  const Bc7Plan& plan_;
  std::span<const Tile<Rgba8>* const> tiles_;
  Bc7Trials trials_;
};

}  // namespace

void encode_bc7(const Image& image, const BlockSettings& settings, std::span<uint8_t> blocks) {
  const AlphaRule rule(image.layout(), settings);
  encode_chunks(image, blocks, [&](std::span<const Tile<Rgba8>> tiles, std::span<uint8_t> bytes) {
    const auto bytes_for = [&](const Tile<Rgba8>* tile) {
      return &bytes[16 * (tile - tiles.data())];
    };
    std::array<std::vector<const Tile<Rgba8>*>, 3> groups;
    for (const Tile<Rgba8>& tile : tiles) {
      if (is_solid(tile)) {
        pack_bc7(solid_bc7(tile[0]), bytes_for(&tile));
      } else {
        groups[static_cast<int>(kind_of(tile))].push_back(&tile);
      }
    }
    for (const TileKind kind : {TileKind::with_alpha, TileKind::opaque, TileKind::gray}) {
      const auto& group = groups[static_cast<int>(kind)];
      if (group.empty()) continue;
      const Bc7Search search(group, kind, settings.quality, rule);
      for (size_t i = 0; i < group.size(); ++i) pack_bc7(search.best(i), bytes_for(group[i]));
    }
  });
}

}  // namespace kiln
