// The gates of an LSTM, in one pass over each row.
#include "kernels/cpu/kernels.h"
#include "kernels/cpu/math.h"

namespace deepnlp::core::cpu::DEEPNLP_ISA {
namespace {

/// One vector's place within each of the parts that lie side by side in a row.
struct Parts {
  int64_t dim, row, column;
  int count;

  DEEPNLP_INLINE Floats get(const Matrix& x, int64_t part) const {
    return load(x.row<float>(row) + part * dim + column, count);
  }

  DEEPNLP_INLINE void set(const Matrix& x, int64_t part, Floats value) const {
    store(x.row<float>(row) + part * dim + column, value, count);
  }
};

template <class Visit>
DEEPNLP_INLINE void for_each_part(const Lstm& op, Range rows, Visit visit) {
  const int64_t dim = op.out.cols / 2;
  for (int64_t i = rows.begin; i < rows.end; ++i) {
    for_each_vector(dim,
                    [&](int64_t j, int count) DEEPNLP_BODY { visit(Parts{dim, i, j, count}); });
  }
}

void lstm(const Lstm& original, Range rows) {
  const Lstm op = original;  // The stores could alias the original.
  const int64_t children = op.children.cols / op.out.cols;
  for_each_part(op, rows, [&](Parts at) DEEPNLP_BODY { Formula::lstm(op, children, at); });
}

void lstm_gradient(const LstmGradient& original, Range rows) {
  const LstmGradient op = original;
  const int64_t children = op.forward.children.cols / op.forward.out.cols;
  for_each_part(op.forward, rows,
                [&](Parts at) DEEPNLP_BODY { Formula::lstm_gradient(op, children, at); });
}

}  // namespace

void add_lstm_kernels(Kernels& kernels) {
  kernels.lstm = lstm;
  kernels.lstm_gradient = lstm_gradient;
}

}  // namespace deepnlp::core::cpu::DEEPNLP_ISA
