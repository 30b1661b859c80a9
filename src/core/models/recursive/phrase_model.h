#pragma once

#include "models/encoder/encoding.h"
#include "models/layer.h"
#include "models/model.h"
#include "models/recursive/levels.h"
#include "models/recursive/phrase_data.h"

namespace deepnlp::core {

/// What the recursive models share: a vector for every node, and a softmax over it.
class PhraseModel : public Model {
 public:
  int64_t dim() const { return dim_; }
  Tokenizer tokenizer() const { return tokenizer_; }
  const Vocabulary& labels() const { return labels_; }
  const SequenceEncoder& encoder() const { return encoder_; }
  WordEncoder& words() { return encoder_.words(); }

  std::vector<std::string_view> label_names() const override { return labels_.keys().views(); }

  bool continues_with(std::string_view resource, size_t) const override {
    return resource == "parser" || encoder_.lexicon().vectors();  // A parser may be added later.
  }

  /// Of `PhraseData`: the accuracy on the labelled roots, or with no labels minus the mean error.
  double score(const Session& session, AnyData data) const override;
  double score(const PhraseData::Encoded& data, bool by_labels, int threads) const;

  /// Comes before `compose`. A model that cannot find trees itself has these texts parsed, or
  /// refuses.
  virtual void supply_trees(Forest&, Range /*texts*/, int /*threads*/) const {}

  /// Finds any trees that are missing, and composes them.
  virtual Phrases compose(Encoding& encoding, View<BinaryTree> trees) const = 0;

  /// For a model with labels.
  Tensor node_scores(Tensor vectors) const { return (*output_)(vectors); }

  /// A row that describes each whole text, and the scores of its labels. By default the root's.
  virtual int64_t summary_width() const { return dim_; }
  virtual Tensor summaries(const Phrases& phrases) const;
  virtual Tensor text_scores(Tensor summaries) const { return node_scores(summaries); }

  /// For a parser, the scores of each word's tags.
  virtual Tensor tag_scores(const Phrases&) const { return {}; }

  /// For an autoencoder, a tensor whose elements add up to the batch's error.
  virtual Tensor reconstruction_error(const Phrases&) const { return {}; }

 protected:
  PhraseModel(Lexicon lexicon, Vocabulary labels, int64_t dim, Tokenizer tokenizer);

  /// A subclass calls this after declaring its own parameters, so that a model that first learns
  /// without labels can gain these later.
  void add_output();

  static Lexicon read_lexicon(const Archive& file) { return {WordEncoder::features, false, file}; }

  void write_extras(ArchiveWriter& file) const override;

  SequenceEncoder encoder_;

 private:
  int64_t dim_;
  Tokenizer tokenizer_;
  Vocabulary labels_;
  std::optional<Layer> output_;
};

}  // namespace deepnlp::core
