#include "models/embedding/word_embedding.h"

#include <cmath>

namespace deepnlp::core {
namespace {

WordEmbedding::Parts read_embedding(const Archive& file) {
  Options settings = read_settings(file);
  const EmbeddingShape shape(settings, file.get("kind") == senses_kind.name);
  WordEmbedding::Parts parts = {shape, WordCounts(file, shape.folds)};
  const int32_t size = parts.words.size();
  if (shape.needs_idf()) {
    const auto idf = file.share<float>("idf", {size});
    parts.idf.assign(idf.get(), idf.get() + size);
  }
  if (shape.has_subwords) parts.subwords.emplace(file, "subwords");
  if (shape.senses > 0) parts.split_words = *file.share<int32_t>("split_words", {1});
  if (parts.split_words > size - WordCounts::first_word) reject("it splits too many words");
  return parts;
}

std::vector<float> download_rows(Backend& backend, const Matrix& rows) {
  std::vector<float> values(rows.size());
  backend.download(rows, values.data());
  return values;
}

}  // namespace

EmbeddingShape::EmbeddingShape(Options& options, bool has_senses)
    : tokenizer(read_tokenizer(options)),
      folds(options.flag("lowercase")),
      has_subwords(options.flag("subwords")) {
  if (has_senses) {
    senses = options.integer("senses");
  } else {
    objective = options.choice<Objective>("objective");
  }
  const bool ranks = objective != Objective::skipgram;
  dim = options.integer("dim", ranks ? 50 : 100);
  negatives = options.integer("negatives", ranks ? 1 : 5);
  if (objective == Objective::skipgram) {
    window = options.integer("window", 5);
    subsample = options.number("subsample");
    positional = !has_senses && options.flag("positional");
    return;
  }
  hidden = options.integer("hidden");
  if (objective == Objective::global_context) {
    window = options.integer("window", 10, 2, Corpus::margin + 1);
    return;
  }
  window = options.integer("window", 11, 3, 2 * Corpus::margin + 1);
  if (window % 2 == 0) reject("window must be odd, so that it has a centre, not ", window);
}

WordScorer::WordScorer(Parameters& parameters, const std::string& name, int64_t context_width,
                       const EmbeddingShape& shape, Function f)
    : context(parameters, name + ".context", context_width, shape.hidden),
      word(parameters.add_weights(name + ".word", shape.dim, shape.hidden, f)),
      score(parameters.add_weights(name + ".score", shape.hidden, 1, Function::identity)),
      function(f) {
  // Where f is linear, the context cancels out of s - s'. So every unit starts at its bend.
  context.bias.initial_values.assign(shape.hidden, 1);
}

WordEmbedding::WordEmbedding(Parts parts)
    : parts_(std::move(parts)),
      embeddings(parameters_.add_table("embeddings", words().size(), shape().dim,
                                       0.1 / std::sqrt(shape().dim))) {
  const EmbeddingShape& shape = parts_.shape;
  const int64_t neighbors = (shape.window - 1) * shape.dim;
  if (shape.objective == EmbeddingShape::Objective::skipgram) {
    outputs = &parameters_.add_table("outputs", words().size() * shape.positions(), shape.dim,
                                     embeddings.initial_radius);
  } else if (shape.objective == EmbeddingShape::Objective::ranking) {
    local.emplace(parameters_, "local", neighbors, shape, Function::hard_tanh);
  } else {
    local.emplace(parameters_, "local", neighbors, shape, Function::tanh);
    global.emplace(parameters_, "global", shape.dim, shape, Function::tanh);
  }
  if (parts_.subwords) {
    pieces = &parameters_.add_table("subwords", parts_.subwords->rows(), shape.dim, 0);
    freeze({pieces});
  }
  if (shape.senses > 0) {
    senses.emplace(parameters_, embeddings, parts_.idf, parts_.split_words, shape.senses);
    freeze({&embeddings, outputs});
  }
}

WordEmbedding::WordEmbedding(const Archive& file) : WordEmbedding(read_embedding(file)) {
  read(file);
}

std::vector<std::string_view> WordEmbedding::label_names() const {
  const std::vector<std::string_view> all = words().words().keys().views();
  return {all.begin() + WordCounts::first_word, all.end()};
}

void WordEmbedding::write_extras(ArchiveWriter& file) const {
  words().write(file);
  if (shape().needs_idf()) file.add<float>("idf", parts_.idf);
  if (parts_.subwords) parts_.subwords->write(file, "subwords");
  if (senses) file.add<int32_t>("split_words", std::vector{parts_.split_words});
}

/// Means of words' vectors, as bags of the two tables' rows.
class WordEmbedding::Mixtures {
 public:
  explicit Mixtures(const WordEmbedding& model) : model_(model) {}

