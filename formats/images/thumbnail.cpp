#include "kiln/formats/images/thumbnail.hpp"

#include <webp/encode.h>

#include <memory>

#include "kiln/core/error.hpp"

namespace kiln {

Bytes encode_thumbnail(const Image& picture) {
  constexpr float quality = 65;
  uint8_t* file = nullptr;
  const size_t size = WebPEncodeRGB(picture.bytes().data(), picture.width(), picture.height(),
                                    3 * picture.width(), quality, &file);
  const std::unique_ptr<uint8_t, void (*)(void*)> owner(file, WebPFree);
  if (size == 0) fail(ErrorKind::internal, "libwebp could not encode a thumbnail");
  return {file, file + size};
}

}  // namespace kiln
