#include "kiln/pipelines/engine/manifest_plan.hpp"
#include "kiln/pipelines/recipes/recipes.hpp"
#include "kiln/tools/cli/front.hpp"

namespace kiln {
namespace {

const auto output =
    make_output_option("DIR", "Where outputs go; by default baked/ beside the manifest.");

Plan plan_build(const Arguments& arguments) {
  const std::vector<std::string>& names = arguments.positional;
  if (names.size() > 1) refuse("it takes one manifest, but was given {}", names.size());
  return plan_manifest({names.empty() ? "kiln.json" : names[0], arguments.options.find(output),
                        arguments.options.find(preview_option)},
                       all_recipes());
}

}  // namespace

Front build_front() {
  return {{"build",
           "Run all the jobs of a manifest",
           "[MANIFEST] [-o DIR] [options]",
           {"kiln.json", "kiln.json -o out --json",
            "kiln.json --preview 'look/{tool}/{dir}/{stem}.png'"},
           {&output, &preview_option}},
          plan_build};
}

}  // namespace kiln
