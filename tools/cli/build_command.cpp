#include "kiln/core/text.hpp"
#include "kiln/formats/archives/archive_source.hpp"
#include "kiln/pipelines/engine/plan/manifest_plan.hpp"
#include "kiln/pipelines/engine/plan/schema.hpp"
#include "kiln/pipelines/engine/reports/reports.hpp"
#include "kiln/pipelines/engine/runners/slurm/chunk.hpp"
#include "kiln/pipelines/engine/store/prune.hpp"
#include "kiln/pipelines/recipe/sizes.hpp"
#include "kiln/pipelines/recipes/recipes.hpp"
#include "kiln/tools/cli/command.hpp"
#include "kiln/tools/cli/console.hpp"
#include "kiln/tools/cli/shared_options.hpp"
#include "kiln/tools/cli/watch.hpp"

namespace kiln {
namespace {

const auto build_output =
    make_output_option("DIR", "Where outputs go; by default baked/ beside the manifest.");
const auto platform =
    text_option({.name = "platform", .help = "Build only this one of the manifest's platforms."})
        .repeated("NAME");
const auto watch =
    toggle_option("watch", false, "Build again whenever a source or the manifest changes.");
const auto prune_to = size_option(
    "prune", "Bake nothing, and cut the cache down to this size, the least recently used first.");
const auto schema =
    toggle_option("schema", false, "Print the manifest's JSON Schema, for editors.");
const auto chunk = input_option("run-chunk", "What --slurm runs on a node.");

ManifestCall call_of(const Arguments& arguments) {
  const std::vector<std::string>& names = arguments.positional;
  if (names.size() > 1) refuse("it takes one manifest, but was given {}", names.size());
  return {names.empty() ? "kiln.json" : names[0], arguments.options.find(build_output),
          arguments.options.all(platform)};
}

Plan plan_with(const Arguments& arguments, FileReader& files) {
  Plan plan = plan_manifest(call_of(arguments), all_recipes(), files);
  plan.preview = arguments.options.find(preview_option).value_or("");
  return plan;
}

Plan plan_build(const Arguments& arguments) {
  FileReader files(disk());
  return plan_with(arguments, files);
}

void prune_cache(const Arguments& arguments, Console& console) {
  const OptionValues& options = arguments.options;
  const BuildSettings settings = shared::build_settings(
      options, {.folder = output_folder_of(call_of(arguments), disk()), .is_whole = true});
  const Path& folder = settings.cache;
  if (folder.empty()) refuse("--prune needs a cache, and it is off");
  const bool only_looks = settings.mode != Mode::bake;
  const Pruned pruned = prune(Cache(folder), options.get(prune_to), !only_looks);
  for (const std::string& warning : pruned.warnings) console.warn(warning);
  if (options.get(shared::json)) {
    const Json found = Json::Object{{"folder", folder.string()},
                                    {"bytes_removed", pruned.bytes_removed},
                                    {"bytes_left", pruned.bytes_left}};
    const Json findings = Json::Object{{"cache", found}};
    print(make_json_report({.warnings = pruned.warnings, .findings = {findings.dump()}}));
  } else if (!options.get(shared::quiet)) {
    print(fmt::format("{}: {} {} in {}, which leaves {}\n", printable(folder.string()),
                      only_looks ? "would remove" : "removed", size_in_words(pruned.bytes_removed),
                      counted(pruned.files_removed, "file"), size_in_words(pruned.bytes_left)));
  }
}

bool act_alone(const Arguments& arguments, Console& console) {
  const OptionValues& options = arguments.options;
  if (options.get(watch)) {
    if (options.get(schema) || options.has(prune_to) || options.has(chunk)) {
      refuse("--watch goes only with a build");
    }
    const auto make_plan = [&](FileReader& files) { return plan_with(arguments, files); };
    watch_manifest(call_of(arguments), make_plan, options, console);
  } else if (options.get(schema)) {
    print(make_manifest_schema(all_recipes()).dump(2) + '\n');
  } else if (options.has(prune_to)) {
    prune_cache(arguments, console);
  } else if (options.has(chunk)) {
    const bool all_done = run_chunk(options.get(chunk), all_recipes(), disk());
    if (!all_done) fail(ErrorKind::invalid, "a job has failed");
  } else {
    return false;
  }
  return true;
}

}  // namespace

Command build_command() {
  return {{"build",
           "Run the jobs of a manifest that are out of date",
           "[MANIFEST] [-o DIR] [options]",
           {"kiln.json", "kiln.json -o out --cache ~/.cache/kiln --report report.html",
            "kiln.json --platform web", "kiln.json --watch", "kiln.json --check",
            "--cache ~/.cache/kiln --prune 10G"},
           {&build_output, &platform, &watch, &preview_option, &prune_to, &schema, &chunk}},
          plan_build,
          act_alone};
}

}  // namespace kiln
