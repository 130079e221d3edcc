#pragma once

#include <glm/vec3.hpp>

#include "kiln/core/error.hpp"
#include "kiln/formats/bytes/byte_reader.hpp"

namespace kiln::studio {

/// Of an MDL's header.
inline constexpr uint32_t static_prop_flag = 0x10;

/// A place in one of a model's files. An offset counts from the record that holds it.
class Record {
 public:
  explicit Record(const ByteReader& file, int64_t start = 0) : file_(file), start_(start) {
    if (start < 0) fail(ErrorKind::invalid, "an offset leads before the start of the file");
  }

  template <class Number = int32_t>
  Number at(int64_t offset) const {
    return file_.at<Number>(start_ + offset);
  }
  glm::vec3 vec3(int64_t offset) const {
    return {at<float>(offset), at<float>(offset + 4), at<float>(offset + 8)};
  }
  /// Up to the end of the file.
  ByteView bytes() const { return file_.view(start_, file_.size() - start_); }

  Record after(int64_t offset) const { return Record(file_, start_ + offset); }
  /// The record whose offset stands at `field`.
  Record follow(int64_t field) const { return after(at(field)); }

 private:
  ByteReader file_;
  int64_t start_;
};

/// An array that lies wholly within its file.
class Records {
 public:
  /// `what` names one record in errors.
  Records(const Record& first, int64_t count, int64_t record_size, std::string_view what)
      : first_(first), count_(count), record_size_(record_size), what_(what) {
    if (count < 0 || (count > 0 && count * record_size > std::ssize(first.bytes()))) {
      fail(ErrorKind::invalid, "a list of {} {} records does not fit in the file", count, what);
    }
  }
  /// That of the count at `field` and the offset after it.
  static Records of(const Record& owner, int64_t field, int64_t record_size,
                    std::string_view what) {
    const int32_t count = owner.at(field);
    return {count == 0 ? owner : owner.follow(field + 4), count, record_size, what};
  }

  int64_t size() const { return count_; }

  Records at_most(int64_t most) const {
    if (count_ > most) {
      fail(ErrorKind::limit, "it has {} {} records; the most is {}", count_, what_, most);
    }
    return *this;
  }

  void require(int64_t index) const {
    if (index < 0 || index >= count_) {
      fail(ErrorKind::invalid, "it asks for {} {}, of {}", what_, index, count_);
    }
  }

  Record operator[](int64_t index) const {
    require(index);
    return first_.after(index * record_size_);
  }

 private:
  Record first_;
  int64_t count_;
  int64_t record_size_;
  std::string_view what_;
};

}  // namespace kiln::studio
