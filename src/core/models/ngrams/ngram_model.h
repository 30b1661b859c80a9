#pragma once

#include "models/language/language_model.h"
#include "models/ngrams/ngram_tables.h"

namespace deepnlp::core {

extern const Kind ngram_kind;

class NgramModel final : public LanguageModel {
 public:
  NgramModel(LanguageWords words, NgramTables tables);
  explicit NgramModel(const Archive& file);

  const Kind& kind() const override { return ngram_kind; }
  size_t state_bytes() const override { return tables_.state_bytes(); }
  std::unique_ptr<LanguageScorer> make_scorer() const override;

  const NgramTables& tables() const { return tables_; }

 private:
  void write_extras(ArchiveWriter& file) const override;

  NgramTables tables_;
};

}  // namespace deepnlp::core
