#include "kiln/pipelines/pack/lookup.hpp"

#include <algorithm>

#include "kiln/core/text.hpp"
#include "kiln/formats/materials/material.hpp"

namespace kiln::pack {

Lookup::Lookup(const std::deque<Pack>& packs, ImageOrder order) : order_(order) {
  for (const Pack& pack : packs) packs_.push_back(&pack);
  std::ranges::reverse(packs_);
}

const File* Lookup::find(std::string_view name, Preferred preferred) const {
  const std::string key = fold_case(materials::tidy_name(name));
  for (const Preferred packs : {preferred, Preferred(packs_)}) {
    for (const Pack* pack : packs) {
      if (const auto file = pack->by_name.find(key); file != pack->by_name.end()) {
        return file->second;
      }
    }
  }
  return nullptr;
}

const File* Lookup::best_image(Preferred packs, const std::string& key,
                               std::string_view named) const {
  const auto rank = [&](const File* file) {
    const auto& extensions = order_.extensions;
    return file->extension == named
               ? -1
               : std::ranges::find(extensions, file->extension) - extensions.begin();
  };
  const File* best = nullptr;
  for (const Pack* pack : packs) {
    const auto images = pack->images.find(key);
    if (images == pack->images.end()) continue;
    for (const File* image : images->second) {
      const File* file = pack->by_name.at(fold_case(image->name));
      if (best == nullptr || rank(file) < rank(best)) best = file;
    }
  }
  return best;
}

const File* Lookup::find_image(std::string_view name, Preferred preferred) const {
  const std::string key = materials::key_of(name);
  const std::string named = order_.heeds_extension ? extension_of(name) : "";
  for (const Pack* const& pack : preferred) {
    if (const File* file = best_image({&pack, 1}, key, named)) return file;
  }
  return best_image(packs_, key, named);
}

}  // namespace kiln::pack
