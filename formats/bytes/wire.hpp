#pragma once

#include <array>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "kiln/core/error.hpp"
#include "kiln/core/json.hpp"
#include "kiln/formats/bytes/byte_reader.hpp"
#include "kiln/formats/bytes/byte_sink.hpp"
#include "kiln/formats/bytes/content_hash.hpp"
#include "kiln/formats/os/descriptor.hpp"

// The binary form of what Kiln writes only for itself: records, cache entries and messages between
// processes. Unlike JSON, it keeps names that are not UTF-8. A struct takes part by listing its
// members:
//
//     static auto fields(auto& self) { return std::tie(self.name, self.size); }
namespace kiln::wire {

template <class T, template <class...> class Template>
inline constexpr bool is_a = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool is_a<Template<Arguments...>, Template> = true;

void put(ByteSink& sink, const Json& value);
void get(ByteReader& reader, Json& value);

template <class T>
void put(ByteSink& sink, const T& value) {
  if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
    sink.number(value);
  } else if constexpr (std::is_same_v<T, std::string> || std::is_same_v<T, Bytes>) {
    sink.u32(value.size());
    sink.write(bytes_of(value));
  } else if constexpr (std::is_same_v<T, Path>) {
    wire::put(sink, value.native());
  } else if constexpr (is_a<T, std::vector>) {
    sink.u32(value.size());
    for (const auto& item : value) wire::put(sink, item);
  } else if constexpr (is_a<T, std::optional>) {
    sink.u8(value.has_value());
    if (value) wire::put(sink, *value);
  } else if constexpr (requires { T::fields(value); }) {
    wire::put(sink, T::fields(value));
  } else {
    std::apply([&](const auto&... members) { (wire::put(sink, members), ...); }, value);
  }
}

template <class T>
void get(ByteReader& reader, T& value) {
  if constexpr (std::is_same_v<T, bool>) {
    value = reader.u8() != 0;
  } else if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
    value = reader.read<T>();
  } else if constexpr (std::is_same_v<T, std::string> || std::is_same_v<T, Path>) {
    value = text_of(reader.take(reader.u32()));
  } else if constexpr (std::is_same_v<T, Bytes>) {
    const ByteView bytes = reader.take(reader.u32());
    value.assign(bytes.begin(), bytes.end());
  } else if constexpr (is_a<T, std::vector>) {
    // It grows as items arrive, so a wrong count allocates nothing.
    for (uint32_t left = reader.u32(); left > 0; --left) wire::get(reader, value.emplace_back());
  } else if constexpr (is_a<T, std::optional>) {
    // Clang takes a nested struct with default members for one that `emplace()` cannot make.
    if (reader.u8() != 0) wire::get(reader, value.emplace(typename T::value_type{}));
  } else if constexpr (requires { T::fields(value); }) {
    auto members = T::fields(value);
    wire::get(reader, members);
  } else {
    std::apply([&](auto&... members) { (wire::get(reader, members), ...); }, value);
  }
}

template <class T>
Bytes encode(const T& value) {
  MemorySink sink;
  put(sink, value);
  return std::move(sink).take();
}

/// Reads the first fields of `bytes`. Throws an `invalid` error if they end too soon.
template <class T>
T decode(ByteView bytes) {
  ByteReader reader(bytes, "a record of Kiln's");
  T value{};
  wire::get(reader, value);
  return value;
}

/// With its size and hash before it, so that a reader can tell whether it is whole.
Bytes seal(ByteView message);

/// These read the next sealed message, and give nothing at the end or at a damaged one.
std::optional<ByteView> unseal(ByteReader& reader);
std::optional<Bytes> unseal(const Descriptor& source);

/// Stands for all of `value`.
template <class T>
ContentHash hash(const T& value) {
  return hash_content(encode(value));
}

}  // namespace kiln::wire
