#include "deepnlp/language_model.h"

#include "api/training.h"
#include "models/language/interpolated.h"
#include "models/language/language_prediction.h"
#include "models/language/neural_model.h"
#include "models/ngrams/arpa.h"
#include "store/input_file.h"

namespace deepnlp {
namespace {

const core::LanguageModel& language_model_of(const Model& model) {
  return api::unwrap<core::LanguageModel>(model);
}

struct LanguageScratch {
  explicit LanguageScratch(const Model& model) : engine(language_model_of(model)) {}

  core::LanguageWorkspace engine;
  std::string marked;
};

core::InterpolatedModel::Parts engine_parts(const std::vector<LanguageModel>& parts) {
  core::InterpolatedModel::Parts found;
  for (const LanguageModel& part : parts) {
    found.push_back(api::Access::shared<core::LanguageModel>(part));
  }
  return found;
}

}  // namespace

LanguageModel::LanguageModel(const Model& model)
    : Model(api::require_family(model, core::lm_kind)) {}

LanguageModel LanguageModel::fit(const Corpus& corpus, const Options& options,
                                 const Corpus* validation) {
  return LanguageModel(api::fit(core::lm_kind, corpus, options, validation));
}

LanguageModel LanguageModel::partial_fit(const Corpus& corpus, const Options& options,
                                         const Corpus* validation) const {
  if (!api::Access::engine(*this).kind().train) api::require_kind(*this, core::lm_kind);
  return LanguageModel(api::partial_fit(*this, corpus, options, validation));
}

double LanguageModel::score(const Corpus& corpus, int threads) const {
  return api::score(*this, corpus, threads);
}

std::vector<std::string_view> LanguageModel::words() const {
  return api::label_names(*this);
}

View<const float> LanguageModel::log_probabilities(std::string_view text,
                                                   Workspace& workspace) const {
  api::checked_text(text, "the text");
  return api::with_scratch<LanguageScratch>(
      workspace, *this, [&](LanguageScratch& own) { return own.engine.score(text); });
}

View<const float> LanguageModel::log_probabilities(Strings words, Workspace& workspace) const {
  return api::with_scratch<LanguageScratch>(workspace, *this, [&](LanguageScratch& own) {
    api::mark_tokens(words, own.marked);
    return own.engine.score(own.marked);
  });
}

View<const WordId> LanguageModel::sample(std::string_view start, uint64_t seed,
                                         Workspace& workspace, double temperature,
                                         int32_t most_words) const {
  api::checked_text(start, "the start");
  return api::with_scratch<LanguageScratch>(workspace, *this, [&](LanguageScratch& own) {
    return own.engine.sample(start, temperature, most_words, core::RandomKey{seed}.split(0));
  });
}

NgramModel::NgramModel(const Model& model)
    : LanguageModel(api::require_kind(model, core::ngram_kind)) {}

NgramModel NgramModel::fit(const Corpus& corpus, const Options& options) {
  return NgramModel(api::fit<nullptr, Corpus>(core::ngram_kind, corpus, options, nullptr));
}

NgramModel NgramModel::read_arpa(const std::string& path) {
  const core::InputFile file(api::checked_path(path));
  core::ArpaReader reader(path, core::Tokenizer::whitespace);
  file.for_each_block([&](std::string_view block) { reader.read(block); });
  return NgramModel(api::Access::wrap(reader.finish()));
}

void NgramModel::write_arpa(const std::string& path) const {
  core::save_arpa(api::unwrap<core::NgramModel>(*this), api::checked_path(path));
}

InterpolatedModel::InterpolatedModel(const Model& model)
    : LanguageModel(api::require_kind(model, core::interpolated_kind)) {}

InterpolatedModel::InterpolatedModel(const std::vector<LanguageModel>& parts,
                                     const std::vector<double>& weights)
    : LanguageModel(api::Access::wrap(
          std::make_shared<core::InterpolatedModel>(engine_parts(parts), weights))) {}

InterpolatedModel InterpolatedModel::fit(const std::vector<LanguageModel>& parts,
                                         const Corpus& held_out) {
  core::Monitor monitor;
  return InterpolatedModel(api::Access::wrap(
      core::fit_interpolation(engine_parts(parts), *api::Access::state(held_out), 1, monitor)));
}

View<const double> InterpolatedModel::weights() const {
  return api::unwrap<core::InterpolatedModel>(*this).weights();
}

struct api::ScorerState {
  LanguageModel model;
  const core::LanguageWords& words = language_model_of(model).words();
  std::unique_ptr<core::LanguageScorer> engine = language_model_of(model).make_scorer();
  std::vector<float> probabilities = {};
};

WordScorer::WordScorer(const LanguageModel& model)
    : state_(new api::ScorerState{LanguageModel(api::Access::wrap(api::Access::shared(model)))}) {}
WordScorer::WordScorer(WordScorer&&) noexcept = default;
WordScorer& WordScorer::operator=(WordScorer&&) noexcept = default;
WordScorer::~WordScorer() = default;

size_t WordScorer::state_size() const {
  return language_model_of(state_->model).state_bytes();
}

WordId WordScorer::find(std::string_view word) const {
  return state_->words.find(word);
}

void WordScorer::begin(void* state) {
  state_->engine->begin(static_cast<std::byte*>(state));
}

float WordScorer::advance(const void* state, WordId word, void* next) {
  if (word < 0 || word >= state_->words.size()) core::reject("the model has no word of id ", word);
  return state_->engine->advance(static_cast<const std::byte*>(state), word,
                                 static_cast<std::byte*>(next));
}

View<const float> WordScorer::probabilities(const void* state) {
  state_->probabilities.resize(state_->words.size());
  state_->engine->distribution(static_cast<const std::byte*>(state), state_->probabilities.data());
  return state_->probabilities;
}

}  // namespace deepnlp
