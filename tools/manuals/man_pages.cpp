#include <fmt/format.h>

#include "kiln/core/text.hpp"
#include "kiln/kiln.hpp"
#include "kiln/tools/cli/shared_options.hpp"
#include "kiln/tools/manuals/manuals.hpp"

namespace kiln::manuals {
namespace {

/// So that roff prints it as it is, and what is copied from the page can be typed.
std::string roff(std::string_view text) {
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  for (const char letter : text) {
    switch (letter) {
      case '\\': escaped += "\\e"; break;
      case '-': escaped += "\\-"; break;
      case '\'': escaped += "\\(aq"; break;
      case '~': escaped += "\\(ti"; break;
      default: escaped += letter;
    }
  }
  return escaped;
}

std::string head(std::string_view command, std::string_view summary, std::string_view arguments) {
  // Flags and lists of values must not be hyphenated.
  return fmt::format(
      ".TH {0} 1 \"\" \"Kiln {1}\" \"Kiln Manual\"\n.nh\n.ad l\n"
      ".SH NAME\n{0} \\- {2}\n.SH SYNOPSIS\n.B {0}\n{3}\n",
      roff(command), version(), roff(summary), roff(arguments));
}

std::string term_of(const OptionSpec& option) {
  std::string flags = option.letter != 0 ? fmt::format("-{}, --", option.letter) : "--";
  flags += option.name;
  if (option.kind != OptionKind::toggle) {
    return fmt::format("\\fB{}\\fR \\fI{}\\fR", roff(flags), roff(option.value_name));
  }
  if (option.fallback == "true") flags += ", --no-" + option.name;
  return fmt::format("\\fB{}\\fR", roff(flags));
}

/// The option's help, and then a line for each thing that its table says.
std::string paragraph(std::string_view term, const OptionSpec& option, const Usage& tool) {
  std::string text = fmt::format(".TP\n{}\n{}\n", term, roff(option.help));
  const auto add = [&](std::string_view label, std::string_view fact) {
    if (!fact.empty()) text += fmt::format(".br\n{}: {}.\n", label, roff(fact));
  };
  if (option.repeatable) text += "May be repeated.\n";
  const std::vector<std::string> values = values_of(option, tool);
  if (option.value_name.find('|') == std::string::npos) {
    add("Values", values.empty() && option.range ? in_words(*option.range) : list_in_words(values));
  }
  if (option.kind != OptionKind::toggle) {
    add("Default", picks_extension(option) ? values.front() : option.fallback);
  }
  return text;
}

std::string describe(const OptionList& options, const Usage& tool) {
  std::string text;
  for (const OptionSpec* option : options) {
    text += paragraph(term_of(*option), *option, tool);
    if (option->fields.empty()) continue;
    text += ".RS\n";
    for (const OptionSpec* field : option->fields) {
      const std::string value = field->kind == OptionKind::toggle ? "true" : field->value_name;
      text +=
          paragraph(fmt::format("\\fB{}=\\fI{}\\fR", roff(field->name), roff(value)), *field, tool);
    }
    text += ".RE\n";
  }
  return text;
}

}  // namespace

std::string man_page(std::span<const Usage> tools) {
  std::string text = head("kiln", "Bake sources into runtime-ready game data", "TOOL ...");
  text += ".SH TOOLS\n\\fBkiln\\fR \\fITOOL\\fR is the same as \\fBkiln\\-\\fITOOL\\fR.\n";
  for (const Usage& tool : tools) {
    text += fmt::format(".TP\n.BR kiln\\-{} (1)\n{}.\n", tool.name, roff(tool.summary));
  }
  text += ".SH OPTIONS\nEvery tool takes these.\n" + describe(shared::options(), {});
  return text + R"(.SH "EXIT STATUS"
.TP
0
All is done, perhaps with warnings.
.TP
1
A job failed, or \fB\-\-check\fR found an output out of date.
.TP
2
The command line or the manifest is wrong, and nothing was done.
.SH "SEE ALSO"
The whole manual is in \fIshare/doc/kiln\fR, and a project to try in \fIshare/kiln/demo\fR,
under the prefix that Kiln is installed in.
)";
}

std::string man_page(const Usage& tool) {
  std::string text = head(fmt::format("kiln-{}", tool.name), tool.summary, tool.arguments);
  text += ".SH OPTIONS\n" + describe(tool.options, tool);
  text += ".PP\nThe options that every tool takes are in\n.BR kiln (1).\n.SH EXAMPLES\n.nf\n";
  for (const std::string_view example : tool.examples) {
    text += roff(fmt::format("kiln-{} {}\n", tool.name, example));
  }
  return text + ".fi\n.SH \"SEE ALSO\"\n.BR kiln (1)\n";
}

}  // namespace kiln::manuals
