#include "kiln/formats/os/scratch_folder.hpp"

#include <fmt/format.h>

#include <random>

namespace kiln {
namespace {

Path unused_name() {
  std::random_device random;
  std::error_code error;
  const Path folder = std::filesystem::temp_directory_path(error);
  return (error ? "/tmp" : folder) / fmt::format("kiln-{:08x}{:08x}", random(), random());
}

}  // namespace

ScratchFolder::ScratchFolder() : path_(unused_name()), on_interrupt_([this] { remove(); }) {}

void ScratchFolder::remove() const {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace kiln
