#pragma once

#include "kiln/blocks/lines.hpp"

// The line fitter, for the endpoints and levels of each BC format. There is a fit for each job.
namespace kiln {

/// An endpoint of 4 to 8 bits decodes with its top bits repeated below it.
constexpr uint8_t widen(int code, int bits) { return code << (8 - bits) | code >> (2 * bits - 8); }

struct Bc7Line {
  int channels = 3;
  Picked picked = in_order;
  int endpoint_bits = 8;  ///< Without a p-bit.
  PBits p_bits = PBits::none;
  int level_bits = 2;
};

void fit_bc7_lines(const Bc7Line& line, const LineEffort& effort,
                   std::span<const LineJob<Rgba8>> jobs, std::span<LineFit> fits);

/// BC1's colours of 5, 6 and 5 bits, with 3 or 4 levels.
void fit_bc1_lines(int levels, const LineEffort& effort, std::span<const LineJob<Rgba8>> jobs,
                   std::span<LineFit> fits);

/// One channel of 8 bits, with 6 or 8 levels.
void fit_bc4_lines(int channel, int levels, const LineEffort& effort,
                   std::span<const LineJob<Rgba8>> jobs, std::span<LineFit> fits);

/// RGB, in the 16-bit numbers that BC6H mixes.
void fit_bc6h_lines(int endpoint_bits, int level_bits, const LineEffort& effort,
                    std::span<const LineJob<Rgba16>> jobs, std::span<LineFit> fits);

}  // namespace kiln
