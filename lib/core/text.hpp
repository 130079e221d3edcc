#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kiln {

/// Unicode's lower case, for comparing names, whatever the locale. An offset into the result holds
/// for `text` too: the few letters that would change their size in UTF-8, such as the Turkish
/// dotted I, stay as they are, and so do bytes that are not UTF-8.
std::string fold_case(std::string_view text);

std::vector<std::string_view> split(std::string_view text, char separator);

/// "a, b or c", with `last` as the final word.
std::string list_in_words(std::span<const std::string> items, std::string_view last = "or");

/// "1 job", "2 jobs".
std::string counted(size_t count, std::string_view noun);

/// The valid name that is fewest keystrokes from `typed`. Empty if none is like it.
std::string nearest_name(std::string_view typed, std::span<const std::string> valid);

/// To end a message with: "; did you mean 'that'?", or else a full stop.
std::string suggestion(std::string_view typed, std::span<const std::string> valid);

/// "unknown `what` 'typed'", with the nearest valid name, or else with all of them.
std::string describe_unknown(std::string_view what, std::string_view typed,
                             std::span<const std::string> valid);

/// Throws that as a usage error.
[[noreturn]] void refuse_unknown(std::string_view what, std::string_view typed,
                                 std::span<const std::string> valid);

/// Control characters written out as \xNN, so that a file's name cannot drive a terminal.
std::string printable(std::string_view text);

template <class... Names>
bool is_one_of(std::string_view word, Names... names) {
  return ((word == names) || ...);
}

}  // namespace kiln
