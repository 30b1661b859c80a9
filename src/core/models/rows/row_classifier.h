#pragma once

#include "models/rows/row_model.h"
#include "text/vocabulary.h"

namespace deepnlp::core {

/// Rows, and the label of each as a position in `names`, or `Vocabulary::absent` for none.
struct LabeledRows {
  void require_a_label_for_each() const;

  Rows rows;
  std::vector<int32_t> labels;
  StringList names;
};

/// What the classifiers of rows share. They compute `Output::probabilities`.
class RowClassifier : public RowModel {
 public:
  const Vocabulary& labels() const { return labels_; }
  std::vector<std::string_view> label_names() const override { return labels_.keys().views(); }

  /// The accuracy on `LabeledRows`.
  double score(const Session& session, AnyData data) const override;

 protected:
  RowClassifier(int64_t inputs, Vocabulary labels) : RowModel(inputs), labels_(std::move(labels)) {}

  void write_extras(ArchiveWriter& file) const override;

 private:
  Vocabulary labels_;
};

}  // namespace deepnlp::core
