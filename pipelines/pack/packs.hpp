#pragma once

#include <deque>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "kiln/core/bytes.hpp"
#include "kiln/core/error.hpp"
#include "kiln/formats/files/path.hpp"

namespace kiln::pack {

struct Pack;

struct File {
  const Pack* pack = nullptr;
  std::string name;  ///< From the game's root, as the pack spells it.
  Path path;
  std::string extension;
  /// For an image: the name that materials know it by, without an extension. Otherwise empty.
  std::string image_name;

  bool is_image() const { return !image_name.empty(); }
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

/// What planning met on its way.
struct Notes {
  Warnings warnings;
  std::vector<Path> unreadable;  ///< Each becomes a job, which fails with the cause.
  std::vector<Path> sources;     ///< For the depfile.

  void warn(const Path& file, std::string_view text);
  /// Empty, and noted as unreadable, if the file cannot be read.
  std::optional<Bytes> read(const File& file);
};

struct MountSettings {
  std::vector<Path> bases;
  std::vector<Path> inputs;
  /// The folder of converted trees, or the add-on. No search enters it.
  Path output;
};

/// With the target's name, this is an add-on's comment. It tells Kiln's guesses from artists' work.
constexpr std::string_view add_on_mark = "Made by kiln-pack for ";

/// Every pack in the bases and inputs, from the lowest priority to the highest.
std::deque<Pack> mount_packs(const MountSettings& settings, Notes& notes);

/// Adds the files that a map carries, as a pack. Null if it has none.
const Pack* mount_map(const File& map, std::deque<Pack>& packs, Notes& notes);

template <class... Names>
bool is_one_of(std::string_view word, Names... names) {
  return ((word == names) || ...);
}

/// A pack's name without its extensions, fit to name a folder.
std::string stem_of(const Path& pack);

/// A name that every file system takes, and that a manifest does not read as a pattern.
std::string portable_name(std::string_view name);

}  // namespace kiln::pack
