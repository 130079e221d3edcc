#include <archive.h>
#include <archive_entry.h>

#include <clocale>
#include <exception>
#include <new>

#include "kiln/core/error.hpp"
#include "kiln/formats/archives/libarchive/cursor.hpp"

namespace kiln::archives {
namespace {

/// libarchive gives names in the encoding of the thread's locale, and drops those that do not fit.
class Utf8Locale {
 public:
  Utf8Locale() {
    static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    before_ = uselocale(utf8);
  }
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() { uselocale(before_); }

 private:
  locale_t before_;
};

class SevenZipCursor final : public Cursor {
 public:
  explicit SevenZipCursor(Region file) : file_(std::move(file)) {
    if (!reader_) throw std::bad_alloc();
    archive_read_support_format_7zip(reader_.get());
    archive_read_set_callback_data(reader_.get(), this);
    archive_read_set_read_callback(reader_.get(), supply);
    archive_read_set_seek_callback(reader_.get(), seek);
    check(archive_read_open1(reader_.get()));
    is_open_ = true;
  }

  std::optional<Header> next() override {
    const Utf8Locale locale;
    archive_entry* entry = nullptr;
    if (check(archive_read_next_header(reader_.get(), &entry)) == ARCHIVE_EOF) return std::nullopt;
    const char* name = archive_entry_pathname(entry);
    Header header{name != nullptr ? name : "", static_cast<uint64_t>(archive_entry_size(entry))};
    if (archive_entry_filetype(entry) == AE_IFDIR) header.kind = Header::Kind::folder;
    if (archive_entry_filetype(entry) == AE_IFLNK) header.kind = Header::Kind::link;
    return header;
  }

  bool read(const std::function<void(ByteView)>& take) override {
    for (;;) {
      const void* piece = nullptr;
      size_t size = 0;
      la_int64_t offset = 0;
      const int result = check(archive_read_data_block(reader_.get(), &piece, &size, &offset));
      if (result != ARCHIVE_OK) return result == ARCHIVE_EOF;
      take({static_cast<const uint8_t*>(piece), size});
    }
  }

  uint64_t position() const override { return position_; }

 private:
  static la_ssize_t supply(archive* /*reader*/, void* data, const void** piece) {
    constexpr uint64_t piece_size = uint64_t{1} << 16;
    auto& self = *static_cast<SevenZipCursor*>(data);
    try {
      self.piece_ = self.file_.read_up_to(self.position_, piece_size);
    } catch (...) {  // It must not pass through C.
      self.file_error_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
    self.position_ += self.piece_.size();
    *piece = self.piece_.data();
    return std::ssize(self.piece_);
  }

  static la_int64_t seek(archive* /*reader*/, void* data, la_int64_t offset, int whence) {
    auto& self = *static_cast<SevenZipCursor*>(data);
    const uint64_t base = whence == SEEK_CUR ? self.position_ : self.file_.size();
    self.position_ = (whence == SEEK_SET ? 0 : base) + offset;
    return static_cast<la_int64_t>(self.position_);
  }

  int check(int result) const {
    if (result >= ARCHIVE_WARN) return result;
    if (file_error_) std::rethrow_exception(file_error_);
    // Version 3.6 crashes on this question if the file did not open.
    if (is_open_ && archive_read_has_encrypted_entries(reader_.get()) > 0) {
      fail(ErrorKind::unsupported, "it is encrypted; unpack the archive with its password");
    }
    const char* cause = archive_error_string(reader_.get());
    fail(ErrorKind::invalid, "the 7z archive is truncated, damaged or oddly packed{}{}",
         cause != nullptr ? ": " : "", cause != nullptr ? cause : "");
  }

  Region file_;
  bool is_open_ = false;
  uint64_t position_ = 0;
  Bytes piece_;
  std::exception_ptr file_error_;
  std::unique_ptr<archive, int (*)(archive*)> reader_{archive_read_new(), archive_read_free};
};

std::unique_ptr<Cursor> open(const Region& file) { return std::make_unique<SevenZipCursor>(file); }

}  // namespace
}  // namespace kiln::archives

extern "C" const kiln::archives::CursorModule kiln_cursor_module{kiln::archives::open};
