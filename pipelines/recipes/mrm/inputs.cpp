#include "kiln/pipelines/recipes/mrm/inputs.hpp"

#include <utility>

#include "kiln/core/text.hpp"
#include "kiln/pipelines/recipes/mrm/options.hpp"

namespace kiln::mrm {

JunctionFile given_junctions(FileReader& files, const OptionValues& options) {
  const std::vector<double> asked = level_ratios(options);
  const std::optional<Path> path = options.find(junctions);
  if (!path) return {asked};
  const Bytes bytes = files.read(*path);
  return concerning(path->string(), [&] {
    JunctionFile file = read_junction_file(bytes);
    if (asks_for_levels(options) && asked != file.ratios) {
      fail(ErrorKind::invalid,
           "its junctions are for the {} {}, not the {} asked for; leave the levels out to take "
           "the file's",
           counted(file.ratios.size(), "level"), Json::array_of(file.ratios).dump(), asked.size());
    }
    for (const mesh::Junction& junction : file.junctions) {
      for (const mesh::NamedVertex& vertex : junction.vertices) {
        if (std::cmp_less_equal(vertex.weights.size(), options.get(max_bones))) continue;
        fail(ErrorKind::invalid, "its junctions need --max-bones {} or more",
             vertex.weights.size());
      }
    }
    return file;
  });
}

Character read_parts(Bake& bake, std::span<const Path> paths, Textures textures) {
  Character character = read_character(bake, paths, textures);
  limit_bones(bake, character.model, bake.options.get(max_bones));
  return character;
}

}  // namespace kiln::mrm
