#include "kiln/pipelines/recipe/record.hpp"

#include <algorithm>

#include "kiln/core/error.hpp"

namespace kiln {
namespace {

/// The key that `text` starts with: any word before an equals sign, or a field's name on its own.
std::string_view key_at(std::string_view text, const OptionList& fields) {
  const std::string_view word = text.substr(
      0, text.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_"));
  const std::string_view rest = text.substr(word.size());
  const bool alone = (rest.empty() || rest.starts_with(',')) &&
                     std::ranges::count(fields, word, &OptionSpec::name) > 0;
  return alone || rest.starts_with('=') ? word : "";
}

std::string_view without_spaces(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(' '), text.size()));
}

/// Takes the value that `text` starts with, and the comma that ends it.
std::string take_value(std::string_view& text, const OptionList& fields) {
  std::string value;
  while (!text.empty()) {
    const char letter = text[0];
    const bool doubled = text.starts_with(",,");
    text.remove_prefix(doubled ? 2 : 1);
    if (letter == ',' && !doubled &&
        (text.empty() || !key_at(without_spaces(text), fields).empty()))
      break;
    value += letter;
  }
  return value;
}

}  // namespace

std::vector<std::pair<const OptionSpec*, std::string>> split_record(std::string_view text,
                                                                    const OptionList& fields) {
  std::vector<std::pair<const OptionSpec*, std::string>> given;
  for (text = without_spaces(text); !text.empty(); text = without_spaces(text)) {
    const std::string_view key = key_at(text, fields);
    if (key.empty()) refuse("expected KEY=VALUE, but found '{}'", text);
    const OptionSpec& field = find_option(fields, key);
    const bool has_value = text.substr(key.size()).starts_with('=');
    text.remove_prefix(std::min(key.size() + 1, text.size()));
    if (!has_value && field.kind != OptionKind::toggle)
      refuse("{0} needs a value: {0}={1}", key, field.value_name);
    given.emplace_back(&field, has_value ? take_value(text, fields) : "true");
  }
  return given;
}

OptionValue parse_record(std::string_view text, const OptionList& fields) {
  OptionValues values;
  for (const auto& field : split_record(text, fields)) {
    concerning(field.first->name, [&] { values.parse(*field.first, field.second); });
  }
  return values.given();
}

}  // namespace kiln
