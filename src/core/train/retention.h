// Keeps a model from forgetting while it goes on training without its old data. There are two
// means.
//
// Pseudo-rehearsal (Robins 1995): each batch is joined by made-up inputs, whose targets are what
// the model answered before this training began.
//
// A pull toward the old weights (Li, Grandvalet and Davoine 2018). The rows of new words and the
// columns of new labels are not pulled.
#pragma once

#include "train/flat_weights.h"
#include "train/objective.h"

namespace deepnlp::core {

/// What suits a kind of model, when the new data is tiny beside the old.
struct RetentionDefaults {
  double rehearsal_weight = 2;  ///< Of the made-up inputs, against the batch.
  double layer_pull = 4;
  double table_pull = 20;  ///< On a table's first rows.

  /// Tables list their commonest words first, so by Zipf's law row i has had examples in proportion
  /// to 1 / (i + common_rows). Its pull falls likewise, which leaves rare words free to be
  /// corrected.
  double common_rows = 10;

  /// The most that the learning rate is multiplied by when there are few steps. Only the weights
  /// that are free gain from it, as the pull on the layers grows alike.
  double speedup = 1;
};

class Retention {
 public:
  /// `parameters` have just inherited the values of `earlier`. `strength` scales the defaults.
  Retention(Backend& backend, Parameters& parameters, const Parameters& earlier, double strength,
            const RetentionDefaults& defaults);

  /// The sum of a batch's loss and that of its made-up companions.
  Tensor with_rehearsal(Tensor loss, Objective& objective, View<const int32_t> batch,
                        bool is_full_batch);

  /// Ends an epoch whose learning rate was this share of the first:
  ///   w <- old + (w - old) / (1 + pull * rate_share)
  /// The weights settle where an epoch's movement equals `pull` times their distance from the old.
  void pull_back(double rate_share) const;

  /// The same pull as a term of a full-batch loss, whose gradient it adds to `gradient`.
  double add_penalty(const FlatWeights& layout, const Matrix& gradient) const;

 private:
  struct Anchor {
    Parameter& parameter;
    Storage old;         ///< Of the parameter's present shape.
    int64_t rows, cols;  ///< The corner that is pulled.
    double pull;

    Matrix corner(const Matrix& all) const { return all.slice_rows(0, rows).slice_cols(0, cols); }
  };

  void swap_weights();

  Backend& backend_;
  std::vector<Anchor> anchors_;
  double rehearsal_weight_, common_rows_;
  Tape old_tape_;
  std::vector<int32_t> patterns_;
};

}  // namespace deepnlp::core
