#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kiln/pipelines/recipes/pack/scenery.hpp"
#include "kiln/pipelines/recipes/pack/settings.hpp"

namespace kiln::pack {

struct SurveyedMap {
  const File* file = nullptr;
  std::string format;  ///< Empty if it is broken.
  std::vector<FoundMaterial> materials;
  std::vector<std::string> missing;            ///< Sorted.
  std::vector<Path> strays;                    ///< Its side files that lie in other packs.
  std::map<std::string, Path> material_pages;  ///< As `bsp::MapFile` takes them.
  FoundScenery scenery;                        ///< Its sky and props.
};

/// All that is known about the packs before any image is decoded. Its parts point to each other.
class Survey {
 public:
  /// `output` is as `MountSettings` has it.
  Survey(const Settings& settings, const Path& output, Notes& notes);
  Survey(const Survey&) = delete;
  Survey& operator=(const Survey&) = delete;
  ~Survey() = default;

  const std::deque<Pack>& packs() const { return packs_; }
  const Lookup& lookup() const { return lookup_; }
  const std::deque<SurveyedMap>& maps() const { return maps_; }
  const Assets& assets() const { return assets_; }
  bool has_shader(std::string_view name) const { return library_.has_shader(name); }
  bool has_lost_shader(std::string_view name) const { return library_.has_lost_shader(name); }

  /// Of the images that share this one's name, the one that counts: in its pack, and in all.
  const File& choice_in_pack(const File& image) const;
  const File& choice(const File& image) const;

 private:
  std::deque<SurveyedMap> survey_maps(const Settings& settings);
  void survey_map(SurveyedMap& map, bool with_scenery);
  std::vector<FoundMaterial> undrawn_materials(bool used_only);
  std::vector<const FoundMaterial*> drawn_materials() const;
  const File& best_of(const File& image, Preferred preferred) const;
  void warn_of_namesakes();

  Notes& notes_;
  std::deque<Pack> packs_;
  Lookup lookup_;
  MaterialLibrary library_;
  std::deque<SurveyedMap> maps_;
  std::vector<FoundMaterial> undrawn_;
  Assets assets_;
};

}  // namespace kiln::pack
