#pragma once

#include "deepnlp/model.h"

namespace deepnlp {

/// Learns several kinds of tags at once, from a corpus for each, and predicts them in one pass.
class DEEPNLP_API MultiTaskTagger : public Model {
 public:
  /// Examples. They are copied, and one that is refused leaves the others as they were.
  class DEEPNLP_API Data {
   public:
    Data();
    Data(const Data& other);
    Data& operator=(const Data& other);
    ~Data();

    void add(std::string_view task, Tokens tokens, Strings tags);

    /// A sentence for the ranking task.
    void add_unlabeled(Tokens tokens);

   private:
    friend struct api::Access;

    std::unique_ptr<core::MultiTaskData> state_;
  };

  explicit MultiTaskTagger(const Model& model);

  /// With validation data, training stops when the mean of its tasks' scores stops rising.
  static MultiTaskTagger fit(const Data& data, const Options& options = {},
                             const Data* validation = nullptr);

  /// A new model that starts from this one's shape and weights, and adds words, tags and tasks.
  [[nodiscard]] MultiTaskTagger partial_fit(const Data& data, const Options& options = {},
                                            const Data* validation = nullptr) const;

  /// The mean over the data's tasks of their span F1, or accuracy.
  double score(const Data& data, int threads = 1) const;

  std::vector<std::string_view> tasks() const;

  /// For each of `tasks()`, a tag for each token.
  View<const View<const std::string_view>> predict(Tokens sentence, Workspace& workspace) const;
};

}  // namespace deepnlp
