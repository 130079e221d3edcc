#include "kiln/pipelines/recipe/expansion.hpp"

#include <set>

namespace kiln {

void Expansion::add(Job added) {
  const Recipe& recipe = find_any_recipe(recipes, added.tool);
  concerning(added.title(), [&] {
    // The options of the batch's own jobs were checked when they were parsed.
    if (added.tool != job.tool) added.options.check(all_options_of(recipe));
    if (added.extension.empty() && !recipe.output_extensions.empty()) {
      added.extension = recipe.output == Recipe::Output::file ? extension_of(added.output)
                                                              : recipe.output_extensions.front();
    }
  });
  if (recipe.check != nullptr) recipe.check(added);
  if (recipe.expand != nullptr && added.tool != job.tool) {
    jobs.push_back(expansion_of({std::move(added)}));
  } else {
    complete_job(recipe, jobs.emplace_back(std::move(added)));
  }
}

bool Expansion::put_off(std::vector<Job> batch) {
  std::set<Path> paths;
  for (const Job& member : batch) {
    for (const Need& need : member.needs) paths.insert(need.path);
  }
  if (paths.empty() || !job.needs.empty()) return false;
  Job& later = jobs.emplace_back(expansion_of(std::move(batch)));
  for (const Path& path : paths) later.needs.push_back({path});
  return true;
}

}  // namespace kiln
