#include "kiln/formats/materials/shader_script.hpp"

#include <algorithm>
#include <array>

#include "kiln/core/error.hpp"
#include "kiln/core/text.hpp"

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

/// Spells out the stage that Enemy Territory's short form stands for, as Daemon reads it.
void expand_implicit(Shader& shader) {
  for (const Statement& statement : shader.statements) {
    if (is_one_of(statement.keyword, "implicitmap", "implicitmask", "implicitblend")) {
      shader.implicit = statement;
    }
  }
  if (!shader.implicit) return;
  const Statement& implicit = *shader.implicit;
  const bool is_own_name = implicit.arguments.empty() || implicit.word().starts_with('-');
  Block stage{{{"diffusemap", {is_own_name ? shader.name : implicit.arguments[0]}}}};
  if (implicit.keyword == "implicitmask") stage.statements.push_back({"alphafunc", {"GE128"}});
  if (implicit.keyword == "implicitblend") stage.statements.push_back({"blendfunc", {"blend"}});
  if (implicit.keyword != "implicitmap" && shader.find("cull") == nullptr) {
    shader.statements.push_back({"cull", {"none"}});
  }
  shader.stages.resize(std::max<size_t>(shader.stages.size(), 1));
  shader.stages.front() = std::move(stage);
}

class Parser {
 public:
  Parser(std::string_view text, Dialect dialect, Comments comments)
      : tokens_(split_tokens(text, dialect, comments)), dialect_(dialect) {}

  Script parse() {
    Script script;
    try {
      parse_into(script.shaders);
    } catch (const Error& error) {
      script.fault = error.what();
    }
    return script;
  }

 private:
  void parse_into(std::vector<Shader>& shaders) {
    const bool has_tables = dialect_ == Dialect::any || dialect_ == Dialect::daemon;
    while (at_ < tokens_.size()) {
      // Daemon's tables of numbers: `table NAME { { 0, 1 } }`.
      const bool is_table =
          has_tables && fold_case(tokens_[at_].text) == "table" && !opens_at(at_ + 1);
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
      shader.has_written_stages = !shader.stages.empty();
      expand_implicit(shader);
      if (!is_table) shaders.push_back(std::move(shader));
    }
  }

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
      // Daemon puts a sign and its number together again, and so does this.
      const bool is_piece = dialect_ == Dialect::daemon && !statement.arguments.empty() &&
                            token.begin == statement.extent.end;
      (is_piece ? statement.arguments.back() : statement.arguments.emplace_back())
          .append(token.text);
      statement.extent.end = token.end;
    }
    return statement;
  }

  std::vector<Token> tokens_;
  Dialect dialect_;
  size_t at_ = 0;
};

/// The words that start a line and come before an opening brace, or end in one.
std::vector<std::string> likely_names(std::string_view text) {
  const std::vector<Token> tokens = split_tokens(text, Dialect::any, Comments::anywhere);
  std::vector<std::string> names;
  for (size_t i = 0; i < tokens.size(); ++i) {
    const std::string_view word = tokens[i].text;
    if (i > 0 && tokens[i - 1].line == tokens[i].line && !tokens[i - 1].is('}')) continue;
    const bool opens = i + 1 < tokens.size() && tokens[i + 1].text.starts_with('{');
    if (opens) names.push_back(tidy_name(word));
    if (word.size() > 1 && word.ends_with('{'))
      names.push_back(tidy_name(word.substr(0, word.size() - 1)));
  }
  return names;
}

Script read_as(std::string_view text, Dialect dialect) {
  if (dialect == Dialect::any) return Parser(text, dialect, Comments::anywhere).parse();
  Script script = Parser(text, dialect, Comments::between_words).parse();
  if (dialect == Dialect::darkplaces || !script.fault.empty()) return script;
  return Parser(text, dialect, Comments::anywhere).parse();
}

}  // namespace

std::string Statement::word(size_t index) const {
  return index < arguments.size() ? fold_case(arguments[index]) : "";
}

const Statement* Block::find(std::string_view keyword) const {
  const auto last = std::find_if(statements.rbegin(), statements.rend(),
                                 [&](const Statement& each) { return each.keyword == keyword; });
  return last == statements.rend() ? nullptr : &*last;
}

Script read_script(std::string_view text, Dialect dialect) {
  Script script = read_as(text, dialect);
  if (script.fault.empty()) return script;
  for (const Dialect other : {Dialect::darkplaces, Dialect::daemon}) {
    if (dialect != Dialect::any) break;
    if (Script second = read_as(text, other); second.fault.empty()) return second;
  }
  if (dialect != Dialect::darkplaces) script.shaders.clear();
  script.lost_names = likely_names(text);
  return script;
}

std::vector<Shader> parse_shaders(std::string_view text, Dialect dialect) {
  Script script = read_script(text, dialect);
  if (!script.fault.empty()) throw Error(ErrorKind::invalid, script.fault);
  return std::move(script.shaders);
}

}  // namespace kiln::materials
