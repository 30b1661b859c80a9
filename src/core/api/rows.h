// What the public models of numeric rows share.
#pragma once

#include "api/access.h"
#include "deepnlp/rows.h"
#include "models/rows/row_classifier.h"

namespace deepnlp::api {

core::Rows to_core(const Rows& rows);

/// Numbers labels in sorted order, as Python does, so that both make the same model.
class LabelNumbers {
 public:
  /// Add every label, then take the names, and then ask for numbers. The texts are borrowed.
  void add(std::string_view label) { numbers_.emplace(checked_text(label, "a label"), 0); }
  core::StringList names();
  int32_t operator[](std::string_view label) const { return numbers_.at(label); }

 private:
  std::map<std::string_view, int32_t> numbers_;
};

/// One scratch serves a model through any of its public classes.
class RowScratch {
 public:
  explicit RowScratch(const Model& model)
      : model_(unwrap<core::RowModel>(model)), engine_(model_) {}

  View<const float> evaluate(core::Output output, const Rows& rows);

  std::vector<std::string_view> labels;

 private:
  const core::RowModel& model_;
  core::RowWorkspace engine_;
  std::vector<float> values_;
};

View<const float> evaluate(const Model& model, core::Output output, const Rows& rows,
                           Workspace& workspace);

}  // namespace deepnlp::api
