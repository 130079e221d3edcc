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
std::optional<NamedFace> face_in(std::string name) {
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

/// Only what the paths do not have in common counts, so "desertrt" is read as "rt".
Names read_names(std::span<const Path> files) {
  std::vector<std::string> names;
  for (const Path& file : files)
    names.push_back(fold_case(Path(file).replace_extension().native()));
  for (int end = 0; end < 2; ++end) {
    ptrdiff_t common = std::ssize(names[0]);
    for (const std::string& name : names) {
      common = std::min(common, std::ranges::mismatch(name, names[0]).in1 - name.begin());
    }
    for (std::string& name : names) std::ranges::reverse(name.erase(0, common));
  }
  Names faces;
  std::ranges::transform(names, std::back_inserter(faces), face_in);
  return faces;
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

size_t count_distinct(const Names& names) {
  std::array<int, 6> seen{};
  for (const std::optional<NamedFace>& named : names) {
    if (named) seen[named->face] = 1;
  }
  return std::reduce(seen.begin(), seen.end());
}

}  // namespace

const Option<bool> is_skybox = toggle_option("is skybox", false, "");
const Option<bool> is_quakes = toggle_option("is quakes", false, "");
const Option<std::string> order_doubt = text_option({.name = "order doubt"});

void place_faces(Job& job) {
  if (job.inputs.size() != face_labels.size()) return;
  const Names names = read_names(job.inputs);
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
  // Fewer are chance, as in a.png to f.png.
  for (size_t i = 0; known > 3 && i < names.size(); ++i) {
    const NamedFace named = names[i].value_or(NamedFace{i});
    if (named.face == i || (named.is_side && named.face >= front && i >= front)) continue;
    job.options.set(order_doubt, fmt::format("face {} is taken as {}, but its name says {}", i + 1,
                                             face_labels[i], face_labels[named.face]));
    return;
  }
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
