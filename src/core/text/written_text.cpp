#include "text/written_text.h"

#include "text/unicode.h"

namespace deepnlp::core {
namespace {

size_t after_spaces(std::string_view text, size_t at) {
  while (at < text.size() && decode(text, at).kind == CharClass::space) {
    at += decode(text, at).size;
  }
  return at;
}

/// The place of a form that comes next in the text from `at` on.
std::optional<WrittenText::Token> match(std::string_view text, size_t at, std::string_view form) {
  const size_t begin = after_spaces(text, at);
  size_t end = begin;
  for (size_t own = after_spaces(form, 0); own < form.size(); own = after_spaces(form, own)) {
    const size_t size = decode(form, own).size;
    end = after_spaces(text, end);
    if (text.substr(end, size) != form.substr(own, size)) return std::nullopt;
    end += size;
    own += size;
  }
  return WrittenText::Token{begin, end};
}

/// Calls `visit` with each token, of one word or of several, until that returns false.
template <class Visit>
void for_each_token(const WrittenSentence& sentence, Visit visit) {
  auto next = sentence.multiwords.begin();
  for (size_t word = 0; word < sentence.words.size();) {
    const bool is_multiword = next != sentence.multiwords.end() && next->first == word &&
                              next->stop > word && next->stop <= sentence.words.size();
    const WrittenSentence::Multiword token =
        is_multiword ? *next++ : WrittenSentence::Multiword{word, word + 1, sentence.words[word]};
    if (!visit(token)) return;
    word = token.stop;
  }
}

}  // namespace

std::optional<size_t> WrittenText::locate(const WrittenSentence& sentence,
                                          std::vector<Token>& out) {
  out.clear();
  std::optional<size_t> misfit;
  size_t at = 0;
  for_each_token(sentence, [&](const WrittenSentence::Multiword& token) {
    const std::optional<Token> place = match(sentence.text, at, token.form);
    if (place) {
      at = out.emplace_back(*place).end;
    } else {
      misfit = token.first;
    }
    return !misfit;
  });
  const bool is_left_over = after_spaces(sentence.text, at) < sentence.text.size();
  return !misfit && is_left_over ? sentence.words.size() : misfit;
}

void WrittenText::add(const WrittenSentence& sentence) {
  if (sentence.words.empty() || locate(sentence, scratch_)) return;
  texts_.push_back(sentence.text);
  layouts_.push_back({sentence.starts_paragraph, sentence.has_space_after});
  tokens_.insert(tokens_.end(), scratch_.begin(), scratch_.end());
  offsets_.push_back(static_cast<int32_t>(tokens_.size()));
  for_each_token(sentence, [&](const WrittenSentence::Multiword& token) {
    words_.push_back(sentence.words[token.first]);
    for (size_t word = token.first + 1; word < token.stop; ++word) {
      words_.extend_last({&Documents::word_separator, 1});
      words_.extend_last(sentence.words[word]);
    }
    return true;
  });

  const auto touch = [](Token a, Token b) { return a.end == b.begin; };
  has_subtle_tokens_ |=
      !sentence.multiwords.empty() ||
      std::adjacent_find(scratch_.begin(), scratch_.end(), touch) != scratch_.end();
}

Documents WrittenText::documents() const {
  Documents documents;
  for (int32_t sentence = 0; sentence < size(); ++sentence) {
    documents.begin_text(text(sentence));
    const Range own = tokens_of(sentence);
    for (int64_t t = own.begin; t < own.end; ++t) {
      documents.add_token({tokens_[t].begin, tokens_[t].end, t + 1 == own.end}, words(t));
    }
  }
  return documents;
}

}  // namespace deepnlp::core
