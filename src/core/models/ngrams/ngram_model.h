#pragma once

#include "models/language/language_model.h"
#include "models/ngrams/ngram_tables.h"

namespace deepnlp::core {

class NgramModel final : public LanguageModel {
 public:
  static constexpr const char* kind_name = "ngram";

  NgramModel(LanguageWords words, NgramTables tables);
  explicit NgramModel(const Archive& file);

  const char* kind() const override { return kind_name; }
  size_t state_bytes() const override { return tables_.state_bytes(); }
  std::unique_ptr<LanguageScorer> make_scorer() const override;

  const NgramTables& tables() const { return tables_; }

 private:
  void write_extras(ArchiveWriter& file) const override;

  NgramTables tables_;
};

/// By modified Kneser-Ney smoothing.
std::shared_ptr<NgramModel> estimate_ngrams(std::string_view options, const Corpus& corpus,
                                            Monitor& monitor);

}  // namespace deepnlp::core
