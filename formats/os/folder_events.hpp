#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "kiln/formats/os/descriptor.hpp"

namespace kiln {

/// What the kernel tells of changes in folders. The folders within one need watches of their own.
class FolderEvents {
 public:
  /// The same for all names of one folder.
  using Watch = int;

  struct Event {
    enum class Kind {
      created,   ///< If it is a file, it is mostly still empty.
      written,   ///< And still open.
      closed,    ///< After writing.
      moved_in,  ///< As when an editor saves under another name first.
      removed,   ///< Or moved out.
      status,    ///< Such as its permissions.
      lost,      ///< The kernel's queue was full, so anything may have happened.
    };

    Kind kind = Kind::lost;
    Watch watch = -1;
    std::string name;  ///< Empty for the folder itself.
    bool is_folder = false;
  };

  /// This and `watch` throw a `limit` error if the system allows no more.
  FolderEvents();

  /// Empty if it is no folder that can be read.
  std::optional<Watch> watch(const std::string& folder);
  void unwatch(Watch watch);

  /// Those since the last call. It sleeps until there is one, or until the time has passed.
  std::vector<Event> await(std::optional<std::chrono::milliseconds> at_most = {});

 private:
  Descriptor queue_;
};

/// Whatever changes after this call gets this `FileStatus::status_changed` or a later one.
std::chrono::nanoseconds next_file_date();

}  // namespace kiln
