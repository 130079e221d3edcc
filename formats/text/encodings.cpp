#include "kiln/formats/text/encodings.hpp"

#include <iconv.h>

#include <algorithm>
#include <memory>

namespace kiln {

std::optional<std::string> to_utf8(ByteView bytes, const char* encoding) {
  iconv_t opened = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<intptr_t>(opened) == -1) return std::nullopt;
  const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, iconv_close);
  std::string input(text_of(bytes));
  std::string output(3 * input.size(), '\0');
  char* from = input.data();
  char* to = output.data();
  size_t from_left = input.size();
  size_t to_left = output.size();
  if (iconv(converter.get(), &from, &from_left, &to, &to_left) == static_cast<size_t>(-1)) {
    return std::nullopt;
  }
  output.resize(output.size() - to_left);
  return output;
}

std::string decode_name(std::string_view stored, bool from_dos) {
  const ByteView bytes = bytes_of(stored);
  if (std::ranges::all_of(bytes, [](uint8_t byte) { return byte < 0x80; })) {
    return std::string(stored);
  }
  for (const char* encoding : {"UTF-8", from_dos ? "CP437" : "WINDOWS-1252", "CP437"}) {
    if (std::optional<std::string> name = to_utf8(bytes, encoding)) return *std::move(name);
  }
  return std::string(stored);  // Only where the C library was installed without its code pages.
}

}  // namespace kiln
