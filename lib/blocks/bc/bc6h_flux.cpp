#include "kiln/blocks/bc/bc6h_flux.hpp"

#include <numeric>
#include <vector>

namespace kiln {
namespace {

/// The share of the flux by which all blocks together may be off, and any one block.
constexpr double total_tolerance = 0.004;
constexpr double block_tolerance = 0.004;

using Flux = std::array<double, 3>;

Flux flux_of(const Tile<Rgba16>& numbers) {
  std::array<float, 3> flux{};
  for (const Rgba16& texel : numbers) {
    for (int c = 0; c < 3; ++c) flux[c] += bc6h_light(texel[c]);
  }
  return {flux[0], flux[1], flux[2]};
}

/// What errors are measured against. A channel that is next to dark need not be exact.
Flux scale_of(const Flux& flux) {
  const double least = std::ranges::max(flux) / 256 + 1e-6;
  return {std::max(flux[0], least), std::max(flux[1], least), std::max(flux[2], least)};
}

/// Descends on a block's squared error plus a price on its error in flux.
class FluxDescent {
 public:
  FluxDescent(const Tile<Rgba16>& tile, const Bc6hBlock& start)
      : tile_(tile), flux_(flux_of(tile)), scale_(scale_of(flux_)), block_(start) {}

  /// The price rises slowly, since at a high one no single move could lower the squared error.
  void run(double full_price) {
    for (const double share : {1 / 256.0, 1 / 16.0, 1.0}) {
      price_ = full_price * share;
      cost_ = cost_of(block_);
      for (int sweep = 0; sweep < 8; ++sweep) {
        const double before = cost_;
        move_ends();
        move_levels();
        if (cost_ > 0.98 * before) break;
      }
    }
  }

  double cost_of(const Bc6hBlock& block) const {
    const Tile<Rgba16> numbers = block.numbers();
    const Flux flux = flux_of(numbers);
    int64_t error = 0;
    double shares = 0;
    for (int c = 0; c < 3; ++c) {
      for (int i = 0; i < 16; ++i) {
        const int64_t miss = numbers[i][c] - tile_[i][c];
        error += miss * miss;
      }
      const double share = (flux[c] - flux_[c]) / scale_[c];
      shares += share * share;
    }
    return static_cast<double>(error) + price_ * shares;
  }

  const Bc6hBlock& block() const { return block_; }
  double cost() const { return cost_; }

 private:
  bool offer(const Bc6hBlock& block) {
    const double cost = cost_of(block);
    if (cost >= cost_) return false;
    block_ = block;
    cost_ = cost;
    return true;
  }

  bool move_end(int end, int c, int steps) {
    const Bc6hMode& mode = *block_.mode;
    const int code = mode.code_of(block_.ends[end][c]) + steps;
    if (code < 0 || code >= 1 << mode.endpoint_bits) return false;
    Bc6hBlock moved = block_;
    moved.ends[end][c] = mode.value_of(code);
    moved.clamp_ends();
    return offer(moved);
  }

  void move_ends() {
    for (int end = 0; end < 2 * block_.mode->subsets; ++end) {
      for (int c = 0; c < 3; ++c) {
        for (int steps : {-1, 1}) {
          while (move_end(end, c, steps)) steps *= 2;
        }
      }
    }
  }

  void move_levels() {
    const Shape& shape = block_.shape();
    for (int i = 0; i < 16; ++i) {
      const bool is_anchor = shape.anchors[shape.subset_of[i]] == i;
      const int count = 1 << (block_.mode->level_bits() - (is_anchor ? 1 : 0));
      for (const int level : {block_.levels[i] - 1, block_.levels[i] + 1}) {
        if (level < 0 || level >= count) continue;
        Bc6hBlock moved = block_;
        moved.levels[i] = level;
        offer(moved);
      }
    }
  }

  const Tile<Rgba16>& tile_;
  const Flux flux_;
  const Flux scale_;
  Bc6hBlock block_;
  double price_ = 0;
  double cost_ = 0;
};

Bc6hBlock with_own_flux(const Tile<Rgba16>& tile, const Bc6hBlock& plain, const Bc6hBlock& block) {
  FluxDescent first(tile, block);
  // Missing the flux by 0.5% is as bad as the block's whole error was.
  const double price = (first.cost_of(block) + 1) / (0.005 * 0.005);
  first.run(price);
  if (block.mode->subsets == 1) return first.block();
  FluxDescent second(tile, plain);
  second.run(price);
  return second.cost() < first.cost() ? second.block() : first.block();
}

}  // namespace

void keep_flux(std::span<const Tile<Rgba16>> tiles, std::span<const Bc6hBlock> plain,
               std::span<Bc6hBlock> blocks) {
  Flux total{};
  Flux excess{};
  std::vector<Flux> decoded(tiles.size());
  std::vector<Flux> errors(tiles.size());
  for (size_t i = 0; i < tiles.size(); ++i) {
    const Flux flux = flux_of(tiles[i]);
    decoded[i] = flux_of(blocks[i].numbers());
    for (int c = 0; c < 3; ++c) {
      errors[i][c] = decoded[i][c] - flux[c];
      total[c] += flux[c];
      excess[c] += errors[i][c];
    }
  }
  const Flux scale = scale_of(total);

  std::vector<bool> is_done(tiles.size());
  const auto mend = [&](size_t i) {
    blocks[i] = with_own_flux(tiles[i], plain[i], blocks[i]);
    const Flux flux = flux_of(blocks[i].numbers());
    for (int c = 0; c < 3; ++c) excess[c] += flux[c] - decoded[i][c];
    is_done[i] = true;
  };
  // Errors that cancel would still move light from one place to another.
  for (size_t i = 0; i < tiles.size(); ++i) {
    const auto is_off = [&](int c) { return std::abs(errors[i][c]) > block_tolerance * scale[c]; };
    if (is_off(0) || is_off(1) || is_off(2)) mend(i);
  }
  while (true) {
    const auto share = [&](int c) { return std::abs(excess[c]) / scale[c]; };
    const int c = std::ranges::max({0, 1, 2}, {}, share);
    if (share(c) <= total_tolerance) return;
    size_t worst = 0;
    double most = 0;
    for (size_t i = 0; i < tiles.size(); ++i) {
      const double blame = is_done[i] ? 0 : errors[i][c] * excess[c];
      if (blame > most) worst = i;
      most = std::max(most, blame);
    }
    if (most == 0) return;
    mend(worst);
  }
}

}  // namespace kiln
