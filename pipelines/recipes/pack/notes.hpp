#pragma once

#include <optional>
#include <vector>

#include "kiln/core/bytes.hpp"
#include "kiln/core/error.hpp"
#include "kiln/pipelines/recipes/pack/packs.hpp"

namespace kiln::pack {

/// What planning met on its way.
struct Notes {
  Warnings warnings;
  std::vector<Path> unreadable;  ///< Each becomes a job, which fails with the cause.
  std::vector<Path> sources;     ///< For the depfile.

  void warn(const Path& file, std::string_view text);
  /// Empty, and noted as unreadable, if the file cannot be read.
  std::optional<Bytes> read(const File& file);
};

}  // namespace kiln::pack
