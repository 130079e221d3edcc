#include "kiln/pipelines/engine/store/wire.hpp"

#include "kiln/formats/files/content_hash.hpp"

namespace kiln::wire {
namespace {

struct Seal {
  uint32_t size = 0;
  uint32_t inverse_size = 0;  ///< So that a damaged size is never allocated.
  ContentHash hash{};

  static auto fields(auto& self) { return std::tie(self.size, self.inverse_size, self.hash); }
  bool is_plausible() const { return size == ~inverse_size; }
};

}  // namespace

Bytes seal(ByteView message) {
  const auto size = static_cast<uint32_t>(message.size());
  Bytes sealed = encode(Seal{size, ~size, hash_content(message)});
  sealed.insert(sealed.end(), message.begin(), message.end());
  return sealed;
}

std::optional<ByteView> unseal(ByteReader& reader) {
  if (reader.remaining() < sizeof(Seal)) return std::nullopt;
  ByteReader ahead = reader;
  const auto seal = decode<Seal>(ahead.take(sizeof(Seal)));
  if (!seal.is_plausible() || seal.size > ahead.remaining()) return std::nullopt;
  const ByteView message = ahead.take(seal.size);
  if (hash_content(message) != seal.hash) return std::nullopt;
  reader = ahead;
  return message;
}

std::optional<Bytes> unseal(const Descriptor& source) {
  Bytes bytes(sizeof(Seal));
  if (!source.read(bytes)) return std::nullopt;
  const auto seal = decode<Seal>(bytes);
  if (!seal.is_plausible()) return std::nullopt;
  bytes.clear();
  const auto append = [&](ByteView piece) {
    bytes.insert(bytes.end(), piece.begin(), piece.end());
  };
  if (!source.pass_on(seal.size, append) || hash_content(bytes) != seal.hash) return std::nullopt;
  return bytes;
}

}  // namespace kiln::wire
