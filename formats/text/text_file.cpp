#include "kiln/formats/text/text_file.hpp"

#include <optional>

#include "kiln/core/error.hpp"
#include "kiln/formats/bytes/byte_reader.hpp"
#include "kiln/formats/text/encodings.hpp"

namespace kiln {
namespace {

/// Null for any other encoding.
const char* kind_of_utf16(ByteView bytes) {
  // Without a BOM, UTF-16 shows in the zero byte of a first ASCII character.
  const bool wide = bytes.size() >= 2;
  if (has_magic(bytes, "\xFF\xFE") || (wide && bytes[1] == 0)) return "UTF-16LE";
  if (has_magic(bytes, "\xFE\xFF") || (wide && bytes[0] == 0)) return "UTF-16BE";
  return nullptr;
}

std::optional<std::string> in_utf8(ByteView bytes) {
  if (const char* encoding = kind_of_utf16(bytes)) return to_utf8(bytes, encoding);
  std::optional<std::string> text = to_utf8(bytes, "UTF-8");
  return text ? text : to_utf8(bytes, "WINDOWS-1252");
}

}  // namespace

bool is_utf16(ByteView bytes) { return kind_of_utf16(bytes) != nullptr; }

std::string decode_text(ByteView bytes) {
  const std::optional<std::string> utf8 = in_utf8(bytes);
  if (!utf8) fail(ErrorKind::invalid, "this is no text in UTF-8, UTF-16 or Windows-1252");
  std::string text;
  for (size_t at = utf8->starts_with("\xEF\xBB\xBF") ? 3 : 0; at < utf8->size(); ++at) {
    const size_t end = std::min(utf8->find('\r', at), utf8->size());
    text.append(*utf8, at, end - at);
    at = end;
    if (at < utf8->size() && (*utf8)[at + 1] != '\n') text += '\n';
  }
  return text;
}

}  // namespace kiln
