#include <fmt/ranges.h>

#include "kiln/tools/cli/shared_options.hpp"
#include "kiln/tools/manuals/manuals.hpp"

namespace kiln::manuals {
namespace {

/// One spelling of an option, and what may follow it.
struct Flag {
  enum class Takes { nothing, choice, file, text };

  std::string name;  ///< With its dashes.
  std::string help;
  Takes takes = Takes::nothing;
  std::string choices;  ///< Separated by spaces.
};

Flag::Takes what_follows(const OptionSpec& option, bool has_choices) {
  if (option.kind == OptionKind::toggle) return Flag::Takes::nothing;
  if (has_choices) return Flag::Takes::choice;
  const bool is_path = option.kind == OptionKind::input_path ||
                       option.kind == OptionKind::output_path || option.value_name == "DIR";
  return is_path ? Flag::Takes::file : Flag::Takes::text;
}

std::vector<Flag> flags_of(const Usage& tool) {
  std::vector<Flag> flags;
  for (const OptionList* options : {&tool.options, &shared::options()}) {
    for (const OptionSpec* option : *options) {
      const std::vector<std::string> values = values_of(*option, tool);
      const auto add = [&](std::string name, std::string help) {
        flags.push_back({std::move(name), std::move(help), what_follows(*option, !values.empty()),
                         fmt::to_string(fmt::join(values, " "))});
      };
      add("--" + option->name, option->help);
      if (option->letter != 0) add({'-', option->letter}, option->help);
      if (option->kind == OptionKind::toggle && option->fallback == "true") {
        add("--no-" + option->name, "The opposite of --" + option->name + ".");
      }
    }
  }
  return flags;
}

/// With a backslash before each of the `special` characters.
std::string escaped(std::string_view text, std::string_view special) {
  std::string result;
  for (const char letter : text) {
    if (special.find(letter) != std::string_view::npos) result += '\\';
    result += letter;
  }
  return result;
}

/// One word for bash and zsh. Fish differs only in that a backtick needs no escape.
std::string as_word(std::string_view text, std::string_view special = "\\\"$`") {
  return '"' + escaped(text, special) + '"';
}

std::string names_of(std::span<const Usage> tools, std::string_view prefix) {
  std::string names;
  for (const Usage& tool : tools) names += fmt::format(" {}{}", prefix, tool.name);
  return names;
}

std::string bash_cases(const Usage& tool) {
  std::string cases;
  std::vector<std::string> names;
  for (const Flag& flag : flags_of(tool)) {
    names.push_back(flag.name);
    if (flag.takes == Flag::Takes::nothing) continue;
    const std::string action =
        flag.takes == Flag::Takes::file ? "return" : fmt::format("words={}", as_word(flag.choices));
    cases += fmt::format("    {}:{}) {} ;;\n", tool.name, flag.name, action);
  }
  return cases + fmt::format("    {}:*) [[ $word == -* ]] || return 0; words=\"{}\" ;;\n",
                             tool.name, fmt::join(names, " "));
}

std::string zsh_spec(const Flag& flag) {
  const bool joins_value = flag.takes != Flag::Takes::nothing && flag.name.starts_with("--");
  std::string spec =
      fmt::format("*{}{}[{}]", flag.name, joins_value ? "=" : "", escaped(flag.help, "\\[]:"));
  if (flag.takes == Flag::Takes::choice) spec += fmt::format(":value:({})", flag.choices);
  if (flag.takes == Flag::Takes::file) spec += ":file:_files";
  if (flag.takes == Flag::Takes::text) spec += ":value: ";
  return as_word(spec);
}

}  // namespace

std::string bash_completion(std::span<const Usage> tools) {
  std::string cases;
  for (const Usage& tool : tools) cases += bash_cases(tool);
  return fmt::format(R"sh(# Where this returns early, bash completes file names.
_kiln() {{
  local tool=${{1##*/}} word=$2 flag=$3 words
  # Bash splits --flag=value into three words.
  [[ $flag == = ]] && flag=${{COMP_WORDS[COMP_CWORD - 2]}}
  [[ $tool == kiln ]] && ((COMP_CWORD > 1)) && tool=${{COMP_WORDS[1]}}
  case ${{tool#kiln-}}:$flag in
    kiln:* | help:help) words="--help --version{}" ;;
{}    *) return ;;
  esac
  compopt +o default 2>/dev/null
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -o default -F _kiln kiln{}
)sh",
                     names_of(tools, ""), cases, names_of(tools, "kiln-"));
}

std::string zsh_completion(std::span<const Usage> tools) {
  std::string summaries, cases;
  for (const Usage& tool : tools) {
    summaries += fmt::format("  {}\n", as_word(fmt::format("{}:{}", tool.name, tool.summary)));
    cases += fmt::format("  {}) _arguments -S '*:input:_files'", tool.name);
    for (const Flag& flag : flags_of(tool)) cases += " \\\n    " + zsh_spec(flag);
    cases += " ;;\n";
  }
  return fmt::format(R"sh(#compdef kiln{}
local tool=${{service#kiln-}}
local -a tools=(
{})
if [[ $tool == kiln ]]; then
  ((CURRENT > 2)) || {{ _describe tool tools; return }}
  shift words
  ((CURRENT--))
  tool=$words[1]
fi
case $tool in
{}esac
)sh",
                     names_of(tools, "kiln-"), summaries, cases);
}

std::string fish_completion(std::span<const Usage> tools) {
  constexpr std::string_view special = "\\\"$";
  std::string text = R"sh(function __kiln_tool_is
    set -l words (commandline -opc)
    test "$words[2]" = "$argv[1]"
end
)sh";
  for (const Usage& tool : tools) {
    text += fmt::format("complete -c kiln -n __kiln_tool_is -f -a {} -d {}\n", tool.name,
                        as_word(tool.summary, special));
    for (const Flag& flag : flags_of(tool)) {
      const bool is_long = flag.name.starts_with("--");
      text += fmt::format("complete -c kiln -n '__kiln_tool_is {}' -{} {} -d {}", tool.name,
                          is_long ? 'l' : 's', flag.name.substr(is_long ? 2 : 1),
                          as_word(flag.help, special));
      if (flag.takes != Flag::Takes::nothing)
        text += flag.takes == Flag::Takes::file ? " -r" : " -x";
      if (flag.takes == Flag::Takes::choice) text += fmt::format(" -a '{}'", flag.choices);
      text += '\n';
    }
  }
  return text;
}

}  // namespace kiln::manuals
