#include "kiln/pipelines/engine/plan/make_jobs.hpp"

#include <algorithm>
#include <unordered_set>

#include "kiln/core/glob.hpp"
#include "kiln/core/text.hpp"
#include "kiln/pipelines/engine/plan/chains.hpp"
#include "kiln/pipelines/engine/plan/platforms.hpp"

namespace kiln {
namespace {

bool is_excluded(const Input& input, const Request& request) {
  return std::ranges::any_of(request.excludes, [&](std::string_view exclude) {
    if (exclude.starts_with(chained_prefix)) exclude.remove_prefix(chained_prefix.size());
    return glob_matches_end((tidy_path(exclude) / "**").string(), input.name);
  });
}

/// Calls `visit` for the jobs that are to be baked, those in batches too.
void for_each_bake(std::vector<Job>& jobs, const std::function<void(Job&)>& visit) {
  for (Job& job : jobs) {
    for_each_bake(job.batch, visit);
    if (!job.is_expansion()) visit(job);
  }
}

void append(std::vector<Job>& jobs, std::vector<Job> more) {
  if (jobs.empty()) return jobs.swap(more);
  std::ranges::move(more, std::back_inserter(jobs));
}

class JobMaker {
 public:
  JobMaker(const Plan& plan, RecipeList recipes, const FileSource& source)
      : plan_(plan),
        recipes_(recipes),
        source_(source),
        chains_(plan.requests),
        jobs_(plan.requests.size()) {}

  /// Each round carries new outputs one step further, so only a cycle outlasts the loop.
  MadeJobs make(const std::function<void(std::vector<Job>&)>& expand) && {
    std::set<size_t> changed;
    for (size_t index = 0; index < jobs_.size(); ++index) changed.insert(index);
    for (size_t round = 0; !changed.empty(); ++round) {
      if (round > jobs_.size() + 1) {
        plan_.refuse_request(
            *changed.begin(),
            "jobs take each other's outputs in a cycle; narrow their {out} patterns");
      }
      std::vector<Job> made;
      for (const size_t index : changed) in_context(index, [&] { add_jobs(index, made); });
      expand(made);
      for (const size_t index : changed) jobs_[index].clear();
      if (changed.size() == 1) jobs_[*changed.begin()] = std::exchange(made, {});
      for (Job& job : made) jobs_[job.request].push_back(std::move(job));
      for (const size_t index : std::exchange(changed, {})) changed.merge(publish_outputs(index));
    }
    for (size_t index = 0; index < jobs_.size(); ++index) finish(index);
    if (!plan_.preview.empty()) add_previews();
    made_.jobs.insert(made_.jobs.end(), plan_.jobs.begin(), plan_.jobs.end());
    return std::move(made_);
  }

 private:
  void in_context(size_t request, const std::function<void()>& work) const {
    try {
      work();
    } catch (const UsageError& error) {
      plan_.refuse_request(request, error.what());
    }
  }

  /// A profile that only the platform asks for gives way to jobs that cannot use it.
  std::vector<Job> jobs_of(size_t index, std::span<const Input> inputs) {
    const Request& request = plan_.requests[index];
    try {
      return jobs_for(request, inputs, source_);
    } catch (const UsageError& error) {
      if (!request.has_implied_profile) throw;
      Request plain = request;
      plain.options.unset(*profile_option_of(*request.recipe));
      std::vector<Job> jobs = jobs_for(plain, inputs, source_);
      warn(fmt::format("{}it goes without the platform's profile: {}", plan_.context_of(index),
                       error.what()));
      return jobs;
    }
  }

  void warn(const std::string& warning) {
    if (said_.insert(warning).second) made_.warnings.push_back(warning);
  }

