// Socher, Manning and Ng (2010), "Learning continuous phrase representations and syntactic parsing
// with recursive neural networks":
//
//   x = tanh([the word before; the word; the word after] V + c)
//   p = tanh(a W_1 + b W_2 + x_left W_3 + x_right W_4 + bias)       for the children a and b
//
// A node adds p . u to its tree's score, and is wrong if the binarised gold tree lacks its span.
// Without context there is only the word itself in x, and neither of the x beside the span in p.
//
// A node's products with W_1 and W_2 are made once, so that a candidate costs only additions.
#include "models/parsing/method.h"

namespace deepnlp::core {
namespace {

class RecursiveMethod final : public ParseMethod {
 public:
  RecursiveMethod(const ParserShape& shape, Parameters& parameters)
      : shape_(shape),
        leaves_(parameters, "leaves", (shape.context ? 3 : 1) * shape.dim, shape.dim,
                Function::tanh),
        children_(parameters.add_weights("children", shape.dim, 2 * shape.dim, Function::tanh)),
        bias_(parameters.add_bias("bias", 1, shape.dim)),
        merit_(parameters.add_weights("merit", shape.dim, 1, Function::identity)) {
    if (!shape.context) return;
    context_ = &parameters.add_weights("context", shape.dim, 2 * shape.dim, Function::tanh);
  }

  int64_t word_width() const override { return shape_.dim; }

  Reading read(Tape& tape, Tensor words, View<const int32_t> offsets, double) const override {
    if (!context_) return {leaves_(words), {}};
    const View<int32_t> sides = words_beside(tape, offsets);
    const View<int32_t> windows = tape.host_array<int32_t>(3 * words.rows());
    for (size_t at = 0; at < sides.size(); at += 2) {
      const int32_t word = sides[at + 1];
      if (word == words.rows()) continue;
      windows[3 * word] = sides[at];
      windows[3 * word + 1] = word;
      windows[3 * word + 2] = sides[at + 3];
    }
    const Tensor x = leaves_(gather(with_zero_row(words), windows, 3));
    for (size_t at = 0; at < sides.size(); ++at) {
      sides[at] = 2 * sides[at] + at % 2;
    }
    return {x, gather(on_either_side(tape, with_zero_row(x), *context_), sides)};
  }

  void search(Tape& tape, const Reading& reading, const Gold* gold,
              View<BinaryTree> trees) const override {
    int64_t nodes = 0;
    for (const BinaryTree& tree : trees) {
      const bool is_charted = tree.leaves <= shape_.longest_charted();
      nodes += tree.leaves * (is_charted ? 1 + int64_t{tree.leaves} * shape_.beam / 2 : 2);
    }
    Scorer scorer(*this, tape, TermTable(*this, tape, reading, nodes), gold);
    search_with_beam(tape, scorer, shape_.beam, shape_.longest_charted(), trees);
    search_greedily(tape, scorer, trees);
  }

  Tensor compose(Tape& tape, const Reading& reading, const Levels& levels) const override {
    const View<Range> spans = find_spans(tape, levels);
    const View<Proposal> merges = tape.host_array<Proposal>(levels.merges());
    for (int32_t k = 0; k < levels.merges(); ++k) {
      const Range& span = spans[levels.leaves + k];
      merges[k] = {{levels.children[2 * k], levels.children[2 * k + 1]},
                   static_cast<int32_t>(span.begin),
                   0,
                   static_cast<int32_t>(span.end)};
    }
    TermTable terms(*this, tape, reading, levels.nodes);
    const Tensor vectors = buffer(tape, levels.nodes, shape_.dim);
    write_rows(vectors, 0, reading.words);
    for (size_t height = 1; height + 1 < levels.starts.size(); ++height) {
      const int32_t first = levels.starts[height], count = levels.starts[height + 1] - first;
      const Tensor level = terms.add(tape, merges.slice(first - levels.leaves, count));
      write_rows(vectors, first, level);
    }
    return vectors;
  }

  Tensor merits(Tape& tape, const Phrases& phrases, const Gold& gold, bool) const override {
    const View<Range> spans = find_spans(tape, phrases.levels);
    const View<float> costs = tape.host_array<float>(spans.size());
    for (size_t row = 0; row < spans.size(); ++row) {
      costs[row] = cost(&gold, spans[row].begin, spans[row].end);
    }
    return merit(tape, phrases.vectors) + tape.input(costs.data(), phrases.levels.nodes, 1);
  }

