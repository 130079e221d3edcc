#pragma once

#include <functional>
#include <vector>

#include "kiln/core/image.hpp"
#include "kiln/core/planes.hpp"
#include "kiln/recolor/zone_stats.hpp"

namespace kiln {

/// Makes the variants of one texture. Each zone is measured once, on the untouched texture, and
/// each colour's layer is painted once, so that a variant is only a blend.
class Recolorer {
 public:
  /// Layers that do not fit in this many bytes are painted again for every variant.
  static constexpr size_t default_budget = size_t{96} << 20;

  /// `masks` has one of `make_mask`'s for each zone. The texture has integer samples.
  Recolorer(Image texture, const Palette& palette, std::vector<Image> masks,
            size_t budget = default_budget);

  const Image& texture() const { return texture_; }
  const ZoneStats& stats(size_t zone) const { return zones_[zone].stats; }

  /// With the palette's `choices`. Alpha, and texels outside all masks, keep their bytes.
  Image variant(std::span<const size_t> choices) const;

 private:
  /// The whole texture in one colour of a zone.
  struct Layer {
    std::function<void(Row)> recolor;
    Image kept;  ///< Empty unless it was worth keeping.
  };
  struct Zone {
    Image mask;
    ZoneStats stats;
    std::vector<Layer> layers;
  };

  Image paint(const Layer& layer, int first_row, int rows) const;

  Image texture_;
  std::vector<Zone> zones_;
};

}  // namespace kiln
