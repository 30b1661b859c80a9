#pragma once

#include <memory>

#include "deepnlp/lists.h"
#include "deepnlp/opaque.h"

namespace deepnlp {

/// Plain text to learn from. It is kept as four bytes a token, in a temporary file once it is
/// large, so there may be any amount. No window of words reaches from one text into the next.
class DEEPNLP_API Corpus {
 public:
  /// A model that is trained on it takes its tokenizer.
  explicit Corpus(std::string_view tokenizer = "unicode");
  Corpus(const Corpus&) = delete;
  Corpus& operator=(const Corpus&) = delete;

  void add_text(std::string_view text);
  void add_tokens(Strings tokens);

 private:
  friend struct api::Access;

  std::shared_ptr<core::Corpus> state_;
};

}  // namespace deepnlp
