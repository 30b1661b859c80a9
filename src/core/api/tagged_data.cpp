#include "api/tagged_data.h"

namespace deepnlp {

void api::add_tokens(Tokens tokens, core::Sentences& out) {
  core::Sentences checked;
  read_sentence(tokens, checked);
  if (out.token_count() == 0) out.extra_columns = checked.extra_columns;
  if (tokens.size() > 0 && checked.extra_columns != out.extra_columns) {
    core::reject("these tokens have ", checked.extra_columns,
                 " feature columns, but earlier ones have ", out.extra_columns);
  }
  out.add_sentence(checked, checked.tokens_of(0));
}

void api::add_tagged(Tokens tokens, Strings tags, core::TaggedSentences& out) {
  if (tokens.size() != tags.size()) {
    core::reject("a sentence has ", tokens.size(), " tokens but ", tags.size(), " tags");
  }
  const core::StringList checked = checked_strings(tags, "a tag");
  add_tokens(tokens, out.tokens);
  for (int32_t t = 0; t < checked.size(); ++t) {
    out.tags.add_token(checked[t]);
  }
  out.tags.end_sentence();
}

void api::add_written(Tokens tokens, Strings tags, std::string_view text, core::TaggerData& out) {
  core::WrittenSentence sentence = {checked_text(text, "the text")};
  add_tagged(tokens, tags, out.sentences);
  if (text.empty()) return;
  const core::Sentences& all = out.sentences.tokens;
  for (auto [t, end] = all.tokens_of(all.size() - 1); t < end; ++t) {
    sentence.words.push_back(all.token(t));
  }
  out.written.add(sentence);
}

Options& Options::add_gazetteer(Strings names) {
  state_->resources.gazetteers.push_back(api::checked_strings(names, "a name"));
  return *this;
}

Options& Options::set_clusters(Strings words, Strings clusters) {
  state_->resources.clusters = core::classes_from_clusters(
      api::checked_strings(words, "a word"), api::checked_strings(clusters, "a cluster"));
  return *this;
}

}  // namespace deepnlp
