#include "kiln/pipelines/engine/plan/request.hpp"

#include <algorithm>
#include <array>

#include "kiln/core/text.hpp"
#include "kiln/formats/os/path_text.hpp"

namespace kiln {
namespace {

bool mentions(std::string_view pattern, std::string_view placeholder) {
  return pattern.find(placeholder) != std::string_view::npos;
}

/// Whether the pattern can give each input a name of its own.
bool follows_input(std::string_view pattern) {
  return mentions(pattern, "{stem}") || mentions(pattern, "{base}");
}

/// The word in braces that `text`, which starts with a brace, starts with. Empty if there is none.
std::string_view placeholder_at(std::string_view text) {
  const size_t close = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz", 1);
  return text.substr(0, close > 1 && close < text.size() && text[close] == '}' ? close + 1 : 0);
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

  Path to_read(std::string_view pattern, const FileSource& source) const {
    if (pattern.starts_with(chained_prefix)) return to_write(pattern);
    // A file to read lies beside the input itself, wherever that is.
    constexpr std::string_view beside = "{dir}/";
    const bool is_beside = pattern.starts_with(beside) && !input_.chained && !is_literal();
    const Path path =
        tidy_path(is_beside ? input_.path.parent_path() / fill(pattern.substr(beside.size()))
                            : request_.read_base / fill(pattern));
    return source.find_any_case(path).value_or(path);
  }

 private:
  bool is_literal() const { return request_.recipe->output == Recipe::Output::tree; }

  /// In one pass, so that braces in a file's own name stay text.
  std::string fill(std::string_view pattern) const {
    if (is_literal()) return std::string(pattern);
    std::string text;
    while (!pattern.empty()) {
      const std::string_view plain = pattern.substr(0, pattern.find('{'));
      text += plain;
      pattern.remove_prefix(plain.size());
      const std::string_view named = placeholder_at(pattern);
      const std::string_view piece = named.empty() ? pattern.substr(0, 1) : named;
      text += named.empty() ? std::string(piece) : value_of(piece);
      pattern.remove_prefix(piece.size());
    }
    return text;
  }

  std::string stem() const {
    const std::string_view name = name_part(input_.path.native());
    const size_t dot = name.rfind('.');
    return std::string(dot == 0 ? name : name.substr(0, dot));
  }

  /// What the maps of one texture set have in common: "wall" of "wall_normal".
  std::string base() const {
    const std::string whole = stem();
    const size_t suffix = whole.rfind('_');
    return suffix == 0 ? whole : whole.substr(0, suffix);
  }

  std::string value_of(std::string_view placeholder) const {
    if (placeholder == "{dir}") return input_.dir.empty() ? "." : input_.dir;
    if (placeholder == "{stem}") return stem();
    if (placeholder == "{base}") return base();
    if (placeholder == "{ext}") return extension_of(input_.path);
    if (placeholder == "{tool}") return std::string(request_.recipe->name);
    refuse_unknown("placeholder", placeholder,
                   std::array<std::string, 5>{"{dir}", "{stem}", "{base}", "{ext}", "{tool}"});
  }

  const Request& request_;
  const Input& input_;
};

std::string output_extension(const Request& request) {
  const Recipe& recipe = *request.recipe;
  const OptionValues& options = request.options;
  if (recipe.output_extensions.empty()) return "";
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
  if (names_a_file(recipe, request.output) || recipe.output == Recipe::Output::tree) {
    return request.output;
  }
  const bool is_folder = recipe.output == Recipe::Output::folder;
  if (is_folder && follows_input(request.output)) return request.output;
  return fmt::format("{}/{}{}", request.output.empty() ? "." : request.output,
                     mentions(request.output, "{dir}") ? "" : "{dir}/",
                     is_folder ? "{stem}" : "{stem}." + extension);
}

/// `like` has what all jobs of the request have in common.
Job make_job(const Request& request, const Job& like, std::string_view output,
             std::span<const Input> inputs, const FileSource& source) {
  const Recipe& recipe = *request.recipe;
  const Input stand_in{.path = inputs.empty() ? recipe.name : ""};
  const Input& first = inputs.empty() ? stand_in : inputs.front();
  const Placeholders placeholders(request, first);
  Job job{.tool = like.tool, .name = first.name, .extension = like.extension};
  for (const Input& input : inputs) {
    job.inputs.push_back(input.path);
    if (input.chained) job.needs.push_back({input.path});
  }
  const auto fill = [&](const OptionSpec& option, const std::string& pattern) {
    if (option.kind == OptionKind::output_path) return placeholders.to_write(pattern);
    Path path = placeholders.to_read(pattern, source);
    if (pattern.starts_with(chained_prefix)) job.needs.push_back({path});
    return path;
  };
  if (!like.options.given().empty())
    job.options = like.options.with_paths(options_of(recipe), fill);
  const bool has_output = !output.empty() || !request.write_base.empty();
  if (recipe.output != Recipe::Output::none && has_output)
    job.output = placeholders.to_write(output);
  if (recipe.check != nullptr) recipe.check(job);
  if (recipe.expand == nullptr) complete_job(recipe, job);
  return job;
}

}  // namespace

Input input_named(Path path, const Path& name, bool chained) {
  // An input outside the project must not send its output outside the output folder.
  Path dir;
  for (const Path& part : name.lexically_normal().parent_path().relative_path()) {
    if (part != "..") dir /= part;
  }
  return {std::move(path), dir, name, chained};
}

bool has_placeholder(std::string_view pattern) {
  for (size_t at = pattern.find('{'); at < pattern.size(); at = pattern.find('{', at + 1)) {
    if (!placeholder_at(pattern.substr(at)).empty()) return true;
  }
  return false;
}

bool names_a_file(const Recipe& recipe, std::string_view output) {
  return recipe.output == Recipe::Output::file &&
         std::ranges::count(recipe.output_extensions, extension_of(output)) > 0;
}

std::vector<Job> jobs_for(const Request& request, std::span<const Input> inputs,
                          const FileSource& source) {
  const Recipe& recipe = *request.recipe;
  if (recipe.inputs == Recipe::Inputs::none && !inputs.empty()) {
    refuse("it takes no input, but was given '{}'", inputs[0].name);
  }
  Job like{.tool = std::string(recipe.name),
           .extension = output_extension(request),
           .options = request.options};
  // So that an expansion can tell whether the kind of file is left to it.
  if (recipe.expand != nullptr && names_a_file(recipe, request.output)) {
    like.options.set(to_option, like.extension);
  }
  const std::string output = output_pattern(request, like.extension);
  const bool is_one_job = recipe.inputs == Recipe::Inputs::joinable
                              ? request.options.get(join_option)
                              : recipe.inputs != Recipe::Inputs::each;
  std::vector<Job> jobs;
  jobs.reserve(is_one_job ? 1 : inputs.size());
  for (size_t i = 0; i < (is_one_job ? 1 : inputs.size()); ++i) {
    jobs.push_back(
        make_job(request, like, output, is_one_job ? inputs : inputs.subspan(i, 1), source));
  }
  if (recipe.expand == nullptr) return jobs;
  std::vector<Job> expansion;
  expansion.push_back(expansion_of(std::move(jobs)));
  return expansion;
}

void require_own_outputs(const Request& request, size_t jobs) {
  if (names_a_file(*request.recipe, request.output) && !follows_input(request.output)) {
    refuse("the output '{}' is one file, but there are {} inputs; name a folder, or use {{stem}}",
           request.output, jobs);
  }
  for (const OptionSpec* option : options_of(*request.recipe)) {
    if (option->kind == OptionKind::output_path && request.options.has(*option) &&
        !option->is_common && !follows_input(request.options.text(*option))) {
      refuse("--{} needs {{stem}} in its name, since there are {} jobs", option->name, jobs);
    }
  }
}

Path fill_output(const Request& request, const Input& input, std::string_view pattern) {
  return Placeholders(request, input).to_write(pattern);
}

}  // namespace kiln
