#include "kiln/tools/cli/arguments.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <algorithm>

#include "kiln/core/error.hpp"
#include "kiln/core/text.hpp"

namespace kiln {
namespace {

void declare(const OptionSpec& option, CLI::App& app, OptionValues& values) {
  std::string flags = fmt::format("--{}", option.name);
  if (option.letter != 0) flags += fmt::format(",-{}", option.letter);
  if (option.kind == OptionKind::toggle) {
    app.add_flag_function(fmt::format("{},!--no-{}", flags, option.name),
                          [&](int64_t count) { values.set(option, count > 0); })
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
    return;
  }
  const auto take = [&](const CLI::results_t& texts) {
    for (const std::string& text : texts) {
      concerning(fmt::format("--{}", option.name), [&] { values.parse(option, text); });
    }
    return true;
  };
  app.add_option(flags, take)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

[[noreturn]] void refuse_flag(const std::string& word, const OptionList& known) {
  std::vector<std::string> flags;
  for (const OptionSpec* option : known) {
    flags.push_back(fmt::format("--{}", option->name));
    if (option->kind == OptionKind::toggle) flags.push_back(fmt::format("--no-{}", option->name));
  }
  refuse_unknown("option", word.substr(0, word.find('=')), flags);
}

}  // namespace

Arguments parse_arguments(std::vector<std::string> words, const OptionList& known) {
  const auto dashes = std::ranges::find(words, "--");
  const std::vector<std::string> after_dashes(dashes + (dashes == words.end() ? 0 : 1),
                                              words.end());
  words.erase(dashes, words.end());
  std::ranges::reverse(words);  // CLI11 takes them from the back.

  Arguments arguments;
  CLI::App app;
  app.set_help_flag();
  // Inputs come back as extras, since CLI11 would read a name in brackets as a list.
  app.allow_extras();
  for (const OptionSpec* option : known) declare(*option, app, arguments.options);
  try {
    app.parse(words);
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  arguments.positional = app.remaining();
  for (const std::string& word : arguments.positional) {
    if (word.starts_with('-')) refuse_flag(word, known);
  }
  arguments.positional.insert(arguments.positional.end(), after_dashes.begin(), after_dashes.end());
  return arguments;
}

}  // namespace kiln
