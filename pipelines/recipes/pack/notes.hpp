#pragma once

#include <optional>
#include <vector>

#include "kiln/core/bytes.hpp"
#include "kiln/core/error.hpp"
#include "kiln/formats/files/file_reader.hpp"
#include "kiln/pipelines/recipes/pack/packs.hpp"

namespace kiln::pack {

/// What the survey reads through, and what it has met on its way.
struct Notes {
  FileReader& files;
  Warnings warnings;
  std::vector<Path> unreadable;  ///< Each becomes a job, which fails with the cause.

  void warn(const Path& file, std::string_view text);
  /// Empty, and noted as unreadable, if the file cannot be read.
  std::optional<Bytes> read(const File& file);
};

}  // namespace kiln::pack
