#pragma once

#include "kiln/formats/models/junction_file.hpp"
#include "kiln/mesh/junctions/border.hpp"
#include "kiln/pipelines/recipes/common/model_files.hpp"

namespace kiln::mrm {

/// The borders of all the parts that are baked together, and the junctions among them.
struct JunctionSurvey {
  /// A closed border, and the space that another must reach into to be near it.
  struct Loop {
    mesh::Junction line;
    size_t border = 0;
    scene::Box reach;
  };

  std::vector<mesh::Border> borders;
  std::vector<Path> sources;  ///< For each border.
  std::vector<Loop> loops;    ///< If there are several files.
  /// Those given, then those that parts share, then loops that wait for a part.
  JunctionFile file;
  size_t given = 0;
  size_t given_or_shared = 0;

  void add(std::span<const mesh::Border> more, std::span<const Path> their_sources);
  void find(JunctionFile saved, bool open_loops);

  /// Throws an `invalid` error, with the distance, if one of a character's borders nearly fits a
  /// given junction or, with `matches_files`, another file's border. Returns a warning if junctions
  /// were given and it meets none, and otherwise nothing.
  std::string check_fit(std::span<const Path> own_sources, std::span<const mesh::Border> own,
                        bool matches_files) const;
};

}  // namespace kiln::mrm
