#include "kiln/pipelines/recipes/pack/lookup.hpp"

#include <algorithm>

#include "kiln/core/text.hpp"
#include "kiln/formats/materials/material.hpp"

namespace kiln::pack {
namespace {

const File* find_in(const Index& index, const std::string& key) {
  const auto file = index.by_name.find(key);
  return file == index.by_name.end() ? nullptr : file->second;
}

}  // namespace

Lookup::Lookup(const std::deque<Pack>& packs, ImageOrder order) : order_(order) {
  for (const Pack& pack : packs) {
    for (const auto& [name, file] : pack.index.by_name) all_.by_name[name] = file;
    for (const auto& [name, files] : pack.index.images) {
      std::vector<const File*>& known = all_.images[name];
      known.insert(known.begin(), files.begin(), files.end());
    }
  }
}

const File* Lookup::find(std::string_view name, Preferred preferred) const {
  const std::string key = fold_case(materials::tidy_name(name));
  for (const Pack* pack : preferred) {
    if (const File* file = find_in(pack->index, key)) return file;
  }
  return find_in(all_, key);
}

const File* Lookup::best_image(const Index& index, const std::string& key,
                               std::string_view named) const {
  const auto images = index.images.find(key);
  if (images == index.images.end()) return nullptr;
  const File* best = *std::ranges::min_element(images->second, {}, [&](const File* file) {
    const auto& extensions = order_.extensions;
    return file->extension == named
               ? -1
               : std::ranges::find(extensions, file->extension) - extensions.begin();
  });
  return find_in(index, fold_case(best->name));
}

const File* Lookup::find_image(std::string_view name, Preferred preferred) const {
  const std::string key = materials::key_of(name);
  const std::string named = order_.heeds_extension ? extension_of(name) : "";
  for (const Pack* pack : preferred) {
    if (const File* file = best_image(pack->index, key, named)) return file;
  }
  return best_image(all_, key, named);
}

std::span<const File* const> Lookup::namesakes(const std::string& key) const {
  const auto images = all_.images.find(key);
  return images == all_.images.end() ? std::span<const File* const>() : images->second;
}

}  // namespace kiln::pack
