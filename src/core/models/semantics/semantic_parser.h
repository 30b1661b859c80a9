#pragma once

#include "models/knowledge/link_prediction.h"
#include "models/semantics/sense_terms.h"
#include "models/training.h"

namespace deepnlp::core {

extern const Kind semantics_kind;

/// One energy over WordNet, the clauses of a text, and its words' senses. See sense_scorer.h.
class SemanticParser final : public Model {
 public:
  struct Shape {
    explicit Shape(Options& options, int64_t usual_dim = 64);

    TripleShape triples;
    double prior;
  };

  /// `answers` are the lemmas that have stood in clauses.
  SemanticParser(const Shape& shape, std::shared_ptr<const Annotator> annotator, SenseTerms terms,
                 Candidates answers);
  explicit SemanticParser(const Archive& file);

  const Kind& kind() const override { return semantics_kind; }
  /// It has its own WordNet and annotator, and vectors are only a start.
  bool continues_with(std::string_view, size_t) const override { return true; }

  /// Of `SenseData`: see `sense_f1`.
  double score(const Session& session, AnyData data) const override;
  const std::shared_ptr<const Annotator>& annotator() const { return annotator_; }
  const SenseTerms& terms() const { return terms_; }
  const SenseInventory& inventory() const { return terms_.inventory(); }
  const TripleNetwork& network() const { return network_; }
  const Candidates& answers() const { return answers_; }

  /// Before training: words start at their vectors, and a synset at the mean of its lemmas'.
  void start_from(const FixedVectors& vectors);

  struct Choice {
    int32_t sense = SenseInventory::absent;  ///< For a token without a lemma.
    float probability = 1;
  };

  /// For each token, its best sense with the rest of its sentence fixed.
  std::vector<Choice> choose_senses(const ClauseAnalysis& analysis, int threads,
                                    Monitor& monitor) const;

  /// The best lemmas for the empty one of subject, verb and object. The others are words or the
  /// names of synsets.
  std::vector<Completion> answer(const std::array<std::string_view, 3>& question,
                                 size_t count) const;

 private:
  void write_extras(ArchiveWriter& file) const override;
  Term term_for(std::string_view name, Slot slot) const;

  std::shared_ptr<const Annotator> annotator_;
  SenseTerms terms_;
  Candidates answers_;
  TripleNetwork network_;
  double prior_;
};

/// A token's keys are those of its right senses with spaces between them, and may be none.
struct SenseData {
  Sentences sentences;
  StringList keys;
};

/// Over the tokens that have keys.
double sense_f1(const SenseInventory& inventory, View<const SemanticParser::Choice> found,
                const StringList& keys);

}  // namespace deepnlp::core
