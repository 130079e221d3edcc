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

  /// The furthest that a zone's mean stays from any mean that the palette asks of it.
  float worst_miss(size_t zone) const;

  /// With the palette's `choices`. Alpha, and texels outside all masks, keep their bytes.
  Image variant(std::span<const size_t> choices) const;

 private:
  /// The whole texture in one colour of a zone.
  struct Layer {
    std::function<void(Row)> recolor;
    float miss = 0;
    Image kept;  ///< Empty unless it was worth keeping.
  };
  struct Zone {
    Image mask;  ///< In the layers' layout, so that a blend need not tell channels apart.
    ZoneStats stats;
    std::vector<Layer> layers;
  };

  /// The texture's channels in 16 bits. A layer's alpha is the texture's own.
  Layout layer_layout() const { return texture_.layout().with(Sample::u16); }
  template <class T>
  void blend_rows(std::span<const size_t> choices, int first, int end, Image& result) const;
  Image paint(const Layer& layer, int first_row, int rows) const;

  Image texture_;
  std::vector<Zone> zones_;
};

}  // namespace kiln
