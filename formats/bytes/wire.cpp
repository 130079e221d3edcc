#include "kiln/formats/bytes/wire.hpp"

namespace kiln::wire {
namespace {

struct Seal {
  uint32_t size = 0;
  uint32_t inverse_size = 0;  ///< So that a damaged size is never allocated.
  ContentHash hash{};

  static auto fields(auto& self) { return std::tie(self.size, self.inverse_size, self.hash); }
  bool is_plausible() const { return size == ~inverse_size; }
};

enum class Tag : uint8_t { null, boolean, integer, number, string, array, object };

void get_nested(ByteReader& reader, Json& value, int depth) {
  constexpr int deepest = 64;
  const auto take = [&](auto taken) {
    wire::get(reader, taken);
    return taken;
  };
  const Tag tag = take(Tag());
  if (tag == Tag::boolean) value = take(false);
  if (tag == Tag::integer) value = take(int64_t{0});
  if (tag == Tag::number) value = take(0.0);
  if (tag == Tag::string) value = take(std::string());
  if (tag < Tag::array) return;
  if (depth == deepest) fail(ErrorKind::invalid, "a record of Kiln's nests too deep");
  Json::Array items;
  Json::Object members;
  for (uint32_t left = reader.u32(); left > 0; --left) {
    get_nested(reader,
               tag == Tag::array ? items.emplace_back()
                                 : members.emplace_back(take(std::string()), Json()).second,
               depth + 1);
  }
  value = tag == Tag::array ? Json(std::move(items)) : Json(std::move(members));
}

}  // namespace

void put(ByteSink& sink, const Json& value) {
  const auto tagged = [&](Tag tag, const auto&... content) {
    wire::put(sink, std::tie(tag, content...));
  };
  if (value.is_bool()) return tagged(Tag::boolean, value.boolean());
  if (value.is_integer()) return tagged(Tag::integer, value.integer());
  if (value.is_number()) return tagged(Tag::number, value.number());
  if (value.is_string()) return tagged(Tag::string, value.string());
  if (value.is_array()) return tagged(Tag::array, value.array());
  if (value.is_object()) return tagged(Tag::object, value.object());
  tagged(Tag::null);
}

void get(ByteReader& reader, Json& value) { get_nested(reader, value, 0); }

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
