#include "kiln/pipelines/recipes/env/faces.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <numeric>

#include "kiln/core/text.hpp"
#include "kiln/ibl/skybox.hpp"

namespace kiln::env {
namespace {

constexpr std::array face_labels{"+X", "-X", "+Y", "-Y", "+Z", "-Z"};
constexpr size_t front = 4;

constexpr auto side_words = std::to_array<std::string_view>(
    {"right rt r east", "left lf lt l west", "top up u t", "bottom down dn bot d",
     "front ft fr forward f north", "back bk b rear south"});
constexpr auto sign_words =
    std::to_array<std::string_view>({"+ p pos positive plus", "- n m neg negative minus"});

struct NamedFace {
  size_t face = 0;
  bool is_side = false;  ///< By a word such as "front", and not by its axis.
  bool is_quakes = false;
};
using Names = std::vector<std::optional<NamedFace>>;

bool is_letter(char letter) { return std::isalpha(static_cast<unsigned char>(letter)) != 0; }

std::optional<size_t> row_with(std::span<const std::string_view> table, std::string_view word) {
  for (size_t row = 0; row < table.size(); ++row) {
    if (std::ranges::count(split(table[row], ' '), word) > 0) return row;
  }
  return std::nullopt;
}

/// "posx", "xpos", "+x" and the like.
std::optional<NamedFace> axis_in(std::string_view word) {
  for (const size_t at : {size_t{0}, word.size() - 1}) {
    const size_t axis = word.empty() ? 3 : std::string_view("xyz").find(word[at]);
    if (axis > 2) continue;
    if (const auto sign = row_with(sign_words, std::string(word).erase(at, 1))) {
      return NamedFace{2 * axis + *sign};
    }
  }
  return std::nullopt;
}

/// `name` is in lower case. An axis counts for more than a side, as in "Front+Z".
std::optional<NamedFace> face_in(const std::string& name) {
  std::vector<std::string> words;
  std::string spaced = name;
  std::ranges::replace_if(spaced, std::not_fn(is_letter), ' ');
  for (const std::string_view word : split(spaced, ' ')) words.emplace(words.begin(), word);
  std::erase(spaced, ' ');
  words.insert(words.begin(), spaced);  // For "pos_x".
  const size_t plain_words = words.size();
  if (name.size() >= 2) words.push_back(name.substr(name.size() - 2));
  for (const std::string& word : words) {
    if (const auto named = axis_in(word)) return named;
  }
  if (is_one_of(spaced, "x", "y", "z")) return axis_in("+" + spaced);
  for (const std::string& word : std::span(words).first(plain_words)) {
    if (const auto side = row_with(side_words, word)) return NamedFace{*side, true, word == "ft"};
  }
  return std::nullopt;
}

size_t count_distinct(const Names& names) {
  std::array<int, 6> seen{};
  for (const std::optional<NamedFace>& named : names) {
    if (named) seen[named->face] = 1;
  }
  return std::reduce(seen.begin(), seen.end());
}

/// Takes off the start that all have in common, and returns it.
std::string cut_common_start(std::span<std::string> names) {
  std::string common = names[0];
  for (const std::string& name : names) {
    common.erase(std::ranges::mismatch(common, name).in1, common.end());
  }
  for (std::string& name : names) name.erase(0, common.size());
  return common;
}

/// Only what the paths do not have in common counts, so "desertrt" is read as "rt". The end that
/// they share may still finish a word, as in "x_positive" and "x_negative".
Names read_names(std::span<const Path> files) {
  std::vector<std::string> names;
  for (const Path& file : files)
    names.push_back(fold_case(Path(file).replace_extension().native()));
  cut_common_start(names);
  std::ranges::for_each(names, std::ranges::reverse);
  std::string ending = cut_common_start(names);
  std::ranges::for_each(names, std::ranges::reverse);
  std::ranges::reverse(ending);
  ending.erase(std::ranges::find_if_not(ending, is_letter), ending.end());

  Names cut;
  Names whole;
  for (const std::string& name : names) {
    cut.push_back(face_in(name));
    whole.push_back(face_in(name + ending));
  }
  return count_distinct(whole) > count_distinct(cut) ? whole : cut;
}

/// As Kiln lists a folder, or as a shell does in any locale.
bool is_alphabetical(std::span<const Path> files) {
  const auto as_is = [](const Path& file) { return file.native(); };
  const auto folded = [](const Path& file) { return fold_case(file.native()); };
  const auto collated = [&](const Path& file) {
    std::string text = folded(file);
    std::erase_if(text, [](unsigned char letter) { return std::isalnum(letter) == 0; });
    return text;
  };
  return std::ranges::is_sorted(files, {}, as_is) || std::ranges::is_sorted(files, {}, folded) ||
         std::ranges::is_sorted(files, {}, collated);
}

/// The first place whose name says another face. Engines disagree on where a skybox's front lies.
std::optional<size_t> first_misplaced(const Names& names) {
  for (size_t i = 0; i < names.size(); ++i) {
    const NamedFace named = names[i].value_or(NamedFace{i});
    const bool is_front_or_back = named.is_side && named.face >= front && i >= front;
    if (named.face != i && !is_front_or_back) return i;
  }
  return std::nullopt;
}

}  // namespace

const Option<bool> is_skybox = toggle_option("is skybox", false, "");
const Option<bool> is_quakes = toggle_option("is quakes", false, "");
const Option<std::string> order_doubt = text_option({.name = "order doubt"});

void place_faces(Job& job) {
  if (job.inputs.size() != face_labels.size()) return;
  const Names names = read_names(job.inputs);
  const std::optional<size_t> misplaced = first_misplaced(names);
  if (!misplaced) return;  // Even if a number before each name makes the order alphabetical.
  const size_t known = count_distinct(names);
  if (known == names.size() && is_alphabetical(job.inputs)) {
    const std::vector<Path> given = job.inputs;
    for (size_t i = 0; i < names.size(); ++i) {
      const NamedFace named = names[i].value_or(NamedFace());
      job.inputs[named.face] = given[i];
      if (named.is_side) job.options.set(is_skybox, true);
      if (named.is_quakes) job.options.set(is_quakes, true);
    }
    return;
  }
  if (known <= 3) return;  // So few are chance, as in a.png to f.png.
  const size_t place = *misplaced;
  job.options.set(order_doubt, fmt::format("face {} is taken as {}, but its name says {}",
                                           place + 1, face_labels[place],
                                           face_labels[names[place].value_or(NamedFace()).face]));
}

void settle_faces(Bake& bake, Environment& cube) {
  if (const std::optional<std::string> doubt = bake.options.find(order_doubt)) {
    bake.warn(bake.input(), *doubt + "; --join takes +X -X +Y -Y +Z -Z");
  }
  if (!bake.options.get(is_skybox)) return;
  const SkyboxFit fit = fit_skybox(cube, bake.options.get(is_quakes) ? quake_skybox : SkyboxFit());
  bake.stats["skybox"] =
      Json::Object{{"front", face_labels[front + (fit.swaps_front_and_back ? 1 : 0)]},
                   {"top_turns", fit.top_turns},
                   {"bottom_turns", fit.bottom_turns}};
}

}  // namespace kiln::env
