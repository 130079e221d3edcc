#pragma once

#include "kiln/formats/os/interrupts.hpp"
#include "kiln/formats/os/path.hpp"

namespace kiln {

/// A name for a folder among the system's temporary files. Whoever needs the folder makes it. It is
/// removed with this, or on an interrupt.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() { remove(); }

  const Path& path() const { return path_; }

 private:
  void remove() const;

  Path path_;
  OnInterrupt on_interrupt_;
};

}  // namespace kiln
