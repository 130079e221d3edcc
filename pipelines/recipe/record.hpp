#pragma once

#include "kiln/pipelines/recipe/option.hpp"

// An option with fields: "key=value,key=value" on a command line, and an object in a manifest. A
// comma that no key follows is part of the value, and so is a doubled one.
namespace kiln {

OptionValues parse_record(std::string_view text, const OptionList& fields);
std::string record_text(const OptionValues& values, const OptionList& fields);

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
          [=](std::string_view text) { return make(parse_record(text, fields)); }};
}

}  // namespace kiln
