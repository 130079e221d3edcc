#include "kiln/pipelines/engine/plan/manifest_plan.hpp"

#include <algorithm>
#include <unordered_set>

#include "kiln/core/glob.hpp"
#include "kiln/formats/os/path_text.hpp"
#include "kiln/pipelines/engine/plan/input_search.hpp"
#include "kiln/pipelines/engine/plan/manifest.hpp"

namespace kiln {
namespace {

/// An input outside the project must not send its output outside the output folder.
Path dir_of(const Path& relative) {
  Path dir;
  for (const Path& part : relative.lexically_normal().parent_path().relative_path()) {
    if (part != "..") dir /= part;
  }
  return dir;
}

bool is_chained(std::string_view pattern) { return pattern.starts_with(chained_prefix); }

class Planner {
 public:
  Planner(const Path& project, Path output_folder, std::vector<ManifestEntry> entries)
      : project_(project),
        output_folder_(std::move(output_folder)),
        search_(disk(), output_folder_) {
    for (ManifestEntry& entry : entries) {
      Step& step = steps_.emplace_back(Step{std::move(entry)});
      for (const std::string& pattern : step.entry.inputs) {
        step.found.push_back(is_chained(pattern) ? std::vector<Input>()
                                                 : find_on_disk(pattern, step.entry));
      }
      make_jobs_of(step);
    }
  }

  /// Each round carries new outputs at least one step further, so only a cycle outlasts the loop.
  void follow_chains() {
    for (size_t round = 0; round <= steps_.size(); ++round) {
      bool changed = false;
      for (Step& step : steps_) changed |= update_chained_inputs(step);
      if (!changed) return;
    }
    refuse("jobs take each other's outputs in a cycle; narrow their {{out}} patterns");
  }

  Plan finish() && {
    Plan plan{.sources = search_.searched()};
    for (Step& step : steps_) {
      for (size_t i = 0; i < step.found.size(); ++i) {
        if (!step.found[i].empty()) continue;
        plan.warnings.push_back(
            fmt::format("{}: '{}' matches no file", step.entry.label, step.entry.inputs[i]));
      }
      std::ranges::move(step.jobs, std::back_inserter(plan.jobs));
    }
    return plan;
  }

 private:
  struct Step {
    ManifestEntry entry;
    std::vector<std::vector<Input>> found;  ///< For each of the entry's input patterns.
    std::vector<Job> jobs;
  };

  Input disk_input(const Path& path) const {
    std::error_code ignored;
    const auto whole = [&](const Path& p) {
      return tidy_path(std::filesystem::absolute(tidy_path(p), ignored)).lexically_normal();
    };
    const Path relative = whole(path).lexically_relative(whole(project_));
    return {tidy_path(path), dir_of(relative), relative.generic_string()};
  }

  std::vector<Input> find_on_disk(const std::string& pattern, const ManifestEntry& entry) {
    const size_t wildcard = pattern.find_first_of("*?");
    // The folders before the first wildcard need no search.
    const size_t fixed =
        wildcard == std::string::npos ? pattern.size() : pattern.rfind('/', wildcard) + 1;
    const Path given = tidy_path(project_ / pattern.substr(0, fixed));
    const Path start = disk().find_any_case(given).value_or(given);
    // With a closing slash, an archive is a folder.
    const bool is_folder = disk().is_folder(pattern.ends_with('/') ? start / "" : start);
    if (!has_wildcard(pattern) && !is_folder) return {disk_input(start)};
    const std::string rest =
        has_wildcard(pattern) ? tidy_path(pattern.substr(fixed)).string() : "**";
    // What holds for a folder is worked out once for all files in it.
    std::vector<Input> inputs;
    std::optional<std::string> folder;
    Input first;
    for (const Path& file : search_.find(start, rest, entry.recipe->input_extensions)) {
      const std::string_view name = name_part(file.native());
      if (const auto above = folder_part(file.native()); above != folder) {
        folder = above;
        first = disk_input(start / file);
      }
      inputs.push_back({std::string(folder_part(first.path.native())).append(name), first.dir,
                        std::string(folder_part(first.name)).append(name)});
    }
    return inputs;
  }

  Input chained_input(const Path& relative) const {
    return {tidy_path(output_folder_ / relative), dir_of(relative), relative.generic_string(),
            true};
  }

