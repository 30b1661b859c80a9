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
#include "models/parsing/tree_head.h"

namespace deepnlp::core {
namespace {

class RecursiveHead final : public TreeHead {
 public:
  RecursiveHead(const ParserShape& shape, Parameters& parameters, SequenceEncoder& encoder,
                const PhraseModel& owner)
      : shape_(shape),
        owner_(owner),
        leaves_(encoder.add_layer(shape.context ? encoder.add_window({3}) : encoder.word_floor,
                                  "leaves", shape.dim, Function::tanh)),
        children_(parameters.add_weights("children", shape.dim, 2 * shape.dim, Function::tanh)),
        bias_(parameters.add_bias("bias", 1, shape.dim)),
        u_(parameters.add_weights("merit", shape.dim, 1, Function::identity)) {
    if (!shape.context) return;
    context_ = &parameters.add_weights("context", shape.dim, 2 * shape.dim, Function::tanh);
  }

  Floor floor() const override { return leaves_; }

  /// A tree's score leaves out its labels, so they have a cross-entropy of their own.
  Tensor loss(const Phrases& right, const Gold& gold) const override {
    const Tensor hinges = shape_.greedy ? node_hinges(right, gold) : TreeHead::loss(right, gold);
    return stack(hinges, softmax_loss(owner_.node_scores(right.vectors), gold.labels));
  }

 private:
  /// A greedy search often ends on a wrong tree that scores below the right one, which would teach
  /// nothing. So each right node must score above the margin, and each wrong one below minus that.
  Tensor node_hinges(const Phrases& right, const Gold& gold) const {
    Tape& tape = right.vectors.tape();
    const Phrases found = decode_with_margin(right, gold);
    const View<Range> spans = find_spans(tape, found.levels);
    const View<float> is_wrong = tape.host_array<float>(spans.size());
    for (size_t row = 0; row < spans.size(); ++row) {
      is_wrong[row] = gold.label(spans[row].begin, spans[row].end) == Gold::absent;
    }
    const Tensor too_high =
        node_scores(found, gold, false) * tape.input(is_wrong.data(), found.levels.nodes, 1);
    const Tensor too_low = gold.margin - node_scores(right, gold, true);
    return relu(stack(too_high, too_low));
  }

  SpanFeatures features(Encoding& encoding) const override {
    const Tensor x = encoding[leaves_];
    if (!context_) return {x, {}};
    const View<int32_t> sides = words_beside(encoding.tape(), encoding.offsets());
    for (size_t at = 0; at < sides.size(); ++at) {
      sides[at] = 2 * sides[at] + at % 2;
    }
    return {x, gather(on_either_side(with_zero_row(x), *context_), sides)};
  }

  void search(const SpanFeatures& features, const Gold* gold,
              View<BinaryTree> trees) const override {
    Tape& tape = features.words.tape();
    int64_t nodes = 0;
    for (const BinaryTree& tree : trees) {
      const bool is_charted = tree.leaves <= shape_.longest_charted();
      nodes += tree.leaves * (is_charted ? 1 + int64_t{tree.leaves} * shape_.beam / 2 : 2);
    }
    Scorer scorer(*this, tape, TermTable(*this, features, nodes), gold);
    search_with_beam(tape, scorer, shape_.beam, shape_.longest_charted(), trees);
    search_greedily(tape, scorer, trees);
  }

  Tensor compose(const SpanFeatures& features, const Levels& levels) const override {
    Tape& tape = features.words.tape();
    const View<Range> spans = find_spans(tape, levels);
    const View<Proposal> merges = tape.host_array<Proposal>(levels.merges());
    for (int32_t k = 0; k < levels.merges(); ++k) {
      const Range& span = spans[levels.leaves + k];
      merges[k] = {{levels.children[2 * k], levels.children[2 * k + 1]},
                   static_cast<int32_t>(span.begin),
                   0,
                   static_cast<int32_t>(span.end)};
    }
    TermTable terms(*this, features, levels.nodes);
    const Tensor vectors = buffer(tape, levels.nodes, shape_.dim);
    write_rows(vectors, 0, features.words);
    for (size_t height = 1; height + 1 < levels.starts.size(); ++height) {
      const int32_t first = levels.starts[height], count = levels.starts[height + 1] - first;
      const Tensor level = terms.add(merges.slice(first - levels.leaves, count));
      write_rows(vectors, first, level);
    }
    return vectors;
  }

