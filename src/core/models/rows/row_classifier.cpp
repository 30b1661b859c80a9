#include "models/rows/row_classifier.h"

#include "models/labels.h"
#include "models/task.h"

namespace deepnlp::core {

void LabeledRows::require_a_label_for_each() const {
  if (static_cast<int64_t>(labels.size()) == rows.count) return;
  reject("X has ", rows.count, " rows but y has ", labels.size(), " labels");
}

double RowClassifier::score(const Session& session, AnyData data) const {
  const auto& given = data.as<LabeledRows>();
  given.require_a_label_for_each();
  check(given.rows);
  std::vector<float> probabilities(given.rows.count * width(Output::probabilities));
  evaluate(Output::probabilities, given.rows, {0, given.rows.count}, session.threads,
           probabilities.data());

  std::vector<int32_t> right;
  for (const int32_t label : given.labels) {
    if (label == Vocabulary::absent) reject("every row that is scored needs a label");
    right.push_back(labels_.find(given.names[label]));
  }
  return accuracy(probabilities, right);
}

void RowClassifier::write_extras(ArchiveWriter& file) const {
  RowModel::write_extras(file);
  labels_.write(file, "labels");
}

}  // namespace deepnlp::core
