#include "api/rows.h"

namespace deepnlp::api {

core::Rows to_core(const Rows& rows) {
  if (rows.count > INT32_MAX || rows.cols > INT32_MAX) {
    core::reject("a matrix may have up to ", INT32_MAX, " rows and columns");
  }
  const size_t size = rows.offsets ? std::max(rows.offsets[rows.count], 0) : rows.count * rows.cols;
  if (size > 0 && (!rows.values || (rows.offsets && !rows.columns))) {
    core::reject("the matrix's values or columns are null");
  }
  core::Rows result = {
      static_cast<int64_t>(rows.count), static_cast<int64_t>(rows.cols), {rows.values, size}};
  if (rows.offsets) {
    result.columns = {rows.columns, size};
    result.offsets = {rows.offsets, rows.count + 1};
  }
  return result;
}

core::StringList LabelNumbers::names() {
  core::StringList sorted;
  for (auto& [label, number] : numbers_) {
    number = sorted.size();
    sorted.push_back(label);
  }
  return sorted;
}

View<const float> RowScratch::evaluate(core::Output output, const Rows& rows) {
  const core::Rows x = to_core(rows);
  model_.check(x);
  values_.resize(rows.count * model_.width(output));
  engine_.evaluate(output, x, {0, x.count}, values_.data());
  return values_;
}

View<const float> evaluate(const Model& model, core::Output output, const Rows& rows,
                           Workspace& workspace) {
  return with_scratch<RowScratch>(
      workspace, model, [&](RowScratch& scratch) { return scratch.evaluate(output, rows); });
}

}  // namespace deepnlp::api
