#pragma once

#include <mutex>

#include "kiln/core/error.hpp"
#include "kiln/formats/files/file_reader.hpp"
#include "kiln/formats/files/output_set.hpp"
#include "kiln/pipelines/recipe/job.hpp"

namespace kiln {

/// What a recipe works with while it bakes one job.
struct Bake {
  const Job& job;
  const OptionValues& options;
  FileReader& files;
  OutputSet& outputs;
  Warnings warnings;
  Json stats = Json::Object();
  std::mutex warnings_mutex;

  const Path& input() const { return job.inputs.front(); }

  /// A warning about `file`. May be called from several threads.
  void warn(const Path& file, std::string_view text);
  void warn(const Path& file, const Warnings& texts);
};

}  // namespace kiln
