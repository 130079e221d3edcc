#include "kiln/pipelines/recipe/option_json.hpp"

#include "kiln/core/error.hpp"
#include "kiln/pipelines/recipe/record.hpp"

namespace kiln {
namespace {

/// Of a value that is no list, or of one item.
std::string text_of(const OptionSpec& option, const Json& given) {
  if (option.kind == OptionKind::toggle) return given.boolean() ? "true" : "false";
  if (option.kind == OptionKind::integer || option.kind == OptionKind::number ||
      (option.kind == OptionKind::text && given.is_number())) {
    return fmt::format("{}", given.number());
  }
  return option.names_a_file() || option.is_path_like ? portable_path(given) : given.string();
}

OptionValue record_from(const OptionList& fields, const Json& given) {
  OptionValues values;
  if (!given.is_string()) {
    apply_options(fields, given, values);
    return values.given();
  }
  for (const auto& field : split_record(given.string(), fields)) {
    const OptionSpec& spec = *field.first;
    const bool is_path = spec.names_a_file() || spec.is_path_like;
    concerning(spec.name,
               [&] { values.parse(spec, is_path ? portable_path(field.second) : field.second); });
  }
  return values.given();
}

OptionValue value_from(const OptionSpec& option, const Json& given) {
  OptionValue value = Json::Array();
  if (option.kind == OptionKind::record) {
    value = record_from(option.fields, given);
  } else if (option.separator != 0 && given.is_array()) {
    for (const Json& item : given.array()) value.push_back(option.parse(text_of(option, item)));
  } else {
    return parse_value(option, text_of(option, given));
  }
  option.check(value);
  return value;
}

/// A list of texts is one text, unless an item holds the separator.
Json spell(const OptionSpec& option, const OptionValue& value) {
  if (option.kind == OptionKind::record) return spell_options(option.fields, OptionValues(value));
  if (option.separator == 0) return value;
  std::string text;
  for (const Json& item : value.array()) {
    if (!item.is_string() || item.string().find(option.separator) != std::string::npos)
      return value;
    text += item.string() + option.separator;
  }
  return text.substr(0, text.size() - 1);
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
        values.set(option, value_from(option, item));
      }
    });
  }
}

Json spell_options(const OptionList& options, const OptionValues& values) {
  Json spelt = Json::Object();
  for (const auto& member : values.given()) {
    const OptionSpec& option = find_option(options, member.first);
    for (const OptionValue& value : values.values(option)) {
      if (option.repeatable) {
        spelt[option.name].push_back(spell(option, value));
      } else {
        spelt[option.name] = spell(option, value);
      }
    }
  }
  return spelt;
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
