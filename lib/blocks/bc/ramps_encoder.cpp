#include <vector>

#include "kiln/blocks/bc/bc_lines.hpp"
#include "kiln/blocks/bc/ramps.hpp"

namespace kiln {
namespace {

struct RampsPlan {
  LineEffort eight;
  LineEffort six;
  /// The squared error above which six levels are tried even if no texel is near 0 or 255.
  float for_six;
};

constexpr std::array<RampsPlan, 3> ramps_plans{{
    {{4}, {1}, 1e9F},
    {{13, 1}, {4}, 1e9F},
    {{32, 1, 2}, {17, 1, 1}, 0},
}};

/// A ramp of six has these two besides its levels.
constexpr uint8_t zero_level = 6;
constexpr uint8_t full_level = 7;

/// The order of the ends tells the two kinds of ramp apart.
void pack(int first, int second, const Tile<uint8_t>& levels, int level_count, uint8_t* bytes) {
  static constexpr std::array<std::array<uint8_t, 8>, 4> indices_by_level{{
      {0, 2, 3, 4, 5, 1, 6, 7},
      {1, 5, 4, 3, 2, 0, 6, 7},
      {0, 2, 3, 4, 5, 6, 7, 1},
      {1, 7, 6, 5, 4, 3, 2, 0},
  }};
  const bool turned = level_count == 8 ? first < second : first > second;
  const auto& index_of = indices_by_level[level_count - 6 + (turned ? 1 : 0)];
  uint64_t block = turned ? second | first << 8 : first | second << 8;
  // Equal ends make a ramp of six, whose index 0 is their value.
  if (level_count == 6 || first != second) {
    for (int i = 0; i < 16; ++i) block |= uint64_t{index_of[levels[i]]} << (16 + 3 * i);
  }
  std::memcpy(bytes, &block, sizeof block);
}

class RampEncoder {
 public:
  RampEncoder(std::span<const Tile<Rgba8>> tiles, const RampSettings& settings, uint8_t* bytes,
              size_t stride)
      : tiles_(tiles), settings_(settings), bytes_(bytes), stride_(stride) {}

  void encode() {
    const RampsPlan& plan = ramps_plans[static_cast<int>(settings_.quality)];
    std::vector<LineJob<Rgba8>> eights;
    std::vector<int> margins;
    eights.reserve(tiles_.size());
    margins.reserve(tiles_.size());
    for (const Tile<Rgba8>& tile : tiles_) {
      Tile<uint8_t> values = values_of(tile);
      uint8_t low = 255;
      uint8_t high = 0;
      for (const uint8_t value : values) {
        low = std::min(low, value);
        high = std::max(high, value);
      }
      if (high - low > 7) {
        eights.push_back(job_for(tile, all_texels));
        margins.push_back(std::min<int>(low, 255 - high));
        continue;
      }
      // Eight levels that are one apart hold these exactly.
      const int first = low == high ? low : std::min<int>(low, 248);
      for (uint8_t& value : values) value -= first;
      pack(first, low == high ? first : first + 7, values, 8, bytes_for(tile));
    }

    const std::vector<LineFit> fits = fit(eights, 8, plan.eight);
    std::vector<Six> sixes;
    for (size_t i = 0; i < eights.size(); ++i) {
      const Tile<Rgba8>& tile = *eights[i].tile;
      pack(fits[i].ends[0][0], fits[i].ends[1][0], fits[i].levels, 8, bytes_for(tile));
      if (is_near(margins[i], fits[i].error) || fits[i].error > plan.for_six) {
        sixes.push_back(split(tile, fits[i].error));
      }
    }
    try_sixes(sixes, plan.six);
  }

 private:
  /// A tile's texels, split into those for the line and those that take 0 or 255.
  struct Six {
    const Tile<Rgba8>* tile;
    float spare_error;  ///< The line wins if it has less.
    Tile<uint8_t> levels{};
    Tile<uint8_t> inner{};
    size_t inner_count = 0;
  };

  /// Whether a texel would not do much worse than it does on the ramp of eight.
  static bool is_near(int distance, float error_of_eight) {
    return static_cast<float>(distance * distance * 4) < error_of_eight;
  }

  Tile<uint8_t> values_of(const Tile<Rgba8>& tile) const {
    Tile<uint8_t> values;
    const int shift = 8 * settings_.channel;
    for (int i = 0; i < 16; ++i) values[i] = std::bit_cast<uint32_t>(tile[i]) >> shift;
    return values;
  }

  uint8_t* bytes_for(const Tile<Rgba8>& tile) const {
    return bytes_ + (&tile - tiles_.data()) * stride_;
  }

  LineJob<Rgba8> job_for(const Tile<Rgba8>& tile, std::span<const uint8_t> texels) const {
    return {&tile, texels,
            settings_.rule == nullptr ? Reach{} : settings_.rule->reach(tile, texels)};
  }

  std::vector<LineFit> fit(std::span<const LineJob<Rgba8>> jobs, int level_count,
                           const LineEffort& effort) const {
    std::vector<LineFit> fits(jobs.size());
    fit_bc4_lines(settings_.channel, level_count, effort, jobs, fits);
    const auto mix = [&](int first, int second, int level) {
      return first + static_cast<float>((second - first) * level) / (level_count - 1);
    };
    for (size_t i = 0; i < jobs.size() && settings_.rule != nullptr; ++i) {
      settings_.rule->enforce(jobs[i], {&settings_.channel, 1}, level_count, mix, fits[i]);
    }
    return fits;
  }

  Six split(const Tile<Rgba8>& tile, float error_of_eight) const {
    Six six{&tile, error_of_eight};
    for (uint8_t i = 0; i < 16; ++i) {
      const uint8_t value = tile[i][settings_.channel];
      const int extreme = value < 128 ? 0 : 255;
      const int distance = value - extreme;
      if (is_near(distance, error_of_eight) &&
          (settings_.rule == nullptr || settings_.rule->allows(value, extreme))) {
        six.levels[i] = extreme == 0 ? zero_level : full_level;
        six.spare_error -= distance * distance;
      } else {
        six.inner[six.inner_count++] = i;
      }
    }
    return six;
  }

  void try_sixes(std::span<Six> sixes, const LineEffort& effort) const {
    std::vector<LineJob<Rgba8>> jobs;
    jobs.reserve(sixes.size());
    for (Six& six : sixes) {
      // A line needs a texel. Any will do, since it is then held exactly.
      six.inner_count = std::max<size_t>(six.inner_count, 1);
      jobs.push_back(job_for(*six.tile, std::span(six.inner).first(six.inner_count)));
    }
    const std::vector<LineFit> fits = fit(jobs, 6, effort);
    for (size_t i = 0; i < sixes.size(); ++i) {
      Six& six = sixes[i];
      if (fits[i].error >= six.spare_error) continue;
      for (size_t k = 0; k < six.inner_count; ++k) six.levels[six.inner[k]] = fits[i].levels[k];
      pack(fits[i].ends[0][0], fits[i].ends[1][0], six.levels, 6, bytes_for(*six.tile));
    }
  }

  std::span<const Tile<Rgba8>> tiles_;
  RampSettings settings_;
  uint8_t* bytes_;
  size_t stride_;
};

}  // namespace

void encode_ramps(std::span<const Tile<Rgba8>> tiles, const RampSettings& settings, uint8_t* bytes,
                  size_t stride) {
  RampEncoder(tiles, settings, bytes, stride).encode();
}

}  // namespace kiln
