#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "kiln/pipelines/recipe/recipe.hpp"
#include "kiln/recolor/palette.hpp"

namespace kiln::recolor {

/// In lower case, like the next.
std::string stem_of(const Path& path);
std::string mask_stem(const Path& texture, const Palette::Zone& zone);

/// Finds masks by their names. Each folder is listed once for all textures.
class MaskFinder {
 public:
  /// Beside a texture that another job writes, only what `jobs` await counts: the rest is stale.
  MaskFinder(std::span<const Job> jobs, FileReader& files);

  /// Adds its texture's masks to the job's `found_masks`. Where several fit a zone equally, all are
  /// added.
  void find_masks(const Palette& palette, Job& job);

 private:
  struct Listing {
    std::map<std::string, std::vector<Path>> by_stem;

    std::vector<Path> best_masks(const Path& texture, const Palette::Zone& zone) const;
  };

  const Listing& list(const Path& folder, std::string_view pattern);

  FileReader& files_;
  std::map<Path, Listing> on_disk_;
  std::map<Path, Listing> awaited_;
};

}  // namespace kiln::recolor
