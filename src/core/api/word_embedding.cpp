#include "deepnlp/word_embedding.h"

#include "api/training.h"
#include "models/embedding/embedding_prediction.h"

namespace deepnlp {
namespace {

const core::WordEmbedding& embedding_of(const Model& model) {
  return api::unwrap<core::WordEmbedding>(model);
}

struct EmbeddingScratch {
  explicit EmbeddingScratch(const Model& model) : engine(embedding_of(model)) {}

  core::EmbeddingWorkspace engine;
  std::vector<float> result;
};

/// `work(engine, result)` fills in the result.
template <class Work>
View<const float> compute(const Model& model, Workspace& workspace, Work work) {
  return api::with_scratch<EmbeddingScratch>(workspace, model, [&](EmbeddingScratch& own) {
    own.result.resize(embedding_of(model).shape().dim);
    work(own.engine, own.result);
    return View<const float>(own.result);
  });
}

core::WordInContext checked_use(const WordUse& use) {
  return {api::checked_text(use.before, "the context"), api::checked_text(use.word, "the word"),
          api::checked_text(use.after, "the context")};
}

}  // namespace

Corpus::Corpus(std::string_view tokenizer) {
  core::Options options(
      core::JsonObject().word("tokenizer", api::checked_text(tokenizer, "the tokenizer")).text,
      core::tokenizer_options);
  state_ = std::make_shared<core::Corpus>(core::read_tokenizer(options));
}

void Corpus::add_text(std::string_view text) {
  api::checked_text(text, "the text");
  state_->add({&text, 1}, 1);
}

void Corpus::add_tokens(Strings tokens) {
  std::string marked;
  api::mark_tokens(tokens, marked);
  const std::string_view text = marked;
  state_->add({&text, 1}, 1);
}

WordEmbedding::WordEmbedding(const Model& model)
    : Model(api::is_of(model, core::Family::sense_vectors)
                ? model
                : api::require_family(model, core::vectors_kind)) {}

WordEmbedding WordEmbedding::fit(const Corpus& corpus, const Options& options,
                                 const Corpus* validation) {
  return WordEmbedding(api::fit(core::vectors_kind, corpus, options, validation));
}

WordEmbedding WordEmbedding::partial_fit(const Corpus& corpus, const Options& options,
                                         const Corpus* validation) const {
  return WordEmbedding(api::partial_fit(*this, corpus, options, validation));
}

double WordEmbedding::score(const Corpus& corpus, int threads) const {
  return api::score(*this, corpus, threads);
}

size_t WordEmbedding::dim() const {
  return embedding_of(*this).shape().dim;
}

std::vector<std::string_view> WordEmbedding::words() const {
  return api::label_names(*this);
}

bool WordEmbedding::contains(std::string_view word) const {
  std::string scratch;
  return embedding_of(*this).words().find(api::checked_text(word, "the word"), scratch) !=
         core::WordCounts::rare;
}

View<const float> WordEmbedding::look_up(std::string_view word, Workspace& workspace) const {
  api::checked_text(word, "the word");
  return compute(*this, workspace,
                 [&](auto& engine, auto& out) { engine.look_up({&word, 1}, out.data()); });
}

View<const float> WordEmbedding::transform(std::string_view text, Workspace& workspace) const {
  api::checked_text(text, "the text");
  return compute(*this, workspace,
                 [&](auto& engine, auto& out) { engine.mean_vectors({&text, 1}, out.data()); });
}

SenseEmbedding::SenseEmbedding(const Model& model)
    : WordEmbedding(api::require_family(model, core::senses_kind)) {}

SenseEmbedding SenseEmbedding::fit(const Corpus& corpus, const Options& options,
                                   const Corpus* validation) {
  return SenseEmbedding(api::fit(core::senses_kind, corpus, options, validation));
}

SenseEmbedding SenseEmbedding::partial_fit(const Corpus& corpus, const Options& options,
                                           const Corpus* validation) const {
  return SenseEmbedding(api::partial_fit(*this, corpus, options, validation));
}

View<const float> SenseEmbedding::senses(std::string_view word, Workspace& workspace) const {
  api::checked_text(word, "the word");
  return compute(*this, workspace,
                 [&](auto& engine, auto& out) { out = engine.sense_vectors(word); });
}

View<const float> SenseEmbedding::sense_probabilities(const WordUse& use,
                                                      Workspace& workspace) const {
  return compute(*this, workspace, [&](auto& engine, auto& out) {
    out = engine.sense_probabilities(checked_use(use));
  });
}

float SenseEmbedding::similarity(const WordUse& first, const WordUse& second,
                                 Workspace& workspace) const {
  return compute(*this, workspace, [&](auto& engine, auto& out) {
    out[0] = engine.similarity(checked_use(first), checked_use(second));
  })[0];
}

Options& Options::set_vectors(const WordEmbedding& embedding) {
  state_->resources.vectors = embedding_of(embedding).fixed_vectors();
  return *this;
}

}  // namespace deepnlp
