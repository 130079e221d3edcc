// kiln-tiles COUNT SIDE FOLDER: so many TGA files that all differ, a hundred to a subfolder.
#include <cstring>
#include <exception>
#include <span>

#include "kiln/formats/files/output_set.hpp"
#include "kiln/formats/textures/write_texture.hpp"
#include "kiln/pipelines/recipe/option.hpp"
#include "kiln/tests/samples/textures.hpp"

int main(int argc, char** argv) try {
  using namespace kiln;
  const std::span arguments(argv, argc);
  if (arguments.size() != 4) refuse("usage: kiln-tiles COUNT SIDE FOLDER");
  const int count = parse_integer(arguments[1], {1, 1 << 24});
  Texture texture(samples::brick_albedo(parse_integer(arguments[2], {4, 4096})));
  for (int i = 0; i < count; ++i) {
    std::memcpy(texture.base().bytes().data(), &i, 3);
    MemorySink file;
    write_texture(texture, {Container::tga}, file);
    write_file(Path(arguments[3]) / fmt::format("{}/{}.tga", i / 100, i), file.bytes());
  }
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
