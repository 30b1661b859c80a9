#include "api/c/handles.h"

using namespace deepnlp::api;
using deepnlp::RecursiveAutoencoder;
using deepnlp::RecursiveModel;
using deepnlp::Tree;
using deepnlp::TreeClassifier;

struct deepnlp_phrase_data {
  RecursiveModel::Data data;
};

namespace {

template <class Annotate>
deepnlp_status describe(deepnlp_workspace* workspace, const deepnlp_phrase_tree** result,
                        Annotate annotate) {
  return guarded([&] {
    required(result, "the result");
    deepnlp_workspace& own = *required(workspace, "the workspace");
    const deepnlp::PhraseTree found = annotate(own.workspace);
    own.phrases.clear();
    for (const deepnlp::Phrase& phrase : found.phrases) {
      own.phrases.push_back({phrase.start, phrase.end, phrase.left, phrase.right,
                             to_c(phrase.label), phrase.probabilities.data(), phrase.vector.data(),
                             phrase.vector.size()});
    }
    own.phrase_tree = {keep_texts(found.words, own), found.words.size(), own.phrases.data(),
                       own.phrases.size(),           to_c(found.label),  found.probabilities.data(),
                       found.vector.data(),          found.vector.size()};
    *result = &own.phrase_tree;
  });
}

}  // namespace

deepnlp_status deepnlp_phrase_data_new(deepnlp_phrase_data** data) {
  return new_handle(data);
}

deepnlp_status deepnlp_phrase_data_add_labeled_tree(deepnlp_phrase_data* data,
                                                    deepnlp_text brackets) {
  return guarded(
      [&] { required(data, "the data")->data.add_labeled_tree(Tree::parse(from_c(brackets))); });
}

deepnlp_status deepnlp_phrase_data_add_tree(deepnlp_phrase_data* data, deepnlp_text brackets,
                                            const deepnlp_weighted_label* labels, size_t count) {
  return guarded([&] {
    const Tree tree = Tree::parse(from_c(brackets));
    required(data, "the data")->data.add_tree(tree, target_from_c(labels, count));
  });
}

deepnlp_status deepnlp_phrase_data_add_text(deepnlp_phrase_data* data, deepnlp_text text,
                                            const deepnlp_weighted_label* labels, size_t count) {
  return guarded([&] {
    required(data, "the data")->data.add_text(from_c(text), target_from_c(labels, count));
  });
}

deepnlp_status deepnlp_phrase_data_add_tokens(deepnlp_phrase_data* data, const deepnlp_text* words,
                                              size_t word_count,
                                              const deepnlp_weighted_label* labels, size_t count) {
  return guarded([&] {
    const TextArray tokens(words, word_count, "the list of words");
    required(data, "the data")->data.add_tokens(tokens, target_from_c(labels, count));
  });
}

void deepnlp_phrase_data_free(deepnlp_phrase_data* data) {
  delete data;
}

deepnlp_status deepnlp_trees_fit(const deepnlp_phrase_data* data, const deepnlp_options* options,
                                 const deepnlp_phrase_data* validation,
                                 const deepnlp_model* earlier, deepnlp_model** model) {
  return fit_converted<TreeClassifier>(&deepnlp_phrase_data::data, data, options, validation,
                                       earlier, model);
}

deepnlp_status deepnlp_rae_fit(const deepnlp_phrase_data* data, const deepnlp_options* options,
                               const deepnlp_phrase_data* validation, const deepnlp_model* earlier,
                               deepnlp_model** model) {
  return fit_converted<RecursiveAutoencoder>(&deepnlp_phrase_data::data, data, options, validation,
                                             earlier, model);
}

deepnlp_status deepnlp_trees_score(const deepnlp_model* model, const deepnlp_phrase_data* data,
                                   int threads, double* score) {
  return score_converted<RecursiveModel>(&deepnlp_phrase_data::data, model, data, threads, score);
}

deepnlp_status deepnlp_annotate_tree(const deepnlp_model* model, deepnlp_text brackets,
                                     deepnlp_workspace* workspace,
                                     const deepnlp_phrase_tree** result) {
  return describe(workspace, result, [&](deepnlp::Workspace& scratch) {
    return as<RecursiveModel>(model).annotate(Tree::parse(from_c(brackets)), scratch);
  });
}

deepnlp_status deepnlp_annotate_tree_of_text(const deepnlp_model* model, deepnlp_text text,
                                             deepnlp_workspace* workspace,
                                             const deepnlp_phrase_tree** result) {
  return describe(workspace, result, [&](deepnlp::Workspace& scratch) {
    return as<RecursiveModel>(model).annotate(from_c(text), scratch);
  });
}

deepnlp_status deepnlp_annotate_tree_of_tokens(const deepnlp_model* model,
                                               const deepnlp_text* words, size_t count,
                                               deepnlp_workspace* workspace,
                                               const deepnlp_phrase_tree** result) {
  return describe(workspace, result, [&](deepnlp::Workspace& scratch) {
    const TextArray tokens(words, count, "the list of words");
    return as<RecursiveModel>(model).annotate_tokens(tokens, scratch);
  });
}
