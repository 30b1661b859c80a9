#include "models/roles/role_labeler.h"

#include "models/words/windows.h"

namespace deepnlp::core {
namespace {

/// Where the distances from the predicate and from the tagged word are clipped.
constexpr int64_t predicate_radius = 16, word_radius = 6;

/// Large enough that from the start each filter favours some positions.
constexpr double distance_scale = 1;

constexpr int64_t detector_hidden = 64;

int32_t clipped_row(int64_t first_row, int64_t distance) {
  const int64_t clipped = std::clamp(distance, -predicate_radius, predicate_radius);
  return static_cast<int32_t>(first_row + predicate_radius + clipped);
}

}  // namespace

RoleShape::RoleShape(Options& options)
    : dim(options.integer("dim", 64, 1, 4096)),
      recurrent(options, 0, 2),
      window(recurrent.width > 0 ? 1 : read_window(options, 5)),
      filters(options.integer("filters", 128, 1, 4096)),
      network(options, {128, 128}),
      tokenizer(read_tokenizer(options)) {
  if (network.hidden.empty()) reject("hidden must give the width of at least one layer");
}

std::vector<Excerpt> Excerpt::cut(const Sentences& sentences) {
  std::vector<Excerpt> excerpts;
  for (int32_t sentence = 0; sentence < sentences.size(); ++sentence) {
    const Range tokens = sentences.tokens_of(sentence);
    for (int64_t begin = tokens.begin; begin < tokens.end; begin += reach) {
      excerpts.push_back(
          {sentence,
           {begin, std::min(begin + reach, tokens.end)},
           {std::max(begin - reach, tokens.begin), std::min(begin + 2 * reach, tokens.end)}});
    }
  }
  return excerpts;
}

TagSet RoleLabeler::initial_tags() {
  Sentences example;
  for (const std::string& tag :
       {join("O"), join("B-", predicate_label), join("I-", predicate_label)}) {
    example.add_token(tag);
  }
  example.end_sentence();
  TagSet tags = TagSet::compact();
  tags.learn(example);
  return tags;
}

RoleLabeler::RoleLabeler(const RoleShape& shape, Lexicon lexicon, TagSet tags)
    : shape_(shape),
      words_(parameters_, std::move(lexicon), shape.dim),
      width_(shape.recurrent.width > 0 ? 2 * shape.recurrent.width : shape.window * shape.dim),
      convolution_(
          parameters_.add_weights("convolution", width_, shape.filters, Function::identity)),
      from_predicate_(parameters_.add_table("distances.predicate", 2 * predicate_radius + 1,
                                            shape.filters, distance_scale)),
      from_word_(parameters_.add_table("distances.word", 2 * word_radius + 1, shape.filters,
                                       distance_scale)),
      pooled_(parameters_, "hidden.0", shape.filters, shape.network.hidden[0]),
      word_(parameters_.add_weights("word", width_, pooled_.bias.cols, Function::identity)),
      predicate_(
          parameters_.add_weights("predicate", width_, pooled_.bias.cols, Function::identity)),
      between_(parameters_.add_table("distances.between", 2 * predicate_radius + 1,
                                     pooled_.bias.cols, distance_scale)),
      network_(parameters_, shape.network, pooled_.bias.cols, tags.state_count(), "", /*first=*/1),
      detector_(parameters_, {{detector_hidden}, shape.network.activation}, width_, 2, "detector."),
      chain_(std::move(tags)) {
  const TagSet& known = chain_.tags();
  if (!known.marks_spans() || known.state_count() < 2 ||
      known.span_tag(1).type != predicate_label) {
    reject("its tags are not those of a role labeller");
  }
  chain_.add_transitions(parameters_, "");
  if (shape.recurrent.width > 0) {
    lstm_.emplace(parameters_, shape.dim, shape.recurrent.width, shape.recurrent.layers);
  }
}

RoleLabeler::RoleLabeler(const Archive& file)
    : RoleLabeler(from_settings<RoleShape>(file), {features, false, file}, {file, "tags"}) {
  Model::read(file, Int8Products::layers);
}

void RoleLabeler::write_extras(ArchiveWriter& file) const {
  words_.lexicon().write(file);
  chain_.tags().write(file, "tags");
}

std::vector<std::string_view> RoleLabeler::labels() const {
  std::vector<std::string_view> found;
  for (int32_t state = 1; state < chain_.tags().state_count(); ++state) {
    const SpanTag tag = chain_.tags().span_tag(state);
    if (tag.place == Place::begin && tag.type != predicate_label) found.push_back(tag.type);
  }
  return found;
}

RoleLabeler::Reading RoleLabeler::read(Tape& tape, const WordInputs& words,
                                       View<const int32_t> offsets, double rate) const {
  const Tensor e = dropout(words_.embed(tape, words), rate);
  const Tensor x =
      lstm_ ? (*lstm_)(tape, e, offsets, rate)
            : gather(with_zero_row(e), window_rows(tape, offsets, shape_.window), shape_.window);
  const auto times = [&](const Parameter& weights) { return matmul(x, weights); };
  const Tensor convolved = stack(times(convolution_), tape.parameter(from_predicate_));
  const Tensor as_word = times(word_), as_either = stack(as_word, times(predicate_));
  const Tensor direct = stack(as_either, tape.parameter(between_));
  return {convolved, direct, detector_.forward(x, 0)};
}

RoleLabeler::Answers RoleLabeler::answer(Tape& tape, const Reading& reading,
                                         View<const Question> questions) const {
  const View<Range> stretches = tape.host_array<Range>(questions.size());
  std::transform(questions.begin(), questions.end(), stretches.begin(),
                 [](const Question& question) { return question.words; });
  const View<const int32_t> offsets = offsets_of(tape, stretches);

  const int64_t words = reading.detected.rows();
  const View<int32_t> pairs = tape.host_array<int32_t>(2 * offsets.end()[-1]);
  const View<int32_t> triples = tape.host_array<int32_t>(3 * offsets.end()[-1]);
  int32_t *pair = pairs.begin(), *triple = triples.begin();
  for (const auto& [stretch, v] : questions) {
    for (int64_t t = stretch.begin; t < stretch.end; ++t) {
      *pair++ = *triple++ = static_cast<int32_t>(t);
      *pair++ = clipped_row(words, t - v);
      *triple++ = static_cast<int32_t>(words + v);
      *triple++ = clipped_row(2 * words, t - v);
    }
  }
  const Tensor filters = bag_sum(reading.convolved, {pairs, 2});
  const Tensor m = distance_pool(filters, tape.parameter(from_word_), offsets);
  const Tensor from_pool = pooled_(m);
  const Tensor sum = from_pool + bag_sum(reading.direct, {triples, 3});
  return {network_.forward(map(sum, shape_.network.activation), 0), offsets};
}

}  // namespace deepnlp::core
