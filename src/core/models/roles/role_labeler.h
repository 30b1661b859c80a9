// The sentence network of Collobert et al. (2011), which tags word i for the predicate at v:
//
//   x_t = [e_{t-r}; ...; e_{t+r}], or a BiLSTM's state
//   m   = max_t (x_t W + P[t - v] + D[t - i])          elementwise, with the distances clipped
//   h   = f(m H + x_i A + x_v B + Q[i - v] + b)
//   f_i = Network(h)
//
// The convolution is linear, so a distance's share of it is a row of a table, and x W is computed
// once for a sentence. The terms A, B and Q are not the paper's: they spare the pool from having to
// find the two words. Another network on x_t tells whether word t is a predicate.
#pragma once

#include "models/model.h"
#include "models/network.h"
#include "models/roles/framed_sentences.h"
#include "models/tagging/tag_chain.h"
#include "models/words/bilstm.h"
#include "models/words/word_encoder.h"
#include "text/tokenizer.h"

namespace deepnlp::core {

struct RoleShape {
  explicit RoleShape(Options& options);

  int64_t dim;
  RecurrentShape recurrent;
  int64_t window;
  int64_t filters;
  NetworkShape network;
  Tokenizer tokenizer;
};

/// A long sentence is read in overlapping parts, so that time and memory are linear in its length.
struct Excerpt {
  /// How many words either side of a predicate its arguments are looked for in.
  static constexpr int64_t reach = 128;

  static std::vector<Excerpt> cut(const Sentences& sentences);

  int32_t sentence;
  Range own;   ///< The tokens whose predicates it deals with.
  Range read;  ///< Those, and their surroundings.
};

/// Calls `visit(sentence, frame, the excerpt that owns its predicate)`.
template <class Visit>
void for_each_frame(const std::vector<Excerpt>& excerpts, const std::vector<Frames>& given,
                    Visit visit) {
  for (size_t first = 0; first < excerpts.size(); ++first) {
    const int32_t sentence = excerpts[first].sentence;
    if (first > 0 && excerpts[first - 1].sentence == sentence) continue;
    for (const Frame& frame : given[sentence]) {
      visit(sentence, frame, first + frame.predicate / Excerpt::reach);
    }
  }
}

/// A predicate and the words to tag for it, as rows of a `RoleLabeler::Reading`.
struct Question {
  Range words;
  int64_t predicate;
};

class RoleLabeler final : public Model {
 public:
  static constexpr const char* kind_name = "roles";
  static constexpr FeatureTemplate features = {WordShape::pattern, 3, 0, 0};

  /// A tag set that knows only the predicate.
  static TagSet initial_tags();

  RoleLabeler(const RoleShape& shape, Lexicon lexicon, TagSet tags);
  explicit RoleLabeler(const Archive& file);

  const char* kind() const override { return kind_name; }
  const RoleShape& shape() const { return shape_; }
  const WordEncoder& words() const { return words_; }
  WordEncoder& words() { return words_; }
  const TagChain& chain() const { return chain_; }
  std::vector<std::string_view> labels() const;

  /// All that does not depend on the predicate.
  struct Reading {
    Tensor convolved;  ///< x W above P.
    Tensor direct;     ///< x A above x B above Q.
    Tensor detected;   ///< For each word, the scores of not being a predicate and of being one.
  };
  Reading read(Tape& tape, const WordInputs& words, View<const int32_t> offsets,
               double dropout) const;

  /// f_i for each word of each question, and where each question's rows start.
  struct Answers {
    Tensor scores;
    View<const int32_t> offsets;
  };
  Answers answer(Tape& tape, const Reading& reading, View<const Question> questions) const;

 private:
  void write_extras(ArchiveWriter& file) const override;

  RoleShape shape_;
  WordEncoder words_;
  std::optional<BiLstm> lstm_;
  int64_t width_;  ///< Of x.
  const Parameter &convolution_, &from_predicate_, &from_word_;
  Layer pooled_;
  const Parameter &word_, &predicate_, &between_;
  Network network_, detector_;
  TagChain chain_;
};

}  // namespace deepnlp::core
