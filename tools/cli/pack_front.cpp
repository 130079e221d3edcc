#include "kiln/tools/cli/pack_front.hpp"

#include <algorithm>
#include <array>

#include "kiln/formats/text/text_file.hpp"
#include "kiln/pipelines/recipes/pack/plan_pack.hpp"
#include "kiln/tools/cli/shared_options.hpp"

namespace kiln {
namespace {

template <class T>
Option<T> repeatable(Option<T> option, std::string value_name) {
  option.repeatable = true;
  option.value_name = std::move(value_name);
  return option;
}

std::vector<std::pair<std::string, const pack::Target*>> target_choices() {
  std::vector<std::pair<std::string, const pack::Target*>> choices;
  for (const pack::Target& each : pack::all_targets()) choices.emplace_back(each.name, &each);
  return choices;
}

pack::RoleRule parse_role_rule(std::string_view text) {
  const size_t equals = text.rfind('=');
  if (equals == std::string_view::npos || equals == 0) {
    refuse("expected GLOB=ROLE, such as '*_s=albedo', but found '{}'", text);
  }
  return {materials::tidy_name(text.substr(0, equals)),
          static_cast<pack::Role>(parse_choice(text.substr(equals + 1), pack::role_names()))};
}

std::string parse_name(std::string_view text) {
  if (text.empty() || text.starts_with('.') || text.find('/') != std::string_view::npos ||
      pack::portable_name(text) != text) {
    refuse("expected a plain file name, but found '{}'", text);
  }
  const bool has_ending = pack::is_one_of(extension_of(text), "pk3", "dpk");
  return std::string(has_ending ? text.substr(0, text.rfind('.')) : text);
}

const auto output = make_output_option("DIR", "The folder to write into.");
const auto target =
    choice_option("target", target_choices(),
                  "KTX2 and glTF for a modern renderer, or an add-on archive for that engine.");
const auto base = repeatable(
    input_option("base", "The game's own data. Only what the maps draw of it is converted."),
    "PACK");
const auto used_only =
    toggle_option("used-only", false, "Keep to the textures that the maps draw.");
const auto color_table = input_option(
    "color-table", "The colours of Quake's and Quake 2's textures, if no pack has them.");
const auto rule = repeatable<pack::Rule>(
    {{.name = "rule",
      .help = "The strength of guessed specular maps, by a word, a glob or surface:TYPE. The last "
              "rule that matches wins, and 0 gives no map."},
     pack::parse_rule},
    "MATCH=STRENGTH");
const auto rules = input_option("rules", "Such rules, one to a line. --rule comes after them.");
const auto role = repeatable<pack::RoleRule>(
    {{.name = "role", .help = "Say what the matching images are, such as albedo, normal or sky."},
     parse_role_rule},
    "GLOB=ROLE");
const auto strength = number_option("strength", 1, {0, 100}, "Multiplies every guess.");
const auto gloss =
    number_option("gloss", std::nullopt, {0, 1}, "The guesses' alpha, in place of the target's.");
const Option<std::string> name{
    {.name = "name",
     .value_name = "NAME",
     .help = "The add-on's name; by default that of the first pack, and -kiln."},
    parse_name};
const auto compress =
    choice_option<pack::Compression>("compress",
                                     {{"none", pack::Compression::none},
                                      {"bc", pack::Compression::bc},
                                      {"astc", pack::Compression::astc}},
                                     "Block compression for the modern target's textures.");
const auto zstd =
    toggle_option("zstd", false, "Pack the modern target's KTX2 files with Zstandard.");
const auto max_size = integer_option("max-size", std::nullopt, {1, max_image_side},
                                     "Shrink textures until no side is longer.");
const auto emit_manifest =
    output_option("emit-manifest", std::array<std::string_view, 1>{"json"},
                  "Write the jobs as a manifest for kiln-build, and run none.");

std::vector<pack::Rule> read_rules(const OptionValues& options) {
  std::vector<pack::Rule> all;
  if (const std::optional<Path> path = options.find(rules)) {
    try {
      const std::string text = decode_text(FileReader().read(*path));
      all = concerning(path->string(), [&] { return pack::parse_rules(text); });
    } catch (const Error& error) {
      refuse("--rules: {}", error.what());
    }
  }
  std::ranges::move(options.all(rule), std::back_inserter(all));
  return all;
}

Plan plan_packs(const Arguments& arguments) {
  const OptionValues& options = arguments.options;
  const std::vector<std::string>& inputs = arguments.positional;
  if (inputs.empty()) refuse("name at least one pack; --help has examples");
  if (std::ranges::count(inputs, "") > 0) refuse("a pack's name is empty");
  if (!options.has(output) && !options.has(emit_manifest)) {
    refuse("name the output folder with -o; --help has examples");
  }
  if (options.has(emit_manifest) &&
      shared::run_settings(options, {.folder = "."}).mode != RunSettings::Mode::build) {
    refuse("--emit-manifest writes a file, which --dry-run and --check must not");
  }
  if (options.has(color_table) && !disk().exists(options.get(color_table))) {
    refuse("--color-table {}: no such file", options.get(color_table).string());
  }
  const pack::Settings settings{.inputs = {inputs.begin(), inputs.end()},
                                .bases = options.all(base),
                                .output_folder = tidy_path(options.find(output).value_or("baked")),
                                .target = options.get(target),
                                .used_only = options.get(used_only),
                                .color_table = options.find(color_table),
                                .role_rules = options.all(role),
                                .rules = read_rules(options),
                                .strength = options.get(strength),
                                .gloss = options.find(gloss),
                                .name = options.find(name).value_or(""),
                                .compression = options.get(compress),
                                .zstd = options.get(zstd),
                                .max_size = options.find(max_size)};
  const bool is_add_on = settings.target->is_add_on();
  if (is_add_on && (settings.zstd || settings.compression != pack::Compression::none)) {
    refuse("--compress and --zstd need --target modern; an add-on holds PNG files");
  }
  if (!is_add_on && options.has(name))
    refuse("--name names an add-on, which needs another --target");
  Plan plan = plan_pack(settings, options.find(emit_manifest));
  if (options.has(rules)) plan.sources.push_back(options.get(rules));
  return plan;
}

}  // namespace

Front pack_front() {
  return {{"pack",
           "Convert legacy map packs for a modern renderer, or make an add-on for their engine",
           "PACK... -o DIR [options]",
           {"downloads --base baseq3 -o converted",
            "mymap.pk3 --base baseoa --target ioq3 --used-only -o baseoa",
            "pak0.pak --rule 'tech*=2' --emit-manifest kiln.json"},
           {&output, &target, &base, &used_only, &color_table, &rule, &rules, &role, &strength,
            &gloss, &name, &compress, &zstd, &max_size, &emit_manifest}},
          plan_packs};
}

}  // namespace kiln
