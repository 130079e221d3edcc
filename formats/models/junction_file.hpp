#pragma once

#include "kiln/core/json.hpp"
#include "kiln/formats/bytes/byte_sink.hpp"
#include "kiln/mesh/junctions/junction.hpp"

namespace kiln {

/// What `--save-junctions` writes. docs/mrm.md describes the JSON.
struct JunctionFile {
  std::vector<double> ratios;  ///< The levels that the schedules are for.
  std::vector<mesh::Junction> junctions;
};

void write_junction_file(const JunctionFile& file, ByteSink& sink);
JunctionFile read_junction_file(ByteView bytes);

/// One item of the file's "junctions", and back. What comes back is not checked for sense.
Json json_of(const mesh::Junction& junction);
mesh::Junction junction_of(const Json& json);

/// Whether they start at 1 and fall, staying above 0.
bool are_level_ratios(std::span<const double> ratios);

}  // namespace kiln
