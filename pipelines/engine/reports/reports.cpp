#include "kiln/pipelines/engine/reports/reports.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace kiln {
namespace {

/// The bytes of the first character, or 0 if it is not one that XML allows and people can see.
size_t printable_length(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text.front());
  if (lead < 0x80) return lead >= ' ' && lead != 0x7F ? 1 : 0;
  const size_t length = std::countl_one(lead);
  if (length < 2 || length > std::min<size_t>(4, text.size())) return 0;
  uint32_t code = lead & (0x7F >> length);
  for (const char letter : text.substr(1, length - 1)) {
    if ((letter & 0xC0) != 0x80) return 0;
    code = code << 6 | (letter & 0x3F);
  }
  constexpr std::array<uint32_t, 3> least{0xA0, 0x800, 0x10000};
  const bool is_reserved = (code >= 0xD800 && code <= 0xDFFF) || code == 0xFFFE || code == 0xFFFF;
  return code >= least[length - 2] && code <= 0x10FFFF && !is_reserved ? length : 0;
}

}  // namespace

std::string escape_markup(std::string_view text) {
  constexpr std::string_view special = "&<>\"'";
  constexpr std::array entities{"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
  std::string escaped;
  while (!text.empty()) {
    const size_t length = printable_length(text);
    if (const size_t entity = special.find(text.front()); entity != std::string_view::npos) {
      escaped += entities[entity];
    } else if (length == 0) {
      escaped += fmt::format("\\x{:02X}", static_cast<uint8_t>(text.front()));
    } else {
      escaped += text.substr(0, length);
    }
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return escaped;
}

}  // namespace kiln
