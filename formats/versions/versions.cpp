#include "kiln/formats/versions/versions.hpp"

#include <fmt/format.h>
#include <spng.h>
#include <webp/encode.h>
#include <zstd.h>

#include <array>

// From the linker; see Versions.cmake.
extern "C" const std::array<char, 64> source_hash_digits asm("_binary_source_hash_start");

namespace kiln {

std::string_view source_hash() { return {source_hash_digits.data(), source_hash_digits.size()}; }

const std::string& library_versions() {
  static const std::string versions =
      fmt::format("{} spng/{} webp/{:x} zstd/{}", KILN_BUILT_WITH, spng_version_string(),
                  WebPGetEncoderVersion(), ZSTD_versionString());
  return versions;
}

const ContentHash& build_identity() {
  static const ContentHash hash =
      hash_content(bytes_of(std::string(source_hash()) + library_versions()));
  return hash;
}

}  // namespace kiln
