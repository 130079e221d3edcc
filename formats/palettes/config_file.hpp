#pragma once

#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace kiln {

/// One variable of a NeL configuration file. A single value is a list of one.
struct ConfigVariable {
  using Value = std::variant<double, std::string>;

  std::vector<Value> values;
  int line = 0;  ///< Of its last assignment.
};

using ConfigVariables = std::map<std::string, ConfigVariable, std::less<>>;

/// `name = value;` and `name += {a, b};`, with comments, arithmetic and earlier variables. Throws
/// an `invalid` or `limit` error that starts with the line.
ConfigVariables parse_config(std::string_view text);

}  // namespace kiln