  void add(std::string_view word) {
    const std::string_view spelling = model_.words().spelling(word, scratch_);
    if (const int32_t row = model_.words().words().find(spelling); row >= 0) {
      whole_.rows.push_back(row);
      whole_.weights.push_back(1);
      ++count_;
    } else if (const auto& subwords = model_.parts_.subwords) {
      subwords->for_each_row(spelling, [&](int32_t piece) { pieces_.rows.push_back(piece); });
      const size_t found = pieces_.rows.size() - pieces_.weights.size();
      if (found > 0) pieces_.weights.resize(pieces_.rows.size(), 1 / static_cast<float>(found));
      count_ += found > 0;
    }
  }

  void end_mean() {
    for (BagLists* lists : {&whole_, &pieces_}) {
      if (lists->rows.size() > INT32_MAX) reject("a text is too long; split it");
      for (size_t i = lists->offsets.back(); i < lists->rows.size(); ++i) {
        lists->weights[i] /= static_cast<float>(count_);
      }
      lists->offsets.push_back(static_cast<int32_t>(lists->rows.size()));
    }
    count_ = 0;
  }

  Tensor sum(Tape& tape) const {
    const Tensor known = bag_sum(tape.parameter(model_.embeddings), whole_.bags());
    if (!model_.pieces) return known;
    return known + bag_sum(tape.parameter(*model_.pieces), pieces_.bags());
  }

 private:
  const WordEmbedding& model_;
  BagLists whole_, pieces_;
  int64_t count_ = 0;
  std::string scratch_;
};

Tensor WordEmbedding::look_up(Tape& tape, View<const std::string_view> words) const {
  Mixtures mixtures(*this);
  for (const std::string_view word : words) {
    mixtures.add(word);
    mixtures.end_mean();
  }
  return mixtures.sum(tape);
}

Tensor WordEmbedding::mean_vectors(Tape& tape, View<const std::string_view> texts) const {
  Mixtures mixtures(*this);
  std::vector<TokenSpan> tokens;
  for (const std::string_view text : texts) {
    find_words(shape().tokenizer, text, tokens);
    for (const TokenSpan& token : tokens) {
      mixtures.add(text.substr(token.begin, token.end - token.begin));
    }
    mixtures.end_mean();
  }
  return mixtures.sum(tape);
}

std::shared_ptr<FixedVectors> WordEmbedding::fixed_vectors() const {
  constexpr int32_t first = WordCounts::first_word;
  const auto backend = make_backend(device(), 1);
  StringList keys;
  for (int32_t word = first; word < words().size(); ++word) {
    keys.push_back(words().words()[word]);
  }
  const auto values = download_rows(*backend, embeddings.value().slice_rows(first, keys.size()));
  if (!pieces) return std::make_shared<FixedVectors>(keys, values, shape().dim);
  return std::make_shared<FixedVectors>(keys, values, shape().dim, &*parts_.subwords,
                                        download_rows(*backend, pieces->value()));
}

}  // namespace deepnlp::core
