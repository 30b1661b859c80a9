#include "text/conllu.h"

#include <array>
#include <charconv>

#include "text/letters.h"
#include "text/unicode.h"

namespace deepnlp::core {
namespace {

struct Field {
  enum Name { id, form, lemma, upos, xpos, feats, head, deprel, deps, misc, count };
};

struct WordRow {
  std::array<std::string_view, Field::count> fields;
  int64_t line;
  int32_t head = Conllu::blank_head;

  std::string_view value(Field::Name field) const {
    return fields[field] == "_" ? "" : fields[field];
  }
};

std::string_view without_margins(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t\r") + 1);
}

/// Negative if it is not a whole number.
int32_t to_count(std::string_view text) {
  int32_t number = -1;
  const char* end = text.data() + text.size();
  return std::from_chars(text.data(), end, number).ptr == end ? number : -1;
}

/// The start of a user's text, for a message.
std::string_view shortened(std::string_view text) {
  size_t size = std::min<size_t>(text.size(), 40);
  while (size < text.size() && size > 0 && (text[size] & 0xc0) == 0x80) {
    --size;
  }
  return text.substr(0, size);
}

std::string composed(std::string_view word) {
  std::u32string letters;
  to_letters(word, letters);
  std::string text;
  append_utf8(letters, text);
  return text;
}

std::string with_pairs_sorted(std::string_view features) {
  std::vector<std::pair<std::string, std::string_view>> pairs;
  for (const std::string_view pair : split_features(features)) {
    fold(pair, pairs.emplace_back("", pair).first);
  }
  std::sort(pairs.begin(), pairs.end());
  std::string sorted;
  for (const auto& [key, pair] : pairs) {
    sorted.append(sorted.empty() ? "" : "|").append(pair);
  }
  return sorted;
}

/// Reads and checks one sentence at a time.
class ConlluParser {
 public:
  ConlluParser(std::string_view text, std::string_view origin, int64_t first_line)
      : rest_(text), origin_(origin), line_(first_line - 1) {
    if (rest_.substr(0, 3) == "\ufeff") rest_.remove_prefix(3);
  }

  /// Returns false at the end of the text.
  bool next() {
    rows.clear();
    sentence = {};
    rebuilt_text_.clear();
    text_line_ = 0;
    while (!rest_.empty()) {
      const size_t end = std::min(rest_.find('\n'), rest_.size());
      const std::string_view line = without_margins(rest_.substr(0, end));
      rest_.remove_prefix(std::min(end + 1, rest_.size()));
      ++line_;
      if (line.empty() && !rows.empty()) break;
      if (line.empty()) continue;
      line[0] == '#' ? read_comment(without_margins(line.substr(1))) : read_row(line);
    }
    const size_t promised = sentence.multiwords.empty() ? 0 : sentence.multiwords.back().stop;
    if (promised > rows.size()) refuse(range_line_, "the range runs past the sentence's last word");
    if (rows.empty()) return false;
    check_heads();
    check_text();
    return true;
  }

  std::vector<WordRow> rows;
  WrittenSentence sentence;

 private:
  template <class... Parts>
  [[noreturn]] void refuse(int64_t line, const Parts&... cause) const {
    reject(origin_, origin_.empty() ? "" : ", ", "line ", line, ": ", cause...);
  }

  void read_comment(std::string_view comment) {
    const size_t equals = comment.find('=');
    const std::string_view key = without_margins(comment.substr(0, equals));
    if (key.substr(0, 6) == "newdoc" || key.substr(0, 6) == "newpar") {
      sentence.starts_paragraph = true;
    } else if (key == "text" && equals != comment.npos) {
      sentence.text = without_margins(comment.substr(equals + 1));
      text_line_ = line_;
    }
  }

  WordRow split_row(std::string_view line) const {
    const auto columns = std::count(line.begin(), line.end(), '\t') + 1;
    if (columns != Field::count) {
      refuse(line_, "expected the 10 columns of CoNLL-U with tabs between them, but found ",
             columns);
    }
    WordRow row = {{}, line_};
    for (std::string_view& field : row.fields) {
      const size_t end = std::min(line.find('\t'), line.size());
      field = without_margins(line.substr(0, end));
      if (field.empty()) refuse(line_, "a column is empty; write _ where there is no value");
      line.remove_prefix(std::min(end + 1, line.size()));
    }
    return row;
  }

