#pragma once

#include <functional>
#include <optional>

#include "kiln/formats/os/descriptor.hpp"
#include "kiln/pipelines/engine/store/bake_trace.hpp"
#include "kiln/pipelines/engine/store/build_log.hpp"

namespace kiln {

/// Results by content, in a folder that any number of builds may share.
///
/// Before a bake, only the `JobKey` and the first input are known, and they make the first key.
/// What else it will read depends on what it finds. So, as in ccache's direct mode, the key leads
/// to the lists of files that earlier bakes read and missed. A list, with the hashes of those files
/// as they are now, makes the key of an entry.
class Cache {
 public:
  using Key = ContentHash;

  /// An entry that is open for reading its outputs.
  struct Entry {
    BakeTrace trace;
    Descriptor file;
  };

  explicit Cache(const Path& folder);

  /// Where entries lie. Its name changes with their format.
  const Path& root() const { return root_; }

  static Key key_of(const JobKey& job, const ContentHash& first_input);

  /// While this lives, no other process gets the same key, and so none bakes the same. Empty if
  /// another has it. Where the file system has no locks, everyone gets it.
  std::optional<Descriptor> claim(const Key& key) const;

  /// The entry for the files as they are now, with their stamps in its trace.
  std::optional<Entry> find(const Key& key, const PortablePaths& paths, Probe& probe) const;

  /// Stages the entry's outputs. False if it is damaged.
  static bool stage(const Entry& entry, const PortablePaths& paths, OutputSet& outputs);

  /// For the name of one of a trace's outputs, the file that holds its bytes.
  using Contents = std::function<Path(const std::string&)>;
  /// Throws an `io` error if the entry cannot be written.
  void store(const Key& key, const BakeTrace& trace, const Contents& contents) const;

  /// The files that make up an entry.
  static std::vector<Key> files_of(const Key& key, const BakeTrace& trace);
  /// Marks one as just used. False if it is not there.
  bool touch(const Key& file) const;
  bool touch(const Key& key, const BakeTrace& trace) const;

 private:
  std::string file_of(const Key& key, std::string_view extension = "") const;

  Path root_;
};

/// The folder that is `named`, or else that KILN_CACHE names, or else the one that a whole project
/// has by default. Empty for none, as with "off". Throws a usage error if it is a file.
Path choose_cache(const std::optional<std::string>& named, const Project& project);

}  // namespace kiln
