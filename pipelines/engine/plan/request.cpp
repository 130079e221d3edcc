#include "kiln/pipelines/engine/plan/request.hpp"

#include <algorithm>
#include <array>

#include "kiln/core/text.hpp"
#include "kiln/pipelines/recipe/record.hpp"

namespace kiln {
namespace {

bool mentions(std::string_view pattern, std::string_view placeholder) {
  return pattern.find(placeholder) != std::string_view::npos;
}

/// Fills in patterns for one job.
class Placeholders {
 public:
  Placeholders(const Request& request, const Input& input) : request_(request), input_(input) {}

  Path to_write(std::string_view pattern) const {
    if (pattern.starts_with(chained_prefix)) pattern.remove_prefix(chained_prefix.size());
    const std::string filled = fill(pattern);
    const std::string& base = request_.write_base.native();
    return tidy_path(base.empty() || filled.starts_with('/') ? filled : base + '/' + filled);
  }

  Path to_read(std::string_view pattern) const {
    if (pattern.starts_with(chained_prefix)) return to_write(pattern);
    // A file to read lies beside the input itself, wherever that is.
    constexpr std::string_view beside = "{dir}/";
    const bool is_beside = pattern.starts_with(beside) && !input_.chained;
    const Path path =
        tidy_path(is_beside ? input_.path.parent_path() / fill(pattern.substr(beside.size()))
                            : request_.read_base / fill(pattern));
    return disk().find_any_case(path).value_or(path);
  }

 private:
  /// In one pass, so that braces in a file's own name stay text.
  std::string fill(std::string_view pattern) const {
    std::string text;
    while (!pattern.empty()) {
      const std::string_view plain = pattern.substr(0, pattern.find('{'));
      text += plain;
      pattern.remove_prefix(plain.size());
      const size_t close = pattern.find_first_not_of("abcdefghijklmnopqrstuvwxyz", 1);
      const bool named = close > 1 && close < pattern.size() && pattern[close] == '}';
      const std::string_view piece = pattern.substr(0, named ? close + 1 : 1);
      text += named ? value_of(piece) : std::string(piece);
      pattern.remove_prefix(piece.size());
    }
    return text;
  }

  std::string value_of(std::string_view placeholder) const {
    if (placeholder == "{dir}") return input_.dir.empty() ? "." : input_.dir.string();
    if (placeholder == "{stem}") return input_.path.stem().string();
    if (placeholder == "{ext}") return extension_of(input_.path);
    if (placeholder == "{tool}") return std::string(request_.recipe->name);
    refuse_unknown("placeholder", placeholder,
                   std::array<std::string, 4>{"{dir}", "{stem}", "{ext}", "{tool}"});
  }

