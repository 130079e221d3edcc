#include "kiln/core/text.hpp"
#include "kiln/pipelines/engine/plan/manifest_plan.hpp"
#include "kiln/pipelines/engine/plan/schema.hpp"
#include "kiln/pipelines/engine/reports/reports.hpp"
#include "kiln/pipelines/engine/runners/slurm/chunk.hpp"
#include "kiln/pipelines/engine/store/prune.hpp"
#include "kiln/pipelines/recipe/sizes.hpp"
#include "kiln/pipelines/recipes/recipes.hpp"
#include "kiln/tools/cli/console.hpp"
#include "kiln/tools/cli/front.hpp"
#include "kiln/tools/cli/shared_options.hpp"

namespace kiln {
namespace {

const auto output =
    make_output_option("DIR", "Where outputs go; by default baked/ beside the manifest.");
const auto prune_to = size_option(
    "prune", "Bake nothing, and cut the cache down to this size, the least recently used first.");
const auto schema =
    toggle_option("schema", false, "Print the manifest's JSON Schema, for editors.");
const auto chunk = input_option("run-chunk", "What --slurm runs on a node.");

BuildSettings settings_of(const Arguments& arguments) {
  const std::vector<std::string>& names = arguments.positional;
  if (names.size() > 1) refuse("it takes one manifest, but was given {}", names.size());
  return {names.empty() ? "kiln.json" : names[0], arguments.options.find(output),
          arguments.options.find(preview_option)};
}

void prune_cache(const Arguments& arguments) {
  const OptionValues& options = arguments.options;
  const Path folder =
      shared::cache_folder(options, shared::usual_cache(output_folder_of(settings_of(arguments))));
  if (folder.empty()) refuse("--prune needs a cache, and it is off");
  const bool only_looks = shared::run_settings(options, {}).mode != RunSettings::Mode::build;
  const Pruned pruned = prune(Cache(folder), options.get(prune_to), !only_looks);
  if (options.get(shared::json)) {
    const Json found = Json::Object{{"folder", folder.string()},
                                    {"bytes_removed", pruned.bytes_removed},
                                    {"bytes_left", pruned.bytes_left}};
    print(make_json_report({.findings = {{"cache", found}}}, {}));
  } else if (!options.get(shared::quiet)) {
    print(fmt::format("{}: {} {} in {}, which leaves {}\n", printable(folder.string()),
                      only_looks ? "would remove" : "removed", size_in_words(pruned.bytes_removed),
                      counted(pruned.files_removed, "file"), size_in_words(pruned.bytes_left)));
  }
}

bool act_alone(const Arguments& arguments) {
  const OptionValues& options = arguments.options;
  if (options.get(schema)) {
    print(make_manifest_schema(all_recipes()).dump(2) + '\n');
  } else if (options.has(prune_to)) {
    prune_cache(arguments);
  } else if (options.has(chunk)) {
    if (!run_chunk(options.get(chunk), all_recipes())) fail(ErrorKind::invalid, "a job has failed");
  } else {
    return false;
  }
  return true;
}

}  // namespace

Front build_front() {
  return {{"build",
           "Run the jobs of a manifest that are out of date",
           "[MANIFEST] [-o DIR] [options]",
           {"kiln.json", "kiln.json -o out --cache ~/.cache/kiln --report report.html",
            "kiln.json --check", "--cache ~/.cache/kiln --prune 10G"},
           {&output, &preview_option, &prune_to, &schema, &chunk}},
          [](const Arguments& arguments) {
            return plan_manifest(settings_of(arguments), all_recipes());
          },
          act_alone};
}

}  // namespace kiln
