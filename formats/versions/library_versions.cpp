#include "kiln/formats/versions/library_versions.hpp"

#include <fmt/format.h>
#include <spng.h>
#include <webp/encode.h>
#include <zstd.h>

namespace kiln {

const std::string& library_versions() {
  static const std::string versions =
      fmt::format("{} spng/{} webp/{:x} zstd/{}", KILN_BUILT_WITH, spng_version_string(),
                  WebPGetEncoderVersion(), ZSTD_versionString());
  return versions;
}

}  // namespace kiln