 private:
  static float cost(const Gold* gold, int64_t begin, int64_t end) {
    return gold && gold->chain(begin, end) == Gold::absent ? gold->margin : 0;
  }

  Tensor merit(Tape& tape, Tensor vectors) const { return matmul(vectors, merit_); }

  /// Two rows for each of x: its term when it is on the left, and when it is on the right.
  static Tensor on_either_side(Tape& tape, Tensor x, const Parameter& weights) {
    return reshape(matmul(x, weights), 2 * x.rows(), x.cols());
  }

  /// A table of the terms that make up a p: those of the boundaries, and of the nodes so far.
  class TermTable {
   public:
    TermTable(const RecursiveMethod& method, Tape& tape, const Reading& reading, int64_t most_nodes)
        : method_(method),
          first_(reading.boundaries ? static_cast<int32_t>(reading.boundaries.rows()) : 0),
          table_(buffer(tape, first_ + 2 * most_nodes, reading.words.cols())) {
      if (reading.boundaries) write_rows(table_, 0, reading.boundaries);
      enter(tape, reading.words);
    }

    /// Their p, on any tape.
    Tensor try_out(Tape& tape, View<const Proposal> merges) const {
      return compose(tape, tape.constant(table_.value()), merges);
    }

    /// Their p. They get the next rows.
    Tensor add(Tape& tape, View<Proposal> merges) {
      for (size_t i = 0; i < merges.size(); ++i) {
        merges[i].row = nodes_ + static_cast<int32_t>(i);
      }
      return enter(tape, compose(tape, table_, merges));
    }

   private:
    Tensor compose(Tape& tape, Tensor table, View<const Proposal> merges) const {
      const int64_t width = first_ > 0 ? 4 : 2;
      const View<int32_t> rows = tape.host_array<int32_t>(width * merges.size());
      int32_t* next = rows.begin();
      for (const Proposal& merge : merges) {
        *next++ = first_ + 2 * merge.rows.left;
        *next++ = first_ + 2 * merge.rows.right + 1;
        if (first_ == 0) continue;
        *next++ = 2 * merge.begin;
        *next++ = 2 * merge.end + 1;
      }
      return bag_sum(table, {rows, width}, tape.parameter(method_.bias_), Function::tanh);
    }

    Tensor enter(Tape& tape, Tensor vectors) {
      const Tensor terms = on_either_side(tape, vectors, method_.children_);
      write_rows(table_, first_ + 2 * nodes_, terms);
      nodes_ += static_cast<int32_t>(vectors.rows());
      return vectors;
    }

    const RecursiveMethod& method_;
    int32_t first_, nodes_ = 0;
    Tensor table_;
  };

  /// Candidates are tried on a tape that it keeps resetting.
  class Scorer final : public MergeScorer {
   public:
    Scorer(const RecursiveMethod& method, Tape& tape, const TermTable& terms, const Gold* gold)
        : method_(method), tape_(tape), scratch_(tape.backend()), terms_(terms), gold_(gold) {}

    void score(View<Proposal> merges) override {
      scratch_.reset();
      const Tensor merits = method_.merit(scratch_, terms_.try_out(scratch_, merges));
      const View<float> scores = scratch_.host_array<float>(merges.size());
      scratch_.backend().download(merits.value(), scores.data());
      for (size_t i = 0; i < merges.size(); ++i) {
        merges[i].score = scores[i] + cost(gold_, merges[i].begin, merges[i].end);
      }
    }

    void keep(View<Proposal> chosen) override { terms_.add(tape_, chosen); }

   private:
    const RecursiveMethod& method_;
    Tape& tape_;
    Tape scratch_;
    TermTable terms_;
    const Gold* gold_;
  };

  ParserShape shape_;
  Layer leaves_;
  const Parameter &children_, &bias_, &merit_;
  const Parameter* context_ = nullptr;
};

}  // namespace

std::unique_ptr<ParseMethod> make_recursive_method(const ParserShape& shape,
                                                   Parameters& parameters) {
  return std::make_unique<RecursiveMethod>(shape, parameters);
}

}  // namespace deepnlp::core