  Tensor node_scores(const Phrases& phrases, const Gold& gold, bool) const override {
    Tape& tape = phrases.vectors.tape();
    const View<Range> spans = find_spans(tape, phrases.levels);
    const View<float> costs = tape.host_array<float>(spans.size());
    for (size_t row = 0; row < spans.size(); ++row) {
      costs[row] = cost(&gold, spans[row].begin, spans[row].end);
    }
    return matmul(phrases.vectors, u_) + tape.input(costs.data(), phrases.levels.nodes, 1);
  }

  static float cost(const Gold* gold, int64_t begin, int64_t end) {
    return gold && gold->label(begin, end) == Gold::absent ? gold->margin : 0;
  }

  /// Two rows for each of x: its term when it is on the left, and when it is on the right.
  static Tensor on_either_side(Tensor x, const Parameter& weights) {
    return reshape(matmul(x, weights), 2 * x.rows(), x.cols());
  }

  /// A table of the terms that make up a p: those of the boundaries, and of the nodes so far.
  class TermTable {
   public:
    TermTable(const RecursiveHead& head, const SpanFeatures& features, int64_t most_nodes)
        : head_(head),
          first_(features.boundaries ? static_cast<int32_t>(features.boundaries.rows()) : 0),
          table_(buffer(features.words.tape(), first_ + 2 * most_nodes, features.words.cols())) {
      if (features.boundaries) write_rows(table_, 0, features.boundaries);
      enter(features.words);
    }

    /// Their p, on any tape.
    Tensor try_out(Tape& tape, View<const Proposal> merges) const {
      return compose(tape.constant(table_.value()), merges);
    }

    /// Their p. They get the next rows.
    Tensor add(View<Proposal> merges) {
      for (size_t i = 0; i < merges.size(); ++i) {
        merges[i].row = nodes_ + static_cast<int32_t>(i);
      }
      return enter(compose(table_, merges));
    }

   private:
    Tensor compose(Tensor table, View<const Proposal> merges) const {
      Tape& tape = table.tape();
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
      return bag_sum(table, {rows, width}, tape.parameter(head_.bias_), Function::tanh);
    }

    Tensor enter(Tensor vectors) {
      const Tensor terms = on_either_side(vectors, head_.children_);
      write_rows(table_, first_ + 2 * nodes_, terms);
      nodes_ += static_cast<int32_t>(vectors.rows());
      return vectors;
    }

    const RecursiveHead& head_;
    int32_t first_, nodes_ = 0;
    Tensor table_;
  };

  /// Candidates are tried on a tape that it keeps resetting.
  class Scorer final : public MergeScorer {
   public:
    Scorer(const RecursiveHead& head, Tape& tape, const TermTable& terms, const Gold* gold)
        : head_(head), scratch_(tape.backend()), terms_(terms), gold_(gold) {}

    void score(View<Proposal> merges) override {
      scratch_.reset();
      const Tensor found = matmul(terms_.try_out(scratch_, merges), head_.u_);
      const View<float> scores = scratch_.host_array<float>(merges.size());
      scratch_.backend().download(found.value(), scores.data());
      for (size_t i = 0; i < merges.size(); ++i) {
        merges[i].score = scores[i] + cost(gold_, merges[i].begin, merges[i].end);
      }
    }

    void keep(View<Proposal> chosen) override { terms_.add(chosen); }

   private:
    const RecursiveHead& head_;
    Tape scratch_;
    TermTable terms_;
    const Gold* gold_;
  };

  ParserShape shape_;
  const PhraseModel& owner_;
  Floor leaves_;
  const Parameter &children_, &bias_, &u_;
  const Parameter* context_ = nullptr;
};

}  // namespace

std::unique_ptr<TreeHead> make_recursive_head(const ParserShape& shape, Parameters& parameters,
                                              SequenceEncoder& encoder, const PhraseModel& owner) {
  return std::make_unique<RecursiveHead>(shape, parameters, encoder, owner);
}

}  // namespace deepnlp::core
