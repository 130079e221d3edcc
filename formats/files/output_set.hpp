#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "kiln/formats/bytes/byte_sink.hpp"
#include "kiln/formats/bytes/content_hash.hpp"
#include "kiln/formats/os/path.hpp"

namespace kiln {

/// The files that one job writes. They appear together on `commit`, or not at all: until then they
/// are hidden temporaries, which the destructor removes, and no folder is made.
class OutputSet {
 public:
  struct Staged {
    Path path;
    Path target;  ///< `path`, or where it leads if it is a link.
    Path temporary;
    ContentHash hash{};
    uint64_t size = 0;

    /// Whether the target holds these bytes already.
    bool is_in_place() const;
  };

  /// Temporaries lie in the folder `staging`, or without one, as near their files as can be.
  explicit OutputSet(Path staging = {});
  OutputSet(const OutputSet&) = delete;
  OutputSet& operator=(const OutputSet&) = delete;
  ~OutputSet();

  /// Stages what `encode` writes. Errors name `path`. May be called from several threads.
  void write(const Path& path, const std::function<void(ByteSink&)>& encode);
  void write(const Path& path, ByteView bytes);

  /// In the order staged.
  const std::vector<Staged>& staged() const { return staged_; }

  /// Puts every file in place. One that already holds the same bytes is left untouched.
  void commit();

  /// For a process that is about to die: lets commits under way finish, removes the temporaries of
  /// all sets, and blocks every later use of one.
  static void abandon_all();

  /// Removes what a process that died had staged near `path`.
  static void clean_up_after(int process, const Path& path);

 private:
  Path staging_;
  std::vector<Staged> staged_;
};

/// Reads it in pieces. Empty if it cannot be read.
std::optional<ContentHash> hash_of_file(const Path& path);

/// Stages and commits one file.
void write_file(const Path& path, ByteView bytes);

}  // namespace kiln
