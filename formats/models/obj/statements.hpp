#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "kiln/formats/models/import.hpp"

// The syntax that OBJ and MTL share: a keyword and its arguments to a line.
namespace kiln::obj {

/// A number in any spelling that exporters use: `.5`, `+5.`, `5E-001`, `0,5`, `5.0d-1`, `0.5f`,
/// `nan`, `-1.#IND`.
std::optional<double> to_number(std::string_view word);

/// A whole number, which may be spelt as any other.
std::optional<int64_t> to_index(std::string_view word);

/// What is left of a statement's arguments.
class Words {
 public:
  explicit Words(std::string_view text = {}) : rest_(text) {}

  /// Empty at the end, and where a comment begins.
  std::string_view next();
  /// The next word if it is a number. Otherwise it stays.
  std::optional<double> number();
  /// All that is left, in UTF-8, without quotes around it or a comment after it.
  std::string name() const;
  /// The same as a list. Names have spaces too, so each ends at its closing quote or `extension`.
  std::vector<std::string> file_names(std::string_view extension) const;

 private:
  std::string_view rest_;
};

/// Walks through a file's statements. It skips empty lines, and joins those that end in `\`.
class Statements {
 public:
  /// `bytes` must outlive it.
  explicit Statements(ByteView bytes);
  Statements(const Statements&) = delete;
  Statements& operator=(const Statements&) = delete;

  /// False at the end of the file.
  bool next();

  /// In lower case. A comment's begins with `#`.
  std::string_view keyword() const { return keyword_; }
  Words arguments() const { return Words(arguments_); }
  /// Where the statement begins, counted from 1.
  size_t line() const { return line_; }
  /// Whether the file stops within this line.
  bool is_unfinished() const { return is_unfinished_; }

  /// Throws an `invalid` error that quotes the statement.
  [[noreturn]] void reject(std::string_view reason) const;
  /// Notes that the statement was not understood.
  void skip();
  /// One warning for all that were skipped, about the file called `name` if that is not the model.
  void warn_of_skipped(importing::Import& import, std::string_view name = {}) const;

 private:
  std::string_view take_line();
  std::string quoted() const;

  std::string decoded_;  ///< Only for UTF-16. Other files are read where they lie.
  std::string joined_;
  std::string keyword_;
  std::string_view rest_, statement_, arguments_;
  size_t line_ = 0;
  size_t lines_taken_ = 0;
  bool is_unfinished_ = false;
  size_t skipped_ = 0;
  std::string first_skipped_;
};

}  // namespace kiln::obj
