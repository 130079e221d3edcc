#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kiln/formats/materials/material.hpp"
#include "kiln/formats/materials/tokens.hpp"

// Quake 3's scripts/*.shader, with the keywords that ioquake3, DarkPlaces and Daemon added.
namespace kiln::materials {

/// Where something lies in its script, in bytes.
struct Extent {
  size_t begin = 0;
  size_t end = 0;
};

struct Statement {
  std::string keyword;  ///< In lower case.
  std::vector<std::string> arguments;
  Extent extent;

  /// In lower case. Empty if there is none.
  std::string word(size_t index = 0) const;
};

struct Block {
  std::vector<Statement> statements;
  Extent extent;  ///< With its braces.

  /// The last statement with this keyword, or null.
  const Statement* find(std::string_view keyword) const;
};

struct Shader : Block {
  std::string name;
  std::vector<Block> stages;
  /// Its `implicitMap`, `implicitMask` or `implicitBlend`. The stage that this stands for is the
  /// first of `stages`, and lies nowhere in the script.
  std::optional<Statement> implicit;
  bool has_written_stages = false;
};

/// What an engine makes of one script.
struct Script {
  std::vector<Shader> shaders;  ///< In the file's order.
  /// With its line, if the braces do not pair up. DarkPlaces keeps the shaders before a fault, and
  /// the others keep none.
  std::string fault;
  std::vector<std::string> lost_names;  ///< What a faulty script seems meant to define.
};

/// `Dialect::any` also takes what only DarkPlaces or Daemon would.
Script read_script(std::string_view text, Dialect dialect);

/// Throws a fault as an `invalid` error.
std::vector<Shader> parse_shaders(std::string_view text, Dialect dialect = Dialect::any);

/// How a stage is drawn over those before it, or the first over the scene.
Blend blend_of(const Block& stage);

bool is_lightmap(const Block& stage);

/// Whether the stage draws baked light: the map's own, or an image with `tcGen lightmap`.
bool draws_light(const Block& stage);

/// Whether the first such stage draws an image, as for q3map2's large pages. That is the first one
/// in `Slot::light`. Later stages hold further styles.
bool has_own_page(const Shader& shader);

/// The stage that draws the surface's own colour, or null.
const Block* albedo_stage(const Shader& shader);

Material describe(const Shader& shader);

}  // namespace kiln::materials
