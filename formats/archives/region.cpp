#include "kiln/formats/archives/region.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "kiln/core/error.hpp"

namespace kiln::archives {
namespace {

constexpr uint64_t spool_memory = uint64_t{4} << 20;
/// This many bytes of a temporary file weigh as much as one of memory.
constexpr uint64_t disk_discount = 64;

void read_exactly(const Descriptor& file, uint64_t offset, std::span<uint8_t> into) {
  if (file.read_at(offset, into)) return;
  fail(ErrorKind::io, "cannot be read: {}",
       errno != 0 ? describe_errno(errno) : "the file shrank while it was in use");
}

class FileStore final : public Store {
 public:
  explicit FileStore(const Path& path) : path_(std::filesystem::absolute(path)) {}

  void copy(uint64_t offset, std::span<uint8_t> into) const override {
    const Descriptor file(path_);
    if (!file) fail(ErrorKind::io, "cannot be read: {}", describe_errno(errno));
    read_exactly(file, offset, into);
  }

  uint64_t weight() const override { return 0; }

 private:
  Path path_;
};

class MemoryStore final : public Store {
 public:
  explicit MemoryStore(Bytes bytes) : bytes_(std::move(bytes)) {}

  void copy(uint64_t offset, std::span<uint8_t> into) const override {
    std::copy_n(bytes_.data() + offset, into.size(), into.data());
  }

  uint64_t weight() const override { return bytes_.size(); }

 private:
  Bytes bytes_;
};

Path temporary_folder() {
  const char* named = std::getenv("TMPDIR");
  return named != nullptr && *named != '\0' ? named : "/tmp";
}

[[noreturn]] void fail_to_spool() {
  const std::string cause = describe_errno(errno);
  fail(ErrorKind::io, "cannot be unpacked in {}: {}; set TMPDIR to a folder with room",
       temporary_folder().string(), cause);
}

/// How much of a range of a spool lies in memory.
size_t share_in_memory(uint64_t offset, size_t count) {
  return offset < spool_memory ? std::min<uint64_t>(count, spool_memory - offset) : 0;
}

}  // namespace

Region::Region(Bytes bytes) : offset_(0), size_(bytes.size()) {
  store_ = std::make_shared<MemoryStore>(std::move(bytes));
}

Region Region::of_file(const Path& path, uint64_t size) {
  return {std::make_shared<FileStore>(path), 0, size};
}

Region Region::part(uint64_t offset, uint64_t count) const {
  if (offset > size_ || count > size_ - offset) {
    fail(ErrorKind::invalid,
         "the archive is truncated or damaged: it has {} bytes, but needs {} at offset {}", size_,
         count, offset);
  }
  return {store_, offset_ + offset, count};
}

Bytes Region::read(uint64_t offset, uint64_t count) const {
  const Region range = part(offset, count);
  Bytes bytes(count);
  if (count > 0) store_->copy(range.offset_, bytes);
  return bytes;
}

Bytes Region::read_up_to(uint64_t offset, uint64_t count) const {
  return offset < size_ ? read(offset, std::min(count, size_ - offset)) : Bytes();
}

void Spool::write(uint64_t offset, ByteView bytes) {
  const std::lock_guard lock(mutex_);
  end_ = std::max(end_, offset + bytes.size());
  const size_t done = share_in_memory(offset, bytes.size());
  if (done > 0) {
    start_.resize(std::max<size_t>(start_.size(), offset + done));
    std::copy_n(bytes.data(), done, start_.data() + offset);
  }
  if (done == bytes.size()) return;
  if (!file_) file_ = Descriptor::temporary_in(temporary_folder());
  if (!file_ || !file_.write_at(offset + done, bytes.subspan(done))) fail_to_spool();
}

void Spool::copy(uint64_t offset, std::span<uint8_t> into) const {
  const std::lock_guard lock(mutex_);
  const size_t near = share_in_memory(offset, into.size());
  if (near > 0) std::copy_n(start_.data() + offset, near, into.data());
  read_exactly(file_, offset + near, into.subspan(near));
}

uint64_t Spool::weight() const {
  const std::lock_guard lock(mutex_);
  return std::min(end_, spool_memory) + end_ / disk_discount;
}

}  // namespace kiln::archives
