#pragma once

#include "deepnlp/document.h"
#include "deepnlp/model.h"

namespace deepnlp {

/// A span to learn from. Offsets count bytes.
struct LabeledSpan {
  size_t start, end;
  std::string_view label;
};

/// Gives each token a tag: parts of speech, chunks, names, or labels of your own.
class DEEPNLP_API Tagger : public Model {
 public:
  /// Examples, either all tagged sentences or all texts with spans. They are copied, and one that
  /// is refused leaves the others as they were.
  class DEEPNLP_API Data {
   public:
    Data();
    Data(const Data& other);
    Data& operator=(const Data& other);
    ~Data();

    /// From sentences that come with the `text` that they were split from, the model learns to
    /// split raw text in the same way.
    void add(Tokens tokens, Strings tags, std::string_view text = {});

    /// `origin`, such as "notes.json, line 7", names the text in messages about its spans.
    void add_text(std::string_view text, List<LabeledSpan> spans, std::string_view origin = {});

   private:
    friend struct api::Access;

    std::unique_ptr<core::TaggerData> state_;
  };

  explicit Tagger(const Model& model);
  static Tagger fit(const Data& data, const Options& options = {},
                    const Data* validation = nullptr);
  [[nodiscard]] Tagger partial_fit(const Data& data, const Options& options = {},
                                   const Data* validation = nullptr) const;

  /// Span F1 if the tags mark spans, and otherwise accuracy.
  double score(const Data& data, int threads = 1) const;

  /// The tags seen in training.
  std::vector<std::string_view> labels() const;

  /// A tag for each token.
  View<const std::string_view> predict(Tokens sentence, Workspace& workspace) const;

  /// Splits raw text into sentences and tokens, and tags them.
  Document annotate(std::string_view text, Workspace& workspace) const;

  /// The same for a ready sentence, whose text is its words with a space between them.
  Document annotate_tokens(Tokens sentence, Workspace& workspace) const;
};

}  // namespace deepnlp
