#include <charconv>

#include "kiln/formats/models/gltf/source.hpp"
#include "kiln/formats/text/base64.hpp"

namespace kiln::importing {

std::string decode_percents(std::string_view uri) {
  std::string text;
  for (size_t i = 0; i < uri.size(); ++i) {
    uint8_t code = 0;
    const char* digits = uri.data() + i + 1;
    const bool is_escape = uri[i] == '%' && i + 2 < uri.size() &&
                           std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2;
    text += is_escape ? static_cast<char>(code) : uri[i];
    if (is_escape) i += 2;
  }
  return text;
}

std::optional<SideFile> read_uri(std::string_view uri, const Import& import) {
  if (uri.starts_with("data:")) return SideFile{decode_base64(uri.substr(uri.find(',') + 1))};
  return import.side_file(decode_percents(uri));
}

}  // namespace kiln::importing
