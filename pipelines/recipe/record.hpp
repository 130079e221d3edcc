#pragma once

#include "kiln/pipelines/recipe/option_values.hpp"

// An option with fields: "key=value,key=value" on a command line, and an object in a manifest. A
// comma that no key follows is part of the value, and so is a doubled one.
namespace kiln {

/// Each field that the text names, with the text of its value.
std::vector<std::pair<const OptionSpec*, std::string>> split_record(std::string_view text,
                                                                    const OptionList& fields);
OptionValue parse_record(std::string_view text, const OptionList& fields);

/// A repeatable record. `make` may refuse a combination of fields.
template <class T>
Option<T> records_option(std::string_view name, const OptionList& fields, std::string_view help,
                         T (*make)(const OptionValues&)) {
  return {{.kind = OptionKind::record,
           .name = std::string(name),
           .value_name = "KEY=VALUE,...",
           .help = std::string(help),
           .fields = fields,
           .repeatable = true},
          [=](std::string_view text) { return parse_record(text, fields); },
          [=](const OptionValue& value) { return make(OptionValues(value)); }};
}

}  // namespace kiln
