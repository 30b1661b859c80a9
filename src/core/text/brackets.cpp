#include "text/brackets.h"

#include "text/unicode.h"

namespace deepnlp::core {
namespace {

constexpr std::string_view spaces = " \t\n\r", delimiters = "() \t\n\r";
constexpr std::pair<char, std::string_view> escapes[] = {
    {'(', "-LRB-"}, {')', "-RRB-"}, {' ', "-SP-"}};
constexpr const char* expected = "expected trees in brackets, such as (S (NP Time) (VP flies))";

std::string unescape(std::string_view token) {
  std::string text;
  while (!token.empty()) {
    const auto starts = [&](const auto& escape) {
      return token.substr(0, escape.second.size()) == escape.second;
    };
    const auto* escape = std::find_if(std::begin(escapes), std::end(escapes), starts);
    const bool is_escaped = escape != std::end(escapes);
    text += is_escaped ? escape->first : token[0];
    token.remove_prefix(is_escaped ? escape->second.size() : 1);
  }
  return text;
}

void append_escaped(std::string_view text, std::string& out) {
  for (const char c : text) {
    if (delimiters.find(c) == delimiters.npos) {
      out += c;
    } else {
      out += escapes[c == '(' ? 0 : (c == ')' ? 1 : 2)].second;
    }
  }
}

std::string excerpt(std::string_view token) {
  size_t size = std::min<size_t>(token.size(), 30);
  while (size < token.size() && is_continuation(token[size])) {
    ++size;
  }
  return join("'", token.substr(0, size), "'");
}

}  // namespace

void BracketReader::settle_label(std::string_view label) {
  if (awaits_label_) builder_.open(label);
  awaits_label_ = false;
}

void BracketReader::read_token(std::string_view token) {
  if (awaits_label_) {
    // As labels, these two are the treebank's own parts of speech.
    const bool stands = token == "-LRB-" || token == "-RRB-";
    return settle_label(token == "_" ? "" : (stands ? std::string(token) : unescape(token)));
  }
  if (builder_.depth() > 0) return builder_.add_word(unescape(token));
  const std::string previous =
      first_line_ > 0 ? join(", after the tree that began on line ", first_line_) : "";
  reject(origin_, ", line ", line_, ": ", excerpt(token), " is outside any bracket", previous, "; ",
         expected);
}

void BracketReader::close(std::vector<Found>& found) {
  settle_label("");
  if (builder_.depth() == 0) {
    reject(origin_, ", line ", first_line_ > 0 ? first_line_ : line_,
           ": the tree that begins here has a closing bracket too many, on line ", line_);
  }
  builder_.close();
  if (builder_.depth() == 0) found.push_back({builder_.finish(), first_line_});
}

std::vector<BracketReader::Found> BracketReader::read(std::string_view text) {
  std::vector<Found> found;
  for (size_t at = 0; at < text.size();) {
    const size_t end = std::min(text.find_first_of(delimiters, at), text.size());
    if (end > at) {
      read_token(text.substr(at, end - at));
      at = end;
      continue;
    }
    const char c = text[at++];
    if (spaces.find(c) != spaces.npos) {
      line_ += c == '\n';
    } else if (c == ')') {
      close(found);
    } else {
      settle_label("");
      if (builder_.depth() == 0) first_line_ = line_;
      awaits_label_ = true;
    }
  }
  return found;
}

void BracketReader::finish() const {
  if (builder_.depth() == 0 && !awaits_label_) return;
  reject(origin_, ", line ", first_line_,
         ": the tree that begins here is never closed; a bracket in a word is written -LRB-");
}

Tree parse_tree(std::string_view text) {
  BracketReader reader("the text");
  const std::vector<BracketReader::Found> found = reader.read(text);
  reader.finish();
  if (found.size() != 1) reject("expected one tree in brackets, but found ", found.size());
  return found[0].tree;
}

std::string print_tree(const Tree& tree) {
  std::string out;
  const auto open = [&](int32_t node) {
    out += node > 0 ? " (" : "(";
    const bool is_wrapper = node == 0 && tree.child_count(0) == 1 && !tree.is_word(1);
    append_escaped(tree.text(node).empty() && !is_wrapper ? "_" : tree.text(node), out);
  };
  const auto word = [&](int32_t node) { append_escaped(tree.text(node), out += ' '); };
  tree.walk(open, word, [&](int32_t) { out += ')'; });
  return out;
}

}  // namespace deepnlp::core
