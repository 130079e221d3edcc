#include "kiln/formats/materials/shader_script.hpp"

#include <algorithm>
#include <array>

#include "kiln/core/error.hpp"
#include "kiln/core/text.hpp"
#include "kiln/formats/materials/tokens.hpp"

namespace kiln::materials {
namespace {

/// Engines count a keyword's arguments, so several statements may share a line.
bool starts_statement(const Statement& before, const std::string& word) {
  constexpr auto keywords = std::to_array<std::string_view>(
      {"map", "clampmap", "animmap", "diffusemap", "normalmap", "specularmap", "glowmap",
       "blendfunc", "alphafunc", "alphagen", "rgbgen", "tcgen", "tcmod", "depthfunc", "depthwrite",
       "cull", "surfaceparm", "skyparms"});
  const bool is_complete = !before.arguments.empty() || before.keyword == "depthwrite";
  return is_complete && std::ranges::count(keywords, word) > 0;
}

class Parser {
 public:
  explicit Parser(std::string_view text) : tokens_(split_tokens(text)) {}

  std::vector<Shader> parse() {
    std::vector<Shader> shaders;
    while (at_ < tokens_.size()) {
      // Daemon's tables of numbers: `table NAME { { 0, 1 } }`.
      const bool is_table = tokens_[at_].text == "table" && !opens_at(at_ + 1);
      if (is_table && at_ + 1 < tokens_.size()) ++at_;
      const Token& name = tokens_[at_++];
      if (name.is('{') || name.is('}')) {
        fail(ErrorKind::invalid, "line {}: this '{}' belongs to no shader", name.line, name.text);
      }
      if (!opens_at(at_)) {
        fail(ErrorKind::invalid, "line {}: no '{{' follows '{}'", name.line, name.text);
      }
      Shader shader;
      shader.name = tidy_name(name.text);
      parse_block(shader, &shader.stages);
      if (!is_table) shaders.push_back(std::move(shader));
    }
    return shaders;
  }

 private:
  bool opens_at(size_t index) const { return index < tokens_.size() && tokens_[index].is('{'); }

  /// Blocks within it go to `stages`. Those within a stage mean nothing, and are passed over.
  void parse_block(Block& block, std::vector<Block>* stages) {
    const Token& opening = tokens_[at_++];
    for (size_t depth = 1; at_ < tokens_.size();) {
      const Token& token = tokens_[at_];
      if (token.is('{') && stages != nullptr) {
        parse_block(stages->emplace_back(), nullptr);
      } else if (token.is('{') || token.is('}')) {
        ++at_;
        depth = token.is('{') ? depth + 1 : depth - 1;
        block.extent = {opening.begin, token.end};
        if (depth == 0) return;
      } else {
        block.statements.push_back(parse_statement());
      }
    }
    fail(ErrorKind::invalid, "line {}: this '{{' is never closed", opening.line);
  }

  Statement parse_statement() {
    const Token& first = tokens_[at_++];
    Statement statement{fold_case(first.text), {}, {first.begin, first.end}};
    for (; at_ < tokens_.size(); ++at_) {
      const Token& token = tokens_[at_];
      if (token.line != first.line || token.is('{') || token.is('}') ||
          starts_statement(statement, fold_case(token.text))) {
        break;
      }
      statement.arguments.emplace_back(token.text);
      statement.extent.end = token.end;
    }
    return statement;
  }

  std::vector<Token> tokens_;
  size_t at_ = 0;
};

}  // namespace

std::string Statement::word(size_t index) const {
  return index < arguments.size() ? fold_case(arguments[index]) : "";
}

const Statement* Block::find(std::string_view keyword) const {
  const auto last = std::find_if(statements.rbegin(), statements.rend(),
                                 [&](const Statement& each) { return each.keyword == keyword; });
  return last == statements.rend() ? nullptr : &*last;
}

std::vector<Shader> parse_shaders(std::string_view text) { return Parser(text).parse(); }

}  // namespace kiln::materials
