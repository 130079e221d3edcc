#pragma once

#include <vector>

#include "kiln/blocks/alpha_rule.hpp"
#include "kiln/blocks/bc/bc7_block.hpp"

namespace kiln {

/// Tiles of each kind have other modes and lines. Gray ones are opaque too.
enum class TileKind { with_alpha, opaque, gray };

struct Bc7Trial {
  uint32_t block = 0;
  uint8_t variant = 0;
};

/// Fits modes to tiles of one kind, and keeps each tile's best block that the alpha rule allows.
class Bc7Trials {
 public:
  Bc7Trials(std::span<const Tile<Rgba8>* const> tiles, TileKind kind, const AlphaRule& rule);

  /// In a mode with two planes, all trials have the same variant.
  void run(int mode, std::span<const Bc7Trial> trials, const LineEffort& effort);

  const Bc7Block& best(size_t block) const { return best_[block]; }
  /// Squared. Infinite until a trial has succeeded.
  float error(size_t block) const { return errors_[block]; }

 private:
  void run_subsets(int number, std::span<const Bc7Trial> trials, const LineEffort& effort);
  void run_planes(int number, std::span<const Bc7Trial> trials, const LineEffort& effort);
  LineJob<Rgba8> job_for(size_t block, std::span<const uint8_t> texels, bool has_alpha) const;
  void enforce_rule(const Bc7Line& line, const LineJob<Rgba8>& job, LineFit& fit) const;
  void offer(int mode, Bc7Trial trial, std::span<const LineFit> lines);

  std::span<const Tile<Rgba8>* const> tiles_;
  TileKind kind_;
  const AlphaRule& rule_;
  std::vector<Bc7Block> best_;
  std::vector<float> errors_;
  std::vector<LineJob<Rgba8>> jobs_;
  std::vector<LineFit> fits_;
};

}  // namespace kiln
