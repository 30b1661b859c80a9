#pragma once

#include "models/rows/rows.h"
#include "models/tape_workspace.h"

namespace deepnlp::core {

/// What a model may be asked of a row.
enum class Output {
  codes,
  reconstruction,
  scores,  ///< Of the labels, before the softmax.
  probabilities,
  // One number each.
  reconstruction_error,
  free_energy,
  pseudo_likelihood,
};

/// What the models of numeric rows share.
class RowModel : public Model {
 public:
  int64_t inputs() const { return inputs_; }

  /// Refuses rows that the model cannot read.
  void check(const Rows& x) const;

  /// The numbers that an output has for each row. One that the model lacks is refused.
  virtual int64_t width(Output output) const = 0;

  /// Whether an output takes the rows for probabilities.
  virtual bool needs_unit_range(Output) const { return false; }

  /// For an output that has a width.
  virtual Tensor compute(Output output, const Batch& x) const = 0;

  /// Writes the output of each of some rows, sharing them among threads.
  void evaluate(Output output, const Rows& x, Range which, int threads, float* out) const;

  /// Of `Rows`: the mean pseudo-likelihood, or else minus the mean reconstruction error.
  double score(const Session& session, AnyData data) const override;

 protected:
  explicit RowModel(int64_t inputs) : inputs_(inputs) {}

  static int64_t saved_inputs(const Archive& file) { return *file.share<int32_t>("inputs", {1}); }
  void write_extras(ArchiveWriter& file) const override;

  virtual Output scored_output() const { return Output::reconstruction_error; }
  [[noreturn]] void refuse(Output output) const;

 private:
  int64_t inputs_;
};

class RowWorkspace final : public TapeWorkspace {
 public:
  explicit RowWorkspace(const RowModel& model) : TapeWorkspace(model), model_(model) {}

  void evaluate(Output output, const Rows& x, Range which, float* out);

 private:
  const RowModel& model_;
};

}  // namespace deepnlp::core
