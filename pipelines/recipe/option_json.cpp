#include "kiln/pipelines/recipe/option_json.hpp"

#include "kiln/core/error.hpp"
#include "kiln/pipelines/recipe/record.hpp"

namespace kiln {
namespace {

/// The value as it would be typed on a command line.
std::string option_text(const OptionSpec& option, const Json& value) {
  if (option.kind == OptionKind::toggle) return value.boolean() ? "true" : "false";
  if (option.kind == OptionKind::integer || option.kind == OptionKind::number ||
      (option.kind == OptionKind::text && value.is_number())) {
    return fmt::format("{}", value.number());
  }
  if (option.kind == OptionKind::record && !value.is_string()) {
    OptionValues fields;
    apply_options(option.fields, value, fields);
    return record_text(fields, option.fields);
  }
  return portable_path(value);  // Rules and records hold paths too.
}

}  // namespace

void apply_options(const OptionList& options, const Json& given, OptionValues& values) {
  for (const auto& member : given.object()) {
    const OptionSpec& option = find_option(options, member.first);
    const Json& value = member.second;
    values.unset(option);
    if (value.is_null()) continue;
    concerning(option.name, [&] {
      for (const Json& item : option.repeatable ? value.items() : Json::Array{value}) {
        values.set(option, option_text(option, item));
      }
    });
  }
}

std::string portable_path(const Json& value) {
  constexpr std::string_view escapes = "\b\f\n\r\t";
  std::string path;
  for (const char letter : value.string()) {
    if (letter == '\0') refuse("a path cannot hold a NUL");
    // In "maps\tiles", JSON has already made a tab of the backslash and the t.
    if (const size_t escape = escapes.find(letter); escape != std::string_view::npos) {
      path.append("/").push_back("bfnrt"[escape]);
    } else {
      path += letter == '\\' ? '/' : letter;
    }
  }
  return path;
}

}  // namespace kiln
