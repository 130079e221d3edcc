#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "kiln/pipelines/recipe/recipe.hpp"

namespace kiln {

/// Names for a job's files that hold in any checkout, and all else that the job is asked to do.
///
/// A file that the job names is "#N", by its place among them. Any other is told from the folder
/// that its sources ("s") or its outputs ("o") have in common: "s1:pics/a.pcx" lies one folder up.
/// What has nothing to do with either is "=" and its path.
class JobNames {
 public:
  explicit JobNames(const Job& job);
  JobNames(const JobNames&) = delete;
  JobNames& operator=(const JobNames&) = delete;

  /// Lines of "subject=value". Two jobs with the same settings, whose files hold the same bytes,
  /// have the same result.
  const std::string& settings() const { return settings_; }

  static constexpr std::string_view first_input = "#0";

  std::string name_of(const Path& path) const;
  /// One that means the same path in any checkout.
  static std::string fixed_name(const Path& path) { return '=' + path.native(); }
  /// Throws an `invalid` error for what is no name in this job.
  Path path_of(std::string_view name) const;

  /// Whether it is one of the job's outputs, or lies in a folder that is.
  bool may_write(const Path& path) const;

  /// Puts names in place of these paths in a message, and paths back.
  std::string with_names(std::string text, std::span<const Path> paths) const;
  std::string with_paths(std::string_view text) const;

  const std::vector<Path>& files() const { return files_; }

 private:
  enum Side : uint8_t { sources, outputs };

  void describe_files(const Job& job);
  void describe_options(const OptionList& options, const OptionValues& values, const Job& job,
                        std::string_view prefix);

  std::vector<Path> files_;
  size_t first_output_ = 0;
  std::optional<Path> output_folder_;
  std::unordered_map<std::string_view, size_t> places_;
  /// By `Side`, if it has files. Each is empty or ends in a slash.
  std::array<std::optional<std::string>, 2> anchors_;
  std::string settings_;
};

/// What differs between two `settings`, in words.
std::string describe_change(std::string_view before, std::string_view after);

}  // namespace kiln
