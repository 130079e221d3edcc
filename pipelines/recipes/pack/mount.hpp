#pragma once

#include <deque>
#include <vector>

#include "kiln/pipelines/recipes/pack/notes.hpp"
#include "kiln/pipelines/recipes/pack/packs.hpp"

// Finds the packs in what the user names: folders, archives, and archives within those.
namespace kiln::pack {

struct MountSettings {
  std::vector<Path> bases;
  std::vector<Path> inputs;
  /// The folder of converted trees, or the add-on. No search enters it.
  Path output;
  Path other_outputs;  ///< Likewise, unless it is empty.
  /// Files of other names are left out, with a warning. Null takes all.
  bool (*loads_name)(std::string_view name) = nullptr;
};

/// With the target's name, this is an add-on's comment. It tells Kiln's guesses from artists' work.
constexpr std::string_view add_on_mark = "Made by kiln-pack for ";

/// Every pack in the bases and inputs, from the lowest priority to the highest.
std::deque<Pack> mount_packs(const MountSettings& settings, Notes& notes);

/// Adds the files that a map carries, as a pack. Null if it has none.
const Pack* mount_map(const File& map, std::deque<Pack>& packs, Notes& notes);

}  // namespace kiln::pack
