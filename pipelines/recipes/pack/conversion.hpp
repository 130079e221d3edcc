#pragma once

#include <map>
#include <string>
#include <vector>

#include "kiln/pipelines/recipes/pack/steps.hpp"
#include "kiln/pipelines/recipes/pack/survey.hpp"

// What the planners of all targets share.
namespace kiln::pack {

/// Where an image's specular map comes from, and why.
struct Specular {
  enum class Source { none, artist, guess };

  Source source = Source::none;
  std::string why;
  double strength = 0;  ///< Of a guess.
  std::string output;   ///< Empty if nothing is written.
};

/// What becomes of one image. Outputs are below the output folder, or in the add-on.
struct Decision {
  std::string output;
  std::string left_out;  ///< Why, if it is.
  Specular specular;
  std::string normal_output;
};

struct Conversion {
  const Settings& settings;
  const Survey& survey;
  Notes& notes;
  std::vector<Step> steps;
  std::unordered_map<const File*, Decision> decisions;

  /// Whether the image is among those that the user asked for.
  bool wants(const Asset& asset) const;
  /// For an image that may hold no colours of its own.
  std::optional<Path> color_table_for(const File& image) const;
  /// By its role, its companions and the rules. The output is left to the target.
  Specular decide_specular(const Asset& asset) const;
  /// Of each --rule and --role that matches no image, as a misspelt one would.
  void warn_of_idle_rules();

  /// A step on an image, with the options that every texture tool gets.
  Step& add_step(std::string_view tool, const File& image, std::string output);
  Step& add_specular_step(const File& image, std::string output, double strength);
  Step& add_normal_step(const File& image, std::string output);
};

/// Each map and texture in the tree of its pack, and a materials.json beside them.
void plan_modern(Conversion& conversion);

/// The comment in an add-on's archive.
std::string add_on_comment(const Target& target);
/// Where the archive's files lie before they are zipped, below the output folder.
std::string staging_folder(const Target& target, const std::string& archive);

/// The maps that the engine lacks, in the archive that has this file name.
void plan_add_on(Conversion& conversion, const std::string& archive);

}  // namespace kiln::pack
