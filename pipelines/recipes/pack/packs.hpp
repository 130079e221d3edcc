#pragma once

#include <deque>
#include <string>
#include <unordered_map>
#include <vector>

#include "kiln/core/text.hpp"
#include "kiln/formats/os/path.hpp"

namespace kiln::pack {

struct Pack;

struct File {
  const Pack* pack = nullptr;
  std::string name;  ///< From the game's root, as the pack spells it.
  Path path;
  std::string extension;
  /// For an image: the name that materials know it by, without an extension. Otherwise empty.
  std::string image_name;

  std::string name_without_extension() const { return name.substr(0, name.rfind('.')); }
  bool is_image() const { return !image_name.empty(); }
  /// Daemon loads such an image, and Kiln cannot read it.
  bool is_crunched() const { return extension == "crn"; }
  bool is_map() const { return extension == "bsp"; }
};

/// Files by their names in lower case.
struct Index {
  /// Of those that differ only in case, the one that engines take.
  std::unordered_map<std::string, const File*> by_name;
  /// By `image_name`. Among several packs, those of the highest priority come first.
  std::unordered_map<std::string, std::vector<const File*>> images;
};

/// One tree of game files: an archive, a folder, or what a map carries in itself.
struct Pack {
  Path path;
  std::string format;  ///< As `ArchiveListing` has it, or "folder".
  std::string tree;    ///< Where its outputs go, below the output folder.
  bool is_base = false;
  bool is_in_a_map = false;
  std::deque<File> files;  ///< In the order stored.
  Index index;

  void add(std::string name, Path file_path);
};

/// Those that engines load. A download's other pictures are the artist's sources, or Kiln's own.
bool is_game_image(std::string_view extension);

/// A pack's name without its extensions, fit to name a folder.
std::string stem_of(const Path& pack);

/// A name that every file system takes, and that a manifest does not read as a pattern.
std::string portable_name(std::string_view name);

}  // namespace kiln::pack