  const Request& request_;
  const Input& input_;
};

std::string output_extension(const Request& request, const OptionValues& options) {
  const Recipe& recipe = *request.recipe;
  const std::optional<std::string> to = options.find(to_option);
  if (names_a_file(recipe, request.output)) {
    std::string extension = extension_of(request.output);
    if (to && *to != extension) refuse("--to {} contradicts the output '{}'", *to, request.output);
    return extension;
  }
  if (!to && recipe.default_extension != nullptr)
    return std::string(recipe.default_extension(options));
  const std::vector<std::string> valid(recipe.output_extensions.begin(),
                                       recipe.output_extensions.end());
  return valid[to ? concerning("--to", [&] { return parse_choice(*to, valid); }) : 0];
}

std::string output_pattern(const Request& request, const std::string& extension) {
  const Recipe& recipe = *request.recipe;
  if (names_a_file(recipe, request.output)) return request.output;
  const bool is_folder = recipe.output == Recipe::Output::folder;
  if (is_folder && mentions(request.output, "{stem}")) return request.output;
  return fmt::format("{}/{}{}", request.output.empty() ? "." : request.output,
                     mentions(request.output, "{dir}") ? "" : "{dir}/",
                     is_folder ? "{stem}" : "{stem}." + extension);
}

void require_own_outputs(const Request& request, size_t jobs) {
  if (names_a_file(*request.recipe, request.output) && !mentions(request.output, "{stem}")) {
    refuse("the output '{}' is one file, but there are {} inputs; name a folder, or use {{stem}}",
           request.output, jobs);
  }
  for (const OptionSpec* option : options_of(*request.recipe)) {
    if (option->kind == OptionKind::output_path && request.options.has(*option) &&
        !option->is_common && !mentions(request.options.text(*option), "{stem}")) {
      refuse("--{} needs {{stem}} in its name, since there are {} jobs", option->name, jobs);
    }
  }
}

using PathVisitor = std::function<std::string(const OptionSpec&, const std::string&)>;

/// Replaces every path among the values, those within records too, with what `visit` returns.
void visit_paths(const OptionList& options, OptionValues& values, const PathVisitor& visit) {
  for (const OptionSpec* option : options) {
    const OptionKind kind = option->kind;
    const bool is_path = kind == OptionKind::input_path || kind == OptionKind::output_path;
    if ((!is_path && kind != OptionKind::record) || !values.has(*option)) continue;
    std::vector<std::string> texts;
    for (const std::string& text : values.texts(*option)) {
      if (is_path) {
        texts.push_back(visit(*option, text));
        continue;
      }
      OptionValues record = parse_record(text, option->fields);
      visit_paths(option->fields, record, visit);
      texts.push_back(record_text(record, option->fields));
    }
    values.resolve(*option, std::move(texts));
  }
}

/// So that spelling out a default changes neither the result nor its cache key.
void drop_defaults(Job& job) {
  for (const OptionSpec* option : job.recipe->options) {
    if (job.options.has(*option) && !option->repeatable &&
        std::ranges::count(job.recipe->overrides, option) == 0 &&
        canonical_text(*option, job.options.text(*option)) == option->fallback) {
      job.options.unset(*option);
    }
  }
}

Job make_job(const Request& request, std::span<const Input> inputs) {
  const Recipe& recipe = *request.recipe;
  const Input stand_in{.path = inputs.empty() ? recipe.name : ""};
  const Input& first = inputs.empty() ? stand_in : inputs.front();
  const Placeholders placeholders(request, first);
  Job job{.recipe = &recipe, .name = first.name, .options = request.options};
  for (const Input& input : inputs) {
    job.inputs.push_back(input.path);
    if (input.chained) job.awaited.push_back(input.path);
  }
  visit_paths(options_of(recipe), job.options,
              [&](const OptionSpec& option, const std::string& pattern) {
                if (option.kind == OptionKind::output_path) return placeholders.to_write(pattern);
                Path path = placeholders.to_read(pattern);
                if (pattern.starts_with(chained_prefix)) job.awaited.push_back(path);
                return path;
              });
  if (recipe.output != Recipe::Output::none) {
    job.extension = output_extension(request, job.options);
    job.output = placeholders.to_write(output_pattern(request, job.extension));
  }
  if (recipe.check != nullptr) recipe.check(job);
  drop_defaults(job);
  return job;
}

std::vector<Path> with_option_paths(std::vector<Path> paths, const Job& job, OptionKind kind) {
  OptionValues values = job.options;
  visit_paths(options_of(*job.recipe), values,
              [&](const OptionSpec& option, const std::string& path) {
                if (option.kind == kind && writes(job, option)) paths.emplace_back(path);
                return path;
              });
  return paths;
}

}  // namespace

bool names_a_file(const Recipe& recipe, std::string_view output) {
  return recipe.output == Recipe::Output::file &&
         std::ranges::count(recipe.output_extensions, extension_of(output)) > 0;
}

std::vector<Job> make_jobs(const Request& request) {
  const Recipe& recipe = *request.recipe;
  const std::span inputs = request.inputs;
  const bool takes_none = recipe.inputs == Recipe::Inputs::none;
  if (takes_none && !inputs.empty())
    refuse("it takes no input, but was given '{}'", inputs[0].name);
  std::vector<Job> jobs;
  jobs.reserve(inputs.size());
  if (takes_none || (request.options.get(join_option) && !inputs.empty())) {
    jobs.push_back(make_job(request, inputs));
  } else {
    for (const Input& input : inputs) jobs.push_back(make_job(request, {&input, 1}));
  }
  if (recipe.plan != nullptr) recipe.plan(jobs);
  if (jobs.size() > 1) require_own_outputs(request, jobs.size());
  return jobs;
}

std::vector<Path> main_outputs(const Job& job) {
  return job.output_files.empty() && !job.output.empty() ? std::vector{job.output}
                                                         : job.output_files;
}

std::vector<Path> planned_reads(const Job& job) {
  std::vector<Path> paths = job.inputs;
  paths.insert(paths.end(), job.side_inputs.begin(), job.side_inputs.end());
  return with_option_paths(std::move(paths), job, OptionKind::input_path);
}

std::vector<Path> planned_writes(const Job& job) {
  return with_option_paths(main_outputs(job), job, OptionKind::output_path);
}

}  // namespace kiln
