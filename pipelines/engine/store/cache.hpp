#pragma once

#include <optional>

#include "kiln/formats/os/descriptor.hpp"
#include "kiln/pipelines/engine/store/memo.hpp"

namespace kiln {

/// Results by content, in a folder that any number of builds may share.
///
/// Before a bake, only a job's settings and first input are known, and they make its key. What else
/// it will read depends on what it finds. So, as in ccache's direct mode, the key leads to the
/// lists of files that earlier bakes read and missed. A list, with the hashes of those files as
/// they are now, makes the key of an entry.
class Cache {
 public:
  using Key = ContentHash;

  /// An entry that is open for reading its outputs.
  struct Entry {
    Memo memo;
    Descriptor file;
  };

  explicit Cache(const Path& folder);

  /// Where entries lie. Its name changes with their format.
  const Path& root() const { return root_; }

  static Key key_of(const JobNames& names, const ContentHash& first_input);

  /// While this lives, no other process gets the same key, and so none bakes the same. Empty if
  /// another has it. Where the file system has no locks, everyone gets it.
  std::optional<Descriptor> claim(const Key& key) const;

  /// The entry for the files as they are now, with their stamps in its memo.
  std::optional<Entry> find(const Key& key, const JobNames& names, Probe& probe) const;

  /// Stages the entry's outputs. False if it is damaged.
  static bool stage(const Entry& entry, const JobNames& names, OutputSet& outputs);

  /// `contents` hold the memo's outputs. Throws an `io` error if the entry cannot be written.
  void store(const Key& key, const Memo& memo, std::span<const Path> contents) const;

  /// Marks the entry as just used. False if there is none.
  bool touch(const Key& key, const Memo& memo) const;

 private:
  std::string file_of(const Key& key, std::string_view extension = "") const;

  Path root_;
};

}  // namespace kiln
