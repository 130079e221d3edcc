#include "kiln/formats/os/descriptor.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

namespace kiln {
namespace {

/// How many of the bytes `move` (read or write) got through.
template <class Span, class Move>
size_t move_all(int descriptor, Span bytes, Move move) {
  size_t done = 0;
  while (done < bytes.size()) {
    const ssize_t count = move(descriptor, bytes.data() + done, bytes.size() - done);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) break;
    done += count;
  }
  return done;
}

}  // namespace

Descriptor::Descriptor(const Path& path, int flags)
    : number_(open(path.c_str(), flags | O_CLOEXEC, 0666)) {}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

uint64_t Descriptor::size() const {
  struct stat status{};
  return fstat(number_, &status) == 0 ? status.st_size : 0;
}

bool Descriptor::read(std::span<uint8_t> bytes) const {
  return move_all(number_, bytes, ::read) == bytes.size();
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
  while ((done += move_all(number_, std::span(bytes).subspan(done), ::read)) == bytes.size()) {
    bytes.resize(2 * done);
  }
  bytes.resize(done);
  return bytes;
}

bool Descriptor::write(ByteView bytes) const {
  return move_all(number_, bytes, ::write) == bytes.size();
}

}  // namespace kiln
