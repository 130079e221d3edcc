// write-manuals DIR: the man pages and the shells' completion files. The build runs it.
#include <fmt/format.h>

#include "kiln/formats/files/output_set.hpp"
#include "kiln/tools/cli/command.hpp"
#include "kiln/tools/manuals/manuals.hpp"

namespace kiln::manuals {
namespace {

void write_all(const Path& folder) {
  const auto write = [&](const std::string& name, const std::string& text) {
    write_file(folder / name, bytes_of(text));
  };
  std::vector<Usage> tools;
  for (const Command& command : all_commands()) tools.push_back(command.usage);

  write("bash/kiln", bash_completion(tools));
  write("zsh/_kiln", zsh_completion(tools));
  write("fish/kiln.fish", fish_completion(tools));
  for (const Usage& tool : tools) {
    const std::string command = fmt::format("kiln-{}", tool.name);
    write("man1/" + command + ".1", man_page(tool));
    // Bash and fish look for a file with the command's name.
    std::filesystem::create_symlink("kiln", folder / "bash" / command);
    write("fish/" + command + ".fish",
          fmt::format("complete -c {} --wraps 'kiln {}'\n", command, tool.name));
  }
  write("man1/kiln.1", man_page(tools));  // Last, since the build takes it for all.
}

}  // namespace
}  // namespace kiln::manuals

int main(int argc, char** argv) try {
  if (argc != 2) kiln::refuse("name the folder to write into");
  kiln::manuals::write_all(argv[1]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "write-manuals: %s\n", error.what());
  return 1;
}
