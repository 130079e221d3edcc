#include "kiln/formats/os/load_module.hpp"

#include <dlfcn.h>

#include "kiln/core/error.hpp"

namespace kiln {

Path library_folder() {
  static constexpr char landmark = 0;
  Dl_info own{};
  dladdr(&landmark, &own);
  return Path(own.dli_fname).parent_path();
}

const void* load_module(std::string_view name, const char* symbol, std::string_view library) {
  const Path path = library_folder() / fmt::format("kiln-{}.so", name);
  void* module = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  const void* address = module != nullptr ? dlsym(module, symbol) : nullptr;
  if (address == nullptr) {
    fail(ErrorKind::unsupported, "this format needs {}, which did not load: {}", library,
         dlerror());
  }
  return address;
}

}  // namespace kiln
