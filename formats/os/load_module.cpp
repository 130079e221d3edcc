#include "kiln/formats/os/load_module.hpp"

#include <dlfcn.h>

#include "kiln/core/error.hpp"
#include "kiln/formats/os/path.hpp"

namespace kiln {

const void* load_module(std::string_view name, const char* symbol, std::string_view library) {
  // Modules lie beside libkiln, wherever that was built, installed or moved to.
  static constexpr char landmark = 0;
  Dl_info own{};
  dladdr(&landmark, &own);
  const Path path = Path(own.dli_fname).parent_path() / fmt::format("kiln-{}.so", name);
  void* module = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  const void* address = module != nullptr ? dlsym(module, symbol) : nullptr;
  if (address == nullptr) {
    fail(ErrorKind::unsupported, "this format needs {}, which did not load: {}", library,
         dlerror());
  }
  return address;
}

}  // namespace kiln
