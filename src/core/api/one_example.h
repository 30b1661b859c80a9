#pragma once

#include "api/access.h"
#include "models/recursive/forest.h"

namespace deepnlp::api {

/// A forest of one example. A text may be a part of the last result, so it is copied first.
class OneExample {
 public:
  explicit OneExample(core::Tokenizer tokenizer) : tokenizer_(tokenizer) {}

  core::Forest& read(const Tree& tree) {
    forest_.clear();
    forest_.add(*Access::state(tree));
    return forest_;
  }

  core::Forest& read(std::string_view text) {
    text_ = checked_text(text, "the text");
    forest_.clear();
    forest_.add(tokenizer_, text_);
    return forest_;
  }

  core::Forest& read(Tokens tokens) {
    read_sentence(tokens, sentence_);
    forest_.clear();
    forest_.add(sentence_, 0);
    return forest_;
  }

 private:
  core::Tokenizer tokenizer_;
  std::string text_;
  core::Sentences sentence_;
  core::Forest forest_;
};

}  // namespace deepnlp::api
