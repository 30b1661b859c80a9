#pragma once

#include "api/c/handles.h"

namespace deepnlp::api {

/// A C sentence, as a container that `Tokens` can borrow. Its tokens borrow in turn, so each is
/// valid only until the next is asked for.
class TokenArray {
 public:
  explicit TokenArray(deepnlp_tokens tokens) : tokens_(tokens) {
    required(tokens.fields, "the list of tokens", tokens.count);
  }

  size_t size() const { return tokens_.count; }

  const TextArray& operator[](size_t index) const {
    const size_t width = 1 + tokens_.extra_columns;
    return current_ = TextArray(tokens_.fields + index * width, width, "a token");
  }

 private:
  deepnlp_tokens tokens_;
  mutable TextArray current_ = {nullptr, 0, ""};
};

}  // namespace deepnlp::api
