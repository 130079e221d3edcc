#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "kiln/formats/archives/region.hpp"

namespace kiln::archives {

/// libarchive's pass over a 7z, which only goes forwards. Until the first `read` it passes entries
/// for nothing. The library brings libxml2 and ICU along, so it lives in a module (module.cpp).
class Cursor {
 public:
  struct Header {
    enum class Kind { file, folder, link };

    std::string name;
    uint64_t size = 0;
    Kind kind = Kind::file;
  };

  Cursor() = default;
  Cursor(const Cursor&) = delete;
  Cursor& operator=(const Cursor&) = delete;
  virtual ~Cursor() = default;

  /// Empty at the end. After an error from this or `read`, the cursor is of no more use.
  virtual std::optional<Header> next() = 0;
  /// Hands over the entry piece by piece, and returns whether its checksum is right.
  virtual bool read(const std::function<void(ByteView)>& take) = 0;
  /// How far it has read in the file.
  virtual uint64_t position() const = 0;
};

struct CursorModule {
  std::unique_ptr<Cursor> (*open)(const Region& file);
};

}  // namespace kiln::archives
