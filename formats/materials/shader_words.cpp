#include "kiln/formats/materials/shader_words.hpp"

#include <array>

namespace kiln::materials {
namespace {

/// Daemon's keywords, which are also what ioquake3's `stage` takes.
constexpr auto slot_keywords = std::to_array<std::pair<std::string_view, Slot>>({
    {"normalmap", Slot::normal},
    {"bumpmap", Slot::normal},
    {"normalheightmap", Slot::normal},
    {"normalparallaxmap", Slot::normal},
    {"heightmap", Slot::height},
    {"specularmap", Slot::specular},
    {"physicalmap", Slot::specular},
    {"glowmap", Slot::glow},
});

}  // namespace

std::optional<Slot> slot_named(std::string_view keyword) {
  for (const auto& [name, slot] : slot_keywords) {
    if (name == keyword) return slot;
  }
  return std::nullopt;
}

std::string word_after(const Block& block, std::string_view keyword) {
  const Statement* statement = block.find(keyword);
  return statement != nullptr ? statement->word() : "";
}

bool names_a_file(std::string_view name) {
  return !name.empty() && name != "-" && name.find_first_of("$*_") != 0;
}

std::vector<std::string> images_of(const Block& stage) {
  std::vector<std::string> names;
  for (const auto& [keyword, arguments, extent] : stage.statements) {
    if (arguments.empty()) continue;
    if (keyword == "map" || keyword == "clampmap" || keyword == "diffusemap") {
      names = {arguments[0]};
    } else if (keyword == "animmap" || keyword == "clampanimmap") {
      names.assign(arguments.begin() + 1, arguments.end());
    }
  }
  std::erase_if(names, [](const std::string& name) { return !names_a_file(name); });
  return names;
}

std::pair<std::string, std::string> factors_of(const Block& stage) {
  const Statement* blend = stage.find("blendfunc");
  if (blend == nullptr) blend = stage.find("blend");
  if (blend == nullptr) return {"gl_one", "gl_zero"};
  if (blend->word() == "add") return {"gl_one", "gl_one"};
  if (blend->word() == "filter") return {"gl_dst_color", "gl_zero"};
  if (blend->word() == "blend") return {"gl_src_alpha", "gl_one_minus_src_alpha"};
  return {blend->word(0), blend->word(1)};
}

bool is_reflection(const Block& stage) {
  return word_after(stage, "tcgen") == "environment" ||
         word_after(stage, "texgen") == "environment";
}

std::optional<Slot> declared_slot(const Block& stage) {
  if (draws_light(stage)) return Slot::light;
  return slot_named(word_after(stage, stage.find("stage") != nullptr ? "stage" : "blend"));
}

std::optional<float> alpha_test_of(const Block& stage) {
  const std::string test = word_after(stage, "alphafunc");
  if (test == "gt0") return 0.002F;  // Half of an 8-bit step.
  if (test == "ge128" || test == "lt128") return 0.5F;
  return test == "ge192" ? std::optional(0.75F) : std::nullopt;
}

std::vector<std::string> sky_box_of(const Statement& parameters) {
  // Early compilers took these two words for the shape of the clouds, and old scripts keep them.
  const std::string box = parameters.word();
  if (!names_a_file(box) || box == "full" || box == "half") return {};
  std::vector<std::string> names;
  for (const char* side : {"_rt", "_lf", "_bk", "_ft", "_up", "_dn"}) {
    names.push_back(parameters.arguments[0] + side);
  }
  return names;
}

}  // namespace kiln::materials
