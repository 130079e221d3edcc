#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <span>

#include "kiln/core/bytes.hpp"
#include "kiln/formats/os/descriptor.hpp"

namespace kiln::archives {

/// Bytes that are read by offset. It has no position, so threads and forked processes can share it.
class Store {
 public:
  Store() = default;
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  virtual ~Store() = default;

  virtual void copy(uint64_t offset, std::span<uint8_t> into) const = 0;
  /// How much memory it holds on to, or its worth in other means.
  virtual uint64_t weight() const = 0;
};

/// A range of a store, whose every read is checked.
class Region {
 public:
  Region(std::shared_ptr<const Store> store, uint64_t offset, uint64_t size)
      : store_(std::move(store)), offset_(offset), size_(size) {}
  explicit Region(Bytes bytes);
  /// The file is open only during a read, so any number of archives can be at hand.
  static Region of_file(const Path& path, uint64_t size);

  uint64_t size() const { return size_; }
  uint64_t weight() const { return store_->weight(); }

  /// These throw an `invalid` error for a range that lies outside.
  Region part(uint64_t offset, uint64_t count) const;
  Bytes read(uint64_t offset, uint64_t count) const;

  /// As much of the range as there is.
  Bytes read_up_to(uint64_t offset, uint64_t count) const;
  Bytes read_all() const { return read(0, size_); }

 private:
  std::shared_ptr<const Store> store_;
  uint64_t offset_;
  uint64_t size_;
};

/// Keeps what had to be unpacked in order to be read by offset: the start in memory, and the rest
/// in a temporary file without a name. Forked processes share that file, so what is written at an
/// offset must always be the same.
class Spool final : public Store {
 public:
  void write(uint64_t offset, ByteView bytes);
  void copy(uint64_t offset, std::span<uint8_t> into) const override;
  uint64_t weight() const override;

 private:
  mutable std::mutex mutex_;
  Bytes start_;
  Descriptor file_;
  uint64_t end_ = 0;
};

}  // namespace kiln::archives
