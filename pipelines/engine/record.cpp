#include "kiln/pipelines/engine/record.hpp"

#include "kiln/core/error.hpp"

namespace kiln {
namespace {

/// The length of the key that `text` starts with, if an equals sign follows it; else 0.
size_t key_length(std::string_view text) {
  const size_t end =
      text.find_first_not_of(" abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_");
  return end != std::string_view::npos && text[end] == '=' ? end : 0;
}

/// Takes the value that `text` starts with, and the comma that ends it.
std::string take_value(std::string_view& text) {
  std::string value;
  while (!text.empty()) {
    const char letter = text[0];
    const bool doubled = text.starts_with(",,");
    text.remove_prefix(doubled ? 2 : 1);
    if (letter == ',' && !doubled && (text.empty() || key_length(text) > 0)) break;
    value += letter;
  }
  return value;
}

}  // namespace

OptionValues parse_record(std::string_view text, const OptionList& fields) {
  OptionValues values;
  while (!text.empty()) {
    const size_t length = key_length(text);
    if (length == 0) refuse("expected KEY=VALUE, but found '{}'", text);
    std::string key(text.substr(0, length));
    std::erase(key, ' ');
    const OptionSpec& field = find_option(fields, key);
    text.remove_prefix(length + 1);
    concerning(field.name, [&] { values.set(field, take_value(text)); });
  }
  return values;
}

std::string record_text(const OptionValues& values, const OptionList& fields) {
  std::string text;
  for (const OptionSpec* field : fields) {
    if (!values.has(*field)) continue;
    text.append(text.empty() ? "" : ",").append(field->name).append("=");
    for (const char letter : values.text(*field)) text.append(letter == ',' ? 2 : 1, letter);
  }
  return text;
}

}  // namespace kiln
