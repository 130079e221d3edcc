#include "kiln/blocks/bc/bc7_trials.hpp"

#include <cmath>

#include "kiln/blocks/bc/bptc.hpp"

namespace kiln {
namespace {

Bc7Line subset_line(int number, TileKind kind) {
  const Bc7Mode& mode = bc7_modes[number];
  Bc7Line line{4, in_order, mode.color_bits, mode.p_bits, mode.level_bits};
  if (kind == TileKind::with_alpha) return line;
  line.channels = kind == TileKind::gray ? 1 : 3;
  // P-bits are alpha's lowest bit too, which must be set for it to be 255.
  if (mode.alpha_bits > 0) line.p_bits = PBits::ones;
  return line;
}

/// Fills in the channels that an opaque line was fitted without.
void complete(TileKind kind, LineFit& fit) {
  if (kind == TileKind::gray) fit.error *= 3;
  for (Rgba16& end : fit.ends) {
    if (kind == TileKind::gray) end[1] = end[2] = end[0];
    end[3] = 255;
  }
}

}  // namespace

Bc7Trials::Bc7Trials(std::span<const Tile<Rgba8>* const> tiles, TileKind kind,
                     const AlphaRule& rule)
    : tiles_(tiles),
      kind_(kind),
      rule_(rule),
      best_(tiles.size()),
      errors_(tiles.size(), INFINITY) {}

void Bc7Trials::run(int mode, std::span<const Bc7Trial> trials, const LineEffort& effort) {
  if (trials.empty()) return;
  const Bc7Mode& info = bc7_modes[mode];
  const size_t lines = trials.size() * (info.has_planes() ? 2 : info.subsets);
  jobs_.resize(std::max(jobs_.size(), lines));
  fits_.resize(jobs_.size());
  if (info.has_planes()) {
    run_planes(mode, trials, effort);
  } else {
    run_subsets(mode, trials, effort);
  }
}

void Bc7Trials::run_subsets(int number, std::span<const Bc7Trial> trials,
                            const LineEffort& effort) {
  const int subsets = bc7_modes[number].subsets;
  const std::span<const BlockShape> shapes = bptc_shapes(subsets);
  const Bc7Line line = subset_line(number, kind_);
  size_t count = 0;
  for (const auto [block, shape] : trials) {
    for (int subset = 0; subset < subsets; ++subset) {
      jobs_[count++] = job_for(block, shapes[shape].texels(subset), true);
    }
  }
  fit_bc7_lines(line, effort, std::span(jobs_).first(count), fits_);
  for (size_t i = 0; i < trials.size(); ++i) {
    const auto lines = std::span(fits_).subspan(i * subsets, subsets);
    if (error_of(lines) >= errors_[trials[i].block]) continue;
    for (int subset = 0; subset < subsets; ++subset) {
      if (kind_ == TileKind::with_alpha) {
        enforce_rule(line, jobs_[i * subsets + subset], lines[subset]);
      } else {
        complete(kind_, lines[subset]);
      }
    }
    offer(number, trials[i], lines);
  }
}

void Bc7Trials::run_planes(int number, std::span<const Bc7Trial> trials, const LineEffort& effort) {
  const std::array<Bc7Line, 2> lines = plane_lines(bc7_modes[number], trials[0].variant);
  const int alpha_plane = lone_channel(trials[0].variant) == 3 ? 1 : 0;
  const size_t count = trials.size();
  for (int plane = 0; plane < 2; ++plane) {
    for (size_t i = 0; i < count; ++i) {
      jobs_[i] = job_for(trials[i].block, all_texels, plane == alpha_plane);
    }
    fit_bc7_lines(lines[plane], effort, std::span(jobs_).first(count),
                  std::span(fits_).subspan(plane * count));
  }
  for (size_t i = 0; i < count; ++i) {
    std::array fits{fits_[i], fits_[count + i]};
    if (error_of(fits) >= errors_[trials[i].block]) continue;
    if (kind_ == TileKind::with_alpha) {
      enforce_rule(lines[alpha_plane], jobs_[i], fits[alpha_plane]);
    } else {
      // Nothing holds an opaque line's alpha at 255 but its small share of the error.
      for (Rgba16& end : fits[alpha_plane].ends) end[lines[alpha_plane].channels - 1] = 255;
    }
    offer(number, trials[i], fits);
  }
}

LineJob<Rgba8> Bc7Trials::job_for(size_t block, std::span<const uint8_t> texels,
                                  bool has_alpha) const {
  const Tile<Rgba8>& tile = *tiles_[block];
  return {&tile, texels,
          has_alpha && kind_ == TileKind::with_alpha ? rule_.reach(tile, texels) : Reach{}};
}

void Bc7Trials::enforce_rule(const Bc7Line& line, const LineJob<Rgba8>& job, LineFit& fit) const {
  const auto mix = [&](int first, int second, int level) {
    return bptc_mix(first, second, line.level_bits, level);
  };
  rule_.enforce(job, std::span(line.picked).first(line.channels), 1 << line.level_bits, mix, fit);
}

void Bc7Trials::offer(int mode, Bc7Trial trial, std::span<const LineFit> lines) {
  const float error = error_of(lines);
  if (error >= errors_[trial.block]) return;
  errors_[trial.block] = error;
  Bc7Block& best = best_[trial.block];
  best.mode = mode;
  best.variant = trial.variant;
  std::ranges::copy(lines, best.lines.begin());
}

}  // namespace kiln
