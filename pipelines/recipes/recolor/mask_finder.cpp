#include "kiln/pipelines/recipes/recolor/mask_finder.hpp"

#include <algorithm>

#include "kiln/core/text.hpp"
#include "kiln/formats/textures/read_texture.hpp"
#include "kiln/pipelines/recipe/input_search.hpp"
#include "kiln/pipelines/recipes/recolor/options.hpp"

namespace kiln::recolor {
namespace {

/// How many folders above the two files have the same names.
int shared_folders(const Path& one, const Path& other) {
  int count = 0;
  for (Path a = one.parent_path(), b = other.parent_path();
       a.has_filename() && a.filename() == b.filename(); a = a.parent_path(), b = b.parent_path()) {
    ++count;
  }
  return count;
}

}  // namespace

std::string stem_of(const Path& path) { return fold_case(path.stem().string()); }

std::string mask_stem(const Path& texture, const Palette::Zone& zone) {
  return fmt::format("{}_{}", stem_of(texture), fold_case(zone.name));
}

MaskFinder::MaskFinder(std::span<const Job> jobs, FileReader& files) : files_(files) {
  for (const Job& job : jobs) {
    const Path& input = job.inputs.front();
    if (job.waits_for(input))
      awaited_[input.parent_path()].by_stem[stem_of(input)].push_back(input);
  }
}

const MaskFinder::Listing& MaskFinder::list(const Path& folder, std::string_view pattern) {
  const auto [entry, is_new] = on_disk_.try_emplace(folder / pattern);
  if (!is_new) return entry->second;
  InputSearch search(files_, {});
  for (const std::string& file : search.find(folder, pattern, image_extensions())) {
    entry->second.by_stem[stem_of(file)].push_back(tidy_path(folder / file));
  }
  return entry->second;
}

std::vector<Path> MaskFinder::Listing::best_masks(const Path& texture,
                                                  const Palette::Zone& zone) const {
  const auto named = [&](const std::string& stem) {
    const auto found = by_stem.find(stem);
    return found == by_stem.end() ? std::vector<Path>() : found->second;
  };
  std::vector<Path> masks = named(mask_stem(texture, zone));
  const std::vector<Path> namesakes = named(stem_of(texture));
  // Where the texture itself lies among the masks, one beside a namesake of it is that one's.
  if (std::ranges::count(namesakes, real_path(texture), real_path) > 0) {
    std::erase_if(masks, [&](const Path& mask) {
      return real_path(mask.parent_path()) != real_path(texture.parent_path()) &&
             std::ranges::count(namesakes, mask.parent_path(), &Path::parent_path) > 0;
    });
  }
  const auto fit = [&](const Path& mask) {
    return 2 * shared_folders(mask, texture) +
           (extension_of(mask) == extension_of(texture) ? 1 : 0);
  };
  int best = 0;
  for (const Path& mask : masks) best = std::max(best, fit(mask));
  std::erase_if(masks, [&](const Path& mask) { return fit(mask) < best; });
  return masks;
}

void MaskFinder::find_masks(const Palette& palette, Job& job) {
  const Path& texture = job.inputs.front();
  std::vector<const Listing*> listings;
  for (const Path& folder : job.options.all(masks_option)) listings.push_back(&list(folder, "**"));
  for (const std::string& folder : palette.mask_folders) {
    listings.push_back(&list(job.options.get(palette_option).parent_path() / folder, "**"));
  }
  const bool chained = job.waits_for(texture);
  listings.push_back(chained ? &awaited_.at(texture.parent_path())
                             : &list(texture.parent_path(), "*"));

  for (const Palette::Zone& zone : palette.zones) {
    for (const Listing* listing : listings) {
      const std::vector<Path> masks = listing->best_masks(texture, zone);
      for (const Path& mask : masks) {
        job.options.set(found_masks, mask.native());
        if (chained && listing == listings.back()) job.needs.push_back({mask});
      }
      if (!masks.empty()) break;
    }
  }
}

}  // namespace kiln::recolor
