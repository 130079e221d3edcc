#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "kiln/pipelines/recipe/recipe.hpp"

namespace kiln {

/// Names for a job's files that hold in any checkout.
///
/// A file that the job names is "#N", by its place among them. Any other is told from the folder
/// that its sources ("s") or its outputs ("o") have in common: "s1:pics/a.pcx" lies one folder up.
/// What has nothing to do with either is "=" and its path.
class PortablePaths {
 public:
  /// It does not count where the `scratch` folder lies, from which a job reads helpers' outputs.
  PortablePaths(const Recipe& recipe, const Job& job, const Path& scratch);
  PortablePaths(const PortablePaths&) = delete;
  PortablePaths& operator=(const PortablePaths&) = delete;

  /// How the job's files lie to each other, and their names as far as they count for the recipe.
  const std::string& layout() const { return layout_; }

  static constexpr std::string_view first_input = "#0";

  std::string name_of(const Path& path) const;
  /// A side file that lies among the outputs may also have been reached from one that the job has
  /// waited for. This is its name from there.
  std::optional<std::string> name_among_outputs(const Path& path) const;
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
  enum Side : uint8_t { sources, outputs, helpers };

  std::string name_from(Side side, const Path& path) const;

  std::vector<Path> files_;
  size_t first_output_ = 0;
  std::optional<Path> output_folder_;
  std::unordered_map<std::string_view, size_t> places_;
  /// By `Side`, if it has files. Each is empty or ends in a slash.
  std::array<std::optional<std::string>, 3> anchors_;
  bool reads_outputs_ = false;
  std::string layout_;
};

}  // namespace kiln
