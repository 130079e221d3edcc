#include "kiln/blocks/bc/bc6h_flux.hpp"

#include <optional>
#include <vector>

namespace kiln {
namespace {

/// A run may be off by the sum of these shares of its own flux and of an average run's.
constexpr double own_share = 0.008;
constexpr double average_share = 0.0015;

constexpr int one_stop = 1024 * 64 / 31;

int brightness_of(const Rgba16& texel) { return std::max({texel[0], texel[1], texel[2]}); }

Flux flux_of(const Tile<Rgba16>& numbers) {
  // Flat loops, with the unused fourth channel, are what compilers turn into vector code.
  const auto flat = std::bit_cast<std::array<uint16_t, 64>>(numbers);
  std::array<float, 64> light;
  for (int i = 0; i < 64; ++i) light[i] = bc6h_light(flat[i]);
  for (int i = 0; i < 16; ++i) light[i] += light[i + 16] + light[i + 32] + light[i + 48];
  Flux flux;
  for (int c = 0; c < 3; ++c) flux[c] = light[c] + light[c + 4] + light[c + 8] + light[c + 12];
  return flux;
}

bool is_within(const Flux& flux, const Flux& tolerance, double times = 1) {
  return std::ranges::all_of(std::array{0, 1, 2},
                             [&](int c) { return std::abs(flux[c]) <= times * tolerance[c]; });
}

double squared_error(const Tile<Rgba16>& a, const Tile<Rgba16>& b) {
  int64_t error = 0;
  for (int i = 0; i < 16; ++i) {
    for (int c = 0; c < 3; ++c) error += int64_t{a[i][c] - b[i][c]} * (a[i][c] - b[i][c]);
  }
  return static_cast<double>(error);
}

/// What it costs, as squared error, for one block to have a certain flux.
struct Penalty {
  Flux own;        ///< The tile's.
  Flux balancing;  ///< That which would make the whole run's right.
  Flux tolerance;
  double price;
  double bearable = 0;  ///< No price is worth more squared error than this.

  /// Most of the tolerance is free: the last percent of a channel costs the most colour.
  double excess_of(double error, int channel) const {
    return std::max(std::abs(error) / tolerance[channel] - 0.8, 0.0);
  }

  double of(const Flux& flux) const {
    double sum = 0;
    for (int c = 0; c < 3; ++c) {
      // A block gets no credit for making up for others by much, or it would become a spark.
      const double credited = balancing[c] > own[c] ? std::min(flux[c], 1.02 * own[c])
                                                    : std::max(flux[c], 0.98 * own[c]);
      const double run = excess_of(credited - balancing[c], c);
      // Errors that cancel would still move light from one place to another.
      const double block = excess_of(flux[c] - own[c], c);
      sum += run * run + block * block / 16;
    }
    return price * sum;
  }
};

/// Moves a block's ends and levels for as long as its squared error and its penalty fall.
class Descent {
 public:
  Descent(const Tile<Rgba16>& tile, const Penalty& penalty, const Bc6hBlock& start)
      : tile_(tile), penalty_(penalty), block_(start), cost_(cost_of(start)) {}

  /// Moves one end or one level at a time.
  void step() {
    for (double before = 2 * cost_; cost_ < 0.95 * before;) {
      before = cost_;
      move_ends();
      for (int i = 0; i < 16; ++i) {
        for (const int levels : {-1, 1}) {
          if (const auto moved = with_level_moved(i, levels)) offer(*moved);
        }
      }
    }
  }

  /// New levels for the brightest texels move the flux too far to pay alone, so this lets the ends
  /// follow before it judges. It is the only way up where an end is at the limit.
  void leap() {
    const int brightest = brightness_of(std::ranges::max(tile_, {}, brightness_of));
    const Bc6hBlock start = block_;
    for (int eighths = -8; eighths <= 8; ++eighths) {
      Tile<Rgba16> aim = tile_;
      for (Rgba16& texel : aim) {
        if (brightness_of(texel) + 5 * one_stop < brightest) continue;
        for (uint16_t& value : texel) value = std::clamp(value + eighths * one_stop / 8, 0, 0xFFFF);
      }
      Bc6hBlock moved = start;
      moved.assign_levels(aim);
      follow(moved);
    }
    for (int i = 0; i < 16; ++i) {
      if (brightness_of(tile_[i]) + 5 * one_stop < brightest) continue;
      for (const int levels : {-1, 1}) {
        if (const auto moved = with_level_moved(i, levels)) follow(*moved);
      }
    }
    step();
  }

  const Bc6hBlock& block() const { return block_; }
  double cost() const { return cost_; }

 private:
  double cost_of(const Bc6hBlock& block) const {
    const Tile<Rgba16> numbers = block.numbers();
    const double error = squared_error(numbers, tile_);
    return error + penalty_.of(flux_of(numbers)) +
           0x1p40 * std::max(error - penalty_.bearable, 0.0);
  }

  bool offer(const Bc6hBlock& block) {
    const double cost = cost_of(block);
    if (cost >= cost_) return false;
    block_ = block;
    cost_ = cost;
    return true;
  }

