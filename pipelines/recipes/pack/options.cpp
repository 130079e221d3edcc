#include "kiln/pipelines/recipes/pack/options.hpp"

#include <algorithm>
#include <array>

#include "kiln/formats/text/text_file.hpp"
#include "kiln/pipelines/recipes/common/encoding.hpp"
#include "kiln/pipelines/recipes/common/texture_jobs.hpp"
#include "kiln/pipelines/recipes/pack/scenes/scene_job.hpp"

namespace kiln::pack {
namespace {

std::vector<std::pair<std::string, const Target*>> target_choices() {
  std::vector<std::pair<std::string, const Target*>> choices;
  for (const Target& each : all_targets()) choices.emplace_back(each.name, &each);
  return choices;
}

RoleRule parse_role_rule(std::string_view text) {
  const size_t equals = text.rfind('=');
  if (equals == std::string_view::npos || equals == 0) {
    refuse("expected GLOB=ROLE, such as '*_s=albedo', but found '{}'", text);
  }
  return {materials::tidy_name(text.substr(0, equals)),
          static_cast<Role>(parse_choice(text.substr(equals + 1), role_names()))};
}

std::string parse_name(std::string_view text) {
  if (text.empty() || text.starts_with('.') || text.find('/') != std::string_view::npos ||
      portable_name(text) != text) {
    refuse("expected a plain file name, but found '{}'", text);
  }
  const bool has_ending = is_one_of(extension_of(text), "pk3", "dpk");
  return std::string(has_ending ? text.substr(0, text.rfind('.')) : text);
}

const auto base =
    input_option("base", "The game's own data. Only what the maps draw of it is converted.")
        .repeated("PACK");
const auto used_only =
    toggle_option("used-only", false, "Keep to the textures that the maps draw.");
const auto color_table = input_option(
    "color-table", "The colours of Quake's and Quake 2's textures, if no pack has them.");
const Option<Rule> rule{
    {.name = "rule",
     .value_name = "MATCH=STRENGTH",
     .help = "The strength of guessed specular maps, by a word, a glob or surface:TYPE. The last "
             "rule that matches wins, and 0 gives no map.",
     .repeatable = true,
     .is_path_like = true},
    parse_rule};
const auto rules = input_option("rules", "Such rules, one to a line. --rule comes after them.");
const Option<RoleRule> role{
    {.name = "role",
     .value_name = "GLOB=ROLE",
     .help = "Say what the matching images are, such as albedo, normal or sky.",
     .repeatable = true,
     .is_path_like = true},
    parse_role_rule};
const auto strength = number_option("strength", 1, {0, 100}, "Multiplies every guess.");
const auto gloss =
    number_option("gloss", std::nullopt, {0, 1}, "The guesses' alpha, in place of the target's.");
const Option<std::string> name{
    {.name = "name",
     .value_name = "NAME",
     .help = "The add-on's name; by default that of the first pack, and -kiln."},
    parse_name};
const auto compress = choice_option<Compression>(
    "compress", {{"none", Compression::none}, {"bc", Compression::bc}, {"astc", Compression::astc}},
    "BC1, BC3 and BC5, or ASTC, for the modern target's textures. It wins over --profile.");
const auto max_size = integer_option("max-size", std::nullopt, {1, max_image_side},
                                     "Shrink textures until no side is longer.");

OptionList handed_on_options() {
  return {&profile_option, &quality_option, &fit_blocks_option, &zstd_option, &measure_option};
}

/// Empty for an add-on, which holds pictures.
Json::Object encoding_of(const OptionValues& options) {
  if (options.get(target_option)->is_add_on()) return {};
  OptionValues encoding;
  if (options.get(compress) != Compression::none) encoding.parse(fit_blocks_option, "resize");
  for (const OptionSpec* option : handed_on_options()) {
    if (options.has(*option)) encoding.set(*option, options.value(*option));
  }
  if (options.has(compress)) encoding.unset(profile_option);
  return encoding.given();
}

void check_scene_options(const Job& job) {
  const bool makes_scenes = job.options.get(target_option)->makes_scenes;
  for (const OptionSpec* option :
       makes_scenes ? OptionList{&compress, &gloss, &emit_manifest_option} : scene_options()) {
    if (!job.options.has(*option)) continue;
    if (makes_scenes) refuse("--{} does not go with --target gltf", option->name);
    refuse("--{} needs --target gltf", option->name);
  }
  if (makes_scenes) converts_textures(job);
}

}  // namespace

const Option<const Target*> target_option =
    choice_option("target", target_choices(),
                  "KTX2 and glTF for a modern renderer, an add-on archive for that engine, or each "
                  "map as one lit scene.");
const Option<int> overbright_option = integer_option(
    "overbright", std::nullopt, {0, 4}, "Brighten the maps' 8-bit light by this many bits.");
const Option<Path> emit_manifest_option =
    output_option("emit-manifest", std::array<std::string_view, 1>{"json"},
                  "Write the jobs as a manifest for kiln-build, and run none.");

OptionList all_options() {
  OptionList all{&target_option, &base,     &used_only, &color_table, &rule,    &rules,
                 &role,          &strength, &gloss,     &name,        &compress};
  std::ranges::copy(handed_on_options(), std::back_inserter(all));
  all.insert(all.end(), {&max_size, &overbright_option, &emit_manifest_option});
  std::ranges::copy(scene_options(), std::back_inserter(all));
  return all;
}

OptionList overriding_options() { return {&compress, &zstd_option}; }

void check(const Job& job) {
  const OptionValues& options = job.options;
  if (job.output.empty() && !options.has(emit_manifest_option)) {
    refuse("name the output folder with -o; --help has examples");
  }
  refuse_padding(job, "a map's textures");
  check_scene_options(job);
  const bool is_add_on = options.get(target_option)->is_add_on();
  if (is_add_on && (options.get(zstd_option) || options.get(compress) != Compression::none)) {
    refuse("--compress and --zstd need --target modern; an add-on holds PNG files");
  }
  if (is_add_on && options.has(overbright_option))
    refuse("--overbright is for maps, and an add-on holds none");
  if (!is_add_on && options.has(name))
    refuse("--name names an add-on, which needs another --target");
}

Settings settings_of(const Job& job) {
  const OptionValues& options = job.options;
  return {.inputs = job.inputs,
          .bases = options.all(base),
          .output_folder = job.output.empty() ? "baked" : job.output,
          .target = options.get(target_option),
          .used_only = options.get(used_only),
          .color_table = options.find(color_table),
          .role_rules = options.all(role),
          .rules = options.all(rule),
          .strength = options.get(strength),
          .gloss = options.find(gloss),
          .name = options.find(name).value_or(""),
          .compression = options.get(compress),
          .encoding = encoding_of(options),
          .max_size = options.find(max_size),
          .overbright = options.find(overbright_option)};
}

Settings read_settings(const Job& job, FileReader& files) {
  Settings settings = settings_of(job);
  if (settings.color_table && !files.exists(*settings.color_table)) {
    refuse("--color-table {}: no such file", settings.color_table->string());
  }
  const std::optional<Path> path = job.options.find(rules);
  if (!path) return settings;
  try {
    const std::string text = decode_text(files.read(*path));
    const std::vector<Rule> read = concerning(path->string(), [&] { return parse_rules(text); });
    settings.rules.insert(settings.rules.begin(), read.begin(), read.end());
  } catch (const Error& error) {
    refuse("--rules: {}", error.what());
  }
  return settings;
}

}  // namespace kiln::pack
