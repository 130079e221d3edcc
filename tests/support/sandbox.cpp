#include "kiln/tests/support/sandbox.hpp"

#include <sys/wait.h>

#include <algorithm>
#include <cstdlib>

#include "kiln/formats/files/output_set.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/paths.hpp"

namespace kiln::test {
namespace {

namespace fs = std::filesystem;

std::string for_shell(const std::string& text) {
  std::string quoted = "'";
  for (const char letter : text) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
}

}  // namespace

Sandbox::Sandbox() {
  std::string pattern = fs::temp_directory_path() / "kiln-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) fail(ErrorKind::io, "{} cannot be made", pattern);
  root_ = real_path(pattern);
  folder_ = root_ / "work";
  fs::create_directory(folder_);
}

Sandbox::~Sandbox() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

void Sandbox::write(const Path& name, std::string_view text) const { write(name, bytes_of(text)); }

void Sandbox::write(const Path& name, ByteView bytes) const { write_file(folder_ / name, bytes); }

void Sandbox::write(const Path& name, const Image& image) const {
  write(name, encode(Texture(image), {container_for(extension_of(name)).value()}));
}

Bytes Sandbox::bytes(const Path& name) const { return read_bytes(folder_ / name); }

std::string Sandbox::text(const Path& name) const { return std::string(text_of(bytes(name))); }

DecodedTexture Sandbox::texture(const Path& name) const { return load_texture(folder_ / name); }

Image Sandbox::image(const Path& name) const { return load_image(folder_ / name); }

std::vector<std::string> Sandbox::files(const Path& folder) const {
  std::vector<std::string> names;
  if (!fs::exists(folder_ / folder)) return names;
  for (fs::recursive_directory_iterator at(folder_ / folder), end; at != end; ++at) {
    if (at->path().filename() == ".kiln") at.disable_recursion_pending();
    if (!at->is_directory()) names.push_back(at->path().lexically_relative(folder_ / folder));
  }
  std::ranges::sort(names);
  return names;
}

Outcome Sandbox::run(const std::string& command) const {
  const std::string line = fmt::format(
      "cd {} && unset KILN_CACHE && export PATH={}:\"$PATH\" CORPUS={} && ({}\n) </dev/null "
      ">../out 2>../err",
      for_shell(folder_), for_shell(bin_dir()), for_shell(corpus()), command);
  // NOLINTNEXTLINE(bugprone-command-processor): tests are written as lines for a shell.
  const int status = std::system(line.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), text("../out"),
          text("../err")};
}

Outcome Sandbox::must_run(const std::string& command) const {
  Outcome outcome = run(command);
  if (outcome.status != 0) {
    fail(ErrorKind::internal, "'{}' ended with {}: {}", command, outcome.status, outcome.err);
  }
  return outcome;
}

}  // namespace kiln::test
