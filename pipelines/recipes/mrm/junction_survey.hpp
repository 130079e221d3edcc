#pragma once

#include "kiln/formats/models/junction_file.hpp"
#include "kiln/mesh/junctions/border.hpp"
#include "kiln/pipelines/recipes/common/model_files.hpp"

namespace kiln::mrm {

/// The borders of all the parts that are baked together, and the junctions among them.
struct JunctionSurvey {
  std::vector<mesh::Border> borders;
  std::vector<Path> sources;                       ///< For each border,
  std::vector<std::vector<mesh::Junction>> loops;  ///< and its loops, if there are several files.
  /// Those given, then those that parts share, then loops that wait for a part.
  JunctionFile file;
  size_t given = 0;
  size_t given_or_shared = 0;

  void add(const Character& character, float tolerance);
  void find(JunctionFile saved, bool open_loops);

  /// Throws an `invalid` error, with the distance, if one of the character's parts nearly fits a
  /// given junction or, with `matches_files`, another file's border; or if junctions were given and
  /// it fits none. `own` are its borders.
  void check_fit(const Character& character, std::span<const mesh::Border> own, bool matches_files,
                 Bake& bake) const;
};

}  // namespace kiln::mrm
