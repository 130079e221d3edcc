#include "kiln/formats/palettes/config_file.hpp"

#include <algorithm>
#include <charconv>

#include "kiln/core/error.hpp"

namespace kiln {
namespace {

using Value = ConfigVariable::Value;
using Values = std::vector<Value>;

constexpr std::string_view name_letters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
constexpr int max_nesting = 64;
constexpr size_t max_values = 1 << 16;

/// Recursive descent. `rest_` always starts at a token.
class Parser {
 public:
  explicit Parser(std::string_view text) : rest_(text) { advance(0); }

  ConfigVariables parse() && {
    while (!rest_.empty()) statement();
    return std::move(variables_);
  }

 private:
  [[noreturn]] void stop(std::string_view cause, ErrorKind kind = ErrorKind::invalid) const {
    fail(kind, "line {}: {}", token_line_, cause);
  }

  [[noreturn]] void expected(std::string_view what) const {
    const std::string_view found =
        rest_.substr(0, std::min(rest_.find('\n'), rest_.find_first_of(" ,;", 12)));
    stop(fmt::format("expected {} before {}", what,
                     found.empty() ? "the end" : fmt::format("'{}'", found)));
  }

  /// Takes a token of `length`, and the blanks and comments after it.
  std::string_view advance(size_t length) {
    const std::string_view token = rest_.substr(0, length);
    token_line_ = line_;
    do {
      length = std::min(length, rest_.size());
      line_ += static_cast<int>(std::ranges::count(rest_.substr(0, length), '\n'));
      rest_.remove_prefix(length);
      length = rest_.find_first_not_of(" \t\n");
      if (rest_.starts_with("\u00A0")) length = 2;  // A no-break space, from a web page.
      if (rest_.starts_with("//") || rest_.starts_with('#')) length = rest_.find('\n');
      if (rest_.starts_with("/*")) length = std::min(rest_.find("*/", 2), rest_.size()) + 2;
    } while (length != 0 && !rest_.empty());
    return token;
  }

  bool accept(std::string_view token) {
    return rest_.starts_with(token) && !advance(token.size()).empty();
  }

  void require(std::string_view token) {
    if (!accept(token)) expected(fmt::format("'{}'", token));
  }

  std::string_view name(std::string_view what) {
    const size_t length = rest_.find_first_not_of(name_letters);
    if (length != 0 && !rest_.empty()) return advance(length);
    token_line_ = line_;
    expected(what);
  }

  void statement() {
    if (accept(";")) return;
    const std::string target(name("a name"));
    const int line = token_line_;
    const bool appends = accept("+=");
    if (!appends) require("=");
    Values values = appends ? variables_[target].values : Values();
    const bool is_list = accept("{");
    while (!is_list || !accept("}")) {
      const Values more = sum(0);
      values.insert(values.end(), more.begin(), more.end());
      if (values.size() > max_values) {
        stop(fmt::format("the list has over {} values", max_values), ErrorKind::limit);
      }
      if (!is_list) break;
      if (!accept(",") && !rest_.starts_with('}')) expected("',' or '}'");
    }
    require(";");
    variables_[target] = {std::move(values), line};
  }

  double number_in(const Values& values) const {
    const double* number = values.size() == 1 ? std::get_if<double>(values.data()) : nullptr;
    if (number == nullptr) stop("arithmetic needs numbers");
    return *number;
  }

  Values sum(int depth) {
    Values left = product(depth);
    while (rest_.starts_with('+') || rest_.starts_with('-')) {
      const double sign = advance(1) == "+" ? 1 : -1;
      left = Values{number_in(left) + sign * number_in(product(depth))};
    }
    return left;
  }

  Values product(int depth) {
    Values left = operand(depth);
    while (rest_.starts_with('*') || rest_.starts_with('/')) {
      const bool multiplies = advance(1) == "*";
      const double right = number_in(operand(depth));
      left = Values{multiplies ? number_in(left) * right : number_in(left) / right};
    }
    return left;
  }

  Values operand(int depth) {
    if (depth > max_nesting) {
      stop(fmt::format("the expression nests too deep; the most is {}", max_nesting),
           ErrorKind::limit);
    }
    if (accept("-")) return {-number_in(operand(depth + 1))};
    if (accept("+")) return operand(depth + 1);
    if (accept("(")) {
      Values inner = sum(depth + 1);
      require(")");
      return inner;
    }
    if (rest_.starts_with('"')) return {quoted()};
    if (rest_.find_first_of("0123456789.") == 0) return {number()};
    const std::string_view source = name("a value");
    const auto found = variables_.find(source);
    if (found == variables_.end())
      stop(fmt::format("'{}' is not defined; text needs double quotes", source));
    return found->second.values;
  }

  /// There are no escapes, so Windows paths stand as they are.
  std::string quoted() {
    const size_t end = rest_.find_first_of("\"\n", 1);
    token_line_ = line_;
    if (end == std::string_view::npos || rest_[end] != '"')
      stop("a string lacks its closing quote");
    return std::string(advance(end + 1).substr(1, end - 1));
  }

  double number() {
    const bool hex = rest_.starts_with("0x");
    double value = 0;
    const auto [end, error] =
        std::from_chars(rest_.data() + (hex ? 2 : 0), rest_.data() + rest_.size(), value,
                        hex ? std::chars_format::hex : std::chars_format::general);
    if (error != std::errc()) expected("a number");
    advance(end - rest_.data());
    return value;
  }

  std::string_view rest_;
  int line_ = 1;        ///< Of the next token.
  int token_line_ = 1;  ///< Of the last one taken, which is where something is missing.
  ConfigVariables variables_;
};

}  // namespace

ConfigVariables parse_config(std::string_view text) { return Parser(text).parse(); }

}  // namespace kiln
