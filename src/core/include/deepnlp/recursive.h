#pragma once

#include "deepnlp/model.h"
#include "deepnlp/target.h"
#include "deepnlp/tree.h"

namespace deepnlp {

/// A node of a binary tree, with what a model found for it.
struct Phrase {
  size_t start, end;    ///< Among the words.
  int32_t left, right;  ///< Among the phrases, or -1 for a single word.
  std::string_view label;
  View<const float> probabilities;  ///< Of each of the model's `labels()`.
  View<const float> vector;
};

/// What a recursive model finds in one example. A text without words is given one, which is empty.
struct PhraseTree {
  View<const std::string_view> words;
  View<const Phrase> phrases;  ///< The words in order, and then parents after their children.

  // Of the whole example. The label is empty if the model was trained without any.
  std::string_view label;
  View<const float> probabilities;
  View<const float> vector;
};

/// What the two recursive models share.
class DEEPNLP_API RecursiveModel : public Model {
 public:
  /// Examples. They are copied, and one that is refused leaves the others as they were.
  class DEEPNLP_API Data {
   public:
    Data();
    Data(const Data& other);
    Data& operator=(const Data& other);
    ~Data();

    /// For a TreeClassifier to learn the labels on the nodes.
    void add_labeled_tree(const Tree& tree);

    /// Ignores the labels on the nodes. The target is the whole example's.
    void add_tree(const Tree& tree, const Target& target = {});

    /// For a RecursiveAutoencoder, which finds its own tree, or a TreeClassifier with a parser.
    void add_text(std::string_view text, const Target& target = {});
    void add_tokens(Tokens tokens, const Target& target = {});

   private:
    friend struct api::Access;

    std::unique_ptr<core::PhraseData> state_;
  };

  /// Refuses a model of any other kind than these two.
  explicit RecursiveModel(const Model& model);

  /// The accuracy on the examples that have a label. If none has one, an autoencoder gives minus
  /// the mean reconstruction error.
  double score(const Data& data, int threads = 1) const;

  std::vector<std::string_view> labels() const;

  /// A chain of only children becomes one phrase, and more than two children merge from the right.
  PhraseTree annotate(const Tree& tree, Workspace& workspace) const;

  /// For these two a TreeClassifier needs a parser, which allocates. An autoencoder builds the
  /// tree, always merging the neighbours that it reconstructs best.
  PhraseTree annotate(std::string_view text, Workspace& workspace) const;
  PhraseTree annotate_tokens(Tokens tokens, Workspace& workspace) const;
};

/// Builds a vector for each node of a tree from its children's, and classifies every node.
class DEEPNLP_API TreeClassifier : public RecursiveModel {
 public:
  explicit TreeClassifier(const Model& model);
  static TreeClassifier fit(const Data& data, const Options& options = {},
                            const Data* validation = nullptr);
  [[nodiscard]] TreeClassifier partial_fit(const Data& data, const Options& options = {},
                                           const Data* validation = nullptr) const;
};

/// Learns phrase vectors by reconstructing each node's children, and labels if there are any.
class DEEPNLP_API RecursiveAutoencoder : public RecursiveModel {
 public:
  explicit RecursiveAutoencoder(const Model& model);
  static RecursiveAutoencoder fit(const Data& data, const Options& options = {},
                                  const Data* validation = nullptr);
  [[nodiscard]] RecursiveAutoencoder partial_fit(const Data& data, const Options& options = {},
                                                 const Data* validation = nullptr) const;
};

}  // namespace deepnlp
