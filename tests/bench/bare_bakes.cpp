// kiln-bare-bakes IN OUT: the texture recipe on every file below IN, in one process and with no
// records, cache or workers. The benchmark of kiln-build takes this for the cost of the bakes.
#include <array>
#include <exception>
#include <span>

#include "kiln/formats/archives/archive_source.hpp"
#include "kiln/pipelines/engine/plan/command_plan.hpp"
#include "kiln/pipelines/recipes/recipes.hpp"

int main(int argc, char** argv) try {
  using namespace kiln;
  const std::span arguments(argv, argc);
  if (arguments.size() != 3) refuse("usage: kiln-bare-bakes IN OUT");
  const Request request{.recipe = &find_recipe(all_recipes(), "texture"), .output = arguments[2]};
  const Plan plan = plan_command(request, std::array<std::string, 1>{arguments[1]}, disk());
  for (const Job& job : jobs_for(request, plan.requests.front().inputs.front().found, disk())) {
    FileReader files(disk());
    OutputSet outputs;
    Bake bake{job, job.options, files, outputs};
    request.recipe->bake(bake);
    outputs.commit();
  }
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
