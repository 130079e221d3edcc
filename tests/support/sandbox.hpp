#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kiln/core/json.hpp"
#include "kiln/formats/os/path.hpp"
#include "kiln/formats/textures/decoded_texture.hpp"

namespace kiln::test {

struct Outcome {
  int status = 0;  ///< The exit status, or 128 and the signal.
  std::string out;
  std::string err;

  /// One job of the report that `--json` printed.
  Json job(size_t index = 0) const { return Json::parse(out).at("jobs").at(index); }
};

/// An empty temporary folder, to use the commands in as a user would. Names are relative to it.
class Sandbox {
 public:
  Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox();

  Path operator/(const Path& name) const { return folder_ / name; }

  void write(const Path& name, std::string_view text) const;
  void write(const Path& name, ByteView bytes) const;
  /// In the container that the extension names.
  void write(const Path& name, const Image& image) const;

  Bytes bytes(const Path& name) const;
  std::string text(const Path& name) const;
  DecodedTexture texture(const Path& name) const;
  Image image(const Path& name) const;

  /// Every file below `folder`, relative to it and sorted. Hidden ones count, but not those in
  /// Kiln's own folders below it.
  std::vector<std::string> files(const Path& folder = {}) const;

  /// A line for /bin/sh, with Kiln's commands on the PATH and $CORPUS set.
  Outcome run(const std::string& command) const;
  /// The same, but it throws, with the messages, unless the status is 0.
  Outcome must_run(const std::string& command) const;

 private:
  Path root_;
  Path folder_;
};

}  // namespace kiln::test
