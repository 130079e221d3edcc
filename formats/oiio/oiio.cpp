#include "kiln/formats/oiio/oiio.hpp"

#include <dlfcn.h>

#include "kiln/core/error.hpp"
#include "kiln/formats/files/path.hpp"

namespace kiln {
namespace {

const OiioCodec& load_module() {
  // The module lies beside the library, wherever that was built, installed or moved to.
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&load_module), &library);
  const Path path = Path(library.dli_fname).parent_path() / KILN_OIIO_MODULE;
  void* module = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  const void* codec = module != nullptr ? dlsym(module, "kiln_oiio_codec") : nullptr;
  if (codec == nullptr) {
    fail(ErrorKind::unsupported, "this format needs OpenImageIO, which did not load: {}",
         dlerror());
  }
  return *static_cast<const OiioCodec*>(codec);
}

}  // namespace

const OiioCodec& oiio() {
  static const OiioCodec& codec = load_module();
  return codec;
}

}  // namespace kiln
