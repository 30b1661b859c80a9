// The window network of Collobert et al. (2011), "Natural Language Processing (Almost) from
// Scratch":
//
//   e_t = the vectors of token t's features, summed or side by side
//   h_t = f([e_{t-r}; ...; e_{t+r}] W + b), which a BiLSTM may then read     the trunk
//   f_t = Network(h_t)                                                       a task's head
//
// Several tasks share e, and if asked the trunk too.
#pragma once

#include "models/model.h"
#include "models/network.h"
#include "models/tagging/tag_chain.h"
#include "models/words/bilstm.h"
#include "models/words/lexicon.h"
#include "models/words/word_lists.h"
#include "text/tokenizer.h"

namespace deepnlp::core {

struct TaggerShape {
  /// The number of extra columns comes from the data and the word lists.
  TaggerShape(Options& options, int64_t extra_columns, bool has_tasks);

  bool has_tasks;  ///< Whether it is a `MultiTaskTagger`'s.
  int64_t dim;
  int64_t feature_dim;  ///< 0 adds the other features' vectors to the word's.
  int64_t window;
  FeatureTemplate features;
  NetworkShape network;
  RecurrentShape recurrent;
  bool shares_trunk;
  bool sentence_level;
  Tokenizer tokenizer;

  bool separate_words() const { return feature_dim > 0 && features.slots() > 1; }
  int64_t token_width() const { return dim + feature_dim * (features.slots() - 1); }
};

class Tagger : public Model {
 public:
  static constexpr const char* kind_name = "tagger";

  /// What training collects from the data before there are any weights.
  struct Inventory {
    Lexicon lexicon;
    WordLists lists;
    Vocabulary tasks;  ///< A plain tagger has one, with an empty name.
    std::vector<TagSet> tags;
    bool ranks;  ///< Whether it has a network that tells real windows from corrupt ones.
  };

  struct Trunk {
    Layer layer;
    std::optional<BiLstm> recurrent;
  };

  struct Head {
    size_t trunk;
    std::optional<Network> network;  ///< Absent if the trunk gives the scores itself.
    TagChain chain;
    double temperature = 1;  ///< Divides the scores before they become confidences.
  };

  Tagger(TaggerShape shape, Inventory inventory, double embedding_radius);
  explicit Tagger(const Archive& file) : Tagger(file, false) {}

  const char* kind() const override { return kind_name; }
  const TaggerShape& shape() const { return shape_; }
  const Lexicon& lexicon() const { return lexicon_; }
  Lexicon& lexicon() { return lexicon_; }
  const WordLists& lists() const { return lists_; }
  const Vocabulary& tasks() const { return tasks_; }
  const std::vector<Trunk>& trunks() const { return trunks_; }
  const Head& head(size_t task) const { return heads_[task]; }
  double& temperature(size_t task) { return heads_[task].temperature; }
  const TagSet& tag_set(size_t task = 0) const { return heads_[task].chain.tags(); }
  const std::optional<Network>& ranker() const { return ranker_; }
  Inventory inventory() const;

  /// Those that a caller's tokens must have.
  int64_t given_columns() const { return shape_.features.extra_columns - lists_.columns(); }
  void check(const Sentences& sentences) const { lexicon_.check(sentences, lists_.columns()); }

  /// e_t, for tokens given as `lexicon().slots()` ids each, and their pre-trained vectors if any.
  Tensor embed(Tape& tape, View<const int32_t> ids, Tensor vectors) const;

  /// f_t, given the trunk's output.
  Tensor scores(Tape& tape, size_t task, Tensor hidden) const {
    return heads_[task].network ? heads_[task].network->forward(hidden, 0) : hidden;
  }

 protected:
  Tagger(const Archive& file, bool has_tasks);

 private:
  Tagger(const Archive& file, const TaggerShape& shape);
  void add_task(const std::string& prefix, TagSet tags);
  void write_extras(ArchiveWriter& file) const override;

  TaggerShape shape_;
  Lexicon lexicon_;
  WordLists lists_;
  Vocabulary tasks_;
  const Parameter& embeddings_;
  const Parameter* feature_embeddings_ = nullptr;
  const Parameter* projection_ = nullptr;  ///< From pre-trained vectors to `dim`.
  std::vector<Trunk> trunks_;
  std::vector<Head> heads_;
  std::optional<Network> ranker_;
};

class MultiTaskTagger final : public Tagger {
 public:
  static constexpr const char* kind_name = "multitask";

  using Tagger::Tagger;
  explicit MultiTaskTagger(const Archive& file) : Tagger(file, true) {}

  const char* kind() const override { return kind_name; }
};

}  // namespace deepnlp::core
