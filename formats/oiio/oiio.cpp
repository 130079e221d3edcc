#include "kiln/formats/oiio/oiio.hpp"

#include "kiln/formats/load_module.hpp"

namespace kiln {

const OiioCodec& oiio() {
  static const void* const codec = load_module("oiio", "kiln_oiio_codec", "OpenImageIO");
  return *static_cast<const OiioCodec*>(codec);
}

}  // namespace kiln
