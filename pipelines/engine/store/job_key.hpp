#pragma once

#include "kiln/pipelines/engine/store/portable_paths.hpp"

namespace kiln {

/// All that a job is asked to do, in terms that hold in any checkout. Two jobs with the same key,
/// whose files hold the same bytes, have the same result.
struct JobKey {
  ContentHash kiln{};  ///< See `build_identity`.
  std::string tool;
  std::string extension;
  ContentHash files{};  ///< Of their roles and names.
  Json options = Json::Object();

  static JobKey of(const Recipe& recipe, const Job& job, const PortablePaths& paths);

  static auto fields(auto& self) {
    return std::tie(self.kiln, self.tool, self.extension, self.files, self.options);
  }
  bool operator==(const JobKey&) const = default;

  /// What differs from an earlier key, in words.
  std::string describe_change(const JobKey& before, const Recipe& recipe) const;
};

}  // namespace kiln
