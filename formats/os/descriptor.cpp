#include "kiln/formats/os/descriptor.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

namespace kiln {
namespace {

/// How many of `size` bytes got through. `move` reads or writes from the count so far.
template <class Move>
size_t move_all(size_t size, Move move) {
  size_t done = 0;
  while (done < size) {
    errno = 0;
    const ssize_t count = move(done, size - done);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) break;
    done += count;
  }
  return done;
}

size_t read_into(int file, std::span<uint8_t> bytes) {
  return move_all(bytes.size(),
                  [&](size_t at, size_t left) { return read(file, &bytes[at], left); });
}

int flags_of(Descriptor::Open how) {
  if (how == Descriptor::Open::read) return O_RDONLY;
  return O_CREAT | (how == Descriptor::Open::create ? O_WRONLY | O_EXCL : O_RDWR | O_APPEND);
}

int flags_of(Descriptor::Lock kind) { return kind == Descriptor::Lock::shared ? LOCK_SH : LOCK_EX; }

}  // namespace

Descriptor::Descriptor(const Path& path, Open how)
    : number_(open(path.c_str(), flags_of(how) | O_CLOEXEC, 0666)) {}

Descriptor Descriptor::temporary_in(const Path& folder) {
  Descriptor file(open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600));
  if (file) return file;
  // Network file systems have only files with names.
  std::string name = folder / "kiln-XXXXXX";
  file = Descriptor(mkostemp(name.data(), O_CLOEXEC));
  if (file) unlink(name.c_str());
  return file;
}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

uint64_t Descriptor::size() const {
  struct stat status{};
  return fstat(number_, &status) == 0 ? status.st_size : 0;
}

bool Descriptor::read(std::span<uint8_t> bytes) const {
  return read_into(number_, bytes) == bytes.size();
}

bool Descriptor::pass_on(uint64_t count, const std::function<void(ByteView)>& take) const {
  Bytes piece(std::min<uint64_t>(count, 1 << 17));
  for (; count > 0; count -= piece.size()) {
    piece.resize(std::min<uint64_t>(count, piece.size()));
    if (!read(piece)) return false;
    take(piece);
  }
  return true;
}

Bytes Descriptor::read_rest() const {
  Bytes bytes(size() + 1);
  size_t done = 0;
  while ((done += read_into(number_, std::span(bytes).subspan(done))) == bytes.size()) {
    bytes.resize(2 * done);
  }
  bytes.resize(done);
  return bytes;
}

bool Descriptor::write(ByteView bytes) const {
  const auto move = [&](size_t at, size_t left) { return ::write(number_, &bytes[at], left); };
  return move_all(bytes.size(), move) == bytes.size();
}

void Descriptor::seek(uint64_t offset) const {
  lseek(number_, static_cast<off_t>(offset), SEEK_SET);
}

bool Descriptor::read_at(uint64_t offset, std::span<uint8_t> bytes) const {
  const auto move = [&](size_t at, size_t left) {
    return pread(number_, &bytes[at], left, static_cast<off_t>(offset + at));
  };
  return move_all(bytes.size(), move) == bytes.size();
}

bool Descriptor::write_at(uint64_t offset, ByteView bytes) const {
  const auto move = [&](size_t at, size_t left) {
    return pwrite(number_, &bytes[at], left, static_cast<off_t>(offset + at));
  };
  return move_all(bytes.size(), move) == bytes.size();
}

bool Descriptor::is_at(const Path& path) const {
  struct stat opened{};
  struct stat named{};
  return fstat(number_, &opened) == 0 && stat(path.c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino;
}

void Descriptor::lock(Lock kind) const { flock(number_, flags_of(kind)); }

bool Descriptor::try_lock(Lock kind) const {
  return flock(number_, flags_of(kind) | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

bool Descriptor::try_lock_byte(uint64_t offset) const {
  struct flock range{.l_type = F_WRLCK, .l_start = static_cast<off_t>(offset), .l_len = 1};
  return fcntl(number_, F_OFD_SETLK, &range) == 0 || (errno != EAGAIN && errno != EACCES);
}

}  // namespace kiln
