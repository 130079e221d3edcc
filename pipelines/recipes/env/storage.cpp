#include "kiln/pipelines/recipes/env/storage.hpp"

#include <limits>

#include "kiln/core/convert.hpp"
#include "kiln/core/text.hpp"
#include "kiln/ibl/spread.hpp"

namespace kiln::env {
namespace {

float brightest_storable(const EncodeOptions& encoding) {
  if (is_gpu_container(encoding.container)) {
    return (encoding.format != nullptr ? *encoding.format : default_format(radiance_layout))
        .max_value();
  }
  const bool holds_floats =
      as_stored(Image(1, 1, radiance_layout), encoding).layout().sample == Sample::f32;
  return holds_floats ? std::numeric_limits<float>::max() : 1;
}

}  // namespace

Texture fit_to_format(Bake& bake, const Path& path, std::vector<Environment> chain,
                      const EncodeOptions& encoding, bool spreads) {
  const float limit = brightest_storable(encoding);
  Texture texture;
  texture.shape = chain.front().grid.is_cube() ? Shape::cube : Shape::flat;
  Overflow all;
  for (Environment& level : chain) {
    const Overflow overflow = spreads ? spread_excess(level, limit) : Overflow{};
    all = {all.texels + overflow.texels, all.lost || overflow.lost};
    texture.levels.push_back(std::move(level.faces));
  }
  if (all.texels > 0) {
    bake.warn(path, fmt::format("{} passed the format's range, which ends at {:g}; the excess is "
                                "spread over the neighbours{}{}",
                                counted(all.texels, "texel"), limit,
                                all.lost ? ", and what finds no room is lost" : "",
                                limit == 1 ? "; --no-spread keeps a sun small" : ""));
  }
  return texture;
}

std::vector<Environment> read_back(const Texture& texture, const SphereGrid& grid,
                                   const EncodeOptions& encoding) {
  std::vector<Environment> chain;
  for (const Texture::Level& level : texture.levels) {
    Environment stored{grid.mip(static_cast<int>(chain.size()))};
    for (const Image& face : level) {
      stored.faces.push_back(convert(as_stored(face, encoding), radiance_layout));
    }
    chain.push_back(std::move(stored));
  }
  return chain;
}

}  // namespace kiln::env
