// Three kinds of example are shuffled together: WordNet's pointers and the text's clauses, each
// among others of its kind, and a tagged token's sense among the other senses of its lemma.
#include "models/knowledge/named_triples.h"
#include "models/knowledge/triple_loss.h"
#include "models/semantics/semantic_parser.h"
#include "models/semantics/sense_scorer.h"

namespace deepnlp::core {
namespace {

/// No text can spell it.
std::string pointer_word(std::string_view relation) {
  return Sentences::column_separator + std::string(relation);
}

TrainingDefaults semantic_defaults(int64_t examples) {
  TrainingDefaults defaults = {};
  defaults.batch_size = std::clamp<int64_t>(examples / 32, 4, 512);
  defaults.epochs = std::clamp<int64_t>(100'000 / examples, 4, 30);
  defaults.optimizer = "adagrad";
  defaults.adagrad_rate = 0.1;
  defaults.adam_rate = 0.01;
  return defaults;
}

class SemanticTraining final : public Training {
 public:
  SemanticTraining(Session session, std::string_view options, const SemanticTask& task)
      : Training(std::move(session), options, task.earlier), validation_(task.validation) {
    if (task.data.sentences.size() == 0) reject("there are no examples to train on");
    const SemanticParser* earlier = task.earlier;
    const auto shape = task.vectors ? SemanticParser::Shape(options_, task.vectors->dim())
                                    : SemanticParser::Shape(options_);
    fix_settings();
    prior_ = shape.prior;
    const auto annotator = earlier ? earlier->annotator() : task.annotator;
    SenseInventory inventory = earlier ? earlier->inventory() : SenseInventory(*task.wordnet);
    count_senses(task.data.keys, inventory);
    reading_.emplace(task.data.sentences, *annotator, inventory, session_.threads, monitor_);
    keep_ambiguous(inventory);
    if (validation_) {
      held_out_.emplace(validation_->sentences, *annotator, inventory, session_.threads, monitor_);
    }

    Vocabulary words = list_words(task, inventory);
    SenseTerms terms(std::move(inventory), std::move(words));
    if (!earlier) list_pointers(*task.wordnet, terms);
    Candidates answers = earlier ? earlier->answers() : Candidates();
    list_clauses(terms, answers);
    if (example_count() == 0) reject("there are no examples to train on: no clause, and no choice");
    const TrainingOptions& chosen = read_training_options(semantic_defaults(example_count()));
    chosen.require_minibatches("corrupted triples");
    dropout_ = options_.number("dropout", 0.2, Bounds::below_one);
    triple_weight_ = options_.number("triple_weight", 0.1, Bounds::non_negative);

    model_ = std::make_shared<SemanticParser>(shape, annotator, std::move(terms), answers);
    if (task.vectors) model_->start_from(*task.vectors);
    const TermPhrases& phrases = model_->terms().phrases();
    constexpr int64_t negatives = 128;
    pointers_.loss.emplace(model_->network(), phrases, pointers_.candidates,
                           TripleLossOptions{negatives, false});
    clauses_.loss.emplace(model_->network(), phrases, clauses_.candidates,
                          TripleLossOptions{negatives, true});
    scorer_.emplace(model_->terms(), model_->network(), *reading_);
    fingerprint_ = task.data.sentences.fingerprint(checksum(as_bytes(task.data.keys.bytes())));
    fingerprint_ = checksum(as_bytes(pointers_.triples), fingerprint_);
    if (validation_) fingerprint_ = validation_->sentences.fingerprint(fingerprint_);
    start(model_);
  }

  int32_t example_count() const override {
    return static_cast<int32_t>(tagged_.size() + pointers_.triples.size() +
                                clauses_.triples.size());
  }

  Tensor loss(Tape& tape, View<const int32_t> examples) override {
    Tensor sum = sense_loss(tape, examples);
    size_t first = tagged_.size();
    for (Source* source : {&pointers_, &clauses_}) {
      const View<TermTriple> batch = tape.host_array<TermTriple>(examples.size());
      size_t count = 0;
      for (const size_t example : examples) {
        if (example - first < source->triples.size())
          batch[count++] = source->triples[example - first];
      }
      first += source->triples.size();
      if (count == 0) continue;
      const Tensor own = (*source->loss)(tape, batch.slice(0, count));
      sum = combine(tape, own, triple_weight_, sum, 1, 0);
    }
    return sum;
  }

  bool validates() const override { return validation_ != nullptr; }

  double validate() override {
    const auto found = model_->choose_senses(*held_out_, session_.threads, monitor_);
    return sense_f1(model_->inventory(), found, validation_->keys);
  }

  uint64_t fingerprint() const override { return fingerprint_; }

 private:
  struct TaggedToken {
    int32_t token, sense;
  };

  struct Source {
    std::vector<TermTriple> triples;
    Candidates candidates;
    std::optional<TripleLoss> loss;
  };

  /// Of several right senses, the first is learned.
  void count_senses(const StringList& keys, SenseInventory& inventory) {
    for (int32_t token = 0; token < keys.size(); ++token) {
      if (keys[token].empty()) continue;
      const std::string_view key = keys[token].substr(0, keys[token].find(' '));
      const int32_t sense = inventory.keys().find(key);
      if (sense == SenseInventory::absent) {
        reject("the model's WordNet has no sense key ", key, "; is the data of another version?");
      }
      inventory.count(sense);
      tagged_.push_back({token, sense});
    }
  }

  void keep_ambiguous(const SenseInventory& inventory) {
    size_t kept = 0;
    for (const TaggedToken& tagged : tagged_) {
      const int32_t lemma = reading_->lemmas[tagged.token] = inventory.lemma_of(tagged.sense);
      const auto [first, end] = inventory.senses_of(lemma);
      if (end - first > 1) tagged_[kept++] = tagged;
    }
    tagged_.resize(kept);
  }

  Vocabulary list_words(const SemanticTask& task, const SenseInventory& inventory) const {
    Vocabulary words = task.earlier ? task.earlier->terms().words() : Vocabulary();
    if (!task.earlier) {
      task.wordnet->for_each(WordNetLists::pointers,
                             [&](auto, auto relation, auto) { words.add(pointer_word(relation)); });
    }
    for (int32_t token = 0; token < reading_->forms.size(); ++token) {
      words.add(reading_->forms[token]);
      const int32_t lemma = reading_->lemmas[token];
      if (lemma != ClauseReading::absent) words.add(inventory.base_form(lemma));
    }
    return words;
  }

  void list_pointers(const WordNetLists& wordnet, const SenseTerms& terms) {
    const Vocabulary& synsets = terms.inventory().synsets();
    wordnet.for_each(WordNetLists::pointers, [&](auto from, auto relation, auto to) {
      const int32_t head = synsets.find(from), tail = synsets.find(to);
      if (head == Vocabulary::absent || tail == Vocabulary::absent) return;
      const Term name = terms.of_word(pointer_word(relation));
      pointers_.triples.push_back({{terms.of_synset(head), name, terms.of_synset(tail)}});
    });
    add_candidates(pointers_.triples, pointers_.candidates);
  }

  void list_clauses(const SenseTerms& terms, Candidates& answers) {
    for (const Clause& clause : reading_->clauses) {
      clauses_.triples.push_back(terms.of_clause(*reading_, clause));
    }
    add_candidates(clauses_.triples, clauses_.candidates);
    add_candidates(clauses_.triples, answers);
    for (std::vector<Term>* list : {&answers.entities, &answers.relations}) {
      list->erase(std::lower_bound(list->begin(), list->end(), 0), list->end());  // Not lemmas.
    }
  }

  /// Absent if there is no tagged token among the examples.
  Tensor sense_loss(Tape& tape, View<const int32_t> examples) {
    const auto list = [&] { return tape.host_array<int32_t>(examples.size()); };
    const View<int32_t> tokens = list(), senses = list(), ranks = list();
    size_t count = 0;
    for (const size_t example : examples) {
      if (example >= tagged_.size()) continue;
      const auto [token, sense] = tagged_[example];
      tokens[count] = token;
      senses[count] = sense;
      ranks[count++] =
          sense - int32_t(model_->inventory().senses_of(reading_->lemmas[token]).begin);
    }
    if (count == 0) return {};
    const Tensor scores =
        scorer_->scores(tape, tokens.slice(0, count), prior_, senses.slice(0, count), dropout_);
    return total(tape, softmax_loss(tape, scores, ranks.slice(0, count)));
  }

  const SenseData* validation_;
  double prior_, dropout_, triple_weight_;
  std::optional<ClauseReading> reading_, held_out_;
  std::vector<TaggedToken> tagged_;
  Source pointers_, clauses_;
  std::shared_ptr<SemanticParser> model_;
  std::optional<SenseScorer> scorer_;
  uint64_t fingerprint_;
};

}  // namespace

std::unique_ptr<Training> train_semantic_parser(Session session, std::string_view options,
                                                const SemanticTask& task) {
  return std::make_unique<SemanticTraining>(std::move(session), options, task);
}

}  // namespace deepnlp::core
