#include "models/ngrams/ngram_model.h"

#include "base/json.h"
#include "models/ngrams/kneser_ney.h"

namespace deepnlp::core {
namespace {

int64_t read_order(Options& options) {
  return options.integer("order", 5, 1, NgramTables::most_order);
}

class NgramScorer final : public LanguageScorer {
 public:
  explicit NgramScorer(const NgramModel& model)
      : LanguageScorer(model.state_bytes(), model.words().size()), tables_(model.tables()) {}

  void begin(std::byte* state) override { tables_.begin(state); }

  float advance(const std::byte* state, int32_t word, std::byte* next) override {
    return tables_.advance(state, word, next);
  }

 private:
  const NgramTables& tables_;
};

}  // namespace

NgramModel::NgramModel(LanguageWords given_words, NgramTables tables)
    : LanguageModel(std::move(given_words)), tables_(std::move(tables)) {
  Json settings = Json::parse(tokenizer_option(words().tokenizer()));
  settings["order"] = tables_.order();
  settings_ = settings.dump();
}

NgramModel::NgramModel(const Archive& file)
    : LanguageModel({file, from_settings(file, read_tokenizer)}),
      tables_(file, words().size(), from_settings(file, read_order)) {
  read(file);
}

void NgramModel::write_extras(ArchiveWriter& file) const {
  words().write(file);
  tables_.write(file);
}

std::unique_ptr<LanguageScorer> NgramModel::make_scorer() const {
  return std::make_unique<NgramScorer>(*this);
}

std::shared_ptr<NgramModel> estimate_ngrams(std::string_view json, const Corpus& corpus,
                                            Monitor& monitor) {
  require_words(corpus, "train on");
  Options options(json);
  options.add_defaults(tokenizer_option(corpus.tokenizer()));
  const int64_t order = read_order(options);
  LanguageWords words(read_tokenizer(options));
  words.learn(corpus, options, 1);
  options.finish("an n-gram model");
  CorpusStretches text(corpus, words);
  NgramTables tables = KneserNey(text, words.size(), order, monitor).make_tables();
  return std::make_shared<NgramModel>(std::move(words), std::move(tables));
}

}  // namespace deepnlp::core
