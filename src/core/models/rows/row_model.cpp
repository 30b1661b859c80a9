#include "models/rows/row_model.h"

#include <numeric>

#include "models/rows/columns.h"
#include "models/task.h"

namespace deepnlp::core {
namespace {

/// Few enough that wide rows, made dense, still take little memory.
int64_t block_rows(Output output, const Rows& x, int64_t scale = 1) {
  constexpr int64_t most_rows = 192, most_values = 1 << 20;
  if (output == Output::pseudo_likelihood) return 1;
  return scale * std::clamp<int64_t>(most_values / x.cols, 1, most_rows);
}

}  // namespace

void RowModel::check(const Rows& x) const {
  if (x.cols != inputs()) reject("X has ", x.cols, " columns, but the model takes ", inputs());
  x.validate();
}

void RowModel::evaluate(Output output, const Rows& x, Range which, int threads, float* out) const {
  const int64_t cols = width(output);
  if (needs_unit_range(output) && x.count > 0) {
    const ColumnStatistics columns(x);
    if (!columns.is_within_unit_range()) {
      reject("this ", kind().name, " scores values from 0 to 1, but X runs from ", columns.lowest,
             " to ", columns.highest, "; scale or clip X");
    }
  }
  parallel_for(threads, which.end - which.begin, block_rows(output, x), [&](Range share, int) {
    workspaces().use<RowWorkspace>(*this, [&](RowWorkspace& workspace) {
      const Range rows = {which.begin + share.begin, which.begin + share.end};
      workspace.evaluate(output, x, rows, out + share.begin * cols);
    });
  });
}

double RowModel::score(const Session& session, AnyData data) const {
  const Rows& x = data.as<Rows>();
  check(x);
  if (x.count == 0) reject("there are no examples to score");
  std::vector<float> values(x.count);
  evaluate(scored_output(), x, {0, x.count}, session.threads, values.data());
  const double mean =
      std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(x.count);
  return scored_output() == Output::pseudo_likelihood ? mean : -mean;
}

void RowModel::write_extras(ArchiveWriter& file) const {
  const auto count = static_cast<int32_t>(inputs_);
  file.add<int32_t>("inputs", {&count, 1});
}

void RowModel::refuse(Output output) const {
  const char* names[] = {"hidden layer",   "reconstruction", "labels",           "labels",
                         "reconstruction", "free energy",    "pseudo-likelihood"};
  reject("this ", kind().name, " has no ", names[static_cast<int>(output)]);
}

void RowWorkspace::evaluate(Output output, const Rows& x, Range which, float* out) {
  const int64_t step = block_rows(output, x, backend_->block_scale());
  for (int64_t first = which.begin; first < which.end; first += step) {
    tape_.reset();
    const Batch batch = x.batch(tape_, Range{first, std::min(first + step, which.end)});
    const Matrix result = model_.compute(output, batch).value();
    backend_->download(result, out + (first - which.begin) * result.cols);
  }
}

}  // namespace deepnlp::core
