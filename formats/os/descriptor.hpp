#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <utility>

#include "kiln/core/bytes.hpp"
#include "kiln/formats/os/path.hpp"

namespace kiln {

/// An open file, pipe or socket of the operating system. Programs that this one starts do not
/// inherit it. Failures leave their cause in `errno`.
class Descriptor {
 public:
  enum class Open {
    read,
    create,  ///< For writing. It fails if the file exists.
    append,  ///< For reading too. It makes a missing file.
  };
  enum class Lock { shared, exclusive };

  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  explicit Descriptor(const Path& path, Open how = Open::read);
  /// A file without a name, for reading and writing, which is gone once it is closed.
  static Descriptor temporary_in(const Path& folder);

  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  explicit operator bool() const { return number_ >= 0; }
  int number() const { return number_; }

  /// False if the data ends before `bytes` is full.
  bool read(std::span<uint8_t> bytes) const;
  /// Reads `count` bytes in pieces, which it hands to `take`. False if the data ends before.
  bool pass_on(uint64_t count, const std::function<void(ByteView)>& take) const;
  /// All that is left, up to an error if there is one.
  Bytes read_rest() const;
  bool write(ByteView bytes) const;

  // The rest is for files.
  uint64_t size() const;
  void seek(uint64_t offset) const;
  /// These leave the position alone, so threads and forked processes can share the file. At its
  /// end, `errno` is 0.
  bool read_at(uint64_t offset, std::span<uint8_t> bytes) const;
  bool write_at(uint64_t offset, ByteView bytes) const;
  /// Whether `path` still names this file.
  bool is_at(const Path& path) const;

  /// Locks end when the file is closed, also by the death of its process. Trying fails only if
  /// another stands in the way, since some file systems have no locks.
  void lock(Lock kind) const;
  bool try_lock(Lock kind) const;
  bool try_lock_byte(uint64_t offset) const;

 private:
  int number_ = -1;
};

}  // namespace kiln