  void follow(const Bc6hBlock& start) {
    Descent branch(tile_, penalty_, start);
    branch.move_ends();
    branch.move_ends();
    offer(branch.block_);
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

  std::optional<Bc6hBlock> with_level_moved(int texel, int levels) const {
    const BlockShape& shape = block_.shape();
    const bool is_anchor = shape.anchors[shape.subset_of[texel]] == texel;
    const int level = block_.levels[texel] + levels;
    if (level < 0 || level >= 1 << (block_.mode->level_bits() - (is_anchor ? 1 : 0))) return {};
    Bc6hBlock moved = block_;
    moved.levels[texel] = level;
    return moved;
  }

  const Tile<Rgba16>& tile_;
  const Penalty& penalty_;
  Bc6hBlock block_;
  double cost_;
};

struct Account {
  size_t block;
  Flux own;
  Flux decoded;
  double error = 0;  ///< Squared, before any change.
};

/// Whether taking back the block's error in flux, or a little of its light, would pay.
bool is_worth_changing(const Account& account, const Penalty& penalty) {
  Flux moved;
  for (int c = 0; c < 3; ++c) {
    const double room = std::abs(account.decoded[c] - account.own[c]) + 0.01 * account.own[c];
    moved[c] =
        account.decoded[c] + std::clamp(penalty.balancing[c] - account.decoded[c], -room, room);
  }
  return penalty.of(account.decoded) - penalty.of(moved) > 0.5 * account.error;
}

Bc6hBlock mended(const Tile<Rgba16>& tile, const Account& account, Penalty penalty,
                 const Bc6hBlock& block, const Bc6hBlock& plain) {
  // A block with little of the run's light gets less search, and gives up less for it.
  const bool is_minor = is_within(account.own, penalty.tolerance, 4);
  const double slack = (is_minor ? 0.02 : 0.45) * one_stop;
  penalty.bearable = 1.5 * account.error + 48 * slack * slack;
  Descent descent(tile, penalty, block);
  if (is_minor) {
    descent.step();
    return descent.block();
  }
  Descent other(tile, penalty, plain);
  descent.leap();
  other.leap();
  return other.cost() < descent.cost() ? other.block() : descent.block();
}

}  // namespace

Flux mean_block_flux(const Image& image) {
  std::vector<Flux> rows(image.height());
  parallel_rows(image.height(), image.width(), [&](int first, int end) {
    for (int y = first; y < end; ++y) {
      Flux sum{};
      for (int x = 0; x < image.width(); ++x) {
        const auto* light = image.row<float>(y) + 3 * x;
        for (int c = 0; c < 3; ++c) sum[c] += light[c] > 0 ? std::min(light[c], max_half) : 0;
      }
      rows[y] = sum;
    }
  });
  Flux mean{};
  for (const Flux& row : rows) {
    for (int c = 0; c < 3; ++c) mean[c] += row[c] * 16 / static_cast<double>(image.texel_count());
  }
  return mean;
}

void keep_flux(std::span<const Tile<Rgba16>> tiles, std::span<const Bc6hBlock> plain,
               const Flux& mean_block, std::span<Bc6hBlock> blocks) {
  std::vector<Account> accounts(tiles.size());
  Flux tolerance{};
  Flux excess{};
  for (size_t i = 0; i < tiles.size(); ++i) {
    accounts[i] = {i, flux_of(tiles[i]), flux_of(blocks[i].numbers())};
    for (int c = 0; c < 3; ++c) {
      tolerance[c] += own_share * accounts[i].own[c] + average_share * mean_block[c];
      excess[c] += accounts[i].decoded[c] - accounts[i].own[c];
    }
  }
  // A channel that is next to dark need not be exact.
  const double least = std::ranges::max(tolerance) / 64 + 1e-9;
  for (double& channel : tolerance) channel = std::max(channel, least);
  if (is_within(excess, tolerance)) return;

  for (Account& account : accounts) {
    account.error = squared_error(blocks[account.block].numbers(), tiles[account.block]);
  }
  std::ranges::stable_sort(accounts, std::greater(),
                           [](const Account& account) { return std::ranges::max(account.own); });
  // The price rises until it is enough, so the cheapest changes are made first.
  for (int64_t price = 1 << 10; price < int64_t{1} << 48; price *= 8) {
    for (Account& account : accounts) {
      Penalty penalty{account.own, account.decoded, tolerance, static_cast<double>(price)};
      for (int c = 0; c < 3; ++c) penalty.balancing[c] -= excess[c];
      if (!is_worth_changing(account, penalty)) continue;

      Bc6hBlock& block = blocks[account.block];
      block = mended(tiles[account.block], account, penalty, block, plain[account.block]);
      account.decoded = flux_of(block.numbers());
      for (int c = 0; c < 3; ++c) excess[c] = account.decoded[c] - penalty.balancing[c];
      if (is_within(excess, tolerance)) return;
    }
  }
}

}  // namespace kiln
