#include "kiln/formats/bytes/byte_sink.hpp"

namespace kiln {

void MemorySink::append(ByteView bytes) { bytes_.insert(bytes_.end(), bytes.begin(), bytes.end()); }

}  // namespace kiln
