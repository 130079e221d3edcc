#include "kiln/formats/files/spelling.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "kiln/core/bytes.hpp"
#include "kiln/core/text.hpp"

namespace kiln {

std::string plain_spelling(std::string_view name) {
  if (std::ranges::all_of(name, [](uint8_t byte) { return byte < 0x80; })) return fold_case(name);
  uint8_t* joined = nullptr;
  const auto size =
      utf8proc_map(bytes_of(name).data(), std::ssize(name), &joined, UTF8PROC_COMPOSE);
  const std::unique_ptr<uint8_t, void (*)(void*)> owner(joined, std::free);
  const bool is_utf8 = size >= 0;
  return fold_case(is_utf8 ? text_of({joined, static_cast<size_t>(size)}) : name);
}

}  // namespace kiln
