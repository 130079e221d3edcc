#include "kiln/pipelines/recipes/common/stored_packing.hpp"

namespace kiln {

std::vector<std::pair<std::string, Packing>> packing_names() {
  using enum Packing;
  return {{"xyz", xyz}, {"rg", rg}, {"ag", ag}, {"rrrg", rrrg}, {"oct", oct}};
}

Packing stored_packing(const Texture& texture) {
  Packing stored = Packing::xyz;
  const auto recorded = texture.metadata.find(packing_key);
  for (const auto& [name, packing] : packing_names()) {
    if (recorded != texture.metadata.end() && recorded->second == name) stored = packing;
  }
  const bool lacks_z = texture.base().layout().channels == Channels::rg;
  return stored == Packing::xyz && lacks_z ? Packing::rg : stored;
}

}  // namespace kiln