  void add_jobs(size_t index, std::vector<Job>& jobs) {
    const Request& request = plan_.requests[index];
    const bool is_joined = request.options.get(join_option);
    std::vector<Input> inputs;
    std::unordered_set<std::string> seen;
    // One search finds each file once.
    const bool can_repeat = request.inputs.size() > 1 || request.label.empty();
    bool lacks_any = false;
    for (size_t i = 0; i < request.inputs.size(); ++i) {
      const Request::Pattern& pattern = request.inputs[i];
      std::vector<Input> found = pattern.is_chained() ? chains_.matches(index, i) : pattern.found;
      inputs.reserve(std::max(inputs.size(), found.size()));
      lacks_any = lacks_any || found.empty();
      for (Input& input : found) {
        // A joined job may want one file twice, as two faces of a cube.
        const bool is_new = is_joined || !can_repeat || seen.insert(input.path.native()).second;
        if (is_new && !is_excluded(input, request)) inputs.push_back(std::move(input));
      }
    }
    // A joined job has no meaning until all its chained inputs are known.
    if (is_joined && lacks_any &&
        std::ranges::any_of(request.inputs, &Request::Pattern::is_chained)) {
      return;
    }
    if (inputs.empty() && request.recipe->inputs != Recipe::Inputs::none) {
      // A mistake should not lie hidden until the day that a file matches.
      if (!is_joined) jobs_of(index, std::vector<Input>{{"input"}});
      return;
    }
    std::vector<Job> more = jobs_of(index, inputs);
    for (Job& job : more) job.request = index;
    append(jobs, std::move(more));
  }

  std::set<size_t> publish_outputs(size_t index) {
    if (chains_.is_empty()) return {};
    const Request& request = plan_.requests[index];
    std::vector<std::string> outputs;
    for_each_bake(jobs_[index], [&](const Job& job) {
      for (const Path& output : planned_writes(find_any_recipe(recipes_, job.tool), job)) {
        if (job.options.find(preview_option) == output) continue;
        outputs.push_back(output.lexically_relative(request.write_base));
      }
    });
    return chains_.set_outputs(index, outputs);
  }

  void finish(size_t index) {
    const Request& request = plan_.requests[index];
    size_t count = 0;
    for_each_bake(jobs_[index],
                  [&](const Job& job) { count += job.tool == request.recipe->name ? 1 : 0; });
    if (count > 1) in_context(index, [&] { require_own_outputs(request, count); });
    for (size_t i = 0; i < request.inputs.size() && !request.label.empty(); ++i) {
      const Request::Pattern& pattern = request.inputs[i];
      if (pattern.is_chained() ? !chains_.matches(index, i).empty() : !pattern.found.empty())
        continue;
      made_.has_unmatched_pattern = true;
      // What is on disk is the same for all platforms.
      const std::string context =
          pattern.is_chained() ? plan_.context_of(index) : plan_.context_of(request.label);
      warn(fmt::format("{}'{}' matches no file", context, pattern.text));
    }
    append(made_.jobs, std::move(jobs_[index]));
  }

  /// A preview is named after its job's input. Those that would then collide, as for one source
  /// that is baked twice, are named after their outputs, and if need be with the extension.
  void add_previews() {
    std::vector<Job*> drawn;
    std::unordered_map<std::string, int> uses;
    const auto uses_of = [&](const Job& job) -> int& {
      return uses[fold_case(job.options.text(preview_option))];
    };
    const auto name_after = [&](Job& job, const Input& input) {
      in_context(job.request, [&] {
        job.options.set(preview_option,
                        fill_output(plan_.requests[job.request], input, plan_.preview).native());
      });
      ++uses_of(job);
    };
    for_each_bake(made_.jobs, [&](Job& job) {
      const Recipe& recipe = *plan_.requests[job.request].recipe;
      if (job.options.has(preview_option)) {
        ++uses_of(job);
      } else if (job.tool == recipe.name &&
                 (recipe.output != Recipe::Output::tree || !job.outputs.empty())) {
        name_after(*drawn.emplace_back(&job),
                   input_named(job.inputs.empty() ? job.tool : job.inputs[0].native(), job.name));
      }
    });
    for (const std::string_view ending : {"", ".png"}) {
      std::vector<Job*> colliding = drawn;
      std::erase_if(colliding,
                    [&](const Job* job) { return uses_of(*job) < 2 || job->output.empty(); });
      for (Job* job : colliding) {
        --uses_of(*job);
        const Path name = job->output.lexically_relative(plan_.requests[job->request].write_base) +=
            ending;
        name_after(*job, input_named(name, name));
      }
    }
  }

  const Plan& plan_;
  RecipeList recipes_;
  const FileSource& source_;
  Chains chains_;
  std::vector<std::vector<Job>> jobs_;  ///< By request.
  MadeJobs made_;
  std::unordered_set<std::string> said_;
};

}  // namespace

MadeJobs make_jobs(const Plan& plan, RecipeList recipes, const FileSource& source,
                   const std::function<void(std::vector<Job>&)>& expand) {
  return JobMaker(plan, recipes, source).make(expand);
}

}  // namespace kiln
