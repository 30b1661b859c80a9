#include "deepnlp/word_embedding.h"

#include "api/access.h"
#include "models/embedding/embedding_prediction.h"
#include "models/embedding/embedding_training.h"

namespace deepnlp {
namespace {

const core::WordEmbedding& embedding_of(const Model& model) {
  return api::unwrap<core::WordEmbedding>(model);
}

struct EmbeddingScratch final : core::Workspace {
  explicit EmbeddingScratch(const Model& model) : engine(embedding_of(model)) {}

  size_t scratch_bytes() const override { return engine.scratch_bytes(); }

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

Model train_vectors(const Corpus& corpus, const Options& options, const Corpus* validation,
                    const Model* earlier, bool has_senses) {
  const api::OptionsState& given = *api::Access::state(options);
  if (given.vectors) core::reject("a word embedding learns its own vectors, and takes none");
  const core::EmbeddingTask task = {api::Access::state(corpus),
                                    validation ? api::Access::state(*validation) : nullptr,
                                    earlier ? &embedding_of(*earlier) : nullptr, has_senses};
  return api::finish(*core::train_embedding(given.session, given.json(), task), options);
}

bool has_senses(const Model& model) {
  return model.kind() == core::SenseEmbedding::kind_name;
}

}  // namespace

Corpus::Corpus(std::string_view tokenizer) {
  core::Options options(
      core::JsonObject().word("tokenizer", api::checked_text(tokenizer, "the tokenizer")).text);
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
    : Model(has_senses(model) ? model : api::require_kind(model, core::WordEmbedding::kind_name)) {}

WordEmbedding WordEmbedding::fit(const Corpus& corpus, const Options& options,
                                 const Corpus* validation) {
  return WordEmbedding(train_vectors(corpus, options, validation, nullptr, false));
}

WordEmbedding WordEmbedding::partial_fit(const Corpus& corpus, const Options& options,
                                         const Corpus* validation) const {
  return WordEmbedding(train_vectors(corpus, options, validation, this, has_senses(*this)));
}

size_t WordEmbedding::dim() const {
  return embedding_of(*this).shape().dim;
}

std::vector<std::string_view> WordEmbedding::words() const {
  const auto all = api::views_of(embedding_of(*this).words().words().keys());
  return {all.begin() + core::WordCounts::first_word, all.end()};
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
    : WordEmbedding(api::require_kind(model, core::SenseEmbedding::kind_name)) {}

SenseEmbedding SenseEmbedding::fit(const Corpus& corpus, const Options& options,
                                   const Corpus* validation) {
  return SenseEmbedding(train_vectors(corpus, options, validation, nullptr, true));
}

SenseEmbedding SenseEmbedding::partial_fit(const Corpus& corpus, const Options& options,
                                           const Corpus* validation) const {
  return SenseEmbedding(WordEmbedding::partial_fit(corpus, options, validation));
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
  state_->vectors = embedding_of(embedding).fixed_vectors();
  return *this;
}

}  // namespace deepnlp
