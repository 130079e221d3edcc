#include "kiln/formats/bytes/content_hash.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <new>

namespace kiln {

ContentHash hash_content(ByteView bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.high64, hash.low64};
}

std::string hex_of(const ContentHash& hash) {
  return fmt::format("{:016x}{:016x}", hash[0], hash[1]);
}

Hasher::Hasher() : state_(XXH3_createState(), [](XXH3_state_s* state) { XXH3_freeState(state); }) {
  if (!state_) throw std::bad_alloc();
  XXH3_128bits_reset(state_.get());
}

void Hasher::add(ByteView bytes) { XXH3_128bits_update(state_.get(), bytes.data(), bytes.size()); }

ContentHash Hasher::hash() const {
  const XXH128_hash_t hash = XXH3_128bits_digest(state_.get());
  return {hash.high64, hash.low64};
}

}  // namespace kiln
