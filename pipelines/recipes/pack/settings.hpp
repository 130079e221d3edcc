#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kiln/core/json.hpp"
#include "kiln/pipelines/recipes/pack/roles.hpp"
#include "kiln/pipelines/recipes/pack/rules.hpp"
#include "kiln/pipelines/recipes/pack/targets.hpp"

namespace kiln::pack {

enum class Compression { none, bc, astc };

struct Settings {
  std::vector<Path> inputs;
  std::vector<Path> bases;
  Path output_folder;
  Path project_folder;  ///< The output folder of the whole call, if that is another.
  const Target* target = nullptr;
  bool used_only = false;
  std::optional<Path> color_table;

  std::vector<RoleRule> role_rules;
  std::vector<Rule> rules;
  double strength = 1;  ///< On top of the target's and the rule's.
  std::optional<float> gloss;

  std::string name;  ///< Of the add-on, without an extension. Empty for the default.
  Compression compression = Compression::none;
  Json::Object encoding;  ///< The options that each job with a KTX2 output is given.
  std::optional<int> max_size;
  std::optional<int> overbright;  ///< In bits, for maps whose light has 8.
};

}  // namespace kiln::pack
