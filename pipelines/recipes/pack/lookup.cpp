#include "kiln/pipelines/recipes/pack/lookup.hpp"

#include <algorithm>
#include <tuple>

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
  const auto& extensions = order_.extensions;
  const auto place_of = [&](const File* file) {
    return std::ranges::find(extensions, file->extension) - extensions.begin();
  };
  const auto is_loaded = [&](const File* file) { return place_of(file) < std::ssize(extensions); };
  const auto first = std::ranges::find_if(images->second, is_loaded);
  const Pack* best_pack =
      order_.goes_by_pack && first != images->second.end() ? (*first)->pack : nullptr;
  const File* best = *std::ranges::min_element(images->second, {}, [&](const File* file) {
    return std::tuple(file->is_crunched() && !is_loaded(file), file->extension != named,
                      file->pack != best_pack, place_of(file));
  });
  return best->is_crunched() && !is_loaded(best) ? nullptr : find_in(index, fold_case(best->name));
}

const File* Lookup::find_image(std::string_view name, Preferred preferred) const {
  return find_by_key(materials::key_of(name), preferred,
                     order_.heeds_extension ? extension_of(name) : "");
}

const File* Lookup::find_by_key(const std::string& key, Preferred preferred,
                                std::string_view named) const {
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
