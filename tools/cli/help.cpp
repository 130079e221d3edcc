#include "kiln/tools/cli/help.hpp"

#include <fmt/format.h>

#include "kiln/core/text.hpp"

namespace kiln {
namespace {

constexpr size_t line_width = 100;
constexpr size_t text_column = 32;

/// `term`, and `text` wrapped in a column beside it.
std::string entry(std::string_view term, std::string_view text) {
  std::string lines = fmt::format("  {}", term);
  size_t column = lines.size();
  const auto start_line = [&] {
    lines += '\n';
    column = 0;
  };
  if (column + 2 > text_column) start_line();
  for (const std::string_view word : split(text, ' ')) {
    if (column + 1 + word.size() > line_width) start_line();
    const size_t spaces = column < text_column ? text_column - column : 1;
    lines.append(spaces, ' ').append(word);
    column += spaces + word.size();
  }
  return lines + '\n';
}

std::string describe_option(const OptionSpec& option, const Usage& usage, bool is_field = false) {
  const bool toggle = option.kind == OptionKind::toggle;
  std::string term = option.letter != 0 ? fmt::format("-{}, ", option.letter) : "";
  term += fmt::format("--{}{}", toggle && option.fallback == "true" ? "[no-]" : "", option.name);
  if (!toggle) term += fmt::format(" {}", option.value_name);

  if (is_field) term = fmt::format("    {}={}", option.name, toggle ? "true" : option.value_name);

  std::string text = option.help;
  std::vector<std::string> choices = option.choices;
  std::string fallback = toggle ? "" : option.fallback;
  if (option.name == "to" && !is_field) {
    choices.assign(usage.output_extensions.begin(), usage.output_extensions.end());
    fallback = choices.front();
  }
  const bool lists_choices = option.value_name.find('|') != std::string::npos;
  if (!choices.empty() && !lists_choices && option.kind != OptionKind::output_path) {
    text += fmt::format(" One of {}.", list_in_words(choices));
  }
  if (option.range) text += fmt::format(" From {}.", in_words(*option.range));
  if (!fallback.empty()) text += fmt::format(" Default: {}.", fallback);
  if (option.repeatable) text += " May be repeated.";
  std::string lines = entry(term, text);
  for (const OptionSpec* field : option.fields) lines += describe_option(*field, usage, true);
  return lines;
}

}  // namespace

std::string describe_tool(const Usage& usage, const OptionList& shared_options) {
  std::string text = fmt::format("{}.\n\nUsage: kiln-{} {}\n\nOptions:\n", usage.summary,
                                 usage.name, usage.arguments);
  for (const OptionSpec* option : usage.options) text += describe_option(*option, usage);
  text += "\nFor every tool:\n";
  for (const OptionSpec* option : shared_options) text += describe_option(*option, usage);
  text += "\nThe names of outputs may hold the input's {dir}, {stem}, {base} and {ext}.\n";
  text += "\nExamples:\n";
  for (const std::string_view example : usage.examples) {
    text += fmt::format("  kiln-{} {}\n", usage.name, example);
  }
  return text;
}

std::string describe_tools(std::span<const Usage> tools) {
  std::string text =
      "Kiln bakes sources into runtime-ready game data.\n\nUsage: kiln TOOL ...\n\nTools:\n";
  for (const Usage& tool : tools) text += fmt::format("  {:10}{}\n", tool.name, tool.summary);
  return text + "\n'kiln TOOL --help' has each tool's options and examples.\n";
}

}  // namespace kiln
