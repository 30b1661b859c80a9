#include "models/embedding/corpus_objective.h"

#include "models/embedding/ranking.h"

namespace deepnlp::core {

CorpusObjective::CorpusObjective(Backend& backend, const WordEmbedding& model, const Corpus& corpus,
                                 Level level, bool is_fused)
    : backend_(backend),
      model_(model),
      corpus_(corpus),
      inputs_(level == Level::senses ? model.senses->vectors : model.embeddings),
      level_(level),
      is_fused_(is_fused),
      numbers_(model.words().numbers(corpus)) {
  if (corpus.tokenizer() != model.shape().tokenizer) {
    reject("the corpus and the model have different tokenizers; give both the same tokenizer=");
  }
  if (!model.outputs) return;
  // A shard needs enough words for its negatives to be a fair sample.
  const int32_t shards = std::clamp(model.words().size() / 1000, 1, 16);
  sampler_.emplace(model, is_fused ? shards : 1, backend.threads());
}

void CorpusObjective::load_part(int32_t part, RandomKey key) {
  corpus_.read(part, key, numbers_, part_);
  if (level_ == Level::words) return;
  model_.senses->label(backend_, model_.words(), key.split(part), part_.segments, senses_);
}

uint64_t CorpusObjective::fingerprint() const {
  return checksum(as_bytes(corpus_.words().keys().bytes()), corpus_.fingerprint());
}

View<const Segment> CorpusObjective::choose(View<const int32_t> examples) {
  batch_.clear();
  for (const int32_t example : examples) {
    batch_.push_back(part_.segments[example]);
  }
  return batch_;
}

Tensor CorpusObjective::loss(Tape& tape, View<const int32_t> examples) {
  if (!sampler_) return ranking_loss(tape, shards_, model_, choose(examples));
  return skip_gram_loss(tape, sampler_->draw(choose(examples), tape.next_key()));
}

/// -log logistic(x . y) - sum over the negatives n other than y of log logistic(-x . n)
Tensor CorpusObjective::skip_gram_loss(Tape& tape, const WordPairs& pairs) const {
  const int64_t count = pairs.ends[0], negatives = model_.shape().negatives, width = 1 + negatives;
  if (count == 0) return tape.input(std::vector{0.0f}.data(), 1, 1);
  const View<int32_t> rows = tape.host_array<int32_t>(count * width);
  const View<float> signs = tape.host_array<float>(rows.size());
  const View<float> weights = tape.host_array<float>(rows.size());
  for (int64_t pair = 0; pair < count; ++pair) {
    const int32_t* drawn = &pairs.negatives[pair / SkipGramSteps::group * negatives];
    for (int64_t k = 0, at = pair * width; k < width; ++k, ++at) {
      rows[at] = k == 0 ? pairs.outputs[pair] : drawn[k - 1];
      signs[at] = k == 0 ? -1 : 1;
      weights[at] = k == 0 || rows[at] != pairs.outputs[pair];
    }
  }
  const Tensor x =
      gather(tape.parameter(inputs_), {pairs.inputs.data(), static_cast<size_t>(count)});
  const Tensor y = gather(tape.parameter(*model_.outputs), rows, width);
  const Tensor scores = small_products(y, x, x.cols());
  const Tensor sign = tape.input(signs.data(), count, width);
  return softplus(sign * scores) * tape.input(weights.data(), count, width);
}

Tensor CorpusObjective::step(Tape& tape, View<const int32_t> examples, double rate) {
  const WordPairs& pairs = sampler_->draw(choose(examples), tape.next_key());
  const int64_t shards = sampler_->shards();
  SkipGramSteps op = {inputs_.value(), model_.outputs->value(), tape.matrix(1, shards * shards)};
  op.input_rate = static_cast<float>(rate);
  op.output_rate = model_.outputs->frozen ? 0 : op.input_rate;
  op.shards = shards;
  op.negatives = model_.shape().negatives;
  op.begins = pairs.begins.data();
  op.ends = pairs.ends.data();
  op.input_rows = pairs.inputs.data();
  op.output_rows = pairs.outputs.data();
  op.negative_rows = pairs.negatives.data();
  backend_.take_steps(op);
  return tape.constant(op.losses);
}

double CorpusObjective::mean_loss(Monitor& monitor) {
  if (total_units() == 0) reject("there are no examples to score: the text has no words");
  if (*std::max_element(numbers_.begin(), numbers_.end()) < WordCounts::first_word) {
    reject("there is nothing to score: the model knows none of the text's words");
  }
  Tape tape(backend_);
  double total = 0;
  uint64_t batches = 0;
  for (int32_t part = 0; part < part_count(); ++part) {
    load_part(part, {});
    for_each_batch(all_examples(), 256 * backend_.block_scale(), [&](auto batch, int64_t) {
      tape.reset(Tape::Mode::predict, RandomKey{++batches});
      total += backend_.dot(loss(tape, batch).value());
      monitor.poll();
    });
  }
  return total / static_cast<double>(total_units());
}

}  // namespace deepnlp::core
