#include "kiln/pipelines/recipes/pack/survey.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "kiln/core/text.hpp"
#include "kiln/pipelines/recipes/pack/mount.hpp"

namespace kiln::pack {
namespace {

/// The .lit file, external pages and WAL files that the map would not find by their place.
std::vector<Path> find_strays(const SurveyedMap& map, const Lookup& lookup) {
  const File& file = *map.file;
  const Preferred own(&file.pack, 1);
  const std::string stem = fold_case(file.name_without_extension());
  std::set<std::string> names{stem + ".lit"};
  for (int page = 0; map.format == "quake3"; ++page) {
    const auto images = lookup.namesakes(fmt::format("{}/lm_{:04}", stem, page));
    if (images.empty()) break;
    for (const File* image : images) names.insert(image->name);
  }
  for (const FoundMaterial& material : map.materials) {
    if (map.format == "quake2") names.insert(material.images.front().name);
  }
  // A map that was unpacked from bzip2 has nothing beside it.
  const bool is_alone = extension_of(file.path.parent_path()) == "bz2";
  const bool is_at_home = !is_alone && Path(fold_case(file.name)).parent_path() == "maps";
  std::vector<Path> strays;
  for (const std::string& name : names) {
    const File* side = lookup.find(name, own);
    if (side != nullptr && (side->pack != file.pack || !is_at_home)) strays.push_back(side->path);
  }
  return strays;
}

}  // namespace

Survey::Survey(const Settings& settings, const Path& output, Notes& notes)
    : notes_(notes),
      packs_(mount_packs({settings.bases, settings.inputs, output, settings.project_folder,
                          settings.target->loads_name},
                         notes)),
      lookup_(packs_, settings.target->image_order),
      library_(packs_, lookup_, settings.target->dialect, notes),
      maps_(survey_maps(settings)),
      undrawn_(undrawn_materials(settings.used_only)),
      assets_(packs_, lookup_, drawn_materials(), undrawn_, settings.role_rules) {
  warn_of_namesakes();
}

std::deque<SurveyedMap> Survey::survey_maps(const Settings& settings) {
  std::deque<SurveyedMap> maps;
  for (const Pack& pack : packs_) {
    for (const File& file : pack.files) {
      if (pack.is_base || !file.is_map()) continue;
      if (const File* choice = pack.index.by_name.at(fold_case(file.name)); choice != &file) {
        notes_.warn(file.path, fmt::format("left out, as engines take {}", choice->path.string()));
      } else {
        maps.push_back({&file});
      }
    }
  }
  // Only now, since a map may add a pack.
  for (SurveyedMap& map : maps) survey_map(map, !settings.target->is_add_on());
  return maps;
}

void Survey::survey_map(SurveyedMap& map, bool with_scenery) {
  const File& file = *map.file;
  const std::optional<Bytes> bytes = notes_.read(file);
  if (!bytes) return;
  bsp::LitMap contents;
  try {
    contents = bsp::survey_map(*bytes);
  } catch (const Error&) {
    return notes_.unreadable.push_back(file.path);
  }
  map.format = contents.format;

  std::vector<const Pack*> preferred;
  const bool can_carry = is_one_of(map.format, "source", "quake", "goldsrc");
  if (const Pack* carried = can_carry ? mount_map(file, packs_, notes_) : nullptr) {
    preferred.push_back(carried);
  }
  // No engine could load this map beside the pack that replaces it, so that pack has no say.
  if (lookup_.find(file.name) != &file) preferred.push_back(file.pack);
  for (const std::string& wad : contents.wads) {
    for (const Pack& pack : packs_) {
      if (fold_case(pack.path.filename().string()) == fold_case(wad)) preferred.push_back(&pack);
    }
  }

  std::set<std::string> missing;
  for (const bsp::DrawnMaterial& drawn : contents.materials) {
    const FoundMaterial& found =
        map.materials.emplace_back(library_.find(map.format, drawn, preferred));
    missing.insert(found.missing.begin(), found.missing.end());
    const File* page = found.file_in(materials::Slot::light);
    if (page != nullptr && has_own_page(*found.shader)) map.material_pages[found.name] = page->path;
  }
  map.missing.assign(missing.begin(), missing.end());
  map.strays = find_strays(map, lookup_);
  if (with_scenery)
    map.scenery = find_scenery(*bytes, contents, library_, lookup_, preferred, notes_);
}

std::vector<FoundMaterial> Survey::undrawn_materials(bool used_only) {
  std::vector<FoundMaterial> materials = library_.all_shaders();
  std::set<const File*> known;
  for (const FoundMaterial* material : drawn_materials()) known.insert(material->script);
  for (const Pack& pack : packs_) {
    if (pack.is_base || used_only) continue;
    const Pack* own = &pack;
    for (const File& file : pack.files) {
      if (file.extension != "vmt" || known.contains(&file)) continue;
      materials.push_back(library_.from_vmt(file, {&own, 1}));
    }
  }
  return materials;
}

std::vector<const FoundMaterial*> Survey::drawn_materials() const {
  std::vector<const FoundMaterial*> drawn;
  for (const SurveyedMap& map : maps_) {
    for (const FoundMaterial& material : map.materials) drawn.push_back(&material);
    for (const FoundMaterial& material : map.scenery.materials) drawn.push_back(&material);
    if (map.scenery.sky) drawn.push_back(&*map.scenery.sky);
  }
  return drawn;
}

/// The one that is used, or else the one that an engine would find.
const File& Survey::best_of(const File& image, Preferred preferred) const {
  const std::string key = fold_case(image.image_name);
  const std::span<const File* const> files =
      preferred.empty() ? lookup_.namesakes(key) : image.pack->index.images.at(key);
  if (files.size() == 1) return *files.front();
  const File* found = lookup_.find_by_key(key, preferred);
  return **std::ranges::max_element(files, {}, [&](const File* file) {
    const Asset& asset = assets_.of(*file);
    return std::tuple(asset.is_drawn, asset.is_named, file == found,
                      file == lookup_.find(file->name));
  });
}

const File& Survey::choice_in_pack(const File& image) const {
  return best_of(image, {&image.pack, 1});
}

const File& Survey::choice(const File& image) const {
  return image.pack->is_in_a_map ? choice_in_pack(image) : best_of(image, {});
}

void Survey::warn_of_namesakes() {
  // A later pack is often a patch that replaces hundreds of files, which get one line together.
  std::map<std::pair<Path, Path>, std::vector<const File*>> replaced;
  for (const Pack& pack : packs_) {
    for (const File& file : pack.files) {
      const File* winner = pack.is_in_a_map ? nullptr : lookup_.find(file.name);
      if (winner != nullptr && winner->pack != &pack) {
        if (!winner->pack->is_base) replaced[{winner->pack->path, pack.path}].push_back(&file);
      } else if (file.is_image() && &choice(file) != &file && !assets_.of(file).is_named &&
                 (!pack.is_base || assets_.of(choice(file)).is_drawn)) {
        notes_.warn(file.path,
                    fmt::format("engines take {} in its place", choice(file).path.string()));
      }
    }
  }
  for (const auto& [paths, files] : replaced) {
    notes_.warn(paths.first,
                fmt::format("it replaces {} of {}, such as {}", counted(files.size(), "file"),
                            paths.second.string(), files.front()->name));
  }
}

}  // namespace kiln::pack
