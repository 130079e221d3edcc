#include "kiln/formats/bytes/byte_reader.hpp"

#include "kiln/core/error.hpp"
#include "kiln/core/text.hpp"

namespace kiln {

void ByteReader::fail_truncated(uint64_t offset, uint64_t count) const {
  fail(ErrorKind::invalid, "{} is truncated: it has {}, but needs {} at offset {}", what_,
       counted(size(), "byte"), count, offset);
}

}  // namespace kiln
