#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

// Valve's KeyValues, as Source reads a material from them on a PC with HDR.
namespace kiln::materials {

/// The text of the file with this name, from the game's root. Empty if there is none.
using ReadInclude = std::function<std::optional<std::string>(const std::string& name)>;

struct Vmt {
  std::string shader;                                      ///< In lower case.
  std::map<std::string, std::string, std::less<>> values;  ///< By key in lower case.

  /// Empty if there is no such key. A vector has its brackets: "[1 0.5 0]".
  std::string value(std::string_view key) const;
  bool is_on(std::string_view key) const;
};

/// The keys whose conditions hold. A `patch` is applied to the file that it includes. Throws an
/// `invalid` error for what is no VMT, and for a patch whose base is missing.
Vmt parse_vmt(std::string_view text, const ReadInclude& read_include);

}  // namespace kiln::materials