  std::vector<Input> find_in_outputs(const std::string& pattern, const Step& reader) const {
    const auto extensions = reader.entry.recipe->input_extensions;
    std::vector<Input> inputs;
    for (const Step& step : steps_) {
      for (const Job& job : &step == &reader ? std::span<const Job>() : step.jobs) {
        for (const Path& output : planned_writes(job)) {
          const Path relative = output.lexically_relative(output_folder_);
          if (job.options.find(preview_option) != output &&
              (is_wanted(relative, pattern, extensions) ||
               (!has_wildcard(pattern) && is_wanted(relative, pattern + "/**", extensions)))) {
            inputs.push_back(chained_input(relative));
          }
        }
      }
    }
    // The schedule finds it in a job's folder, or says that no job writes it.
    if (inputs.empty() && !has_wildcard(pattern)) inputs.push_back(chained_input(pattern));
    return inputs;
  }

  bool update_chained_inputs(Step& step) {
    bool changed = false;
    for (size_t i = 0; i < step.found.size(); ++i) {
      const std::string& pattern = step.entry.inputs[i];
      if (!is_chained(pattern)) continue;
      std::vector<Input> inputs =
          find_in_outputs(tidy_path(pattern.substr(chained_prefix.size())), step);
      changed |= inputs != step.found[i];
      step.found[i] = std::move(inputs);
    }
    if (changed) make_jobs_of(step);
    return changed;
  }

  static bool is_excluded(const Input& input, const ManifestEntry& entry) {
    return std::ranges::any_of(entry.excludes, [&](const std::string& exclude) {
      const Path pattern = exclude.substr(is_chained(exclude) ? chained_prefix.size() : 0);
      return glob_matches_end((tidy_path(pattern) / "**").string(), input.name);
    });
  }

  void make_jobs_of(Step& step) const {
    const ManifestEntry& entry = step.entry;
    Request request{entry.recipe, {}, entry.output, entry.options, project_, output_folder_};
    std::unordered_set<std::string_view> seen;
    for (const std::vector<Input>& inputs : step.found) {
      for (const Input& input : inputs) {
        const bool is_new =
            seen.insert(input.path.native()).second || entry.options.get(join_option);
        if (is_new && !is_excluded(input, entry)) request.inputs.push_back(input);
      }
    }
    // A joined job has no meaning until all its chained inputs are known.
    const bool waits = entry.options.get(join_option) &&
                       std::ranges::any_of(step.found, &std::vector<Input>::empty) &&
                       std::ranges::any_of(entry.inputs, is_chained);
    const bool idle =
        waits || (request.inputs.empty() && entry.recipe->inputs != Recipe::Inputs::none);
    // A mistake should not lie hidden until the day that a file matches.
    if (idle) request.inputs.assign(entry.options.get(join_option) ? 0 : 1, {"input"});
    step.jobs = concerning(entry.label, [&] { return make_jobs(request); });
    if (idle) step.jobs.clear();
  }

  Path project_;
  Path output_folder_;
  InputSearch search_;
  std::vector<Step> steps_;
};

Bytes read_manifest(const Path& path) {
  try {
    return FileReader().read(path);
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
}

Path manifest_of(const BuildSettings& settings) {
  return disk().is_folder(settings.manifest) ? settings.manifest / "kiln.json" : settings.manifest;
}

}  // namespace

Path output_folder_of(const BuildSettings& settings) {
  return tidy_path(settings.output_folder.value_or(manifest_of(settings).parent_path() / "baked"));
}

Plan plan_manifest(const BuildSettings& settings, RecipeList recipes) {
  const Path manifest = manifest_of(settings);
  const Path folder = output_folder_of(settings);
  const Bytes text = read_manifest(manifest);
  const Path project = manifest.parent_path();
  Plan plan = concerning(manifest.string(), [&] {
    std::vector<ManifestEntry> entries = parse_manifest(text_of(text), recipes);
    for (ManifestEntry& entry : entries) {
      if (settings.preview && !entry.options.has(preview_option)) {
        entry.options.set(preview_option, *settings.preview);
      }
    }
    Planner planner(project, folder, std::move(entries));
    planner.follow_chains();
    return std::move(planner).finish();
  });
  for (std::string& warning : plan.warnings)
    warning = fmt::format("{}: {}", manifest.string(), warning);
  plan.sources.push_back(manifest);
  plan.folder = folder;
  plan.name = real_path(manifest).lexically_relative(real_path(folder));
  plan.is_whole_project = true;
  return plan;
}

}  // namespace kiln
