#pragma once

#include <functional>

#include <vector>

#include "kiln/formats/byte_sink.hpp"
#include "kiln/formats/files/path.hpp"

namespace kiln {

/// The files that one job writes. They appear together on `commit`, or not at all: until then they
/// are hidden temporaries, which the destructor removes, and no folder is made.
class OutputSet {
 public:
  OutputSet();
  OutputSet(const OutputSet&) = delete;
  OutputSet& operator=(const OutputSet&) = delete;
  ~OutputSet();

  /// Stages what `encode` writes. Errors name `path`. May be called from several threads.
  void write(const Path& path, const std::function<void(ByteSink&)>& encode);
  void write(const Path& path, ByteView bytes);

  /// In the order staged.
  std::vector<Path> paths() const;

  /// Puts every file in place. One that already holds the same bytes is left untouched.
  void commit();

  /// For a process that is about to die: lets commits under way finish, removes the temporaries of
  /// all sets, and blocks every later use of one.
  static void abandon_all();

 private:
  struct Staged {
    Path path;
    Path target;  ///< `path`, or where it leads if it is a link.
    Path temporary;
  };

  std::vector<Staged> staged_;
};

}  // namespace kiln
