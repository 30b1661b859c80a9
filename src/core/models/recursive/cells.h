#pragma once

#include "base/options.h"
#include "models/recursive/levels.h"

namespace deepnlp::core {

/// The composition function of a recursive network. A node's state is a row that starts with its
/// vector, and may hold more, such as an LSTM's memory.
class Cell {
 public:
  virtual ~Cell() = default;

  /// The states of words, from their vectors and their rows in the lexicon.
  virtual Tensor leaves(Tensor vectors, View<const int32_t> /*ids*/) const { return vectors; }

  /// The states of parents, from those of their children side by side.
  virtual Tensor compose(Tensor children) const = 0;

  /// The states of all the nodes, from those of the words.
  virtual Tensor compose_all(const Levels& levels, Tensor words) const {
    return compose_trees(levels, words, [&](Tensor children) { return compose(children); });
  }
};

enum class CellKind { plain, matrix_vector, linear_matrix_vector, tensor, lstm, traced };

constexpr int64_t default_traced_dim = 48;

/// `cell` and `rank`.
extern const OptionTable cell_options;

struct CellShape {
  /// Reads `cell_options`, and the option that `width` names.
  explicit CellShape(Options& options, const char* width = "dim");

  std::string program;  ///< Of a traced cell.
  CellKind kind;
  int64_t dim;
  int64_t rank = 0;  ///< Of the words' matrices, besides their diagonal.
};

/// Declares its parameters. `words` is the size of the lexicon.
std::unique_ptr<Cell> make_cell(const CellShape& shape, Parameters& parameters, int64_t words);

std::unique_ptr<Cell> make_plain_cell(Parameters& parameters, int64_t dim);

/// A cell that replays the operations of a user's function. docs/model-file.md gives the JSON.
std::unique_ptr<Cell> make_traced_cell(std::string_view program, Parameters& parameters);

}  // namespace deepnlp::core
