#pragma once

#include <string>
#include <string_view>

namespace kiln {

/// The same for all names that `FileSource::find_any_case` takes for one: without case, and with
/// each accent joined to its letter, since macOS keeps the two apart.
std::string plain_spelling(std::string_view name);

}  // namespace kiln
