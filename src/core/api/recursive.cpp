#include "deepnlp/recursive.h"

#include "api/one_example.h"
#include "api/training.h"
#include "models/labels.h"
#include "models/recursive/analysis.h"
#include "models/recursive/autoencoder.h"
#include "models/recursive/tree_classifier.h"

namespace deepnlp {
namespace {

using api::Access;
using api::checked_text;

/// Comes before anything is added, so that a refusal changes nothing.
void check(const Target& target) {
  for (const WeightedLabel& item : target.weights) {
    checked_text(item.label, "a label");
  }
  core::PhraseData::total_weight(target.weights);
}

class PhraseScratch {
 public:
  explicit PhraseScratch(const Model& model)
      : model_(api::unwrap<core::PhraseModel>(model)),
        engine_(model_),
        example_(model_.tokenizer()) {}

  template <class Input>
  PhraseTree annotate(const Input& input) {
    core::Forest& forest = example_.read(input);
    model_.supply_trees(forest, {0, 1}, 1);
    return describe(forest);
  }

 private:
  std::string_view likeliest(View<const float> probabilities) const {
    if (probabilities.empty()) return {};
    return model_.labels()[core::likeliest(probabilities, 0, model_.labels().size())];
  }

  PhraseTree describe(const core::Forest& forest) {
    found_.resize(model_, forest, core::Analysis::Detail::nodes);
    engine_.analyze(forest, {0, 1}, found_);
    const core::BinaryTree tree = {forest.binary_tree(0).leaves, found_.merges.data()};
    ranges_.resize(tree.nodes());
    core::find_word_ranges(tree, ranges_.data());

    const size_t labels = model_.labels().size(), dim = model_.dim();
    words_.clear();
    phrases_.clear();
    for (int32_t node = 0; node < tree.nodes(); ++node) {
      const bool is_word = node < tree.leaves;
      if (is_word) words_.push_back(forest.words().token(node));
      const core::Merge merge = is_word ? core::Merge{-1, -1} : tree.merges[node - tree.leaves];
      const View<const float> shares = {found_.node_probabilities.data() + node * labels, labels};
      const View<const float> vector = {found_.node_vectors.data() + node * dim, dim};
      const size_t start = ranges_[node].begin, end = ranges_[node].end;
      phrases_.push_back({start, end, merge.left, merge.right, likeliest(shares), shares, vector});
    }
    return {words_, phrases_, likeliest(found_.probabilities), found_.probabilities,
            found_.summaries};
  }

  const core::PhraseModel& model_;
  core::PhraseWorkspace engine_;
  api::OneExample example_;
  core::Analysis found_;
  std::vector<core::Range> ranges_;
  std::vector<std::string_view> words_;
  std::vector<Phrase> phrases_;
};

template <class Input>
PhraseTree annotate_any(const Model& model, const Input& input, Workspace& workspace) {
  return api::with_scratch<PhraseScratch>(
      workspace, model, [&](PhraseScratch& scratch) { return scratch.annotate(input); });
}

using Data = RecursiveModel::Data;

}  // namespace

Data::Data() : state_(std::make_unique<core::PhraseData>()) {}
Data::Data(const Data& other) : state_(std::make_unique<core::PhraseData>(*other.state_)) {}
Data::~Data() = default;

Data& Data::operator=(const Data& other) {
  *state_ = *other.state_;
  return *this;
}

void Data::add_labeled_tree(const Tree& tree) {
  state_->add(*Access::state(tree), /*with_labels=*/true);
}

void Data::add_tree(const Tree& tree, const Target& target) {
  check(target);
  state_->add(*Access::state(tree), /*with_labels=*/false);
  state_->label_root(target.weights);
}

void Data::add_text(std::string_view text, const Target& target) {
  check(target);
  state_->add(checked_text(text, "the text"));
  state_->label_root(target.weights);
}

void Data::add_tokens(Tokens tokens, const Target& target) {
  check(target);
  core::Sentences sentence;
  api::read_sentence(tokens, sentence);
  state_->add(sentence, 0);
  state_->label_root(target.weights);
}

RecursiveModel::RecursiveModel(const Model& model) : Model(model) {
  if (!api::is_of(model, core::Family::tree_autoencoder))
    api::require_family(model, core::trees_kind);
}

double RecursiveModel::score(const Data& data, int threads) const {
  return api::score(*this, data, threads);
}

std::vector<std::string_view> RecursiveModel::labels() const {
  return api::label_names(*this);
}

PhraseTree RecursiveModel::annotate(const Tree& tree, Workspace& workspace) const {
  return annotate_any(*this, tree, workspace);
}

TreeClassifier::TreeClassifier(const Model& model)
    : RecursiveModel(api::require_family(model, core::trees_kind)) {}

TreeClassifier TreeClassifier::fit(const Data& data, const Options& options,
                                   const Data* validation) {
  return TreeClassifier(api::fit(core::trees_kind, data, options, validation));
}

TreeClassifier TreeClassifier::partial_fit(const Data& data, const Options& options,
                                           const Data* validation) const {
  return TreeClassifier(api::partial_fit(*this, data, options, validation));
}

RecursiveAutoencoder::RecursiveAutoencoder(const Model& model)
    : RecursiveModel(api::require_family(model, core::rae_kind)) {}

RecursiveAutoencoder RecursiveAutoencoder::fit(const Data& data, const Options& options,
                                               const Data* validation) {
  return RecursiveAutoencoder(api::fit(core::rae_kind, data, options, validation));
}

RecursiveAutoencoder RecursiveAutoencoder::partial_fit(const Data& data, const Options& options,
                                                       const Data* validation) const {
  return RecursiveAutoencoder(api::partial_fit(*this, data, options, validation));
}

PhraseTree RecursiveModel::annotate(std::string_view text, Workspace& workspace) const {
  return annotate_any(*this, text, workspace);
}

PhraseTree RecursiveModel::annotate_tokens(Tokens tokens, Workspace& workspace) const {
  return annotate_any(*this, tokens, workspace);
}

}  // namespace deepnlp
