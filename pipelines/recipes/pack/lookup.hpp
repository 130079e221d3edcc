#pragma once

#include <deque>
#include <span>
#include <string_view>
#include <vector>

#include "kiln/pipelines/recipes/pack/packs.hpp"

namespace kiln::pack {

/// The packs to search, in this order, before all the others.
using Preferred = std::span<const Pack* const>;

/// How an engine chooses among images of one name.
struct ImageOrder {
  std::span<const std::string_view> extensions;  ///< All that it loads, the best first.
  bool heeds_extension = true;                   ///< The one that a material gives is tried first.
  bool goes_by_pack = false;  ///< Next, the pack counts for more than the extension.
};

/// Finds files across packs as engines do: in any letter case, and the last pack first.
class Lookup {
 public:
  Lookup(const std::deque<Pack>& packs, ImageOrder order);

  const File* find(std::string_view name, Preferred preferred = {}) const;
  /// Under any extension, by the `ImageOrder`. Preferred packs come before all of that.
  const File* find_image(std::string_view name, Preferred preferred = {}) const;
  /// The same for a name in lower case that has no extension, whatever it ends in.
  const File* find_by_key(const std::string& key, Preferred preferred,
                          std::string_view named = {}) const;
  /// All images of this name, in lower case and without an extension. Not those that maps carry.
  std::span<const File* const> namesakes(const std::string& key) const;

 private:
  const File* best_image(const Index& index, const std::string& key, std::string_view named) const;

  Index all_;  ///< So that a look-up costs the same among thousands of packs.
  ImageOrder order_;
};

}  // namespace kiln::pack