  void read_row(std::string_view line) {
    const WordRow row = split_row(line);
    const std::string_view name = row.fields[Field::id];
    const size_t mark = name.find_first_of("-."), done = rows.size();
    const int64_t number = to_count(name.substr(0, mark));
    const int64_t second = mark == name.npos ? 0 : to_count(name.substr(mark + 1));
    if (number < 0 || second < 0) refuse(line_, "'", shortened(name), "' is not a word's id");
    if (mark != name.npos && name[mark] == '.') return;  // An empty node is not a word.
    if (static_cast<size_t>(number) != done + 1) {
      refuse(line_, "expected the id ", done + 1, ", not ", name,
             number == 1 ? "; a blank line must end each sentence" : "");
    }

    const bool is_covered = !sentence.multiwords.empty() && done < sentence.multiwords.back().stop;
    if (!is_covered) add_token(row);
    if (mark == name.npos) {
      rows.push_back(row);
      sentence.words.push_back(row.fields[Field::form]);
      return;
    }
    if (second <= number || is_covered) refuse(line_, "the range ", name, " is empty or overlaps");
    sentence.multiwords.push_back({done, static_cast<size_t>(second), row.fields[Field::form]});
    range_line_ = line_;
  }

  void add_token(const WordRow& row) {
    sentence.has_space_after =
        row.fields[Field::misc].find("SpaceAfter=No") == std::string_view::npos;
    rebuilt_text_.append(row.fields[Field::form]).append(sentence.has_space_after ? " " : "");
  }

  void check_heads() {
    const auto count = static_cast<int32_t>(rows.size());
    for (WordRow& row : rows) {
      if (row.value(Field::head).empty()) continue;
      row.head = to_count(row.fields[Field::head]);
      if (row.head >= 0 && row.head <= count) continue;
      refuse(row.line, "the head ", shortened(row.fields[Field::head]),
             " is out of range; the sentence has ", count, count == 1 ? " word" : " words");
    }
    // Each walk toward the root marks the words that it passes, and so takes linear time in all.
    std::vector<int32_t> walk_of(count + 1);
    for (int32_t start = 1; start <= count; ++start) {
      int32_t word = start;
      for (; word > 0 && walk_of[word] == 0; word = rows[word - 1].head) {
        walk_of[word] = start;
      }
      if (word <= 0 || walk_of[word] != start) continue;
      refuse(rows[word - 1].line, "the heads form a cycle: word ", word, " depends on itself");
    }
  }

  void check_text() {
    if (text_line_ == 0) {
      sentence.text = without_margins(rebuilt_text_);
      return;
    }
    const std::optional<size_t> misfit = WrittenText::locate(sentence, places_);
    if (!misfit) return;
    const std::string_view rest =
        shortened(without_margins(sentence.text.substr(places_.empty() ? 0 : places_.back().end)));
    if (*misfit == rows.size()) {
      refuse(text_line_, "# text disagrees with the tokens: '", rest, "' follows the last of them");
    }
    refuse(text_line_, "# text disagrees with the tokens: it has '", rest, "' where line ",
           rows[*misfit].line, " has '", shortened(rows[*misfit].fields[Field::form]), "'");
  }

  std::string_view rest_, origin_;
  int64_t line_, text_line_ = 0, range_line_ = 0;
  std::string rebuilt_text_;
  std::vector<WrittenText::Token> places_;
};

}  // namespace

std::vector<std::string_view> split_features(std::string_view features) {
  std::vector<std::string_view> pairs;
  while (!features.empty()) {
    const size_t end = std::min(features.find('|'), features.size());
    if (end > 0) pairs.push_back(features.substr(0, end));
    features.remove_prefix(std::min(end + 1, features.size()));
  }
  return pairs;
}

void Conllu::check(std::string_view text, std::string_view origin, int64_t first_line) {
  ConlluParser parser(text, origin, first_line);
  while (parser.next()) {
  }
}

void Conllu::add(std::string_view text, std::string_view origin, int64_t first_line) {
  check(text, origin, first_line);
  const int32_t source = origins_.add(origin);
  origin_has_features_.resize(origins_.size());
  ConlluParser parser(text, origin, first_line);
  while (parser.next()) {
    bool has_morphology = false;
    for (const WordRow& row : parser.rows) {
      words.add_token(row.fields[Field::form]);
      lemmas.push_back(composed(row.value(Field::lemma)));
      upos.push_back(row.value(Field::upos));
      xpos.push_back(row.value(Field::xpos));
      features.push_back(with_pairs_sorted(row.value(Field::feats)));
      heads.push_back(row.head);
      relations.push_back(row.value(Field::deprel));
      if (!row.value(Field::feats).empty()) origin_has_features_[source] = true;
      has_morphology |= !row.value(Field::feats).empty() || !row.value(Field::upos).empty();
    }
    words.end_sentence();
    written.add(parser.sentence);
    origin_of_.push_back(source);
    has_morphology_.push_back(has_morphology);
  }
}

uint64_t Conllu::fingerprint(uint64_t seed) const {
  for (const StringList* column : {&lemmas, &upos, &xpos, &features, &relations}) {
    seed = checksum(as_bytes(column->bytes()), checksum(as_bytes(column->offsets()), seed));
  }
  return words.fingerprint(checksum(as_bytes(heads), seed));
}

}  // namespace deepnlp::core
